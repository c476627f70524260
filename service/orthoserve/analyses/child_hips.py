"""Runs the children's network on each detected hip, for `child-pelvis` and `perthes`."""

from typing import NamedTuple

import numpy as np

from orthoserve.analyses.child_roi import INFANT_HIP_SCALE, HipAnchors, compute_hip_axes
from orthoserve.annotation import MIN_PEAK_FRACTION, Annotation
from orthoserve.detection.types import Detection, ImageSide, Maturity
from orthoserve.errors import NotApplicable
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.result import Side
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Landmark, Prediction
from orthoserve.runtime.refinement import refine_keypoints

H_POINT = "h_point"
METAPHYSIS = ("metaphysis_medial", "metaphysis_lateral")
PHYSIS_CONTOUR_POINTS = ("proximal_femur_14", "proximal_femur_36")
"""The same two points, in a network that names them only as part of the contour."""
DECISIVE_OUTPUTS = ("triradiate", "acetabulum_lateral", H_POINT, "hip", "mirrored")
"""A first forward pass that is confident of these stands. Both routes use the same, to share it."""


class HipPrediction(NamedTuple):
    image_side: ImageSide
    radius: float
    """Of the cartilaginous head, in image coordinates."""
    prediction: Prediction
    is_hip: bool
    """Whether the network confirms a hip of this side in its ROI."""
    min_peak_fraction: float = MIN_PEAK_FRACTION
    """The pack's. A dysplastic roof has a blunt rim, and so a broad peak."""

    def add_keypoint(
        self, annotation: Annotation, name: str, side: Side, landmark: Landmark, image: GreyImage
    ) -> None:
        """Add `landmark` to `annotation`, withheld if the ROI shows no hip."""
        if self.is_hip:
            annotation.add_keypoint(
                name, side, landmark, image, min_peak_fraction=self.min_peak_fraction
            )
        else:
            reason = "hidden" if landmark.hidden else "uncertain"
            annotation.withhold_keypoint(name, side, landmark, image, reason)


def predict_hips(detection: Detection, pack: LoadedPack) -> list[HipPrediction]:
    """Return a prediction for each of `detection.hips`. Raise `NotApplicable` if none is a hip."""
    joints, thresholds = detection.hips, pack.thresholds
    axes = [compute_hip_axes(joint.roi.down, joint.image_side) for joint in joints]
    scale = INFANT_HIP_SCALE if detection.maturity is Maturity.INFANT else 1
    detected = [
        HipAnchors.from_rim_and_head(
            joint.keypoints["sourcil_lateral"], joint.centre, scale * joint.radius, hip_axes
        )
        for joint, hip_axes in zip(joints, axes, strict=True)
    ]

    def recentre(index: int, prediction: Prediction) -> Crop:
        roi = _get_anchors(prediction, detected[index]).compute_roi(axes[index])
        fill_fraction = thresholds.get("roi_fill_fraction")
        return _fit_roi(roi, prediction.points, fill_fraction) if fill_fraction else roi

    crops = [anchors.compute_roi(a) for anchors, a in zip(detected, axes, strict=True)]
    predictions = refine_keypoints(
        pack.networks["femur"], detection.image, crops, recentre, DECISIVE_OUTPUTS
    )
    hips = [
        HipPrediction(
            joint.image_side,
            _get_anchors(prediction, anchors).radius,
            prediction,
            prediction.flags["hip"] > thresholds["min_hip_probability"]
            and prediction.flags["mirrored"] < 0.5,
            thresholds.get("min_peak_fraction", MIN_PEAK_FRACTION),
        )
        for joint, anchors, prediction in zip(joints, detected, predictions, strict=True)
    ]
    if not any(hip.is_hip for hip in hips):
        raise NotApplicable("wrong_anatomy", "No child's hip can be identified in the image.")
    return hips


def get_metaphysis(prediction: Prediction) -> list[Landmark]:
    """Return the two ends of the metaphysis, centred on the H-point if the network predicts one."""
    names = METAPHYSIS if METAPHYSIS[0] in prediction.names else PHYSIS_CONTOUR_POINTS
    ends = [prediction.get_landmark(name) for name in names]
    if H_POINT not in prediction.names:
        return ends
    offset = prediction.get_landmark(H_POINT).point - (ends[0].point + ends[1].point) / 2
    return [end._replace(point=end.point + offset) for end in ends]


def _get_anchors(prediction: Prediction, detected: HipAnchors) -> HipAnchors:
    """Return the predicted anchors, with the `detected` one for each that is outside the image."""
    roof = [prediction.get_landmark(name) for name in HipAnchors._fields[:2]]
    pairs = zip([*roof, *get_metaphysis(prediction)], detected, strict=True)
    return HipAnchors(*(mark.point if mark.visible > 0.5 else point for mark, point in pairs))


def _fit_roi(roi: Crop, points: np.ndarray, fill_fraction: float) -> Crop:
    """Return `roi` moved and scaled so that `points` span `fill_fraction` of it."""
    inside, size = roi.map_from_image(points), np.array(roi.shape[::-1])
    low, high = inside.min(axis=0), inside.max(axis=0)
    centred = roi.shift((low + high - size + 1) / 2)
    return centred.scale(float(max((high - low) / size)) / fill_fraction)
