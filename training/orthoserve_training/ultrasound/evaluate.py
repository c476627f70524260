"""The calibration and figures of `hip-ultrasound`, from networks that never saw each frame."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np

from orthoserve.analyses.hip_ultrasound.roi import BASELINE_ENDS, CONTOURS
from orthoserve.analyses.hip_ultrasound.route import HIP_ULTRASOUND
from orthoserve.errors import SetupError
from orthoserve.pipeline import Engine
from orthoserve.result import IntervalCalibration, Result
from orthoserve_training.evaluation import (
    EvaluationSet,
    Proportion,
    Statistic,
    create_engine,
    summarise_dicom_refusals,
    try_analyse,
    try_analyse_pixels,
)
from orthoserve_training.manifest import Split
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import Recipe, Workspace
from orthoserve_training.statistics import compute_dice, rasterise_contour
from orthoserve_training.ultrasound import hard_frames, readers
from orthoserve_training.ultrasound.frames import FOLDS, Frame, read_frames
from orthoserve_training.ultrasound.held_out import (
    COVERAGE,
    INTERVALS,
    ROUTE,
    evaluate_frame,
    evaluate_with_warps,
    get_alpha_and_coverage,
    get_measurement,
    limit_per_hip,
    select_labelled_frames,
)
from orthoserve_training.ultrasound.warp import Deformation, warp_frame

DYSPLASTIC_FRAME = "films/medpix/infant_hip_ultrasound/synpic54552.jpg"
DISLOCATED_INFANT = "72628"
DEFORMATIONS = {
    "alpha": [Deformation(roof, (-0.006 * roof, 0)) for roof in (-16, 7)],
    COVERAGE: [Deformation(0, (0.03, shift)) for shift in (-0.4, 0.12)],
}
DISLOCATION = Deformation(-22, (0.1, -1.15))
LAYOUT_CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Mirrored": np.fliplr,
    "Rotated by 90 degrees": np.rot90,
}
ALTERED_FRAMES_PER_HIP = 4
Results = Mapping[Frame, Result | None]


def evaluate_calibration(
    engine: Engine, _: Recipe, workspace: Workspace
) -> Iterator[EvaluationSet]:
    """Yield the labelled frames of the fold that `engine` never saw, with a warp of each."""
    frames = [f for f in read_frames(workspace.data) if f.fold == workspace.fold]
    records = evaluate_with_warps(engine, select_labelled_frames(frames), seed=1)
    yield EvaluationSet("Labelled frames", "model-labelled", records)


def calibrate_on_reports(
    calibration: dict[str, IntervalCalibration], folds: list[Engine], workspace: Workspace
) -> dict[str, IntervalCalibration]:
    """Return `calibration` with the floor of alpha that the radiologists' reports need."""
    frames = [frame for frame in read_frames(workspace.data) if frame.side]
    exact = [
        reported.frame
        for reported in readers.pair_with_reports(dict.fromkeys(frames), workspace.data)
        if not reported.is_lower_bound
    ]
    reported = readers.pair_with_reports(_analyse_frames(folds, exact), workspace.data)
    floor = round(readers.fit_floor(reported), 3)
    update = {"floor": floor, "evidence": "clinical-readers"}
    return calibration | {"alpha": calibration["alpha"].model_copy(update=update)}


def evaluate_route(
    served: Engine, recipe: Recipe, workspace: Workspace, split: Split
) -> Iterator[EvaluationSet]:
    """Yield the sets of frames that a network never saw, which are the same for any `split`."""
    data = workspace.data
    folds, frames = _select_unseen_frames(served, recipe, workspace)
    results = _analyse_frames(folds, frames)
    floor = served.packs[ROUTE].pack.manifest.calibration["alpha"].floor
    yield readers.summarise_reports(readers.pair_with_reports(results, data), floor)

    if labelled := select_labelled_frames(frames):
        yield EvaluationSet(
            "Labelled frames",
            "model-labelled",
            [
                record
                for i, engine in enumerate(folds)
                for record in evaluate_with_warps(engine, [f for f in labelled if f.fold == i], 0)
            ],
            quantities=INTERVALS,
            figures=_summarise_dice({f: result for f in labelled if (result := results[f])}),
            note="Each frame in a standard plane, as it is and with a random disease warped in.",
        )
    yield EvaluationSet(
        "Answers and refusals",
        "model-labelled",
        figures=[
            *(figure for figure in _summarise_outcomes(results) if len(figure.outcomes)),
            *_summarise_served_network(served, data),
            *hard_frames.summarise_sides(read_frames(data)),
        ],
    )
    clean = {
        frame: result
        for frame in limit_per_hip(frames, ALTERED_FRAMES_PER_HIP)
        if frame.plane == (1, 1, 1) and (result := results[frame])
    }
    yield EvaluationSet(
        "Altered frames",
        "model-labelled",
        figures=[
            *_summarise_warps(folds, list(clean)),
            *_summarise_layouts(folds, clean),
            *hard_frames.summarise_alterations(folds, clean),
        ],
        note="Up to four frames of each hip, each against itself untouched.",
    )


