"""Contours -> the indices of a child's hip, beside the forest's score and the finding."""

from functools import partial

from orthoserve.analyses.geometry import Unmeasurable
from orthoserve.analyses.hilgenreiner import HilgenreinerAxes
from orthoserve.analyses.perthes import quantities, scheme
from orthoserve.analyses.perthes.epiphysis import (
    MIN_LENGTH,
    Epiphysis,
    compute_epiphyseal_index,
    compute_pillar_height,
)
from orthoserve.analyses.perthes.finding import describe_shape
from orthoserve.analyses.perthes.quantities import FINDINGS, NOT_SUSPECTED, SUSPECTED
from orthoserve.analyses.points import Points
from orthoserve.annotation import WITHHOLD_REASONS
from orthoserve.result import SIDES, Caution, Measurement

LIMITS = Caution(
    code="perthes_limits",
    message="A normal radiograph does not exclude early Perthes disease, "
    "and other diseases of the head are flagged too.",
)
UNSCORED_REASONS = (
    *(f"{scheme.CONTOUR}_{reason}" for reason in WITHHOLD_REASONS),
    *(scheme.TOO_YOUNG, scheme.COVERED, scheme.NECK_OUTSIDE_IMAGE),
)


def compute_lateral_pillar_ratio(hip: Epiphysis) -> float:
    """Return Herring's ratio: the lateral pillar's height over that of the other, healthy hip."""
    points, other = hip.points, hip.other
    if not (points.has_flag(SUSPECTED, hip.side) and points.has_flag(NOT_SUSPECTED, other.side)):
        raise Unmeasurable("needs_one_suspected_hip")
    if compute_pillar_height(other) < MIN_LENGTH:
        raise Unmeasurable("implausible_landmarks")
    return compute_pillar_height(hip) / compute_pillar_height(other)


def compute_migration_percentage(hip: Epiphysis) -> float:
    axes = HilgenreinerAxes(hip.points, hip.side)
    outward = axes.lateral
    if hip.points.has_flag(scheme.EDGE_COVERED, hip.side):
        raise Unmeasurable(scheme.EDGE_COVERED)
    medial, lateral = hip.find_extreme_point(-outward), hip.find_extreme_point(outward)
    return axes.compute_migration_percentage(medial, lateral)


def get_perthes_score(hip: Epiphysis) -> Measurement:
    """Return the score with its finding, which is a flag so that `/measure` returns it too."""
    points, side = hip.points, hip.side
    reason = next(
        (name for name in UNSCORED_REASONS if points.has_flag(name, side)), "model_not_run"
    )
    finding = next((name for name in FINDINGS if points.has_flag(name, side)), None)
    score = points.get_estimate(quantities.PERTHES_SCORE, side, reason)
    return quantities.PERTHES_SCORE.apply_label(score, finding)


def _build_shape_warnings(hip: Epiphysis, score: Measurement) -> list[Caution]:
    """Return a warning that explains a finding, since it can disagree with the `score`."""
    note = describe_shape(hip) if score.label not in (None, NOT_SUSPECTED) else None
    if not note:
        return []
    return [
        Caution(code="epiphysis_shape", message=f"{hip.side.title()} hip: {note}", side=hip.side)
    ]


def measure(points: Points) -> tuple[list[Measurement], list[Caution]]:
    measurements, warnings = [], []
    for side in [side for side in SIDES if side in points.sides] or SIDES:
        hip = Epiphysis(points, side)
        formulas = {
            quantities.EPIPHYSEAL_INDEX: compute_epiphyseal_index,
            quantities.LATERAL_PILLAR_RATIO: compute_lateral_pillar_ratio,
            quantities.MIGRATION: compute_migration_percentage,
        }
        score = get_perthes_score(hip)
        measurements.append(score)
        for quantity, formula in formulas.items():
            measurements.append(points.measure(quantity, side, partial(formula, hip)))
        warnings += _build_shape_warnings(hip, score)
    return measurements, [*warnings, LIMITS]
