"""Builds a `Drawing` of lines, arcs and captions from positions in true proportions."""

import cmath
import math

from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import Colour
from orthoserve.result import Caption, Drawing, Inset, Stroke

# Okabe and Ito's palette, which colour-blind readers can tell apart.
YELLOW, BLUE, GREEN, PINK = (240, 228, 66), (86, 180, 233), (40, 200, 150), (230, 140, 190)
ORANGE, WHITE, GREY = (230, 159, 0), (255, 255, 255), (205, 205, 205)


class DrawingBuilder:
    def __init__(self, points: Points) -> None:
        self._map_to_pixels = points.map_to_pixels
        self.drawing = Drawing()

    def add_line(self, colour: Colour, *through: complex, dashed: bool = False) -> None:
        points = [self._map_to_pixels(point) for point in through]
        self.drawing.strokes.append(Stroke(points=points, colour=colour, dashed=dashed))

    def add_arc(
        self, colour: Colour, vertex: complex, start: complex, end: complex, radius: float
    ) -> None:
        """Add the smaller arc about `vertex` from the direction `start` to the direction `end`."""
        first, sweep = cmath.phase(start), cmath.phase(end / start)
        self.add_line(
            colour, *(vertex + cmath.rect(radius, first + sweep * i / 12) for i in range(13))
        )

    def add_circle(self, colour: Colour, centre: complex, radius: float) -> None:
        around = (centre + cmath.rect(radius, cmath.tau * i / 48) for i in range(49))
        self.add_line(colour, *around, dashed=True)

    def add_ellipse(self, colour: Colour, centre: complex, major: complex, ratio: float) -> None:
        """`major` is the semi-major axis as a vector, and `ratio` the minor axis over the major."""
        angles = (math.tau * i / 48 for i in range(49))
        around = (centre + major * complex(math.cos(a), ratio * math.sin(a)) for a in angles)
        self.add_line(colour, *around)

    def add_inset(self, centre: complex, size: float, outward: complex) -> None:
        inset = Inset(
            centre=self._map_to_pixels(centre),
            size=round(size, 2),
            outward=self._map_to_pixels(outward),
        )
        self.drawing.insets.append(inset)

    def add_caption(self, text: str, centre: complex) -> None:
        self.drawing.captions.append(Caption(text=text, centre=self._map_to_pixels(centre)))
