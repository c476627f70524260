"""A pelvis in its neutral pose, with the features that rendering and labels need."""

from dataclasses import dataclass, replace

import numpy as np

from orthoserve_training.anatomy.mesh import (
    MIRROR,
    Mesh,
    compute_gaussian,
    compute_smoothstep,
    fit_sphere,
    normalise_vectors,
)
from orthoserve_training.anatomy.sources import PointCloud, Subject

# The direction of the fossa from the centre of a left socket.
FOSSA = normalise_vectors(np.array([-0.86, -0.35, 0.35]))


@dataclass(frozen=True)
class Socket:
    centre: np.ndarray
    radius: float
    lunate: np.ndarray
    """Per vertex of the pelvis: 1 on the joint surface, fading to 0 at its edge."""
    notch: np.ndarray
    """Per vertex: proximity, 0 to 1, to the fossa's lower lip, which casts the teardrop's tip."""


@dataclass(frozen=True)
class Pelvis:
    """The anterior pelvic plane is upright, and the origin is midway between the sockets."""

    subject: str
    mesh: Mesh
    cortex_mm: np.ndarray
    sockets: dict[int, Socket]
    """By the sign of x: -1 is the patient's right."""
    voxels: dict[str, PointCloud]


def prepare_pelvis(subject: Subject) -> Pelvis:
    mesh = subject.bones["pelvis"]
    origin, axes, half_width = compute_neutral_frame(mesh)
    mesh = mesh.replace_vertices((mesh.vertices - origin) @ axes.T)
    mirrored = _fit_left_socket(mesh.mirror_x(), half_width)
    sockets = {
        -1: replace(mirrored, centre=mirrored.centre * MIRROR),
        1: _fit_left_socket(mesh, half_width),
    }
    voxels = {
        part: PointCloud(((cloud.points - origin) @ axes.T).astype(np.float32), cloud.density)
        for part, cloud in subject.voxels.items()
    }
    return Pelvis(
        subject.name, mesh, _compute_cortex_thickness(mesh, sockets[1].centre), sockets, voxels
    )


def compute_neutral_frame(mesh: Mesh) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sockets' midpoint, the axes, and the left socket's position in that frame."""
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    middle = (low + high) / 2
    estimate = np.array([middle[0], high[1] - 70, middle[2] - 10])
    right, left = (
        mesh.find_sphere_centre(estimate + [side * 88, 0, 0], concave=True) for side in (-1, 1)
    )
    origin = (right + left) / 2
    axes = _fit_anterior_plane(mesh.vertices - origin, normalise_vectors(left - right))
    return origin, axes, np.array([np.linalg.norm(left - origin), 0, 0])


def find_plane_landmarks(vertices: np.ndarray) -> np.ndarray:
    """Return the right and left anterior superior iliac spine, then the two pubic tubercles."""
    x, y, z = vertices.T
    regions = [(x * side > 60) & (y < -35) for side in (-1, 1)]
    regions += [(x * side > 0) & (abs(x) < 40) & (y > -25) for side in (-1, 1)]
    return np.array([vertices[region][z[region].argmin()] for region in regions])


def compute_neutral_axes(landmarks: np.ndarray) -> np.ndarray:
    """Return the axes of `landmarks`, as columns. They can be a degree off the socket line."""
    right, left, *tubercles = landmarks
    across = normalise_vectors(left - right)
    back = normalise_vectors(np.cross(across, np.mean(tubercles, axis=0) - right))
    return np.array([across, np.cross(back, across), back]).T


def _fit_anterior_plane(vertices: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Return the axes, rotated about `across`, in which the iliac spines and pubis share one z."""
    back = normalise_vectors(np.array([0, 0, 1.0]) - across * across[2])
    for _ in range(8):
        axes = np.array([across, np.cross(back, across), back])
        x, y, z = (vertices @ axes.T).T
        regions = ((x < -60) & (y < -35), (x > 60) & (y < -35), (abs(x) < 40) & (y > -25))
        right, left, pubis = (vertices[region][z[region].argmin()] for region in regions)
        back = normalise_vectors(np.cross(across, pubis - (right + left) / 2))
    return axes


def _fit_left_socket(mesh: Mesh, centre: np.ndarray) -> Socket:
    radius, tolerance = 27.0, 8.0
    for _ in range(10):
        offset = mesh.vertices - centre
        depth, direction = np.linalg.norm(offset, axis=1) - radius, normalise_vectors(offset)
        facing = -np.sum(direction * mesh.normals, axis=1)
        bearing = (abs(depth) < tolerance) & (facing > 0.88) & (direction @ FOSSA < 0.72)
        centre, radius = fit_sphere(mesh.vertices[bearing])
        tolerance = max(tolerance * 0.7, 1.5)
    outside_fossa = (direction @ FOSSA < 0.78) | (depth < 2.5) & (direction @ FOSSA < 0.9)
    joint = mesh.find_largest_component((depth < 4) & (facing > 0.74) & outside_fossa)
    lunate = compute_smoothstep(mesh.diffuse_values(joint.astype(float), 3), 0.25, 0.65)
    return Socket(centre, radius, lunate, _compute_notch_weights(offset / radius, mesh.normals))


def _compute_notch_weights(offset: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Return per-vertex weights at the top of the fossa's lip. `offset` is in socket radii."""
    x, y, z = offset.T
    underside = (x < -0.55) & (x > -1.65) & (y > 0.1) & (y < 1.5) & (normals[:, 1] > 0.75)
    lip = underside & (z > -0.45) & (z < 0.3)
    slab = np.round(z / 0.1)
    bottoms = [np.flatnonzero(lip & (slab == s)) for s in np.unique(slab[lip])]
    lowest = np.array([index[y[index].argmax()] for index in bottoms])
    saddle = offset[lowest[y[lowest].argmin()]]
    return compute_gaussian(offset, saddle - [0.03, 0, 0], np.array([0.13, 0.22, 0.28]))


def _compute_cortex_thickness(mesh: Mesh, socket: np.ndarray) -> np.ndarray:
    """Return millimetres per vertex: thin over the wings, thick along the brim and the socket."""
    folded = np.column_stack([abs(mesh.vertices[:, 0]), mesh.vertices[:, 1:]]) - socket
    inward = compute_smoothstep(mesh.normals[:, 0] * np.sign(mesh.vertices[:, 0]), 0.2, -0.6)
    return (
        0.8
        + 2.0 * compute_gaussian(folded, np.array([-25, -42, 42]), 20.0)
        + 1.2 * compute_gaussian(folded, np.array([-32, -15, -5]), 28.0) * inward
        + 0.8 * compute_gaussian(folded, np.array([-28, 12, 0]), 14.0)
        + 0.7 * compute_gaussian(folded, np.array([-45, 8, -25]), 16.0)
        + 0.7 * compute_gaussian(folded, np.array([8, -55, 5]), 18.0)
    )
