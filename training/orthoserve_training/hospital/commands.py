"""`train`, `export`, `evaluate`, `simulate` and `tune-ddh`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from orthoserve.cli.common import (
    ModelsOption,
    console,
    error_console,
    escape_unprintable,
    load_settings,
    make_option,
)
from orthoserve.errors import SetupError
from orthoserve.result import Evidence
from orthoserve_training.commands import (
    BatchSize,
    LearningRate,
    Packs,
    Route,
    Runs,
    Steps,
    Threads,
    TimeLimit,
    Workers,
    drop_unset,
    prepare_command,
    resolve_worker_count,
)

if TYPE_CHECKING:
    from orthoserve.pipeline import Engine
    from orthoserve_training.manifest import Manifest

DIRECTORY = {"exists": True, "file_okay": False}
Data = Annotated[
    Path, make_option("data", "A directory of images and labels, or a reviewed batch.", **DIRECTORY)
]
Truth = Annotated[Evidence, make_option("evidence", "Whose the labels are. Results will state it.")]
Scale = Annotated[
    float, make_option("scale", "Shrinks a paper's network's input.", min=0.05, max=1)
]
Version = Annotated[
    str | None, make_option("pack-version", "The pack's own version. Default: the next site-N.")
]


def _open_data(
    route: str,
    data: Path | None,
    models: Path | None,
    threads: int | None = None,
    split: str | None = None,
) -> tuple[Engine, Manifest]:
    prepare_command(route, threads)
    from orthoserve.pipeline import Engine
    from orthoserve_training.hospital.intake import open_manifest
    from orthoserve_training.manifest import Manifest

    engine = Engine(load_settings(models=models), routes=[route])
    manifest = open_manifest(engine, route, data, split) if data else Manifest([], [])
    for note in manifest.notes:
        error_console.print(escape_unprintable(note))
    return engine, manifest


def _print_card(out: Path, route: str) -> None:
    console.print((out / route / "CARD.md").read_text("utf-8"))
    console.print(f"Wrote {out / route}. Serve it with --models {out}.")


def train(
    route: Route,
    data: Data,
    out: Packs = Path("packs"),
    recipe: Annotated[
        Literal["bundled", "paper"],
        make_option("recipe", "Fine-tune the served networks, or train the paper's."),
    ] = "bundled",
    evidence: Truth = "model-labelled",
    features: Annotated[
        Literal["shape", "texture", "appearance"],
        make_option("features", "For the Perthes forest."),
    ] = "appearance",
    version: Version = None,
    models: ModelsOption = None,
    runs: Runs = Path("runs"),
    public_data: Annotated[
        Path | None,
        make_option("public-data", "Also train on the bundled recipe's sources.", **DIRECTORY),
    ] = None,
    steps: Steps = None,
    batch: BatchSize = None,
    rate: LearningRate = None,
    time_limit: TimeLimit = None,
    scale: Scale = 1,
    workers: Workers = None,
    threads: Threads = None,
) -> None:
    """Make a pack from your own labelled images. Run again to resume."""
    engine, manifest = _open_data(route, data, models, threads)
    from orthoserve_training.hospital.fine_tune import SiteConfig
    from orthoserve_training.hospital.site_pack import train_pack

    site = SiteConfig(
        route=route,
        use_paper=recipe == "paper",
        overrides=drop_unset(steps=steps, batch_size=batch, learning_rate=rate),
        scale=scale,
        features=features,
        evidence=evidence,
        version=version,
        runs=runs,
        public_data=public_data,
        worker_count=resolve_worker_count(workers),
        time_limit=time_limit,
    )
    train_pack(engine, site, manifest.records, out)
    _print_card(out, route)


def export(
    route: Route,
    checkpoints: Annotated[
        list[str], typer.Argument(help="NETWORK=PATH, or a path named after its network.")
    ],
    out: Packs = Path("packs"),
    precision: Annotated[
        Literal["full", "half"], typer.Option(help="Of the stored weights.")
    ] = "full",
    data: Annotated[
        Path | None,
        make_option("data", "Unseen labelled images, to calibrate the intervals.", **DIRECTORY),
    ] = None,
    evidence: Truth = "model-labelled",
    version: Version = None,
    models: ModelsOption = None,
    scale: Scale = 1,
) -> None:
    """Make a pack from your own checkpoints, and check it against PyTorch."""
    engine, (records, _) = _open_data(route, data, models)
    from orthoserve_training.hospital.checkpoints import export_pack

    export_pack(engine, route, checkpoints, out, precision, scale, records, version, evidence)
    _print_card(out, route)


def evaluate(
    route: Route,
    data: Data,
    out: Annotated[Path, typer.Option(help="The page to write. It holds patients' images.")] = Path(
        "report.html"
    ),
    models: ModelsOption = None,
    split: Annotated[
        Literal["train", "validation", "calibration", "test", "all"],
        make_option("split", "Which images, if the labels give splits."),
    ] = "test",
) -> None:
    """Compare a pack with your own keypoints or readers' values, in one HTML page."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise SetupError(f"--out is {out}, but must name an .html file.")
    engine, manifest = _open_data(route, data, models, split=split)
    from orthoserve_training.hospital.report import write_report
    from orthoserve_training.statistics import format_markdown_table

    for table in write_report(engine, route, manifest, out):
        console.print(f"{table.title}\n\n{format_markdown_table(table.header, table.rows)}\n")
    console.print(f"Wrote {out}.")


def simulate(
    route: Route,
    source: Annotated[
        Path,
        make_option(
            "source", "CT volumes, or a directory of bone meshes per subject.", **DIRECTORY
        ),
    ],
    out: Annotated[Path, make_option("out", "A new directory for the images and their labels.")],
    count: Annotated[
        int | None,
        make_option("count", "Images per subject. Default: 81 from CT, 40 from meshes.", min=1),
    ] = None,
    axes: Annotated[Literal["lps", "ras"], make_option("axes", "Of the meshes.")] = "lps",
) -> None:
    """Render labelled images from your own CT volumes or bone meshes."""
    prepare_command(route)
    from orthoserve_training.hospital.simulate import simulate_set

    written = simulate_set(route, source, out, count, axes)
    console.print(f"Wrote {written} images. Train on them with --data {out} --evidence simulation.")


def tune_ddh(data: Data, models: ModelsOption = None) -> None:
    """Search the DDH score's weights and threshold on your own diagnoses."""
    engine, (records, _) = _open_data("pelvis-xray", data, models)
    from orthoserve.options import Thresholds
    from orthoserve_training.evaluation import evaluate_records
    from orthoserve_training.hospital.ddh_grid import DiagnosedHips, search_rules
    from orthoserve_training.hospital.patients import split_records

    # Without a diagnosis, a hip's class would be the paper's own rule on its keypoints.
    splits = split_records([replace(r, keypoints={}, contours={}) for r in records if r.classes])
    searched, held_out = (
        DiagnosedHips.from_records(evaluate_records(engine, "pelvis-xray", subset))
        for subset in (splits.train + splits.validation, splits.calibration + splits.test)
    )
    rule = search_rules(searched)
    for title, hips in (("searched", searched), ("held-out", held_out)):
        console.print(
            f"Kappa on {len(hips.present)} {title} hips: {hips.score_rule(rule):.3f}; with the "
            f"paper's rule, {hips.score_rule(Thresholds()):.3f}."
        )
    console.print(
        f"To serve it: ORTHOSERVE_DDH_POINTS={rule.ddh_points} "
        f"ORTHOSERVE_DDH_THRESHOLD={rule.ddh_threshold}"
    )


COMMANDS = (train, export, evaluate, simulate, tune_ddh)
