"""Renders a split's simulated views into a directory, and keeps them for later runs."""

import inspect
import logging
import pickle
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from orthoserve_training.anatomy.library import Library, load_library
from orthoserve_training.fingerprint import check_views, hash_module, hash_objects
from orthoserve_training.parallel import map_in_processes
from orthoserve_training.simulation.posed_view import Simulator
from orthoserve_training.simulation.view import View

log = logging.getLogger(__name__)
Renderer = Callable[[Simulator, str, np.random.Generator], View]
SPLIT_SEEDS = {"train": 0, "validation": 1, "test": 2, "calibration": 3}


class Workspace(NamedTuple):
    """The directories and resources of one `bundled` command."""

    data: Path
    """The public skeletons and images."""
    runs: Path
    """Rendered views and checkpoints."""
    models: Path | None = None
    """Packs that replace the bundled ones: as parents, and beside the pack that is made."""
    worker_count: int = 0
    max_view_count: int | None = None
    """For each split, in place of the recipe's count if that is larger."""
    render_deadline: float | None = None
    """The `time.monotonic` value after which no further view is started."""
    fold: int | None = None
    """The fold that is held out, for a cross-validated recipe."""


def render_missing_views(
    render: Renderer,
    split: str,
    count: int,
    directory: Path,
    workspace: Workspace,
    library: Library | None = None,
) -> None:
    """Each view has its own seed, so the result does not depend on the order or the workers."""
    directory.mkdir(parents=True, exist_ok=True)
    check_views(directory, render)
    count = min(count, workspace.max_view_count or count)
    paths = [directory / f"{index:05}.json" for index in range(count)]
    if not (missing := [index for index, path in enumerate(paths) if not path.exists()]):
        return
    # Calibration has views of its own, but there are too few skeletons to give it any.
    skeleton_split = "validation" if split == "calibration" else split
    simulator = Simulator(library or load_cached_library(workspace, skeleton_split))

    def render_view(index: int, deadline: float | None = workspace.render_deadline) -> None:
        if deadline is None or time.monotonic() < deadline:
            rng = np.random.default_rng([SPLIT_SEEDS[split], index])
            render(simulator, skeleton_split, rng).save(paths[index])
            if index % 200 == 0:
                log.info("%s view %d of %d", split, index + 1, count)

    # The first view compiles the ray caster, which the workers then inherit.
    render_view(missing[0], deadline=None)
    map_in_processes(render_view, missing[1:], workspace.worker_count)
    log.info("%d of %d %s views exist", sum(path.exists() for path in paths), count, split)


def load_cached_library(workspace: Workspace, split: str) -> Library:
    """Preparing the bones takes a minute, so the result is kept under `workspace.runs`."""
    files = sorted(path for path in (workspace.data / "bones").rglob("*") if path.is_file())
    fingerprint = hash_objects(
        hash_module(Path(inspect.getfile(Library))),
        [(str(path), path.stat().st_size, path.stat().st_mtime) for path in files],
    )
    path = workspace.runs / "libraries" / f"{split}-{fingerprint[:12]}.pickle"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            library = load_library(workspace.data, split, workspace.worker_count)
            (temporary := path.with_suffix(".partial")).write_bytes(pickle.dumps(library))
            temporary.replace(path)
    return pickle.loads(path.read_bytes())
