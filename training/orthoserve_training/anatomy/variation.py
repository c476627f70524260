"""The shape variation between pelvises, as smooth warps that apply to any of them."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from orthoserve_training.anatomy.pelvis import Pelvis

KNOT_COUNT = 48
KERNEL_SIGMA_MM = 45
MIN_SUBJECT_COUNT = 8


@dataclass(frozen=True)
class Warp:
    knots: np.ndarray
    weights: np.ndarray
    """Knots by three, or subjects by knots by three."""

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return _compute_basis(points, self.knots) @ self.weights

    def sample_warp(self, rng: np.random.Generator, size: float) -> Warp:
        """Return a random warp with the subjects' covariance, scaled by `size`."""
        coefficients = rng.normal(0, size / np.sqrt(len(self.weights)), len(self.weights))
        return Warp(self.knots, np.tensordot(coefficients, self.weights, 1))


def learn_variation(pelvises: list[Pelvis]) -> Warp:
    """Return the warps of the largest group of `pelvises` with corresponding vertices, or none."""
    sizes = [len(pelvis.mesh.vertices) for pelvis in pelvises]
    modal_size = max(sizes, key=sizes.count)
    shapes = np.array(
        [p.mesh.vertices[::8] for p in pelvises if len(p.mesh.vertices) == modal_size]
    )
    if len(shapes) < MIN_SUBJECT_COUNT:
        return Warp(np.zeros((1, 3)), np.zeros((1, 1, 3)))
    mean = shapes.mean(axis=0)
    knots = mean[:1]
    while len(knots) < KNOT_COUNT:
        knots = np.vstack([knots, mean[cdist(mean, knots).min(axis=1).argmax()]])
    basis = _compute_basis(mean, knots).astype(float)
    fit = np.linalg.solve(basis.T @ basis + 0.5 * np.eye(KNOT_COUNT), basis.T)
    return Warp(knots, fit @ (shapes - mean))


def _compute_basis(points: np.ndarray, knots: np.ndarray) -> np.ndarray:
    squared = cdist(points, knots, "sqeuclidean").astype(np.float32)
    return np.exp(squared / (-2 * KERNEL_SIGMA_MM**2))
