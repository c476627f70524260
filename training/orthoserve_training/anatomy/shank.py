"""The bones below the knee, as a left leg's.

The plateau is level and centred on the origin, and the plafond is level and straight below it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from orthoserve_training.anatomy.mesh import (
    Mesh,
    compute_gaussian,
    compute_smoothstep,
    merge_meshes,
    normalise_vectors,
)
from orthoserve_training.simulation.shapes import build_rotation

TORSION_DEG = 15
MIN_SPINE_HEIGHT_MM = 6


@dataclass(frozen=True)
class Shank:
    subject: str
    mesh: Mesh
    """Tibia, fibula and foot."""
    cortex_mm: np.ndarray
    plateau: np.ndarray
    plafond: np.ndarray
    dome: np.ndarray
    """`plateau`, `plafond` and `dome` are per vertex: 1 on the joint surface, fading to 0."""
    vault: np.ndarray
    """Per vertex: whether it lies on the plafond's mid-coronal section, over the talus."""
    is_foot: np.ndarray
    spine: np.ndarray
    width: float
    length: float


def prepare_shank(
    subject: str, bones: dict[str, Mesh], across: np.ndarray, is_supine: bool = True
) -> Shank:
    """Return `bones` in the shank's frame, with their joint surfaces found.

    `across` is the knee's direction from medial to lateral. Unless `is_supine`, the foot is a
    donor's that already stands flat.
    """
    parts = {name: bones[name] for name in ("tibia", "fibula", "talus", "foot") if name in bones}
    mesh = merge_meshes(parts.values())
    part = np.repeat(list(parts), [len(bone.vertices) for bone in parts.values()])
    tibia, is_foot = part == "tibia", np.isin(part, ("talus", "foot"))
    vertices = mesh.vertices
    y = vertices[tibia, 1]
    top, bottom = (
        _compute_box_centre(vertices[tibia][end]) for end in (y < y.min() + 18, y > y.max() - 28)
    )
    down = normalise_vectors(bottom - top)
    across = normalise_vectors(across - down * (across @ down))
    axes = np.array([across, down, np.cross(across, down)])
    vertices, normals = (vertices - top) @ axes.T, mesh.normals @ axes.T
    x, y, z = vertices.T
    length = float(np.linalg.norm(bottom - top))

    plateau = tibia & (y < 8) & (mesh.diffuse_values(normals[:, 1], 6) < -0.72)
    over_talus = cKDTree(vertices[is_foot]).query(vertices, distance_upper_bound=7)[0] < 7
    lowest = tibia & over_talus & (mesh.diffuse_values(normals[:, 1], 4) > 0.85)
    plafond = mesh.find_largest_component(lowest & (y < np.quantile(y[lowest], 0.2) + 5))
    ankle, knee = _compute_box_centre(vertices[plafond]), _compute_box_centre(vertices[plateau])
    ankle[1] = np.quantile(y[plafond], 0.2)
    near_ankle = np.linalg.norm(vertices - ankle, axis=1) < 26
    dome = is_foot & near_ankle & (normals[:, 1] < -0.75) & (y < ankle[1] + 14)

    half_width = np.ptp(x[plateau]) / 2
    floors = [
        np.median(y[plateau & (abs(x - knee[0] - s * 0.65 * half_width) < 5)]) for s in (-1, 1)
    ]
    knee[1] = np.mean(floors)
    vault = plafond & (abs(z - ankle[2]) < 6) & (abs(x - ankle[0]) < 10)
    knee_slope, ankle_slope = (
        np.diff(floors)[0] / (1.3 * half_width),
        np.polyfit(x[vault], y[vault], 1)[0],
    )
    along = np.clip((y - knee[1]) / (ankle[1] - knee[1]), 0, 1)
    vertices = vertices - knee - np.outer(along, (ankle - knee) * [1, 0, 1])
    vertices[:, 1] -= vertices[:, 0] * (knee_slope * (1 - along) + ankle_slope * along)

    length = ankle[1] - knee[1]
    vertices = _normalise_torsion(vertices, length, is_foot)
    if is_supine:
        vertices[is_foot] = _dorsiflex_foot(vertices[is_foot], length)
    vertices[tibia] = _restore_eminence(vertices[tibia], half_width)
    x, y, z = vertices.T
    # The dense line that a reader sees is the top of the vault, not its front and back lips.
    plafond &= (abs(z) < 9) & (x < x[dome & (abs(z) < 9)].max() + 1)
    vault = plafond & (abs(z) < 4)
    vault &= (x > x[vault].min() + 1.5) & (x < x[vault].max() - 4.5)
    if not is_supine:
        # A donor's talus must lie under this plafond, as the tibia's own did.
        crown = x[dome & (abs(z) < 7) & (y < np.median(y[dome & (abs(z) < 7)]) + 2)]
        scale = np.clip((np.ptp(x[vault]) + 5) / np.ptp(crown), 0.8, 1.05)
        centres = [(part.min() + part.max()) / 2 for part in (crown, x[vault])]
        x[is_foot] = (x[is_foot] - centres[0]) * scale + centres[1]
    eminence = vertices[tibia & (abs(x) < 0.4 * half_width) & (y < 5)]
    spine = _compute_box_centre(eminence[eminence[:, 1] < 0.45 * eminence[:, 1].min()])

    def smooth_mask(joint: np.ndarray) -> np.ndarray:
        return compute_smoothstep(mesh.diffuse_values(joint.astype(float), 3), 0.25, 0.7)

    return Shank(
        subject,
        mesh.replace_vertices(vertices),
        _compute_cortex_thickness(mesh.replace_vertices(vertices), length, is_foot),
        plateau=smooth_mask(plateau),
        plafond=smooth_mask(plafond),
        dome=smooth_mask(dome),
        vault=vault,
        is_foot=is_foot,
        spine=spine,
        width=0.95 * np.ptp(x[tibia & (y < 8)]),
        length=length,
    )


