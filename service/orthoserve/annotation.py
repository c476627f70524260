"""The keypoints, contours and flags of one result, from which every output is made."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.result import (
    Ball,
    Caution,
    Contour,
    Flag,
    ImageView,
    IntervalCalibration,
    Keypoint,
    Model,
    Side,
    SideSource,
)
from orthoserve.runtime.prediction import Landmark

Key = tuple[str, Side | None]
MIN_PEAK_FRACTION = 0.5
"""With less of its heat map around the peak, a keypoint is more likely elsewhere."""
OUTSIDE_ERRORS = 2
"""A keypoint within this many predicted errors of the edge may be outside the image."""
WITHHOLD_REASONS = ("outside_image", "hidden", "uncertain")
"""Why a keypoint or a contour is withheld. The flag is `<name>_<reason>`."""


class Estimate(NamedTuple):
    """A number that a model gives directly, and the half-width of its interval."""

    value: float
    half_width: float = 0.0


def _parse_pairs(saved: Any) -> Any:
    return {tuple(key): value for key, value in saved} if isinstance(saved, list) else saved


# JSON has no keys but text.
AsPairs = PlainSerializer(lambda by_key: list(by_key.items())), BeforeValidator(_parse_pairs)


class Annotation(BaseModel):
    """Keypoints and contours are in the stored image's pixels; errors are in its columns."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    route: str = ""
    film_sha256: str | None = None
    frame: int = 0
    pane: int | None = None
    upright: tuple[tuple[int, int], tuple[int, int]] = ((1, 0), (0, 1))
    """The stored directions that are to the right and down, once the head is up."""
    inverted: bool = False
    side_source: SideSource = "unknown"
    sides_renamed: bool = False
    """The caller renamed the sides that `side_source` gave."""
    view: ImageView | None = None
    ball: Ball | None = None
    keypoints: list[Keypoint] = []
    contours: list[Contour] = []
    withheld: list[Keypoint] = []
    withheld_contours: list[Contour] = []
    flags: list[Flag] = []
    warnings: list[Caution] = []
    errors: Annotated[dict[Key, float], *AsPairs] = {}
    """Each predicted keypoint's expected distance from the truth."""
    estimates: Annotated[dict[Key, Estimate], *AsPairs] = {}
    calibration: dict[str, IntervalCalibration] = {}
    models: list[Model] = []
    """The route's own pack, then any other that went into it."""
    corrected: set[Key] = set()
    """The keypoints that a reader placed. Contour points are named `<contour>_<index>`."""
    last_moved: Key | None = None
    reader: str | None = None
    crops: dict[Key, Crop] = Field({}, exclude=True)
    """The route's ROIs, for a paper's network to use too."""

    def add_keypoint(
        self,
        name: str,
        side: Side | None,
        landmark: Landmark,
        image: GreyImage,
        min_peak_fraction: float = MIN_PEAK_FRACTION,
    ) -> None:
        """Add `landmark`, or withhold it if it is outside `image`, covered or has no clear peak."""
        margin = image.compute_margin(landmark.point)
        if landmark.hidden and margin > OUTSIDE_ERRORS * landmark.error:
            reason = "hidden"
        elif landmark.visible < 0.5 or margin < landmark.error:
            reason = "outside_image"
        elif landmark.hidden:
            reason = "hidden"
        elif landmark.peak_fraction < min_peak_fraction:
            reason = "uncertain"
        else:
            self.keypoints.append(_create_keypoint(name, side, landmark, image))
            self.errors[name, side] = landmark.error
            return
        self.withhold_keypoint(name, side, landmark, image, reason)

    def withhold_keypoint(
        self, name: str, side: Side | None, landmark: Landmark, image: GreyImage, reason: str
    ) -> None:
        """Flag a keypoint with `reason`, one of WITHHOLD_REASONS, and keep it for a reader."""
        self.add_flag(f"{name}_{reason}", side)
        self.add_withheld_keypoint(name, side, landmark, image)

    def add_withheld_keypoint(
        self, name: str, side: Side | None, landmark: Landmark, image: GreyImage
    ) -> None:
        """Keep `landmark` for a reader to start from, if it is inside `image`."""
        if image.compute_margin(landmark.point) > 0:
            self.withheld.append(_create_keypoint(name, side, landmark, image))

    def override_keypoint(
        self, name: str, side: Side | None, point: np.ndarray, image: GreyImage
    ) -> None:
        """Replace a keypoint with `point` from a paper's network, which predicts no error.

        The distance between the two is added to the error, so that a gross miss withholds its
        values. A `point` that is not finite withholds the keypoint.
        """
        keypoint = self.get_keypoint(name, side)
        if keypoint is None:
            return
        self.keypoints.remove(keypoint)
        previous, error = image.pitch * (keypoint.x, keypoint.y), self.errors.pop((name, side))
        landmark = Landmark(previous, error, keypoint.confidence or 1, visible=1, hidden=False)
        if np.isfinite(point).all():
            error = math.hypot(error, math.dist(point, previous))
            self.add_keypoint(name, side, landmark._replace(point=point, error=error), image)
        else:
            self.withhold_keypoint(name, side, landmark, image, "uncertain")

    def add_contour(
        self,
        name: str,
        side: Side | None,
        points: np.ndarray,
        image: GreyImage,
        withhold_reason: str | None = None,
    ) -> None:
        """Add a contour or, if `withhold_reason` is given, withhold it."""
        contour = Contour(name=name, side=side, points=np.round(points / image.pitch, 2).tolist())
        if withhold_reason:
            self.add_flag(f"{name}_{withhold_reason}", side)
            self.withheld_contours.append(contour)
        else:
            self.contours.append(contour)

    def add_flag(self, name: str, side: Side | None = None) -> None:
        self.flags.append(Flag(name=name, side=side))

    def remove_flag(self, name: str, side: Side | None) -> None:
        self.flags = [flag for flag in self.flags if (flag.name, flag.side) != (name, side)]

    def get_keypoint(self, name: str, side: Side | None) -> Keypoint | None:
        return next((k for k in self.keypoints if (k.name, k.side) == (name, side)), None)

    def get_contour(self, name: str, side: Side | None) -> Contour | None:
        return next((c for c in self.contours if (c.name, c.side) == (name, side)), None)

    def correct_keypoint(self, name: str, side: Side | None, x: float, y: float) -> Keypoint:
        """Replace a keypoint with a reader's, and remove the flags that withheld it."""
        placed = Keypoint(name=name, side=side, x=round(x, 2), y=round(y, 2), source="reader")
        self.keypoints = _replace_or_append(self.keypoints, placed)
        self.withheld = [k for k in self.withheld if (k.name, k.side) != (name, side)]
        self.corrected.add((name, side))
        for reason in WITHHOLD_REASONS:
            self.remove_flag(f"{name}_{reason}", side)
        return placed

    def correct_contour(
        self, name: str, side: Side | None, points: list[tuple[float, float]]
    ) -> Contour:
        """As `correct_keypoint`. Only the points that moved count as corrected."""
        before = self.get_contour(name, side)
        unmoved = before.points if before and len(before.points) == len(points) else []
        self.corrected |= {
            (f"{name}_{index}", side)
            for index, point in enumerate(points)
            if not unmoved or point != unmoved[index]
        }
        self.corrected.add((name, side))
        placed = Contour(name=name, side=side, points=points, source="reader")
        self.contours = _replace_or_append(self.contours, placed)
        self.withheld_contours = [
            c for c in self.withheld_contours if (c.name, c.side) != (name, side)
        ]
        for reason in WITHHOLD_REASONS:
            self.remove_flag(f"{name}_{reason}", side)
        return placed

    def should_move_followers(
        self, side: Side | None, names: Sequence[str], followers: Sequence[str]
    ) -> bool:
        """Whether `followers` should move to fit the keypoints in `names`.

        A follower that a reader placed moves only if `last_moved` is among `names`.
        """
        if not any((name, side) in self.corrected for name in names):
            return False
        if any((name, side) in self.corrected for name in followers):
            return any((name, side) == self.last_moved for name in names)
        return True

    @property
    def confirmed(self) -> set[Key]:
        """The predicted keypoints and contour points that a reader accepted."""
        return {(k.name, k.side) for k in self.keypoints if k.source == "confirmed"} | {
            (f"{contour.name}_{index}", contour.side)
            for contour in self.contours
            if contour.source == "confirmed"
            for index in range(len(contour.points))
        }

    @property
    def sides(self) -> list[Side | None]:
        elements: list[Keypoint | Contour | Flag] = [*self.keypoints, *self.contours, *self.flags]
        return list(dict.fromkeys(element.side for element in elements))


def compute_upright_axes(upright: Crop) -> tuple[tuple[int, int], tuple[int, int]]:
    right, down = np.round(np.array([upright.right, upright.down]) / upright.pixel_size).astype(int)
    return (int(right[0]), int(right[1])), (int(down[0]), int(down[1]))


def _create_keypoint(
    name: str, side: Side | None, landmark: Landmark, image: GreyImage
) -> Keypoint:
    x, y = np.round(landmark.point / image.pitch, 2)
    confidence = min(round(landmark.peak_fraction * landmark.visible, 3), 1)
    return Keypoint(name=name, side=side, x=x, y=y, confidence=confidence)


def _replace_or_append(marks: list[Any], new: Keypoint | Contour) -> list[Any]:
    """Return `marks` with `new` at the index of the mark of its name and side, or else last."""
    by_key = {(mark.name, mark.side): mark for mark in [*marks, new]}
    return list(by_key.values())
