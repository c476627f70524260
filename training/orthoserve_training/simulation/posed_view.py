"""A pelvis of any age at an exactly known tilt and rotation."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import cv2
import numpy as np

from orthoserve_training.anatomy.library import Library
from orthoserve_training.anatomy.mesh import (
    MIRROR,
    compute_gaussian,
    compute_smoothstep,
    normalise_vectors,
)
from orthoserve_training.anatomy.ossification import compute_immaturity, ossify_pelvis, voxelise
from orthoserve_training.anatomy.pelvis import Pelvis, compute_neutral_axes, find_plane_landmarks
from orthoserve_training.anatomy.variation import Warp, learn_variation
from orthoserve_training.simulation import hip_labels
from orthoserve_training.simulation.child_femur import ChildFemur
from orthoserve_training.simulation.child_hip import ChildHip
from orthoserve_training.simulation.child_labels import move_roof_labels
from orthoserve_training.simulation.hip_disease import HipCondition
from orthoserve_training.simulation.holding import project_hand, sample_shield_contour
from orthoserve_training.simulation.pelvis_view import SIDES, PelvisScene, Population
from orthoserve_training.simulation.perthes import Perthes
from orthoserve_training.simulation.posed_femur import pose_femur
from orthoserve_training.simulation.shapes import build_rotation
from orthoserve_training.simulation.view import BONE_STEPS_PER_MM, View

AGE_BANDS = np.array([0.5, 1.1, 2.1, 3.7, 6, 9, 12.5])
"""Each pelvis is ossified once a band, which takes longer than a view does."""
SIZE_BY_YEARS = ((0, 0.5, 2, 6, 12, 15), (0.27, 0.36, 0.47, 0.63, 0.85, 0.96))
WING_FOOT_MM, SOCKET_FOOT_MM = -30, 10


@dataclass(frozen=True)
class Patient:
    """The simulated patient and pose. `years` is None for an adult."""

    years: float | None
    pose: tuple[float, float, float]
    perthes: tuple[bool, bool] = (False, False)
    population: Population = Population()
    variation: float = 0.0
    """How far the skeleton is warped, in the library's standard deviations."""
    shield: bool = False
    held: bool = False
    """An adult's hands are on the child's thighs."""


@dataclass
class Simulator:
    """A library, with the caches that its views share."""

    library: Library
    _voxels: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    _children: dict[tuple[int, int], Pelvis] = field(default_factory=dict)

    @cached_property
    def variation(self) -> Warp:
        return learn_variation(self.library.pelvises)

    def get_child_pelvis(self, subject: int, years: float) -> Pelvis:
        adult, band = self.library.pelvises[subject], int(abs(np.log(AGE_BANDS / years)).argmin())
        if subject not in self._voxels:
            self._voxels[subject] = voxelise(adult.mesh)
        if (subject, band) not in self._children:
            immaturity = compute_immaturity(AGE_BANDS[band])
            self._children[subject, band] = ossify_pelvis(adult, self._voxels[subject], immaturity)
        return self._children[subject, band]

    def render(self, patient: Patient, rng: np.random.Generator, pixel_mm: float) -> View:
        return (ChildScene if patient.years else PosedScene)(
            self, patient, rng, pixel_mm
        ).render_view()