def _normalise_torsion(vertices: np.ndarray, length: float, is_foot: np.ndarray) -> np.ndarray:
    """Return `vertices` with the shaft twisted until the malleoli lie at `TORSION_DEG`."""
    malleoli = vertices[~is_foot & (abs(vertices[:, 1] - length - 5) < 3)]
    x, _, z = np.subtract(*(malleoli[s * malleoli[:, 0] > 15].mean(axis=0) for s in (1, -1)))
    twisted = vertices @ build_rotation("y", np.degrees(np.arctan2(z, x)) - TORSION_DEG)
    return vertices + compute_smoothstep(vertices[:, 1], 50, length - 50)[:, None] * (
        twisted - vertices
    )


def _dorsiflex_foot(foot: np.ndarray, length: float) -> np.ndarray:
    """Return the vertices of a relaxed `foot`, rotated about the ankle until it is flat."""
    hinge = np.array([0, length + 20, 0])
    poses = [(foot - hinge) @ build_rotation("x", -degrees) + hinge for degrees in range(0, 45, 3)]
    return min(poses, key=lambda pose: pose[:, 1].max())


def _restore_eminence(tibia: np.ndarray, half_width: float) -> np.ndarray:
    """Return the vertices of `tibia` with its two spines at least `MIN_SPINE_HEIGHT_MM` high.

    Segmentation of thick MRI slices flattens them.
    """
    tibia = tibia.copy()
    is_top = compute_smoothstep(tibia[:, 1], 12, 4)
    for x in (-0.19 * half_width, 0.13 * half_width):
        weights = is_top * compute_gaussian(tibia[:, ::2], np.array([x, 3]), np.array([3.6, 6]))
        height = -tibia[weights > 0.6, 1].min()
        tibia[:, 1] -= weights * max(MIN_SPINE_HEIGHT_MM - height, 0)
    return tibia


def _compute_box_centre(points: np.ndarray) -> np.ndarray:
    return (points.min(axis=0) + points.max(axis=0)) / 2


def _compute_cortex_thickness(mesh: Mesh, length: float, is_foot: np.ndarray) -> np.ndarray:
    x, y, z = mesh.vertices.T
    shaft = (
        compute_smoothstep(y, 15, 0.38 * length)
        * compute_smoothstep(y, length - 15, 0.65 * length)
        * ~is_foot
    )
    # Some files hold the tibia and the fibula as one mesh, so position identifies the fibula.
    levels = np.arange(0, length, 10.0)
    rings = [mesh.vertices[(abs(y - level) < 8) & ~is_foot] for level in levels]
    tibial = [ring[ring[:, 0] < ring[:, 0].min() + 20].mean(axis=0) for ring in rings]
    axis_x, _, axis_z = (np.interp(y, levels, column) for column in np.transpose(tibial))
    is_fibula = (x > axis_x + 12) & (np.hypot(x - axis_x, z - axis_z) > 25)
    return 0.65 + shaft * np.where(is_fibula, 2.4, 4.6)
