"""Hips from the whole-image prediction, with a pass on their ROI where that is uncertain."""

from typing import NamedTuple

import numpy as np

from orthoserve.detection.orientation import OrientedImage
from orthoserve.detection.pelvis import (
    RADII_RIM_TO_RIM,
    build_pelvis_crop,
    estimate_head_radius,
    get_keypoint_pairs,
    get_paired_landmark,
    has_pelvis_proportions,
    measure_rim_distance,
)
from orthoserve.detection.schema import HIP_KEYPOINTS, INPUT_SHAPE, STRETCH_CLASSES, is_narrow
from orthoserve.detection.types import ImageSide
from orthoserve.imaging.crop import Crop
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Prediction

HIP_ROI_RADII = 14
"""The side of a single hip's ROI, in femoral head radii."""
MAX_ROI_PASSES = 2
MAX_ZOOM = 5
"""Of one pass over the one before, whose keypoints may be wrong."""
UNRESOLVED_CLASSES = ("both_hips", "one_hip", "frog_leg", "lateral", "immature")
"""An uncertain probability of one of these is worth a pass on the ROI."""


class Hips(NamedTuple):
    sides: list[ImageSide]
    prediction: Prediction
    """The last pass's keypoints, with class probabilities averaged over the passes."""

    @property
    def radius(self) -> float:
        """The femoral head radius that the scale of the anatomy implies."""
        if len(self.sides) == 2:
            return measure_rim_distance(self.prediction) / RADII_RIM_TO_RIM
        return estimate_head_radius(self.prediction, self.sides[0])


def find_hips(oriented: OrientedImage, pack: LoadedPack, check_stretch: bool) -> Hips:
    """Return the hips of `oriented`. With `check_stretch`, a possible stretch is uncertain too."""
    network, prediction = pack.networks["survey"], oriented.prediction
    if _get_hip_probability(prediction) < pack.thresholds["uncertain"]:
        return Hips([], prediction)
    # A narrow image's input is widened and may be sideways.
    passes = [prediction] if _is_resolved(prediction, pack) else []
    passes = [] if is_narrow(oriented.image.size) else passes
    if not passes or _has_uncertain_class(prediction, pack, check_stretch):
        for _ in range(MAX_ROI_PASSES):
            roi = _build_roi(prediction, oriented.upright)
            [prediction] = network.predict(oriented.image, [roi])
            if _is_resolved(prediction, pack):
                break
        passes.append(prediction)
        if _has_uncertain_class(prediction, pack, check_stretch):
            passes += network.predict(oriented.image, [roi.mirror()])
    flags = {name: float(np.mean([p.flags[name] for p in passes])) for name in prediction.flags}
    return select_hips(oriented, prediction._replace(flags=flags), pack)


def select_hips(oriented: OrientedImage, prediction: Prediction, pack: LoadedPack) -> Hips:
    """Return the hips that `prediction` locates with their femoral heads inside the image."""
    best_side = _get_best_side(prediction)
    is_located = _compute_confidence(prediction, best_side) > pack.thresholds["hip_confidence"]
    if not is_located or _get_hip_probability(prediction) < pack.thresholds["hip"]:
        return Hips([], prediction)
    hips = Hips(list(ImageSide) if _shows_both_hips(prediction) else [best_side], prediction)
    # One hip may be covered, and then the pelvis's proportions must vouch for its position.
    confidence = min(_compute_confidence(prediction, side) for side in hips.sides)
    is_plausible = has_pelvis_proportions(get_keypoint_pairs(prediction))
    if confidence < pack.thresholds["hip_confidence"] and not is_plausible:
        return Hips([], prediction)
    heads = get_keypoint_pairs(prediction)["femoral_head_centre"]
    is_inside = oriented.image.compute_margin(heads) > hips.radius / 3
    return hips._replace(sides=[side for side in hips.sides if is_inside[side]])


def build_hip_crop(head: np.ndarray, radius: float, upright: Crop) -> Crop:
    """Return the ROI of one hip, with the axes of `upright`."""
    scale = HIP_ROI_RADII * radius / INPUT_SHAPE[0] / upright.pixel_size
    return Crop(head, upright.right * scale, upright.down * scale, INPUT_SHAPE)


def _build_roi(prediction: Prediction, upright: Crop) -> Crop:
    points, side = get_keypoint_pairs(prediction), _get_best_side(prediction)
    if _shows_both_hips(prediction) and has_pelvis_proportions(points):
        return build_pelvis_crop(points)
    previous_side = INPUT_SHAPE[0] * float(np.linalg.norm(prediction.crop.down))
    radius = max(estimate_head_radius(prediction, side), previous_side / MAX_ZOOM / HIP_ROI_RADII)
    # Twice a hip's ROI holds the other hip too.
    radius *= 2 if _shows_both_hips(prediction) else 1
    return build_hip_crop(points["femoral_head_centre"][side], radius, upright)


def _is_resolved(prediction: Prediction, pack: LoadedPack) -> bool:
    """Whether the hips of `prediction` are large enough in its input, and sharply located."""
    sides = list(ImageSide) if _shows_both_hips(prediction) else [_get_best_side(prediction)]
    radius = Hips(sides, prediction).radius / prediction.crop.pixel_size
    confidence = min(_compute_confidence(prediction, side) for side in sides)
    return (
        radius > pack.thresholds["min_head_radius"]
        and confidence > pack.thresholds["hip_confidence"]
    )


def _has_uncertain_class(prediction: Prediction, pack: LoadedPack, check_stretch: bool) -> bool:
    margin, probabilities = pack.thresholds["uncertain"], prediction.flags
    if check_stretch and max(probabilities[name] for name in STRETCH_CLASSES) > margin:
        return True
    return any(margin < probabilities.get(name, 0) < 1 - margin for name in UNRESOLVED_CLASSES)


def _get_hip_probability(prediction: Prediction) -> float:
    return prediction.flags["both_hips"] + prediction.flags["one_hip"]


def _shows_both_hips(prediction: Prediction) -> bool:
    return prediction.flags["both_hips"] > prediction.flags["one_hip"]


def _get_best_side(prediction: Prediction) -> ImageSide:
    return max(ImageSide, key=lambda side: _compute_confidence(prediction, side))


def _compute_confidence(prediction: Prediction, side: ImageSide) -> float:
    landmarks = [get_paired_landmark(prediction, name, side) for name in HIP_KEYPOINTS]
    return float(np.mean([landmark.visible * landmark.peak_fraction for landmark in landmarks]))
