"""The lines that a reader would draw on the image. Only what was measured is drawn."""

from contextlib import suppress

from orthoserve.analyses.drawing_builder import GREY, YELLOW, DrawingBuilder
from orthoserve.analyses.geometry import Unmeasurable, get_direction, project_onto
from orthoserve.analyses.pelvic_axes import HipAxes, select_reference_landmark
from orthoserve.analyses.pelvis_xray import formulas, quantities
from orthoserve.analyses.pelvis_xray.measure import list_sides
from orthoserve.analyses.pelvis_xray.roi import CUP_RIM, HEAD_CENTRE, HEAD_CIRCLE, SHAFT, SOCKET
from orthoserve.analyses.pelvis_xray.scale import estimate_columns_per_mm
from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import Quantity
from orthoserve.result import Drawing, Findings

INSET_KEYPOINTS = (*SOCKET, HEAD_CENTRE, *HEAD_CIRCLE, "head_neck_junction", *CUP_RIM)


def build_drawing(points: Points, findings: Findings) -> Drawing:
    builder = DrawingBuilder(points)
    if not (mm := estimate_columns_per_mm(points)):
        return builder.drawing
    hips = [HipAxes(points, side) for side in list_sides(points)]
    measured = {(m.name, m.side) for m in findings.measurements if m.value is not None}
    with suppress(Unmeasurable):
        _draw_horizontal(builder, hips[0], mm)
    for hip in hips:
        names = {name for name, side in measured if side in (hip.side, None)}
        for draw_part in (_draw_socket, _draw_cup, _draw_femur, _add_inset):
            with suppress(Unmeasurable):
                draw_part(builder, hip, names, mm)
    if any(name == "crowe" for name, _ in measured):
        lateral, _ = hips[0].axes
        for name in ("iliac_crest", "ischial_tuberosity"):
            middle = sum(hips[0].get_pair(name)) / 2
            builder.add_line(YELLOW, middle - 30 * mm * lateral, middle + 30 * mm * lateral)
    return builder.drawing


def _draw_horizontal(builder: DrawingBuilder, hip: HipAxes, mm: float) -> None:
    """Draw the reference line, and each side's letter. `mm` is a typical millimetre, in columns."""
    points, reference = hip.points, select_reference_landmark(hip.points)
    ends = [hip["teardrop"] - 15 * mm * hip.axes[0]] if hip.is_single else []
    for side in list_sides(points):
        (lateral, superior), anchor = (
            HipAxes(points, side).axes,
            points.get_keypoint(reference, side),
        )
        ends.append(anchor + 88 * mm * lateral)
        distance = (75 if hip.is_single else 110) * mm
        builder.add_caption(side[0].upper(), anchor + (lateral + superior) * distance)
    builder.add_line(YELLOW, *ends, dashed=True)


def _draw_angle(
    builder: DrawingBuilder,
    quantity: Quantity,
    vertex: complex,
    reference: complex,
    end: complex,
    radius: float,
) -> None:
    """Draw the angle at `vertex` from the direction `reference` to the line through `end`."""
    colour, ray, length = quantity.colour or GREY, get_direction(vertex, end), 1.15 * radius
    builder.add_line(colour, vertex, vertex + ray * max(length, abs(end - vertex)))
    builder.add_line(
        colour, vertex, vertex + reference * length, dashed=quantity != quantities.SHARP
    )
    builder.add_arc(colour, vertex, reference, ray, radius)


def _draw_socket(builder: DrawingBuilder, hip: HipAxes, measured: set[str], mm: float) -> None:
    lateral, superior = hip.axes
    if "extrusion_index" in measured:
        builder.add_circle(GREY, *formulas.fit_head_circle(hip))
    for quantity, vertex, reference, radius_mm in (
        (quantities.SHARP, "teardrop", lateral, 16),
        (quantities.TONNIS, "sourcil_medial", lateral, 46),
        (quantities.CENTRE_EDGE, HEAD_CENTRE, superior, 36),
    ):
        if quantity.name in measured:
            _draw_angle(
                builder, quantity, hip[vertex], reference, hip["sourcil_lateral"], radius_mm * mm
            )


def _draw_cup(builder: DrawingBuilder, hip: HipAxes, measured: set[str], mm: float) -> None:
    if "cup_anteversion" in measured:
        builder.add_ellipse(
            quantities.CUP_ANTEVERSION.colour or GREY, *formulas.fit_cup_ellipse(hip)
        )
    if "cup_inclination" in measured:
        lateral_end, medial_end = hip[CUP_RIM[0]], hip[CUP_RIM[1]]
        _draw_angle(
            builder, quantities.CUP_INCLINATION, medial_end, hip.axes[0], lateral_end, 42 * mm
        )


def _draw_femur(builder: DrawingBuilder, hip: HipAxes, measured: set[str], mm: float) -> None:
    if measured & {"neck_shaft", "femoral_offset"}:
        head, proximal, distal = (hip[name] for name in (HEAD_CENTRE, *SHAFT))
        along = formulas.get_shaft_direction(hip)
        foot = proximal + along * project_onto(head - proximal, along)
        builder.add_line(GREY, foot, distal, dashed=True)
        if "femoral_offset" in measured:
            builder.add_line(quantities.FEMORAL_OFFSET.colour or GREY, head, foot)
        if "neck_shaft" in measured:
            builder.add_line(
                GREY, head, head + 2 * (hip["femoral_neck_centre"] - head), dashed=True
            )
    if "leg_length_difference" in measured:
        trochanter, (_, superior) = hip["lesser_trochanter"], hip.axes
        depth = project_onto(hip[select_reference_landmark(hip.points)] - trochanter, superior)
        builder.add_line(YELLOW, trochanter, trochanter + depth * superior)


def _add_inset(builder: DrawingBuilder, hip: HipAxes, measured: set[str], mm: float) -> None:
    """Add the smallest square that shows the joint's keypoints with a margin."""
    if not (inside := [hip[n] for n in INSET_KEYPOINTS if hip.points.has_keypoint(n, hip.side)]):
        return
    xs, ys = [point.real for point in inside], [point.imag for point in inside]
    low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
    size = max((high - low).real, (high - low).imag, 55 * mm) + 16 * mm
    builder.add_inset((low + high) / 2, size, hip.axes[0])
