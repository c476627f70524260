"""Detection -> the keypoints of both hips."""

from orthoserve.analyses.child_hips import (
    H_POINT,
    METAPHYSIS,
    HipPrediction,
    get_metaphysis,
    predict_hips,
)
from orthoserve.analyses.child_pelvis import scheme
from orthoserve.analyses.laterality import resolve_laterality
from orthoserve.analyses.positioning import build_pose_estimates, needs_mirrored_pass
from orthoserve.annotation import Annotation
from orthoserve.detection.types import Detection, View
from orthoserve.imaging.image import GreyImage
from orthoserve.result import Side
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.refinement import UNDECIDED_PROBABILITIES


def locate_keypoints(detection: Detection, pack: LoadedPack) -> list[Annotation]:
    hips, image = predict_hips(detection, pack), detection.image
    laterality = resolve_laterality(detection)
    annotation = detection.create_annotation(laterality.source, laterality.warnings)
    pose = detection.estimate_pose(needs_mirrored_pass(detection))
    annotation.estimates |= build_pose_estimates(pose, laterality.sides)
    if detection.image_file.reliable_age is None:
        is_younger = detection.looks_under_five
        annotation.add_flag(scheme.LOOKS_YOUNGER if is_younger else scheme.LOOKS_OLDER)
    for hip in hips:
        side = laterality.sides[hip.image_side]
        for name in scheme.ROOF:
            hip.add_keypoint(annotation, name, side, hip.prediction.get_landmark(name), image)
        # The femur's keypoints are defined in the AP view only.
        if detection.view is View.AP:
            _add_metaphysis(annotation, side, hip, image)
            _add_epiphysis(annotation, side, hip, image)
    return [annotation]


def _add_metaphysis(
    annotation: Annotation, side: Side, hip: HipPrediction, image: GreyImage
) -> None:
    landmarks = dict(zip(METAPHYSIS, get_metaphysis(hip.prediction), strict=True))
    if H_POINT in hip.prediction.names:
        landmarks[H_POINT] = h_point = hip.prediction.get_landmark(H_POINT)
        # The ends are centred on the H-point, so they are no more certain than it is.
        for name in METAPHYSIS:
            end = landmarks[name]
            landmarks[name] = end._replace(
                peak_fraction=min(end.peak_fraction, h_point.peak_fraction),
                visible=min(end.visible, h_point.visible),
                hidden=end.hidden or h_point.hidden,
            )
    for name, landmark in landmarks.items():
        hip.add_keypoint(annotation, name, side, landmark, image)


def _add_epiphysis(
    annotation: Annotation, side: Side, hip: HipPrediction, image: GreyImage
) -> None:
    prediction, names = hip.prediction, list(scheme.EPIPHYSIS)
    absent_below, present_from = UNDECIDED_PROBABILITIES
    ossified = prediction.flags["ossified"]
    # An object over the epiphysis's position may hide all of it.
    if ossified < absent_below and not any(prediction.get_landmark(n).hidden for n in names):
        annotation.add_flag(scheme.NOT_OSSIFIED, side)
        return
    if prediction.flags["round"] > 0.5 or prediction.get_landmark(scheme.HEAD_CENTRE).hidden:
        names.append(scheme.HEAD_CENTRE)
    else:
        annotation.add_flag(scheme.NOT_ROUND, side)
    for name in names:
        landmark = prediction.get_landmark(name)
        if ossified >= present_from or landmark.hidden:
            hip.add_keypoint(annotation, name, side, landmark, image)
        else:
            annotation.withhold_keypoint(name, side, landmark, image, "uncertain")
