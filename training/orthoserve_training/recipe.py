"""What a bundled pack is made from, and its steps: train, export, calibrate, evaluate."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from orthoserve.errors import SetupError
from orthoserve.pipeline import Engine
from orthoserve.result import Evidence, IntervalCalibration
from orthoserve.runtime.pack import Manifest, Refinement, find_pack, read_pack
from orthoserve_export.network_config import NetworkConfig
from orthoserve_export.pack_writer import (
    add_network,
    copy_packs,
    share_network,
    stage_pack,
    update_manifest,
)
from orthoserve_export.weights import load_network, read_provenance
from orthoserve_training.anatomy.library import Library
from orthoserve_training.calibration import calibrate_pack
from orthoserve_training.dataset import Source, draw_images
from orthoserve_training.evaluation import EvaluationSet, create_engine, evaluate_views
from orthoserve_training.manifest import LabelledRoi, Record, Split
from orthoserve_training.rendering import Renderer, Workspace, render_missing_views
from orthoserve_training.simulation.view import View
from orthoserve_training.trainer import TrainingConfig, TrainingRun, train_models

__all__ = ["NetworkRecipe", "Recipe", "Workspace"]
PARITY_IMAGE_COUNT = 8
Calibration = dict[str, IntervalCalibration]


@dataclass(frozen=True)
class NetworkRecipe:
    config: NetworkConfig
    training: TrainingConfig
    get_sources: Callable[[Recipe, Workspace, Split], Sequence[Source]]
    get_rois: Callable[[Record], list[LabelledRoi]] | None = None
    """The ROIs that the service would cut around a record's keypoints, for a site's training."""
    pretraining: NetworkRecipe | None = None
    """Trained once, as the parent of every fold."""
    flip_pairs: Sequence[tuple[str, str]] | None = None
    """By default, the keypoints whose names end in `.right` and `.left`."""
    refinement: Refinement | None = None
    """By default, that of the network that it replaces."""


def evaluate_calibration_views(
    engine: Engine, recipe: Recipe, workspace: Workspace
) -> Iterator[EvaluationSet]:
    views = recipe.render_views(workspace, "calibration")
    records = evaluate_views(engine, recipe.route, views, recipe.accepts_view)
    yield EvaluationSet("Calibration views", "simulation", records)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    route: str
    """The pack's name. That of a pack which serves every route, as `survey` does, is no route."""
    networks: Sequence[NetworkRecipe] = ()
    shared_networks: Mapping[str, str] = field(default_factory=dict)
    """By network, the pack whose files this one refers to."""
    fold_count: int = 0
    """Above 0 where subjects are too few to hold any out. Each fold then gets a pack that never
    saw it, and those stand in for the served pack, which is trained on all."""
    evidence: Evidence = "simulation"
    thresholds: Mapping[str, float] = field(default_factory=dict)
    capabilities: Sequence[str] = ()
    """These two are added to those of the pack that is replaced."""
    intervals: Sequence[str] = ()
    """The quantities to calibrate."""
    pooled_intervals: bool = False
    evaluate_calibration: Callable[[Engine, Recipe, Workspace], Iterable[EvaluationSet]] = (
        evaluate_calibration_views
    )
    refine_calibration: Callable[[Calibration, list[Engine], Workspace], Calibration] | None = None
    """Given the fitted calibration and an engine for each fold, returns the one to store."""
    evaluate: Callable[[Engine, Recipe, Workspace, Split], Iterable[EvaluationSet]] = lambda *_: ()
    finish: Callable[[Path, Recipe, Workspace], None] | None = None
    """Adds to the staged pack what is not a network."""
    self_label: Callable[[Engine, Path], None] | None = None
    derive_labels: Callable[[Record], Record] = lambda record: record
    """Adds the labels that follow from a site's, such as keypoints from polygons."""

    view_counts: Mapping[str, int] = field(default_factory=dict)
    render: Renderer | None = None
    accepts_view: Callable[[View], bool] = lambda view: True
    """Whether the route takes a view, where `render` also makes others."""

    def render_views(
        self, workspace: Workspace, split: str, library: Library | None = None
    ) -> Path:
        """Return the directory of `split`'s views, having rendered those that are missing."""
        assert self.render
        directory = workspace.runs / self.route / "views" / split
        default_count = self.view_counts.get("validation", 0) if split == "calibration" else 0
        count = self.view_counts.get(split, default_count)
        render_missing_views(self.render, split, count, directory, workspace, library)
        return directory

    def get_weights_path(self, runs: Path, config: NetworkConfig) -> Path:
        return runs / self.route / f"{config.name}.safetensors"

    def get_fold_pack(self, runs: Path, fold: int) -> Path:
        """Return where `export` leaves the calibrated pack that never saw `fold`."""
        return runs / self.route / f"fold-{fold}" / self.route

    def _get_fold_weights_path(self, workspace: Workspace, config: NetworkConfig) -> Path:
        path = self.get_weights_path(workspace.runs, config)
        return path if workspace.fold is None else path.with_stem(f"{path.stem}-{workspace.fold}")

    def select_networks(self, name: str | None) -> list[NetworkRecipe]:
        selected = [network for network in self.networks if name in (None, network.config.name)]
        if not selected:
            names = ", ".join(network.config.name for network in self.networks) or "none of its own"
            raise SetupError(f"The networks of {self.route} are: {names}.")
        return selected

    def train(
        self,
        workspace: Workspace,
        network_name: str | None = None,
        overrides: Mapping[str, Any] = {},
        deadline: float | None = None,
    ) -> None:
        """Train each network, with `overrides` to its `TrainingConfig`, by `deadline`."""
        runs = []
        for network in self.select_networks(network_name):
            config = replace(network.training, **overrides)
            if network.pretraining and "parent" not in overrides:
                first = network.pretraining
                path = self.get_weights_path(workspace.runs, network.config)
                path = path.with_stem(f"{path.stem}-pretrained")
                runs.append(
                    self._plan_run(first, replace(first.training, **overrides), workspace, path)
                )
                config = replace(config, parent=path)
            for fold in (*range(self.fold_count), None):
                fold_workspace = workspace._replace(fold=fold)
                path = self._get_fold_weights_path(fold_workspace, network.config)
                runs.append(self._plan_run(network, config, fold_workspace, path))
        train_models(runs, deadline)

    def _plan_run(
        self, network: NetworkRecipe, config: TrainingConfig, workspace: Workspace, path: Path
    ) -> TrainingRun:
        # Validation first, since the training views may take all the time that rendering has.
        validation = network.get_sources(self, workspace, "validation")
        training = network.get_sources(self, workspace, "train")
        return TrainingRun(
            network.config,
            config,
            training,
            validation,
            path,
            workspace.models,
            workspace.worker_count,
        )

    def export(
        self, workspace: Workspace, directory: Path, version: str, calibrate: bool = True
    ) -> None:
        """Write the pack. Unless `calibrate`, it keeps the calibration of the one it replaces."""
        replaced = read_pack(find_pack(self.route, workspace.models), self.route).manifest
        manifest = create_empty_manifest(self.route, version, self.evidence)
        manifest.calibration = replaced.calibration
        manifest.thresholds = replaced.thresholds | dict(self.thresholds)
        manifest.capabilities = sorted({*replaced.capabilities, *self.capabilities})
        with stage_pack(directory, manifest, workspace.models) as staged:
            self._add_networks(staged, workspace, replaced)
            if self.finish:
                self.finish(staged, self, workspace)
            fold_packs = [self.get_fold_pack(workspace.runs, i) for i in range(self.fold_count)]
            for fold, pack in enumerate(fold_packs):
                copy_packs(staged.parent, pack.parent, excluded=self.route)
                with stage_pack(pack, manifest) as staged_fold:
                    self._add_networks(staged_fold, workspace._replace(fold=fold), replaced)
            if calibrate and self.intervals:
                self._calibrate(staged, workspace, fold_packs)

    def _add_networks(self, staged: Path, workspace: Workspace, replaced: Manifest) -> None:
        provenance = {}
        for network in self.networks:
            config, fields = network.config, dict[str, Any]()
            earlier = replaced.networks.get(config.name)
            if refinement := network.refinement or (earlier and earlier.refinement):
                fields["refinement"] = refinement
            if network.flip_pairs is not None:
                fields["flip_pairs"] = network.flip_pairs
            path = self._get_fold_weights_path(workspace, config)
            sources = network.get_sources(self, workspace._replace(max_view_count=1), "train")
            images = draw_images(sources, PARITY_IMAGE_COUNT)
            add_network(staged, config, load_network(config, path), images, **fields)
            provenance[config.name] = read_provenance(path)
        for name, source_pack in self.shared_networks.items():
            share_network(staged, name, source_pack)
        update_manifest(staged, training=provenance)

    def _calibrate(self, staged: Path, workspace: Workspace, fold_packs: list[Path]) -> None:
        def evaluate_pack(engine: Engine, index: int) -> Iterable[EvaluationSet]:
            fold = index if fold_packs else None
            return self.evaluate_calibration(engine, self, workspace._replace(fold=fold))

        calibration = calibrate_pack(
            fold_packs or [staged],
            evaluate_pack,
            self.intervals,
            self.pooled_intervals,
            workspace.worker_count,
        )
        if missing := ", ".join(name for name in self.intervals if name not in calibration):
            raise SetupError(f"Too few images were measured to calibrate {missing}.")
        if self.refine_calibration:
            engines = [create_engine(p, workspace.worker_count) for p in fold_packs or [staged]]
            calibration = self.refine_calibration(calibration, engines, workspace)
        for pack in (staged, *fold_packs):
            update_manifest(pack, calibration=calibration)


def create_empty_manifest(route: str, version: str, evidence: Evidence) -> Manifest:
    return Manifest(
        route=route,
        version=version,
        licence="CC-BY-NC-SA-4.0",
        evidence=evidence,
        networks={},
        sha256={},
    )
