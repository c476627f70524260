"""Helpers for every route's samples: random choice, soft labels, jitter and consensus."""

from collections.abc import Sequence

import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.network import Network
from orthoserve.runtime.prediction import Prediction

UNKNOWN = float("nan")
CONSENSUS_PASS_COUNT = 12


def choose_from_pools[T](rng: np.random.Generator, *pools: tuple[float, Sequence[T]]) -> T | None:
    """Return an item of one of `pools`, each chosen with its probability, or else None."""
    remainder = rng.random()
    for probability, pool in pools:
        remainder -= probability if pool else 0
        if remainder < 0:
            return pool[int(rng.integers(len(pool)))]
    return None


def threshold_label(value: float, no: float, yes: float) -> float:
    """Return 0 for a `value` under `no`, 1 over `yes`, and `UNKNOWN` between them."""
    return 1.0 if value > yes else 0.0 if value < no else UNKNOWN


def get_box_corners(box: np.ndarray) -> np.ndarray:
    return np.column_stack([box[[0, 1, 1, 0], 0], box[[0, 0, 1, 1], 1]])


def jitter_crop(
    crop: Crop, rng: np.random.Generator, pixels: float, scale: float, degrees: float
) -> Crop:
    crop = crop.shift(rng.normal(0, pixels, 2)).scale(np.exp(rng.normal(0, scale)))
    return crop.rotate(rng.normal(0, degrees)) if degrees else crop


def predict_consensus(
    network: Network,
    image: GreyImage,
    crop: Crop,
    rng: np.random.Generator,
    both_ways: bool = False,
) -> tuple[Prediction, np.ndarray]:
    """Return the median prediction on jittered crops, and each keypoint's median deviation."""
    crops = [jitter_crop(crop, rng, 3, 0.05, 2.5) for _ in range(CONSENSUS_PASS_COUNT)]
    if both_ways:
        mirrored = network.predict(image, [other.mirror() for other in crops[1::2]])
        predictions = network.predict(image, crops[::2]) + [m.swap_sides() for m in mirrored]
    else:
        predictions = network.predict(image, crops)
    points = np.array([prediction.points for prediction in predictions])
    median = np.median(points, axis=0)
    spread = np.median(np.linalg.norm(points - median, axis=-1), axis=0)
    return Prediction.compute_mean(predictions)._replace(points=median), spread
