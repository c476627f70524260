"""A prediction of one hip -> its keypoints, contours and flags, or the reasons to withhold them."""

import numpy as np

from orthoserve.analyses.hip_ultrasound import masks
from orthoserve.analyses.hip_ultrasound.cine import HipCandidate
from orthoserve.analyses.hip_ultrasound.doppler import compute_colour_mask
from orthoserve.analyses.hip_ultrasound.inspection import get_plane_score, is_decentred
from orthoserve.analyses.hip_ultrasound.roi import (
    BASELINE,
    CONTOURS,
    HEAD,
    KEYPOINTS,
    PLANE_CRITERIA,
)
from orthoserve.annotation import Annotation, Estimate
from orthoserve.detection.schema import STRETCH_CLASSES
from orthoserve.detection.types import Detection
from orthoserve.dicom.image_file import ImageFile
from orthoserve.result import Side
from orthoserve.runtime.prediction import FOREIGN_OBJECT, Prediction, find_occluded

MAX_CONTOUR_OCCLUSION = 0.4
STRETCH_WIDENING = ((0.1, 0.4), (1, 2))
"""Between these probabilities of a stretch, the errors grow by these factors."""


def annotate_hip(hip: HipCandidate, side: Side | None, detection: Detection) -> Annotation:
    image, crop = detection.image, hip.prediction.crop
    # The overlay keeps the screen's own layout, or its text would be mirrored.
    annotation = Annotation(
        frame=hip.frame, pane=hip.pane.number, inverted=detection.image_file.inverted
    )
    annotation.crops["hip", side] = crop

    objects = _build_occlusion_mask(hip, detection.image_file)
    contours = {name: masks.extract_contour(hip.prediction.masks[name]) for name in CONTOURS}
    prediction = _derive_head_keypoints(contours["femoral_head"], hip.prediction)
    is_covered = find_occluded(crop.map_from_image(prediction.points), objects, crop)
    widening = np.interp(get_stretch_probability(hip, detection.image_file), *STRETCH_WIDENING)
    prediction = prediction._replace(
        hidden=prediction.hidden | is_covered, errors=prediction.errors * widening
    )
    for name in KEYPOINTS:
        annotation.add_keypoint(name, side, prediction.get_landmark(name), image)
    for name, contour in contours.items():
        if len(contour):
            is_hidden = find_occluded(contour, objects, crop).mean() > MAX_CONTOUR_OCCLUSION
            reason = "hidden" if is_hidden else None
            annotation.add_contour(name, side, crop.map_to_image(contour), image, reason)

    for criterion in PLANE_CRITERIA:
        if prediction.flags[criterion] < 0.5:
            annotation.add_flag(f"no_{criterion}", side)
    if is_decentred(prediction):
        annotation.add_flag("decentred", side)
    if hip.caption.is_stress:
        annotation.add_flag("stress_view", side)
    if hip.caption.is_transverse:
        annotation.add_flag("captioned_transverse", side)
    annotation.estimates["standard_plane", side] = Estimate(get_plane_score(prediction))
    return annotation


def get_stretch_probability(hip: HipCandidate, image_file: ImageFile) -> float:
    """Return 0 if a pixel shape is stated or `hip` is decentred, since such a head is not round."""
    if image_file.scale.shape_stated or is_decentred(hip.prediction):
        return 0
    return max(hip.prediction.flags.get(name, 0) for name in STRETCH_CLASSES)


def _build_occlusion_mask(hip: HipCandidate, image_file: ImageFile) -> np.ndarray:
    """Return the probability, over the prediction's crop, that something covers the tissue."""
    crop = hip.prediction.crop
    objects = hip.prediction.masks.get(FOREIGN_OBJECT, np.zeros(crop.shape, np.float32))
    rgb = image_file.read_colour(hip.frame)
    if rgb is None:
        return objects
    return np.maximum(objects, compute_colour_mask(rgb, image_file.scale.aspect, crop))


def _derive_head_keypoints(contour: np.ndarray, prediction: Prediction) -> Prediction:
    """Return `prediction` with the head's extremes from `contour`, which is more stable."""
    crop = prediction.crop
    points = prediction.points.copy()
    peak_fractions = prediction.peak_fractions.copy()
    # The contour replaces the heat maps of these keypoints, so its existence is their confidence.
    peak_fractions[HEAD] = len(contour) > 0
    if len(contour):
        extremes = masks.find_head_extremes(contour, crop.map_from_image(points[BASELINE]))
        points[HEAD] = crop.map_to_image(extremes)
    return prediction._replace(points=points, peak_fractions=peak_fractions)
