"""Calibrates and evaluates `child-pelvis`: against clinicians first, then in simulation."""

from collections.abc import Iterator, Sequence

import numpy as np

from orthoserve.analyses.child_pelvis import scheme
from orthoserve.engine import measure_marks
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES, Findings, Keypoint, Marks
from orthoserve_training.child_pelvis.infants import (
    AV_DDH,
    MTDDH,
    derive_labels,
    is_frog_leg,
    read_infants,
)
from orthoserve_training.child_pelvis.real_children import (
    SQUASHED,
    RealChild,
    read_labelled_children,
)
from orthoserve_training.evaluation import (
    EvaluationRecord,
    EvaluationSet,
    Proportion,
    Statistic,
    evaluate_records,
    evaluate_views,
    get_value,
    pair_values,
    pair_with_truth,
    try_analyse_pixels,
)
from orthoserve_training.manifest import Record, Split
from orthoserve_training.occlusion_evaluation import evaluate_occlusion, summarise_occlusion
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import Recipe, Workspace

ROUTE = "child-pelvis"
INDEX, MIGRATION = "acetabular_index", "migration_percentage"
INTERVALS = (INDEX, MIGRATION, "centre_edge")
STEEP_DEGREES, CLEARLY_NORMAL_DEGREES = 30, 25
HIGH_GRADES = ("III", "IV")
OCCLUDED_INFANT_COUNT = 20


def read_held_out(
    workspace: Workspace, name: str, split: Split, label_set: int | None = None
) -> list[Record]:
    """Return the records of `split`; for "validation", the calibration half too."""
    splits: list[Split] = ["validation", "calibration"] if split == "validation" else [split]
    return [r for part in splits for r in read_infants(workspace.data, name, part, label_set)]


def _evaluate_outlined(
    engine: Engine, workspace: Workspace, split: Split
) -> list[EvaluationRecord]:
    records = read_held_out(workspace, MTDDH, split, label_set=2)
    return evaluate_records(
        engine, ROUTE, [derive_labels(r) for r in records if not is_frog_leg(r)]
    )


def evaluate_calibration(
    engine: Engine, recipe: Recipe, workspace: Workspace
) -> Iterator[EvaluationSet]:
    """Yield the best truth for each interval. The index's is that of routine readings."""
    readings = evaluate_records(engine, ROUTE, read_held_out(workspace, AV_DDH, "validation"))
    yield EvaluationSet("AV-DDH", "clinical-readers", readings, [INDEX])
    outlined = _evaluate_outlined(engine, workspace, "validation")
    yield EvaluationSet("MTDDH set 2", "clinical-readers", outlined, [MIGRATION])
    views = recipe.render_views(workspace, "calibration")
    yield EvaluationSet("Unseen skeletons", "simulation", evaluate_views(engine, ROUTE, views))


def evaluate_route(
    engine: Engine, recipe: Recipe, workspace: Workspace, split: Split
) -> Iterator[EvaluationSet]:
    yield from evaluate_infants(engine, workspace, split)
    views = recipe.render_views(workspace, split)
    yield EvaluationSet("Unseen skeletons", "simulation", evaluate_views(engine, ROUTE, views))
    yield _evaluate_public_images(engine, workspace, split)


def evaluate_infants(engine: Engine, workspace: Workspace, split: Split) -> Iterator[EvaluationSet]:
    """Yield the sets whose truth is clinicians' labels."""
    thresholds = {INDEX: [STEEP_DEGREES]}
    set_1 = read_held_out(workspace, MTDDH, split, label_set=1)
    records = evaluate_records(engine, ROUTE, [r for r in set_1 if not is_frog_leg(r)])
    yield EvaluationSet(
        "MTDDH set 1",
        "clinical-readers",
        records,
        [INDEX, "ihdi"],
        thresholds,
        headline=[INDEX, "ihdi"],
        figures=summarise_ihdi(records),
        note="AP views. The truth is the route's geometry on the clinicians' keypoints.",
    )
    frog_leg = evaluate_records(engine, ROUTE, [r for r in set_1 if is_frog_leg(r)])
    yield EvaluationSet(
        "MTDDH set 1, frog-leg view", "clinical-readers", frog_leg, [INDEX], note="With the casts."
    )
    yield EvaluationSet(
        "MTDDH set 2",
        "clinical-readers",
        _evaluate_outlined(engine, workspace, split),
        [INDEX, "ihdi", MIGRATION],
        thresholds,
        note="Its keypoints are less careful than set 1's. Migration is from its outlines.",
    )
    records = evaluate_records(engine, ROUTE, read_held_out(workspace, AV_DDH, split))
    yield EvaluationSet(
        "AV-DDH",
        "clinical-readers",
        records,
        [INDEX],
        thresholds,
        headline=[INDEX, f"F1 for over {STEEP_DEGREES}°"],
        figures=summarise_screening(records),
        note="A second hospital. The truth is the angle that its readers recorded.",
    )


