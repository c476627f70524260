"""The pelvis ROI and the `pose` network's passes on it. Training crops its samples alike."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from orthoserve.annotation import Estimate
from orthoserve.detection.schema import HIP_KEYPOINTS, INPUT_SHAPE
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Landmark, Prediction

KeypointPairs = dict[str, np.ndarray]
"""By keypoint name: the positions on the upright image's left and right, as two rows."""

RADII_TEARDROP_TO_RIM = 2.4
RADII_RIM_TO_RIM = 8.6
"""Anatomical distances, in femoral head radii."""
MAX_RIM_SHIFT = 0.06
"""An ROI is cropped again if a predicted rim is further from it, in rim distances."""


def get_paired_landmark(prediction: Prediction, name: str, image_side: int) -> Landmark:
    """Return keypoint `name` on `image_side`. Outputs are named as on a standard radiograph."""
    return prediction.get_landmark(f"{name}.{'left' if image_side else 'right'}")


def get_keypoint_pairs(prediction: Prediction) -> KeypointPairs:
    """Return the keypoints of `prediction` that have a `.right` and a `.left` output."""
    points = prediction.named_points
    names = [name.removesuffix(".right") for name in points if name.endswith(".right")]
    return {name: np.array([points[f"{name}.right"], points[f"{name}.left"]]) for name in names}


def measure_rim_distance(prediction: Prediction) -> float:
    """Return the distance between the lateral acetabular rims, about 200 mm in an adult."""
    return float(np.linalg.norm(np.subtract(*get_keypoint_pairs(prediction)["sourcil_lateral"])))


def estimate_head_radius(prediction: Prediction, image_side: int) -> float:
    """Return the femoral head radius that the size of the socket on `image_side` implies."""
    teardrop, _, rim = (
        get_paired_landmark(prediction, name, image_side).point for name in HIP_KEYPOINTS
    )
    return float(np.linalg.norm(rim - teardrop)) / RADII_TEARDROP_TO_RIM


def build_pelvis_crop(points: KeypointPairs) -> Crop:
    """Return the level ROI from the crests to the upper shafts, given `sourcil_lateral`."""
    rims = points["sourcil_lateral"]
    across = rims[1] - rims[0]
    down = np.array([-across[1], across[0]])
    scale = 1.9 / INPUT_SHAPE[0]
    return Crop(rims.mean(axis=0) + 0.05 * down, across * scale, down * scale, INPUT_SHAPE)


def has_pelvis_proportions(points: KeypointPairs) -> bool:
    """Return False if the teardrops and rims of `points` are anatomically impossible."""
    rims, teardrops = (points[name] @ [1, 1j] for name in ("sourcil_lateral", "teardrop"))
    across = rims[1] - rims[0]
    if abs(across) < 1:
        return False
    inner = (teardrops[1] - teardrops[0]) / across
    drop = ((teardrops - rims) / across).imag
    return bool(
        0.35 < inner.real < 0.9 and abs(inner.imag) < 0.2 and 0.05 < min(drop) <= max(drop) < 0.45
    )


@dataclass(frozen=True)
class PelvisPredictor:
    """Runs the `pelvis-tilt` pack's network on demand, once for all routes."""

    pack: LoadedPack
    image: GreyImage
    rims: np.ndarray
    """The detector's `sourcil_lateral` pair."""

    @cached_property
    def prediction(self) -> Prediction:
        prediction = self._predict(build_pelvis_crop({"sourcil_lateral": self.rims}))
        points = get_keypoint_pairs(prediction)
        shift = np.linalg.norm(points["sourcil_lateral"] - self.rims, axis=1).max()
        is_off_centre = shift > MAX_RIM_SHIFT * measure_rim_distance(prediction)
        if is_off_centre and has_pelvis_proportions(points):
            return self._predict(build_pelvis_crop(points))
        return prediction

    @cached_property
    def mirrored_prediction(self) -> Prediction:
        """The mean with the mirrored ROI, which is the same for a mirrored image."""
        return self.pack.networks["pose"].predict_mirrored(self.image, self.prediction.crop)

    def calibrate_pose(self, prediction: Prediction) -> dict[str, Estimate]:
        """Return each value of `prediction` with its calibrated half-width."""
        estimates = {}
        for name, (value, error) in prediction.values.items():
            calibration = self.pack.pack.manifest.calibration.get(name)
            half_width = (
                math.hypot(calibration.scale * error, calibration.floor) if calibration else 0
            )
            estimates[name] = Estimate(float(value), half_width)
        return estimates

    def _predict(self, crop: Crop) -> Prediction:
        """Input `crop` with the image's denser half on the left, for invariance to mirroring."""
        thumbnail = self.image.sample_crop(self.image.get_full_crop((16, 16)))
        offsets = np.arange(16) - 7.5
        moment = np.array([thumbnail.sum(axis=0) @ offsets, thumbnail.sum(axis=1) @ offsets])
        if (moment @ crop.right <= 0) != self.image.inverted:
            return self.pack.networks["pose"].predict(self.image, [crop])[0]
        [mirrored] = self.pack.networks["pose"].predict(self.image, [crop.mirror()])
        masks = {name: mask[:, ::-1] for name, mask in mirrored.masks.items()}
        return mirrored.swap_sides()._replace(crop=crop, masks=masks)
