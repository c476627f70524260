"""One leg from above the knee to the foot: a training view that renders eight times faster."""

from dataclasses import replace

import numpy as np

from orthoserve_training.anatomy.femur import Femur
from orthoserve_training.anatomy.mesh import MIRROR
from orthoserve_training.anatomy.shank import Shank
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.hip_disease import HipCondition
from orthoserve_training.simulation.posed_femur import pose_femur
from orthoserve_training.simulation.shapes import RandomField, build_ellipsoid, generate_noise
from orthoserve_training.simulation.standing_leg import StandingLeg
from orthoserve_training.simulation.trunk import project_soft_tissue
from orthoserve_training.simulation.view import BODY_DOWNSAMPLING, View, quantise_bone

PIXEL_MM = 0.5
MARGINS_MM = np.array([[80, 130], [80, 75]])
"""The field beyond the knee and the ankle: medially and above, then laterally and below."""
IMMATURE_FRACTION = 0.1


def render_leg_strip(femur: Femur, shank: Shank, rng: np.random.Generator) -> View:
    """Return a view of a left leg. The right leg's keypoints mirror it, outside the image."""
    socket, radius = np.array([rng.normal(88, 5), 0, 0]), rng.normal(25.5, 1.8)
    condition = HipCondition.sample_condition(rng, dysplastic=False, damage="none")
    posed = pose_femur(
        femur, condition, socket, radius, build_ellipsoid(socket, radius).vertices, False, rng
    )
    femur_length = radius * rng.normal(17.3, 0.8)
    leg = StandingLeg(posed, shank, femur_length, rng)
    immaturity = rng.uniform(0.05, 1) if rng.random() < IMMATURE_FRACTION else 0.0
    leg.implant = "none" if immaturity else leg.implant

    joints = np.array([leg.femur.centre, leg.spine, leg.ankle])
    aim = (0.0, femur_length + rng.normal(0, 90))
    camera = Camera((0, 0), (0, 0), PIXEL_MM, rng.uniform(1800, 3000), aim)
    projected = camera.project_points(joints[1:]) * PIXEL_MM
    low, high = projected.min(axis=0) - MARGINS_MM[0], projected.max(axis=0) + MARGINS_MM[1]
    columns, rows = ((high - low) / PIXEL_MM / BODY_DOWNSAMPLING).astype(int).tolist()
    coarse = replace(
        camera, corner=tuple(low), shape=(rows, columns), pixel_mm=PIXEL_MM * BODY_DOWNSAMPLING
    )
    camera = replace(
        camera, corner=tuple(low), shape=(rows * BODY_DOWNSAMPLING, columns * BODY_DOWNSAMPLING)
    )

    spongy, cortex = rng.uniform(0.09, 0.24), rng.uniform(0.65, 1.3)
    mesh = leg.femur.mesh
    wall = femur.cortex_mm * cortex * np.exp(0.12 * RandomField(rng, 110)(mesh.vertices))
    marrow = camera.project_thickness(mesh.vertices - leg.femur.normals * wall[:, None], mesh.faces)
    bone = camera.project_thickness(mesh.vertices, mesh.faces) - marrow * (
        1 - spongy * rng.uniform(0.7, 1)
    )
    points = leg.add_projection(bone, camera, spongy, cortex, immaturity)
    bone *= 1 + rng.uniform(0, 0.06) * generate_noise(rng, camera.shape, rng.uniform(1.5, 4))
    points["femoral_head_centre"] = points["teardrop"] = camera.project_points(leg.femur.centre)
    midline = np.array([-2 * low[0] / PIXEL_MM, 0])
    pairs = {name: np.array([midline + p * MIRROR[:2], p]) for name, p in points.items()}
    facts = {
        "immature": [float(immaturity > 0)],
        "knee_implant": [float(leg.implant != "none")] * 2,
    }
    body = project_soft_tissue(rng, coarse, np.array([joints * MIRROR, joints]))
    return View(quantise_bone(bone), body, PIXEL_MM, pairs, facts)
