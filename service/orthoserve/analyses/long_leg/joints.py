"""The joint network's predictions for one limb's hip, knee and ankle."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from orthoserve.analyses.long_leg import roi
from orthoserve.analyses.long_leg.plausibility import has_plausible_neck
from orthoserve.analyses.long_leg.roi import CENTRE_KEYPOINTS, Limb
from orthoserve.annotation import MIN_PEAK_FRACTION
from orthoserve.detection.legs import JOINTS
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.network import Network
from orthoserve.runtime.prediction import FOREIGN_OBJECT, Prediction, find_occluded
from orthoserve.runtime.refinement import refine_keypoints

SEARCH_OFFSETS = {
    "hip": [(x, y) for x in (-35, 0, 35) for y in (-35, 0, 35)],
    "ankle": [(x, y) for x in (-60, 0, 60, 130, 200, 280) for y in (-45, 25)],
}
"""In crop pixels, laterally and distally. The detector can give a leg the other leg's ankle, and
legs do not cross, so an ankle is searched for far laterally."""


class LimbPrediction(NamedTuple):
    limb: Limb
    """With the centres of the confirmed joints."""
    confirmed: dict[str, Prediction]
    unconfirmed: dict[str, Prediction]
    occluded: frozenset[str] = frozenset()
    """The unconfirmed joints that have a foreign object at their detected position."""


def predict_limb(image: GreyImage, network: Network, limb: Limb) -> LimbPrediction:
    """Return the prediction for each joint of `limb` that is inside `image`.

    A hip or an ankle that is not at its detected position is searched for around that position.
    """
    predictions = {
        joint: _predict_joint(image, network, joint, limb.build_roi(joint))
        for joint, centre in zip(JOINTS, limb.joints, strict=True)
        if np.isfinite(centre).all()
    }
    occluded = {joint for joint, p in predictions.items() if _is_occluded(joint, p, limb, network)}
    if not _is_confirmed("knee", predictions["knee"], limb) and "knee" not in occluded:
        return LimbPrediction(limb, {}, {})
    for joint in SEARCH_OFFSETS:
        confidence = _compute_confidence(joint, predictions.get(joint), limb)
        if (
            confidence < MIN_PEAK_FRACTION
            and image.compute_margin(limb.estimate_position(joint)) > 0
        ):
            candidate = _search_joint(image, network, joint, limb)
            if joint not in predictions or _compute_confidence(joint, candidate, limb) > confidence:
                predictions[joint] = candidate
            if _is_occluded(joint, candidate, limb, network):
                occluded.add(joint)
    confirmed = {joint: p for joint, p in predictions.items() if _is_confirmed(joint, p, limb)}
    unconfirmed = {joint: p for joint, p in predictions.items() if joint not in confirmed}
    if len(confirmed) > 1:
        limb = limb._replace(joints=_collect_centres(limb, confirmed))
    return LimbPrediction(limb, confirmed, unconfirmed, frozenset(occluded & unconfirmed.keys()))


def _predict_joint(image: GreyImage, network: Network, joint: str, crop: Crop) -> Prediction:
    def recentre(_: int, prediction: Prediction) -> Crop:
        return _recentre_roi(crop, joint, prediction) if prediction.flags[joint] > 0.5 else crop

    names = (*CENTRE_KEYPOINTS[joint], joint, "implant", "mirrored")
    # The knee's lines are short, so their slopes vary with the position of a single crop.
    return refine_keypoints(network, image, [crop], recentre, names, joint == "knee")[0]


def _search_joint(image: GreyImage, network: Network, joint: str, limb: Limb) -> Prediction:
    """Return the most confident prediction of `joint` near where `limb` should have it."""
    crop = limb.build_roi(joint)
    crops = [crop.shift(np.array(offset)).scale(1.2) for offset in SEARCH_OFFSETS[joint]]
    candidates = network.predict(image, [c for c in crops if image.compute_margin(c.centre) > 0])
    best = max(candidates, key=lambda p: _compute_confidence(joint, p, limb), default=None)
    if best and _is_confirmed(joint, best, limb):
        crop = _recentre_roi(crop, joint, best)
    return _predict_joint(image, network, joint, crop)


def _recentre_roi(crop: Crop, joint: str, prediction: Prediction) -> Crop:
    centre = roi.compute_joint_centre(joint, prediction.named_points)
    return replace(crop, centre=centre).shift(roi.ROI_OFFSETS[joint])


def _collect_centres(limb: Limb, confirmed: dict[str, Prediction]) -> np.ndarray:
    """Return `limb.joints` as `confirmed` has them: NaN for an unconfirmed hip or ankle."""
    centres = np.full_like(limb.joints, np.nan)
    centres[JOINTS.index("knee")] = limb.estimate_position("knee")
    for joint, prediction in confirmed.items():
        centres[JOINTS.index(joint)] = roi.compute_joint_centre(joint, prediction.named_points)
    return centres


def _is_confirmed(joint: str, prediction: Prediction, limb: Limb) -> bool:
    """Return whether `prediction` is of this leg's `joint`. A mirrored ankle is the other leg's."""
    if joint == "hip" and not has_plausible_neck(prediction, limb):
        return False
    return prediction.flags[joint] > 0.5 and (
        joint != "ankle" or prediction.flags["mirrored"] < 0.5
    )


def _compute_confidence(joint: str, prediction: Prediction | None, limb: Limb) -> float:
    """Return the probability of `joint` times that of its least certain visible keypoint."""
    if prediction is None or not _is_confirmed(joint, prediction, limb):
        return 0
    landmarks = [prediction.get_landmark(name) for name in CENTRE_KEYPOINTS[joint]]
    peaks = [landmark.peak_fraction for landmark in landmarks if not landmark.hidden]
    return prediction.flags[joint] * min(peaks, default=1)


def _is_occluded(joint: str, prediction: Prediction, limb: Limb, network: Network) -> bool:
    """Return whether a foreign object lies where `limb` has the centre of `joint`."""
    centre = prediction.crop.map_from_image(limb.estimate_position(joint))
    mask = prediction.masks.get(FOREIGN_OBJECT)
    return bool(find_occluded(centre[None], mask, prediction.crop, network.spec.refinement)[0])
