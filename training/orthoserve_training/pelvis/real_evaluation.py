"""Figures on real images, which have model-labelled categories but no true keypoints."""

import csv
import json
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from orthoserve.analyses.pelvis_xray.quantities import DDH_ANGLES
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES, Measurement, Result
from orthoserve_training.evaluation import (
    EvaluationSet,
    Proportion,
    Statistic,
    find_measurement,
    get_value,
    summarise_dicom_refusals,
    try_analyse,
    try_analyse_pixels,
)
from orthoserve_training.occlusion_evaluation import (
    evaluate_occlusion,
    summarise_degradation,
    summarise_occlusion,
)
from orthoserve_training.public_images import LABELS, PublicImage, read_public_images

ROUTE = "pelvis-xray"
ANGLE_NAMES = [angle.name for angle in DDH_ANGLES]
TYPICAL_PIXEL_MM, TEARDROP_DISTANCE_MM = 0.9, 125
MAX_CUP_CHANGE = 2
Transform = Callable[[np.ndarray], np.ndarray]


def rotate_pixels(pixels: np.ndarray, degrees: float) -> np.ndarray:
    rows, columns = pixels.shape
    matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, 0.92)
    return cv2.warpAffine(pixels, matrix, (columns, rows), flags=cv2.INTER_CUBIC)


TRANSFORMS: dict[str, Transform] = {
    "mirrored": lambda pixels: pixels[:, ::-1],
    "rotated by 7 degrees": lambda pixels: rotate_pixels(pixels, 7),
}


def evaluate_real_images(engine: Engine, data: Path, split: str) -> Iterator[EvaluationSet]:
    images = read_public_images(data, split)
    cases = json.loads((LABELS / "pelvis_cases.json").read_text())
    adults = [image for image in images if image.category == "adult"]
    results = [_analyse_pelvis(engine, image.pixels) for image in adults]
    refusals = {
        category: [
            try_analyse(engine, ROUTE, image.path) is None
            for image in images
            if image.category == category
        ]
        for category in ("other", "child", "frog_leg")
    }
    yield EvaluationSet(
        "Real pelvises",
        "model-labelled",
        figures=[
            *_summarise_pelvises(adults, results, cases["trochanters_outside_image"]),
            *_summarise_copies(engine, adults, results),
            Proportion("Other anatomy refused", refusals["other"]),
            Proportion("Children refused", refusals["child"]),
            Proportion("Frog-leg pelvises refused", refusals["frog_leg"]),
            summarise_dicom_refusals(engine, ROUTE, data),
        ],
        note="Each is given the scale that puts its teardrops 125 mm apart.",
    )
    yield EvaluationSet(
        "Real single hips",
        "model-labelled",
        figures=[
            *_summarise_single_hips(engine, images),
            *_summarise_halves(engine, adults, results),
        ],
        note="A half is one side of a real pelvis, cut at the symphysis.",
    )
    yield EvaluationSet(
        "Real replacements",
        "model-labelled",
        figures=_summarise_replacements(engine, data, cases),
        note="All that the data holds. Three are training images, whose cups were never labelled.",
    )
    pixels = [image.pixels for image in adults]
    yield EvaluationSet(
        "Real pelvises, altered",
        "model-labelled",
        figures=[
            *summarise_occlusion(evaluate_occlusion(engine, ROUTE, pixels)),
            *summarise_degradation(engine, ROUTE, pixels, TYPICAL_PIXEL_MM),
        ],
        note="Each copy is compared with the untouched image.",
    )


def _analyse_pelvis(engine: Engine, pixels: np.ndarray) -> Result | None:
    """The public images state no scale, so a typical one lets millimetres be counted too."""
    result = try_analyse_pixels(engine, ROUTE, pixels)
    teardrops = _list_teardrops(result)
    if len(teardrops) < 2:
        return result
    spacing = TEARDROP_DISTANCE_MM / float(np.linalg.norm(teardrops[0] - teardrops[1]))
    return try_analyse_pixels(engine, ROUTE, pixels, pixel_spacing_mm=round(spacing, 4))


def _list_teardrops(result: Result | None) -> list[np.ndarray]:
    keypoints = [*result.keypoints, *result.withheld] if result else []
    return [np.array([k.x, k.y]) for k in keypoints if k.name == "teardrop"]


def _list_by_image_side(result: Result | None, name: str) -> list[Measurement | None]:
    """Return the measurement of the hip on the image's left, then of that on its right."""
    columns = {keypoint.side: keypoint.x for keypoint in result.keypoints} if result else {}
    is_swapped = len(columns) == 2 and columns["right"] > columns["left"]
    sides = SIDES[::-1] if is_swapped else SIDES
    return [find_measurement(result, name, side) for side in sides]


def _get_values(result: Result | None, names: list[str]) -> np.ndarray:
    """Return a row for each side of the image and a column for each of `names`; NaN for null."""
    return np.array([list(map(get_value, _list_by_image_side(result, name))) for name in names]).T


