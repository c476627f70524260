"""Keypoints -> alignment angles and lengths."""

from functools import partial

from orthoserve.analyses.geometry import (
    Unmeasurable,
    get_direction,
    get_distance_from_line,
    get_signed_angle,
)
from orthoserve.analyses.long_leg import grade, quantities
from orthoserve.analyses.long_leg.leg import Leg
from orthoserve.analyses.points import Points
from orthoserve.result import SIDES, Caution, Measurement

KNEE_WIDTH_RANGE_MM = (30, 125)
"""The plateau's width, from a toddler's to a large adult's magnified one."""
BONE_LENGTH_RANGE_MM = (120, 1300)
"""With the knee's width unknown: from a toddler's tibia to a large adult's magnified leg."""


def compute_signed_angle(leg: Leg, start: complex, end: complex) -> float:
    """Return the angle from `start` to `end`, positive from distal towards lateral."""
    return leg.handedness * get_signed_angle(start, end)


def compute_mldfa(leg: Leg) -> float:
    """Mechanical lateral distal femoral angle: from the condyles' line to the femoral axis."""
    return compute_signed_angle(leg, leg.get_joint_line("femoral_condyle"), -leg.femoral_axis)


def compute_mpta(leg: Leg) -> float:
    """Medial proximal tibial angle: from the plateau to the tibial axis."""
    return compute_signed_angle(leg, -leg.get_joint_line("tibial_plateau"), leg.tibial_axis)


def compute_ldta(leg: Leg) -> float:
    """Lateral distal tibial angle: from the plafond to the tibial axis."""
    return compute_signed_angle(leg, leg.get_joint_line("plafond"), -leg.tibial_axis)


def compute_jlca(leg: Leg) -> float:
    """Joint line convergence angle: from the plateau to the condyles; positive opens laterally."""
    return compute_signed_angle(
        leg, leg.get_joint_line("tibial_plateau"), leg.get_joint_line("femoral_condyle")
    )


def compute_hka(leg: Leg) -> float:
    """Hip-knee-ankle angle: from the femoral axis to the tibial one; negative is varus."""
    return compute_signed_angle(leg, leg.femoral_axis, leg.tibial_axis)


def compute_mlpfa(leg: Leg) -> float:
    """Mechanical lateral proximal femoral angle: from the femoral axis to the trochanter's tip."""
    to_trochanter = leg.get_direction("femoral_head_centre", "greater_trochanter")
    return compute_signed_angle(leg, leg.femoral_axis, to_trochanter)


def compute_arithmetic_hka(leg: Leg) -> float:
    """MPTA minus mLDFA: the alignment of the bones alone, without the joint space."""
    return compute_mpta(leg) - compute_mldfa(leg)


def compute_joint_line_obliquity(leg: Leg) -> float:
    """MPTA plus mLDFA: under 180 where the joint line slopes down medially."""
    return compute_mpta(leg) + compute_mldfa(leg)


def compute_weight_bearing_line(leg: Leg) -> float:
    """Where the line from hip to ankle crosses the plateau, in percent from its medial end."""
    medial, crossing = leg["tibial_plateau_medial"], leg.weight_bearing_point
    return 100 * ((crossing - medial) / (leg["tibial_plateau_lateral"] - medial)).real


def get_plausible_spacing(leg: Leg, bone: float) -> float:
    """Return mm per column, if it gives the knee (or else `bone`, in columns) a human size."""
    scale = leg.points.mm_per_column
    if scale is None:
        raise Unmeasurable("no_pixel_spacing")
    size, (minimum, maximum) = (
        (leg.knee_width, KNEE_WIDTH_RANGE_MM) if leg.knee_width else (bone, BONE_LENGTH_RANGE_MM)
    )
    if not minimum <= size * scale <= maximum:
        raise Unmeasurable("implausible_spacing")
    return scale


def convert_to_mm(leg: Leg, bone: complex) -> float:
    """Return the length of `bone`, a vector in columns."""
    return abs(bone) * get_plausible_spacing(leg, abs(bone))


