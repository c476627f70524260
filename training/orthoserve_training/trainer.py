"""The one trainer: seeded, resumable and validated, on a CPU or CUDA."""

import json
import logging
import math
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from orthoserve_export.landmark_net import ExtraLosses, LandmarkNet
from orthoserve_export.net import Batch
from orthoserve_export.network_config import NetworkConfig
from orthoserve_export.weights import WeightPrecision, write_weights
from orthoserve_training.dataset import (
    BatchDataset,
    Source,
    draw_samples,
    drop_empty_sources,
    load_batches,
)
from orthoserve_training.distillation import Teacher
from orthoserve_training.fingerprint import hash_objects
from orthoserve_training.optimiser import Optimiser, OptimiserName, ScheduleName
from orthoserve_training.parents import Parent, create_network

log = logging.getLogger(__name__)
LOG_INTERVAL_SECONDS = 30
"""Losses are read from the device, and the checkpoint is written, this often."""
VALIDATION_COUNT, MIN_VALIDATION_INTERVAL = 10, 25
"""Checks in a run, and the fewest steps between two."""
ECHO_BUFFER_BATCHES = 128
FINGERPRINT_SAMPLE_COUNT = 4


@dataclass(frozen=True)
class TrainingConfig:
    steps: int
    batch_size: int = 16
    learning_rate: float = 1.5e-3
    seed: int = 0
    optimiser: OptimiserName = "muon"
    schedule: ScheduleName = "linear"
    parent: Parent | None = None
    """The network to start from, instead of ImageNet's weights."""
    renamed_outputs: Mapping[str, str] = field(default_factory=dict)
    """For a new output, the parent's output that initialises it."""
    trainable_modules: tuple[str, ...] = ("",)
    """Prefixes of the names of the modules that are trained. By default, every module."""
    freeze_batch_norm: bool = False
    """A small data set would bias the running statistics towards itself."""
    distil_parent: bool = False
    """The parent's confident predictions stand in for unknown labels."""
    extra_losses: ExtraLosses | None = None
    echo_count: int = 1
    """Steps for each loaded batch. All but the first repeat a recent batch."""
    validation_sample_count: int = 256
    validation_interval: int | None = None
    """In steps. By default there are `VALIDATION_COUNT` checks in a run."""


@dataclass(frozen=True)
class TrainingRun:
    """Everything that `train_model` needs to make one network."""

    network: NetworkConfig
    config: TrainingConfig
    sources: Sequence[Source]
    validation_sources: Sequence[Source]
    weights_path: Path
    """The best weights are written here, with the checkpoint and the log beside them."""
    models: Path | None = None
    """Packs that replace the bundled ones as parents."""
    worker_count: int = 0
    deadline: float | None = None
    """A `time.monotonic` value. The schedule is compressed so that it ends by then."""


@dataclass
class TrainingState:
    step: int = 0
    progress: float = 0
    """From 0 to 1, by steps or by time, whichever is further."""
    best_step: int = 0
    best_loss: float = math.inf
    history: list[dict[str, Any]] = field(default_factory=list)


def train_model(run: TrainingRun) -> TrainingState:
    """Train `run.network`, and write the weights with the lowest validation loss.

    A checkpoint is resumed only if its configuration, parent and data are the same.
    """
    return _Trainer(run).train()


def train_models(runs: Sequence[TrainingRun], deadline: float | None = None) -> None:
    """Train each of `runs`, sharing the time until `deadline` in proportion to their steps."""
    for index, run in enumerate(runs):
        if deadline is not None:
            fraction = run.config.steps / sum(later.config.steps for later in runs[index:])
            run = replace(run, deadline=(now := time.monotonic()) + fraction * (deadline - now))
        train_model(run)


