"""The route's quantities and their reference ranges."""

from orthoserve.analyses.drawing_builder import BLUE, GREEN, PINK, WHITE, YELLOW
from orthoserve.analyses.quantity import Colour, Quantity

CPAK_CLASSES = (("I", "II", "III"), ("IV", "V", "VI"), ("VII", "VIII", "IX"))
ANGLE_TOLERANCE, SHORT_LINE_TOLERANCE, LENGTH_TOLERANCE_MM = 3, 8, 10
"""The second is for an angle with one arm of 30 to 50 mm: LDTA and mLPFA."""


def get_band_index(value: float, low: float, high: float) -> int:
    """Return 0 for a `value` under `low`, 2 for one over `high`, and otherwise 1."""
    return 0 if value < low else 1 if value <= high else 2


def _define_graded_angle(
    name: str,
    title: str,
    reference_range: tuple[float, float],
    plausible: tuple[float, float] = (45, 135),
    labels: tuple[str, str, str] = ("low", "usual", "high"),
    tolerance: float = ANGLE_TOLERANCE,
    colour: Colour | None = None,
    drift_buckets: tuple[float, ...] = (),
) -> Quantity:
    return Quantity(
        name,
        title,
        "deg",
        lambda degrees: labels[get_band_index(degrees, *reference_range)],
        labels,
        abnormal=(labels[0], labels[2]),
        plausible=plausible,
        tolerance=tolerance,
        colour=colour,
        drift_buckets=drift_buckets,
    )


def _define_length(name: str, title: str, sided: bool = True) -> Quantity:
    return Quantity(name, title, "mm", tolerance=LENGTH_TOLERANCE_MM, sided=sided)


def label_deviation(millimetres: float) -> str | None:
    return "medial" if millimetres < 0 else "lateral" if millimetres > 0 else None


HKA = _define_graded_angle(
    "hka",
    "HKA",
    reference_range=(-3, 3),
    plausible=(-60, 60),
    labels=("varus", "neutral", "valgus"),
    colour=YELLOW,
    drift_buckets=(-15, -10, -6, -3, 0, 3, 6, 10, 15),
)
MLDFA = _define_graded_angle("mldfa", "mLDFA", (85, 90), colour=BLUE)
MPTA = _define_graded_angle(
    "mpta", "MPTA", (85, 90), colour=GREEN, drift_buckets=(78, 82, 85, 87, 90, 93, 96)
)
LDTA = _define_graded_angle("ldta", "LDTA", (86, 92), tolerance=SHORT_LINE_TOLERANCE, colour=PINK)
JLCA = _define_graded_angle("jlca", "JLCA", (-2, 2), plausible=(-35, 35))
GRADED_ANGLES = (HKA, MLDFA, MPTA, LDTA, JLCA)
MLPFA = Quantity(
    "mlpfa", "mLPFA", "deg", plausible=(45, 150), tolerance=SHORT_LINE_TOLERANCE, colour=WHITE
)
ARITHMETIC_HKA = Quantity(
    "arithmetic_hka", "Arithmetic HKA", "deg", plausible=(-60, 60), tolerance=ANGLE_TOLERANCE
)
JOINT_LINE_OBLIQUITY = Quantity(
    "joint_line_obliquity",
    "Joint obliquity",
    "deg",
    plausible=(120, 240),
    tolerance=ANGLE_TOLERANCE,
)
CPAK = Quantity("cpak", "CPAK", "1", labels=tuple(label for row in CPAK_CLASSES for label in row))
WEIGHT_BEARING_LINE = Quantity("weight_bearing_line", "Weight-bearing line", "%", tolerance=15)
AXIS_DEVIATION = Quantity(
    "mechanical_axis_deviation",
    "Axis deviation",
    "mm",
    label_deviation,
    ("medial", "lateral"),
    tolerance=LENGTH_TOLERANCE_MM,
    label_is_sign=True,
)
LEG_LENGTH = _define_length("leg_length", "Leg length")
FEMUR_LENGTH = _define_length("femur_length", "Femur")
TIBIA_LENGTH = _define_length("tibia_length", "Tibia")
LEG_DISCREPANCY = _define_length("leg_length_discrepancy", "Leg length, right minus left", False)
BONE_DISCREPANCY = _define_length("bone_length_discrepancy", "Bone length, right minus left", False)

QUANTITIES = (
    *GRADED_ANGLES,
    *(AXIS_DEVIATION, LEG_LENGTH, FEMUR_LENGTH, TIBIA_LENGTH),
    *(MLPFA, WEIGHT_BEARING_LINE, ARITHMETIC_HKA, JOINT_LINE_OBLIQUITY, CPAK),
    *(LEG_DISCREPANCY, BONE_DISCREPANCY),
)
