"""Tibias that were published without a foot, completed with the foot of another skeleton."""

import json
from pathlib import Path

import numpy as np
import trimesh
from scipy import ndimage
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from orthoserve_training.anatomy.mesh import Mesh, extract_mesh, merge_meshes, normalise_vectors
from orthoserve_training.anatomy.shank import TORSION_DEG, Shank, prepare_shank
from orthoserve_training.anatomy.sources import LPS
from orthoserve_training.simulation.shapes import build_rotation

SPLIT_CYCLE = ("train", "train", "validation", "train", "train", "test")
"""The splits of consecutive files."""
CONDYLE_AXIS_DEG = {"keast": 10, "imperial": 27}
"""The angle from the line through the published condyle landmarks to the knee's frontal plane."""
MIN_SOLID_THICKNESS_MM = 4
"""A tibia whose volume per surface area is less than this is hollow."""
MORTISE_HEIGHT_MM = 22
"""The length of shaft above the plafond that the rigid registration uses."""
CONTACT_MM = 7
"""The maximum distance of an articular vertex from the opposite bone."""
DEFORMATION_SIGMAS_MM = (9, 6, 4)

_prepared: dict[Path, Shank] = {}


def list_tibia_paths(data: Path, split: str) -> list[Path]:
    """Return the mesh files under `data` that belong to `split`."""
    paths = sorted(data.glob("bones/tibias/*/*.npz"))
    return [path for i, path in enumerate(paths) if SPLIT_CYCLE[i % len(SPLIT_CYCLE)] == split]


def get_shank(shanks: list[Shank], paths: list[Path], index: int) -> Shank:
    """Return one of `shanks` or, for an `index` past those, one of `paths`, prepared once."""
    if index < len(shanks):
        return shanks[index]
    path = paths[index - len(shanks)]
    if path not in _prepared:
        _prepared[path] = prepare_tibia(path, shanks[index % len(shanks)])
    return _prepared[path]


def prepare_tibia(path: Path, donor: Shank) -> Shank:
    """Return the right tibia and fibula in `path` as a left shank with the foot of `donor`."""
    with np.load(path) as stored:
        names = [key.removesuffix(".faces") for key in stored if key.endswith(".faces")]
        meshes = {
            name.partition("_")[0]: Mesh(
                stored[f"{name}.vertices"] @ LPS.T, stored[f"{name}.faces"].astype(np.int64)
            )
            for name in names
        }
    bones = {
        name: _refine_surface(mesh.mirror_x().repair_surface()) for name, mesh in meshes.items()
    }
    landmarks = json.loads(path.with_name("landmarks.json").read_text())[path.stem]
    condyles, malleoli = (
        np.array([landmarks[name] for name in pair]) @ LPS.T * [-1, 1, 1]
        for pair in (("LC", "MC"), ("LM", "MM"))
    )
    foot = _fit_foot(donor, merge_meshes(bones.values()), condyles.mean(axis=0), malleoli)
    across = (condyles[0] - condyles[1]) @ build_rotation("y", CONDYLE_AXIS_DEG[path.parent.name])
    return prepare_shank(path.stem, bones | {"foot": foot}, across, is_supine=False)


def _refine_surface(mesh: Mesh) -> Mesh:
    """Return a finer mesh of the outer surface. Half of the CT meshes line the marrow too."""
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    if solid.volume / solid.area > MIN_SOLID_THICKNESS_MM or len(mesh.vertices) < 2000:
        return mesh.subdivide_faces()
    origin = mesh.vertices.min(axis=0) - 6
    points = trimesh.sample.sample_surface(solid, int(3 * solid.area), seed=0)[0]
    mask = np.zeros((np.ptp(mesh.vertices, axis=0) + 13).astype(int), bool)
    mask[tuple((points - origin).round().astype(int).T)] = True
    # Dilation closes the openings that join the inner surface to the outer one.
    labels, _ = ndimage.label(~ndimage.binary_dilation(mask, iterations=3))
    outer = extract_mesh(ndimage.binary_erosion(labels != 1, iterations=3), np.ones(3))
    return outer.replace_vertices(outer.vertices + origin - 0.7 * outer.normals)


def _fit_foot(donor: Shank, target: Mesh, knee: np.ndarray, malleoli: np.ndarray) -> Mesh:
    """Return the foot of `donor`, deformed as its mortise must be to match that of `target`.

    `malleoli` holds the target's lateral and medial malleolus, which start the registration.
    """
    down = normalise_vectors(malleoli.mean(axis=0) - knee)
    across = malleoli[0] - malleoli[1]
    across = normalise_vectors(across - down * (across @ down))
    axes = build_rotation("y", -TORSION_DEG) @ np.array([across, down, np.cross(across, down)])
    vertices = (donor.mesh.vertices - [3, donor.length + 12, 0]) @ axes + malleoli.mean(axis=0)

    is_mortise = ~donor.is_foot & (donor.mesh.vertices[:, 1] > donor.length - MORTISE_HEIGHT_MM)
    mortise = np.flatnonzero(is_mortise)[:: is_mortise.sum() // 1500 + 1]
    nearby = np.linalg.norm(target.vertices - malleoli.mean(axis=0), axis=1) < 70
    surface, tree = target.vertices[nearby], cKDTree(target.vertices[nearby])
    for _ in range(15):
        # Matches in both directions keep the scale from collapsing.
        source = vertices[mortise]
        distal = surface[surface @ down > (source @ down).min()][::2]
        starts = np.vstack([source, source[cKDTree(source).query(distal)[1]]])
        ends = np.vstack([surface[tree.query(source)[1]], distal])
        matrix = trimesh.registration.procrustes(starts, ends, reflection=False, return_cost=False)
        vertices = trimesh.transform_points(vertices, matrix)

    foot = vertices[donor.is_foot]
    contacts = vertices[mortise]
    contacts = contacts[cKDTree(foot).query(contacts)[0] < CONTACT_MM]
    movable = cKDTree(contacts).query(foot)[0] < 3 * DEFORMATION_SIGMAS_MM[0]
    for sigma in DEFORMATION_SIGMAS_MM:
        nearest = tree.query(contacts)[1]
        normals = target.normals[nearby][nearest]
        shifts = normals * np.sum((surface[nearest] - contacts) * normals, axis=1, keepdims=True)
        foot[movable] += _interpolate_shifts(foot[movable], contacts, shifts, sigma)
        contacts += _interpolate_shifts(contacts, contacts, shifts, sigma)
    foot_faces = donor.mesh.faces[donor.is_foot[donor.mesh.faces[:, 0]]]
    return Mesh(foot, foot_faces - np.argmax(donor.is_foot))


def _interpolate_shifts(
    points: np.ndarray, knots: np.ndarray, shifts: np.ndarray, sigma: float
) -> np.ndarray:
    """Return the Gaussian-weighted mean of `shifts` at `points`. It fades far from `knots`."""
    weights = np.exp(-cdist(points, knots, "sqeuclidean") / (2 * sigma**2))
    return weights @ shifts / (weights.sum(axis=1, keepdims=True) + 0.3)
