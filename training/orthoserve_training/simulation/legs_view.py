"""A standing radiograph of both legs: the pelvis's scene, continued to the floor."""

from dataclasses import replace

import numpy as np

from orthoserve_training.anatomy.femur import Femur
from orthoserve_training.anatomy.library import Library
from orthoserve_training.anatomy.mesh import normalise_vectors
from orthoserve_training.simulation.leg_labels import find_trochanter_tip
from orthoserve_training.simulation.pelvis_view import PelvisScene, Population
from orthoserve_training.simulation.posed_femur import PosedFemur
from orthoserve_training.simulation.standing_leg import StandingLeg
from orthoserve_training.simulation.view import View

STANDING = Population(dysplastic=0.06, damage=(0.87, 0.11, 0.02, 0, 0), children=0.1, frog_leg=0)


def render_legs(library: Library, rng: np.random.Generator, pixel_mm: float = 0.5) -> View:
    """Return a view of both legs from the pelvis to the floor, built from `library`'s bones."""
    femora = select_whole_femora(library)
    return _LegsScene(replace(library, femora=femora), rng, pixel_mm).render_view()


def render_standing_hips(library: Library, rng: np.random.Generator) -> View:
    """Return the top of such a view. Its `knee` and `ankle` points lie below the image."""
    femora = select_whole_femora(library)
    return _HipsScene(replace(library, femora=femora), STANDING, rng, 0.5).render_view()


def select_whole_femora(library: Library) -> list[Femur]:
    """Return the femora that have a true knee. A flexed or cut-off one gives a wild version."""
    return [femur for femur in library.femora if abs(femur.version - 12) < 30]


class _HipsScene(PelvisScene):
    def render_view(self) -> View:
        distance, aim = self.rng.uniform(1800, 3000), (0.0, self.rng.normal(430, 90))
        self.camera = replace(self.camera, distance=distance, aim=aim)
        return super().render_view()

    def add_leg(
        self, side: int, bone: np.ndarray, femur: PosedFemur
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        points, joints = super().add_leg(side, bone, femur)
        axis = normalise_vectors(femur.knee - femur.centre) * self.pelvis.sockets[1].radius
        distances = self.rng.normal(17.3, 0.8) * np.array([1, 1.84])
        knee, ankle = self.camera.project_points(femur.centre + np.outer(distances, axis))
        trochanter = find_trochanter_tip(femur, self.camera, knee)
        return points | {"greater_trochanter": trochanter, "knee": knee, "ankle": ankle}, joints


class _LegsScene(PelvisScene):
    def __init__(self, library: Library, rng: np.random.Generator, pixel_mm: float) -> None:
        super().__init__(library, STANDING, rng, pixel_mm)
        self.shank = library.shanks[rng.integers(len(library.shanks))]
        self.femur_length = self.pelvis.sockets[1].radius * rng.normal(17.3, 0.8)
        self.legs: dict[int, StandingLeg] = {}
        rows = int((250 + 1.9 * self.femur_length + 130) / pixel_mm) // 4 * 4
        columns = int(480 / pixel_mm) // 4 * 4
        self.camera = replace(
            self.camera,
            corner=(-(columns - 1) * pixel_mm / 2, -250),
            shape=(rows, columns),
            distance=rng.uniform(1800, 3000),
            aim=(0.0, self.femur_length + rng.normal(0, 60)),
        )

    def add_leg(
        self, side: int, bone: np.ndarray, femur: PosedFemur
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        length = self.femur_length + self.rng.normal(0, 4)
        leg = self.legs[side] = StandingLeg(femur, self.shank, length, self.rng)
        leg.implant = "none" if self.youth else leg.implant
        points, joints = super().add_leg(side, bone, leg.femur)
        points |= leg.add_projection(bone, self.camera, self.spongy, self.cortex, self.youth)
        return points, np.vstack([joints, leg.ankle])

    def render_view(self) -> View:
        view = super().render_view()
        view.facts["knee_implant"] = [float(leg.implant != "none") for leg in self.legs.values()]
        return view
