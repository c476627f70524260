"""Keypoints -> the measurements of a child's hips. Pure geometry."""

import math
from functools import partial
from statistics import fmean

from orthoserve.analyses.child_hips import H_POINT, METAPHYSIS
from orthoserve.analyses.child_pelvis import scheme
from orthoserve.analyses.child_pelvis.quantities import (
    ACETABULAR_INDEX,
    CENTRE_EDGE,
    DISPLACED,
    IHDI,
    MIGRATION,
    QUANTITIES,
)
from orthoserve.analyses.child_pelvis.reference import (
    DEFAULT_LIMIT_DEGREES,
    MAX_GRADED_YEARS,
    compute_index_limit,
)
from orthoserve.analyses.geometry import Unmeasurable, get_angle_degrees, get_direction
from orthoserve.analyses.hilgenreiner import HilgenreinerAxes
from orthoserve.analyses.points import VIEW_REASONS, Points
from orthoserve.analyses.positioning import build_positioning_warnings
from orthoserve.analyses.quantity import SIGMAS_PER_HALF_WIDTH
from orthoserve.result import SIDES, Caution, Measurement

DAYS_PER_YEAR = 365.25
CENTRE_EDGE_MIN_DAYS = 1826
"""The fifth birthday."""
HALF_WIDTH_PER_ERROR = SIGMAS_PER_HALF_WIDTH / math.sqrt(math.pi / 2)
"""Of one coordinate, for an isotropic normal error whose mean distance is 1."""
COORDINATE_PRECISION = 0.05
"""In pixels: stored coordinates are rounded."""
NOT_GRADED = "not graded for age"
UNGRADED_INDEX = Caution(
    code="not_graded_for_age",
    message=f"The acetabular index is {NOT_GRADED}: compare it with a table for the child's age.",
)
ESTIMATED_AGE = Caution(
    code="age_estimated",
    message="The limits follow the skeleton's maturity, for lack of a stated age.",
)


def compute_acetabular_index(hip: HilgenreinerAxes) -> float:
    """Return the slope of the bony roof above Hilgenreiner's line, in degrees."""
    roof = get_direction(hip["triradiate"], hip["acetabulum_lateral"])
    return get_angle_degrees(hip.resolve_vector(roof))


def select_h_point_keypoints(hip: HilgenreinerAxes) -> tuple[str, ...]:
    """Return the keypoints whose mean is the H-point. The metaphysis's two win a disagreement."""
    has_ends = all(hip.points.has_keypoint(name, hip.side) for name in METAPHYSIS)
    if not hip.points.has_keypoint(H_POINT, hip.side):
        return METAPHYSIS
    if has_ends and abs(get_h_point(hip, METAPHYSIS) - hip[H_POINT]) > COORDINATE_PRECISION:
        return METAPHYSIS
    return (H_POINT,)


def get_h_point(hip: HilgenreinerAxes, names: tuple[str, ...]) -> complex:
    return sum(hip[name] for name in names) / len(names)


def grade_ihdi(hip: HilgenreinerAxes, h_point_names: tuple[str, ...]) -> str:
    """Return the International Hip Dysplasia Institute's grade; on a line, the lower one."""
    position = hip.resolve_vector(get_h_point(hip, h_point_names) - hip["triradiate"])
    past_perkins = position.real - hip.resolve_vector(hip.roof).real
    if round(position.imag, 6) > 0:
        return "IV"
    if round(past_perkins, 6) <= 0:
        return "I"
    return "III" if round(past_perkins + position.imag, 6) > 0 else "II"


def compute_migration_percentage(hip: HilgenreinerAxes) -> float:
    if hip.points.has_flag(scheme.NOT_OSSIFIED, hip.side):
        raise Unmeasurable(scheme.NOT_OSSIFIED)
    return hip.compute_migration_percentage(*(hip[name] for name in scheme.EPIPHYSIS))


