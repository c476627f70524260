"""The finding: the forest and the epiphysis's shape must agree before a hip is cleared."""

from contextlib import suppress
from enum import IntEnum

import numpy as np

from orthoserve.analyses.geometry import Unmeasurable
from orthoserve.analyses.perthes import scheme
from orthoserve.analyses.perthes.epiphysis import (
    Epiphysis,
    compute_arch_ratio,
    compute_epiphyseal_index,
    compute_height,
    compute_physis_width,
    compute_width,
)
from orthoserve.analyses.perthes.quantities import (
    FINDINGS,
    INDETERMINATE,
    NOT_SUSPECTED,
    SUSPECTED,
)
from orthoserve.analyses.points import Points
from orthoserve.annotation import Annotation
from orthoserve.result import SIDES, Marks

REFERENCE_INDEX = {0.7: 0.84, 0.85: 0.72, 0.95: 0.62, 1.1: 0.55}
"""A healthy hip's epiphyseal index, by the fraction of the physis that the epiphysis covers.
That fraction gives the hip's maturity without an age."""
REFERENCE_RATIO_LIMITS = (0.76, 0.85)
CONTRALATERAL_RATIO_LIMITS = (0.84, 0.91)
ARCH_RATIO_LIMITS = (0.15, 0.18)
"""Below the first of each pair the shape is abnormal, and below the second it is borderline."""
DEGRADATION_MESSAGES = {
    scheme.BURNT_OUT: "saturated on this image",
    scheme.FAINT: "faint on this image",
}
"""An epiphysis whose growth plate or edge is invisible can appear normal when it is not."""


class ShapeGrade(IntEnum):
    NORMAL = 0
    BORDERLINE = 1
    ABNORMAL = 2


def compute_reference_ratio(hip: Epiphysis) -> float:
    maturity = compute_width(hip) / compute_physis_width(hip)
    reference = np.interp(maturity, list(REFERENCE_INDEX), list(REFERENCE_INDEX.values()))
    return compute_epiphyseal_index(hip) / float(reference)


def compute_contralateral_ratio(hip: Epiphysis) -> float:
    """Return the mean of the height's and the index's ratio to the other hip's."""
    other = hip.other
    return (
        compute_height(hip) / compute_height(other)
        + compute_epiphyseal_index(hip) / compute_epiphyseal_index(other)
    ) / 2


def _grade_ratio(ratio: float, limits: tuple[float, float]) -> ShapeGrade:
    abnormal, borderline = limits
    if ratio < abnormal:
        return ShapeGrade.ABNORMAL
    return ShapeGrade.BORDERLINE if ratio < borderline else ShapeGrade.NORMAL


def _grade_shape(hip: Epiphysis) -> dict[str, ShapeGrade]:
    """Return the grade of each possible comparison, by its description of a failing hip."""
    shapes = {}
    with suppress(Unmeasurable):
        shapes["flat on top"] = _grade_ratio(compute_arch_ratio(hip), ARCH_RATIO_LIMITS)
        shapes["low for its maturity"] = _grade_ratio(
            compute_reference_ratio(hip), REFERENCE_RATIO_LIMITS
        )
        ratio = compute_contralateral_ratio(hip)
        shapes["lower than the other side's"] = _grade_ratio(ratio, CONTRALATERAL_RATIO_LIMITS)
    return shapes


def describe_shape(hip: Epiphysis) -> str | None:
    shapes = _grade_shape(hip)
    if not shapes:
        return None
    descriptions = [
        text if shape is ShapeGrade.ABNORMAL else f"a little {text}"
        for text, shape in shapes.items()
        if shape is not ShapeGrade.NORMAL
    ]
    descriptions += [
        text for flag, text in DEGRADATION_MESSAGES.items() if hip.points.has_flag(flag, hip.side)
    ]
    return f"the epiphysis is {' and '.join(descriptions) or 'of a normal shape'}."


def classify_hip(hip: Epiphysis) -> str | None:
    """Return one of `FINDINGS`. Without a score, the shape can suspect a hip but not clear it."""
    points, shapes = hip.points, _grade_shape(hip)
    if points.has_flag(scheme.TOO_YOUNG, hip.side):
        return None
    shape = max(shapes.values(), default=None)
    if shape is ShapeGrade.NORMAL and any(
        points.has_flag(flag, hip.side) for flag in DEGRADATION_MESSAGES
    ):
        shape = ShapeGrade.BORDERLINE
    if shape is ShapeGrade.ABNORMAL:
        return SUSPECTED
    if points.has_flag(scheme.SCORE_HIGH, hip.side):
        return SUSPECTED if shape is ShapeGrade.BORDERLINE else INDETERMINATE
    if points.has_flag(scheme.SCORE_LOW, hip.side):
        is_raised = points.has_flag(scheme.SCORE_RAISED, hip.side)
        return NOT_SUSPECTED if shape is ShapeGrade.NORMAL and not is_raised else INDETERMINATE
    return INDETERMINATE if shape is ShapeGrade.BORDERLINE else None


def flag_findings(annotation: Annotation, aspect: float) -> None:
    """Flag each hip's finding. After a correction, `suspected` stays until the shape is normal."""
    parts = {part: getattr(annotation, part) for part in ("keypoints", "contours", "flags")}
    points = Points(Marks(**parts, pixel_aspect=aspect))
    for side in SIDES:
        hip = Epiphysis(points, side)
        finding = classify_hip(hip)
        if points.has_flag(SUSPECTED, side) and finding != SUSPECTED:
            is_normal = max(_grade_shape(hip).values(), default=None) is ShapeGrade.NORMAL
            is_cleared = is_normal and not points.has_flag(scheme.SCORE_HIGH, side)
            finding = INDETERMINATE if is_cleared else SUSPECTED
        if finding and not points.has_flag(finding, side):
            for previous in FINDINGS:
                annotation.remove_flag(previous, side)
            annotation.add_flag(finding, side)
