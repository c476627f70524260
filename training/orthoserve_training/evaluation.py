"""Runs images through the whole service, and pairs each result with its truth."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from orthoserve.analyses.registry import ANALYSES
from orthoserve.engine import measure_marks
from orthoserve.errors import NotApplicable, Refusal
from orthoserve.options import Options
from orthoserve.pipeline import Engine, ImageSource
from orthoserve.result import Evidence, Findings, Marks, Measurement, Result, Side
from orthoserve.settings import Settings
from orthoserve_training.manifest import Record
from orthoserve_training.simulation.radiograph import simulate_radiograph
from orthoserve_training.simulation.view import View
from orthoserve_training.truth import measure_truth

POSE = ("tilt", "rotation")
"""The first of a view's `pose` facts."""


class EvaluationRecord(NamedTuple):
    result: Result | None
    """None if the image was refused."""
    truth: Findings
    facts: dict[str, Any]
    """`subject`, as a list of one, and what was simulated. For a labelled image, also the code
    of its `refusal` and the truth by each of its `readers`."""


class Proportion(NamedTuple):
    title: str
    outcomes: Sequence[bool] | np.ndarray


class Statistic(NamedTuple):
    title: str
    value: float
    decimals: int = 2


class EvaluationSet(NamedTuple):
    """Images with one type of truth, which get their own figures."""

    name: str
    truth: Evidence | Literal["site"]
    """`site` is a user's own labels, whose origin is not known."""
    records: Sequence[EvaluationRecord] = ()
    quantities: Sequence[str] | None = None
    """By default, every quantity that has a truth."""
    thresholds: Mapping[str, Sequence[float]] = {}
    """By quantity: sensitivity and specificity are reported for values over each."""
    headline: Sequence[str] = ()
    """The quantities, and the titles of `figures`, that go into the README."""
    figures: Sequence[Proportion | Statistic] = ()
    note: str = ""


def create_engine(pack: Path, worker_count: int = 1) -> Engine:
    """Return an engine that serves the route of `pack`, with the packs that lie beside it."""
    return Engine(Settings(models=pack.parent, workers=max(worker_count, 1)), routes=[pack.name])


