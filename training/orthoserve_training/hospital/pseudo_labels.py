"""Completes a site's labels with the parent pack's predictions, where those agree with them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from orthoserve.analyses.registry import ANALYSES
from orthoserve.annotation import Key
from orthoserve.engine import measure_marks
from orthoserve.errors import Refusal
from orthoserve.imaging.image import GreyImage
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES, Keypoint, Marks
from orthoserve_training.evaluation import find_measurement, get_value
from orthoserve_training.manifest import Record

MAX_DISAGREEMENT = 0.15
"""The median distance from the labels, as a fraction of the extent of a side's predictions, past
which those predictions are of something else."""
DIFFERENCE_STEP = 0.01
"""For numerical derivatives, as a fraction of the keypoints' extent: values are rounded."""


class TrainingImage(NamedTuple):
    record: Record
    """Its coordinates are those of `image`, in which pixels are square."""
    image: GreyImage
    refusal: str | None
    """The code with which the parent refuses it."""


def prepare_image(engine: Engine, route: str, record: Record) -> TrainingImage:
    """Return `record` with the parent's keypoints and contours where it has no label."""
    try:
        outcome = engine.run(route, record.path, record.get_options()).outcomes[0]
    except Refusal as refusal:
        image_file = record.read_file(engine.settings)
        image = GreyImage.decode_frame(image_file, record.options.get("frame") or 0)
        return TrainingImage(_scale_labels(record, image.pitch), image, refusal.code)
    result, needs_side = outcome.result, outcome.analysis.needs_side
    keypoints = {
        (k.name, k.side if needs_side else None): np.array([k.x, k.y]) for k in result.keypoints
    }
    contours = {
        (c.name, c.side if needs_side else None): np.array(c.points) for c in result.contours
    }
    trusted = {side for _, side in keypoints if _is_consistent(keypoints, record.keypoints, side)}
    keypoints = {key: xy for key, xy in keypoints.items() if key[1] in trusted} | record.keypoints
    contours = {key: line for key, line in contours.items() if key[1] in trusted} | record.contours
    keypoints = fit_keypoints_to_values(route, record, keypoints, result.image.pixel_aspect)
    completed = replace(record, keypoints=keypoints, contours=contours)
    return TrainingImage(_scale_labels(completed, outcome.image.pitch), outcome.image, None)


def _is_consistent(
    predicted: dict[Key, np.ndarray], labelled: dict[Key, np.ndarray], side: str | None
) -> bool:
    keys = [key for key in predicted if key[1] == side]
    distances = [np.linalg.norm(predicted[k] - labelled[k]) for k in keys if k in labelled]
    extent = np.linalg.norm(np.ptp([predicted[key] for key in keys], axis=0))
    return not distances or bool(np.median(distances) <= MAX_DISAGREEMENT * extent)


def fit_keypoints_to_values(
    route: str, record: Record, keypoints: dict[Key, np.ndarray], pixel_aspect: float
) -> dict[Key, np.ndarray]:
    """Move the `keypoints` that no reader placed, as little as possible, to give `record.values`.

    This is how a label that is only an angle or a percentage trains a keypoint network.
    """
    analysis = ANALYSES[route]
    units = {q.name: q.unit for q in analysis.quantities if not q.estimated}
    names = {name for name, _ in record.values if units.get(name) in ("deg", "%")}
    placed = record.keypoints.keys() - record.confirmed
    if not names or not (free := [key for key in keypoints if key not in placed]):
        return keypoints
    keys = [(name, side) for name in sorted(names) for side in (*SIDES, None)]

    def unflatten(coordinates: np.ndarray) -> dict[Key, np.ndarray]:
        return keypoints | dict(zip(free, coordinates.reshape(-1, 2), strict=True))

    def measure_values(coordinates: np.ndarray) -> np.ndarray:
        marks = [
            Keypoint(name=name, side=side, x=x, y=y)
            for (name, side), (x, y) in unflatten(coordinates).items()
            if name in analysis.keypoints
        ]
        findings = measure_marks(route, Marks(keypoints=marks, pixel_aspect=pixel_aspect))
        return np.array([get_value(find_measurement(findings, *key)) for key in keys])

    coordinates = np.ravel([keypoints[key] for key in free])
    values = measure_values(coordinates)
    # An unlabelled side keeps its value.
    targets = np.array([record.values.get(k, v) for k, v in zip(keys, values, strict=True)])
    step = DIFFERENCE_STEP * np.linalg.norm(np.ptp(list(keypoints.values()), axis=0)) or 1
    shifted = [measure_values(coordinates + shift) for shift in step * np.eye(len(coordinates))]
    inverse = np.linalg.pinv(np.nan_to_num((shifted - values).T / step), rcond=0.05)
    # Two Gauss-Newton steps with one Jacobian.
    coordinates = coordinates + inverse @ np.nan_to_num(targets - values)
    return unflatten(coordinates + inverse @ np.nan_to_num(targets - measure_values(coordinates)))


def _scale_labels(record: Record, pitch: np.ndarray) -> Record:
    return replace(
        record,
        keypoints={key: xy * pitch for key, xy in record.keypoints.items()},
        contours={key: line * pitch for key, line in record.contours.items()},
        polygons={name: [p * pitch for p in group] for name, group in record.polygons.items()},
    )
