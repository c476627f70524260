"""An AP pelvis: bones are warped, diseased and posed, and then projected and labelled."""

from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from orthoserve_training.anatomy.library import Library
from orthoserve_training.anatomy.mesh import (
    MIRROR,
    compute_gaussian,
    compute_smoothstep,
    normalise_vectors,
)
from orthoserve_training.anatomy.pelvis import Pelvis
from orthoserve_training.simulation import hip_labels, implants
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.hip_disease import Damage, HipCondition
from orthoserve_training.simulation.posed_femur import PosedFemur, pose_femur
from orthoserve_training.simulation.shapes import RandomField, build_rotation, generate_noise
from orthoserve_training.simulation.trunk import build_lumbar_spine, project_soft_tissue
from orthoserve_training.simulation.view import BODY_DOWNSAMPLING, View, quantise_bone

SIDES = (-1, 1)
FIELD_MM = (540, 440)
DAMAGE: tuple[Damage, ...] = ("none", "replaced", "pinned", "collapsed", "fractured")


@dataclass(frozen=True)
class Population:
    """The probability of each type of hip and view."""

    dysplastic: float = 1 / 3
    damage: tuple[float, ...] = (0.82, 0.08, 0.03, 0.04, 0.03)
    children: float = 0.0
    """With open growth plates in the long bones. The pelvis stays an adult's."""
    frog_leg: float = 0.05
    worn: float = 0.0
    """Of the undamaged hips: those with osteoarthritis."""
    implant_designs: str | None = "train"
    """The split whose designs are drawn. None resects the bone and leaves the metal out."""


MEASURABLE = Population(damage=(1, 0, 0, 0, 0), children=0, frog_leg=0)


def render_pelvis(
    library: Library, population: Population, rng: np.random.Generator, pixel_mm: float = 0.5
) -> View:
    return PelvisScene(library, population, rng, pixel_mm).render_view()


