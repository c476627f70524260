"""The detector's simulated views: adults, children, lateral and oblique pelvises, and legs."""

import numpy as np

from orthoserve_training.simulation.legs_view import render_legs
from orthoserve_training.simulation.pelvis_view import Population, render_pelvis
from orthoserve_training.simulation.posed_view import Patient, Simulator
from orthoserve_training.simulation.view import View

PELVIS_PIXEL_MM, LEGS_PIXEL_MM = 1.0, 2.0
POPULATION = Population(0.2, damage=(0.72, 0.18, 0.04, 0.03, 0.03), children=0, frog_leg=0.25)


def render_view(simulator: Simulator, split: str, rng: np.random.Generator) -> View:
    draw = rng.random()
    if draw < 0.35:
        return render_legs(simulator.library, rng, LEGS_PIXEL_MM)
    if draw < 0.72:
        return render_pelvis(simulator.library, POPULATION, rng, PELVIS_PIXEL_MM)
    tilt, rotation, obliquity = rng.normal([3, 0, 0], [9, 5, 2.5])
    if draw < 0.88:
        rotation = rng.choice([-1, 1]) * rng.uniform(30, 75)
    years = rng.uniform(2.5, 13) if draw > 0.88 else None
    perthes = (rng.random() < 0.25, rng.random() < 0.25)
    patient = Patient(years, (tilt, rotation, obliquity), perthes, POPULATION, variation=0.85)
    return simulator.render(patient, rng, PELVIS_PIXEL_MM)
