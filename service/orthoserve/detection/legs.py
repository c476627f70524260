"""The joints of one leg or two on a long image."""

from dataclasses import replace

import numpy as np

from orthoserve.detection.orientation import OrientedImage
from orthoserve.detection.pelvis import get_paired_landmark
from orthoserve.detection.schema import INPUT_SHAPE, NARROW_ASPECT, is_narrow
from orthoserve.detection.types import ImageSide
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.network import LoadedPack, Network
from orthoserve.runtime.prediction import Prediction

JOINTS = ("hip", "knee", "ankle")
JOINT_KEYPOINTS = ("femoral_head_centre", "knee", "ankle")
"""The detector's keypoint for each of `JOINTS`."""
SHIN_PER_THIGH = (0.72, 1.0)
"""Outside this range, the less confident of hip and ankle is left for the route to search for."""
Legs = dict[ImageSide, np.ndarray]
"""The hip, knee and ankle of each leg as rows, NaN where not detected."""


def find_legs(oriented: OrientedImage, pack: LoadedPack) -> tuple[Legs, Prediction]:
    """Return the legs of `oriented`, and the prediction that they come from.

    A second pass is made if a leg lacks a joint or lies on a wide canvas.
    """
    image, network, first = oriented.image, pack.networks["survey"], oriented.prediction
    legs = select_legs(image, first, pack)
    if not is_narrow(image.size):
        [second] = network.predict(image, [_build_widened_crop(first)])
    elif legs and _count_joints(legs) == len(JOINTS) * len(legs):
        return legs, first
    else:
        second = network.predict(image, [first.crop.mirror()])[0].swap_sides()
    second_legs = select_legs(image, second, pack)
    if _count_joints(second_legs) > _count_joints(legs):
        return second_legs, second._replace(flags=first.flags)
    return legs, first


def find_legs_with_route_network(
    oriented: OrientedImage, pack: LoadedPack, network: Network
) -> tuple[OrientedImage, Legs]:
    """Return orientation and legs from the `legs` network, for a `long-leg` pack that has one."""
    image = oriented.image
    upright = image.get_full_crop(network.spec.shape, sideways=image.size[0] > image.size[1])
    prediction = network.predict_mirrored(image, upright)
    is_upside_down = prediction.flags["upside_down"] > 0.5
    is_inverted = prediction.flags["inverted"] > 0.5
    if is_upside_down or is_inverted:
        upright = upright.rotate(180 * is_upside_down)
        image = image.with_polarity(image.inverted != is_inverted)
        prediction = network.predict_mirrored(image, upright)
    oriented = oriented._replace(image=image, upright=upright)
    return oriented, select_legs(image, prediction, pack, JOINTS)


def select_legs(
    image: GreyImage,
    prediction: Prediction,
    pack: LoadedPack,
    names: tuple[str, ...] = JOINT_KEYPOINTS,
) -> Legs:
    """Return each leg of which `prediction` locates the knee and at least one other joint."""
    legs = {}
    for side in ImageSide:
        joints = [get_paired_landmark(prediction, name, side) for name in names]
        points = np.array([joint.point for joint in joints])
        is_detected = (image.compute_margin(points) > 0) & [
            joint.visible > 0.5 and joint.peak_fraction > pack.thresholds["leg_confidence"]
            for joint in joints
        ]
        thigh, shin = np.linalg.norm(np.diff(points, axis=0), axis=1)
        if is_detected.all() and not SHIN_PER_THIGH[0] * thigh < shin < SHIN_PER_THIGH[1] * thigh:
            is_detected[min((0, 2), key=lambda index: joints[index].peak_fraction)] = False
        has_hip, has_knee, has_ankle = is_detected
        if has_knee and (has_hip or has_ankle):
            legs[side] = np.where(is_detected[:, None], points, np.nan)
    return legs


def _count_joints(legs: Legs) -> int:
    return sum(int(np.isfinite(joints[:, 0]).sum()) for joints in legs.values())


def _build_widened_crop(prediction: Prediction) -> Crop:
    """Return the crop that a narrow image of the legs in `prediction` would get."""
    weights = prediction.visible * prediction.peak_fractions
    middle = np.average(prediction.points, axis=0, weights=weights)
    column = prediction.crop.map_from_image(middle)[0] - (INPUT_SHAPE[1] - 1) / 2
    centred = prediction.crop.shift(np.array([column, 0]))
    return replace(centred, right=centred.right / NARROW_ASPECT)
