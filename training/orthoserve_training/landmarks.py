"""Distances between predicted and true keypoints and contours."""

import numpy as np

from orthoserve.analyses.points import Key
from orthoserve.result import SIDES, Findings
from orthoserve_training.evaluation import EvaluationRecord
from orthoserve_training.simulation.shapes import resample_polyline
from orthoserve_training.statistics import (
    compute_curve_distances,
    compute_dice,
    compute_oks_precision_and_recall,
    rasterise_contour,
)

# Right and left, from Table II of Li et al.
K_CONSTANTS: dict[Key, float] = {
    (name, side): constant
    for name, pair in {
        "teardrop": (0.0080, 0.0087),
        "femoral_head_centre": (0.0072, 0.0076),
        "sourcil_lateral": (0.0098, 0.0110),
        "sourcil_medial": (0.0218, 0.0165),
        "head_neck_junction": (0.0097, 0.0086),
        "ischial_tuberosity": (0.0331, 0.0318),
        "iliac_crest": (0.0222, 0.0250),
    }.items()
    for side, constant in zip(SIDES, pair, strict=True)
}
DEFAULT_K_CONSTANT = 0.025


def get_positions(findings: Findings | None, keys: list[Key]) -> np.ndarray:
    """Return the position of each of `keys` in `findings`, or NaN where it is absent."""
    points = {(k.name, k.side): (k.x, k.y) for k in findings.keypoints} if findings else {}
    return np.array([points.get(key, (np.nan, np.nan)) for key in keys])


def compute_oks(records: list[EvaluationRecord], keys: list[Key]) -> tuple[float, float]:
    """Return the OKS precision and recall. A withheld keypoint or a refused image scores 0."""
    records = [t for t in records if np.isfinite(get_positions(t.truth, keys)).sum() >= 4]
    if not records:
        return np.nan, np.nan
    predicted, truth = (
        np.array([get_positions(record[part], keys) for record in records])  # type: ignore[arg-type]
        for part in (0, 1)
    )
    confidence = [
        sum(k.confidence or 0 for k in t.result.keypoints) if t.result else 0 for t in records
    ]
    is_pelvis = records[0].truth.analysis == "pelvis-xray"
    constants = [
        K_CONSTANTS.get(key, DEFAULT_K_CONSTANT) if is_pelvis else DEFAULT_K_CONSTANT
        for key in keys
    ]
    return compute_oks_precision_and_recall(
        predicted, truth, np.array(confidence), np.array(constants)
    )


def compute_point_to_curve_error(predicted: np.ndarray, true: np.ndarray) -> float:
    """Return the mean distance of `predicted` from `true`, as a percentage of the shaft's width."""
    shaft_width = compute_curve_distances(true[:1], true[-8:])[0]
    return float(100 * compute_curve_distances(predicted, true).mean() / shaft_width)


def compute_overlap(predicted: np.ndarray, true: np.ndarray) -> tuple[float, float, float]:
    """Return Dice, then the mean and the Hausdorff distance, of two closed contours."""
    low = np.minimum(predicted.min(axis=0), true.min(axis=0))
    shape = tuple((np.maximum(predicted.max(axis=0), true.max(axis=0)) - low).astype(int)[::-1] + 2)
    rings = [np.vstack([contour, contour[:1]]) for contour in (predicted, true)]
    gaps = np.concatenate(
        [compute_curve_distances(resample_polyline(a, 200), b) for a, b in (rings, rings[::-1])]
    )
    return (
        compute_dice(
            rasterise_contour(predicted - low, shape), rasterise_contour(true - low, shape)
        ),
        gaps.mean(),
        gaps.max(),
    )


def trim_overhang(true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Return the `true` ilium without the part of its wing that extends beyond `predicted`."""
    axis, ends = int(np.ptp(true, axis=0).argmax()), true.copy()
    overhangs = (
        predicted[:, axis].min() - true[:, axis].min(),
        true[:, axis].max() - predicted[:, axis].max(),
    )
    bounds = (
        (predicted[:, axis].min(), None)
        if overhangs[0] > overhangs[1]
        else (None, predicted[:, axis].max())
    )
    ends[:, axis] = np.clip(true[:, axis], *bounds)
    return ends