def map_in_threads[T, R](engine: Engine, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Return `function` of each of `items`, in as many threads as `engine` has workers."""
    with ThreadPoolExecutor(engine.settings.workers) as pool:
        return list(pool.map(function, items))


def analyse_record(
    engine: Engine, route: str, record: Record, options: Options | None = None
) -> Result:
    """Raises a `Refusal`. On a route whose labels have no side, the result loses its sides."""
    outcome = engine.run(route, record.path, options or record.get_options()).outcomes[0]
    result = outcome.result
    if not outcome.analysis.needs_side:
        for items in (result.keypoints, result.withheld, result.contours, result.measurements):
            for item in items:
                item.side = None
    return result


def evaluate_records(
    engine: Engine, route: str, records: Iterable[Record]
) -> list[EvaluationRecord]:
    """Pair the result of each labelled image with the route's measurements of its labels."""

    def evaluate_record(record: Record) -> EvaluationRecord:
        image_file = record.read_file(engine.settings)
        truth, *readers = (
            measure_truth(route, labels, image_file, engine.settings)
            for labels in (record, *record.readers.values())
        )
        facts = {"subject": [record.subject or record.name], "readers": readers}
        try:
            return EvaluationRecord(analyse_record(engine, route, record), truth, facts)
        except Refusal as refusal:
            return EvaluationRecord(None, truth, facts | {"refusal": refusal.code})

    return map_in_threads(engine, evaluate_record, records)


def try_analyse(engine: Engine, route: str, source: ImageSource, **options: Any) -> Result | None:
    """Return the result of `route`, or None if it refuses the image."""
    try:
        return engine.analyse(route, source, overlay="none", **options)
    except NotApplicable:
        return None


def try_analyse_pixels(
    engine: Engine, route: str, pixels: np.ndarray, **options: Any
) -> Result | None:
    return try_analyse(engine, route, cv2.imencode(".png", pixels)[1].tobytes(), **options)


def summarise_dicom_refusals(engine: Engine, route: str, data: Path) -> Proportion:
    """None of the public DICOM test files under `data` suits a route."""

    def is_refused(path: Path) -> bool:
        try:
            return try_analyse(engine, route, path) is None
        except Refusal:
            return True

    paths = sorted(data.glob("dicom/*.dcm"))
    return Proportion("Unrelated DICOM test files refused", list(map(is_refused, paths)))


def evaluate_views(
    engine: Engine, route: str, views: Path, is_selected: Callable[[View], bool] = lambda view: True
) -> list[EvaluationRecord]:
    """Simulate a radiograph of each view under `views` that `is_selected`, and analyse it."""

    def evaluate_view(path: Path) -> EvaluationRecord | None:
        if not is_selected(view := View.load(path)):
            return None
        image, marks = simulate_radiograph(view, route, np.random.default_rng(int(path.stem)))
        truth, facts = get_simulated_truth(route, marks, view), {"pixel_mm": [view.pixel_mm]}
        return EvaluationRecord(try_analyse(engine, route, image), truth, view.facts | facts)

    return list(filter(None, map_in_threads(engine, evaluate_view, sorted(views.glob("*.json")))))


def get_simulated_truth(route: str, marks: Marks, view: View) -> Findings:
    """Return the route's geometry on the true `marks`, with the true pose and diagnosis."""
    truth = measure_marks(route, marks)
    pose = dict(zip(POSE, view.facts.get("pose", ()), strict=False))
    for m in truth.measurements:
        quantity = ANALYSES[route].quantities_by_name[m.name]
        if m.name in pose:
            m.value, m.reason = round(pose[m.name], 2), None
        for flag in marks.flags if quantity.estimated else ():
            if flag.side == m.side and flag.name in quantity.labels:
                m.label = flag.name
    return truth


class Pair(NamedTuple):
    true: Measurement
    predicted: Measurement | None
    """None if the image was refused, or the result has no such side."""
    subject: str


class ValuePairs(NamedTuple):
    """One row for each true value. What was not answered is NaN."""

    predicted: np.ndarray
    true: np.ndarray
    errors: np.ndarray
    """Predicted less true. That of an angle lies within half a turn."""
    low: np.ndarray
    high: np.ndarray
    subjects: np.ndarray


def find_measurement(findings: Findings | None, name: str, side: Side | None) -> Measurement | None:
    measurements = findings.measurements if findings else []
    return next((m for m in measurements if (m.name, m.side) == (name, side)), None)


def get_value(measurement: Measurement | None) -> float:
    return np.nan if measurement is None or measurement.value is None else measurement.value


def get_subject(record: EvaluationRecord, index: int) -> str:
    """An image that names no subject, at `index` of its set, is its own."""
    return str(record.facts.get("subject", [f"image {index}"])[0])


def pair_with_truth(records: Iterable[EvaluationRecord], name: str) -> list[Pair]:
    return [
        Pair(true, find_measurement(record.result, name, true.side), get_subject(record, index))
        for index, record in enumerate(records)
        for true in record.truth.measurements
        if true.name == name
    ]


def pair_values(records: Iterable[EvaluationRecord], name: str) -> ValuePairs:
    pairs = [pair for pair in pair_with_truth(records, name) if pair.true.value is not None]
    rows = [
        (
            get_value(predicted),
            true.value,
            *((predicted and predicted.interval) or (np.nan, np.nan)),
        )
        for true, predicted, _ in pairs
    ]
    predicted, true, low, high = np.array(rows, float).reshape(-1, 4).T
    errors = predicted - true
    if pairs and pairs[0].true.unit == "deg":
        errors = errors - 360 * np.round(errors / 360)
    return ValuePairs(predicted, true, errors, low, high, np.array([p.subject for p in pairs]))
