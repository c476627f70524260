"""A femur in a left frame: head centre at the origin, knee below it, posterior condyles level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from orthoserve_training.anatomy.mesh import (
    Mesh,
    compute_gaussian,
    compute_smoothstep,
    fit_sphere,
    normalise_vectors,
)

TYPICAL_LENGTH_MM = 440


@dataclass(frozen=True)
class Femur:
    subject: str
    mesh: Mesh
    cortex_mm: np.ndarray
    head_radius: float
    neck_centre: np.ndarray
    """The middle of the neck at its narrowest."""

    @property
    def version(self) -> float:
        """The anteversion of the neck relative to the condyles, in degrees."""
        return float(np.degrees(np.arctan2(self.neck_centre[2], self.neck_centre[0])))

    @cached_property
    def lesser_trochanter(self) -> np.ndarray:
        """The indices of its vertices, the apex first.

        The apex is the posteromedial vertex that stands farthest out from the surface around it.
        """
        vertices, radius = self.mesh.vertices, self.head_radius
        angle = np.radians(self.version)
        medial = -np.array([np.cos(angle), 0, np.sin(angle)])
        posteromedial = normalise_vectors(medial + [-np.sin(angle), 0, np.cos(angle)])
        level = vertices[:, 1] / radius
        candidates = np.flatnonzero(
            (level > 1.8) & (level < 3.3) & (self.mesh.normals @ posteromedial > 0.6)
        )
        tree = cKDTree(vertices)
        neighbours = tree.query_ball_point(vertices[candidates], 0.65 * radius)
        relief = vertices[candidates] - [vertices[around].mean(axis=0) for around in neighbours]
        prominence = np.sum(relief * self.mesh.normals[candidates], axis=1)
        weights = np.exp((prominence - prominence.max()) / 0.45)
        distances, indices = tree.query(weights @ vertices[candidates] / weights.sum(), 200)
        return indices[distances < distances[0] + 0.45 * radius]


def compute_femur_frame(
    mesh: Mesh, has_condyles: bool = True
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the head's centre, the axes and the head's radius of an upright left femur, `mesh`."""
    vertices = mesh.vertices
    top = vertices[vertices[:, 1] < vertices[:, 1].min() + 45]
    centre = mesh.find_sphere_centre(top[top[:, 0].argmin()] + [22, 0, 0], concave=False)
    radius, tolerance = 23.0, 7.0
    for _ in range(8):
        offset = vertices - centre
        facing = np.sum(normalise_vectors(offset) * mesh.normals, axis=1)
        on_head = (abs(np.linalg.norm(offset, axis=1) - radius) < tolerance) & (facing > 0.95)
        centre, radius = fit_sphere(vertices[on_head])
        tolerance = max(tolerance * 0.6, 1.0)
    knee = vertices[vertices[:, 1] > vertices[:, 1].max() - 50] - centre
    middle = (knee.min(axis=0) + knee.max(axis=0)) / 2
    down = normalise_vectors(middle)
    back = normalise_vectors(np.array([0, 0, 1.0]) - down * down[2])
    for _ in range(5 if has_condyles else 0):
        across = np.cross(down, back)
        halves = (knee[knee @ across < -8], knee[knee @ across > 8])
        medial, lateral = (half[(half @ back).argmax()] for half in halves)
        back = normalise_vectors(np.cross(lateral - medial, down))
    return centre, np.array([np.cross(down, back), down, back]), radius


def extend_shaft(mesh: Mesh) -> Mesh:
    """Return a proximal femur with its lowest 30 mm stretched along the shaft to knee level."""
    y = mesh.vertices[:, 1]
    upper, lower = (mesh.vertices[abs(y.max() - y - height) < 3] for height in (40, 10))
    along = (lower.min(axis=0) + lower.max(axis=0)) - (upper.min(axis=0) + upper.max(axis=0))
    fraction = np.clip((y - y.max()) / 30 + 1, 0, 1) ** 3
    extension = normalise_vectors(along) * (TYPICAL_LENGTH_MM - np.ptp(y))
    return mesh.replace_vertices(mesh.vertices + np.outer(fraction, extension))


def prepare_femur(subject: str, mesh: Mesh, has_condyles: bool = True) -> Femur:
    centre, axes, radius = compute_femur_frame(mesh, has_condyles)
    mesh = mesh.replace_vertices((mesh.vertices - centre) @ axes.T)
    distance = np.linalg.norm(mesh.vertices, axis=1) / radius
    ring = mesh.vertices[(distance > 1.22) & (distance < 1.32)]
    neck_centre = (ring.min(axis=0) + ring.max(axis=0)) / 2
    return Femur(
        subject, mesh, _compute_cortex_thickness(mesh, radius, neck_centre), radius, neck_centre
    )


def _compute_cortex_thickness(mesh: Mesh, radius: float, neck_centre: np.ndarray) -> np.ndarray:
    """Return millimetres per vertex: thin over the head and condyles, thick in calcar and shaft."""
    y, length = mesh.vertices[:, 1], mesh.vertices[:, 1].max()
    shaft = compute_smoothstep(y, 1.7 * radius, 5 * radius) * compute_smoothstep(
        y, length - 45, length * 0.55
    )
    medial = compute_smoothstep(
        mesh.normals @ normalise_vectors(np.array([-1.0, 0.6, -0.2])), 0.2, 0.9
    )
    calcar = medial * compute_gaussian(mesh.vertices, neck_centre + [2, 26, 0], 15.0)
    beyond_head = compute_smoothstep(np.linalg.norm(mesh.vertices, axis=1), radius + 1, radius + 10)
    return 0.55 + beyond_head * (0.25 + 3.2 * calcar + 6.2 * shaft)
