"""The pelvis's axes: from both teardrops, both tuberosities, or the image of a single hip."""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property

from orthoserve.analyses.drawing_builder import YELLOW
from orthoserve.analyses.geometry import (
    Unmeasurable,
    get_angle_degrees,
    get_direction,
    get_distance_from_line,
    project_onto,
)
from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import Quantity
from orthoserve.result import SIDES, Measurement, Side

LEVELS = {
    "iliac_crest": 1,
    "sourcil_lateral": 1,
    "sourcil_medial": 1,
    "cup_rim_lateral": 1,
    "femoral_head_centre": 1,
    "ischial_tuberosity": -1,
    "lesser_trochanter": -1,
    "shaft_distal": -1,
}
"""1 for a landmark above the teardrops, -1 for one below."""
SUPERIOR_PAIRS = (
    ("femoral_head_centre", "femoral_head_superior"),
    ("femoral_head_centre", "sourcil_lateral"),
    ("teardrop", "sourcil_medial"),
    ("shaft_distal", "shaft_proximal"),
    ("shaft_distal", "femoral_head_centre"),
    ("lesser_trochanter", "teardrop"),
    ("teardrop", "cup_rim_lateral"),
    ("cup_rim_inferior", "cup_rim_lateral"),
)
LATERAL_PAIRS = (
    ("teardrop", "femoral_head_centre"),
    ("teardrop", "sourcil_lateral"),
    ("sourcil_medial", "sourcil_lateral"),
    ("femoral_head_medial", "femoral_head_lateral"),
    ("femoral_head_centre", "shaft_proximal"),
    ("cup_rim_medial", "cup_rim_lateral"),
)
"""In each pair of one hip, the second keypoint is superior, or lateral, to the first."""
UNCERTAIN_ISCHIAL_LINE = "ischial_line_uncertain"
LATERAL, SUPERIOR = 1 + 0j, 1j
"""The directions of a vector that `HipAxes.resolve_vector` has returned."""
IMAGE_AXES = (-1j, 1j, 1, -1)
PELVIC_OBLIQUITY = Quantity(
    "pelvic_obliquity", "Pelvic obliquity", "deg", tolerance=4, colour=YELLOW, sided=False
)


def is_single_hip(points: Points) -> bool:
    """Whether only one side is annotated, on an image that is not known to show both."""
    return points.view in (None, "single_hip") and sum(map(points.has_side, SIDES)) == 1


def select_reference_landmark(points: Points) -> str:
    """Return the landmark whose pair gives the horizontal: teardrop, or else tuberosity."""
    if points.has_keypoint("teardrop", *SIDES) or points.has_flag(UNCERTAIN_ISCHIAL_LINE, None):
        return "teardrop"
    return "ischial_tuberosity" if points.has_keypoint("ischial_tuberosity", *SIDES) else "teardrop"


def compute_superior_sign(points: Points) -> int:
    """Return 1 if i times the right-to-left direction points to the head, else -1."""
    reference = select_reference_landmark(points)
    right, left = (points.get_keypoint(reference, side) for side in SIDES)
    vote = sum(
        level
        * get_distance_from_line(points.get_keypoint(name, side), right, get_direction(right, left))
        for name, level in LEVELS.items()
        for side in SIDES
        if points.has_keypoint(name, side)
    )
    if abs(vote) < 1e-6:
        # If the rim was withheld, this raises its reason.
        points.get_keypoint("sourcil_lateral", SIDES[0])
        raise Unmeasurable("implausible_landmarks")
    return 1 if vote > 0 else -1


def find_image_axes(points: Points, side: Side) -> tuple[complex, complex]:
    """Return the image's axes that are lateral and superior for the single hip of `side`.

    The keypoints vote, so a rotated or mirrored image gives the same values. The standard
    display gets a vote too, which decides where they are few.
    """

    def sum_directions(pairs: tuple[tuple[str, str], ...]) -> complex:
        return sum(
            get_direction(*(points.get_keypoint(name, side) for name in pair))
            for pair in pairs
            if all(points.has_keypoint(name, side) for name in pair)
        )

    vote = sum_directions(SUPERIOR_PAIRS) + IMAGE_AXES[0]
    superior = complex(max(IMAGE_AXES, key=lambda axis: project_onto(vote, axis)))
    lateral = superior * (1j if side == "left" else -1j)
    is_mirrored = project_onto(sum_directions(LATERAL_PAIRS), lateral) < 0
    return -lateral if is_mirrored else lateral, superior


@dataclass(frozen=True)
class HipAxes:
    """One side's keypoints, and the pelvis's axes as that side sees them."""

    points: Points
    side: Side
    offset_degrees: float = 0
    """Rotates the axes, to find how a value depends on them."""

    # These choices stay fixed while keypoints are perturbed for an interval.
    @cached_property
    def is_single(self) -> bool:
        return is_single_hip(self.points)

    @cached_property
    def _reference(self) -> str:
        return select_reference_landmark(self.points)

    @cached_property
    def _superior_sign(self) -> int:
        return compute_superior_sign(self.points)

    @cached_property
    def _image_axes(self) -> tuple[complex, complex]:
        return find_image_axes(self.points, self.side)

    @property
    def axes(self) -> tuple[complex, complex]:
        """The lateral and the superior unit vector."""
        if self.is_single:
            lateral, superior = self._image_axes
        else:
            get_keypoint, reference = self.points.get_keypoint, self._reference
            across = get_direction(
                get_keypoint(reference, "right"), get_keypoint(reference, "left")
            )
            lateral = across if self.side == "left" else -across
            superior = across * 1j * self._superior_sign
        rotation = cmath.rect(1, math.radians(self.offset_degrees))
        return lateral * rotation, superior * rotation

    def __getitem__(self, name: str) -> complex:
        return self.points.get_keypoint(name, self.side)

    def get_pair(self, name: str) -> tuple[complex, complex]:
        """Return the right and the left keypoint of `name`."""
        if self.is_single:
            raise Unmeasurable("single_hip")
        return self.points.get_keypoint(name, "right"), self.points.get_keypoint(name, "left")

    def resolve_vector(self, vector: complex) -> complex:
        """Return `vector` as lateral + i superior."""
        lateral, superior = self.axes
        return complex(project_onto(vector, lateral), project_onto(vector, superior))

    def compute_vector(self, start: str, end: str) -> complex:
        """Return the vector between two distinct keypoints, as lateral + i superior."""
        first, last = self[start], self[end]
        get_direction(first, last)
        return self.resolve_vector(last - first)

    @property
    def teardrop_level(self) -> complex:
        """A point of the teardrop line."""
        sides = (side for side in SIDES if self.points.has_keypoint("teardrop", side))
        return self.points.get_keypoint("teardrop", next(sides, self.side))


def compute_pelvic_obliquity(left: HipAxes) -> float:
    """Return the horizontal's angle to the nearest image axis; positive with the left higher."""
    if left.is_single:
        raise Unmeasurable("single_hip")
    horizontal = max(IMAGE_AXES, key=lambda axis: left.resolve_vector(axis).real)
    return -get_angle_degrees(left.resolve_vector(horizontal))


def measure_obliquity(points: Points) -> Measurement:
    left = HipAxes(points, "left")
    return points.measure(PELVIC_OBLIQUITY, None, lambda: compute_pelvic_obliquity(left))