class _Trainer:
    def __init__(self, run: TrainingRun) -> None:
        self.run, self.config, config = run, run.config, run.config
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        torch.manual_seed(config.seed)
        self.network, inherited_outputs, self.parent = create_network(
            run.network, config.parent, run.sources, run.models, config.renamed_outputs
        )
        self.network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.teacher = None
        if config.distil_parent and isinstance(self.network, LandmarkNet):
            self.teacher = Teacher(self.network, inherited_outputs)
        for name, parameter in self.network.named_parameters():
            parameter.requires_grad &= name.startswith(config.trainable_modules)
        self.optimiser = Optimiser(
            self.network, config.optimiser, config.schedule, config.learning_rate
        )
        self.fingerprint = hash_objects(
            (run.network, config, self.parent),
            [(s.name, s.weight, s.records, s.record_weights) for s in run.sources],
            [source.records for source in run.validation_sources],
            # Drawn samples stand for the code of the augmentations.
            draw_samples(run.sources, FINGERPRINT_SAMPLE_COUNT),
        )
        self.checkpoint_path = run.weights_path.with_suffix(f".{self.fingerprint[:12]}.pt")
        self.checkpoint_path.parent.mkdir(parents=True, exist_ok=True)
        self.state = TrainingState()
        self.best_weights: dict[str, Tensor] = {}
        self._resume()

    def train(self) -> TrainingState:
        state, config = self.state, self.config
        if state.progress >= 1:
            log.info("%s is already trained on this data.", self.run.network.name)
            self._write_weights()
            return state
        validation_batches = self._load_validation_batches()
        if validation_batches and not state.step:
            self._record("validation", self._validate(validation_batches))
        start_time, start_progress = time.monotonic(), state.progress
        log_time, log_step = start_time, state.step
        validated_step, validated_progress = state.step, state.progress
        losses: dict[str, list[Tensor]] = defaultdict(list)
        self._set_training_mode(config.freeze_batch_norm)
        for batch in self._iterate_batches():
            for name, loss in self._take_step(batch).items():
                losses[name].append(loss)
            now = time.monotonic()
            state.progress = max(state.progress, state.step / config.steps)
            if self.run.deadline is not None:
                elapsed = (now - start_time) / max(self.run.deadline - start_time, 1e-9)
                state.progress = max(
                    state.progress, np.interp(elapsed, (0, 1), (start_progress, 1))
                )
            state.progress = float(state.progress)
            is_due = state.progress >= 1 or self._is_check_due(validated_step, validated_progress)
            if is_due or now - log_time > LOG_INTERVAL_SECONDS:
                means = _average_losses(losses)
                if not means.pop("finite"):
                    raise FloatingPointError(f"No gradient since step {log_step} was finite.")
                self._record("training", means, (state.step - log_step) / (now - log_time))
                if is_due:
                    self._keep_if_best(validation_batches)
                    validated_step, validated_progress = state.step, state.progress
                self._write_checkpoint()
                losses.clear()
                log_time, log_step = time.monotonic(), state.step
            if state.progress >= 1:
                break
        self._write_weights()
        return state

    def _is_check_due(self, last_step: int, last_progress: float) -> bool:
        if self.config.validation_interval:
            return self.state.step % self.config.validation_interval == 0
        return (
            self.state.progress - last_progress >= 1 / VALIDATION_COUNT
            and self.state.step - last_step >= MIN_VALIDATION_INTERVAL
        )

    def _iterate_batches(self) -> Iterator[Batch]:
        run, config = self.run, self.config
        dataset = BatchDataset(run.sources, run.network, config.batch_size, config.seed)
        indices = range(self.state.step // config.echo_count, config.steps)
        recent: deque[Batch] = deque(maxlen=ECHO_BUFFER_BATCHES if config.echo_count > 1 else 0)
        rng = np.random.default_rng(config.seed)
        for batch in load_batches(dataset, indices, run.worker_count, self.device):
            recent.append(batch := self._fill_labels(batch))
            yield batch
            for _ in range(config.echo_count - 1):
                yield recent[int(rng.integers(len(recent)))]

    def _load_validation_batches(self) -> list[Batch]:
        run, config = self.run, self.config
        if not drop_empty_sources(run.validation_sources):
            return []
        dataset = BatchDataset(run.validation_sources, run.network, config.batch_size, config.seed)
        # A run of a few steps must not spend its time on validation.
        count = min(config.validation_sample_count / config.batch_size, config.steps / 20)
        batches = load_batches(dataset, range(math.ceil(count)), run.worker_count, self.device)
        return [self._fill_labels(batch) for batch in batches]

    def _fill_labels(self, batch: Batch) -> Batch:
        return self.teacher.fill_labels(batch) if self.teacher else batch

    def _take_step(self, batch: Batch) -> dict[str, Tensor]:
        """Update the weights once. The returned losses stay on the device."""
        # Some networks sample inside their loss, and a resumed run must sample identically.
        torch.manual_seed(self.state.step)
        losses = self._compute_losses(batch)
        self.network.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        is_finite = self.optimiser.step(self.state.step, self.state.progress)
        self.state.step += 1
        return {name: loss.detach() for name, loss in losses.items()} | {"finite": is_finite}

    def _compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        if isinstance(self.network, LandmarkNet):
            return self.network.compute_losses(batch, self.config.extra_losses)
        return self.network.compute_losses(batch)

    def _set_training_mode(self, freeze_batch_norm: bool) -> None:
        for name, module in self.network.train().named_modules():
            is_frozen = freeze_batch_norm or not name.startswith(self.config.trainable_modules)
            if is_frozen and isinstance(module, nn.BatchNorm2d):
                module.eval()

    @torch.no_grad()
    def _validate(self, batches: Sequence[Batch]) -> dict[str, float]:
        # Keypoint R-CNN computes losses in training mode only.
        self._set_training_mode(freeze_batch_norm=True)
        losses = defaultdict(list)
        for batch in batches:
            for name, loss in self._compute_losses(batch).items():
                losses[name].append(loss)
        self._set_training_mode(self.config.freeze_batch_norm)
        return _average_losses(losses)

    def _keep_if_best(self, validation_batches: Sequence[Batch]) -> None:
        """Without validation data, the latest weights are the best."""
        if validation_batches:
            losses = self._validate(validation_batches)
            self._record("validation", losses)
            self.optimiser.report_validation_loss(total := sum(losses.values()))
            if self.best_weights and not total < self.state.best_loss:
                return
            self.state.best_loss = total
        self.state.best_step = self.state.step
        self.best_weights = {k: v.cpu().clone() for k, v in self.network.state_dict().items()}
        self._write_weights()

    def _record(self, split: str, losses: dict[str, float], step_rate: float | None = None) -> None:
        step, total = self.state.step, sum(losses.values())
        self.state.history.append({"split": split, "step": step, "total": total, "losses": losses})
        log.info(
            "%s step %d (%.0f%%)%s: %s loss %.3f (%s)",
            *(self.run.network.name, step, 100 * self.state.progress),
            f", {step_rate:.1f} steps/s" if step_rate else "",
            *(split, total, ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items())),
        )

    def _resume(self) -> None:
        if not self.checkpoint_path.exists():
            return
        saved = torch.load(self.checkpoint_path, map_location="cpu", weights_only=True)
        state = TrainingState(**saved["training_state"])
        was_cut_short = state.progress >= 1 and state.step < self.config.steps
        if not was_cut_short:
            self.network.load_state_dict(saved["state_dict"])
            self.optimiser.load_state_dict(saved["optimiser"])
            self.state, self.best_weights = state, saved["best_weights"]

    def _write_checkpoint(self) -> None:
        checkpoint = {
            "state_dict": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "training_state": asdict(self.state),
            "best_weights": self.best_weights,
        }
        torch.save(checkpoint, temporary := self.checkpoint_path.with_suffix(".partial"))
        temporary.replace(self.checkpoint_path)

    def _write_weights(self) -> None:
        run, config = self.run, self.config
        provenance = {
            "parent": self.parent,
            "seed": config.seed,
            "steps": self.state.step,
            "best_step": self.state.best_step,
            "batch_size": config.batch_size,
            "learning_rate": config.learning_rate,
            "sources": {s.name: len(s.records) for s in drop_empty_sources(run.sources)},
        }
        precision: WeightPrecision = "half" if run.network.is_landmark_net else "full"
        write_weights(run.weights_path, self.best_weights, run.network, precision, provenance)
        run.weights_path.with_suffix(".log.json").write_text(json.dumps(self.state.history))


def _average_losses(losses: Mapping[str, list[Tensor]]) -> dict[str, float]:
    return {name: torch.stack(each).float().nanmean().item() for name, each in losses.items()}