def compute_centre_edge(hip: HilgenreinerAxes) -> float:
    """Return Wiberg's angle: from the vertical, laterally, to the line from the head to the rim."""
    points = hip.points
    if points.age_days:
        is_under_five = fmean(points.age_days) < CENTRE_EDGE_MIN_DAYS
    else:
        is_under_five = points.has_flag(scheme.LOOKS_YOUNGER, None)
    if is_under_five:
        raise Unmeasurable("under_five_years")
    for flag in (scheme.NOT_OSSIFIED, scheme.NOT_ROUND):
        if points.has_flag(flag, hip.side):
            raise Unmeasurable(flag)
    to_rim = hip.resolve_vector(get_direction(hip[scheme.HEAD_CENTRE], hip["acetabulum_lateral"]))
    return math.degrees(math.atan2(to_rim.real, to_rim.imag))


def _get_index_limit(points: Points) -> float | None:
    """Return the index's upper limit, or None for a child who is older than the reference."""
    if not points.age_days:
        return None if points.has_flag(scheme.LOOKS_OLDER, None) else DEFAULT_LIMIT_DEGREES
    years = fmean(points.age_days) / DAYS_PER_YEAR
    if points.age_days[0] > MAX_GRADED_YEARS * DAYS_PER_YEAR:
        return None
    return round(compute_index_limit(min(years, MAX_GRADED_YEARS), points.sex), 1)


def _measure_index(hip: HilgenreinerAxes) -> Measurement:
    limit = _get_index_limit(hip.points)

    def grade_index(degrees: float) -> str | None:
        # What is steep in an infant is steep at any age.
        if degrees > (limit or DEFAULT_LIMIT_DEGREES):
            return "steep"
        return "normal" if limit else None

    index = hip.points.measure(ACETABULAR_INDEX, hip.side, partial(compute_acetabular_index, hip))
    index = ACETABULAR_INDEX.apply_grade(index, grade_index)
    if index.value is not None and index.label is None:
        index.note = NOT_GRADED
    return index


def _measure_ihdi(hip: HilgenreinerAxes) -> Measurement:
    points = hip.points
    if points.view and points.view not in IHDI.views:
        return IHDI.create_null(hip.side, VIEW_REASONS[points.view])
    classify = partial(grade_ihdi, hip, select_h_point_keypoints(hip))
    try:
        grade = classify()
    except Unmeasurable as reason:
        return IHDI.create_null(hip.side, str(reason))
    probabilities = points.sample_labels(classify, HALF_WIDTH_PER_ERROR)
    ihdi = IHDI.apply_mark(IHDI.create_null(hip.side, None, grade), probabilities)
    ihdi.note = "displaced" if grade in DISPLACED else None
    return ihdi


def _build_borderline_warnings(measurements: list[Measurement]) -> list[Caution]:
    """Return at most one warning for one hip's `measurements`, in the order of `QUANTITIES`."""
    pairs = zip(QUANTITIES, measurements, strict=True)
    titles = [quantity.title for quantity, measurement in pairs if measurement.mark == "borderline"]
    side = measurements[0].side
    message = f"{str(side).title()} hip: close to a threshold ({', '.join(titles)})."
    return [Caution(code="borderline", message=message, side=side)] if titles else []


def measure(points: Points) -> tuple[list[Measurement], list[Caution]]:
    measurements, warnings = [], build_positioning_warnings(points)
    for side in SIDES:
        hip = HilgenreinerAxes(points, side)
        hip_measurements = [
            _measure_index(hip),
            _measure_ihdi(hip),
            points.measure(MIGRATION, side, partial(compute_migration_percentage, hip)),
            points.measure(CENTRE_EDGE, side, partial(compute_centre_edge, hip)),
        ]
        measurements += hip_measurements
        warnings += _build_borderline_warnings(hip_measurements)
    if any(measurement.note == NOT_GRADED for measurement in measurements):
        warnings.append(UNGRADED_INDEX)
    age_flags = (scheme.LOOKS_YOUNGER, scheme.LOOKS_OLDER)
    if not points.age_days and any(points.has_flag(flag, None) for flag in age_flags):
        warnings.append(ESTIMATED_AGE)
    return measurements, warnings
