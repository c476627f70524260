"""The lumbar spine and the soft tissue around a pelvis."""

import cv2
import numpy as np

from orthoserve_training.anatomy.mesh import Mesh, merge_meshes
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.shapes import build_ellipsoid, build_tube


def build_lumbar_spine(rng: np.random.Generator, base: np.ndarray) -> tuple[Mesh, Mesh]:
    """Return the outer and the inner surface of seven vertebrae above `base`."""
    outer: list[Mesh] = []
    inner: list[Mesh] = []
    slope, width, pitch = rng.normal(0, 0.08), rng.uniform(20, 26), rng.uniform(32, 38)
    for level in range(7):
        centre = base + np.array([slope * level**1.5 * 12, -pitch * (level + 0.4), -15])
        half = np.array([0, pitch * 0.38, 0])
        for wall, parts in ((0.0, outer), (1.2, inner)):
            path = centre + np.outer([-1, 0, 1], half - [0, wall, 0])
            parts.append(
                build_tube(path, np.array([1, 0.86, 1]) * (width - level * 0.7) - wall, 0.75)
            )
            parts.append(build_ellipsoid(centre + [0, 12, 40], (4 - wall, 11 - wall, 16)))
            for side in (-1, 1):
                parts.append(
                    build_ellipsoid(centre + [side * 16, -5, 25], (5 - wall, 7 - wall, 14))
                )
                parts.append(
                    build_ellipsoid(centre + [side * 32, -3, 28], (13 - wall, 5 - wall, 3))
                )
    return merge_meshes(outer), merge_meshes(inner)


def project_soft_tissue(rng: np.random.Generator, camera: Camera, limbs: np.ndarray) -> np.ndarray:
    """Return the soft tissue's thickness in millimetres. `limbs` holds joint centres."""
    build, hips = rng.uniform(0.85, 1.3), limbs[:, 0]
    middle, half_width = hips.mean(axis=0), np.linalg.norm(hips[1] - hips[0]) / 2
    levels = middle + np.outer([-420, -200, -120, -30, 25, 55, 72], [0, 1, 0])
    waist = rng.uniform(1.35, 1.9)
    girth = np.array([waist + 0.1, waist, 1.75, 1.9, 1.75, 1.2, 0.3]) * half_width * build
    solids = [build_tube(levels, girth, depth=rng.uniform(0.55, 0.8))]
    for hip, knee, *ankle in limbs:
        outward = np.sign(hip[0] - middle[0]) * np.array([half_width * (build - 0.9) * 0.8, 0, 0])
        path = (
            hip
            + np.outer([-0.2, 0, 0.2, 0.55, 1], knee - hip)
            + np.outer([0, 1, 1, 0.7, 0], outward)
        )
        radii = np.array([0.5, 0.92, 0.95, 0.78, 0.55]) * half_width * build
        if ankle:
            calf = knee + np.outer([0.12, 0.3, 0.5, 0.8, 1, 1.2], ankle[0] - knee)
            calf[:3, 0] -= np.sign(hip[0] - middle[0]) * rng.uniform(-3, 10)
            girths = np.array([52, 58, 52, 36, 38, 42]) * build ** np.array(
                [1, 1, 1, 0.6, 0.3, 0.3]
            )
            path, radii = np.vstack([path, calf]), np.append(radii[:-1], [54 * build**0.7, *girths])
        solids.append(build_tube(path, radii))
    layers = np.array([camera.project_thickness(solid.vertices, solid.faces) for solid in solids])
    body = (np.maximum(layers, 0) ** 3).sum(axis=0) ** (1 / 3)
    folds = []
    if rng.random() < 0.5:
        folds.append(build_ellipsoid(middle + [rng.normal(0, 8), 85, -60], (27, 36, 22)))
        folds.append(build_ellipsoid(middle + [rng.normal(0, 15), 70, -80], (13, 35, 14)))
    if rng.random() < 0.4:
        apron = middle + [0, rng.uniform(-150, -50), -90]
        folds.append(build_ellipsoid(apron, (half_width * 2 * build, 110, rng.uniform(10, 45))))
    for fold in folds:
        body += camera.project_thickness(fold.vertices, fold.faces)
    return cv2.GaussianBlur(body, (0, 0), 0.7)
