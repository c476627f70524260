"""Weighted sources of records -> seeded batches, drawn in worker processes."""

import logging
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from orthoserve.errors import SetupError
from orthoserve_export.net import Batch
from orthoserve_export.network_config import NetworkConfig
from orthoserve_training.parallel import CAN_FORK

log = logging.getLogger(__name__)
MAX_FAILURES_PER_BATCH = 3
MAX_SKIPPED_RECORDS = 1000
SHARED_MEMORY, MIN_SHARED_MEMORY_BYTES = Path("/dev/shm"), 2 << 30


class Sample(NamedTuple):
    """One input with its labels. NaN marks an unknown label, as does a field that is left out."""

    image: np.ndarray
    points: np.ndarray = np.zeros((0, 2))
    visible: np.ndarray = np.zeros(0)
    flags: np.ndarray = np.zeros(0)
    values: np.ndarray = np.zeros(0)
    masks: np.ndarray = np.zeros(0)
    targets: Mapping[str, Any] = {}
    """Numbers or arrays for a recipe's extra loss terms."""
    point_weights: np.ndarray = np.zeros(0)
    """For each keypoint, a factor on its position's losses. The default is 1."""


@dataclass(frozen=True)
class Source[R]:
    """Records of one origin, and the function that turns one into augmented samples."""

    name: str
    weight: float
    """Relative to the other sources: how often `make_sample` is called."""
    records: Sequence[R]
    make_sample: Callable[[R, np.random.Generator], Sample | list[Sample]]
    """A list stays adjacent in its batch, and an empty list skips the record."""
    record_weights: Sequence[float] | None = None

    @cached_property
    def _probabilities(self) -> np.ndarray | None:
        return None if self.record_weights is None else _normalise_weights(self.record_weights)

    def draw_group(self, rng: np.random.Generator) -> list[Sample]:
        """Return the samples of one random record."""
        record = self.records[rng.choice(len(self.records), p=self._probabilities)]
        made = self.make_sample(record, rng)
        group = [made] if isinstance(made, Sample) else made
        if not all(np.isfinite(sample.image).all() for sample in group):
            raise ValueError(f"Source {self.name!r} made an image with non-finite pixels.")
        return group


def drop_empty_sources(sources: Sequence[Source]) -> list[Source]:
    return [source for source in sources if len(source.records) and source.weight > 0]


def draw_samples(sources: Sequence[Source], count: int, seed: int = 0) -> list[Sample]:
    """Return `count` samples of the mixture."""
    return [sample for _, sample in _draw_grouped(sources, count, np.random.default_rng(seed))]


def draw_images(sources: Sequence[Source], count: int) -> np.ndarray:
    return np.stack([sample.image for sample in draw_samples(sources, count)]).astype(np.float32)


def _draw_grouped(
    sources: Sequence[Source], count: int, rng: np.random.Generator
) -> list[tuple[int, Sample]]:
    """Return `count` samples, each with the index of its group."""
    if not (sources := drop_empty_sources(sources)):
        raise SetupError("No source has a record to draw samples from.")
    probabilities = _normalise_weights([source.weight for source in sources])
    samples: list[tuple[int, Sample]] = []
    failure_count = 0
    for group_index in range(count + MAX_SKIPPED_RECORDS):
        source = sources[rng.choice(len(sources), p=probabilities)]
        try:
            samples += [(group_index, sample) for sample in source.draw_group(rng)]
        # One degenerate random augmentation in a million must not end a long run.
        except Exception:
            failure_count += 1
            if failure_count >= MAX_FAILURES_PER_BATCH:
                raise
            log.exception("A sample of source %r is skipped.", source.name)
        if len(samples) >= count:
            return samples[:count]
    raise SetupError(f"Over {MAX_SKIPPED_RECORDS} records gave no sample for one batch.")


def _normalise_weights(weights: Sequence[float]) -> np.ndarray:
    return np.array(weights, float) / np.sum(weights)