class PosedScene(PelvisScene):
    """The pose is applied after every warp, to the anterior pelvic plane that they leave."""

    def __init__(
        self, simulator: Simulator, patient: Patient, rng: np.random.Generator, pixel_mm: float
    ) -> None:
        super().__init__(simulator.library, patient.population, rng, pixel_mm)
        self.patient, self.adult = patient, self.pelvis
        self.warp = simulator.variation.sample_warp(rng, patient.variation)
        # Warps that no real pelvis shows would pass for tilt and rotation.
        self.wobble_mm = patient.variation
        self.camera = replace(self.camera, aim=(0.0, 0.0))
        self.grow(simulator)
        self.rotation_matrix, self.origin = np.eye(3), np.zeros(3)
        sockets = self.transform_points(
            np.array([self.adult.sockets[side].centre for side in SIDES])
        )
        neutral = compute_neutral_axes(
            self.transform_points(find_plane_landmarks(self.adult.mesh.vertices))
        )
        self.pose = tilt, rotation, obliquity = patient.pose
        self.origin = sockets.mean(axis=0)
        self.rotation_matrix = neutral @ build_rotation("xyz", tilt, -rotation, -obliquity)

    def grow(self, simulator: Simulator) -> None:
        """Adapt the skeleton to the patient's age, which an adult does not need."""

    def deform_points(self, points: np.ndarray) -> np.ndarray:
        return super().deform_points(points) + self.warp(points) - self.origin

    def render_view(self) -> View:
        view, vertices = super().render_view(), self.pelvis.mesh.vertices
        x, y, z = vertices.T
        across = normalise_vectors(self.rotation_matrix[0, :2])
        down, softness = np.array([-across[1], across[0]]), 1 / self.camera.pixel_mm

        def find_extreme(region: np.ndarray, direction: np.ndarray) -> np.ndarray:
            pixels = self.camera.project_points(self.transform_points(vertices[region][::2]))
            return hip_labels.find_extreme_point(pixels, normalise_vectors(direction), softness)

        pubis = (z < 10) & (y > -30) & (abs(x) < 30)
        points = view.points | {
            "iliac_wing": np.array(
                [find_extreme((x * s > 85) & (y < -45), s * across) for s in SIDES]
            ),
            "pubis": np.array(
                [find_extreme(pubis & (x * s > 2), -s * across - down) for s in SIDES]
            ),
        }
        if not self.patient.shield:
            return replace(view, points=points)
        outline = (
            points["pubis"].mean(axis=0) + sample_shield_contour(self.rng) / self.camera.pixel_mm
        )
        lead = cv2.fillPoly(np.zeros_like(view.bone), [outline.astype(np.int32)], 1)
        depth = np.uint16(self.rng.uniform(40, 120) * BONE_STEPS_PER_MM)
        bone = view.bone + lead * depth * (view.bone < 30_000)
        facts = view.facts | {"shield": outline.round().ravel().tolist()}
        return replace(view, bone=bone, points=points, facts=facts)


