"""Random exposed fields and image borders. A box is its top left and bottom right corners."""

import numpy as np

from orthoserve_training.detector.sources import LabelledImage

OUTWARD = np.array([[-1], [1]])


def sample_original_field(labelled: LabelledImage, rng: np.random.Generator) -> np.ndarray:
    size = labelled.image.size - 1
    trim = rng.uniform(0, 0.05, (2, 2)) * (rng.random() < 0.6)
    return np.array([[0, 0], size]) - OUTWARD * trim * size


def sample_pelvis_field(
    labelled: LabelledImage, rng: np.random.Generator, one_hip_probability: float
) -> np.ndarray:
    """Return a wide, tight, low or high field, which may exclude one hip."""
    left, right = rng.uniform(0.62, 1.25, 2)
    above = rng.uniform(0.2, 0.7) if rng.random() < 0.3 else rng.uniform(0.6, 1.3)
    below = rng.uniform(0.2, 0.6) if rng.random() < 0.15 else rng.uniform(0.5, 1.4)
    extents = np.array([[left, above], [right, below]])
    if rng.random() < one_hip_probability:
        extents[rng.integers(2), 0] = rng.uniform(-0.12, 0.4)
    elif rng.random() < 0.02:
        extents[1, 1] = rng.uniform(-0.3, 0.1)
    elif rng.random() < 0.15:
        extents *= rng.uniform(1.2, 2.6, (2, 2))
    centre = labelled.points["sourcil_lateral"].mean(axis=0)
    return centre + OUTWARD * extents * labelled.rim_distance


def sample_close_hip_field(labelled: LabelledImage, rng: np.random.Generator) -> np.ndarray:
    extents = rng.uniform([[0.2, 0.2], [0.2, 0.25]], [[0.45, 0.65], [0.45, 0.9]])
    side = rng.integers(2)
    head = labelled.points["femoral_head_centre"][side]
    head = head if np.isfinite(head).all() else labelled.points["sourcil_lateral"][side]
    return head + OUTWARD * extents * labelled.rim_distance


def sample_leg_field(
    joints: np.ndarray, pixel_mm: float, rng: np.random.Generator, may_truncate: bool
) -> np.ndarray:
    """Return a field about `joints` (legs by hip, knee and ankle), which may omit either end."""
    low, high = joints.min(axis=(0, 1)), joints.max(axis=(0, 1))
    margins = rng.uniform([38, 35], [125 if len(joints) == 2 else 95, 240], (2, 2))
    margins[1, 1] = rng.uniform(30, 140)
    field = np.array([low - margins[0] / pixel_mm, high + margins[1] / pixel_mm])
    draw, height = rng.random() if may_truncate else 1, high[1] - low[1]
    if draw < 0.07:
        field[0, 1] = low[1] + rng.uniform(0, 0.3) * height
    elif draw < 0.14:
        field[1, 1] = high[1] - rng.uniform(0, 0.3) * height
    elif draw < 0.18:
        field[:, 1] = low[1] + (rng.uniform(0.3, 1) + np.array([-0.27, 0.27])) * height
    return field


def add_border(field: np.ndarray, rng: np.random.Generator, max_canvas: float = 1.0) -> np.ndarray:
    """Return the image's edges: at `field`, beyond a collimator's shadow, or on a large canvas."""
    size = np.ptp(field, axis=0)
    if rng.random() < 0.1:
        margins = rng.uniform(0, max_canvas * rng.uniform(0.3, 1), (2, 2))
        return field + OUTWARD * margins * np.array([size.max(), size.min()])
    return field + OUTWARD * rng.uniform(0, 0.17, (2, 2)) * size * (rng.random((2, 2)) < 0.3)
