"""The `survey` pack: the joint detector, and the network that reads its marker candidates."""

import json
from functools import cache, partial
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn import functional

from orthoserve.detection import schema
from orthoserve.result import SIDES
from orthoserve_export.landmark_net import STRIDE
from orthoserve_export.net import Batch, compute_masked_mean
from orthoserve_export.network_config import NARROW_LANDMARK_NET, NetworkConfig
from orthoserve_training.dataset import Source
from orthoserve_training.detector import evaluate, self_label, site_labels, sources, views
from orthoserve_training.detector.lettering import LetteringPool, sample_marker
from orthoserve_training.detector.marker_samples import MarkerData, extract_glyph
from orthoserve_training.detector.samples import DetectorData
from orthoserve_training.detector.sources import LabelledImage
from orthoserve_training.manifest import Split
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import NetworkRecipe, Recipe, Workspace
from orthoserve_training.trainer import TrainingConfig

DETECTOR = NetworkConfig(
    "survey",
    schema.INPUT_SHAPE,
    tuple(f"{name}.{side}" for name in schema.DETECTOR_KEYPOINTS for side in SIDES),
    schema.DETECTOR_CLASSES,
    masks=schema.DETECTOR_MASKS,
    architecture=NARROW_LANDMARK_NET,
)
MARKER = NetworkConfig(
    "marker",
    schema.MARKER_SHAPE,
    schema.MARKER_KEYPOINTS,
    schema.MARKER_CLASSES,
    architecture=NARROW_LANDMARK_NET,
)
VIEW_PACKS = ("survey", "pelvis-xray", "child-pelvis", "pelvis-tilt", "long-leg")
"""The views that these packs' recipes left in the workspace are all used."""
TRAINABLE_MODULES = ("layer2", "layer3", "context", "lateral", "merge", "maps", "whole")
THRESHOLDS = {
    "uncertain": 0.1,
    "several": 0.27,
    "joined_legs": 0.05,
    "joint": 0.5,
    "long_image": 0.4,
    "leg_confidence": 0.3,
    "hip": 0.5,
    "hip_confidence": 0.45,
    "min_head_radius": 5.5,
    "frog_leg": 0.5,
    "lateral": 0.5,
    "single_hip_not_ap": 0.25,
    "stretch_log_odds": 0.0,
    "candidate": 0.3,
    "marker": 0.9,
    "rare_marker": 0.75,
    "ball": 0.5,
}


def get_detector_sources(recipe: Recipe, workspace: Workspace, split: Split) -> list[Source]:
    recipe.render_views(workspace, split)
    groups: dict[str, list[Path]] = {"child": [], "adult": [], "lateral": [], "leg": []}
    for pack in VIEW_PACKS:
        for path in sorted((workspace.runs / pack / "views" / split).glob("*.json")):
            groups.get(_classify_view(path), []).append(path)
    images = read_public_images(workspace.data, split)
    pelvises = sources.load_pelvises(images)
    others = [sources.load_unlabelled(image) for image in images if image.category == "other"]
    screens = sorted(workspace.data.glob("ultrasound/nhbs/**/*.*g")) if split == "train" else []
    others += [LabelledImage(sources.read_grey_image(path), {}, 1.5) for path in screens]
    return DetectorData(
        infants=_load_infants(workspace.data, split),
        children=[pelvis for pelvis in pelvises if pelvis.classes["immature"] == 1],
        adults=[pelvis for pelvis in pelvises if pelvis.classes["immature"] == 0],
        single_hips=sources.load_single_hips(images),
        short_legs=sources.load_short_leg_images(images),
        others=others,
        child_views=groups["child"],
        adult_views=groups["adult"],
        lateral_views=groups["lateral"],
        leg_views=groups["leg"],
        tokens=LetteringPool(
            partial(sample_marker, real_glyphs=_load_wrists(workspace.data)[1]), 800
        ),
    ).list_sources()


def get_marker_sources(recipe: Recipe, workspace: Workspace, split: Split) -> list[Source]:
    pelvises = sources.load_pelvises(read_public_images(workspace.data, split))
    images = _load_infants(workspace.data, split) + 3 * pelvises
    wrists, glyphs = _load_wrists(workspace.data)
    backgrounds = [image for image in images if image.markers is not None]
    return MarkerData(backgrounds, wrists if split == "train" else [], glyphs).list_sources()


def compute_class_loss(outputs: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
    """Return a further loss on the classes, which matter more here than the keypoints."""
    labels = batch.flags.nan_to_num() * 0.998 + 0.001
    loss = functional.binary_cross_entropy_with_logits(outputs["flags"], labels, reduction="none")
    return {"classes": 15 * compute_masked_mean(loss, batch.flags.isfinite())}


def compute_detector_losses(outputs: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
    """Add a focal loss, divided by each mask's area so that a disc of one cell counts."""
    labels, logits = functional.avg_pool2d(batch.masks, STRIDE), outputs["masks"]
    is_known, labels = labels.isfinite(), labels.nan_to_num()
    loss = functional.binary_cross_entropy_with_logits(logits, labels, reduction="none")
    loss = (loss * (logits.sigmoid() - labels).square() * is_known).sum((2, 3))
    per_mask = (loss / labels.sum((2, 3)).clamp(min=2)).mean(0)
    marker_loss = per_mask[schema.DETECTOR_MASKS.index("marker")]
    return compute_class_loss(outputs, batch) | {"discs": 0.8 * per_mask.sum() + 2 * marker_loss}


def _classify_view(path: Path) -> str:
    _, points, facts = json.loads(path.read_text())
    if "pose" not in facts:
        return "no pelvis"
    if "tibial_spine" in points:
        return "leg"
    return "child" if "years" in facts else "lateral" if abs(facts["pose"][1]) > 28 else "adult"


_load_infants = cache(sources.load_infants)


@cache
def _load_wrists(data: Path) -> tuple[list[LabelledImage], dict[str, list[np.ndarray]]]:
    """Return the crops of real markers, and their glyphs by letter."""
    wrists, glyphs = [], dict[str, list[np.ndarray]]()
    for name, markers in sources.read_marker_labels().items():
        if name.startswith("markers/"):
            wrists.append(LabelledImage(sources.read_grey_image(data / name), {}, 1, {}, markers))
            glyphs.setdefault(markers[0].letter, []).append(extract_glyph(wrists[-1]))
    return wrists, glyphs


RECIPE = Recipe(
    route="survey",
    networks=[
        NetworkRecipe(
            DETECTOR,
            TrainingConfig(
                steps=1100,
                batch_size=12,
                learning_rate=1.2e-3,
                trainable_modules=TRAINABLE_MODULES,
                parent=("survey", "survey"),
                extra_losses=compute_detector_losses,
                validation_sample_count=768,
            ),
            get_detector_sources,
            site_labels.get_rois,
        ),
        NetworkRecipe(
            MARKER,
            TrainingConfig(
                steps=1000,
                batch_size=64,
                learning_rate=2e-3,
                parent=("survey", "survey"),
                extra_losses=compute_class_loss,
                validation_sample_count=2048,
            ),
            get_marker_sources,
        ),
    ],
    thresholds=THRESHOLDS,
    evaluate=evaluate.evaluate_detector,
    self_label=self_label.write_labels,
    view_counts={"train": 450},
    render=views.render_view,
)
