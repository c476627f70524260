"""The `pelvis-tilt` pack: one network on the level pelvis."""

from orthoserve_training.recipe import NetworkRecipe, Recipe
from orthoserve_training.tilt import evaluate, labels, samples, views
from orthoserve_training.tilt.network import POSE
from orthoserve_training.trainer import TrainingConfig

KEYPOINT_MODULES = ("lateral.2", "lateral.3", "merge.1", "merge.2", "maps", "whole.2")
"""Tilt and rotation depend on none of these, so they stay the parent's."""
RECIPE = Recipe(
    route=evaluate.ROUTE,
    networks=[
        NetworkRecipe(
            POSE,
            TrainingConfig(
                steps=3000,
                batch_size=8,
                learning_rate=4e-3,
                parent=(evaluate.ROUTE, "pose"),
                distil_parent=True,
                trainable_modules=KEYPOINT_MODULES,
                echo_count=2,
                validation_sample_count=64,
            ),
            samples.get_sources,
            samples.get_rois,
        )
    ],
    intervals=evaluate.INTERVALS,
    pooled_intervals=True,
    evaluate_calibration=evaluate.evaluate_calibration,
    evaluate=evaluate.evaluate_route,
    derive_labels=labels.derive_labels,
    view_counts=views.VIEW_COUNTS,
    render=views.render_view,
)
