"""Shows that a paper's network learns: it overfits 8 images, and its pack returns their labels.

Run as: papers_learn.py ROUTE DIRECTORY, on labelled images such as `simulate` writes.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from orthoserve import Engine
from orthoserve_export.pack_writer import stage_pack
from orthoserve_training.card import format_figures
from orthoserve_training.commands import prepare_command
from orthoserve_training.evaluation import EvaluationSet, create_engine, evaluate_records
from orthoserve_training.hospital.fine_tune import SiteConfig, plan_training
from orthoserve_training.hospital.intake import open_manifest
from orthoserve_training.hospital.patients import Splits
from orthoserve_training.hospital.site_pack import add_trained_networks
from orthoserve_training.metrics import compute_metrics
from orthoserve_training.trainer import train_models

# Smaller inputs and shorter schedules than the papers', so that each takes minutes on one core.
SETTINGS = {
    "pelvis-xray": (0.32, {"steps": 600, "batch_size": 2, "learning_rate": 4e-4}),
    "hip-ultrasound": (1, {"steps": 500, "learning_rate": 3e-3}),
    "pelvis-tilt": (0.43, {"steps": 150, "batch_size": 8, "learning_rate": 3e-4}),
    "long-leg": (0.25, {"steps": 400, "batch_size": 4, "learning_rate": 8e-3}),
}


def main(route: str, data: Path) -> None:
    prepare_command(route, 1)
    engine = Engine(routes=[route])
    records = open_manifest(engine, route, data).records[:8]
    scale, overrides = SETTINGS[route]
    site = SiteConfig(route, True, overrides | {"optimiser": "adam", "schedule": "linear"}, scale)
    start = time.perf_counter()
    # Validation sources are not augmented.
    runs = [
        replace(run, sources=run.validation_sources, validation_sources=[])
        for run in plan_training(engine, site, Splits(records, records, [], [])).runs[route]
    ]
    train_models(runs)
    with tempfile.TemporaryDirectory() as packs:
        with stage_pack(Path(packs, route), engine.packs[route].pack) as staged:
            add_trained_networks(staged, engine, runs)
        print(f"Trained and exported in {time.perf_counter() - start:.0f} s.")
        trained = create_engine(Path(packs, route))
        subset = EvaluationSet(
            "Training images", "simulation", evaluate_records(trained, route, records)
        )
    print(format_figures(compute_metrics(trained, route, [subset])))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
