"""Draws Hilgenreiner's and Perkins' lines, and the construction of each value."""

from collections.abc import Callable
from contextlib import suppress

from orthoserve.analyses.child_hips import METAPHYSIS
from orthoserve.analyses.child_pelvis import scheme
from orthoserve.analyses.child_pelvis.measure import get_h_point, select_h_point_keypoints
from orthoserve.analyses.child_pelvis.quantities import (
    ACETABULAR_INDEX,
    CENTRE_EDGE,
    IHDI,
    MIGRATION,
)
from orthoserve.analyses.drawing_builder import BLUE, GREEN, PINK, YELLOW, DrawingBuilder
from orthoserve.analyses.geometry import Unmeasurable, project_onto
from orthoserve.analyses.hilgenreiner import HilgenreinerAxes
from orthoserve.analyses.points import Points
from orthoserve.result import SIDES, Drawing, Findings


def draw(points: Points, findings: Findings) -> Drawing:
    builder = DrawingBuilder(points)
    for side in SIDES:
        hip = HilgenreinerAxes(points, side)
        with suppress(Unmeasurable):
            hip.draw_lines(builder)
            _add_caption_and_inset(builder, hip)
        for name, draw_construction in CONSTRUCTIONS.items():
            if findings.get(name, side).reason is None:
                draw_construction(builder, hip)
    return builder.drawing


def _add_caption_and_inset(builder: DrawingBuilder, hip: HilgenreinerAxes) -> None:
    """Add the side's letter, and the smallest inset that shows the hip's keypoints."""
    size = abs(hip.roof)
    caption_offset = 1.3 * size * (hip.lateral + hip.superior)
    builder.add_caption(hip.side[0].upper(), hip["acetabulum_lateral"] + caption_offset)
    shown = [hip[name] for name in scheme.KEYPOINTS if hip.points.has_keypoint(name, hip.side)]
    xs, ys = [point.real for point in shown], [point.imag for point in shown]
    centre = complex(min(xs) + max(xs), min(ys) + max(ys)) / 2
    builder.add_inset(centre, max(max(xs) - min(xs), max(ys) - min(ys)) + 0.6 * size, hip.lateral)


def _draw_acetabular_index(builder: DrawingBuilder, hip: HilgenreinerAxes) -> None:
    vertex, roof = hip["triradiate"], hip.roof
    builder.add_line(GREEN, vertex, vertex + 1.35 * roof)
    builder.add_arc(GREEN, vertex, hip.lateral, roof, 1.25 * abs(roof))


def _draw_ihdi(builder: DrawingBuilder, hip: HilgenreinerAxes) -> None:
    """Add the metaphysis's margin, its H-point, and the diagonal from the two lines' crossing."""
    outward, up, size = hip.lateral, hip.superior, abs(hip.roof)
    crossing = hip["triradiate"] + project_onto(hip.roof, outward) * outward
    builder.add_line(PINK, crossing, crossing + 0.9 * size * (outward - up), dashed=True)
    with suppress(Unmeasurable):
        builder.add_line(PINK, *(hip[name] for name in METAPHYSIS))
    h_point, tick = get_h_point(hip, select_h_point_keypoints(hip)), 0.1 * size * up
    builder.add_line(PINK, h_point - tick, h_point + tick)


def _draw_migration(builder: DrawingBuilder, hip: HilgenreinerAxes) -> None:
    tick = 0.25 * abs(hip.roof) * hip.superior
    for name in scheme.EPIPHYSIS:
        builder.add_line(YELLOW, hip[name] - tick, hip[name] + tick)


def _draw_centre_edge(builder: DrawingBuilder, hip: HilgenreinerAxes) -> None:
    centre, up = hip[scheme.HEAD_CENTRE], hip.superior
    to_rim = hip["acetabulum_lateral"] - centre
    builder.add_line(BLUE, centre + 1.2 * abs(to_rim) * up, centre, centre + 1.2 * to_rim)
    builder.add_arc(BLUE, centre, up, to_rim, 0.55 * abs(to_rim))


CONSTRUCTIONS: dict[str, Callable[[DrawingBuilder, HilgenreinerAxes], None]] = {
    ACETABULAR_INDEX.name: _draw_acetabular_index,
    IHDI.name: _draw_ihdi,
    MIGRATION.name: _draw_migration,
    CENTRE_EDGE.name: _draw_centre_edge,
}