class PelvisScene:
    def __init__(
        self, library: Library, population: Population, rng: np.random.Generator, pixel_mm: float
    ) -> None:
        self.rng = rng
        self.subject = int(rng.integers(len(library.pelvises)))
        self.pelvis: Pelvis = library.pelvises[self.subject]
        self.femur = library.femora[rng.integers(len(library.femora))]
        self.youth = rng.uniform(0.05, 1) if rng.random() < population.children else 0.0
        self.frog_leg = rng.random() < population.frog_leg
        self.hips = {
            side: HipCondition.sample_condition(
                rng,
                dysplastic=rng.random() < population.dysplastic,
                damage="none" if self.youth else DAMAGE[rng.choice(5, p=population.damage)],
            )
            for side in SIDES
        }
        self.implant_designs = population.implant_designs
        self.implant_types: dict[int, implants.ImplantType] = {}
        for side, hip in self.hips.items():
            if hip.damage == "none" and population.worn and rng.random() < population.worn:
                self.hips[side] = hip.add_wear(rng)
            elif hip.damage == "pinned":
                self.implant_types[side] = "fixation"
            elif hip.damage == "replaced" and self.implant_designs:
                self.implant_types[side] = implants.choose_by_weight(implants.REPLACEMENTS, rng)
                if self.implant_types[side] == "resurfacing":
                    self.hips[side] = replace(hip, damage="resurfaced")
        self.stretch = rng.normal(1, 0.04, 3).clip(0.92, 1.08)
        self.flare = rng.normal(-0.2 * self.youth, 0.06)
        self.waves, self.wobble_mm = RandomField(rng, 220, 3), 2.5
        self.pose = (rng.normal(3, 7), rng.normal(0, 4), rng.normal(0, 2))
        # Anterior tilt drops the front of the pelvis; turning left brings the right hip forward.
        self.rotation_matrix = build_rotation("xyz", self.pose[0], -self.pose[1], -self.pose[2])
        rows, columns = (
            round(mm / pixel_mm / BODY_DOWNSAMPLING) * BODY_DOWNSAMPLING for mm in FIELD_MM
        )
        corner = (-(columns - 1) * pixel_mm / 2, -(rows - 1) * pixel_mm / 2)
        aim = (0.0, rng.uniform(-70, 30))
        self.camera = Camera(corner, (rows, columns), pixel_mm, rng.uniform(850, 1250), aim)
        self.spongy = rng.uniform(0.09, 0.24)
        self.cortex = rng.uniform(0.65, 1.3)

    def transform_points(self, points: np.ndarray) -> np.ndarray:
        """Return neutral pelvic `points` after this scene's pathology, deformation and pose."""
        points = points.copy()
        for side, socket in self.pelvis.sockets.items():
            to_left = np.array([side, 1, 1])
            near = np.flatnonzero(
                compute_gaussian(points, socket.centre, 3.2 * socket.radius) > 0.6
            )
            offset = (points[near] - socket.centre) * to_left
            points[near] += (
                self.hips[side].compute_socket_displacement(offset, socket.radius) * to_left
            )
        return self.deform_points(points) @ self.rotation_matrix

    def deform_points(self, points: np.ndarray) -> np.ndarray:
        points = points.copy()
        points[:, 0] *= 1 + self.flare * compute_smoothstep(points[:, 1], -30, -140)
        return points * self.stretch + self.wobble_mm * self.waves(points)

    def render_view(self) -> View:
        pelvis, rng, camera = self.pelvis, self.rng, self.camera
        vertices = self.transform_points(self._thicken_socket_floors())
        normals = pelvis.mesh.normals @ self.rotation_matrix
        bone = self._project_pelvis(vertices, normals)
        points, limbs = [], []
        for side in SIDES:
            # Each hip is rendered as a left one, in a mirrored view of the same image.
            mirror = np.array([side, 1, 1])
            hip_points, joints = self.add_hip(side, bone[:, ::side], vertices, normals)
            if side < 0:
                last_column = np.array([camera.shape[1] - 1, 0])
                hip_points = {name: last_column + p * mirror[:2] for name, p in hip_points.items()}
            points.append(hip_points)
            limbs.append(joints * mirror)
        coarse_shape = (camera.shape[0] // BODY_DOWNSAMPLING, camera.shape[1] // BODY_DOWNSAMPLING)
        coarse = replace(camera, shape=coarse_shape, pixel_mm=camera.pixel_mm * BODY_DOWNSAMPLING)
        body = project_soft_tissue(rng, coarse, np.array(limbs))
        bone *= 1 + rng.uniform(0, 0.05) * generate_noise(rng, camera.shape, rng.uniform(1.5, 4))
        damage = [self.hips[side].damage for side in SIDES]
        facts = {
            "subject": [float(self.subject)],
            "pose": list(self.pose),
            "immature": [float(self.youth > 0)],
            "frog_leg": [float(self.frog_leg)],
            "implant": [
                float(damage_type in ("replaced", "resurfaced", "pinned")) for damage_type in damage
            ],
            "replaced": [
                float(damage_type in ("replaced", "resurfaced")) for damage_type in damage
            ],
            "cup": [float(self.implant_types.get(s) in ("total", "resurfacing")) for s in SIDES],
            "wear": [self.hips[side].wear for side in SIDES],
            "misshapen": [
                float(damage_type in ("collapsed", "fractured")) for damage_type in damage
            ],
        }
        pairs = {name: np.array([hip[name] for hip in points]) for name in points[0]}
        return View(quantise_bone(bone), body, camera.pixel_mm, pairs, facts)

    def _thicken_socket_floors(self) -> np.ndarray:
        mesh = self.pelvis.mesh
        vertices = mesh.vertices.copy()
        for side, socket in self.pelvis.sockets.items():
            floor = socket.centre + np.array([-side * 1.15, 0.3, -0.1]) * socket.radius
            facing = mesh.normals[:, 0] * side
            # The fossa fills a little and the inner wall bulges a little.
            weight = compute_gaussian(mesh.vertices, floor, np.array([12, 15, 14])) * facing * 0.55
            vertices[:, 0] += side * self.hips[side].floor_mm * weight
        return vertices

    def _project_pelvis(self, vertices: np.ndarray, normals: np.ndarray) -> np.ndarray:
        pelvis, rng, camera = self.pelvis, self.rng, self.camera
        cortex = pelvis.cortex_mm * self.cortex * np.exp(0.22 * RandomField(rng, 45)(vertices))
        outer = camera.project_thickness(vertices, pelvis.mesh.faces)
        inner = camera.project_thickness(vertices - normals * cortex[:, None], pelvis.mesh.faces)
        spongy = self.spongy * (1 + 0.18 * generate_noise(rng, camera.shape, 14 / camera.pixel_mm))
        bone = outer - inner + spongy * np.maximum(inner, 0)
        midline = pelvis.mesh.vertices[abs(pelvis.mesh.vertices[:, 0]) < 12]
        base = np.array([0, midline[:, 1].min(initial=-95) + 8, 70.0])
        if pelvis.voxels:
            scanned = [
                camera.splat_voxels(self.transform_points(c.points), c.density)
                for c in pelvis.voxels.values()
            ]
            bone = 0.3 * bone + sum(scanned)
            base[1] = pelvis.voxels["spine"].points[:, 1].min()
        base = self.transform_points(base[None])[0]
        spine, marrow = (
            camera.project_thickness(m.vertices, m.faces) for m in build_lumbar_spine(rng, base)
        )
        return bone + spine - marrow * (1 - spongy * 1.3)

    def add_hip(
        self, side: int, bone: np.ndarray, vertices: np.ndarray, normals: np.ndarray
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        rng, camera, socket = self.rng, self.camera, self.pelvis.sockets[side]
        faces = self.pelvis.mesh.faces
        centre = self.deform_points(socket.centre[None])[0] @ self.rotation_matrix
        if side < 0:
            vertices, normals, centre = (v * MIRROR for v in (vertices, normals, centre))
            faces = faces[:, ::-1]
        radius = socket.radius * self.stretch[:2].mean()
        pixel_centre, pixel_radius = camera.project_points(centre), radius / camera.pixel_mm
        plate = partial(camera.project_layer, vertices, normals, faces)

        # The plate is densest where it bears weight, and ends short of the fossa.
        x, y, _ = (self.pelvis.mesh.vertices - socket.centre).T
        from_top = np.degrees(np.arctan2(x * side, -y))
        medial_end = rng.normal(-50, 3)
        bearing = compute_smoothstep(from_top, medial_end - 7, medial_end + 7) * compute_smoothstep(
            from_top, 85, 60
        )
        dense = plate(socket.lunate * bearing * rng.uniform(1.3, 2.4))
        sclerosis = plate(socket.lunate * (0.15 + 0.85 * bearing) * rng.uniform(3, 6))
        sclerosis *= 1 + 2 * self.hips[side].wear
        bone += dense * rng.uniform(0.25, 0.7) + sclerosis * rng.uniform(0.05, 0.28)
        lip = plate(1.6 * socket.notch * compute_smoothstep(normals[:, 1], 0.4, 0.95))
        bone += lip * rng.uniform(0.3, 1)

        is_near = compute_gaussian(vertices, centre, 110.0) > 0.6
        femur = pose_femur(
            self.femur, self.hips[side], centre, radius, vertices[is_near][::2], self.frog_leg, rng
        )
        points, joints = self.add_leg(side, bone, femur)

        across = np.array([1, side]) * self.rotation_matrix[0, :2]
        down = normalise_vectors(np.array([-across[1], across[0]]))
        smooth = cv2.GaussianBlur(dense, (0, 0), 0.4 / camera.pixel_mm)
        lateral, medial = hip_labels.find_sourcil_ends(smooth, pixel_centre, pixel_radius)
        return points | self.find_contour_keypoints(side, vertices, down) | {
            "teardrop": hip_labels.find_brightest_point(lip) + down * 0.6 / camera.pixel_mm,
            "sourcil_lateral": lateral,
            "sourcil_medial": medial,
        }, joints

    def find_contour_keypoints(
        self, side: int, vertices: np.ndarray, down: np.ndarray
    ) -> dict[str, np.ndarray]:
        wing, camera = self.pelvis.mesh.vertices[:, 0] * side, self.camera
        lowest = partial(hip_labels.find_extreme_point, softness=0.5 / camera.pixel_mm)
        return {
            "ischial_tuberosity": lowest(camera.project_points(vertices[wing > 25]), down),
            "iliac_crest": lowest(camera.project_points(vertices[wing > 58]), -down),
        }

    def add_leg(
        self, side: int, bone: np.ndarray, femur: PosedFemur
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Add `femur` and any implant to `bone`. Return its keypoints and joint centres."""
        projection, points = femur.render(
            self.camera, self.spongy, self.cortex, self.youth, self.rng
        )
        bone += projection
        points |= dict.fromkeys(implants.CUP_RIM, np.full(2, np.nan))
        if side in self.implant_types and self.implant_designs:
            implant = implants.project_implant(
                self.implant_types[side], points, bone.shape, self.rng, self.implant_designs
            )
            bone += implant.convert_to_bone(self.rng)
            points |= implant.keypoints
        return points, np.array([femur.centre, femur.knee])
