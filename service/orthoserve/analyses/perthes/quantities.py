"""The route's quantities and their grades."""

from dataclasses import replace

from orthoserve.analyses import hilgenreiner
from orthoserve.analyses.drawing_builder import BLUE, GREEN, PINK
from orthoserve.analyses.quantity import Quantity

NOT_SUSPECTED, INDETERMINATE, SUSPECTED = FINDINGS = ("not_suspected", "indeterminate", "suspected")
EXTRUDED_PERCENT = 20


def grade_migration(percent: float) -> str | None:
    return "extruded" if percent > EXTRUDED_PERCENT else None


PERTHES_SCORE = Quantity(
    "perthes",
    "Perthes score",
    "1",
    labels=FINDINGS,
    borderline=(INDETERMINATE,),
    abnormal=(SUSPECTED,),
    colour=BLUE,
    estimated=True,
)
EPIPHYSEAL_INDEX = Quantity(
    "epiphyseal_index", "Epiphyseal index", "1", tolerance=0.15, colour=GREEN
)
LATERAL_PILLAR_RATIO = Quantity(
    "lateral_pillar_ratio", "Lateral pillar ratio", "1", tolerance=0.3, colour=PINK
)
# Many healthy children's hips pass the limit, so it is never red by itself.
MIGRATION = replace(
    hilgenreiner.MIGRATION, grade=grade_migration, labels=("extruded",), borderline=("extruded",)
)

QUANTITIES = (PERTHES_SCORE, EPIPHYSEAL_INDEX, LATERAL_PILLAR_RATIO, MIGRATION)
