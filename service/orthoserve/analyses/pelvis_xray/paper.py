"""The paper's Keypoint R-CNN, which places seven keypoints a side on the whole image."""

from orthoserve.analyses.pelvis_xray.locate import resolve_sides
from orthoserve.analyses.pelvis_xray.roi import PAPER_KEYPOINTS
from orthoserve.annotation import Annotation
from orthoserve.detection.types import Detection
from orthoserve.result import SIDES
from orthoserve.runtime.network import LoadedPack


def apply_paper_network(annotation: Annotation, detection: Detection, pack: LoadedPack) -> None:
    """Replace the keypoints of a whole pelvis, which is all that the network was trained on."""
    if len(detection.hips) < 2:
        return
    image, network = detection.image, pack.networks["rcnn"]
    [prediction] = network.predict(image, [image.fit_crop(detection.upright, network.spec.shape)])
    for output_side, side in zip(SIDES, resolve_sides(detection).sides, strict=True):
        for name in PAPER_KEYPOINTS:
            point = prediction.named_points[f"{name}.{output_side}"]
            annotation.override_keypoint(name, side, point, image)
