"""The `pelvis-xray` pack: networks for the hip joint, the proximal femur and an implant."""

from dataclasses import replace

import numpy as np

from orthoserve.analyses.pelvis_xray import classify, roi
from orthoserve.runtime.pack import FOREIGN_OBJECT, Refinement
from orthoserve_export.network_config import NARROW_LANDMARK_NET, NetworkConfig
from orthoserve_training.pelvis import evaluate, samples, self_label, site_rois
from orthoserve_training.recipe import NetworkRecipe, Recipe
from orthoserve_training.simulation.pelvis_view import MEASURABLE, Population, render_pelvis
from orthoserve_training.simulation.posed_view import Simulator
from orthoserve_training.simulation.view import View
from orthoserve_training.trainer import TrainingConfig

PARENT = (evaluate.ROUTE, "hip")
HIP = NetworkConfig(
    "hip",
    roi.HIP_SHAPE,
    roi.HIP_KEYPOINTS,
    roi.HIP_FLAGS,
    masks=(FOREIGN_OBJECT,),
    architecture=NARROW_LANDMARK_NET,
)
FEMUR = replace(HIP, name="femur", shape=roi.FEMUR_SHAPE, points=roi.FEMUR_KEYPOINTS, flags=())
IMPLANT = replace(
    HIP,
    name="implant",
    shape=roi.IMPLANT_SHAPE,
    points=roi.IMPLANT_KEYPOINTS,
    flags=roi.IMPLANT_FLAGS,
)
TRAINING = Population(
    damage=(0.74, 0.19, 0, 0.04, 0.03), frog_leg=0.02, worn=0.12, implant_designs=None
)
OPERATED = Population(dysplastic=0.1, damage=(0.2, 0.75, 0.05, 0, 0), frog_leg=0, worn=0.5)


def render_view(simulator: Simulator, split: str, rng: np.random.Generator) -> View:
    """Half of the held-out views show native hips; the others show `split`'s implant designs."""
    library = simulator.library
    if split == "train":
        library = replace(library, femora=library.femora + library.proximal_femora)
        return render_pelvis(library, TRAINING, rng)
    population = MEASURABLE if rng.random() < 0.5 else replace(OPERATED, implant_designs=split)
    return render_pelvis(library, population, rng)


RECIPE = Recipe(
    route=evaluate.ROUTE,
    networks=[
        NetworkRecipe(
            HIP,
            TrainingConfig(
                steps=6000,
                batch_size=24,
                learning_rate=3e-4,
                parent=PARENT,
                validation_interval=200,
            ),
            samples.get_hip_sources,
            site_rois.get_hip_rois,
            refinement=Refinement(
                max_single_pass_error=1.9,
                max_shift=14,
                typical_error=1.4,
                degraded_factor=2.5,
                covered_factor=2,
            ),
        ),
        NetworkRecipe(
            FEMUR,
            TrainingConfig(
                steps=6000,
                batch_size=24,
                learning_rate=1e-3,
                parent=PARENT,
                renamed_outputs=dict.fromkeys(roi.FEMUR_KEYPOINTS, "femoral_neck_centre"),
                validation_interval=200,
                echo_count=2,
            ),
            samples.get_femur_sources,
            site_rois.get_femur_rois,
            # The shaft's keypoints move with the ROI, so augmented passes would disagree.
            refinement=Refinement(max_passes=1, occlusion_distance=2),
        ),
        NetworkRecipe(
            IMPLANT,
            TrainingConfig(
                steps=12000,
                batch_size=24,
                learning_rate=1.2e-3,
                parent=PARENT,
                renamed_outputs={
                    "cup_rim_lateral": "sourcil_lateral",
                    "cup_rim_medial": "head_neck_junction",
                    "cup_rim_inferior": "femoral_neck_centre",
                    "replaced": "implant",
                    "cup": "implant",
                },
                echo_count=2,
            ),
            samples.get_implant_sources,
            site_rois.get_implant_rois,
            refinement=Refinement(
                augmentations=[(1, 0), (0.94, 8), (1.06, -8)], max_passes=3, occlusion_distance=2
            ),
        ),
    ],
    thresholds={classify.IMPLANT_CONFIDENCE: 0.8},
    capabilities=[classify.DAMAGED_HIPS],
    view_counts={"train": 1500, "validation": 40, "calibration": 200, "test": 200},
    render=render_view,
    intervals=evaluate.INTERVALS,
    evaluate=evaluate.evaluate_route,
    self_label=self_label.write_labels,
)
