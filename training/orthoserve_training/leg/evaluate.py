"""The figures of the `long-leg` pack."""

import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from orthoserve.analyses.long_leg.quantities import GRADED_ANGLES, HKA, QUANTITIES
from orthoserve.engine import measure_marks
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES, Findings, Marks, Result
from orthoserve_training.evaluation import (
    EvaluationRecord,
    EvaluationSet,
    Proportion,
    Statistic,
    evaluate_views,
    find_measurement,
    get_value,
    map_in_threads,
    summarise_dicom_refusals,
    try_analyse,
    try_analyse_pixels,
)
from orthoserve_training.leg.faults import ROUTE, has_stitching_warning, summarise_faults
from orthoserve_training.manifest import Split
from orthoserve_training.occlusion_evaluation import (
    evaluate_occlusion,
    summarise_degradation,
    summarise_occlusion,
)
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import Recipe, Workspace

INTERVALS = [quantity.name for quantity in QUANTITIES if quantity.name != "cpak"]
READERS_DIRECTORY = "evaluate-only/oai-right-legs"
READERS_PIXEL_MM = 1.25
OBJECT_SIZE = 0.03
"""About 25 mm, as a fraction of a leg's length."""


def evaluate_route(
    engine: Engine, recipe: Recipe, workspace: Workspace, split: Split
) -> Iterator[EvaluationSet]:
    """Yield the sets of `split`. Those of the readers' legs are left out if the data is absent."""
    legs = read_readers_legs(workspace.data, split)
    if legs:
        yield _evaluate_readers_legs(engine, legs)
    records = evaluate_views(engine, ROUTE, recipe.render_views(workspace, split))
    for record in records:
        _remove_inapplicable_labels(record)
    yield EvaluationSet(
        "Unseen skeletons",
        "simulation",
        records,
        quantities=[quantity.name for quantity in QUANTITIES],
        figures=[
            Proportion(
                "A slipped seam reported", [has_stitching_warning(r.result) for r in records]
            )
        ],
    )
    yield EvaluationSet(
        "Real images without a truth",
        "model-labelled",
        figures=[
            *_summarise_mirroring(engine, workspace.data),
            _summarise_refusals(engine, workspace.data, split),
            summarise_dicom_refusals(engine, ROUTE, workspace.data),
        ],
    )
    if legs:
        images = [_read_pixels(path) for path in legs]
        yield EvaluationSet(
            "Altered real legs",
            "model-labelled",
            figures=[
                *summarise_occlusion(evaluate_occlusion(engine, ROUTE, images, size=OBJECT_SIZE)),
                *summarise_degradation(engine, ROUTE, images, READERS_PIXEL_MM),
                *summarise_faults(engine, images, READERS_PIXEL_MM),
            ],
            note="The readers' legs, each against itself untouched. Objects are 12 to 40 mm wide.",
        )


def read_readers_legs(data: Path, split: Split) -> dict[Path, float]:
    """Return the readers' HKA by path: of the odd-numbered legs for `test`, else of the even."""
    directory = data / READERS_DIRECTORY
    if not directory.exists():
        return {}
    with (directory / "readers.csv").open(newline="") as table:
        return {
            directory / row["file"]: float(row["hka_deg"])
            for row in csv.DictReader(table)
            if int(row["file"][4:7]) % 2 == (split == "test")
        }


def _evaluate_readers_legs(engine: Engine, legs: dict[Path, float]) -> EvaluationSet:
    results = map_in_threads(engine, lambda path: try_analyse(engine, ROUTE, path), legs)
    records = [
        EvaluationRecord(
            result,
            _build_truth(hka),
            {"subject": [path.stem]},
        )
        for result, (path, hka) in zip(results, legs.items(), strict=True)
    ]
    figures = []
    for name, title in (("jlca", "JLCA"), ("ldta", "LDTA")):
        angles = [find_measurement(result, name, "right") for result in results]
        figures += [
            Proportion(f"{title} given", [np.isfinite(get_value(angle)) for angle in angles]),
            Proportion(f"{title} marked", [bool(angle and angle.mark) for angle in angles]),
        ]
    return EvaluationSet(
        "Osteoarthritis Initiative",
        "clinical-readers",
        records,
        quantities=["hka"],
        headline=["hka"],
        figures=figures,
        note="Right legs at about 1.25 mm a pixel, with no side given. A wrong side is unanswered.",
    )


def _remove_inapplicable_labels(record: EvaluationRecord) -> None:
    """Remove the true labels of replaced and immature knees, which the route does not grade."""
    for side, has_implant in zip(SIDES, record.facts["knee_implant"], strict=True):
        for measurement in record.truth.measurements:
            if measurement.side == side and (has_implant or record.facts["immature"][0]):
                measurement.label = measurement.mark = None


def _build_truth(hka: float) -> Findings:
    truth = measure_marks(ROUTE, Marks(keypoints=[]))
    return truth.model_copy(
        update={"angles": [HKA.apply_grade(HKA.create_measurement("right", hka))]}
    )


def _read_pixels(path: Path) -> np.ndarray:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))


def _get_angles_by_position(result: Result | None) -> np.ndarray:
    """Return GRADED_ANGLES of the leg on the image's left, then of that on its right."""
    keypoints = result.keypoints if result else []
    sides = sorted(
        SIDES, key=lambda side: min((k.x for k in keypoints if k.side == side), default=0)
    )
    return np.array(
        [
            [get_value(find_measurement(result, q.name, side)) for q in GRADED_ANGLES]
            for side in sides
        ]
    )


def _summarise_mirroring(engine: Engine, data: Path) -> list[Proportion | Statistic]:
    changes = []
    for path in sorted(data.glob("evaluate-only/bilateral-legs/*.jpg")):
        pixels = _read_pixels(path)
        original, mirrored = (
            _get_angles_by_position(try_analyse_pixels(engine, ROUTE, copy))
            for copy in (pixels, pixels[:, ::-1])
        )
        changes += list(abs(original - mirrored[::-1]))
    if not changes:
        return []
    return [
        Proportion(
            "Full-resolution legs with the five graded angles, mirrored or not",
            np.isfinite(changes).all(axis=1),
        ),
        *(
            Statistic(f"Largest change of {angle.title} when mirrored (deg)", change, decimals=1)
            for angle, change in zip(GRADED_ANGLES, np.nanmax(changes, axis=0), strict=True)
        ),
    ]


def _summarise_refusals(engine: Engine, data: Path, split: Split) -> Proportion:
    paths = [
        image.path
        for image in read_public_images(data, split)
        if image.category in ("adult", "one_hip", "other")
    ]
    results = map_in_threads(engine, lambda path: try_analyse(engine, ROUTE, path), paths)
    return Proportion(
        "Knees, shins, hips, pelvises and other parts refused", [r is None for r in results]
    )
