"""`Joint` records from the detected hips and legs."""

from collections.abc import Mapping

import numpy as np

from orthoserve.detection.blobs import find_blobs
from orthoserve.detection.hips import Hips
from orthoserve.detection.legs import Legs
from orthoserve.detection.orientation import OrientedImage
from orthoserve.detection.pelvis import get_keypoint_pairs
from orthoserve.detection.schema import HIP_KEYPOINTS, INPUT_SHAPE
from orthoserve.detection.types import ImageSide, Joint, JointType, Maturity, View
from orthoserve.dicom.image_file import ImageFile
from orthoserve.imaging.crop import Crop
from orthoserve.runtime.network import LoadedPack

INFANT_DAYS, CHILD_DAYS, ADULT_DAYS = 730, 10 * 365, 18 * 365
"""From `CHILD_DAYS` to `ADULT_DAYS`, and with no age, the bones decide maturity."""
RADII_PER_FEMUR = 17.5
ROI_RADII = 8


def build_joints(
    image_file: ImageFile, oriented: OrientedImage, pack: LoadedPack, hips: Hips, legs: Legs
) -> tuple[Joint, ...]:
    """Return the joints of `hips` and `legs`. On a leg, `legs` decides whether there is a hip."""
    pairs, probabilities = get_keypoint_pairs(hips.prediction), hips.prediction.flags
    centres = {(JointType.HIP, side): pairs["femoral_head_centre"][side] for side in hips.sides}
    for side, points in legs.items():
        centres |= {(type_, side): point for type_, point in zip(JointType, points, strict=True)}
    if not centres:
        return ()
    right = oriented.upright.right
    if len(hips.sides) == 2:
        right, radius = np.diff(pairs["sourcil_lateral"], axis=0)[0], hips.radius
    elif legs:
        bone_lengths = np.linalg.norm(np.diff(list(legs.values()), axis=1), axis=-1)
        radius = float(np.nanmax(bone_lengths)) / RADII_PER_FEMUR
    else:
        radius = hips.radius
    right = right / np.linalg.norm(right) * ROI_RADII * radius / INPUT_SHAPE[0]
    implants = find_blobs(oriented.prediction, "implant", 0.5)
    detects_implants = "implant" in oriented.prediction.masks

    def build_joint(joint_type: JointType, side: ImageSide, centre: np.ndarray) -> Joint:
        has_implant = any(np.linalg.norm(blob.centre - centre) < 2 * radius for blob in implants)
        return Joint(
            type=joint_type,
            view=View.AP if legs else _classify_view(probabilities, pack, len(hips.sides)),
            image_side=side,
            maturity=classify_maturity(image_file, probabilities),
            centre=centre,
            radius=radius,
            roi=Crop(centre, right, np.array([-right[1], right[0]]), INPUT_SHAPE),
            keypoints={n: pairs[n][side] for n in HIP_KEYPOINTS if joint_type is JointType.HIP},
            has_implant=has_implant if detects_implants else None,
        )

    return tuple(
        build_joint(joint_type, side, centres[joint_type, side])
        for joint_type in JointType
        for side in ImageSide
        if np.isfinite(centres.get((joint_type, side), np.nan)).all()
    )


def classify_maturity(image_file: ImageFile, probabilities: Mapping[str, float]) -> Maturity:
    """Return the maturity that every route follows. Mature: the triradiate cartilage is closed."""
    if image_file.is_younger_than(INFANT_DAYS):
        return Maturity.INFANT
    is_open = probabilities["immature"] >= 0.5 and not image_file.has_reached_age(ADULT_DAYS)
    if not is_open and not image_file.is_younger_than(CHILD_DAYS):
        return Maturity.MATURE
    is_infant = probabilities["infant"] > 0.5 and not image_file.has_reached_age(INFANT_DAYS)
    return Maturity.INFANT if is_infant else Maturity.CHILD


def _classify_view(probabilities: Mapping[str, float], pack: LoadedPack, hip_count: int) -> View:
    lateral, frog_leg = probabilities.get("lateral", 0), probabilities["frog_leg"]
    # Half of all single hips are laterals, and nothing else would stop their measurement.
    if hip_count == 1 and lateral + frog_leg > pack.thresholds["single_hip_not_ap"]:
        return View.LATERAL if lateral > frog_leg else View.FROG_LEG
    if lateral > pack.thresholds["lateral"]:
        return View.LATERAL
    return View.FROG_LEG if frog_leg > pack.thresholds["frog_leg"] else View.AP
