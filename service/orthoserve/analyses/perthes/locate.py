"""Detection -> each hip's contour, score and finding."""

import numpy as np

from orthoserve.analyses.child_hips import HipPrediction, predict_hips
from orthoserve.analyses.laterality import Laterality, resolve_laterality
from orthoserve.analyses.perthes import appearance, scheme
from orthoserve.analyses.perthes.contour import FemurContour
from orthoserve.analyses.perthes.finding import flag_findings
from orthoserve.annotation import Annotation, Estimate
from orthoserve.detection.accepts import Accepts
from orthoserve.detection.types import Detection, Maturity, Region
from orthoserve.errors import NotApplicable
from orthoserve.result import Caution, Side
from orthoserve.runtime.network import LoadedPack

ACCEPTS = Accepts(
    "an AP view of the hips of a child of 2 to 11",
    regions=frozenset({Region.PELVIS, Region.HIP}),
    maturity=frozenset({Maturity.CHILD}),
    min_age_days=730,
    max_age_days=4383,
)
NETWORK_FLAGS = ("hip", "mirrored", "infant")
AGE_RANGE = "The route is for children of 2 to 11."
MIN_PIXELS_PER_RADIUS = 11
NO_AGE = Caution(code="age_unknown", message=f"The age is unknown. {AGE_RANGE}")
SIMULATED_DISEASE = Caution(
    code="simulated_disease",
    message="The classifier was trained on simulated disease, not on patients.",
)


def locate_keypoints(detection: Detection, pack: LoadedPack) -> list[Annotation]:
    contours, laterality = predict_contours(detection, pack)
    annotation = detection.create_annotation(laterality.source, list(laterality.warnings))
    if detection.image_file.reliable_age is None:
        annotation.warnings.append(NO_AGE)
    horizontal = _compute_hilgenreiner_axis([contour.hip for contour in contours.values()])
    for side, contour in contours.items():
        _annotate_hip(annotation, side, contour, horizontal)
        if not contour.withhold_reason:
            _score_hip(annotation, side, contour, pack)
    flag_findings(annotation, detection.image_file.scale.aspect)
    return [annotation]


def predict_contours(
    detection: Detection, pack: LoadedPack
) -> tuple[dict[Side, FemurContour], Laterality]:
    """Return each hip's contour. Raise `NotApplicable` for hips that the route cannot score."""
    hips, image = predict_hips(detection, pack), detection.image
    flags = [hip.prediction.flags for hip in hips if hip.is_hip]
    # One hip shows the detector little of the thigh.
    if len(hips) == 1 and flags[0].get("frog_leg", 0) > 0.5:
        detail = "The hip is in the frog-leg view, and the route needs an AP view."
        raise NotApplicable("wrong_view", detail)
    if max(hip.radius for hip in hips) / image.pitch.max() < MIN_PIXELS_PER_RADIUS:
        raise NotApplicable("resolution_too_low", "The hip covers too few pixels to outline.")
    if not detection.image_file.reliable_age and all(hip["infant"] > 0.5 for hip in flags):
        raise NotApplicable("age_out_of_range", f"The hips are an infant's. {AGE_RANGE}")
    laterality = resolve_laterality(detection, hips[0].image_side if len(hips) == 1 else None)
    contours = {
        laterality.sides[hip.image_side]: FemurContour(hip, image, pack.thresholds) for hip in hips
    }
    return contours, laterality


def _compute_hilgenreiner_axis(hips: list[HipPrediction]) -> np.ndarray | None:
    if len(hips) == 1:
        return None
    first, second = (hip.prediction.get_landmark("triradiate").point for hip in hips)
    return (second - first) / np.linalg.norm(second - first)


def _annotate_hip(
    annotation: Annotation, side: Side, contour: FemurContour, horizontal: np.ndarray | None
) -> None:
    hip, image, reason = contour.hip, contour.image, contour.withhold_reason
    points = contour.get_reported_points(horizontal)
    annotation.add_contour(scheme.CONTOUR, side, points, image, reason)
    for name, output in scheme.KEYPOINTS.items():
        landmark = hip.prediction.get_landmark(output)
        if reason and name in scheme.ANCHORS:
            annotation.add_withheld_keypoint(name, side, landmark, image)
        else:
            hip.add_keypoint(annotation, name, side, landmark, image)
    if not reason:
        errors = zip(scheme.POINTS, contour.errors.tolist(), strict=True)
        annotation.errors |= {(name, side): error for name, error in errors}
        if contour.is_faint:
            annotation.add_flag(scheme.FAINT, side)
        if contour.is_edge_covered:
            annotation.add_flag(scheme.EDGE_COVERED, side)


def get_unscored_reason(contour: FemurContour, scored_points: slice) -> str | None:
    """Return why a classifier that takes `scored_points` cannot score `contour`, if it cannot."""
    if contour.hip.prediction.flags["infant"] > 0.5:
        return scheme.TOO_YOUNG
    if contour.is_covered:
        return scheme.COVERED
    return None if contour.in_image[scored_points].all() else scheme.NECK_OUTSIDE_IMAGE


def _score_hip(annotation: Annotation, side: Side, contour: FemurContour, pack: LoadedPack) -> None:
    spec = pack.pack.manifest.classifier
    if not (spec and pack.classifier):
        return
    mean_shape, crop = tuple(spec.mean_shape), contour.hip.prediction.crop
    if reason := get_unscored_reason(contour, appearance.LAYOUTS[len(mean_shape)].shape_points):
        annotation.add_flag(reason, side)
        return
    pixels = appearance.sample_hip_pixels(contour.image, crop)
    if contour.is_burnt_out(pixels):
        annotation.add_flag(scheme.BURNT_OUT, side)
    features = appearance.extract_features(pixels, crop.map_from_image(contour.points), mean_shape)
    [[(_, probability)]] = pack.classifier.run(["probabilities"], {"features": features[None]})
    score = round(min(max(float(probability), 0), 1), 3)
    annotation.estimates["perthes", side] = Estimate(score)
    annotation.add_flag(scheme.SCORE_HIGH if score >= spec.threshold else scheme.SCORE_LOW, side)
    if pack.thresholds.get("max_cleared_score", 1) < score < spec.threshold:
        annotation.add_flag(scheme.SCORE_RAISED, side)
    if abs(score - spec.threshold) < pack.thresholds["borderline_score_margin"]:
        message = f"{side.title()} hip: the score is close to the threshold of {spec.threshold:g}."
        annotation.warnings.append(Caution(code="borderline", message=message, side=side))
    if spec.trained_on == "simulation" and SIMULATED_DISEASE not in annotation.warnings:
        annotation.warnings.append(SIMULATED_DISEASE)
