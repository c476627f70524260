"""The pelvis's pose in the patient's terms, and the probability that it is close to neutral."""

import math
from statistics import NormalDist

from orthoserve.analyses.drawing_builder import BLUE, PINK
from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import (
    ABNORMAL_PROBABILITY,
    BORDERLINE_PROBABILITY,
    SIGMAS_PER_HALF_WIDTH,
    Quantity,
)
from orthoserve.annotation import Estimate, Key
from orthoserve.detection.types import Detection, Maturity
from orthoserve.result import SIDES, Caution, Measurement, Side
from orthoserve.runtime.prediction import MIRRORED_VALUES

MIN_INTERVAL_WIDTH = 0.1
"""Intervals are rounded to this, so one can seem to have no width."""
STRIP_COUNT = 200
"""Equally likely strips of rotation, over which the circle is summed."""
POSITIONING_LABELS = ("acceptable", "indeterminate", "out_of_range")
TILT = Quantity(
    "tilt",
    "Tilt (+ anterior)",
    "deg",
    labels=POSITIONING_LABELS,
    borderline=("indeterminate",),
    abnormal=("out_of_range",),
    colour=PINK,
    drift_buckets=(-20, -12, -8, -4, 0, 4, 8, 12, 20),
    sided=False,
    estimated=True,
)
ROTATION = Quantity(
    "rotation",
    "Rotation (+ to the left)",
    "deg",
    labels=POSITIONING_LABELS,
    borderline=("indeterminate",),
    abnormal=("out_of_range",),
    colour=BLUE,
    drift_buckets=(-12, -8, -4, -2, 0, 2, 4, 8, 12),
    sided=False,
    estimated=True,
)
POSITIONING = Quantity(
    "positioning",
    "Positioning (chance within limit)",
    "1",
    labels=POSITIONING_LABELS,
    borderline=("indeterminate",),
    abnormal=("out_of_range",),
    sided=False,
)


def needs_mirrored_pass(detection: Detection) -> bool:
    """Whether the pose is the mean of two forward passes. A child's routes share a single one."""
    return detection.maturity is Maturity.MATURE


def build_pose_estimates(
    pose: dict[str, Estimate], sides: tuple[Side, Side]
) -> dict[Key, Estimate]:
    """Return `pose` for `sides`. The network takes the patient's right to be the image's left."""
    is_mirrored = sides != SIDES
    return {
        (name, None): Estimate(
            -value if is_mirrored and name in MIRRORED_VALUES else value, half_width
        )
        for name, (value, half_width) in pose.items()
    }


def compute_probability_within(angle: Measurement, limit: float) -> float | None:
    """Return the probability that the true `angle` lies within `limit` degrees of zero."""
    distribution = _get_distribution(angle)
    return distribution.cdf(limit) - distribution.cdf(-limit) if distribution else None


def compute_probability_within_circle(
    tilt: Measurement, rotation: Measurement, radius: float
) -> float | None:
    """Return the probability that the true pose lies within `radius` degrees of neutral."""
    tilts, rotations = _get_distribution(tilt), _get_distribution(rotation)
    if not (tilts and rotations):
        return None
    probability = 0.0
    for strip in range(STRIP_COUNT):
        angle = rotations.inv_cdf((strip + 0.5) / STRIP_COUNT)
        if abs(angle) < radius:
            max_tilt = math.sqrt(radius**2 - angle**2)
            probability += (tilts.cdf(max_tilt) - tilts.cdf(-max_tilt)) / STRIP_COUNT
    return probability


def _get_distribution(angle: Measurement) -> NormalDist | None:
    """Return the normal distribution whose central 90% is the interval of `angle`."""
    if angle.value is None or angle.interval is None:
        return None
    low, high = angle.interval
    return NormalDist(angle.value, max(high - low, MIN_INTERVAL_WIDTH) / 2 / SIGMAS_PER_HALF_WIDTH)


def grade_positioning(probability: float | None) -> str | None:
    if probability is None:
        return None
    if probability >= 1 - BORDERLINE_PROBABILITY:
        return "acceptable"
    return "out_of_range" if probability <= 1 - ABNORMAL_PROBABILITY else "indeterminate"


def grade_pose_angle(points: Points, quantity: Quantity) -> Measurement:
    """Return tilt or rotation, graded along its own axis."""
    angle = points.get_estimate(quantity, None)
    probability = compute_probability_within(angle, points.thresholds.positioning_limit)
    return quantity.apply_label(angle, grade_positioning(probability))


def measure_positioning(points: Points) -> Measurement:
    """Return the probability that the pose is within the limit, ignoring an adult's tilt."""
    tilt, rotation = points.get_estimate(TILT, None), points.get_estimate(ROTATION, None)
    limit = points.thresholds.positioning_limit
    if points.has_flag("mature_skeleton", None):
        probability = compute_probability_within(rotation, limit)
    else:
        probability = compute_probability_within_circle(tilt, rotation, limit)
    if probability is None:
        return POSITIONING.create_null(None, rotation.reason or "no_interval")
    return POSITIONING.apply_grade(
        POSITIONING.create_measurement(None, round(probability, 2)), grade_positioning
    )


def build_rotation_warnings(points: Points) -> list[Caution]:
    """Return a warning if rotation changes an adult's angles."""
    rotation = grade_pose_angle(points, ROTATION)
    if rotation.label != "out_of_range":
        return []
    message = f"The pelvis is {_describe_rotation(rotation)}, which changes these angles."
    return [Caution(code="rotation_out_of_range", message=message)]


def build_positioning_warnings(points: Points) -> list[Caution]:
    """Return a warning if tilt and rotation change a child's angles."""
    if measure_positioning(points).label != "out_of_range":
        return []
    tilt, rotation = points.get_estimate(TILT, None), points.get_estimate(ROTATION, None)
    pose = f"{_describe_tilt(tilt)} and {_describe_rotation(rotation)}"
    message = f"The pelvis is {pose}, which changes these angles."
    return [Caution(code="positioning_out_of_range", message=message)]


def _describe_tilt(tilt: Measurement) -> str:
    degrees = tilt.value or 0
    return f"tilted {abs(degrees):.0f}° {'forward' if degrees > 0 else 'back'}"


def _describe_rotation(rotation: Measurement) -> str:
    degrees = rotation.value or 0
    return f"rotated {abs(degrees):.0f}° to the patient's {'left' if degrees > 0 else 'right'}"
