"""A left femur, posed in its socket or dislocated above it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from orthoserve_training.anatomy.femur import Femur
from orthoserve_training.anatomy.mesh import (
    Mesh,
    compute_gaussian,
    compute_smoothstep,
    normalise_vectors,
)
from orthoserve_training.simulation import growth, hip_labels
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.hip_disease import HipCondition
from orthoserve_training.simulation.shapes import RandomField, build_rotation, generate_noise

SHAFT_LEVELS = (3.8, 5.6)
"""The two shaft points, in head radii below the head's centre."""


@dataclass(frozen=True)
class PosedFemur:
    mesh: Mesh
    normals: np.ndarray
    cortex_mm: np.ndarray
    centre: np.ndarray
    radius: float
    neck: np.ndarray
    canal: np.ndarray
    knee: np.ndarray
    across: np.ndarray
    """The direction of the condyles, from medial to lateral."""
    trochanter_indices: np.ndarray
    """The vertices of the lesser trochanter, its apex first."""
    condition: HipCondition

    def translate_to(self, centre: np.ndarray) -> PosedFemur:
        shift = centre - self.centre
        translated = {name: getattr(self, name) + shift for name in ("neck", "canal", "knee")}
        mesh = self.mesh.replace_vertices(self.mesh.vertices + shift)
        return replace(self, mesh=mesh, centre=centre, **translated)

    def render(
        self,
        camera: Camera,
        spongy: float,
        cortex: float,
        immaturity: float,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return the femur's projection in millimetres of dense bone, and its keypoints."""
        vertices, faces = self.mesh.vertices, self.mesh.faces
        wall = self.cortex_mm * cortex * np.exp(0.12 * RandomField(rng, 110)(vertices))
        outer = camera.project_thickness(vertices, faces)
        inner = camera.project_thickness(vertices - self.normals * wall[:, None], faces)
        centre, neck = camera.project_points(np.array([self.centre, self.neck]))
        radius = (
            self.radius / camera.pixel_mm * camera.distance / (camera.distance + self.centre[2])
        )
        projection = outer - inner * (1 - spongy * 0.75)
        crop, offset = camera.get_neighbourhood(centre, radius)
        projection[crop] += inner[crop] * spongy * self._render_trabeculae(offset, radius, rng)
        if immaturity:
            projection[crop] *= 1 - growth.compute_femoral_cartilage(
                offset, neck - centre, immaturity
            )
        trochanter = camera.project_points(vertices[self.trochanter_indices])
        if self.condition.damage == "replaced":
            apex = (trochanter[0] - centre) / radius
            projection[crop] *= 1 - build_resection_mask(offset, neck - centre, apex, rng)
        shaft = camera.project_points(self.canal)
        return projection, {
            "femoral_head_centre": centre,
            "femoral_head_lateral": centre + [radius, 0],
            "femoral_head_superior": centre - [0, radius],
            "femoral_head_medial": centre - [radius, 0],
            "head_neck_junction": hip_labels.find_head_neck_junction(outer, centre, radius, neck),
            "femoral_neck_centre": neck,
            "lesser_trochanter": hip_labels.find_medial_tip(trochanter, radius),
            "shaft_proximal": shaft[0],
            "shaft_distal": shaft[1],
        }

    def _render_trabeculae(
        self, offset: np.ndarray, radius: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Return the extra cancellous density of the head, its trabeculae and the physeal scar."""
        shape = offset.shape[:2]
        head = compute_gaussian(offset, np.array([0, -0.1]), 0.75) * rng.uniform(0.3, 1.1)
        column = compute_gaussian(
            offset @ build_rotation("z", 20)[:2, :2], np.array([0, 0.2]), np.array([0.3, 0.9])
        )
        fibres = rng.standard_normal((shape[0] // 14 + 2, shape[1] // 2 + 2), dtype=np.float32)
        streaks = rng.uniform(0.2, 0.7) + rng.uniform(0, 0.2) * cv2.resize(fibres, shape[::-1])
        scar = np.exp(-(((offset @ [0.45, 0.9] + 0.15 * offset[..., 0] ** 2) / 0.05) ** 2))
        mottle = 0.9 if self.condition.damage == "collapsed" else rng.uniform(0, 0.15)
        mottle += 0.45 * self.condition.wear
        head *= 1 + self.condition.wear
        blotches = mottle * generate_noise(rng, shape, radius / 3) + scar * max(
            rng.normal(0, 0.25), 0
        )
        return head + column * streaks + blotches * compute_gaussian(offset, np.zeros(2), 0.8)


def build_resection_mask(
    offset: np.ndarray, neck: np.ndarray, trochanter: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return 1 over the resected head and neck. `offset` and `trochanter` are in head radii."""
    along = normalise_vectors(neck)
    level, height = offset @ along, offset @ [along[1], -along[0]]
    osteotomy = max(min(rng.uniform(1.35, 1.8), trochanter @ along - 0.4), 1.1)
    is_head = np.linalg.norm(offset, axis=-1) < 1.2
    spares_trochanter = np.maximum(compute_smoothstep(height, 0.95, 0.75), is_head)
    return compute_smoothstep(level, osteotomy, osteotomy - 0.08) * spares_trochanter


def pose_femur(
    femur: Femur,
    condition: HipCondition,
    socket_centre: np.ndarray,
    socket_radius: float,
    pelvis: np.ndarray,
    frog_leg: bool,
    rng: np.random.Generator,
) -> PosedFemur:
    """Scale the femur to the socket, pose the leg and rest the head on the `pelvis` points."""
    gap = condition.joint_space_mm
    radius = socket_radius - rng.uniform(2.2, 4) - (condition.migration > 0) * rng.uniform(0, 3)
    version = rng.normal(10, 12) + 30 * (condition.damage == "fractured")
    if frog_leg:
        posture = (rng.uniform(45, 85), -rng.uniform(15, 45), -rng.uniform(30, 65))
    else:
        posture = (version, rng.normal(0, 5), rng.normal(0, 5.5))
    rotation = build_rotation("yxz", femur.version - posture[0], *posture[1:])
    transform = rotation * radius / femur.head_radius

    deformed = condition.deform_femur(femur, rng)
    level = femur.mesh.vertices[:, 1] / femur.head_radius
    rings = [
        deformed[abs(level - shaft_level) < 0.12]
        for shaft_level in (*SHAFT_LEVELS, level.max() - 1)
    ]
    *canal, knee = [(ring.min(axis=0) + ring.max(axis=0)) / 2 @ transform for ring in rings]
    neck = femur.neck_centre @ transform
    gap = 0.3 if condition.damage == "collapsed" else gap
    centre = _seat_head(
        socket_centre, radius + gap, condition.migration * socket_radius, pelvis, rng
    )
    return PosedFemur(
        mesh=femur.mesh.replace_vertices(deformed @ transform + centre),
        normals=femur.mesh.normals @ rotation,
        cortex_mm=femur.cortex_mm,
        centre=centre,
        radius=radius,
        neck=neck + centre,
        canal=np.array(canal) + centre,
        knee=knee + centre,
        across=rotation[0],
        trochanter_indices=femur.lesser_trochanter,
        condition=condition,
    )


def _seat_head(
    centre: np.ndarray, clearance: float, rise: float, pelvis: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return the head's centre at `clearance` from the `pelvis` points, displaced by `rise`."""
    if rise:
        start = centre + [0, -rise, rise * rng.uniform(0.1, 0.45)]
        away, candidates = np.array([1.0, 0, 0]), pelvis
    else:
        start = centre + [abs(rng.normal(0, 1.5)), 0, 0]
        away = normalise_vectors(np.array([0.25, 1, 0]))
        direction = normalise_vectors(pelvis - centre)
        candidates = pelvis[(direction @ away < -0.6) & (abs(direction[:, 2]) < 0.35)]
    offset = candidates - start
    along = offset @ away
    clearance_squared = clearance**2 - (np.sum(offset**2, axis=1) - along**2)
    contacts = along[clearance_squared > 0] + np.sqrt(clearance_squared[clearance_squared > 0])
    return start + away * np.quantile(contacts, 0.985)
