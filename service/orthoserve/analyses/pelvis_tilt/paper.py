"""The paper's VGG networks, which regress the pose from the level pelvis."""

from orthoserve.analyses.laterality import resolve_laterality
from orthoserve.analyses.positioning import build_pose_estimates
from orthoserve.annotation import Annotation, Estimate
from orthoserve.detection.types import Detection
from orthoserve.runtime.network import LoadedPack


def override_pose(annotation: Annotation, detection: Detection, pack: LoadedPack) -> None:
    """Replace the estimates of `annotation` with those of the paper's networks in `pack`."""
    calibration, pose = pack.pack.manifest.calibration, {}
    for network in pack.networks.values():
        if network.spec.is_paper_architecture:
            [prediction] = network.predict(detection.image, [detection.predict_pelvis().crop])
            for name, (value, error) in prediction.values.items():
                scale = calibration[name].scale if name in calibration else 0
                pose[name] = Estimate(value, error * scale)
    annotation.estimates |= build_pose_estimates(pose, resolve_laterality(detection).sides)
