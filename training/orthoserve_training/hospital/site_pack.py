"""Makes a site's pack from trained networks: versions, calibrates and documents it."""

import itertools
import logging
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from orthoserve.analyses.registry import ANALYSES
from orthoserve.errors import SetupError
from orthoserve.pipeline import Engine
from orthoserve.result import Evidence, IntervalCalibration
from orthoserve.runtime.pack import Pack, read_pack
from orthoserve_export.pack_writer import MANIFEST_FILE, add_network, stage_pack, update_manifest
from orthoserve_export.weights import load_network, read_provenance
from orthoserve_training.calibration import calibrate_pack
from orthoserve_training.dataset import draw_images
from orthoserve_training.evaluation import (
    EvaluationSet,
    create_engine,
    evaluate_records,
    pair_with_truth,
)
from orthoserve_training.hospital.fine_tune import DETECTOR, SiteConfig, plan_training
from orthoserve_training.hospital.forest import refit_forest
from orthoserve_training.hospital.history import TrainingHistory, find_seen_patients
from orthoserve_training.hospital.patients import Splits, split_records
from orthoserve_training.hospital.site_card import format_card
from orthoserve_training.manifest import Record
from orthoserve_training.recipe import PARITY_IMAGE_COUNT
from orthoserve_training.trainer import TrainingRun, train_models

log = logging.getLogger(__name__)
ARCHIVE_DIRECTORY = "versions"


def train_pack(engine: Engine, site: SiteConfig, records: list[Record], out: Path) -> None:
    """Train on `records`, and write the route's pack into the directory of packs `out`."""
    deadline = time.monotonic() + site.time_limit if site.time_limit else None
    splits = split_records(records, find_seen_patients(engine, records))
    log.info("images: %s", ", ".join(f"{len(v)} {k}" for k, v in splits._asdict().items()))
    runs, notes = plan_training(engine, site, splits)
    has_diagnoses = any(record.classes for record in splits.train)
    refits_forest = has_diagnoses and engine.packs[site.route].classifier is not None
    if not runs and not refits_forest:
        raise SetupError(" ".join(["The labels hold nothing that this route trains on.", *notes]))
    train_models([run for pack_runs in runs.values() for run in pack_runs], deadline)
    if DETECTOR in runs:
        with stage_site_pack(engine, DETECTOR, out, site.version, splits.train) as staged:
            add_trained_networks(staged, engine, runs[DETECTOR])
            card = format_card(engine.packs[DETECTOR].pack, read_pack(staged, DETECTOR), notes)
            (staged / "CARD.md").write_text(card, "utf-8")
    with stage_site_pack(engine, site.route, out, site.version, splits.train) as staged:
        add_trained_networks(staged, engine, runs.get(site.route, []))
        if refits_forest:
            try:
                notes.append(refit_forest(staged, site.features, splits.train, splits.calibration))
            except SetupError as error:
                if not runs:
                    raise
                notes.append(f"The forest is unchanged. {error}")
        finish_pack(staged, engine, splits, notes, site.evidence if runs else None)


def add_trained_networks(staged: Path, engine: Engine, runs: Sequence[TrainingRun]) -> None:
    for run in runs:
        network = load_network(run.network, run.weights_path)
        images, fields = draw_images(run.sources[:1], PARITY_IMAGE_COUNT), {}
        if isinstance(parent := run.config.parent, tuple):
            fields["refinement"] = engine.packs[parent[0]].networks[parent[1]].spec.refinement
        precision = "half" if run.network.is_landmark_net else "full"
        add_network(staged, run.network, network, images, precision, **fields)  # type: ignore[arg-type]
    if runs:
        provenance = {run.network.name: read_provenance(run.weights_path) for run in runs}
        update_manifest(staged, training=provenance)


@contextmanager
def stage_site_pack(
    engine: Engine, name: str, out: Path, version: str | None, trained_on: Sequence[Record] = ()
) -> Iterator[Path]:
    """Yield a copy of the engine's pack `name`, which then becomes `out / name`.

    A pack that is already there moves to `out/versions`. The site's other packs that it was
    checked with are copied beside it, so that it is served with the same ones.
    """
    models, parent = engine.settings.models, engine.packs[name].pack
    earlier = read_pack(out / name, name) if (out / name / MANIFEST_FILE).exists() else None
    archive = _find_archive_path(out, earlier) if earlier else None
    if version is None:
        paths = out.glob(f"{ARCHIVE_DIRECTORY}/*/{name}")
        used = {path.parent.name for path in paths} | {
            p.model.version for p in (parent, earlier) if p
        }
        version = next(v for n in itertools.count(1) if (v := f"site-{n}") not in used)
    history = TrainingHistory.read_from(parent.directory)
    history.add_records(trained_on)
    with stage_pack(out / name, parent, models, archive) as staged:
        update_manifest(staged, version=version)
        history.write_to(staged)
        yield staged
    if archive:
        log.info("The earlier pack is now in %s.", archive)
    for other in engine.packs:
        if models and (models / other).is_dir() and not (out / other).exists():
            shutil.copytree(models / other, out / other)


def _find_archive_path(out: Path, pack: Pack) -> Path:
    version = re.sub(r"[^\w-]", "_", pack.model.version) or "_"
    names = itertools.chain([version], (f"{version}-{n}" for n in itertools.count(2)))
    paths = (out / ARCHIVE_DIRECTORY / name / pack.model.name for name in names)
    return next(path for path in paths if not path.exists())


def finish_pack(
    staged: Path, parent_engine: Engine, splits: Splits, notes: list[str], evidence: Evidence | None
) -> None:
    """Compare the pack with its parent on held-out images, and write its card.

    `evidence` is the truth of its labels if its networks are new, and it is then calibrated.
    """
    route, held_out = staged.name, splits.test or splits.calibration
    parent, workers = parent_engine.packs[route].pack, parent_engine.settings.workers
    if evidence:
        calibration = _calibrate(staged, parent, splits.calibration, evidence, workers)
        update_manifest(staged, evidence=evidence, calibration=calibration)
    engine = create_engine(staged, workers)
    before, after = (evaluate_records(e, route, held_out) for e in (parent_engine, engine))
    others = [loaded.pack for name, loaded in engine.packs.items() if name != route]
    card = format_card(parent, engine.packs[route].pack, notes, splits, before, after, others)
    (staged / "CARD.md").write_text(card, "utf-8")


def _calibrate(
    staged: Path, parent: Pack, records: list[Record], evidence: Evidence, worker_count: int
) -> dict[str, IntervalCalibration]:
    route, evaluated = staged.name, []

    def evaluate_pack(engine: Engine, _: int) -> list[EvaluationSet]:
        evaluated.extend(evaluate_records(engine, route, records))
        return [EvaluationSet("Held-out images", evidence, evaluated)]

    names = [quantity.name for quantity in ANALYSES[route].quantities]
    calibration = calibrate_pack([staged], evaluate_pack, names, True, worker_count)
    for name in calibration.keys() & parent.manifest.calibration.keys():
        # A confirmed value is the parent's own and shows no error, so it narrows no interval.
        pairs = [pair for pair in pair_with_truth(evaluated, name) if pair.true.value is not None]
        if not all(pair.true.corrected for pair in pairs):
            fitted, earlier = calibration[name], parent.manifest.calibration[name]
            widest = {
                key: max(getattr(c, key) for c in (fitted, earlier)) for key in ("scale", "floor")
            }
            calibration[name] = fitted.model_copy(update=widest)
    return calibration
