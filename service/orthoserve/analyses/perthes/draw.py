"""Draws each contour, its growth plate, and Hilgenreiner's and Perkins' lines."""

from contextlib import suppress

from orthoserve.analyses.drawing_builder import BLUE, GREEN, GREY, PINK, DrawingBuilder
from orthoserve.analyses.geometry import Unmeasurable
from orthoserve.analyses.hilgenreiner import HilgenreinerAxes
from orthoserve.analyses.perthes import scheme
from orthoserve.analyses.perthes.epiphysis import (
    Epiphysis,
    compute_physis_width,
    locate_lateral_pillar,
)
from orthoserve.analyses.perthes.quantities import LATERAL_PILLAR_RATIO
from orthoserve.analyses.points import Points
from orthoserve.result import SIDES, Drawing, Findings

PARTS = ((scheme.MEDIAL, GREY), (scheme.LATERAL, GREY), (scheme.EPIPHYSIS, BLUE))


def draw(points: Points, findings: Findings) -> Drawing:
    builder = DrawingBuilder(points)
    has_pillars = any(
        m.name == LATERAL_PILLAR_RATIO.name and m.value is not None for m in findings.scores
    )
    for side in SIDES:
        hip = Epiphysis(points, side)
        with suppress(Unmeasurable):
            contour = points.get_contour(scheme.CONTOUR, side)
            for part, colour in PARTS:
                builder.add_line(colour, *contour[part])
            medial, lateral, size = hip.physis_medial, hip.physis_lateral, compute_physis_width(hip)
            builder.add_line(GREEN, medial, lateral, dashed=True)
            builder.add_caption(side[0].upper(), lateral + 1.2 * size * (hip.along + hip.up))
            builder.add_inset((medial + lateral) / 2, 1.7 * size, hip.along)
            if has_pillars:
                builder.add_line(PINK, *locate_lateral_pillar(hip))
        with suppress(Unmeasurable):
            HilgenreinerAxes(points, side).draw_lines(builder)
    return builder.drawing
