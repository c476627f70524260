"""Detection -> the keypoints of each leg."""

import numpy as np

from orthoserve.analyses.laterality import resolve_laterality
from orthoserve.analyses.long_leg.joints import LimbPrediction, predict_limb
from orthoserve.analyses.long_leg.leg import SEAM_FLAGS
from orthoserve.analyses.long_leg.plausibility import is_leg_pair, is_whole_leg
from orthoserve.analyses.long_leg.roi import KEYPOINTS_BY_JOINT, Limb
from orthoserve.analyses.long_leg.seams import find_misaligned_segments
from orthoserve.analyses.long_leg.total_knee import is_total_replacement, replace_with_midpoints
from orthoserve.annotation import Annotation
from orthoserve.detection.legs import JOINTS
from orthoserve.detection.stretch import DISTORTED, is_stretched
from orthoserve.detection.types import Detection
from orthoserve.errors import NotApplicable
from orthoserve.imaging.image import GreyImage
from orthoserve.result import Caution, Side
from orthoserve.runtime.network import LoadedPack

NO_WHOLE_LEG = ("wrong_anatomy", "The image shows no leg from the front, from hip to ankle.")
MIN_FEMUR_PIXELS = 200
MAX_IMMATURE_DAYS = 13 * 365


def locate_keypoints(detection: Detection, pack: LoadedPack) -> list[Annotation]:
    """Return one annotation with each leg of `detection`, or raise NotApplicable."""
    image = detection.image
    legs = {
        image_side: predict_limb(image, pack.networks["joint"], Limb(joints, bool(image_side)))
        for image_side, joints in detection.legs.items()
    }
    # A stretch shows in the joints' own shapes, for which the whole image is too coarse.
    joints = [p for leg in legs.values() if len(leg.confirmed) > 1 for p in leg.confirmed.values()]
    if is_stretched(detection.image_file, joints, pack.thresholds.get("stretch_log_odds", 0)):
        raise NotApplicable(*DISTORTED)
    whole = {s: leg for s, leg in legs.items() if is_whole_leg(leg.limb, leg.confirmed, image)}
    limbs = [leg.limb for leg in whole.values()]
    _check_limbs(limbs, detection)

    # A laterality tag does not name one of two legs, even if the other cannot be measured.
    laterality = resolve_laterality(detection, next(iter(legs)) if len(legs) == 1 else None)
    annotation = detection.create_annotation(laterality.source, laterality.warnings)
    for image_side, leg in legs.items():
        # Only a confirmed knee shows that there is a second leg.
        if image_side not in whole and "knee" in leg.confirmed:
            _withhold_leg(annotation, laterality.sides[image_side], leg, image)
    is_immature = _has_open_growth_plates(list(whole.values()))
    is_immature = is_immature or detection.image_file.is_younger_than(MAX_IMMATURE_DAYS)
    misaligned = find_misaligned_segments(image, detection.upright, limbs)
    for (image_side, leg), segments in zip(whole.items(), misaligned, strict=True):
        side = laterality.sides[image_side]
        for joint in JOINTS:
            add_joint = _add_joint if joint in leg.confirmed else _withhold_joint
            add_joint(annotation, side, joint, leg, image)
        for segment in segments:
            annotation.add_flag(SEAM_FLAGS[segment], side)
        if is_immature:
            annotation.add_flag("open_growth_plates", side)
    return [annotation]


def _check_limbs(limbs: list[Limb], detection: Detection) -> None:
    if not limbs or (len(limbs) == 2 and not is_leg_pair(limbs[0], limbs[1], detection.upright)):
        raise NotApplicable(*NO_WHOLE_LEG)
    pixel_count = min(limb.femur_length for limb in limbs) / detection.image.pitch.max()
    if pixel_count < MIN_FEMUR_PIXELS:
        detail = f"The femur is {pixel_count:.0f} pixels long, and must be {MIN_FEMUR_PIXELS}."
        raise NotApplicable("resolution_too_low", detail)


def _has_open_growth_plates(legs: list[LimbPrediction]) -> bool:
    knees = [leg.confirmed["knee"] for leg in legs if "knee" in leg.confirmed]
    return bool(knees and np.mean([knee.flags["immature"] for knee in knees]) > 0.5)


def _add_joint(
    annotation: Annotation, side: Side, joint: str, leg: LimbPrediction, image: GreyImage
) -> None:
    prediction = leg.confirmed[joint]
    crop = annotation.crops[joint, side] = leg.limb.build_roi(joint)
    landmarks = {name: prediction.get_landmark(name) for name in KEYPOINTS_BY_JOINT[joint]}
    if joint != "ankle" and prediction.flags["implant"] > 0.5:
        annotation.add_flag(f"{joint}_implant", side)
        if joint == "knee" and is_total_replacement(image, crop, landmarks):
            landmarks = replace_with_midpoints(landmarks)
    for name, landmark in landmarks.items():
        annotation.add_keypoint(name, side, landmark, image)


def _withhold_joint(
    annotation: Annotation,
    side: Side,
    joint: str,
    leg: LimbPrediction,
    image: GreyImage,
    reason: str | None = None,
) -> None:
    """Flag the keypoints of `joint` with `reason`, which by default follows from its position."""
    crop = leg.limb.build_roi(joint)
    is_inside = image.compute_margin(crop.centre) > crop.pixel_size * crop.shape[0] / 3
    if reason is None:
        reason = (
            "hidden" if joint in leg.occluded else "uncertain" if is_inside else "outside_image"
        )
    prediction = (leg.unconfirmed | leg.confirmed).get(joint)
    for name in KEYPOINTS_BY_JOINT[joint]:
        annotation.add_flag(f"{name}_{reason}", side)
        if prediction:
            annotation.add_withheld_keypoint(name, side, prediction.get_landmark(name), image)


def _withhold_leg(
    annotation: Annotation, side: Side, leg: LimbPrediction, image: GreyImage
) -> None:
    for joint in JOINTS:
        _withhold_joint(annotation, side, joint, leg, image, "uncertain")
    message = f"{side.title()} leg: its joints could not be located."
    annotation.warnings.append(Caution(code="leg_not_measured", message=message, side=side))
