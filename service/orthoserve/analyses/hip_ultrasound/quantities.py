"""The route's quantities."""

from itertools import chain, pairwise, product

from orthoserve.analyses.drawing_builder import BLUE, GREEN, PINK
from orthoserve.analyses.quantity import Quantity

DISLOCATED = "III/IV"
GRAF_TYPES = (("I",), ("IIa", "IIa/IIb", "IIb"), ("IIc", "D"), (DISLOCATED,))
"""By falling alpha. Age or beta separates those that share a range."""
GRAF_PAIRS = {
    frozenset(pair): "/".join(pair)
    for pair in (*(p for a, b in pairwise(GRAF_TYPES) for p in product(a, b)), ("IIc", "D"))
}
"""The label of a hip that is near the limit between two types."""
ABNORMAL_TYPES = ("IIb", "IIc", "D", DISLOCATED)
ABNORMAL_LABELS = (
    *ABNORMAL_TYPES,
    *(label for pair, label in GRAF_PAIRS.items() if pair <= set(ABNORMAL_TYPES)),
)
GRAF_LABELS = (*chain(*GRAF_TYPES), *GRAF_PAIRS.values())

COVERAGE = Quantity(
    "femoral_head_coverage",
    "Head coverage",
    "%",
    labels=("normal", "ddh"),
    abnormal=("ddh",),
    bounds=(0, 100),
    tolerance=15,
    colour=BLUE,
)
ALPHA = Quantity(
    "alpha",
    "Alpha",
    "deg",
    plausible=(10, 90),
    tolerance=14,
    colour=GREEN,
    drift_buckets=(43, 50, 55, 60, 65, 70, 75),
)
BETA = Quantity(
    "beta",
    "Beta",
    "deg",
    plausible=(10, 150),
    tolerance=25,
    colour=PINK,
    drift_buckets=(40, 48, 55, 62, 70, 77, 90),
)
GRAF = Quantity(
    "graf",
    "Graf type",
    "1",
    labels=GRAF_LABELS,
    borderline=tuple(label for label in GRAF_LABELS if label not in ("I", *ABNORMAL_LABELS)),
    abnormal=ABNORMAL_LABELS,
)
STANDARD_PLANE = Quantity(
    "standard_plane",
    "Plane",
    "1",
    labels=("standard", "non_standard"),
    borderline=("non_standard",),
    estimated=True,
)
HEAD_DIAMETER = Quantity("femoral_head_diameter", "Head diameter", "mm", tolerance=4)

QUANTITIES = (COVERAGE, ALPHA, BETA, GRAF, STANDARD_PLANE, HEAD_DIAMETER)
