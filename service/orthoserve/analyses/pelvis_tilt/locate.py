"""Detection -> the pose and the keypoints, from the `pose` pass that all pelvis routes share."""

from orthoserve.analyses.laterality import resolve_laterality
from orthoserve.analyses.pelvis_tilt.scheme import KEYPOINTS, NO_OBTURATOR_OUTPUT
from orthoserve.analyses.positioning import build_pose_estimates, needs_mirrored_pass
from orthoserve.annotation import Annotation
from orthoserve.detection.types import Detection, Maturity, View
from orthoserve.errors import NotApplicable
from orthoserve.result import SIDES
from orthoserve.runtime.network import LoadedPack


def locate_keypoints(detection: Detection, pack: LoadedPack) -> list[Annotation]:
    is_mature = detection.maturity is Maturity.MATURE
    if is_mature and detection.view is not View.AP:
        detail = "The image shows an adult in the frog-leg view, and the route needs an AP view."
        raise NotApplicable("wrong_view", detail)
    laterality, is_mirrored = resolve_laterality(detection), needs_mirrored_pass(detection)
    annotation = detection.create_annotation(laterality.source, laterality.warnings)
    pose, prediction = detection.estimate_pose(is_mirrored), detection.predict_pelvis(is_mirrored)
    annotation.estimates = build_pose_estimates(pose, laterality.sides)
    if is_mature:
        annotation.add_flag("mature_skeleton")
    # The network names the sides as a standard radiograph shows them.
    for network_side, side in zip(SIDES, laterality.sides, strict=True):
        for name, output in KEYPOINTS.items():
            if f"{output}.{network_side}" in prediction.names:
                landmark = prediction.get_landmark(f"{output}.{network_side}")
                annotation.add_keypoint(name, side, landmark, detection.image)
    if not pack.networks["pose"].spec.has_output("obturator_medial.right"):
        annotation.add_flag(NO_OBTURATOR_OUTPUT)
    return [annotation]
