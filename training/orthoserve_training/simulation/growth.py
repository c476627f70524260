"""Cartilage where a child's hip has not yet turned to bone: masks over a left hip's projection."""

import numpy as np

from orthoserve_training.anatomy.mesh import compute_smoothstep, normalise_vectors


def _compute_band_mask(distance: np.ndarray, width: float) -> np.ndarray:
    return compute_smoothstep(abs(distance), width / 2 + 0.04, width / 2 - 0.02)


def compute_femoral_cartilage(
    offset: np.ndarray, neck: np.ndarray, immaturity: float
) -> np.ndarray:
    """Return a mask of the growth plate, the head's unossified rim and the greater trochanter."""
    distance = np.linalg.norm(offset, axis=-1)
    level = (
        offset @ normalise_vectors(normalise_vectors(neck) + np.array([-0.1, 0.9]))
        - 0.05
        + 0.12 * distance**2
    )
    plate = _compute_band_mask(level, 0.07 + 0.12 * immaturity) * compute_smoothstep(
        distance, 1.3, 1.15
    )
    rim = (
        compute_smoothstep(distance, 0.97 - 0.5 * immaturity, 1.03 - 0.5 * immaturity)
        * (level < 0)
        * (distance < 1.2)
    )
    trochanter = compute_smoothstep(
        offset @ np.array([0.65, -0.76]), 0.9, 1.05
    ) * compute_smoothstep(distance, 1.2, 1.4)
    return np.maximum(np.maximum(plate * 0.8, rim), trochanter * min(1.4 * immaturity, 1))


def render_growth_plate(
    offset: np.ndarray, level: float, immaturity: float, rng: np.random.Generator
) -> np.ndarray:
    """Return the factor on bone density: a dark line in a child, a faint scar in an adult.

    `offset` and `level` are in knee widths from the joint.
    """
    x, y = offset[..., 0], offset[..., 1]
    wavy = (
        y
        - level
        + rng.normal(0, 0.015) * np.cos(rng.uniform(8, 16) * x)
        + rng.normal(0, 0.1) * x**2
    )

    def render_line(width: float) -> np.ndarray:
        return np.exp(-((wavy / width) ** 2)) * (abs(x) < 0.65)

    if not immaturity:
        return 1 + render_line(0.012) * max(rng.normal(0.05, 0.1), 0)
    width = 0.012 + 0.02 * immaturity
    return 1 + 0.35 * render_line(2.5 * width) - render_line(width) * rng.uniform(0.7, 1.15)
