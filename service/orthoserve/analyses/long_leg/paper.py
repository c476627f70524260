"""The paper's VB-Nets, when a pack has them: the joints on the whole image, then each ROI."""

from dataclasses import replace

import cv2
import numpy as np

from orthoserve.analyses.long_leg.roi import KEYPOINTS_BY_JOINT, ROI_OFFSETS
from orthoserve.annotation import Annotation
from orthoserve.detection.legs import JOINTS
from orthoserve.detection.types import Detection
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Prediction

ROI_SCALE = 1.3
"""The paper's fields are this much larger than the bundled network's."""


def find_blob_centres(prediction: Prediction) -> np.ndarray:
    """Return the centroid of each mask's largest component on the image; NaN for an empty mask."""
    centres = []
    for mask in prediction.masks.values():
        count, _, stats, centroids = cv2.connectedComponentsWithStats(
            (mask > max(mask.max() / 2, 0.1)).view(np.uint8)
        )
        centres.append(
            centroids[1 + stats[1:, cv2.CC_STAT_AREA].argmax()] if count > 1 else [np.nan] * 2
        )
    return prediction.crop.map_to_image(np.array(centres))


def override_keypoints(annotation: Annotation, detection: Detection, pack: LoadedPack) -> None:
    image, coarse = detection.image, pack.networks["coarse"]
    [coarse_prediction] = coarse.predict(
        image, [image.fit_crop(detection.upright, coarse.spec.shape)]
    )
    centres = find_blob_centres(coarse_prediction).reshape(len(JOINTS), 2, 2)
    for (joint, side), crop in annotation.crops.items():
        lateral_on_right = crop.right @ detection.upright.right > 0
        centre = centres[JOINTS.index(joint), int(lateral_on_right)]
        if np.isfinite(centre).all():
            crop = replace(crop, centre=centre).shift(ROI_OFFSETS[joint])
        [fine_prediction] = pack.networks[f"fine-{joint}"].predict(image, [crop.scale(ROI_SCALE)])
        for name, point in zip(
            KEYPOINTS_BY_JOINT[joint], find_blob_centres(fine_prediction), strict=True
        ):
            annotation.override_keypoint(name, side, point, image)
