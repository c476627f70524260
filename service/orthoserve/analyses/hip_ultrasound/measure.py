"""Graf keypoints -> angles and coverage. Pure geometry; `grade.py` holds the thresholds."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from orthoserve.analyses.geometry import (
    Unmeasurable,
    get_angle_between,
    get_angle_degrees,
    get_direction,
    get_distance_from_line,
)
from orthoserve.analyses.hip_ultrasound import grade, quantities
from orthoserve.analyses.hip_ultrasound.roi import PLANE_CRITERIA
from orthoserve.analyses.points import Points
from orthoserve.errors import Unreadable
from orthoserve.result import Caution, Measurement, Side

HEAD_DIAMETER_RANGE_MM = (7, 32)
MAX_BASELINE_SLOPE = 10
ROOF = ("roof_tangent", "ilium_lower_limb")
RIM_TO_LABRUM = ("bony_rim", "labrum")
HEAD = ("head_lateral", "head_medial")
INWARD = (ROOF, RIM_TO_LABRUM[::-1], HEAD)
"""Each of these runs away from the skin."""
LENGTHS = {ROOF: (0.12, 1.1), RIM_TO_LABRUM: (0.05, 1.1)}
MAX_HEAD_DISTANCE = 1.5
"""Both are in head diameters. The second is from the bony rim to the head's centre."""


@dataclass(frozen=True)
class HipGeometry:
    points: Points
    side: Side | None

    @classmethod
    def from_points(cls, points: Points) -> HipGeometry:
        if len(points.sides) > 1:
            raise Unreadable(
                "invalid_request", "A frame shows one hip: give everything the same side."
            )
        return cls(points, next(iter(points.sides), None))

    def __getitem__(self, name: str) -> complex:
        return self.points.get_keypoint(name, self.side)

    def has_keypoints(self, *names: str) -> bool:
        return all(self.points.has_keypoint(name, self.side) for name in names)

    @property
    def caudal(self) -> complex:
        """The direction of Graf's baseline, along the straight ilium."""
        return get_direction(self["baseline_cranial"], self["baseline_caudal"])

    def get_depth(self, name: str) -> float:
        """Return the distance of `name` from the baseline. Its sign depends on the mirroring."""
        return get_distance_from_line(self[name], self["baseline_caudal"], self.caudal)

    def get_depth_change(self, start: str, end: str) -> float:
        return self.get_depth(end) - self.get_depth(start)


def compute_alpha(hip: HipGeometry) -> float:
    """From the baseline to the line of the bony roof."""
    return _compute_angle_from_baseline(hip, ROOF)


def compute_beta(hip: HipGeometry) -> float:
    """From the baseline to the line of the cartilage roof."""
    return _compute_angle_from_baseline(hip, RIM_TO_LABRUM)


def compute_coverage(hip: HipGeometry) -> float:
    """The percentage of the head's diameter that is deep to the baseline."""
    return 100 * hip.get_depth("head_medial") / _compute_head_span(hip)


def compute_head_diameter(hip: HipGeometry) -> float:
    """In millimetres, at right angles to the baseline."""
    if hip.points.mm_per_column is None:
        raise Unmeasurable("no_pixel_spacing")
    diameter = abs(_compute_head_span(hip)) * hip.points.mm_per_column
    if not HEAD_DIAMETER_RANGE_MM[0] <= diameter <= HEAD_DIAMETER_RANGE_MM[1]:
        raise Unmeasurable("implausible_spacing")
    return diameter


def compute_baseline_slope(hip: HipGeometry) -> float:
    """In degrees, from the nearer of the screen's axes."""
    return abs(math.remainder(get_angle_degrees(hip.caudal), 90))


def _compute_angle_from_baseline(hip: HipGeometry, line: tuple[str, str]) -> float:
    start, end = hip[line[0]], hip[line[1]]
    angle = get_angle_between(hip.caudal, get_direction(start, end))
    _check_runs_inward(hip, line if line in INWARD else (line[1], line[0]))
    if hip.has_keypoints(*HEAD):
        shortest, longest = (
            fraction * abs(hip.get_depth_change(*HEAD)) for fraction in LENGTHS[line]
        )
        if not shortest <= abs(end - start) <= longest:
            raise Unmeasurable("implausible_landmarks")
    return angle


def _compute_head_span(hip: HipGeometry) -> float:
    span = hip.get_depth_change(*HEAD)
    if abs(span) < 1e-6:
        raise Unmeasurable("coincident_points")
    _check_runs_inward(hip, HEAD)
    if hip.has_keypoints("bony_rim"):
        from_rim = (hip["head_lateral"] + hip["head_medial"]) / 2 - hip["bony_rim"]
        if abs(from_rim) > MAX_HEAD_DISTANCE * abs(span):
            raise Unmeasurable("implausible_landmarks")
    return span


def _check_runs_inward(hip: HipGeometry, line: tuple[str, str]) -> None:
    """Raise Unmeasurable if `line` runs against all the other lines of INWARD."""
    depth_change = hip.get_depth_change(*line)
    others = [
        hip.get_depth_change(*other)
        for other in INWARD
        if other != line and hip.has_keypoints(*other)
    ]
    if others and all(depth_change * other < 0 for other in others):
        raise Unmeasurable("implausible_landmarks")


def assess_standard_plane(hip: HipGeometry) -> Measurement:
    score = hip.points.get_estimate(quantities.STANDARD_PLANE, hip.side)
    is_standard = not any(hip.points.has_flag(f"no_{part}", hip.side) for part in PLANE_CRITERIA)
    return quantities.STANDARD_PLANE.apply_label(
        score, "standard" if is_standard else "non_standard"
    )


def measure_hip(points: Points) -> tuple[list[Measurement], list[Caution]]:
    hip = HipGeometry.from_points(points)
    measurements, warnings = grade.grade_hip(
        points,
        alpha=points.measure(quantities.ALPHA, hip.side, partial(compute_alpha, hip)),
        beta=points.measure(quantities.BETA, hip.side, partial(compute_beta, hip)),
        coverage=points.measure(quantities.COVERAGE, hip.side, partial(compute_coverage, hip)),
        plane=assess_standard_plane(hip),
    )
    diameter = points.measure(
        quantities.HEAD_DIAMETER, hip.side, partial(compute_head_diameter, hip)
    )
    with suppress(Unmeasurable):
        if (slope := round(compute_baseline_slope(hip), 1)) > MAX_BASELINE_SLOPE:
            message = f"The ilium slopes by {slope:.0f}° on the screen: the probe may be tilted."
            warnings.append(Caution(code="baseline_slope", message=message, side=hip.side))
    return [*measurements, diameter], warnings
