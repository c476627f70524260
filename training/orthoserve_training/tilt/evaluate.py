"""Calibrates and evaluates `pelvis-tilt`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from orthoserve.imaging.image import GreyImage
from orthoserve.pipeline import Engine
from orthoserve.result import Result
from orthoserve_training.child_pelvis import recipe as child_pelvis
from orthoserve_training.child_pelvis.evaluate import read_held_out
from orthoserve_training.child_pelvis.infants import MTDDH
from orthoserve_training.child_pelvis.real_children import SQUASHED
from orthoserve_training.evaluation import (
    EvaluationRecord,
    EvaluationSet,
    Proportion,
    Statistic,
    evaluate_records,
    evaluate_views,
    find_measurement,
    get_value,
    pair_values,
    try_analyse_pixels,
)
from orthoserve_training.manifest import Split
from orthoserve_training.occlusion_evaluation import evaluate_occlusion, summarise_occlusion
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import Recipe, Workspace
from orthoserve_training.simulation.exposure import simulate_exposure
from orthoserve_training.simulation.ray_cast import Volume
from orthoserve_training.tilt.labels import derive_labels

ROUTE, RATIO = "pelvis-tilt", "obturator_ratio"
INTERVALS = ("tilt", "rotation", "pelvic_obliquity", RATIO)
RATIO_ERROR = "Obturator ratio: median error, %"
POSE_CHANGES = np.array(
    [(-12, 0), (-6, 0), (6, 0), (12, 0), (0, -10), (0, -5), (0, 5), (0, 10), (8, -8), (-8, 8)],
    float,
)


def _evaluate_outlined(engine: Engine, workspace: Workspace, split: Split) -> EvaluationSet:
    labelled = map(derive_labels, read_held_out(workspace, MTDDH, split, label_set=1))
    records = evaluate_records(engine, ROUTE, labelled)
    records = [record for record in records if record.truth.get(RATIO).value]
    ratios = pair_values(records, RATIO)
    # An unanswered image counts as the largest error.
    errors = np.nan_to_num(abs(ratios.errors) / ratios.true, nan=np.inf)
    rotations = np.array([_get_pose(record.result)[1] for record in records])
    is_known = np.isfinite(rotations)
    correlation = np.corrcoef(np.log(ratios.true[is_known]), rotations[is_known])[0, 1]
    figures = [
        Statistic(RATIO_ERROR, 100 * float(np.median(errors)), decimals=1),
        Statistic("Correlation of rotation with the clinicians' log ratio", float(correlation)),
    ]
    return EvaluationSet(
        "MTDDH set 1",
        "clinical-readers",
        records,
        [RATIO],
        headline=[RATIO_ERROR],
        figures=figures,
        note="The truth is the widths of the clinicians' outlines of the foramina.",
    )


def evaluate_calibration(
    engine: Engine, recipe: Recipe, workspace: Workspace
) -> Iterator[EvaluationSet]:
    yield _evaluate_outlined(engine, workspace, "validation")
    views = recipe.render_views(workspace, "calibration")
    yield EvaluationSet("Unseen skeletons", "simulation", evaluate_views(engine, ROUTE, views))


def evaluate_route(
    engine: Engine, recipe: Recipe, workspace: Workspace, split: Split
) -> Iterator[EvaluationSet]:
    yield _evaluate_outlined(engine, workspace, split)
    yield EvaluationSet(
        "Unseen skeletons",
        "simulation",
        evaluate_views(engine, ROUTE, recipe.render_views(workspace, split)),
        INTERVALS,
        headline=["tilt", "rotation"],
        note="Half are children. Poses are uniform over ±20° of tilt and ±15° of rotation.",
    )
    natural = evaluate_views(engine, ROUTE, child_pelvis.RECIPE.render_views(workspace, split))
    yield EvaluationSet(
        "Children in natural poses",
        "simulation",
        figures=_summarise_positioning(natural, engine.settings.positioning_limit),
    )
    yield EvaluationSet(
        "Ray-cast CT",
        "simulation",
        figures=_evaluate_ct(engine, workspace.data),
        note="Ten known changes of pose of two training pelvises, against their neutral view.",
    )
    yield _evaluate_public_images(engine, workspace.data, split)


def _get_pose(result: Result | None) -> np.ndarray:
    return np.array([get_value(find_measurement(result, n, None)) for n in ("tilt", "rotation")])


def _summarise_positioning(records: list[EvaluationRecord], limit: float) -> list[Proportion]:
    """Return how often `positioning` is decided, and then agrees with the true pose."""
    outcomes = [
        (record.result.get("positioning").label, np.hypot(*record.facts["pose"][:2]) <= limit)
        for record in records
        if record.result
    ]
    decided = [(label, is_inside) for label, is_inside in outcomes if label != "indeterminate"]
    return [
        Proportion("Positioning decided", [label != "indeterminate" for label, _ in outcomes]),
        Proportion(
            "Of those, right", [(a == "acceptable") == is_inside for a, is_inside in decided]
        ),
    ]


def _evaluate_ct(engine: Engine, data: Path) -> list[Statistic]:
    errors = []
    for path in sorted(data.glob("ct/pelvref???.nii.gz")):
        volume, poses = (
            Volume.read_ct(path, path.with_name(path.name.replace(".nii", "_seg.nii"))),
            [],
        )
        for pose in ((0, 0), *POSE_CHANGES):
            view = volume.render_view(*pose)
            crop = GreyImage(view.bone).get_full_crop((400, 400))
            pixels = simulate_exposure(view, crop, np.random.default_rng(0)) * 50_000
            poses.append(_get_pose(try_analyse_pixels(engine, ROUTE, pixels.astype(np.uint16))))
        errors.append(abs(np.array(poses[1:]) - poses[0] - POSE_CHANGES))
    means = np.nanmean(np.vstack(errors), axis=0)
    return [
        Statistic(f"Mean error in the change of {name}, degrees", float(mean))
        for name, mean in zip(("tilt", "rotation"), means, strict=True)
    ]


def _evaluate_public_images(engine: Engine, data: Path, split: Split) -> EvaluationSet:
    # The public images have no validation split.
    pelvises = [
        image.pixels
        for image in read_public_images(data, "test" if split == "test" else "train")
        if image.category in ("adult", "child") and not image.name.startswith(SQUASHED)
    ]
    results = [try_analyse_pixels(engine, ROUTE, pixels) for pixels in pelvises]
    poses = np.array([_get_pose(result) for result in results])
    mirrored = [try_analyse_pixels(engine, ROUTE, pixels[:, ::-1]) for pixels in pelvises]
    # A side marker follows the mirror, and then the patient's rotation keeps its sign.
    changes = abs(abs(np.array([_get_pose(result) for result in mirrored])) - abs(poses))
    changes = changes[np.isfinite(changes).all(axis=1)]
    figures = [
        Proportion("AP pelvises with a pose", np.isfinite(poses).all(axis=1)),
        Proportion(
            "AP pelvises with an obturator ratio",
            np.isfinite([get_value(find_measurement(result, RATIO, None)) for result in results]),
        ),
        Proportion("Mirrored: both angles' sizes kept within 1°", changes.max(axis=1) <= 1),
        *summarise_occlusion(evaluate_occlusion(engine, ROUTE, pelvises[::3], copies=2)),
    ]
    return EvaluationSet("Other real images", "model-labelled", figures=figures)