@dataclass(frozen=True)
class BatchDataset(Dataset[Batch]):
    """Item i is a whole batch that depends on `seed` and i alone, whichever process draws it."""

    sources: Sequence[Source]
    config: NetworkConfig
    batch_size: int
    seed: int

    def __getitem__(self, index: int) -> Batch:
        rng = np.random.default_rng([self.seed, index])
        groups, samples = zip(*_draw_grouped(self.sources, self.batch_size, rng), strict=True)
        config = self.config
        shapes = {
            "image": (2, *config.shape),
            "points": (len(config.points), 2),
            "visible": (len(config.points),),
            "point_weights": (len(config.points),),
            "flags": (len(config.flags),),
            "values": (len(config.values),),
            "masks": (len(config.masks), *config.shape),
        }
        fields = {
            name: _stack_arrays(name, [getattr(sample, name) for sample in samples], shape)
            for name, shape in shapes.items()
        }
        # Half precision halves the bytes that cross from the worker to the device.
        fields |= {name: fields[name].half() for name in ("image", "masks")}
        target_shapes = {name: np.shape(t) for s in samples for name, t in s.targets.items()}
        targets = {
            name: _stack_arrays(name, [s.targets.get(name, ()) for s in samples], shape)
            for name, shape in target_shapes.items()
        }
        return Batch(**fields, targets=targets, groups=torch.tensor(groups))


def _stack_arrays(name: str, arrays: Sequence[Any], shape: tuple[int, ...]) -> Tensor:
    """Return `arrays` as one float32 tensor, with NaN in place of each empty one."""
    stacked = np.full((len(arrays), *shape), np.nan, np.float32)
    for row, array in enumerate(arrays):
        if np.size(array):
            if np.shape(array) != shape:
                raise ValueError(f"A sample's {name} has shape {np.shape(array)}, not {shape}.")
            stacked[row] = array
    return torch.from_numpy(stacked)


def load_batches(
    dataset: BatchDataset, indices: range, worker_count: int, device: torch.device
) -> Iterator[Batch]:
    """Yield the batches at `indices` on `device`, drawn ahead by `worker_count` processes."""
    # Forked workers share the records, and need nothing pickled.
    worker_count = worker_count if CAN_FORK else 0
    # Tensors leave a worker through shared memory, of which a container has 64 MB by default.
    use_pipe = worker_count and not (
        SHARED_MEMORY.is_dir() and shutil.disk_usage(SHARED_MEMORY).free > MIN_SHARED_MEMORY_BYTES
    )

    def collate_batch(batch: Any) -> Any:
        return batch.map_tensors(Tensor.numpy) if use_pipe else batch

    loader = DataLoader(
        dataset,
        batch_size=None,
        sampler=indices,
        num_workers=worker_count,
        collate_fn=collate_batch,
        multiprocessing_context="fork" if worker_count else None,
        generator=torch.Generator(),
    )

    def move_to_device(array: Tensor | np.ndarray) -> Tensor:
        tensor = torch.as_tensor(array)
        if device.type == "cuda":
            tensor = tensor.pin_memory().to(device, non_blocking=True)
        return tensor.float() if tensor.is_floating_point() else tensor

    for batch in loader:
        batch = batch.map_tensors(move_to_device)
        yield batch._replace(image=batch.image.contiguous(memory_format=torch.channels_last))


def write_contact_sheet(samples: Sequence[Sample], path: Path, column_count: int = 8) -> None:
    """Write the brightness channel of each sample, with keypoints in green and masks outlined."""
    tiles = []
    for sample in samples:
        pixels = np.clip(128 + 75 * sample.image[0], 0, 255).astype(np.uint8)
        tile = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
        for index, mask in enumerate(sample.masks):
            contours, _ = cv2.findContours(
                (mask > 0.5).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
            )
            cv2.drawContours(tile, contours, -1, (255 * (index % 2), 90 * (index % 3), 255))
        for point in sample.points[np.isfinite(sample.points).all(axis=1)]:
            cv2.circle(tile, point.round().astype(int).tolist(), 1, (0, 255, 0), cv2.FILLED)
        tiles.append(tile)
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % column_count)
    rows = [np.hstack(tiles[i : i + column_count]) for i in range(0, len(tiles), column_count)]
    cv2.imwrite(str(path), np.vstack(rows))
