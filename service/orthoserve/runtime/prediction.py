"""A network's outputs for one crop, in image coordinates, and the mean of several passes."""

from typing import NamedTuple

import cv2
import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.runtime.pack import FOREIGN_OBJECT, NetworkSpec, Refinement

MIRRORED_VALUES = {"rotation"}
"""The values whose sign changes when the image is mirrored."""


class Landmark(NamedTuple):
    """One keypoint of a prediction, in image coordinates."""

    point: np.ndarray
    error: float
    """Its expected distance from the truth."""
    peak_fraction: float
    """The fraction of the heat map's mass that lies around it."""
    visible: float
    """The probability that it is inside the image."""
    hidden: bool
    """Whether a foreign object covers it."""


class Prediction(NamedTuple):
    """`points` and `errors` are in image coordinates; `masks` span `crop`."""

    names: tuple[str, ...]
    points: np.ndarray
    errors: np.ndarray
    peak_fractions: np.ndarray
    visible: np.ndarray
    hidden: np.ndarray
    flags: dict[str, float]
    values: dict[str, tuple[float, float]]
    """Each with its expected error."""
    masks: dict[str, np.ndarray]
    crop: Crop
    flip_indices: tuple[int, ...] = ()
    """For each keypoint, the index of its mirror partner."""

    @classmethod
    def from_outputs(
        cls, spec: NetworkSpec, crop: Crop, outputs: dict[str, np.ndarray]
    ) -> Prediction:
        """Decode one image's `outputs`. An error that is not among them is 1, to be calibrated."""
        ones, values = np.ones(len(spec.points)), outputs.get("values", np.zeros(0))
        value_errors = outputs.get("value_errors", np.ones(len(values)))
        points = outputs.get("points", np.zeros((0, 2)))
        masks = dict(zip(spec.masks, outputs.get("masks", ()), strict=True))
        return cls(
            names=tuple(spec.points),
            points=crop.map_to_image(points),
            errors=outputs.get("errors", ones) * crop.pixel_size,
            peak_fractions=outputs.get("peak_shares", ones),
            visible=outputs.get("visible", ones),
            hidden=find_occluded(points, masks.get(FOREIGN_OBJECT), crop, spec.refinement),
            flags=dict(zip(spec.flags, map(float, outputs.get("flags", ())), strict=True)),
            values={
                name: (float(values[i]), float(value_errors[i]))
                for i, name in enumerate(spec.values)
            },
            masks=masks,
            crop=crop,
            flip_indices=spec.flip_indices,
        )

    def get_landmark(self, name: str) -> Landmark:
        row = self.names.index(name)
        return Landmark(
            self.points[row],
            float(self.errors[row]),
            float(self.peak_fractions[row]),
            float(self.visible[row]),
            bool(self.hidden[row]),
        )

    @property
    def named_points(self) -> dict[str, np.ndarray]:
        return dict(zip(self.names, self.points, strict=True))

    def swap_sides(self) -> Prediction:
        """Return the prediction for a mirrored crop with each keypoint under its partner's name."""
        order = list(self.flip_indices)
        return self._replace(
            points=self.points[order],
            errors=self.errors[order],
            peak_fractions=self.peak_fractions[order],
            visible=self.visible[order],
            hidden=self.hidden[order],
            values={
                name: (-value if name in MIRRORED_VALUES else value, error)
                for name, (value, error) in self.values.items()
            },
        )

    @classmethod
    def compute_mean(cls, predictions: list[Prediction]) -> Prediction:
        """Return the mean of `predictions`, with their spread added to each expected error."""
        first, count = predictions[0], len(predictions)
        if count == 1:
            return first
        points = np.array([p.points for p in predictions])
        squared_errors = np.mean([p.errors**2 for p in predictions], axis=0)
        values = {}
        for name in first.values:
            value, error = np.array([p.values[name] for p in predictions]).T
            values[name] = value.mean(), np.sqrt(np.mean(error**2) + value.var(ddof=1))
        return first._replace(
            points=points.mean(axis=0),
            errors=np.sqrt(squared_errors + points.var(axis=0, ddof=1).sum(axis=-1)),
            peak_fractions=np.mean([p.peak_fractions for p in predictions], axis=0),
            visible=np.mean([p.visible for p in predictions], axis=0),
            hidden=np.any([p.hidden for p in predictions], axis=0),
            flags={name: sum(p.flags[name] for p in predictions) / count for name in first.flags},
            values=values,
            masks={
                name: np.mean([p.resample_mask(first.crop, name) for p in predictions], axis=0)
                for name in first.masks
            },
        )

    def resample_mask(self, crop: Crop, name: str) -> np.ndarray:
        mask = self.masks[name]
        own = self.crop.resize(mask.shape)
        to_own = cv2.invertAffineTransform(own.matrix) @ np.vstack([crop.matrix, [0, 0, 1]])
        return cv2.warpAffine(
            mask,
            to_own,
            crop.shape[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def find_occluded(
    points: np.ndarray,
    foreign: np.ndarray | None,
    crop: Crop,
    config: Refinement | None = None,
) -> np.ndarray:
    """Return which `points` lie within `config.occlusion_distance` of the mask `foreign`."""
    config = config or Refinement()
    if foreign is None or foreign.max() <= config.occlusion_threshold:
        return np.zeros(len(points), bool)
    clear = cv2.resize(foreign, crop.shape[::-1]) <= config.occlusion_threshold
    distances = cv2.distanceTransform(clear.view(np.uint8), cv2.DIST_L2, 3)
    columns, rows = np.clip(points.round(), 0, np.array(crop.shape[::-1]) - 1).astype(int).T
    return distances[rows, columns] <= config.occlusion_distance
