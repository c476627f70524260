"""Keypoints -> measurements: which values apply to each hip, and their intervals."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from orthoserve.analyses.geometry import Unmeasurable
from orthoserve.analyses.pelvic_axes import (
    HipAxes,
    is_single_hip,
    measure_obliquity,
    select_reference_landmark,
)
from orthoserve.analyses.pelvis_xray import formulas, grade, quantities
from orthoserve.analyses.pelvis_xray.ischial_line import MAX_ISCHIAL_DEVIATION
from orthoserve.analyses.pelvis_xray.roi import CUP_RIM
from orthoserve.analyses.pelvis_xray.scale import get_mm_per_column
from orthoserve.analyses.points import Points
from orthoserve.analyses.positioning import build_rotation_warnings
from orthoserve.analyses.quantity import Quantity
from orthoserve.result import SIDES, Caution, Measurement, Side

Formula = Callable[[HipAxes], float]
SOCKET_FORMULAS: dict[Quantity, Formula] = {
    quantities.TONNIS: formulas.compute_tonnis,
    quantities.SHARP: formulas.compute_sharp,
}
NATIVE_HEAD_FORMULAS: dict[Quantity, Formula] = {
    quantities.CENTRE_EDGE: formulas.compute_centre_edge,
    quantities.NECK_SHAFT: formulas.compute_neck_shaft,
    quantities.DISPLACEMENT: formulas.compute_proximal_displacement,
    quantities.HEAD_DIAMETER: formulas.compute_head_diameter,
    quantities.CROWE: formulas.compute_crowe_ratio,
    quantities.EXTRUSION_INDEX: formulas.compute_extrusion_index,
}
OFFSET_FORMULAS: dict[Quantity, Formula] = {
    quantities.FEMORAL_OFFSET: formulas.compute_femoral_offset,
    quantities.ACETABULAR_OFFSET: formulas.compute_acetabular_offset,
}
CUP_FORMULAS: dict[Quantity, Formula] = {
    quantities.CUP_INCLINATION: formulas.compute_cup_inclination,
    quantities.CUP_ANTEVERSION: formulas.compute_cup_anteversion,
}
TYPICAL_OBLIQUITY = 5.2
"""Degrees. Nine real pelvises in ten lie this close to the image's horizontal."""
MISSING_OUTPUTS = "keypoints_not_in_pack"
UNSIGNED_VERSION = "or retroversion"
ISCHIAL_LINE = Caution(
    code="ischial_line", message="A teardrop is hidden, so the horizontal is the ischial line."
)
IMAGE_HORIZONTAL = Caution(
    code="image_horizontal",
    message="Only one hip is shown, so the image's horizontal stands for the pelvis's.",
)


def list_sides(points: Points) -> list[Side]:
    """Return the sides to measure: both, unless the image shows a single hip."""
    return [side for side in SIDES if points.has_side(side) or not is_single_hip(points)]


def _get_horizontal_half_width(hip: HipAxes) -> float:
    """Return the uncertainty, in degrees, of a horizontal that is not the teardrop line."""
    if hip.is_single:
        return TYPICAL_OBLIQUITY
    return 0 if select_reference_landmark(hip.points) == "teardrop" else MAX_ISCHIAL_DEVIATION


def measure_quantity(hip: HipAxes, quantity: Quantity, formula: Formula) -> Measurement:
    """Return `formula` of `hip` in the unit of `quantity`, with the horizontal's uncertainty."""
    points = hip.points

    def compute_value(axes: HipAxes = hip) -> float:
        return formula(axes) * (get_mm_per_column(points) if quantity.unit == "mm" else 1)

    extra_half_width = 0.0
    if degrees := _get_horizontal_half_width(hip):
        with suppress(Unmeasurable):
            extra_half_width = abs(
                compute_value(replace(hip, offset_degrees=degrees)) - compute_value()
            )
    side = hip.side if quantity.sided else None
    measurement = points.measure(quantity, side, compute_value, extra_half_width)
    if (measurement.reason or "").endswith("_missing") and points.has_flag(MISSING_OUTPUTS, None):
        return quantity.create_null(side, "not_in_pack")
    return measurement


def measure_hip(hip: HipAxes) -> dict[str, Measurement]:
    """Return every value of one side, by name. One that does not apply is null with the reason."""
    points, side = hip.points, hip.side
    has_cup = any(points.has_keypoint(name, side) for name in CUP_RIM)
    implant = "implant" if has_cup or points.has_flag("implant", side) else None
    misshapen = "misshapen" if points.has_flag("misshapen", side) and not implant else None
    no_cup = None if implant else "not_replaced"
    if points.has_flag("hemiarthroplasty", side) and not has_cup:
        no_cup = "hemiarthroplasty"
    has_sourcil = points.has_keypoint("sourcil_lateral", side)
    values = {
        quantity.name: quantity.create_null(side, reason)
        if reason
        else measure_quantity(hip, quantity, formula)
        for group, reason in (
            (SOCKET_FORMULAS, implant or (None if has_sourcil else misshapen)),
            (NATIVE_HEAD_FORMULAS, implant or misshapen),
            (OFFSET_FORMULAS, misshapen),
            (CUP_FORMULAS, no_cup),
        )
        for quantity, formula in group.items()
    }
    if values["cup_anteversion"].value is not None:
        values["cup_anteversion"].note = UNSIGNED_VERSION
    values["centre_edge"] = grade.flag_overcoverage(values["centre_edge"])
    angles = (values[angle.name] for angle in quantities.DDH_ANGLES)
    values["ddh"] = grade.compute_ddh_score(*angles, thresholds=points.thresholds)
    values["crowe"] = grade.apply_crowe_grade(values["crowe"], values["ddh"])
    return values


def measure_pelvis(points: Points) -> tuple[list[Measurement], list[Caution]]:
    """Return the values and warnings of each hip, then those of the whole pelvis."""
    measurements, warnings = [], []
    for side in list_sides(points):
        hip = HipAxes(points, side)
        values = measure_hip(hip)
        measurements += [values[q.name] for q in quantities.QUANTITIES if q.sided]
        warnings += grade.build_hip_warnings(side, values, points)
    measurements += [
        measure_quantity(
            hip, quantities.LEG_LENGTH_DIFFERENCE, formulas.compute_leg_length_difference
        ),
        measure_obliquity(points),
        measure_quantity(hip, quantities.PELVIC_HEIGHT, formulas.compute_pelvic_height),
    ]
    warnings += build_rotation_warnings(points)
    if hip.is_single:
        warnings.append(IMAGE_HORIZONTAL)
    elif select_reference_landmark(points) != "teardrop":
        warnings.append(ISCHIAL_LINE)
    return measurements, warnings
