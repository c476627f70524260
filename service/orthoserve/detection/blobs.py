"""Objects from the discs in a prediction's masks."""

from typing import NamedTuple

import cv2
import numpy as np

from orthoserve.runtime.prediction import Prediction


class Blob(NamedTuple):
    centre: np.ndarray
    radius: float
    probability: float


def find_blobs(prediction: Prediction, name: str, min_probability: float) -> list[Blob]:
    """Return the connected regions of mask `name` above `min_probability`, most probable first.

    Positions and radii are in image coordinates. A network without that mask gives none.
    """
    mask = prediction.masks.get(name)
    if mask is None or mask.max() <= min_probability:
        return []
    _, labels, statistics, centres = cv2.connectedComponentsWithStats(
        (mask > min_probability).view(np.uint8)
    )
    crop = prediction.crop.resize(mask.shape)
    blobs = []
    for label, (left, top, width, height, _) in enumerate(statistics[1:], 1):
        box = np.s_[top : top + height, left : left + width]
        probabilities = mask[box][labels[box] == label]
        peak = float(probabilities.max())
        radius = np.sqrt(probabilities.sum() / peak / np.pi) * np.linalg.norm(crop.down)
        blobs.append(Blob(crop.map_to_image(centres[label]), float(radius), peak))
    return sorted(blobs, key=lambda blob: -blob.probability)
