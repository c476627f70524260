"""The checks for anatomy that no leg, or pair of legs, can have. Lengths are in femur lengths."""

from collections.abc import Mapping

import numpy as np

from orthoserve.analyses.long_leg import roi
from orthoserve.analyses.long_leg.roi import KEYPOINTS_BY_JOINT, Limb
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.prediction import Prediction

KNEE_WIDTH_RANGE = (0.125, 0.25)
TROCHANTER_RANGE = np.array([(0.04, -0.11), (0.18, 0.09)])
"""The minimum and maximum offset from the head's centre, laterally and distally."""
MIN_CUT_BONE_FRACTION = 0.6
"""With one end joint outside the image, this much of its bone tells a long image from a short."""
MIN_LEG_SEPARATION = 0.08
MAX_FEMUR_RATIO = 1.33


def is_whole_leg(limb: Limb, confirmed: Mapping[str, Prediction], image: GreyImage) -> bool:
    """Return whether `confirmed` holds two joints or more, in human proportions."""
    if len(confirmed) < 2 or (
        "knee" in confirmed and not _is_frontal_knee(confirmed["knee"], limb)
    ):
        return False
    if "hip" in confirmed and "ankle" in confirmed:
        return limb.has_human_proportions
    cut_bone = limb.femur_length * (roi.TIBIA_PER_FEMUR if "hip" in confirmed else -1)
    position = limb.estimate_position("knee") + MIN_CUT_BONE_FRACTION * cut_bone * limb.down
    return bool(image.compute_margin(position) > 0)


def _is_frontal_knee(knee: Prediction, limb: Limb) -> bool:
    # Taking lateral for medial would turn varus into valgus, so both networks must agree.
    if knee.flags["mirrored"] > 0.5:
        return False
    lateral, medial = (knee.get_landmark(f"tibial_plateau_{end}") for end in ("lateral", "medial"))
    width = np.linalg.norm(lateral.point - medial.point) / limb.femur_length
    minimum, maximum = KNEE_WIDTH_RANGE
    return lateral.hidden or medial.hidden or bool(minimum < width < maximum)


def has_plausible_neck(hip: Prediction, limb: Limb) -> bool:
    """Return whether the trochanter is a neck's length from the head, as no other disc's is."""
    head, trochanter = (hip.get_landmark(name) for name in KEYPOINTS_BY_JOINT["hip"])
    if trochanter.visible < 0.5 or trochanter.hidden:
        return True
    axes = np.array([hip.crop.right, hip.crop.down]) / hip.crop.pixel_size
    offset = axes @ (trochanter.point - head.point) / limb.femur_length
    return bool(((TROCHANTER_RANGE[0] < offset) & (offset < TROCHANTER_RANGE[1])).all())


def is_leg_pair(first: Limb, second: Limb, upright: Crop) -> bool:
    """Return whether two legs are of one patient. `first` is on the left of `upright`."""
    offsets = (second.joints - first.joints) @ upright.right / upright.pixel_size
    shorter, longer = sorted([first.femur_length, second.femur_length])
    is_apart = np.nanmin(offsets) > MIN_LEG_SEPARATION * first.femur_length
    return bool(is_apart and longer < MAX_FEMUR_RATIO * shorter)
