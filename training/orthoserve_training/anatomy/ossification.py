"""The part of an adult's pelvis that would already be bone at a given age."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree
from skimage.measure import marching_cubes

from orthoserve_training.anatomy.mesh import Mesh, compute_gaussian, compute_smoothstep
from orthoserve_training.anatomy.pelvis import Pelvis
from orthoserve_training.simulation.camera import Camera

VOXEL_MM = 2.0


def compute_immaturity(years: float) -> float:
    """Return 1 at six months and 0 at maturity. Bone replaces cartilage fastest at first."""
    return float(np.clip(1 - np.log(years + 0.5) / np.log(14.5), 0, 1))


def voxelise(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Return the fraction of each (x, y, z) voxel inside `mesh`, and the first voxel's centre."""
    low = mesh.vertices.min(axis=0) - 6 * VOXEL_MM
    columns, rows, slabs = ((mesh.vertices.max(axis=0) - low) / VOXEL_MM + 7).astype(int)
    parallel = Camera((low[0], low[1]), (rows, columns), VOXEL_MM, distance=1e9)
    before = [
        parallel.project_thickness(np.minimum(mesh.vertices, [np.inf, np.inf, depth]), mesh.faces).T
        for depth in low[2] + VOXEL_MM * (np.arange(slabs + 1) - 0.5)
    ]
    return np.clip(np.diff(np.stack(before, axis=-1)) / VOXEL_MM, 0, 1), low


def ossify_pelvis(
    pelvis: Pelvis, voxels: tuple[np.ndarray, np.ndarray], immaturity: float
) -> Pelvis:
    """Return the bony part of `pelvis`, at the adult's size. `lunate` marks the bony roof."""
    inside, low = voxels
    # A child's wings are thick for their size, and its edges round.
    field = np.minimum(
        ndimage.gaussian_filter(inside, 0.7 + 0.5 * immaturity) * (1.35 + 0.5 * immaturity), 1
    )
    near = field > 0.02
    points = np.argwhere(near) * VOXEL_MM + low
    field[near] *= 1 - _compute_cartilage_mask(points, pelvis, immaturity)
    field = ndimage.gaussian_filter(field, 0.5 + 0.7 * immaturity)
    vertices, faces, *_ = marching_cubes(field, 0.5)
    mesh = Mesh(vertices * VOXEL_MM + low, faces.astype(np.int64)).orient_faces()
    nearest = cKDTree(pelvis.mesh.vertices[::3]).query(mesh.vertices)[1]
    sockets = {}
    for side, socket in pelvis.sockets.items():
        offset = (mesh.vertices - socket.centre) / socket.radius * [side, 1, 1]
        roof = compute_smoothstep(mesh.normals[:, 1], 0.45, 0.8) * compute_smoothstep(
            offset[:, 1], -0.35, -0.5
        )
        roof *= compute_smoothstep(np.linalg.norm(offset * [1, 1, 0.7], axis=1), 1.65, 1.45)
        sockets[side] = replace(socket, lunate=roof, notch=socket.notch[::3][nearest])
    cortex = (0.3 + 0.65 * pelvis.cortex_mm[::3][nearest]) * (1 - 0.65 * immaturity**0.7)
    return Pelvis(pelvis.subject, mesh, cortex, sockets, {})


def _compute_cartilage_mask(points: np.ndarray, pelvis: Pelvis, immaturity: float) -> np.ndarray:
    """Return 1 for `points` in the cartilage around the sockets and between the bones."""
    right, left = pelvis.sockets[-1], pelvis.sockets[1]
    is_left = points[:, :1] > 0
    folded = np.column_stack([abs(points[:, 0]), points[:, 1:]])
    centre = np.where(is_left, left.centre, right.centre * [-1, 1, 1])
    x, y, z = ((folded - centre) / np.where(is_left, left.radius, right.radius)).T
    across, level, depth = folded.T
    soft, lowest = immaturity**0.7, level[across > 20].max()

    def mask_below(distance: np.ndarray, limit: float, edge: float = 0.05) -> np.ndarray:
        return compute_smoothstep(distance, limit + edge, limit - edge)

    cavity = np.sqrt(
        ((x - 0.5 * soft) / (1 + 0.15 * soft)) ** 2
        + ((y + 0.05 * soft) / (1.02 + 0.02 * soft)) ** 2
        + (z / (1 + 1.7 * soft)) ** 2
    )
    ramus = (across < left.centre[0] * 0.55) & (level > lowest - 38)
    front = level[(across < 12) & (depth < 10) & (level > -25)]
    parts = [
        mask_below(cavity, 1),
        # The tri-radiate cartilage: under the ilium, and between pubis and ischium.
        mask_below(
            abs(y + 0.45 - 0.1 * z), 0.03 + 0.1 * immaturity + 0.25 * immaturity * (x + 1) ** 2
        )
        * mask_below(np.hypot(x + 0.6, z * 0.55), 1.25),
        mask_below(abs(z + 0.35), 0.3 * immaturity) * (y > -0.4) * (y < 0.9) * (x > -1.7),
        # An infant's ischium ends in a dome, and the pubis is a thin bar.
        mask_below(-np.hypot((x + 0.9) / (1.25 - 0.65 * soft), (y - 0.3) / 0.62), -1, 0.1)
        * ((y > -0.45) & (y < 0.3) & (x > -2) & (z > -0.35) & (z < 1.8))
        * compute_smoothstep(np.array(immaturity), 0.15, 0.5),
        0.4 * immaturity * ((depth < 5) & (x < -1.5) & (y > -0.3)),
        # The ischium's outer wall and its tuberosity.
        mask_below(-x, 0.3 - 1.0 * (1 - soft) + 0.12 * (y - 0.8) ** 2 * (y > 0.8)) * (y > -0.2),
        mask_below(lowest - level, 9 * immaturity, 2),
        mask_below(abs(across - left.centre[0] * 0.3), 22 * immaturity - 6, 2) * ramus,
        mask_below(across, 3.5 + 9 * immaturity, 1.5) * (depth < 15) * (level > front.min() - 25),
        # The sacrum is still separate vertebrae, with wide joints beside it.
        mask_below(abs((level + 0.45 * depth) % 26 - 13), 0.8 + 2.6 * immaturity, 1)
        * mask_below(across, 22 + 14 * immaturity, 4)
        * (depth > 20),
        mask_below(abs(across - 56 + 0.3 * (depth - 45)), 0.5 + 3 * immaturity, 1)
        * (depth > 30)
        * (level < -25),
        # The front of the wing and its spines ossify last.
        mask_below(depth - depth[level < -35].min(), 9 * immaturity, 3) * (level < -35),
        compute_gaussian(np.column_stack([x, y, z]), np.array([0.6, -1.5, -1.2]), 0.35)
        * immaturity,
    ]
    return np.max(parts, axis=0)
