"""`orthoserve check-gpu`."""

import time
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import typer

from orthoserve.cli.common import ModelsOption, PrecisionOption, console, load_settings
from orthoserve.samples import list_samples

if TYPE_CHECKING:
    from orthoserve.pipeline import Engine

TOLERANCE_DEG = 0.1
REPEATS = 15


def check_gpu(precision: PrecisionOption = None, models: ModelsOption = None) -> None:
    """Compare CUDA with the CPU on the samples and time both. Exits with 1 if they differ."""
    from orthoserve.pipeline import Engine

    cuda = Engine(load_settings(device="cuda", precision=precision, models=models))
    cpu = Engine(load_settings(device="cpu", precision="full", models=models))
    if not compare_engines(cpu, cuda, list_samples()):
        raise typer.Exit(1)


def compare_engines(reference: Engine, other: Engine, samples: dict[Path, str]) -> bool:
    all_passed = True
    for path, route in samples.items():
        (expected, reference_ms), (actual, other_ms) = (
            _time_analysis(engine, route, path) for engine in (reference, other)
        )
        same_nulls = expected.keys() == actual.keys()
        change = max(
            (abs(expected[key] - actual[key]) for key in expected.keys() & actual.keys()), default=0
        )
        passed = same_nulls and round(change, 1) <= TOLERANCE_DEG
        all_passed &= passed
        console.print(
            f"{path.name}: {'agrees' if passed else 'DIFFERS'}, largest change {change:.1f} degrees"
            f"{'' if same_nulls else ' and other nulls'}; {reference_ms:.1f} ms on "
            f"{reference.packs[route].provider}, {other_ms:.1f} ms on {other.packs[route].provider}"
        )
    return all_passed


def _time_analysis(engine: Engine, route: str, path: Path) -> tuple[dict[object, float], float]:
    data, times = path.read_bytes(), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = engine.analyse(route, data, overlay="none")
        times.append(1000 * (time.perf_counter() - start))
    return {(m.name, m.side): m.value for m in result.angles if m.value is not None}, median(times)