def _select_unseen_frames(
    served: Engine, recipe: Recipe, workspace: Workspace
) -> tuple[list[Engine], list[Frame]]:
    """Return an engine for each fold, and the frames that their fold's engine never saw.

    A pack that names `held_out_infants` is scored itself, on those. Any other needs its folds.
    """
    frames = read_frames(workspace.data)
    if held_out := served.packs[ROUTE].pack.manifest.training.get("held_out_infants"):
        return [served] * len(FOLDS), [frame for frame in frames if frame.infant in held_out]
    packs = [recipe.get_fold_pack(workspace.runs, fold) for fold in range(len(FOLDS))]
    if missing := [str(pack) for pack in packs if not pack.is_dir()]:
        raise SetupError(f"{missing[0]} is missing: `bundled export` writes the folds' packs.")
    return list(map(create_engine, packs)), frames


def _analyse_frames(folds: list[Engine], frames: list[Frame]) -> Results:
    return {frame: try_analyse_pixels(folds[frame.fold], ROUTE, frame.pixels) for frame in frames}


def _get_graf_label(result: Result | None) -> str:
    return (result and get_measurement(result, "graf").label) or ""


def _summarise_dice(results: Mapping[Frame, Result]) -> list[Statistic]:
    means = np.mean([_compute_contour_dice(*item) for item in results.items()], axis=0)
    return [
        Statistic(f"Dice of `{name}`, unwarped", mean, decimals=3)
        for name, mean in zip(CONTOURS, means, strict=True)
    ]


def _compute_contour_dice(frame: Frame, result: Result) -> list[float]:
    shape, hip = frame.pixels.shape, frame.contours
    predicted = {contour.name: np.array(contour.points) for contour in result.contours}
    truth = dict(zip(CONTOURS, hip.render_masks(shape, 1) > 0.5, strict=True))
    # The ilium runs on to the edge of the screen; the paper, too, crops to the joint.
    predicted_start = predicted["ilium"][:, 0].min() if "ilium" in predicted else 0
    start = min(predicted_start, hip.roof[0, 0] - BASELINE_ENDS[0] * hip.radius)
    truth["ilium"][:, : max(int(start), 0)] = False
    return [
        compute_dice(rasterise_contour(predicted.get(n, []), shape), truth[n]) for n in CONTOURS
    ]


def _summarise_outcomes(results: Results) -> list[Proportion]:
    substandard = [results[f] for f in results if "substandard" in f.name]
    coronal = [results[f] for f in results if f.view == "coronal" and "substandard" not in f.name]
    dislocated = [results[f] for f in results if f.infant == DISLOCATED_INFANT]
    return [
        Proportion("Coronal frames given a Graf type", [bool(_get_graf_label(r)) for r in coronal]),
        Proportion(
            "Frames that sonographers call substandard, given a Graf type",
            [bool(_get_graf_label(result)) for result in substandard],
        ),
        Proportion(
            "Real dislocated hips typed III/IV",
            [_get_graf_label(r) == "III/IV" for r in dislocated],
        ),
        Proportion(
            "Transverse frames refused",
            [results[f] is None for f in results if f.view == "transverse"],
        ),
    ]


def _summarise_served_network(served: Engine, data: Path) -> list[Proportion]:
    dysplastic = try_analyse(served, ROUTE, data / DYSPLASTIC_FRAME)
    paths = {image.path for image in read_public_images(data, "test")} - {data / DYSPLASTIC_FRAME}
    return [
        Proportion(
            "The dysplastic MedPix hip marked abnormal",
            [bool(dysplastic and get_measurement(dysplastic, "graf").mark == "abnormal")],
        ),
        Proportion(
            "Radiographs with no header refused",
            [try_analyse(served, ROUTE, path) is None for path in sorted(paths)],
        ),
        summarise_dicom_refusals(served, ROUTE, data),
    ]


def _summarise_warps(folds: list[Engine], frames: list[Frame]) -> list[Proportion | Statistic]:
    def get_values(frame: Frame) -> np.ndarray:
        """Return alpha and coverage as measured in one row, and as labelled in the next."""
        record = evaluate_frame(folds[frame.fold], frame)
        return np.array(
            [get_alpha_and_coverage(record.result), get_alpha_and_coverage(record.truth)]
        )

    figures: list[Proportion | Statistic] = []
    before = {frame: get_values(frame) for frame in frames}
    for column, (name, deformations) in enumerate(DEFORMATIONS.items()):
        changes = np.array(
            [
                (get_values(warp_frame(frame, deformation)) - before[frame])[:, column]
                for frame in frames
                for deformation in deformations
            ]
        )
        measured, true = changes[np.isfinite(changes).all(axis=1)].T
        title = f"{HIP_ULTRASOUND.titles[name]} when warped, measured change over true change"
        figures.append(Statistic(title, np.polyfit(true, measured, 1)[0]))
    dislocated = _analyse_frames(folds, [warp_frame(frame, DISLOCATION) for frame in frames])
    is_typed = [_get_graf_label(result) in ("D", "III/IV") for result in dislocated.values()]
    return [*figures, Proportion("Head pushed out of the socket, typed D or III/IV", is_typed)]


def _summarise_layouts(folds: list[Engine], clean: Results) -> list[Proportion]:
    def is_unchanged(frame: Frame, change: Callable[[np.ndarray], np.ndarray]) -> bool:
        result = try_analyse_pixels(folds[frame.fold], ROUTE, change(frame.pixels))
        difference = get_alpha_and_coverage(result) - get_alpha_and_coverage(clean[frame])
        return bool((abs(difference) <= 2).all())

    measured = [f for f in clean if np.isfinite(get_alpha_and_coverage(clean[f])).all()]
    return [
        Proportion(
            f"{title}, within 2 degrees and 2 points", [is_unchanged(f, change) for f in measured]
        )
        for title, change in LAYOUT_CHANGES.items()
    ]