def compute_leg_length(leg: Leg) -> float:
    """From the head's centre to the ankle's."""
    return convert_to_mm(leg, leg.mechanical_axis)


def compute_femur_length(leg: Leg) -> float:
    """From the head's centre to the notch."""
    return convert_to_mm(leg, leg.get_segment("femoral_head_centre", "femoral_notch", "femur"))


def compute_tibia_length(leg: Leg) -> float:
    """From the spine to the ankle's centre."""
    return convert_to_mm(leg, leg.get_segment("tibial_spine", "ankle_centre", "tibia"))


def compute_axis_deviation(leg: Leg) -> float:
    """From the spine to the line from hip to ankle; negative when that passes medially."""
    axis = leg.mechanical_axis
    offset = get_distance_from_line(
        leg["femoral_head_centre"], leg["tibial_spine"], get_direction(0, axis)
    )
    return leg.handedness * offset * get_plausible_spacing(leg, abs(axis))


def compute_leg_length_discrepancy(legs: list[Leg]) -> float:
    """Right minus left, from head to ankle. Bending shortens it."""
    right, left = _require_both_legs(legs)
    return compute_leg_length(right) - compute_leg_length(left)


def compute_bone_length_discrepancy(legs: list[Leg]) -> float:
    """Right minus left, of femur plus tibia."""
    right, left = _require_both_legs(legs)
    return (
        compute_femur_length(right)
        + compute_tibia_length(right)
        - compute_femur_length(left)
        - compute_tibia_length(left)
    )


def _require_both_legs(legs: list[Leg]) -> list[Leg]:
    if len(legs) < 2:
        raise Unmeasurable("one_leg")
    return legs


FORMULAS = {
    quantities.HKA: compute_hka,
    quantities.MLDFA: compute_mldfa,
    quantities.MPTA: compute_mpta,
    quantities.LDTA: compute_ldta,
    quantities.JLCA: compute_jlca,
    quantities.AXIS_DEVIATION: compute_axis_deviation,
    quantities.LEG_LENGTH: compute_leg_length,
    quantities.FEMUR_LENGTH: compute_femur_length,
    quantities.TIBIA_LENGTH: compute_tibia_length,
    quantities.MLPFA: compute_mlpfa,
    quantities.WEIGHT_BEARING_LINE: compute_weight_bearing_line,
    quantities.ARITHMETIC_HKA: compute_arithmetic_hka,
    quantities.JOINT_LINE_OBLIQUITY: compute_joint_line_obliquity,
}


def measure_leg(leg: Leg) -> dict[str, Measurement]:
    """Return every measurement of `leg`, by name."""
    points, side = leg.points, leg.side
    ungraded_reason = next((flag for flag in grade.UNGRADED if points.has_flag(flag, side)), None)
    values = {
        quantity.name: points.measure(quantity, side, partial(formula, leg))
        for quantity, formula in FORMULAS.items()
    }
    for angle in quantities.GRADED_ANGLES if ungraded_reason else ():
        values[angle.name] = angle.apply_label(values[angle.name], None)
    cpak = grade.build_cpak(
        values["joint_line_obliquity"], values["arithmetic_hka"], ungraded_reason
    )
    return values | {"cpak": cpak}


def measure_legs(points: Points) -> tuple[list[Measurement], list[Caution]]:
    """Return the measurements of each leg, then their differences, and the warnings."""
    legs = [Leg(points, side) for side in SIDES if points.has_side(side)]
    measurements: list[Measurement] = []
    warnings = []
    for leg in legs:
        values = measure_leg(leg)
        measurements += values.values()
        warnings += grade.build_leg_warnings(points, leg.side, values)
    measurements += [
        points.measure(
            quantities.LEG_DISCREPANCY, None, partial(compute_leg_length_discrepancy, legs)
        ),
        points.measure(
            quantities.BONE_DISCREPANCY, None, partial(compute_bone_length_discrepancy, legs)
        ),
    ]
    return measurements, warnings
