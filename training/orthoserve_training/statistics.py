"""Agreement between a model and its truth."""

from collections.abc import Callable, Sequence
from contextlib import redirect_stdout

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.spatial import distance
from skimage.draw import polygon

BOOTSTRAP_RESAMPLES = 1000
MIN_SUBJECTS = 5
"""With fewer, a bootstrap's interval is far too narrow."""


def compute_icc(first: np.ndarray, second: np.ndarray) -> float:
    """Return Shrout and Fleiss's ICC(2,1) of two raters: two-way, absolute, single measures."""
    count, difference = len(first), first - second
    subjects = np.var(first + second, ddof=1) / 2
    residual = np.var(difference, ddof=1) / 2
    raters = count * difference.mean() ** 2 / 2
    total = subjects + residual + 2 * (raters - residual) / count
    return float((subjects - residual) / total) if total else np.nan


def compute_kappa(first: np.ndarray, second: np.ndarray) -> float:
    """Return Cohen's kappa. scikit-learn's is too slow to resample."""
    chance = sum(np.mean(first == label) * np.mean(second == label) for label in set(first))
    return float((np.mean(first == second) - chance) / (1 - chance)) if chance < 1 else np.nan


def bootstrap_by_subject(
    statistic: Callable[[np.ndarray], float], subjects: np.ndarray
) -> tuple[float, float]:
    """Return the 95% percentile bootstrap of `statistic`, which takes row indices.

    Whole `subjects` are resampled, since one's hips and images are not independent.
    """
    rows = [np.flatnonzero(subjects == subject) for subject in np.unique(subjects)]
    if len(rows) < MIN_SUBJECTS:
        return np.nan, np.nan
    draws = np.random.default_rng(0).integers(len(rows), size=(BOOTSTRAP_RESAMPLES, len(rows)))
    estimates = np.array([statistic(np.concatenate([rows[i] for i in draw])) for draw in draws])
    if np.isnan(estimates).all():
        return np.nan, np.nan
    low, high = np.nanpercentile(estimates, [2.5, 97.5])
    return float(low), float(high)


def compute_oks_precision_and_recall(
    predicted: np.ndarray, truth: np.ndarray, confidence: np.ndarray, constants: np.ndarray
) -> tuple[float, float]:
    """Return COCO's mAP and mAR of one object an image. A missing keypoint is NaN."""

    def build_dataset(points: np.ndarray) -> COCO:
        coco, known = COCO(), np.isfinite(points[..., :1])
        triples = np.concatenate([np.nan_to_num(points, nan=-1e9), 2 * known], axis=-1)
        coco.dataset = {
            "categories": [{"id": 1}],
            "images": [{"id": image} for image in range(len(points))],
            "annotations": [
                {
                    "id": image + 1,
                    "image_id": image,
                    "category_id": 1,
                    "iscrowd": 0,
                    "keypoints": triples[image].ravel().tolist(),
                    "num_keypoints": int(known[image].sum()),
                    "area": float(np.prod(np.nanmax(true, axis=0) - np.nanmin(true, axis=0))),
                    "bbox": [0, 0, 0, 0],
                    "score": float(confidence[image]),
                }
                for image, true in enumerate(truth)
            ],
        }
        coco.createIndex()
        return coco

    with redirect_stdout(None):
        evaluator = COCOeval(build_dataset(truth), build_dataset(predicted), "keypoints")
        evaluator.params.kpt_oks_sigmas = constants / 2
        evaluator.evaluate()
        evaluator.accumulate()
        evaluator.summarize()
    return float(evaluator.stats[0]), float(evaluator.stats[5])


def compute_dice(first: np.ndarray, second: np.ndarray) -> float:
    return 1 - float(distance.dice(first.ravel(), second.ravel()))


def rasterise_contour(
    contour: np.ndarray | list[tuple[float, float]], shape: tuple[int, ...]
) -> np.ndarray:
    """Return the mask, of `shape`, of the pixels whose centres lie inside `contour`."""
    mask = np.zeros(shape, bool)
    if len(contour):
        x, y = np.transpose(contour)
        mask[polygon(y, x, shape)] = True
    return mask


def compute_curve_distances(points: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Return the distance from each of `points` to the open polyline `curve`."""
    starts, steps = curve[:-1], np.diff(curve, axis=0)
    offsets = points[:, None] - starts
    along = np.clip(
        (offsets * steps).sum(axis=-1) / np.maximum((steps**2).sum(axis=-1), 1e-12), 0, 1
    )
    return np.linalg.norm(offsets - along[..., None] * steps, axis=-1).min(axis=1)


def format_markdown_table(header: list[str], rows: Sequence[Sequence[object]]) -> str:
    lines: list[Sequence[object]] = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
