"""Distances of a pack's keypoints and contours from the true ones."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from orthoserve_training import landmarks
from orthoserve_training.evaluation import EvaluationRecord
from orthoserve_training.metrics.values import Records, Row, count_outcomes

PCK_MM, PCK_FRACTION = 3, 0.02
ALL_KEYPOINTS = "All"


class KeypointError(NamedTuple):
    """Infinite for a keypoint that was withheld or refused, and NaN where there is no scale."""

    name: str
    diagonals: float
    """As a fraction of the diagonal of the box around the true keypoints."""
    millimetres: float


def compute_keypoint_errors(record: EvaluationRecord) -> Iterator[KeypointError]:
    """A keypoint that the route leaves out by design, as before ossification, has no error."""
    result, truth = record.result, record.truth
    predicted = {(k.name, k.side): (k.x, k.y) for k in result.keypoints} if result else {}
    withheld = {(k.name, k.side) for k in result.withheld} if result else set()
    sides = {side for _, side in (*predicted, *withheld)}
    pitch = np.array([1, result.image.pixel_aspect if result else 1])
    spacing = result.image.spacing_mm[1] if result and result.image.spacing_mm else np.nan
    positions = np.array([(k.x, k.y) for k in truth.keypoints]).reshape(-1, 2) * pitch
    diagonal = (np.hypot(*np.ptp(positions, axis=0)) if len(positions) else 0) or np.nan
    for keypoint, position in zip(truth.keypoints, positions, strict=True):
        key = keypoint.name, keypoint.side
        if key in predicted:
            distance = np.linalg.norm(predicted[key] * pitch - position)
            yield KeypointError(keypoint.name, distance / diagonal, distance * spacing)
        elif key in withheld or keypoint.side not in sides:
            yield KeypointError(keypoint.name, np.inf, np.inf * spacing)


def score_keypoints(records: Records) -> list[Row]:
    by_name: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for record in records:
        for name, diagonals, millimetres in compute_keypoint_errors(record):
            by_name[ALL_KEYPOINTS].append((diagonals, millimetres))
            by_name[name].append((diagonals, millimetres))

    def summarise(distances: np.ndarray, limit: float) -> Row:
        finite, known = distances[np.isfinite(distances)], distances[~np.isnan(distances)]
        return {"mean": finite.mean(), "pck": count_outcomes(known <= limit)} if len(finite) else {}

    return [
        {
            "name": name,
            "answered": count_outcomes(~np.isinf(distances[:, 0])),
            "percent_of_diagonal": summarise(100 * distances[:, 0], 100 * PCK_FRACTION),
            "millimetres": summarise(distances[:, 1], PCK_MM),
        }
        for name, distances in ((name, np.array(rows)) for name, rows in by_name.items())
    ]


def score_oks(records: Records) -> Row:
    """Return COCO's mAP and mAR, on the keypoints that the pack gave for any image."""
    predicted = {(k.name, k.side) for r in records if r.result for k in r.result.keypoints}
    true = dict.fromkeys((k.name, k.side) for record in records for k in record.truth.keypoints)
    keys = [key for key in true if key in predicted]
    precision, recall = landmarks.compute_oks(list(records), keys) if keys else (np.nan, np.nan)
    return {"map": precision, "mar": recall}


def score_contours(records: Records) -> list[Row]:
    by_name: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    for result, truth, _ in records:
        contours = {(c.name, c.side): np.array(c.points) for c in result.contours} if result else {}
        for contour in truth.contours:
            predicted = contours.get((contour.name, contour.side))
            by_name[contour.name].append(
                (np.nan,) * 4
                if predicted is None
                else _compare_contours(contour.name, predicted, np.array(contour.points))
            )
    rows = []
    for name, scores in ((name, np.array(rows)) for name, rows in by_name.items()):
        is_answered = np.isfinite(scores[:, 0])
        rows.append({"name": name, "answered": count_outcomes(is_answered)})
        if is_answered.any():
            dice, surface, hausdorff, _ = scores[is_answered].mean(axis=0)
            rows[-1] |= {"dice": dice, "surface_distance": surface, "hausdorff": hausdorff}
            rows[-1]["point_to_curve"] = np.median(scores[is_answered, 3])
    return rows


def _compare_contours(name: str, predicted: np.ndarray, true: np.ndarray) -> tuple[float, ...]:
    """Return Dice, the mean and Hausdorff distances, and a femur's point-to-curve error."""
    true = landmarks.trim_overhang(true, predicted) if name == "ilium" else true
    is_femur = name == "proximal_femur"
    curve_error = landmarks.compute_point_to_curve_error(predicted, true) if is_femur else np.nan
    return *landmarks.compute_overlap(predicted, true), curve_error
