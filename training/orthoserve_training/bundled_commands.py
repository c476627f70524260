"""`orthoserve bundled`: remaking the bundled packs from the public data."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from orthoserve.analyses.registry import ANALYSES
from orthoserve.cli.common import ModelsOption, console, load_settings, make_option
from orthoserve.errors import SetupError
from orthoserve.runtime.pack import find_pack
from orthoserve_training.commands import (
    RECIPES,
    BatchSize,
    LearningRate,
    PackName,
    Packs,
    Runs,
    Steps,
    Threads,
    TimeLimit,
    Version,
    Workers,
    drop_unset,
    load_recipe,
    prepare_command,
    resolve_worker_count,
)
from orthoserve_training.occlusion_command import covered

if TYPE_CHECKING:
    from orthoserve.pipeline import Engine
    from orthoserve_training.recipe import Recipe, Workspace

Data = Annotated[
    Path, make_option("data", "The public skeletons and images.", exists=True, file_okay=False)
]
Views = Annotated[int | None, make_option("views", "Render at most this many for a split.", min=1)]
NetworkName = Annotated[str | None, make_option("network", "This network only.")]
RENDER_TIME_FRACTION = 0.35
"""Of `--time-limit`."""
CONTACT_SHEET_SAMPLES = 16
app = typer.Typer(help="Remake the bundled packs from the public data.", no_args_is_help=True)


def _create_workspace(
    data: Path, runs: Path, models: Path | None, workers: int | None, views: int | None
) -> Workspace:
    from orthoserve_training.rendering import Workspace

    return Workspace(data, runs, models, resolve_worker_count(workers), views)


def _load_recipe(route: str, threads: int | None = None) -> Recipe:
    prepare_command(route, threads, RECIPES)
    return load_recipe(route)


def _create_engine(route: str, models: Path | None, worker_count: int = 1) -> Engine:
    """A pack that belongs to no route serves them all."""
    from orthoserve.pipeline import Engine

    settings = load_settings(models=models, workers=max(worker_count, 1))
    return Engine(settings, routes=[route] if route in ANALYSES else ANALYSES)


@app.command()
def render(
    route: PackName,
    data: Data,
    runs: Runs = Path("runs"),
    workers: Workers = None,
    views: Views = None,
    time_limit: TimeLimit = None,
) -> None:
    """Render the validation and training views, which `train` otherwise does first."""
    deadline = time.monotonic() + time_limit if time_limit else None
    recipe, workspace = _load_recipe(route), _create_workspace(data, runs, None, workers, views)
    for split in ("validation", "train") if recipe.render else ():
        recipe.render_views(workspace._replace(render_deadline=deadline), split)


@app.command()
def samples(
    route: PackName,
    data: Data,
    out: Annotated[Path, make_option("out", "The PNG file to write.")] = Path("samples.png"),
    runs: Runs = Path("runs"),
    network: NetworkName = None,
    workers: Workers = None,
    views: Views = 8,
) -> None:
    """Write a contact sheet of each source's training samples, and time them."""
    recipe, workspace = _load_recipe(route), _create_workspace(data, runs, None, workers, views)
    from orthoserve_training.dataset import draw_samples, drop_empty_sources, write_contact_sheet

    drawn, get_sources = [], recipe.select_networks(network)[0].get_sources
    for source in drop_empty_sources(get_sources(recipe, workspace, "train")):
        start = time.process_time()
        drawn += draw_samples([source], CONTACT_SHEET_SAMPLES)
        milliseconds = 1000 * (time.process_time() - start) / CONTACT_SHEET_SAMPLES
        console.print(
            f"{source.name}: {len(source.records)} records, {milliseconds:.1f} ms a sample"
        )
    write_contact_sheet(drawn, out)
    console.print(f"Wrote {out}.")


@app.command()
def train(
    route: PackName,
    data: Data,
    runs: Runs = Path("runs"),
    models: ModelsOption = None,
    network: NetworkName = None,
    parent: Annotated[
        Path | None, make_option("parent", "Weights to start from.", exists=True, dir_okay=False)
    ] = None,
    steps: Steps = None,
    batch: BatchSize = None,
    rate: LearningRate = None,
    time_limit: TimeLimit = None,
    workers: Workers = None,
    views: Views = None,
    threads: Threads = None,
) -> None:
    """Render the views and train the route's networks. Run again to resume."""
    start, deadline = time.monotonic(), None
    recipe = _load_recipe(route, threads)
    workspace = _create_workspace(data, runs, models, workers, views)
    if time_limit:
        deadline = start + time_limit
        workspace = workspace._replace(render_deadline=start + RENDER_TIME_FRACTION * time_limit)
    overrides = drop_unset(steps=steps, batch_size=batch, learning_rate=rate, parent=parent)
    recipe.train(workspace, network, overrides, deadline)


@app.command()
def export(
    route: PackName,
    data: Data,
    out: Packs,
    runs: Runs = Path("runs"),
    version: Version = "1",
    models: ModelsOption = None,
    calibrate: Annotated[
        bool, typer.Option(help="Otherwise the replaced pack's calibration is kept.")
    ] = True,
    workers: Workers = None,
    views: Views = None,
) -> None:
    """Turn the best weights into a pack, check it against PyTorch and calibrate its intervals."""
    recipe, workspace = _load_recipe(route), _create_workspace(data, runs, models, workers, views)
    recipe.export(workspace, out / route, version, calibrate)
    console.print(f"Wrote {out / route}.")


@app.command()
def evaluate(
    route: PackName,
    data: Data,
    runs: Runs = Path("runs"),
    models: ModelsOption = None,
    split: Annotated[
        Literal["validation", "test"], make_option("split", "Which subjects.")
    ] = "test",
    card: Annotated[
        Path | None, make_option("card", "A model card to write the figures into.")
    ] = None,
    workers: Workers = None,
    views: Views = None,
) -> None:
    """Measure a pack on unseen subjects. The test split's figures go into its metrics.json."""
    recipe, workspace = _load_recipe(route), _create_workspace(data, runs, models, workers, views)
    from orthoserve_training.card import fill_card, format_figures
    from orthoserve_training.metrics import METRICS_FILE, compute_metrics, write_metrics

    engine = _create_engine(route, models, workspace.worker_count)
    metrics = compute_metrics(engine, route, recipe.evaluate(engine, recipe, workspace, split))
    console.print(format_figures(metrics))
    if split == "test":
        write_metrics(metrics, path := find_pack(route, models) / METRICS_FILE)
        console.print(f"Wrote {path}.")
    if card:
        card.write_text(fill_card(card.read_text("utf-8"), metrics), "utf-8", newline="\n")


@app.command()
def docs(
    readme: Annotated[
        Path | None, make_option("readme", "Also fill its table.", exists=True, dir_okay=False)
    ] = None,
) -> None:
    """Fill each bundled pack's card with the figures in its metrics.json."""
    prepare_command("survey", known=RECIPES)
    from orthoserve_training.card import fill_documents

    for path, text in fill_documents(find_pack("survey", None).parent, readme).items():
        if text != path.read_text("utf-8"):
            path.write_text(text, "utf-8", newline="\n")
            console.print(f"Wrote {path}.")


@app.command()
def self_label(route: PackName, data: Data, models: ModelsOption = None) -> None:
    """Rewrite the model-labelled keypoints of the public training images with a pack's."""
    recipe = _load_recipe(route)
    if not recipe.self_label:
        raise SetupError(f"{route} makes no labels of its own.")
    recipe.self_label(_create_engine(route, models), data)


app.command()(covered)