class ChildScene(PosedScene):
    """Rendered at an adult's size: only the pixel spacing gives the child's."""

    def grow(self, simulator: Simulator) -> None:
        rng, self.years = self.rng, self.patient.years or 0
        immaturity = compute_immaturity(self.years)
        self.size = float(np.interp(self.years, *SIZE_BY_YEARS))
        self.pelvis = simulator.get_child_pelvis(self.subject, self.years)
        self.flare -= 0.1 * immaturity
        self.shortening = rng.uniform(0.1, 0.32) * immaturity
        self.spongy, self.cortex = rng.uniform(0.17, 0.4), rng.uniform(0.5, 1.1)
        self.stretch = self.stretch * [1 - rng.uniform(0.03, 0.14) * immaturity**0.3, 1, 0.93]
        self.diseases, self.child_hips = {}, {}
        for side, has_perthes in zip(SIDES, self.patient.perthes, strict=True):
            dysplastic = not has_perthes and rng.random() < self.patient.population.dysplastic
            self.diseases[side] = Perthes.sample(rng, has_perthes)
            self.child_hips[side] = ChildHip.sample(rng, immaturity, dysplastic)
            healthy = HipCondition.sample_condition(rng, dysplastic=False, damage="none")
            self.hips[side] = replace(
                healthy,
                floor_mm=0,
                uncovering_deg=healthy.uncovering_deg / 2,
                joint_space_mm=3,
                valgus_deg=healthy.valgus_deg / 2 + 2 * immaturity + 8 * dysplastic * rng.random(),
            )

    def to_socket_coordinates(self, points: np.ndarray, side: int) -> np.ndarray:
        """Return neutral `points` as a left hip's, in radii from its socket's centre."""
        socket = self.pelvis.sockets[side]
        return (points - socket.centre) * [side, 1, 1] / socket.radius

    def transform_points(self, points: np.ndarray) -> np.ndarray:
        points = points.copy()
        for side, socket in self.pelvis.sockets.items():
            own = np.flatnonzero(points[:, 0] * side > 0)
            shift = self.child_hips[side].compute_ilium_shift(
                self.to_socket_coordinates(points[own], side)
            )
            points[own] += shift * [side, 1, 1] * socket.radius
        # A young child's pelvis is low for its width.
        points[:, 1] += self.shortening * np.maximum(WING_FOOT_MM - points[:, 1], 0)
        points[:, 1] -= self.shortening * np.maximum(points[:, 1] - SOCKET_FOOT_MM, 0)
        return super().transform_points(points)

    def render_view(self) -> View:
        view = super().render_view()
        facts = view.facts | {
            "immature": [1.0],
            "years": [self.years],
            "size": [self.size],
            "perthes": [float(self.diseases[side].stage) for side in SIDES],
            "height_lost": [self.diseases[side].height_lost for side in SIDES],
            "displacement": [self.child_hips[side].displacement for side in SIDES],
        }
        return replace(view, body=view.body * np.float32(self.rng.uniform(0.5, 1.1)), facts=facts)

    def add_hip(
        self, side: int, bone: np.ndarray, vertices: np.ndarray, normals: np.ndarray
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        rng, camera = self.rng, self.camera
        mirror = MIRROR if side < 0 else np.ones(3)
        vertices, normals = vertices * mirror, normals * mirror
        across = normalise_vectors(np.array([1, side]) * self.rotation_matrix[0, :2])
        down, softness = np.array([-across[1], across[0]]), 0.5 / camera.pixel_mm

        roof = camera.project_points(vertices[self._add_socket(side, bone, vertices, normals)])
        underside = camera.project_points(vertices[self._select_ilium_underside(side)])
        femur = self._build_femur(side, mirror)
        projection, points = femur.render(camera, self.spongy, self.cortex, across)
        bone += projection
        if self.patient.held and rng.random() < 0.7:
            knuckles = femur.centre + rng.uniform([100, 150, -60], [170, 300, -60])
            bone += project_hand(camera, knuckles, 0.8 / self.size, rng)

        adult = self.adult.mesh.vertices
        lip = np.average(adult, axis=0, weights=self.adult.sockets[side].notch ** 3)
        triradiate, rim = move_roof_labels(
            hip_labels.find_extreme_point(
                underside, normalise_vectors(down + 0.1 * across), softness
            ),
            hip_labels.find_extreme_point(roof, normalise_vectors(across + 0.6 * down), softness),
            np.array([across, down]),
        )
        return points | self.find_contour_keypoints(side, vertices, down) | {
            "teardrop": camera.project_points(self.transform_points(lip[None])[0] * mirror),
            "sourcil_lateral": rim,
            "triradiate": triradiate,
        }, np.array([femur.centre, femur.shaft.knee])

    def _add_socket(
        self, side: int, bone: np.ndarray, vertices: np.ndarray, normals: np.ndarray
    ) -> np.ndarray:
        """Add the dense lines of the roof and inner wall to `bone`. Return the roof mask."""
        rng, mesh = self.rng, self.pelvis.mesh
        plate = partial(self.camera.project_layer, vertices, normals, mesh.faces[:, ::side])
        offset = self.to_socket_coordinates(mesh.vertices, side)
        x, y, z = offset.T
        roof = self.pelvis.sockets[side].lunate * self.child_hips[side].compute_roof_density(offset)
        # The line is densest where the head presses, and may be faint beside the cartilage.
        bearing = 1 - rng.uniform(0.3, 1) * compute_smoothstep(x, 0.5, -0.3)
        bone += plate(roof * bearing * rng.uniform(1.5, 5)) * rng.uniform(0.05, 0.45)
        wall = (
            compute_smoothstep(normals[:, 0], -0.5, -0.85)
            * compute_smoothstep(y, -0.35, -0.1)
            * compute_smoothstep(y, 1.3, 0.9)
        )
        wall *= (x > -1.9) & (z > -0.3) & (z < 1.6)
        bone += plate(wall * rng.uniform(1.5, 3.5)) * rng.uniform(0.1, 0.55)
        return roof > 0.5

    def _select_ilium_underside(self, side: int) -> np.ndarray:
        """Return a mask of the ilium's vertices that face the cartilage and the socket."""
        mesh = self.pelvis.mesh
        x, y, z = self.to_socket_coordinates(mesh.vertices, side).T
        above_cartilage = y < -0.4 + 0.1 * z
        # The socket's back wall grows down behind the head, where no reader sees its end.
        medial = (
            (x < -0.8 + 0.6 * compute_immaturity(self.years)) & (x > -1.6) & (abs(z - 0.15) < 0.4)
        )
        return above_cartilage & medial & (mesh.normals[:, 1] > 0.3)

    def _build_femur(self, side: int, mirror: np.ndarray) -> ChildFemur:
        rng, socket, hip = self.rng, self.pelvis.sockets[side], self.child_hips[side]
        adult = self.adult.mesh.vertices
        cup = (
            self.transform_points(adult[compute_gaussian(adult, socket.centre, 80.0) > 0.6][::3])
            * mirror
        )
        centre = self.deform_points(socket.centre[None])[0] @ self.rotation_matrix * mirror
        radius = socket.radius * self.stretch[1] + 0.5
        posed = pose_femur(self.femur, self.hips[side], centre, radius, cup, self.frog_leg, rng)
        # Thick cartilage lets an infant's head lie further out, and less evenly.
        immaturity = compute_immaturity(self.years)
        seat = rng.normal([2.5 + 3.5 * immaturity, 2 - 2.5 * immaturity, 0], 1.3 + 1.2 * immaturity)
        posed = posed.translate_to(centre + seat + radius * hip.sample_head_shift(rng))
        return ChildFemur(
            posed, self.femur.mesh, self.years, self.diseases[side], hip.relative_maturity, rng
        )
