"""A site's labelled images -> trained networks: the served ones fine-tuned, or the paper's."""

import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from orthoserve.errors import SetupError
from orthoserve.imaging.image import GreyImage
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES, Evidence
from orthoserve_export.network_config import NetworkConfig
from orthoserve_training.commands import load_recipe
from orthoserve_training.dataset import Source
from orthoserve_training.hospital.intake import show_progress
from orthoserve_training.hospital.papers import PaperNetwork, get_paper_networks
from orthoserve_training.hospital.patches import Patch, cut_patch
from orthoserve_training.hospital.patients import Splits
from orthoserve_training.hospital.pseudo_labels import prepare_image
from orthoserve_training.hospital.replay import build_replay_sources
from orthoserve_training.manifest import LabelledRoi, Record
from orthoserve_training.perthes.classifier import Features
from orthoserve_training.recipe import NetworkRecipe, Workspace
from orthoserve_training.trainer import TrainingConfig, TrainingRun

log = logging.getLogger(__name__)
FINE_TUNING = TrainingConfig(
    steps=0, batch_size=16, learning_rate=4e-4, freeze_batch_norm=True, distil_parent=True
)
EPOCHS, MIN_STEPS, MAX_STEPS = 40, 300, 4000
MIN_PATCHES = 3
DETECTOR = "survey"
PRIVATE_COPIES = {"pelvis-xray": ("pelvis", "pelvis-tilt", "pose")}
"""By route: the name under which it runs its own copy of another pack's network."""


@dataclass(frozen=True)
class SiteConfig:
    route: str
    use_paper: bool = False
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `TrainingConfig`."""
    scale: float = 1
    features: Features = "appearance"
    evidence: Evidence = "model-labelled"
    version: str | None = None
    runs: Path = Path("runs")
    public_data: Path | None = None
    """If given, the bundled recipe's sources are mixed in, with half of the weight."""
    worker_count: int = 0
    time_limit: float | None = None


@dataclass
class Target:
    """A network to train, and the patches that were cut for it."""

    pack: str
    config: NetworkConfig
    recipe: NetworkRecipe
    """Gives its ROIs, and the keypoints that it may gain."""
    parent: tuple[str, str] | None = None
    paper: PaperNetwork | None = None
    patches: list[Patch] = field(default_factory=list)
    validation_patches: list[Patch] = field(default_factory=list)

    def cut_patches(self, record: Record, image: GreyImage) -> list[Patch]:
        rois = self.recipe.get_rois(record) if self.recipe.get_rois else []
        rois = self.paper.adapt_rois(rois, image, self.config) if self.paper else rois
        patches = [cut_patch(image, roi, self.config.shape, record) for roi in rois]
        outputs = {*self.config.output_names, *(() if self.paper else self.recipe.config.points)}
        return [patch for patch in patches if any(map(patch.has_label, outputs))]


class TrainingPlan(NamedTuple):
    runs: dict[str, list[TrainingRun]]
    """By the pack that their networks go into."""
    notes: list[str]
    """For the card."""


def plan_training(engine: Engine, site: SiteConfig, splits: Splits) -> TrainingPlan:
    """Cut patches around the labels, and return a run for each network that they can train."""
    targets = _list_targets(engine, site, splits.train)
    detectors = [] if site.use_paper else list_pack_targets(engine, DETECTOR)
    refusals: Counter[str] = Counter()
    unused_count = 0
    for records, is_training in ((splits.train, True), (splits.validation, False)):
        # A class alone trains no network.
        labelled = [r for r in records if r.keypoints or r.contours or r.values]
        for record in show_progress(labelled, "Cutting"):
            completed, image, refusal = prepare_image(engine, site.route, record)
            is_used = False
            for target in (*targets, *(detectors if refusal else ())):
                patches = target.cut_patches(completed, image)
                (target.patches if is_training else target.validation_patches).extend(patches)
                is_used |= bool(patches)
            unused_count += is_training and not is_used
            refusals.update([refusal] if refusal and is_used and is_training else [])
    plan = TrainingPlan({}, [])
    for target in (*targets, *detectors):
        if len(target.patches) >= MIN_PATCHES:
            plan.runs.setdefault(target.pack, []).append(
                _plan_run(engine, site, target, plan.notes)
            )
        elif target.paper:
            raise SetupError(
                f"Only {len(target.patches)} ROIs have labels for {target.config.name}."
            )
    if refusals:
        codes = ", ".join(f"{count} {code}" for code, count in refusals.most_common())
        plan.notes.append(f"It was also trained on images that its parent refuses: {codes}.")
    if unused_count:
        plan.notes.append(
            f"{unused_count} training image(s) were left out: their labels, with the parent's "
            "predictions, hold too few keypoints to place an ROI."
        )
        log.warning(plan.notes[-1])
    return plan


