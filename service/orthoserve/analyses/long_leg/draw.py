"""The axes and joint lines, and an enlarged inset of each joint."""

from contextlib import suppress

from orthoserve.analyses.drawing_builder import WHITE, YELLOW, DrawingBuilder
from orthoserve.analyses.geometry import Unmeasurable
from orthoserve.analyses.long_leg.leg import Leg, intersect_joint_line
from orthoserve.analyses.long_leg.quantities import LDTA, MLDFA, MPTA
from orthoserve.analyses.long_leg.roi import KEYPOINTS, KEYPOINTS_BY_JOINT
from orthoserve.analyses.points import Points
from orthoserve.result import SIDES, Drawing, Findings

INSET_SIZES = {"femoral_head_centre": 1.6, "tibial_spine": 1.4, "ankle_centre": 1.0}
"""The side of each, in knee widths."""
BONES = (
    ("femoral_head_centre", "femoral_notch", "femur"),
    ("tibial_spine", "ankle_centre", "tibia"),
)
KNEE_PER_LEG = 0.09


def draw_overlay(points: Points, findings: Findings) -> Drawing:
    builder = DrawingBuilder(points)
    for side in SIDES:
        with suppress(Unmeasurable):
            _draw_leg(builder, Leg(points, side))
    return builder.drawing


def _estimate_knee_width(leg: Leg) -> float:
    """Return the plateau's width or, if an end is withheld, an estimate from the leg's length."""
    if leg.has_line("tibial_plateau"):
        return abs(leg["tibial_plateau_lateral"] - leg["tibial_plateau_medial"])
    available = [leg[name] for name in KEYPOINTS if leg.points.has_keypoint(name, leg.side)]
    return KNEE_PER_LEG * max((abs(a - b) for a in available for b in available), default=0)


def _get_knee_centre(leg: Leg) -> complex:
    available = (
        name
        for name in reversed(KEYPOINTS_BY_JOINT["knee"])
        if leg.points.has_keypoint(name, leg.side)
    )
    return leg[next(available, "tibial_spine")]


def _draw_leg(builder: DrawingBuilder, leg: Leg) -> None:
    width, lateral = _estimate_knee_width(leg), leg.lateral
    with suppress(Unmeasurable):
        above_knee = lateral * 1j * leg.handedness
        caption_position = _get_knee_centre(leg) + (lateral * 0.9 + above_knee * 1.6) * width
        builder.add_caption(leg.side[0].upper(), caption_position)
    for name, size in INSET_SIZES.items():
        with suppress(Unmeasurable):
            centre = _get_knee_centre(leg) if name == "tibial_spine" else leg[name]
            builder.add_inset(centre, size * width, lateral)
    with suppress(Unmeasurable):
        head = leg["femoral_head_centre"]
        builder.add_line(YELLOW, head, head + leg.mechanical_axis, dashed=True)
    for start, end, bone in BONES:
        with suppress(Unmeasurable):
            builder.add_line(YELLOW, leg[start], leg[start] + leg.get_segment(start, end, bone))
    # The joint line, the axis's end on it and its other end, and the side that the angle is on.
    angles = {
        MLDFA: ("femoral_condyle", "femoral_notch", "femoral_head_centre", 1),
        MPTA: ("tibial_plateau", "tibial_spine", "ankle_centre", -1),
        LDTA: ("plafond", "ankle_centre", "tibial_spine", 1),
    }
    for quantity, (line, near, far, outward) in angles.items():
        colour = quantity.colour or YELLOW
        with suppress(Unmeasurable):
            along, medial = leg.get_joint_line(line), leg[f"{line}_medial"]
            middle = (medial + leg[f"{line}_lateral"]) / 2
            half_length = width * (0.4 if line == "plafond" else 0.62)
            builder.add_line(colour, middle - along * half_length, middle + along * half_length)
            axis = leg.get_direction(near, far)
            vertex = intersect_joint_line(medial, along, leg[near], axis)
            builder.add_arc(colour, vertex, along * outward, axis, 0.45 * half_length)
    with suppress(Unmeasurable):
        head, axis = leg["femoral_head_centre"], leg.femoral_axis
        to_trochanter = leg.get_direction("femoral_head_centre", "greater_trochanter")
        builder.add_line(WHITE, head, leg["greater_trochanter"])
        builder.add_arc(WHITE, head, axis, to_trochanter, 0.2 * width)
    with suppress(Unmeasurable):
        builder.add_circle(YELLOW, leg.weight_bearing_point, 0.04 * width)
