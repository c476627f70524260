"""One leg's keypoints and axes. Lateral comes from its anatomy, not from its side's name."""

from dataclasses import dataclass
from functools import cached_property

from orthoserve.analyses.geometry import Unmeasurable, get_angle_between, get_direction
from orthoserve.analyses.points import Points
from orthoserve.result import Side

STITCHING_ERROR = "stitching_error"
SEAM_FLAGS = {segment: f"{segment}_{STITCHING_ERROR}" for segment in ("femur", "knee", "tibia")}
"""The flags of a seam that slipped, by the segment of the leg that it runs through."""
KNEE_LINES = ("tibial_plateau", "femoral_condyle")
MEDIAL_TO_LATERAL = (
    *((f"{first}_medial", f"{second}_lateral") for first in KNEE_LINES for second in KNEE_LINES),
    ("plafond_medial", "plafond_lateral"),
)
PROXIMAL_TO_DISTAL = (
    ("femoral_head_centre", "femoral_notch"),
    ("tibial_spine", "plafond_lateral"),
    ("femoral_head_centre", "femoral_condyle_medial"),
    ("tibial_plateau_medial", "plafond_medial"),
    ("femoral_head_centre", "plafond_lateral"),
)
MIN_CROSSING_SINE = 0.3
"""The sine of the angle between a joint line and the limb."""


def intersect_joint_line(origin: complex, along: complex, start: complex, axis: complex) -> complex:
    """Return where the line from `start` along `axis` meets that from `origin` along `along`."""
    sine = (axis / along).imag
    if abs(sine) < MIN_CROSSING_SINE:
        raise Unmeasurable("implausible_landmarks")
    return start + axis * ((origin - start) / along).imag / sine


@dataclass(frozen=True)
class Leg:
    points: Points
    side: Side

    def __getitem__(self, name: str) -> complex:
        if name == "ankle_centre":
            return (self["plafond_lateral"] + self["plafond_medial"]) / 2
        return self.points.get_keypoint(name, self.side)

    def get_direction(self, start: str, end: str) -> complex:
        return get_direction(self[start], self[end])

    def get_joint_line(self, name: str) -> complex:
        """Return the direction of the joint line `name`, from medial to lateral."""
        if name in KNEE_LINES and self.points.has_flag(SEAM_FLAGS["knee"], self.side):
            raise Unmeasurable(STITCHING_ERROR)
        return self.get_direction(f"{name}_medial", f"{name}_lateral")

    def get_segment(self, start: str, end: str, *crossing: str) -> complex:
        """Return the vector from `start` to `end`, unless a seam has slipped in `crossing`."""
        for segment in crossing:
            if self.points.has_flag(SEAM_FLAGS[segment], self.side):
                raise Unmeasurable(STITCHING_ERROR)
        origin = self[start]
        return self[end] - origin

    @property
    def femoral_axis(self) -> complex:
        """From the head's centre to the notch."""
        return get_direction(0, self.get_segment("femoral_head_centre", "femoral_notch", "femur"))

    @property
    def tibial_axis(self) -> complex:
        """From the spine to the ankle's centre."""
        return get_direction(0, self.get_segment("tibial_spine", "ankle_centre", "tibia"))

    @property
    def mechanical_axis(self) -> complex:
        """From the head's centre to the ankle's, at its full length."""
        return self.get_segment("femoral_head_centre", "ankle_centre", "femur", "tibia")

    @property
    def weight_bearing_point(self) -> complex:
        """The intersection of the mechanical axis with the line of the plateau."""
        axis, plateau = (
            get_direction(0, self.mechanical_axis),
            self.get_joint_line("tibial_plateau"),
        )
        return intersect_joint_line(
            self["tibial_plateau_medial"], plateau, self["femoral_head_centre"], axis
        )

    def has_line(self, name: str) -> bool:
        return all(
            self.points.has_keypoint(f"{name}_{end}", self.side) for end in ("medial", "lateral")
        )

    @property
    def knee_width(self) -> float | None:
        """Along the plateau or, failing that, between the condyles' lowest points."""
        line = next(filter(self.has_line, KNEE_LINES), None)
        return abs(self[f"{line}_lateral"] - self[f"{line}_medial"]) if line else None

    def _get_first_direction(self, pairs: tuple[tuple[str, str], ...]) -> complex:
        """Return the direction along the first of `pairs` whose keypoints are both present."""
        has_keypoint = self.points.has_keypoint
        present = (pair for pair in pairs if all(has_keypoint(name, self.side) for name in pair))
        return self.get_direction(*next(present, pairs[0]))

    @property
    def lateral(self) -> complex:
        """The approximate direction, from whichever medial and lateral keypoints are present."""
        return self._get_first_direction(MEDIAL_TO_LATERAL)

    @property
    def _has_swapped_ends(self) -> bool:
        """The condyles and the plateau disagree on which way is lateral."""
        if not all(map(self.has_line, KNEE_LINES)):
            return False
        plateau, condyles = (self.get_direction(f"{n}_medial", f"{n}_lateral") for n in KNEE_LINES)
        return get_angle_between(plateau, condyles) > 90

    @cached_property
    def handedness(self) -> int:
        """1 if the rotation from distal to lateral is positive in the image, and else -1."""
        sine = (self.lateral / self._get_first_direction(PROXIMAL_TO_DISTAL)).imag
        if abs(sine) < MIN_CROSSING_SINE or self._has_swapped_ends:
            raise Unmeasurable("implausible_landmarks")
        return 1 if sine > 0 else -1
