"""Hip pathology as three-dimensional deformations of a left hip."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from orthoserve_training.anatomy.femur import Femur
from orthoserve_training.anatomy.mesh import compute_gaussian, compute_smoothstep, normalise_vectors
from orthoserve_training.simulation.shapes import RandomField, build_rotation

Damage = Literal["none", "replaced", "resurfaced", "pinned", "collapsed", "fractured"]


@dataclass(frozen=True)
class HipCondition:
    uncovering_deg: float
    """How far the socket's rim is drawn back over the head; negative overcovers."""
    steepening_deg: float
    flattening: float
    """The rim's lift away from the head, in socket radii."""
    floor_mm: float
    """Extra bone in the socket's floor, which widens the teardrop."""
    migration: float
    """The head's rise out of the socket, in socket radii."""
    joint_space_mm: float
    valgus_deg: float
    damage: Damage
    wear: float = 0.0
    """The severity of osteoarthritis, from 0 to 1: sclerosis, cysts and osteophytes."""

    def add_wear(self, rng: np.random.Generator) -> HipCondition:
        """Return the condition with osteoarthritis, which all but closes the joint space."""
        return replace(self, wear=rng.uniform(0.3, 1), joint_space_mm=rng.uniform(0, 1.5))

    @classmethod
    def sample_condition(
        cls, rng: np.random.Generator, dysplastic: bool, damage: Damage
    ) -> HipCondition:
        severity = rng.uniform(0.35, 1) if dysplastic else rng.normal(-0.14, 0.17)
        displaced = dysplastic and damage == "none" and rng.random() < 0.45
        severity = rng.uniform(0.7, 1.1) if displaced else severity
        return cls(
            uncovering_deg=18 * severity + rng.normal(0, 2.5),
            steepening_deg=14 * severity + rng.normal(0, 2),
            flattening=max(0.2 * severity * rng.uniform(0.2, 1.3), 0),
            floor_mm=rng.uniform(0, 4) + 4 * max(severity, 0) * rng.random(),
            migration=rng.uniform(0.45, 2.4) if displaced else 0.0,
            joint_space_mm=rng.uniform(1.2, 2.6) if rng.random() < 0.15 else rng.uniform(2.6, 5),
            valgus_deg=rng.normal(9 * max(severity, 0), 5),
            damage=damage,
        )

    def compute_socket_displacement(self, offset: np.ndarray, radius: float) -> np.ndarray:
        """Return the displacement of pelvic points at `offset` from the socket's centre."""
        x, y, _ = offset.T
        span = np.hypot(x, y)
        lateral = np.degrees(np.arctan2(x, -y))
        near = compute_smoothstep(np.linalg.norm(offset, axis=1), 3.2 * radius, 1.2 * radius)
        fades_below = compute_smoothstep(lateral, 175, 70)
        rim = compute_smoothstep(lateral, -50, 45) * fades_below
        roof = compute_smoothstep(lateral, -115, -45) * fades_below
        rotation = np.radians(
            self.uncovering_deg * rim + self.steepening_deg * roof * (1 - rim / 2)
        )
        outward = np.column_stack([x, y]) / np.maximum(span, radius / 2)[:, None]
        medial = np.column_stack([outward[:, 1], -outward[:, 0]])
        shift = np.zeros_like(offset)
        shift[:, :2] = near[:, None] * (
            medial * (rotation * np.minimum(span, 1.15 * radius))[:, None]
            + outward * (self.flattening * radius * rim)[:, None]
        )
        return shift

    def deform_femur(self, femur: Femur, rng: np.random.Generator) -> np.ndarray:
        """Return the vertices of `femur` in this condition. The head stays at the origin."""
        vertices, radius = femur.mesh.vertices, femur.head_radius
        neck = normalise_vectors(femur.neck_centre)
        distance = np.linalg.norm(vertices, axis=1) / radius
        beyond_neck = compute_smoothstep(distance, 1.15, 2.3)[:, None]
        base = neck * 2.1 * radius
        valgus, translation = self.valgus_deg, neck * rng.normal(0, 2.5)
        if self.damage == "fractured":
            beyond_neck = compute_smoothstep(distance, 1.1, 1.5)[:, None]
            valgus, translation = rng.uniform(-30, -8), np.array([-1, -2.5, 1]) * rng.uniform(5, 10)
        bent = (vertices - base) @ build_rotation("z", -valgus) + base + translation
        vertices = vertices + beyond_neck * (bent - vertices)
        trochanters = compute_smoothstep(distance, 1.1, 2) * compute_smoothstep(distance, 4.5, 2.5)
        vertices = vertices + trochanters[:, None] * 1.2 * RandomField(rng, 90, 3)(vertices)
        apex = femur.mesh.vertices[femur.lesser_trochanter[0]]
        lesser = compute_gaussian(femur.mesh.vertices, apex, 0.5 * radius)
        vertices = vertices + np.outer(lesser, rng.normal(0, 1.5, 3))
        cam = compute_gaussian(vertices, radius * np.array([0.95, -0.2, -0.4]), 7.0) * max(
            rng.normal(0, 2), 0
        )
        vertices = (
            vertices
            + normalise_vectors(vertices) * (cam * compute_smoothstep(distance, 1.25, 1.1))[:, None]
        )
        if self.wear:
            # Osteophytes form a collar at the margin of the head's cartilage.
            collar = np.exp(-(((vertices @ neck / radius - 0.6) / 0.16) ** 2)) * (distance < 1.3)
            height = self.wear * np.maximum(2.5 + 2.5 * RandomField(rng, 30)(vertices), 0)
            vertices = vertices + femur.mesh.normals * (collar * height)[:, None]
        if self.damage == "collapsed":
            head = compute_smoothstep(distance, 1.6, 1.1)
            vertices = vertices + (head * rng.uniform(1, 2.5))[:, None] * RandomField(rng, 22, 3)(
                vertices
            )
            vertices[:, 0] *= 1 + head * rng.uniform(0.05, 0.25)
            vertices[:, 1] -= np.minimum(vertices[:, 1], 0) * head * rng.uniform(0.35, 0.8)
            vertices[:, 1] -= radius + vertices[distance < 1.1, 1].min()
        return vertices