def _summarise_pelvises(
    images: list[PublicImage], results: list[Result | None], without_trochanters: list[str]
) -> list[Proportion | Statistic]:
    states = np.array([image.hips for image in images])
    angles = np.array([_get_values(result, ANGLE_NAMES) for result in results])
    neck_shaft = np.array([_get_values(result, ["neck_shaft"])[:, 0] for result in results])
    difference = np.array(
        [get_value(find_measurement(r, "leg_length_difference", None)) for r in results]
    )
    is_ordinary = states == ""
    shows_trochanters = np.array([image.name not in without_trochanters for image in images])
    has_hidden = [any(f.name.endswith("_hidden") for f in r.flags) for r in results if r]
    return [
        Proportion("Ordinary hips with all three angles", np.isfinite(angles[is_ordinary]).all(1)),
        Proportion(
            "Broken or destroyed hips given no centre-edge angle",
            np.isnan(angles[states == "misshapen"][:, 0]),
        ),
        Proportion("Pelvises with a keypoint called hidden", has_hidden),
        Proportion(
            "Lesser trochanters shown: neck-shaft angle on every ordinary hip",
            (np.isfinite(neck_shaft) | ~is_ordinary).all(axis=1)[shows_trochanters],
        ),
        Proportion(
            "Lesser trochanters shown: leg length difference",
            np.isfinite(difference[shows_trochanters]),
        ),
        *(
            Statistic(f"Ordinary hips, mean {angle.title} (deg)", float(np.nanmean(column)), 1)
            for angle, column in zip(DDH_ANGLES, angles[is_ordinary].T, strict=True)
        ),
        Statistic(
            "Ordinary hips, mean Neck-shaft (deg)", float(np.nanmean(neck_shaft[is_ordinary])), 1
        ),
    ]


def _compute_changes(
    engine: Engine, pixels: np.ndarray, result: Result | None, transform_name: str, names: list[str]
) -> np.ndarray:
    copy = _get_values(try_analyse_pixels(engine, ROUTE, TRANSFORMS[transform_name](pixels)), names)
    return abs((copy[::-1] if transform_name == "mirrored" else copy) - _get_values(result, names))


def _summarise_copies(
    engine: Engine, images: list[PublicImage], results: list[Result | None]
) -> Iterator[Statistic]:
    for name in TRANSFORMS:
        changes = [
            _compute_changes(engine, image.pixels, result, name, [*ANGLE_NAMES, "neck_shaft"])
            for image, result in zip(images, results, strict=True)
        ]
        yield Statistic(
            f"Median change of an angle when {name} (deg)", float(np.nanmedian(changes)), 1
        )


def _summarise_single_hips(engine: Engine, images: list[PublicImage]) -> list[Proportion]:
    with (LABELS / "detector_single_hips.csv").open(newline="") as table:
        views = {row["file"]: row["view"] for row in csv.DictReader(table)}
    frontal: list[bool] = []
    lateral: list[bool] = []
    for image in images:
        if image.name in views:
            result = try_analyse(engine, ROUTE, image.path)
            is_measured = any(m.value is not None for m in result.measurements) if result else False
            (frontal if views[image.name] == "ap" else lateral).append(is_measured)
    return [
        Proportion("AP hips measured", frontal),
        Proportion("Lateral, oblique and frog-leg hips measured", lateral),
    ]


def _summarise_halves(
    engine: Engine, images: list[PublicImage], results: list[Result | None]
) -> list[Proportion]:
    is_measured, is_held = [], []
    for image, result in zip(images, results, strict=True):
        if len(teardrops := _list_teardrops(result)) < 2:
            continue
        halves = np.hsplit(image.pixels, [round(np.mean(teardrops, axis=0)[0])])
        for half, whole in zip(halves, _list_by_image_side(result, "centre_edge"), strict=True):
            if whole and whole.value is not None:
                single = try_analyse_pixels(engine, ROUTE, half)
                intervals = [
                    m.interval
                    for m in _list_by_image_side(single, "centre_edge")
                    if m and m.interval
                ]
                is_measured.append(bool(intervals))
                is_held += [low <= whole.value <= high for low, high in intervals]
    return [
        Proportion("Halves given a centre-edge angle", is_measured),
        Proportion("Of those, intervals that hold the whole image's value", is_held),
    ]


def _summarise_replacements(
    engine: Engine, data: Path, cases: dict[str, list[str]]
) -> list[Proportion]:
    def read_pixels(name: str) -> np.ndarray:
        return np.asarray(cv2.imread(str(data / "films" / name), cv2.IMREAD_GRAYSCALE))

    def has_inclination(result: Result | None) -> bool:
        return bool(np.isfinite(_get_values(result, ["cup_inclination"])).any())

    is_measured, is_steady = [], []
    for pixels in map(read_pixels, cases["total"]):
        result = try_analyse_pixels(engine, ROUTE, pixels)
        is_measured.append(has_inclination(result))
        if is_measured[-1]:
            changes = [
                _compute_changes(engine, pixels, result, name, ["cup_inclination"])
                for name in TRANSFORMS
            ]
            is_steady.append(all((change < MAX_CUP_CHANGE).any() for change in changes))
    hemiarthroplasties = [
        try_analyse_pixels(engine, ROUTE, read_pixels(name)) for name in cases["hemiarthroplasty"]
    ]
    return [
        Proportion("Total replacements given an inclination", is_measured),
        Proportion(
            f"Of those, within {MAX_CUP_CHANGE} degrees when mirrored and when rotated", is_steady
        ),
        Proportion(
            "Hemiarthroplasties given an inclination",
            list(map(has_inclination, hemiarthroplasties)),
        ),
    ]
