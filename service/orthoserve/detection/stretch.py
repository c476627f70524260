"""Whether an image was resized unequally, as data sets and documents often do."""

import math
from collections.abc import Iterable

import numpy as np

from orthoserve.detection.schema import STRETCH_CLASSES
from orthoserve.dicom.image_file import ImageFile
from orthoserve.runtime.prediction import Prediction

DISTORTED = (
    "distorted",
    "The picture looks stretched, and its file states no pixel shape: "
    "give pixel_spacing_mm as row,column.",
)
MIN_PROBABILITY = 1e-4


def compute_stretch_log_odds(predictions: Iterable[Prediction]) -> float:
    """Return the mean log odds of the likelier stretch, over the `predictions` that classify it."""
    probabilities = np.array(
        [
            [prediction.flags[name] for name in STRETCH_CLASSES]
            for prediction in predictions
            if STRETCH_CLASSES[0] in prediction.flags
        ]
    )
    if not probabilities.size:
        return -math.inf
    probabilities = probabilities.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    return float(np.log(probabilities / (1 - probabilities)).mean(axis=0).max())


def is_stretched(
    image_file: ImageFile, predictions: Iterable[Prediction], min_log_odds: float
) -> bool:
    """Return whether `predictions` exceed `min_log_odds`. A stated pixel shape is trusted."""
    is_stated = image_file.scale.shape_stated
    return not is_stated and compute_stretch_log_odds(predictions) > min_log_odds
