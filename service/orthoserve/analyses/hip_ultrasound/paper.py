"""The paper's U-Net. It only segments, so the keypoints are derived from its masks."""

from orthoserve.analyses.hip_ultrasound import masks
from orthoserve.analyses.hip_ultrasound.roi import CONTOURS, KEYPOINTS
from orthoserve.annotation import Annotation
from orthoserve.detection.types import Detection
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.network import LoadedPack


def override_keypoints(annotation: Annotation, detection: Detection, pack: LoadedPack) -> None:
    [((_, side), crop)] = annotation.crops.items()
    image = GreyImage.decode_frame(detection.image_file, annotation.frame)
    image = image.with_polarity(annotation.inverted)
    [segmented] = pack.networks["unet"].predict(image, [crop])
    points = segmented.crop.map_to_image(masks.derive_graf_keypoints(segmented.masks))
    for name, point in zip(KEYPOINTS, points, strict=True):
        annotation.override_keypoint(name, side, point, image)
    annotation.contours = []
    for name in CONTOURS:
        if len(contour := masks.extract_contour(segmented.masks[name])):
            annotation.add_contour(name, side, segmented.crop.map_to_image(contour), image)
