"""Simple solids, rotations and random fields."""

import cv2
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from orthoserve_training.anatomy.mesh import Mesh, normalise_vectors

_UNIT_SPHERE = trimesh.creation.icosphere(3)
_RING_VERTEX_COUNT = 24


def build_rotation(axes: str, *degrees: float) -> np.ndarray:
    """Return the matrix of rotations by `degrees` about fixed `axes`, for row vectors."""
    return Rotation.from_euler(axes, degrees, degrees=True).as_matrix().reshape(3, 3).T


def build_ellipsoid(centre: np.ndarray, radii: float | tuple[float, float, float]) -> Mesh:
    return Mesh(np.asarray(_UNIT_SPHERE.vertices) * radii + centre, np.asarray(_UNIT_SPHERE.faces))


def build_tube(path: np.ndarray, radii: np.ndarray | list[float], depth: float = 1.0) -> Mesh:
    """Return a closed tube along `path`; `depth` scales it along the ray."""
    path, radii = np.vstack([path[0], path, path[-1]]), np.array([0, *radii, 0])
    along = normalise_vectors(np.gradient(path[1:-1], axis=0))
    along = np.vstack([along[0], along, along[-1]])
    across = normalise_vectors(np.cross(along, [0.01, 0.01, 1]))
    angle = np.linspace(0, 2 * np.pi, _RING_VERTEX_COUNT, endpoint=False)[:, None]
    rings = (
        across[:, None] * np.cos(angle) + np.cross(along, across)[:, None] * np.sin(angle) * depth
    )
    indices = np.arange((len(path) - 1) * _RING_VERTEX_COUNT)
    next_indices = indices - indices % _RING_VERTEX_COUNT + (indices + 1) % _RING_VERTEX_COUNT
    faces = np.vstack(
        [
            np.c_[indices, next_indices, next_indices + _RING_VERTEX_COUNT],
            np.c_[indices, next_indices + _RING_VERTEX_COUNT, indices + _RING_VERTEX_COUNT],
        ]
    )
    return Mesh((path[:, None] + rings * radii[:, None, None]).reshape(-1, 3), faces)


class RandomField:
    """A smooth random field in three dimensions, of about unit variance."""

    def __init__(self, rng: np.random.Generator, wavelength_mm: float, channels: int = 1) -> None:
        self.frequency = rng.normal(size=(3, 8)).astype(np.float32) * (3.6 / wavelength_mm)
        self.phase = rng.uniform(0, 2 * np.pi, 8).astype(np.float32)
        self.weight = rng.normal(size=(8, channels)).astype(np.float32) / 2

    def __call__(self, points: np.ndarray) -> np.ndarray:
        waves = np.sin(points.astype(np.float32) @ self.frequency + self.phase)
        return (waves @ self.weight).squeeze()


def generate_noise(rng: np.random.Generator, shape: tuple[int, ...], grain: float) -> np.ndarray:
    """Return noise of about unit variance, whose features are `grain` pixels wide."""
    coarse = [int(side / max(grain, 1)) + 2 for side in shape]
    field = rng.standard_normal(coarse, dtype=np.float32)
    return cv2.resize(field, shape[::-1], interpolation=cv2.INTER_CUBIC)


def resample_polyline(line: np.ndarray, count: int) -> np.ndarray:
    """Return `count` equidistant points along `line`."""
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1)))
    distances = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(distances, along, axis) for axis in line.T])
