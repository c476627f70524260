"""Grades the network's pose, and measures obliquity and the obturator ratio from keypoints."""

from functools import partial

from orthoserve.analyses.geometry import Unmeasurable, get_direction, project_onto
from orthoserve.analyses.pelvic_axes import measure_obliquity
from orthoserve.analyses.pelvis_tilt.quantities import OBTURATOR_RATIO
from orthoserve.analyses.pelvis_tilt.scheme import NO_OBTURATOR_OUTPUT, OBTURATOR
from orthoserve.analyses.points import Points
from orthoserve.analyses.positioning import ROTATION, TILT, grade_pose_angle, measure_positioning
from orthoserve.result import SIDES, Caution, Measurement

TRAINED_RANGE = {"tilt": 24, "rotation": 18}
"""In degrees. A network saturates near the end of its training range."""
TILT_NOT_GRADED = Caution(
    code="tilt_not_graded",
    message="The skeleton is mature, so tilt is not graded: most adults lie beyond the limit.",
)


def compute_obturator_ratio(points: Points) -> float:
    """Return the right obturator foramen's width over the left's, along the pelvis's horizontal.

    The horizontal is the teardrop line or, without it, the line through the foramina's centres.
    """
    is_complete = all(points.has_keypoint(name, *SIDES) for name in OBTURATOR)
    if not is_complete and points.has_flag(NO_OBTURATOR_OUTPUT, None):
        raise Unmeasurable(NO_OBTURATOR_OUTPUT)
    (right_medial, right_lateral), (left_medial, left_lateral) = (
        [points.get_keypoint(name, side) for name in OBTURATOR] for side in SIDES
    )
    if points.has_keypoint("teardrop", *SIDES):
        leftward = get_direction(*(points.get_keypoint("teardrop", side) for side in SIDES))
    else:
        leftward = get_direction(right_medial + right_lateral, left_medial + left_lateral)
    right_width = project_onto(right_medial - right_lateral, leftward)
    left_width = project_onto(left_lateral - left_medial, leftward)
    if min(right_width, left_width) <= 0:
        raise Unmeasurable("implausible_landmarks")
    return right_width / left_width


def measure(points: Points) -> tuple[list[Measurement], list[Caution]]:
    warnings = []
    if points.has_flag("mature_skeleton", None):
        tilt = points.get_estimate(TILT, None)
        warnings.append(TILT_NOT_GRADED)
    else:
        tilt = grade_pose_angle(points, TILT)
    rotation, positioning = grade_pose_angle(points, ROTATION), measure_positioning(points)
    if positioning.label == "indeterminate":
        limit = points.thresholds.positioning_limit
        message = f"The pose is too near the limit of {limit:g}° to say which side it is on."
        warnings.append(Caution(code="borderline", message=message))
    for angle in (tilt, rotation):
        if abs(angle.value or 0) > TRAINED_RANGE[angle.name]:
            angle.value, angle.interval, angle.reason = None, None, "beyond_trained_range"
    ratio = points.measure(OBTURATOR_RATIO, None, partial(compute_obturator_ratio, points))
    return [tilt, rotation, measure_obliquity(points), ratio, positioning], warnings
