"""The three contours, Graf's lines and the head's diameter. What was not measured is not drawn."""

from contextlib import suppress

from orthoserve.analyses.drawing_builder import BLUE, PINK, WHITE, YELLOW, DrawingBuilder
from orthoserve.analyses.geometry import Unmeasurable, get_direction, get_distance_from_line
from orthoserve.analyses.hip_ultrasound.measure import HEAD, RIM_TO_LABRUM, ROOF, HipGeometry
from orthoserve.analyses.hip_ultrasound.quantities import ALPHA, BETA
from orthoserve.analyses.hip_ultrasound.roi import CONTOURS
from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import Colour
from orthoserve.result import Drawing, Findings

ANGLES = ((ALPHA, ROOF, 0.6), (BETA, RIM_TO_LABRUM, 0.45))
"""Each with its line, and its arc's radius in head radii."""
MIN_CROSSING_SINE = 0.2
"""The sine of an angle. A flatter line would meet the baseline far from the joint."""


def draw_overlay(points: Points, findings: Findings) -> Drawing:
    builder, hip = DrawingBuilder(points), HipGeometry.from_points(points)
    for name, colour in zip(CONTOURS, (WHITE, BLUE, PINK), strict=True):
        with suppress(Unmeasurable):
            if len(contour := points.get_contour(name, hip.side)):
                builder.add_line(colour, *contour, contour[0], dashed=True)
    with suppress(Unmeasurable):
        start, end, caudal = hip["baseline_cranial"], hip["baseline_caudal"], hip.caudal
        # The baseline is about one head radius long.
        radius = abs(end - start)
        if hip.has_keypoints(*HEAD):
            radius = abs(hip["head_medial"] - hip["head_lateral"]) / 2
            builder.add_line(BLUE, hip["head_lateral"], hip["head_medial"])
        builder.add_line(YELLOW, start - 0.2 * radius * caudal, end + 2.8 * radius * caudal)
        for quantity, line, arc in ANGLES:
            if findings.get(quantity.name, hip.side).value is not None:
                _draw_angle(builder, hip, line, quantity.colour or WHITE, arc * radius)
    return builder.drawing


def _draw_angle(
    builder: DrawingBuilder,
    hip: HipGeometry,
    line: tuple[str, str],
    colour: Colour,
    arc_radius: float,
) -> None:
    first, last = line
    ray = get_direction(hip[first], hip[last])
    sine = get_distance_from_line(ray, 0, hip.caudal)
    vertex = hip[first]
    if abs(sine) > MIN_CROSSING_SINE:
        vertex -= ray * hip.get_depth(first) / sine
    builder.add_line(colour, vertex, hip[last] + arc_radius * ray)
    builder.add_arc(colour, vertex, hip.caudal, ray, arc_radius)
