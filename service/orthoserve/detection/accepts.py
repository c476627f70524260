"""What a route accepts, and the refusal of an image that it does not."""

from dataclasses import dataclass

from orthoserve.detection.detector import SEVERAL_IMAGES
from orthoserve.detection.pelvis import RADII_RIM_TO_RIM
from orthoserve.detection.types import Detection, Maturity, Region, View
from orthoserve.errors import NotApplicable

RADIOGRAPHS = frozenset({"CR", "DX", "RG", "RF", "XA"})
MAX_IMAGE_LENGTH = {Maturity.MATURE: 4.0, Maturity.CHILD: 6.0, Maturity.INFANT: 6.0}
"""In rim distances. A small child fits on one exposure down to the ankles."""


@dataclass(frozen=True)
class Accepts:
    needs: str
    """The text that follows "the route needs" in an error message."""
    regions: frozenset[Region]
    maturity: frozenset[Maturity] = frozenset(Maturity)
    views: frozenset[View] = frozenset({View.AP})
    min_age_days: int | None = None
    max_age_days: int | None = None
    min_rim_distance_pixels: int | None = None
    """For a route that measures across the pelvis. One hip is judged by its size."""
    needs_known_view: bool = False
    """A single hip is refused unless the detector's pack can tell that it is not lateral."""

    @property
    def modalities(self) -> frozenset[str]:
        return frozenset({"US"}) if Region.ULTRASOUND in self.regions else RADIOGRAPHS

    def check_detection(self, detection: Detection) -> None:
        """Raise `NotApplicable` for the first requirement that `detection` does not meet."""
        content, image_file = f"The image shows {detection.description}", detection.image_file
        if detection.error == SEVERAL_IMAGES and self.modalities == RADIOGRAPHS:
            raise NotApplicable(*SEVERAL_IMAGES)
        may_be_lateral = Region.HIP in detection.regions and not detection.is_view_known
        if not self.regions & detection.regions or (self.needs_known_view and may_be_lateral):
            raise self._create_refusal("wrong_anatomy", content)
        if self.regions & {Region.PELVIS, Region.HIP}:
            if detection.view not in self.views:
                raise self._create_refusal("wrong_view", content)
            if self.min_rim_distance_pixels and _is_image_too_long(detection):
                content = "The image is a long film, whose rays cross the hips obliquely"
                raise self._create_refusal("wrong_view", content)
            if detection.error:
                raise NotApplicable(*detection.error)
        if self.min_age_days and _is_under_age(detection, self.min_age_days):
            raise self._create_refusal("age_out_of_range", "The patient is too young")
        if self.max_age_days and image_file.has_reached_age(self.max_age_days):
            raise self._create_refusal("age_out_of_range", "The patient is too old")
        if detection.maturity and detection.maturity not in self.maturity:
            raise self._create_refusal(self._get_maturity_code(detection.maturity), content)
        if self.min_rim_distance_pixels:
            pixel_count = _get_rim_distance(detection) / detection.image.pitch.max()
            if pixel_count < self.min_rim_distance_pixels:
                detail = (
                    f"The pelvis is {pixel_count:.0f} pixels wide from rim to rim, "
                    f"and the route needs {self.min_rim_distance_pixels}."
                )
                raise NotApplicable("resolution_too_low", detail)

    def _create_refusal(self, code: str, content: str) -> NotApplicable:
        return NotApplicable(code, f"{content}, and the route needs {self.needs}.")

    def _get_maturity_code(self, maturity: Maturity) -> str:
        if maturity is Maturity.MATURE:
            return "mature_skeleton"
        return "immature_skeleton" if self.maturity == {Maturity.MATURE} else "age_out_of_range"


def _get_rim_distance(detection: Detection) -> float:
    return RADII_RIM_TO_RIM * detection.joints[0].radius


def _is_image_too_long(detection: Detection) -> bool:
    max_length = MAX_IMAGE_LENGTH[detection.joints[0].maturity] * _get_rim_distance(detection)
    return detection.is_long_image and bool(detection.image.size.max() > max_length)


def _is_under_age(detection: Detection, days: int) -> bool:
    """An age range that ends on day `days` counts as under it: a month's last day may be that."""
    image_file = detection.image_file
    return image_file.is_younger_than(days + 1) and not image_file.has_reached_age(days)
