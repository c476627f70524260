"""Detection -> keypoints: ROIs of each hip, femur and implant, and the extremes of the pelvis."""

from collections.abc import Sequence

import numpy as np

from orthoserve.analyses.laterality import Laterality, resolve_laterality
from orthoserve.analyses.pelvis_xray import roi
from orthoserve.analyses.pelvis_xray.classify import classify_hip, has_metal, is_head_covered
from orthoserve.analyses.pelvis_xray.ischial_line import check_ischial_line
from orthoserve.analyses.pelvis_xray.measure import MISSING_OUTPUTS
from orthoserve.analyses.pelvis_xray.plausibility import is_femur_abducted
from orthoserve.analyses.positioning import build_pose_estimates
from orthoserve.annotation import Annotation, Estimate
from orthoserve.detection.pelvis import RADII_RIM_TO_RIM, build_pelvis_crop, get_keypoint_pairs
from orthoserve.detection.types import Detection, Joint
from orthoserve.errors import NotApplicable
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.result import SIDES
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Landmark, Prediction
from orthoserve.runtime.refinement import refine_keypoints

CRITICAL_OUTPUTS = (*roi.SOCKET, roi.HEAD_CENTRE, "hip", "implant", "misshapen")
"""A hip gets more forward passes unless the first is confident of these."""
LATERAL_VIEW = (
    "The image shows a lateral or frog-leg view of one hip, and the route needs an AP view."
)


def resolve_sides(detection: Detection) -> Laterality:
    limb = detection.hips[0].image_side if len(detection.hips) == 1 else None
    return resolve_laterality(detection, limb)


def locate_keypoints(detection: Detection, pack: LoadedPack) -> list[Annotation]:
    image, joints = detection.image, detection.hips
    pelvis = _predict_pelvis(detection, pack) if len(joints) == 2 else None
    frames, crops = zip(*(_get_first_roi(joint, pelvis) for joint in joints), strict=True)
    hips = _predict_hips(detection, pack, frames, crops)
    implants = [
        _predict_implant(image, pack, frame, hip) for frame, hip in zip(frames, hips, strict=True)
    ]
    femora: Sequence[Prediction | None] = [None] * len(hips)
    if network := pack.networks.get("femur"):
        femur_rois = [
            roi.get_femur_roi(frame, (implant or hip).named_points[roi.HEAD_CENTRE])
            for frame, hip, implant in zip(frames, hips, implants, strict=True)
        ]
        femora = refine_keypoints(network, image, femur_rois)
        if not pelvis and femora[0] and is_femur_abducted(femora[0].named_points, frames[0].axes):
            raise NotApplicable("wrong_view", LATERAL_VIEW)

    sides, _, side_source, warnings = resolve_sides(detection)
    annotation = detection.create_annotation(side_source, warnings)
    for joint, frame, hip, implant, femur in zip(
        joints, frames, hips, implants, femora, strict=True
    ):
        side = sides[joint.image_side]
        flags, reasons = classify_hip(hip, implant, frame.rim_distance, pack)
        for flag in flags:
            annotation.add_flag(flag, side)
        prosthesis = implant if implant and "implant" in flags else hip
        landmarks = {
            name: (prosthesis if name in roi.IMPLANT_KEYPOINTS else hip).get_landmark(name)
            for name in reasons
        }
        for name, landmark in (landmarks | _get_other_landmarks(joint, femur, pelvis)).items():
            if reason := reasons.get(name):
                annotation.withhold_keypoint(name, side, landmark, image, reason)
            else:
                annotation.add_keypoint(name, side, landmark, image)
    if not pack.networks.keys() >= {"femur", "implant"}:
        annotation.add_flag(MISSING_OUTPUTS)
    if pelvis:
        annotation.estimates = build_pose_estimates(_estimate_pose(detection), sides)
        check_ischial_line(annotation, detection.image_file.scale.aspect)
    return [annotation]


def _predict_pelvis(detection: Detection, pack: LoadedPack) -> Prediction:
    """Return the shared prediction, or that of the pack's own `pelvis` network if it has one."""
    shared = detection.predict_pelvis()
    if network := pack.networks.get("pelvis"):
        return network.predict_mirrored(
            detection.image, build_pelvis_crop(get_keypoint_pairs(shared))
        )
    return shared


def _estimate_pose(detection: Detection) -> dict[str, Estimate]:
    """The mirrored pass is skipped where the first cannot tell the rotation from zero."""
    pose = detection.estimate_pose(mirrored=False)
    rotation = pose.get("rotation")
    return (
        detection.estimate_pose()
        if rotation and abs(rotation.value) > rotation.half_width
        else pose
    )


def _get_first_roi(joint: Joint, pelvis: Prediction | None) -> tuple[roi.HipFrame, Crop]:
    if pelvis:
        pairs = get_keypoint_pairs(pelvis)
        frame = roi.get_pelvis_frame(pairs, joint.image_side)
        keypoints = {name: pair[joint.image_side] for name, pair in pairs.items()}
    else:
        square = joint.roi if joint.image_side else joint.roi.mirror()
        axes = np.array([square.right, square.down]) / square.pixel_size
        frame, keypoints = roi.HipFrame(axes, RADII_RIM_TO_RIM * joint.radius), joint.keypoints
    return frame, roi.get_hip_roi(frame, keypoints)


def _predict_hips(
    detection: Detection, pack: LoadedPack, frames: Sequence[roi.HipFrame], crops: Sequence[Crop]
) -> list[Prediction]:
    def recentre(index: int, hip: Prediction) -> Crop:
        is_unreliable = has_metal(hip) or hip.flags["misshapen"] > 0.5 or is_head_covered(hip)
        return crops[index] if is_unreliable else roi.get_hip_roi(frames[index], hip.named_points)

    hips = refine_keypoints(
        pack.networks["hip"], detection.image, crops, recentre, CRITICAL_OUTPUTS
    )
    if any(hip.flags["hip"] < 0.5 and not is_head_covered(hip) for hip in hips):
        subject = "both hips" if len(hips) == 2 else "a hip"
        raise NotApplicable(
            "wrong_anatomy", f"The image does not show {subject} clearly enough to measure."
        )
    return hips


def _predict_implant(
    image: GreyImage, pack: LoadedPack, frame: roi.HipFrame, hip: Prediction
) -> Prediction | None:
    def recentre(_: int, prediction: Prediction) -> Crop:
        return roi.get_implant_roi(frame, prediction.named_points[roi.HEAD_CENTRE])

    if not (has_metal(hip) and "implant" in pack.networks):
        return None
    [implant] = refine_keypoints(pack.networks["implant"], image, [recentre(0, hip)], recentre)
    return implant


def _get_other_landmarks(
    joint: Joint, femur: Prediction | None, pelvis: Prediction | None
) -> dict[str, Landmark]:
    """Return the femur's keypoints and the pelvis's extremes, from the networks that have them."""
    landmarks = {}
    for name in (*roi.FEMUR_KEYPOINTS, *roi.PELVIS_EXTREMES):
        paired_name = f"{name}.{SIDES[joint.image_side]}"
        if femur and name in femur.names:
            landmarks[name] = femur.get_landmark(name)
        elif pelvis and paired_name in pelvis.names:
            landmarks[name] = pelvis.get_landmark(paired_name)
    return landmarks
