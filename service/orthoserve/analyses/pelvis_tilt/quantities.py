"""The route's quantities. Other routes read tilt, rotation and obliquity too."""

from dataclasses import replace

from orthoserve.analyses.drawing_builder import GREEN
from orthoserve.analyses.pelvic_axes import PELVIC_OBLIQUITY
from orthoserve.analyses.positioning import POSITIONING, ROTATION, TILT
from orthoserve.analyses.quantity import Quantity

OBTURATOR_RATIO_RANGE = (0.56, 1.8)
"""Tönnis 1976, Clin Orthop 119: within it, rotation changes the acetabular index by 2° at most."""


def grade_obturator_ratio(ratio: float) -> str | None:
    low, high = OBTURATOR_RATIO_RANGE
    return None if low <= ratio <= high else "rotated"


OBTURATOR_RATIO = Quantity(
    "obturator_ratio",
    "Obturator ratio",
    "1",
    grade_obturator_ratio,
    labels=("rotated",),
    borderline=("rotated",),
    plausible=(0.1, 10),
    tolerance=1,
    colour=GREEN,
    sided=False,
)
QUANTITIES = (
    TILT,
    ROTATION,
    replace(PELVIC_OBLIQUITY, title="Obliquity (+ left higher)", tolerance=5),
    OBTURATOR_RATIO,
    POSITIONING,
)
