"""`detect_joints`: from an image to its `Detection`."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from orthoserve.detection.blobs import find_blobs
from orthoserve.detection.hips import Hips, find_hips, select_hips
from orthoserve.detection.joined_legs import are_legs_joined
from orthoserve.detection.joints import build_joints, classify_maturity
from orthoserve.detection.legs import Legs, find_legs, find_legs_with_route_network
from orthoserve.detection.markers import find_ball, find_markers
from orthoserve.detection.orientation import OrientedImage, build_upright_crop, orient_image
from orthoserve.detection.pelvis import PelvisPredictor
from orthoserve.detection.schema import INPUT_SHAPE
from orthoserve.detection.stretch import DISTORTED, is_stretched
from orthoserve.detection.types import Detection, Joint, JointType, Maturity
from orthoserve.dicom.image_file import ImageFile
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Options
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Prediction

DETECTION_PACKS = ("survey", "pelvis-tilt")
MIN_JOINT_DISTANCE = 0.4
"""As a fraction of the distance between the two discs that are furthest apart."""
MAX_HIP_RADII = {1: 12, 2: 5.5}
"""By the count of hips: beyond this, in head radii, lies neither the other hip nor a socket."""
SEVERAL_IMAGES = ("several_images", "The image holds more than one picture: send each by itself.")
NO_ORIENTATION = ("wrong_view", "The image's orientation could not be determined.")


def detect_joints(
    image_file: ImageFile,
    image: GreyImage,
    options: Options,
    packs: Mapping[str, LoadedPack],
    as_radiograph: bool,
    as_ultrasound: bool,
) -> Detection:
    """Return what `image` shows.

    `as_radiograph` and `as_ultrasound` say what the header and the requested routes allow. Only a
    possible radiograph runs a network.
    """
    upright = image.get_full_crop(INPUT_SHAPE)
    empty = Detection(image_file, options, image, upright, may_be_ultrasound=as_ultrasound)
    return _detect_radiograph(empty, packs) if as_radiograph else empty


def _detect_radiograph(empty: Detection, packs: Mapping[str, LoadedPack]) -> Detection:
    pack, image_file = packs["survey"], empty.image_file
    oriented = orient_image(empty.image, pack)
    probabilities = oriented.prediction.flags
    empty = replace(empty, models=(pack.pack.model,))
    if _has_several_pictures(oriented.prediction, pack):
        # A split ultrasound screen is several pictures too.
        has_pelvis = probabilities["both_hips"] > 1 - pack.thresholds["uncertain"]
        joint_count = sum(_count_joints(oriented.prediction, n, pack) for n in ("hip", "knee"))
        if not (has_pelvis or joint_count):
            return empty
        may_be_ultrasound = empty.may_be_ultrasound and not has_pelvis
        return replace(empty, error=SEVERAL_IMAGES, may_be_ultrasound=may_be_ultrasound)
    is_long_image = probabilities["long_film"] > pack.thresholds["long_image"]
    oriented, hips, legs = _locate_joints(image_file, oriented, packs, is_long_image)
    is_suspected = probabilities["several"] > pack.thresholds["joined_legs"]
    if are_legs_joined(oriented, legs, is_suspected and not image_file.scale.shape_stated):
        return replace(empty, error=SEVERAL_IMAGES)
    joints = build_joints(image_file, oriented, pack, hips, legs)
    if not joints:
        return empty
    if _has_distant_hip(oriented.prediction, joints, pack):
        return replace(empty, error=SEVERAL_IMAGES, may_be_ultrasound=False)
    detection = replace(
        empty,
        upright=oriented.upright,
        image=oriented.image,
        joints=joints,
        markers=find_markers(oriented, pack),
        ball=find_ball(oriented, pack, joints),
        looks_under_five=hips.prediction.flags["under_five"] > 0.5,
        is_long_image=is_long_image,
        is_view_known="lateral" in probabilities,
        error=_find_error(image_file, hips, pack, has_legs=bool(legs)),
    )
    if len(detection.hips) < 2:
        return detection
    rims = np.array([hip.keypoints["sourcil_lateral"] for hip in detection.hips])
    pose_pack = packs["pelvis-tilt"]
    return replace(
        detection,
        upright=oriented.upright if legs else build_upright_crop(empty.image, rims[1] - rims[0]),
        may_be_ultrasound=False,
        models=detection.models if legs else (*detection.models, pose_pack.pack.model),
        pelvis_predictor=PelvisPredictor(pose_pack, oriented.image, rims),
    )


def _has_several_pictures(prediction: Prediction, pack: LoadedPack) -> bool:
    """Whether there are more joints than one patient has, or parts of two pictures."""
    if prediction.flags["several"] > pack.thresholds["several"]:
        return True
    return any(_count_joints(prediction, name, pack) > 2 for name in ("hip", "knee"))


def _count_joints(prediction: Prediction, mask_name: str, pack: LoadedPack) -> int:
    """Count the discs of a mask. A dislocated head and its empty socket are one joint."""
    blobs = find_blobs(prediction, mask_name, pack.thresholds["candidate"])
    centres = [blob.centre for blob in blobs if blob.probability > pack.thresholds["joint"]]
    span = max((math.dist(*pair) for pair in combinations(centres, 2)), default=0)
    joints: list[np.ndarray] = []
    for centre in centres:
        if all(math.dist(centre, joint) > MIN_JOINT_DISTANCE * span for joint in joints):
            joints.append(centre)
    return len(joints)


def _has_distant_hip(prediction: Prediction, joints: tuple[Joint, ...], pack: LoadedPack) -> bool:
    """Whether the mask has a hip too far from those of `joints` to be the same patient's."""
    hips = [joint for joint in joints if joint.type is JointType.HIP]
    max_distance = MAX_HIP_RADII.get(len(hips), math.inf) * joints[0].radius
    return any(
        min((math.dist(blob.centre, hip.centre) for hip in hips), default=0) > max_distance
        for blob in find_blobs(prediction, "hip", pack.thresholds["joint"])
    )


def _locate_joints(
    image_file: ImageFile,
    oriented: OrientedImage,
    packs: Mapping[str, LoadedPack],
    is_long_image: bool,
) -> tuple[OrientedImage, Hips, Legs]:
    pack, prediction = packs["survey"], oriented.prediction
    legs: Legs = {}
    if is_long_image and "long-leg" in packs and "legs" in packs["long-leg"].networks:
        network = packs["long-leg"].networks["legs"]
        reoriented, legs = find_legs_with_route_network(oriented, pack, network)
        oriented = reoriented if legs else oriented
    elif is_long_image:
        legs, prediction = find_legs(oriented, pack)
    # No route measures an adult's hips on a long image, so they need no pass on their ROI.
    if legs and classify_maturity(image_file, prediction.flags) is Maturity.MATURE:
        return oriented, select_hips(oriented, prediction, pack), legs
    return oriented, find_hips(oriented, pack, not image_file.scale.shape_stated), legs


def _find_error(
    image_file: ImageFile, hips: Hips, pack: LoadedPack, has_legs: bool
) -> tuple[str, str] | None:
    probabilities = hips.prediction.flags
    if not has_legs and (probabilities["turned_0"] < 0.5 or probabilities["inverted"] > 0.5):
        return NO_ORIENTATION
    if is_stretched(image_file, [hips.prediction], pack.thresholds["stretch_log_odds"]):
        return DISTORTED
    return None
