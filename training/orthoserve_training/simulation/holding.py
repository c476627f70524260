"""What a radiographer adds to a child's image: a lead shield, and hands that hold the child."""

import cv2
import numpy as np

from orthoserve_training.anatomy.mesh import Mesh, merge_meshes
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.shapes import build_rotation, build_tube

FINGER_JOINTS_MM = np.array([-70, 0, 42, 68, 86])
"""From the wrist to the fingertip."""


def sample_shield_contour(rng: np.random.Generator) -> np.ndarray:
    """Return a girl's or a boy's shield, often misplaced, in millimetres from the symphysis."""
    is_girl = rng.random() < 0.5
    angle = np.linspace(0, 2 * np.pi, 40 if rng.random() < 0.7 else 4)[:-1] + np.pi / 2
    contour = np.column_stack([np.cos(angle) * (1 - 0.4 * np.sin(angle)), np.sin(angle)])
    contour = contour * rng.uniform(28, 52, 2) * [1, 1 if is_girl else -1]
    return contour + rng.normal([0, -58 if is_girl else 75], 9)


def project_hand(
    camera: Camera, knuckles: np.ndarray, size: float, rng: np.random.Generator
) -> np.ndarray:
    """Return the projection of an adult's left hand, in millimetres of dense bone.

    `size` is its scale relative to the skeleton, which is rendered at an adult's size.
    """
    bones: list[Mesh] = []
    soft_tissue: list[Mesh] = []
    transform = size * build_rotation("z", rng.normal(180, 25))
    for finger in range(4):
        spread = (finger - 1.5) * (17 + rng.uniform(0.02, 0.1) * FINGER_JOINTS_MM)
        joints = np.column_stack([FINGER_JOINTS_MM, spread, np.zeros(5)]) @ transform + knuckles
        soft_tissue.append(build_tube(joints, size * np.array([10, 10, 9, 8, 5])))
        for start, end in zip(joints, joints[1:], strict=False):
            path = start + np.outer([0.03, 0.2, 0.7, 0.97], end - start)
            bones.append(build_tube(path, size * np.array([6, 4, 3.3, 5])))
    bone, skin = (
        camera.project_thickness(m.vertices, m.faces)
        for m in (merge_meshes(bones), merge_meshes(soft_tissue))
    )
    return cv2.GaussianBlur(abs(bone) * rng.uniform(0.15, 0.4) + abs(skin) * 0.08, (0, 0), 1)