def _list_targets(engine: Engine, site: SiteConfig, records: Sequence[Record]) -> list[Target]:
    route, targets = site.route, list_pack_targets(engine, site.route)
    if site.use_paper:
        if not (papers := get_paper_networks(route, site.scale)):
            raise SetupError(f"{route} has no paper's network. Leave out --recipe.")
        return [Target(route, paper.config, targets[0].recipe, paper=paper) for paper in papers]
    if route in PRIVATE_COPIES:
        name, source_pack, source_name = PRIVATE_COPIES[route]
        covered = {point for target in targets for point in target.recipe.config.points}
        placed = {
            key[0] for record in records for key in record.keypoints.keys() - record.confirmed
        }
        [source] = list_pack_targets(engine, source_pack)
        if (placed - covered) & {point.partition(".")[0] for point in source.config.points}:
            specs = engine.packs[route].pack.manifest.networks
            config = NetworkConfig.from_spec(name, specs[name]) if name in specs else source.config
            parent = (route, name) if name in specs else (source_pack, source_name)
            recipe = replace(source.recipe, get_rois=partial(_get_adult_pelvis_rois, source.recipe))
            targets.append(Target(route, replace(config, name=name), recipe, parent))
    return targets


def _get_adult_pelvis_rois(pose: NetworkRecipe, record: Record) -> list[LabelledRoi]:
    """Return the ROI of `pose`, whose own route names the rim differently and has no crests."""
    assert pose.get_rois
    rims = {key[1]: xy for key, xy in record.keypoints.items() if key[0] == "sourcil_lateral"}
    aliases = {("acetabulum_lateral", side): xy for side, xy in rims.items()}
    rois = []
    for roi in pose.get_rois(replace(record, keypoints=record.keypoints | aliases)):
        # The network's `.right` is the limb on the left of its input.
        sides = sorted(rims, key=lambda side: rims[side] @ roi.crop.right)
        keypoints = {
            f"{name}.{suffix}": xy
            for suffix, side in zip(SIDES, sides, strict=False)
            for name, xy in record.get_keypoints(side).items()
        }
        rois.append(roi._replace(keypoints=keypoints))
    return rois


def list_pack_targets(engine: Engine, pack: str) -> list[Target]:
    """Return the networks of the served `pack` whose recipes can cut ROIs around labels."""
    specs = engine.packs[pack].pack.manifest.networks if pack in engine.packs else {}
    sources = [pack, *load_recipe(pack).shared_networks.values()] if specs else []
    return [
        Target(pack, NetworkConfig.from_spec(name, specs[name]), network, (pack, name))
        for source in sources
        for network in load_recipe(source).networks
        if (name := network.config.name) in specs and network.get_rois
    ]


def _plan_run(engine: Engine, site: SiteConfig, target: Target, notes: list[str]) -> TrainingRun:
    config, paper, patches = target.config, target.paper, target.patches
    added = [
        name
        for name in (() if paper else target.recipe.config.points)
        if name not in config.points and sum(name in p.keypoints for p in patches) >= MIN_PATCHES
    ]
    config = replace(config, points=(*config.points, *added))
    sources: list[Source] = [Source("site", 1, patches, lambda p, rng: p.make_sample(config, rng))]
    validation = Source(
        "site", 1, target.validation_patches, lambda p, _: p.make_sample(config, None)
    )
    training = replace(paper.training if paper else FINE_TUNING, parent=target.parent)
    training = replace(training, **site.overrides)
    epoch_steps = math.ceil(len(patches) / training.batch_size)
    if paper:
        steps = training.steps or paper.epochs * epoch_steps
        training = replace(
            training, steps=steps, validation_interval=max(epoch_steps, steps // 200)
        )
    else:
        assert target.recipe.get_rois
        steps = training.steps or min(max(EPOCHS * epoch_steps, MIN_STEPS), MAX_STEPS)
        training = replace(
            training, steps=steps, renamed_outputs=target.recipe.training.renamed_outputs
        )
        sources += build_replay_sources(
            engine, site.route, config, target.recipe.get_rois, target.pack == DETECTOR
        )
        # A route's extra losses need targets that only its own sources give.
        if config == target.recipe.config and (site.public_data or target.pack == DETECTOR):
            training = replace(training, extra_losses=target.recipe.training.extra_losses)
            sources += _get_public_sources(engine, site, target)
    notes.append(
        f"`{config.name}` ({config.architecture}) of `{target.pack}` was trained on {len(patches)} "
        f"ROIs{', and gained ' + ', '.join(added) if added else ''}."
    )
    path = site.runs / "site" / target.pack / f"{config.name}.safetensors"
    models = engine.settings.models
    return TrainingRun(config, training, sources, [validation], path, models, site.worker_count)


def _get_public_sources(engine: Engine, site: SiteConfig, target: Target) -> list[Source]:
    if not site.public_data:
        return []
    pack = load_recipe(target.pack).shared_networks.get(target.config.name, target.pack)
    workspace = Workspace(site.public_data, site.runs, engine.settings.models, site.worker_count)
    sources = target.recipe.get_sources(load_recipe(pack), workspace, "train")
    total_weight = sum(source.weight for source in sources)
    return [replace(source, weight=source.weight / total_weight) for source in sources]
