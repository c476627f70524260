"""`orthoserve analyse` and `orthoserve demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from orthoserve.cli.common import (
    DeviceOption,
    ModelsOption,
    console,
    error_console,
    escape_unprintable,
    load_settings,
    make_option,
)
from orthoserve.options import parse_options
from orthoserve.result import NOTICE, Result
from orthoserve.samples import list_samples

if TYPE_CHECKING:
    from orthoserve.analyses.analysis import Analysis


def analyse(
    route: Annotated[str, typer.Argument(help="A route's name, or `auto`.")],
    paths: Annotated[list[Path], typer.Argument(help="Files or directories.", exists=True)],
    out: Annotated[
        Path, make_option("out", "The directory for results. Run again to resume.", file_okay=False)
    ],
    dicom: Annotated[
        bool, make_option("dicom", "Write each image's three DICOM objects too.")
    ] = False,
    text: Annotated[bool, make_option("text", "Write a few lines for a report too.")] = False,
    fhir: Annotated[bool, make_option("fhir", "Write a FHIR R4 bundle too.")] = False,
    overlay: Annotated[str, make_option("overlay", "jpeg, png or none.")] = "jpeg",
    overlay_size: Annotated[
        int | None, make_option("overlay-size", "Its long side in pixels.")
    ] = None,
    pixel_spacing_mm: Annotated[
        str | None, make_option("pixel-spacing-mm", "Or row,column.")
    ] = None,
    pixel_aspect: Annotated[
        float | None, make_option("pixel-aspect", "A pixel's height over its width.")
    ] = None,
    ball_diameter_mm: Annotated[
        float | None, make_option("ball-diameter-mm", "Of a calibration ball in the images.")
    ] = None,
    side: Annotated[str | None, make_option("side", "left or right, for a single limb.")] = None,
    swap_sides: Annotated[bool, make_option("swap-sides", "Name the sides the other way.")] = False,
    pane: Annotated[
        int | None, make_option("pane", "1 or 2, of a split ultrasound screen.")
    ] = None,
    frame: Annotated[int | None, make_option("frame", "From 0.")] = None,
    age_days: Annotated[int | None, make_option("age-days", "Overrides the header.")] = None,
    age_months: Annotated[int | None, make_option("age-months", "Overrides the header.")] = None,
    sex: Annotated[str | None, make_option("sex", "female or male. Overrides the header.")] = None,
    ray: Annotated[
        str | None, make_option("ray", "Run on the Ray cluster at this address.")
    ] = None,
    device: DeviceOption = None,
    models: ModelsOption = None,
) -> None:
    """Write JSON, overlays and a CSV table for each path. Exits with 1 if nothing is measured."""
    from orthoserve.batch.file_names import RESULTS_TABLE_NAME
    from orthoserve.batch.job import Job
    from orthoserve.batch.task import Task

    options = parse_options(
        {
            "overlay": overlay,
            "overlay_size": overlay_size,
            "pixel_spacing_mm": pixel_spacing_mm,
            "pixel_aspect": pixel_aspect,
            "ball_diameter_mm": ball_diameter_mm,
            "sex": sex,
            "side": side,
            "swap_sides": swap_sides,
            "pane": pane,
            "frame": frame,
            "age_days": age_days,
            "age_months": age_months,
        }
    )
    job = Job(
        Task(route, options, dicom, text, fhir),
        paths,
        out,
        load_settings(device=device, models=models),
    )
    measured_count = refused_count = 0
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=error_console, transient=True, disable=not error_console.is_terminal
    ) as progress:
        for name, rows in progress.track(job.run(ray), job.input_count, description=route):
            if code := rows[0].get("refusal"):
                refused_count += 1
                error_console.print(escape_unprintable(f"{name}: {rows[0]['detail']} [{code}]"))
            else:
                measured_count += 1
                if note := rows[0].get("detail"):
                    error_console.print(escape_unprintable(f"{name}: {note}"))
            if not error_console.is_terminal and (measured_count + refused_count) % 100 == 0:
                error_console.print(
                    f"{measured_count + refused_count} of {job.input_count} files done."
                )
    for warning in job.warnings:
        error_console.print(escape_unprintable(warning))
    summary = f"{measured_count} measured, {refused_count} refused."
    console.print(escape_unprintable(f"{summary} See {out / RESULTS_TABLE_NAME}. {NOTICE}"))
    if not measured_count:
        raise typer.Exit(1)


def demo(
    out: Annotated[Path, make_option("out", "The directory for results.")] = Path("demo-output"),
    device: DeviceOption = None,
    models: ModelsOption = None,
) -> None:
    """Measure the bundled simulated images."""
    from orthoserve.analyses.registry import ANALYSES

    samples = list_samples()
    for route in dict.fromkeys(samples.values()):
        analyse(
            route,
            [path for path in samples if samples[path] == route],
            out,
            device=device,
            models=models,
        )
    for path, route in samples.items():
        result = Result.model_validate_json((out / f"{path.name}.json").read_bytes())
        console.print(_build_table(path.name, ANALYSES[route], result))
        console.print(f"See {out / path.name}.{route}.jpg\n")


def _build_table(title: str, analysis: Analysis, result: Result) -> Table:
    from orthoserve.outputs.formatting import format_cells

    sides = list(dict.fromkeys(m.side for m in result.measurements if m.side))
    table = Table("", *([side.title() for side in sides] or [""]), title=title)
    rows: dict[str, list[str]] = {}
    for cell in format_cells(analysis, result):
        rows.setdefault(cell.title, []).append(f"{cell.text} {cell.label or cell.detail}")
    for name, texts in rows.items():
        table.add_row(name, *texts)
    return table
