"""A pack's classifier, refitted on a site's diagnoses."""

from pathlib import Path

from orthoserve.pipeline import Engine
from orthoserve_training.evaluation import create_engine
from orthoserve_training.hospital.intake import show_progress
from orthoserve_training.manifest import Record
from orthoserve_training.perthes.classifier import Classifier, Features, HipExample
from orthoserve_training.perthes.hips import collect_site_hips


def refit_forest(
    staged: Path, features: Features, training: list[Record], held_out: list[Record]
) -> str:
    """Replace the classifier of the pack `staged`, and return a sentence for its card."""
    engine = create_engine(staged)
    hips, held_out_hips = (_collect_hips(engine, records) for records in (training, held_out))
    Classifier(hips, features).write(staged, held_out_hips, "site")
    return (
        f"The {features} model and its forest were fitted on {len(hips)} hips, "
        f"{sum(hip.diseased for hip in hips)} with Perthes disease."
    )


def _collect_hips(engine: Engine, records: list[Record]) -> list[HipExample]:
    return [
        hip._replace(diseased=label == "suspected")
        for record in show_progress(records, "Outlining")
        for side, hip in collect_site_hips(engine, record.path, record.get_options()).items()
        if (label := record.classes.get(("perthes", side)))
    ]
