"""Intensity normalisation for the networks."""

import cv2
import numpy as np

NORMALISATION = "range-and-local-contrast"


def compute_intensity_range(values: np.ndarray, tail: float = 0.01) -> tuple[float, float]:
    """Return the range of `values` without the fraction `tail` at each end (markers, defects)."""
    ordered = np.sort(values, axis=None)
    if not ordered.size:
        return 0.0, 1.0
    skip = int(ordered.size * tail)
    low, high = float(ordered[skip]), float(ordered[-1 - skip])
    return low, high if high > low else low + max(abs(low), 1.0)


def normalise(grey: np.ndarray, on_film: np.ndarray) -> np.ndarray:
    """Return two channels for `grey`: brightness and local contrast.

    The second keeps bone visible whatever a white border or the tone curve does to the first.
    Inverting the image negates both, and both are 0 where `on_film` is false.
    """
    low, high = compute_intensity_range(grey[::2, ::2][on_film[::2, ::2]])
    level = np.clip((grey - (low + high) / 2) * np.float32(2 / (high - low)), -1.2, 1.2)
    detail = level - _compute_local_mean(level)
    contrast = detail / (_compute_local_mean(np.abs(detail)) + np.float32(0.02))
    return np.stack([1.5 * level, 0.7 * np.clip(contrast, -4, 4)]) * on_film


def _compute_local_mean(image: np.ndarray) -> np.ndarray:
    return cv2.blur(cv2.blur(image, (13, 13)), (13, 13))
