"""Simulated children from birth to maturity. `child-pelvis` and `perthes` share these views."""

import numpy as np

from orthoserve_training.simulation.pelvis_view import Population
from orthoserve_training.simulation.posed_view import Patient, Simulator
from orthoserve_training.simulation.view import View

PIXEL_MM = 0.7
VIEW_COUNTS = {"train": 1600, "validation": 100, "calibration": 160, "test": 300}
AGE_GROUPS = np.array([(0.02, 0.8), (0.8, 2), (2, 4), (4, 12), (12, 14.5)])
"""In years."""
AGE_FRACTIONS = (0.2, 0.14, 0.17, 0.42, 0.07)
TRAINING_AGE_FRACTIONS = (0.08, 0.05, 0.2, 0.59, 0.08)
"""Real images supply most of the training infants."""
MAX_POSE = (24, 16)
PERTHES_YEARS = (2, 12)
PERTHES_HIPS = {(False, False): 0.25, (True, False): 0.32, (False, True): 0.32, (True, True): 0.11}


def render_view(simulator: Simulator, split: str, rng: np.random.Generator) -> View:
    is_training = split == "train"
    age_group = rng.choice(AGE_GROUPS, p=TRAINING_AGE_FRACTIONS if is_training else AGE_FRACTIONS)
    years = rng.uniform(*age_group)
    perthes, dysplastic = (False, False), 0.5
    if PERTHES_YEARS[0] <= years < PERTHES_YEARS[1] and rng.random() < 0.68:
        right, left = rng.choice(np.array(list(PERTHES_HIPS)), p=list(PERTHES_HIPS.values()))
        perthes, dysplastic = (right, left), 0.0
    tilt, rotation, obliquity = rng.normal([4, 0, 0], [7, 4.5, 2.5])
    # Some training views are badly positioned, so that the network is robust to that.
    if is_training and rng.random() < 0.28:
        tilt, rotation = rng.uniform(-1, 1, 2) * MAX_POSE
    patient = Patient(
        years,
        (tilt, rotation, obliquity),
        perthes=perthes,
        population=Population(dysplastic=dysplastic, frog_leg=0.04 * is_training),
        variation=0.75 * is_training,
        shield=rng.random() < 0.15,
        held=years < 4 and rng.random() < 0.2,
    )
    return simulator.render(patient, rng, PIXEL_MM)
