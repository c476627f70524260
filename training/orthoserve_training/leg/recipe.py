"""The `long-leg` pack: one network for the ROI of a hip, a knee or an ankle."""

from dataclasses import replace

import numpy as np

from orthoserve.analyses.long_leg import roi
from orthoserve.detection.schema import STRETCH_CLASSES
from orthoserve.runtime.pack import Refinement
from orthoserve_export.network_config import FOREIGN_OBJECT, NARROW_LANDMARK_NET, NetworkConfig
from orthoserve_training.anatomy.tibias import get_shank
from orthoserve_training.dataset import Source
from orthoserve_training.leg import evaluate, self_label
from orthoserve_training.leg.losses import compute_slope_loss
from orthoserve_training.leg.rois import get_rois
from orthoserve_training.leg.samples import build_sources
from orthoserve_training.manifest import Split
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import NetworkRecipe, Recipe, Workspace
from orthoserve_training.simulation.leg_strip_view import render_leg_strip
from orthoserve_training.simulation.legs_view import (
    render_legs,
    render_standing_hips,
    select_whole_femora,
)
from orthoserve_training.simulation.posed_view import Simulator
from orthoserve_training.simulation.view import View
from orthoserve_training.trainer import TrainingConfig

JOINT = NetworkConfig(
    "joint",
    roi.JOINT_SHAPE,
    roi.KEYPOINTS,
    roi.JOINT_FLAGS + STRETCH_CLASSES,
    masks=(FOREIGN_OBJECT,),
    architecture=NARROW_LANDMARK_NET,
)
TRAINING = TrainingConfig(
    steps=4000,
    batch_size=16,
    learning_rate=5e-4,
    parent=(evaluate.ROUTE, "joint"),
    freeze_batch_norm=True,
    trainable_modules=("layer2", "layer3", "context", "lateral", "merge", "maps", "whole"),
    validation_sample_count=192,
    extra_losses=compute_slope_loss,
)
REFINEMENT = Refinement(max_single_pass_error=2, max_shift=24, occlusion_threshold=0.7)
HIP_VIEW_FRACTION = 0.2


def render_view(simulator: Simulator, split: str, rng: np.random.Generator) -> View:
    """Return both legs whole or, for training, only the part that samples are cut from."""
    library = simulator.library
    if split == "train" and rng.random() < HIP_VIEW_FRACTION:
        return render_standing_hips(library, rng)
    index = int(rng.integers(len(library.shanks) + len(library.tibia_paths)))
    shank = get_shank(library.shanks, library.tibia_paths, index)
    if split == "train":
        femora = select_whole_femora(library)
        return render_leg_strip(femora[rng.integers(len(femora))], shank, rng)
    return render_legs(replace(library, shanks=[shank]), rng)


def get_sources(recipe: Recipe, workspace: Workspace, split: Split) -> list[Source]:
    images = read_public_images(workspace.data, "train") if split == "train" else []
    return build_sources(recipe.render_views(workspace, split), images)


RECIPE = Recipe(
    route=evaluate.ROUTE,
    networks=[NetworkRecipe(JOINT, TRAINING, get_sources, get_rois, refinement=REFINEMENT)],
    view_counts={"train": 2000, "validation": 30, "calibration": 40, "test": 60},
    render=render_view,
    intervals=evaluate.INTERVALS,
    pooled_intervals=True,
    evaluate=evaluate.evaluate_route,
    self_label=self_label.write_labels,
)
