"""The `child-pelvis` pack, which holds the network that the two children's routes share."""

from orthoserve.runtime.pack import Refinement
from orthoserve_training.child_pelvis import evaluate, infants, self_label, sources, views
from orthoserve_training.child_pelvis.losses import compute_roof_loss
from orthoserve_training.child_pelvis.network import FEMUR
from orthoserve_training.recipe import NetworkRecipe, Recipe
from orthoserve_training.trainer import TrainingConfig

FEMUR_RECIPE = NetworkRecipe(
    FEMUR,
    TrainingConfig(
        steps=3000,
        batch_size=12,
        learning_rate=8e-4,
        parent=(evaluate.ROUTE, "femur"),
        renamed_outputs={"h_point": "metaphysis_medial"},
        extra_losses=compute_roof_loss,
        validation_sample_count=96,
    ),
    sources.get_sources,
    sources.get_rois,
    refinement=Refinement(
        augmentations=[(0.97, 2), (1.04, -2)],
        max_single_pass_error=1.9,
        max_shift=12,
        max_passes=3,
        peak_exponent=0.5,
        occlusion_threshold=0.65,
    ),
)
RECIPE = Recipe(
    route=evaluate.ROUTE,
    networks=[FEMUR_RECIPE],
    evidence="clinical-readers",
    thresholds={"min_hip_probability": 0.5, "min_peak_fraction": 0.2},
    intervals=evaluate.INTERVALS,
    evaluate_calibration=evaluate.evaluate_calibration,
    evaluate=evaluate.evaluate_route,
    self_label=self_label.write_labels,
    derive_labels=infants.derive_labels,
    view_counts=views.VIEW_COUNTS,
    render=views.render_view,
)