def summarise_ihdi(records: Sequence[EvaluationRecord]) -> list[Proportion]:
    """Return the IHDI figures, in which an ungraded hip is a miss."""
    grades = [
        (true.label, predicted and predicted.label)
        for true, predicted, _ in pair_with_truth(records, "ihdi")
        if true.label
    ]
    high = [predicted for true, predicted in grades if true in HIGH_GRADES]
    return [
        Proportion("IHDI grade right, of all hips", [true == found for true, found in grades]),
        Proportion("IHDI III or IV, graded III or IV", [grade in HIGH_GRADES for grade in high]),
        Proportion("IHDI III or IV, graded I", [grade == "I" for grade in high]),
    ]


def summarise_screening(records: Sequence[EvaluationRecord]) -> list[Proportion | Statistic]:
    """Return how the index and its mark find steep hips. An unanswered one is a miss."""
    values = pair_values(records, INDEX)
    is_steep, is_found = values.true > STEEP_DEGREES, values.predicted > STEEP_DEGREES
    f1 = 2 * np.sum(is_steep & is_found) / max(int(is_steep.sum() + is_found.sum()), 1)
    marks = [
        (get_value(true), predicted and predicted.mark)
        for true, predicted, _ in pair_with_truth(records, INDEX)
    ]
    return [
        Statistic(f"F1 for over {STEEP_DEGREES}°", float(f1)),
        Proportion(
            f"Hips over {STEEP_DEGREES}° that carry a mark",
            [bool(mark) for true, mark in marks if true > STEEP_DEGREES],
        ),
        Proportion(
            f"Hips under {CLEARLY_NORMAL_DEGREES}° marked abnormal",
            [mark == "abnormal" for true, mark in marks if true < CLEARLY_NORMAL_DEGREES],
        ),
    ]


def _measure_labels(child: RealChild) -> Findings:
    keypoints = [
        Keypoint(name=name, side=side, x=point[0], y=point[1])
        for name in scheme.KEYPOINTS
        for side, point in zip(SIDES, child.points.get(name, ()), strict=False)
        if np.isfinite(point).all()
    ]
    return measure_marks(ROUTE, Marks(keypoints=keypoints))


def _evaluate_public_images(engine: Engine, workspace: Workspace, split: Split) -> EvaluationSet:
    # The public images have no validation split.
    images = read_public_images(workspace.data, "test" if split == "test" else "train")
    children = [c for c in read_labelled_children(images) if SQUASHED not in c.public_image.name]
    records = [
        EvaluationRecord(
            try_analyse_pixels(engine, ROUTE, child.public_image.pixels), _measure_labels(child), {}
        )
        for child in children
    ]
    refusals = [
        Proportion(
            f"{title} refused",
            [not try_analyse_pixels(engine, ROUTE, i.pixels) for i in images if i.category == name],
        )
        for name, title in {"adult": "Adult pelvises", "one_hip": "Single hips"}.items()
    ]
    infants = read_held_out(workspace, AV_DDH, split)[:OCCLUDED_INFANT_COUNT]
    occluded = [child.public_image.pixels for child in children]
    occluded += [record.read_image().pixels for record in infants]
    return EvaluationSet(
        "Other real images",
        "model-labelled",
        records,
        [INDEX, MIGRATION],
        figures=[*refusals, *summarise_occlusion(evaluate_occlusion(engine, ROUTE, occluded))],
        note=f"Mostly older children. Test objects lie on those and on {len(infants)} infants.",
    )
