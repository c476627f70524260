"""Hilgenreiner's and Perkins' lines, and Reimers' migration, for both of the children's routes."""

import math
from dataclasses import dataclass
from functools import cached_property

from orthoserve.analyses.drawing_builder import YELLOW, DrawingBuilder
from orthoserve.analyses.geometry import Unmeasurable, get_direction, project_onto
from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import Quantity
from orthoserve.result import SIDES, Side

MIGRATION = Quantity(
    "migration_percentage",
    "Migration",
    "%",
    bounds=(0, 100),
    tolerance=20,
    views=("ap",),
    colour=YELLOW,
)
"""Each route grades it for its own purpose."""
NUCLEUS_TOO_SMALL = "epiphysis_too_small"
MIN_NUCLEUS_WIDTH = 0.8
"""As a fraction of the roof's width. A narrower ossific nucleus does not represent the head."""
MIN_DECISIVE_SLOPE = math.sin(math.radians(8))
"""No pair of roofs slopes down so much, and no femur rises past a pair that is flatter."""
FEMUR_KEYPOINTS = ("metaphysis_medial", "metaphysis_lateral", "h_point", "femoral_head_centre")


def get_opposite_side(side: Side) -> Side:
    return "left" if side == "right" else "right"


@dataclass(frozen=True)
class HilgenreinerAxes:
    """One hip's coordinate system: along and across the line through both `triradiate`."""

    points: Points
    side: Side

    def __getitem__(self, name: str) -> complex:
        return self.points.get_keypoint(name, self.side)

    @property
    def lateral(self) -> complex:
        """The outward unit vector along Hilgenreiner's line."""
        other_side = get_opposite_side(self.side)
        if other_side not in self.points.sides:
            raise Unmeasurable("single_hip")
        own = self["triradiate"]
        return get_direction(self.points.get_keypoint("triradiate", other_side), own)

    @property
    def superior(self) -> complex:
        """The unit vector towards the head."""
        return self._superior_sign * 1j * self.lateral

    @cached_property
    def _superior_sign(self) -> int:
        """Taken from the anatomy, so that it holds for any image orientation."""
        points, normal = self.points, 1j * self.lateral

        def compute_mean_slope(*names: str) -> float:
            directions = [
                get_direction(*(points.get_keypoint(end, side) for end in ("triradiate", name)))
                for name in names
                for side in SIDES
                if points.has_keypoint(name, side)
            ]
            return project_onto(sum(directions), normal) / len(directions) if directions else 0

        roofs, femurs = (
            compute_mean_slope("acetabulum_lateral"),
            compute_mean_slope(*FEMUR_KEYPOINTS),
        )
        is_up = roofs >= 0 if abs(roofs) > MIN_DECISIVE_SLOPE or not femurs else femurs < 0
        return 1 if is_up else -1

    @property
    def roof(self) -> complex:
        """The vector from `triradiate` to `acetabulum_lateral`."""
        return self["acetabulum_lateral"] - self["triradiate"]

    def resolve_vector(self, vector: complex) -> complex:
        """Return `vector` as lateral + i superior."""
        resolved = vector / self.lateral
        return complex(resolved.real, self._superior_sign * resolved.imag)

    def compute_migration_percentage(self, medial: complex, lateral: complex) -> float:
        """Return Reimers' percentage for an epiphysis whose extremes are `medial` and `lateral`."""
        outward = self.lateral
        width = project_onto(lateral - medial, outward)
        if width < 1e-6:
            raise Unmeasurable("implausible_landmarks")
        if width < MIN_NUCLEUS_WIDTH * project_onto(self.roof, outward):
            raise Unmeasurable(NUCLEUS_TOO_SMALL)
        return 100 * project_onto(lateral - self["acetabulum_lateral"], outward) / width

    def draw_lines(self, builder: DrawingBuilder) -> None:
        """Add this hip's half of Hilgenreiner's line, and its Perkins' line, to `builder`."""
        outward, up = self.lateral, self.superior
        own = self["triradiate"]
        span = abs(own - self.points.get_keypoint("triradiate", get_opposite_side(self.side)))
        builder.add_line(YELLOW, own - span / 2 * outward, own + 0.55 * span * outward, dashed=True)
        rim = self["acetabulum_lateral"]
        builder.add_line(YELLOW, rim + 0.15 * span * up, rim - 0.45 * span * up, dashed=True)
