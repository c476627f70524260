"""The `hip-ultrasound` pack. Twelve infants are too few to hold any out, so it has three folds.

All four networks start from one that has seen simulated frames alone.
"""

from functools import partial

from orthoserve.analyses.hip_ultrasound import roi
from orthoserve_export.network_config import NARROW_LANDMARK_NET, NetworkConfig
from orthoserve_training.dataset import Source
from orthoserve_training.manifest import Split
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import NetworkRecipe, Recipe, Workspace
from orthoserve_training.trainer import TrainingConfig
from orthoserve_training.ultrasound import evaluate, held_out
from orthoserve_training.ultrasound.frames import FOLDS, read_frames
from orthoserve_training.ultrasound.rois import get_rois
from orthoserve_training.ultrasound.samples import build_sources, fill_caches

HIP = NetworkConfig(
    "hip",
    roi.SHAPE,
    roi.KEYPOINTS,
    roi.FLAGS,
    masks=roi.MASKS,
    architecture=NARROW_LANDMARK_NET,
)
SIMULATED = TrainingConfig(
    steps=3500, batch_size=48, learning_rate=2.5e-3, parent=("pelvis-xray", "hip"), echo_count=3
)
"""The parent has seen radiographs alone, so no fold inherits anything of its test infants."""
REAL = TrainingConfig(steps=3000, batch_size=48, learning_rate=2e-3, seed=1, echo_count=3)


def get_sources(
    recipe: Recipe, workspace: Workspace, split: Split, has_real_frames: bool = True
) -> list[Source]:
    """Return the sources without the frames of `workspace.fold`. No infant is left to validate."""
    if split != "train":
        return []
    frames = read_frames(workspace.data) if has_real_frames else []
    if workspace.worker_count and workspace.max_view_count is None:
        fill_caches(frames, workspace.worker_count)
    frames = [frame for frame in frames if frame.fold != workspace.fold]
    return build_sources(frames, read_public_images(workspace.data, "train"))


PRETRAINING = NetworkRecipe(HIP, SIMULATED, partial(get_sources, has_real_frames=False))
RECIPE = Recipe(
    route=held_out.ROUTE,
    networks=[NetworkRecipe(HIP, REAL, get_sources, get_rois, pretraining=PRETRAINING)],
    fold_count=len(FOLDS),
    evidence="model-labelled",
    intervals=held_out.INTERVALS,
    evaluate_calibration=evaluate.evaluate_calibration,
    refine_calibration=evaluate.calibrate_on_reports,
    evaluate=evaluate.evaluate_route,
)
