"""Closed triangle meshes and the few operations that bones need."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import trimesh
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from skimage.measure import marching_cubes

MIRROR = np.array([-1.0, 1.0, 1.0])


@dataclass(frozen=True)
class Mesh:
    """Faces wind so that normals point outward."""

    vertices: np.ndarray
    faces: np.ndarray

    def replace_vertices(self, vertices: np.ndarray) -> Mesh:
        return Mesh(vertices, self.faces)

    def mirror_x(self) -> Mesh:
        return Mesh(self.vertices * MIRROR, np.ascontiguousarray(self.faces[:, ::-1]))

    @property
    def edges(self) -> np.ndarray:
        return self.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)

    @cached_property
    def _neighbour_mean(self) -> sparse.csr_array:
        size = len(self.vertices)
        links = sparse.csr_array((np.ones(len(self.edges)), self.edges.T), shape=(size, size))
        return sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1)) @ links

    def diffuse_values(self, values: np.ndarray, steps: int) -> np.ndarray:
        """Return the per-vertex `values` after `steps` of diffusion along the surface."""
        for _ in range(steps):
            values = (values + self._neighbour_mean @ values) / 2
        return values

    @cached_property
    def normals(self) -> np.ndarray:
        a, b, c = self.vertices[self.faces.T]
        summed = np.zeros_like(self.vertices)
        np.add.at(summed, self.faces, np.cross(b - a, c - a)[:, None])
        return normalise_vectors(self.diffuse_values(normalise_vectors(summed), 2))

    def smooth_surface(self, steps: int) -> Mesh:
        """Apply `steps` of Taubin's filter, which removes facets without shrinking the mesh."""
        vertices = self.vertices
        for factor in (0.5, -0.52) * steps:
            vertices = vertices + factor * (self._neighbour_mean @ vertices - vertices)
        return self.replace_vertices(vertices)

    def subdivide_faces(self) -> Mesh:
        return Mesh(*trimesh.remesh.subdivide(self.vertices, self.faces)).smooth_surface(6)

    def repair_surface(self) -> Mesh:
        """Return the mesh with outlying vertices corrected, holes closed and faces oriented."""
        used, faces = np.unique(self.faces, return_inverse=True)
        vertices = self.vertices[used].astype(float)
        mesh = Mesh(vertices, faces.reshape(-1, 3))
        for _ in range(20):
            around = mesh._neighbour_mean @ vertices
            is_outlier = np.linalg.norm(around - vertices, axis=1) > 6
            vertices[is_outlier] = around[is_outlier]
        return mesh._cap_holes().orient_faces()

    def orient_faces(self) -> Mesh:
        a, b, c = self.vertices[self.faces.T] - self.vertices.mean(axis=0)
        is_inverted = np.sum(a * np.cross(b, c)) < 0
        return Mesh(self.vertices, self.faces[:, ::-1].copy()) if is_inverted else self

    def _cap_holes(self) -> Mesh:
        size = len(self.vertices)
        links = sparse.csr_array((np.ones(len(self.edges)), self.edges.T), shape=(size, size))
        unmatched = (links - links.T).tocoo()
        surplus = np.maximum(unmatched.data, 0).astype(int)
        start, end = np.repeat(unmatched.row, surplus), np.repeat(unmatched.col, surplus)
        if not len(start):
            return self
        _, hole = np.unique(connected_components(unmatched != 0)[1][start], return_inverse=True)
        centres = [self.vertices[start[hole == i]].mean(axis=0) for i in range(hole.max() + 1)]
        caps = np.column_stack([end, start, size + hole])
        return Mesh(np.vstack([self.vertices, centres]), np.vstack([self.faces, caps]))

    def find_largest_component(self, selection: np.ndarray) -> np.ndarray:
        """Return the largest connected component of the vertex mask `selection`."""
        index = np.flatnonzero(selection)
        _, part = connected_components(self._neighbour_mean[index][:, index], directed=False)
        component = np.zeros_like(selection)
        component[index[part == np.bincount(part).argmax()]] = True
        return component

    def find_sphere_centre(self, near: np.ndarray, concave: bool) -> np.ndarray:
        """Return the centre of a femoral head or socket within 60 mm of `near`, by a vote of
        normals.
        """
        close = np.linalg.norm(self.vertices - near, axis=1) < 90
        rays = self.normals[close] * (1 if concave else -1)
        votes = np.vstack([self.vertices[close] + radius * rays for radius in range(18, 33, 2)])
        votes = votes[np.linalg.norm(votes - near, axis=1) < 60]
        candidates = votes[:: len(votes) // 3000 + 1]
        return candidates[
            cKDTree(votes).query_ball_point(candidates, 4, return_length=True).argmax()
        ]


def normalise_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def compute_smoothstep(values: np.ndarray, zero: float, one: float) -> np.ndarray:
    """Return a smooth step of `values`, from 0 at `zero` to 1 at `one`, rising or falling."""
    t = np.clip((values - zero) / (one - zero), 0, 1)
    return t * t * (3 - 2 * t)


def compute_gaussian(
    points: np.ndarray, centre: np.ndarray, radius: float | np.ndarray
) -> np.ndarray:
    scaled = (points - centre) / radius
    return np.exp(-0.5 * np.einsum("...i,...i->...", scaled, scaled))


def merge_meshes(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    offsets = np.cumsum([0] + [len(part.vertices) for part in parts])
    faces = [part.faces + offset for part, offset in zip(parts, offsets, strict=False)]
    return Mesh(np.vstack([part.vertices for part in parts]), np.vstack(faces))


def fit_sphere(points: np.ndarray) -> tuple[np.ndarray, float]:
    design = np.column_stack([2 * points, np.ones(len(points))])
    *centre, rest = np.linalg.lstsq(design, (points**2).sum(axis=1), rcond=None)[0]
    return np.array(centre), float(np.sqrt(rest + np.dot(centre, centre)))


def extract_mesh(mask: np.ndarray, voxel_mm: np.ndarray) -> Mesh:
    smoothed = ndimage.gaussian_filter(np.pad(mask, 3).astype(np.float32), (1.0, 1.0, 0.6))
    step = 1.5 / voxel_mm
    vertices, faces, *_ = marching_cubes(
        ndimage.affine_transform(
            smoothed, step, output_shape=(smoothed.shape / step).astype(int), order=1
        ),
        0.45,
    )
    return Mesh(vertices * 1.5 - 3 * voxel_mm, faces).repair_surface().smooth_surface(12)
