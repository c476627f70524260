"""Simulated children and adults at exactly known poses."""

import numpy as np

from orthoserve_training.simulation.pelvis_view import Population
from orthoserve_training.simulation.posed_view import Patient, Simulator
from orthoserve_training.simulation.view import View
from orthoserve_training.tilt.labels import label_obturator

VIEW_COUNTS = {"train": 1800, "validation": 60, "calibration": 200, "test": 400}
TRAINING_PIXEL_MM, EVALUATION_PIXEL_MM = 1.25, 1.0
TRAINING_POSE_RANGE, EVALUATION_POSE_RANGE = (26, 19.5), (20, 15)
"""Tilt and rotation are uniform up to these degrees, in either direction."""


def render_view(simulator: Simulator, split: str, rng: np.random.Generator) -> View:
    is_training = split == "train"
    is_child = rng.random() < (0.2 if is_training else 0.5)
    years = float(np.exp(rng.uniform(np.log(0.5), np.log(12)))) if is_child else None
    years = rng.uniform(2, 12) if years and rng.random() < 0.4 else years
    pose_range = TRAINING_POSE_RANGE if is_training else EVALUATION_POSE_RANGE
    tilt, rotation = rng.uniform(-1, 1, 2) * pose_range
    if is_training and rng.random() < 0.35:
        tilt, rotation = rng.normal([3, 0], [9, 5])
    patient = Patient(
        years,
        (tilt, rotation, rng.normal(0, 2.5)),
        perthes=(rng.random() < 0.1, rng.random() < 0.1),
        population=Population(
            dysplastic=0.15,
            damage=(0.88, 0.07, 0.02, 0.02, 0.01),
            children=0,
            frog_leg=0.06 * is_training,
        ),
        variation=0.85 * is_training,
        shield=rng.random() < (0.15 if years else 0.02),
    )
    pixel_mm = TRAINING_PIXEL_MM if is_training else EVALUATION_PIXEL_MM
    return label_obturator(simulator.render(patient, rng, pixel_mm))
