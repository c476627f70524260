"""Moves geometric landmarks of a child's hip to where clinicians place them.

The offsets are medians over the training split of MTDDH's label set 1, against a network that was
trained on the geometric landmarks. They are (lateral, inferior), in lengths of the acetabular roof.
"""

import numpy as np

RIM_OFFSET, TRIRADIATE_OFFSET = np.array([0, -0.029]), np.array([0.008, 0.004])
H_POINT_RISE_BY_YEARS = ((0.4, 3), (0.065, 0.015))
"""Clinicians place the H-point on the arched margin of the metaphysis, above its chord."""


def move_roof_labels(
    triradiate: np.ndarray, rim: np.ndarray, axes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the clinicians' `triradiate` and `rim`. `axes` are lateral and inferior, as rows."""
    roof_length = np.linalg.norm(rim - triradiate)
    if not np.isfinite(roof_length):
        return triradiate, rim
    scaled_axes = roof_length * axes
    return triradiate + TRIRADIATE_OFFSET @ scaled_axes, rim + RIM_OFFSET @ scaled_axes


def compute_h_point(keypoints: dict[str, np.ndarray], years: float, down: np.ndarray) -> np.ndarray:
    """Return the clinicians' H-point for one hip's `keypoints`; `down` is a unit vector."""
    roof_length = np.linalg.norm(keypoints["acetabulum_lateral"] - keypoints["triradiate"])
    midpoint = (keypoints["metaphysis_medial"] + keypoints["metaphysis_lateral"]) / 2
    return midpoint - np.interp(years, *H_POINT_RISE_BY_YEARS) * roof_length * down
