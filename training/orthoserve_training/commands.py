"""What the commands of the `train` extra share. Importing it needs none of the extra's packages."""

import logging
from collections.abc import Collection
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from orthoserve.analyses.registry import ANALYSES
from orthoserve.cli.common import make_option
from orthoserve.errors import SetupError
from orthoserve.runtime.hardware import count_usable_cores

if TYPE_CHECKING:
    from orthoserve_training.recipe import Recipe

RECIPES = {
    "pelvis-xray": "orthoserve_training.pelvis.recipe",
    "hip-ultrasound": "orthoserve_training.ultrasound.recipe",
    "pelvis-tilt": "orthoserve_training.tilt.recipe",
    "perthes": "orthoserve_training.perthes.recipe",
    "long-leg": "orthoserve_training.leg.recipe",
    "child-pelvis": "orthoserve_training.child_pelvis.recipe",
    "survey": "orthoserve_training.detector.recipe",
}
"""By pack: the module that holds its `RECIPE`."""
Route = Annotated[str, typer.Argument(help=f"One of: {', '.join(ANALYSES)}.")]
PackName = Annotated[str, typer.Argument(help=f"One of: {', '.join(RECIPES)}.")]
Runs = Annotated[Path, make_option("runs", "The directory for checkpoints.")]
Packs = Annotated[Path, make_option("out", "The directory of packs to write into.")]
Steps = Annotated[int | None, make_option("steps", "Instead of the recipe's.", min=1)]
BatchSize = Annotated[int | None, make_option("batch", "Instead of the recipe's.", min=1)]
LearningRate = Annotated[
    float | None, make_option("rate", "Instead of the recipe's learning rate.", min=0)
]
TimeLimit = Annotated[
    float | None,
    make_option("time-limit", "In seconds. The schedule is compressed to end by then.", min=1),
]
Workers = Annotated[
    int | None,
    make_option("workers", "Processes that draw samples. Default: half the cores, up to 8.", min=0),
]
Threads = Annotated[int | None, make_option("threads", "For PyTorch.", min=1)]
Version = Annotated[str, make_option("pack-version", "The pack's own version.")]

MAX_DEFAULT_WORKERS = 8


def load_recipe(pack: str) -> Recipe:
    return import_module(RECIPES[pack]).RECIPE


def resolve_worker_count(workers: int | None) -> int:
    return min(count_usable_cores() // 2, MAX_DEFAULT_WORKERS) if workers is None else workers


def drop_unset(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def prepare_command(
    name: str, threads: int | None = None, known: Collection[str] = ANALYSES
) -> None:
    """Check the extra and that `name` is `known`, and set up logging and `threads`."""
    if not all(map(find_spec, ("torch", "numba", "skl2onnx"))):
        raise SetupError("This command needs the `train` extra: pip install '.[train]'.")
    if name not in known:
        raise SetupError(f"There is no route {name!r}. Use {', '.join(known)}.")
    import cv2
    import torch

    from orthoserve.logs import silence_libraries

    silence_libraries()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("orthoserve_training").setLevel(logging.INFO)
    cv2.setNumThreads(1)
    torch.set_num_threads(threads or torch.get_num_threads())
