"""The route's quantities and their grades."""

from dataclasses import replace

from orthoserve.analyses import hilgenreiner
from orthoserve.analyses.drawing_builder import BLUE, GREEN, PINK
from orthoserve.analyses.quantity import Quantity

DISPLACED = ("II", "III", "IV")


def grade_migration(percent: float) -> str:
    if percent >= 100:
        return "dislocated"
    if percent >= 33:
        return "subluxated"
    return "at_risk" if percent >= 30 else "not_subluxated"


ACETABULAR_INDEX = Quantity(
    "acetabular_index",
    "Acetabular index",
    "deg",
    labels=("normal", "steep"),
    abnormal=("steep",),
    plausible=(-20, 70),
    tolerance=9,
    colour=GREEN,
    drift_buckets=(10, 15, 20, 25, 30, 35, 40, 45),
)
IHDI = Quantity(
    "ihdi",
    "IHDI grade",
    "1",
    labels=("I", *DISPLACED),
    abnormal=DISPLACED,
    views=("ap",),
    colour=PINK,
)
MIGRATION = replace(
    hilgenreiner.MIGRATION,
    grade=grade_migration,
    labels=("not_subluxated", "at_risk", "subluxated", "dislocated"),
    borderline=("at_risk",),
    abnormal=("subluxated", "dislocated"),
)
CENTRE_EDGE = Quantity(
    "centre_edge",
    "Centre-edge",
    "deg",
    plausible=(-180, 85),
    tolerance=15,
    views=("ap",),
    colour=BLUE,
    drift_buckets=(0, 10, 15, 20, 25, 30, 35, 40),
)

QUANTITIES = (ACETABULAR_INDEX, IHDI, MIGRATION, CENTRE_EDGE)
