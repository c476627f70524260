"""The size of a hip on its image, and the conversion of lengths to millimetres."""

from orthoserve.analyses.geometry import Unmeasurable
from orthoserve.analyses.points import Points
from orthoserve.annotation import Key
from orthoserve.result import SIDES

TYPICAL_WIDTHS_MM = {"teardrop": 125, "ischial_tuberosity": 125}
TYPICAL_SPANS_MM = {
    ("femoral_head_medial", "femoral_head_lateral"): 50,
    ("cup_rim_medial", "cup_rim_lateral"): 58,
    ("teardrop", "sourcil_lateral"): 64,
    ("teardrop", "femoral_head_centre"): 44,
}
"""Across an adult's pelvis, then within one hip, the steadiest first; magnification included."""
SIZE_RANGE = (0.56, 1.52)
"""No adult is outside these multiples of the typical size."""


def estimate_columns_per_mm(points: Points) -> float | None:
    """Return the scale at which the anatomy has a typical size, or None without a known span."""
    spans: list[tuple[Key, Key, int]]
    spans = [((name, "right"), (name, "left"), mm) for name, mm in TYPICAL_WIDTHS_MM.items()]
    spans += [
        ((a, side), (b, side), mm) for (a, b), mm in TYPICAL_SPANS_MM.items() for side in SIDES
    ]
    for start, end, millimetres in spans:
        if points.has_keypoint(*start) and points.has_keypoint(*end):
            return abs(points.get_keypoint(*end) - points.get_keypoint(*start)) / millimetres
    return None


def get_mm_per_column(points: Points) -> float:
    """Return the stated scale, provided that it gives the anatomy a human size."""
    if points.mm_per_column is None:
        raise Unmeasurable("no_pixel_spacing")
    typical = estimate_columns_per_mm(points)
    if typical and not SIZE_RANGE[0] <= typical * points.mm_per_column <= SIZE_RANGE[1]:
        raise Unmeasurable("implausible_spacing")
    return points.mm_per_column
