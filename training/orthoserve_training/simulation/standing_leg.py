"""A standing left leg, with a random varus or valgus, joint wear and knee replacement."""

from dataclasses import replace

import numpy as np

from orthoserve_training.anatomy.mesh import compute_gaussian, compute_smoothstep, normalise_vectors
from orthoserve_training.anatomy.shank import Shank
from orthoserve_training.simulation import growth, leg_labels
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.knee_implants import replace_knee
from orthoserve_training.simulation.posed_femur import PosedFemur
from orthoserve_training.simulation.shapes import (
    RandomField,
    build_ellipsoid,
    build_rotation,
    generate_noise,
)


def _bend_vertices(
    points: np.ndarray, pivot: np.ndarray, degrees: float, fraction: np.ndarray
) -> np.ndarray:
    """Rotate `points` about `pivot` by `fraction` of `degrees`; positive is medial below it."""
    return points + fraction[:, None] * (
        (points - pivot) @ build_rotation("z", degrees) + pivot - points
    )


class StandingLeg:
    """Built with the head at the origin and the knee facing forward, then swung about the head."""

    def __init__(
        self, femur: PosedFemur, shank: Shank, femur_length: float, rng: np.random.Generator
    ) -> None:
        self.shank, self.rng = shank, rng
        varus = rng.normal(1, 3.5) if rng.random() < 0.75 else rng.uniform(-24, 24)
        fractions = rng.dirichlet([2, 2, 1]) * varus
        wear = np.clip(fractions[2] + rng.normal(0.5, 1), -6, 8)
        self.implant = str(rng.choice(["none", "total", "partial"], p=[0.78, 0.16, 0.06]))

        down = normalise_vectors(femur.knee - femur.centre)
        across = normalise_vectors(femur.across - down * (femur.across @ down))
        to_leg = np.array([across, down, np.cross(across, down)]).T
        thigh = self._shape_thigh(
            (femur.mesh.vertices - femur.centre) @ to_leg, femur_length, fractions[0]
        )
        self.is_distal = thigh[:, 1] > thigh[:, 1].max() - 34
        shin = self._place_shank(
            thigh[self.is_distal], femur_length, varus - fractions[0] - wear, wear
        )

        ankle = np.average(shin[:-1], axis=0, weights=shank.plafond)
        stance = rng.uniform(45, 130) - femur.centre[0]
        swing = np.arctan2(ankle[0], ankle[1]) - stance / ankle[1]
        # A valgus patient stands with the feet apart.
        swing = min(swing, (femur.centre[0] - 48) / femur_length)
        pose = build_rotation("yxz", rng.normal(0, 7), rng.normal(-1, 2), np.degrees(swing))
        rigid = to_leg @ pose

        def transform_rigidly(points: np.ndarray) -> np.ndarray:
            return (points - femur.centre) @ rigid + femur.centre

        self.shin, self.spine = shin[:-1] @ pose + femur.centre, shin[-1] @ pose + femur.centre
        self.shin_normals = shank.mesh.normals @ self._shank_rotation @ pose
        self.ankle = ankle @ pose + femur.centre
        self.femur = replace(
            femur,
            mesh=femur.mesh.replace_vertices(thigh @ pose + femur.centre),
            normals=femur.normals @ rigid,
            neck=transform_rigidly(femur.neck),
            canal=transform_rigidly(femur.canal),
            knee=self.spine,
        )

    def _shape_thigh(self, thigh: np.ndarray, length: float, varus: float) -> np.ndarray:
        rng, original_length = self.rng, thigh[:, 1].max()
        shaft = np.clip((thigh[:, 1] - 80) / (original_length - 150), 0, 1)
        thigh[:, 1] += shaft * (length - original_length)
        thigh[:, 0] += np.sin(np.pi * shaft) * rng.normal(varus * 0.5, 3)
        knee = compute_smoothstep(thigh[:, 1], length - 150, length - 50)
        width = np.ptp(thigh[knee > 0.99, 0])
        knee_scaling = length * rng.normal(0.183, 0.011) / width - 1
        pivot = np.array([0, length - 8, 0])
        thigh += knee[:, None] * (
            (thigh - pivot) * knee_scaling + 0.8 * RandomField(rng, 70, 3)(thigh)
        )
        return _bend_vertices(thigh, pivot, varus + rng.normal(0, 1.2), knee)

    def _place_shank(
        self, distal: np.ndarray, femur_length: float, varus: float, wear: float
    ) -> np.ndarray:
        """Return the shank's vertices, positioned under `distal`; the last row is its spine."""
        rng, shank = self.rng, self.shank
        lateral, medial, _ = leg_labels.find_condyles_and_notch(
            distal[:, :2], np.array([1.0, 0]), 1
        )
        slope = np.degrees(np.arctan2(*(lateral - medial)[::-1]))
        scale = np.ptp(distal[:, 0]) * rng.normal(0.93, 0.025) / shank.width
        length = femur_length * rng.normal(0.83, 0.025)
        shin = np.vstack([shank.mesh.vertices, shank.spine]) * scale
        original_length = shank.length * scale
        shaft = np.clip((shin[:, 1] - 40) / (original_length - 80), 0, 1)
        shin[:, 1] += shaft * (length - original_length)
        shin[:, 0] += np.sin(np.pi * shaft) * rng.normal(0, 3)
        shin += 0.8 * RandomField(rng, 70, 3)(shin)
        shin[:, 1] += np.minimum(shin[:, 1] + 2, 0) * rng.uniform(-0.2, 0.5)
        shin[:, 1] += shin[:, 2] * rng.normal(-0.04, 0.05) * compute_smoothstep(shin[:, 1], 50, 15)

        ankle = np.array([0, length, 0])
        low = compute_smoothstep(shin[:, 1], length - 90, length - 20)
        shin += low[:, None] * (shin - ankle) * rng.normal(0, 0.05)
        foot = np.append(shank.is_foot, False)
        shin[foot] = (
            (shin[foot] - ankle - [0, 20, 0]) @ build_rotation("x", rng.uniform(-2, 16))
            + ankle
            + [0, 20, 0]
        )
        shin[foot, 1] += rng.uniform(0.2, 2)
        shin += low[:, None] * (
            (shin - ankle) @ build_rotation("x", rng.normal(0, 4)) + ankle - shin
        )
        twisted = (shin - ankle) @ build_rotation("y", rng.normal(3, 9)) + ankle
        shin += shaft[:, None] * (twisted - shin)
        shin = _bend_vertices(shin, ankle, rng.normal(-0.2 * varus, 3), low)
        shin = _bend_vertices(
            shin,
            np.zeros(3),
            2.5 + varus + rng.normal(0, 1.2),
            compute_smoothstep(shin[:, 1], 10, 80),
        )

        self._shank_rotation = build_rotation(
            "yxz", rng.normal(0, 3), abs(rng.normal(0, 4)) - 2, slope + wear
        )
        shin = shin @ self._shank_rotation
        gap = rng.uniform(3, 6) if abs(wear) < 2 and rng.random() < 0.8 else rng.uniform(0.5, 4)
        opening = abs(np.sin(np.radians(wear))) * np.linalg.norm(lateral - medial) / 2
        middle = (distal.min(axis=0) + distal.max(axis=0)) / 2
        x = middle[0] + rng.normal(1 + 0.3 * wear, 1.3)
        level = np.interp(x, [medial[0], lateral[0]], [medial[1], lateral[1]])
        return shin + [x, level + gap + opening, middle[2] + rng.normal(3, 2)]

    def add_projection(
        self, bone: np.ndarray, camera: Camera, spongy: float, cortex: float, immaturity: float
    ) -> dict[str, np.ndarray]:
        """Add all but the femur's projection to `bone`, and return the keypoints below the hip."""
        rng, shank, femur, pixel_mm = self.rng, self.shank, self.femur, camera.pixel_mm
        shin, normals, faces = self.shin, self.shin_normals, shank.mesh.faces
        spine, ankle = camera.project_points(np.array([self.spine, self.ankle]))
        plateau, plafond, dome = (
            camera.project_layer(shin, normals, faces, joint * rng.uniform(1, 2))
            for joint in (shank.plateau, shank.plafond, shank.dome)
        )
        sclerosis = camera.project_layer(
            shin, normals, faces, (shank.plateau + shank.plafond) * rng.uniform(2.5, 6)
        )
        contour = camera.project_points(femur.mesh.vertices[self.is_distal])
        down = normalise_vectors(ankle - spine)
        across = np.array([down[1], -down[0]])
        lateral, medial, notch = leg_labels.find_condyles_and_notch(contour, across, pixel_mm)
        plateau_ends = leg_labels.find_plate_ends(
            plateau, spine, normalise_vectors(lateral - medial), pixel_mm
        )
        plafond_ends = leg_labels.fit_line_ends(camera.project_points(shin[shank.vault]), across)

        # Osteophytes grow past the plate's ends, and the landmarks stay where they were.
        rim = compute_smoothstep(abs(normals[:, 1]), 0.8, 0.4) * compute_gaussian(
            shin[:, 1:2], self.spine[1:2] + 8, 4.0
        )
        shin = shin + normals * (rim * max(rng.normal(-0.5, 2), 0))[:, None]
        wall = shank.cortex_mm * cortex
        inner = camera.project_thickness(shin - normals * wall[:, None], faces)
        texture = 1 + 0.2 * generate_noise(rng, camera.shape, 12 / pixel_mm)
        bone += camera.project_thickness(shin, faces) - inner * (1 - spongy * 0.9 * texture)
        bone += (plateau + plafond + dome * rng.uniform(0.1, 0.7)) * rng.uniform(0.1, 0.8)
        bone += sclerosis * rng.uniform(0, 0.25)
        bearing = (
            self.is_distal * compute_smoothstep(femur.normals[:, 1], 0.5, 0.9) * rng.uniform(0, 1)
        )
        bone += 0.6 * camera.project_layer(
            femur.mesh.vertices, femur.normals, femur.mesh.faces, bearing
        )
        kneecap = self.spine + [rng.normal(4, 5), rng.normal(-42, 7), -45]
        patella = build_ellipsoid(kneecap, (rng.uniform(19, 24), rng.uniform(19, 23), 10))
        bone += camera.project_thickness(patella.vertices, patella.faces) * rng.uniform(0.1, 0.32)

        width = float(np.linalg.norm(plateau_ends[0] - plateau_ends[1]))
        for centre, level in ((notch, -0.24), (spine, 0.26), (ankle, -0.15)):
            crop, offset = camera.get_neighbourhood(centre, width / 4)
            bone[crop] *= growth.render_growth_plate(
                offset / 4 @ np.array([across, down]).T, level, immaturity, rng
            )
        points = {
            "greater_trochanter": leg_labels.find_trochanter_tip(femur, camera, notch),
            "femoral_condyle_lateral": lateral,
            "femoral_condyle_medial": medial,
            "femoral_notch": notch,
            "tibial_plateau_lateral": plateau_ends[0],
            "tibial_plateau_medial": plateau_ends[1],
            "tibial_spine": spine,
            "plafond_lateral": plafond_ends[0],
            "plafond_medial": plafond_ends[1],
        }
        if self.implant != "none":
            replace_knee(bone, points, self.implant == "total", camera, rng)
        return points
