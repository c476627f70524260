"""One self-contained HTML page on how a pack agrees with a site's labels."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.registry import ANALYSES
from orthoserve.errors import SetupError
from orthoserve.pipeline import Engine
from orthoserve.result import NOTICE, Measurement
from orthoserve_training.evaluation import (
    EvaluationRecord,
    EvaluationSet,
    analyse_record,
    evaluate_records,
    find_measurement,
    get_value,
    pair_values,
)
from orthoserve_training.hospital.history import find_seen_patients
from orthoserve_training.manifest import Manifest, Record
from orthoserve_training.metrics import METRICS_FILE, compute_metrics, write_metrics
from orthoserve_training.metrics.geometry import compute_keypoint_errors
from orthoserve_training.metrics.tables import MISSING, Table, build_tables, format_title
from orthoserve_training.metrics.values import (
    MIN_COUNT_FOR_SPREAD,
    compute_limits_of_agreement,
    select_roc_points,
)
from orthoserve_training.truth import select_truth

Records = Sequence[EvaluationRecord]
WORST_CASE_COUNT, CAPTION_DIFFERENCE_COUNT = 6, 4
WRONG_CLASS_ERROR = 10.0
"""Ranks a wrong class among differences in degrees."""
ORANGE = (0, 140, 255)
CONFIRMED_METHOD = (
    "Readers accepted these keypoints as a pack had placed them. Agreement with that pack is "
    "perfect by construction, and says only that they saw nothing to correct."
)
SUMMARY_TABLES = ("values", "thresholds", "classes", "readers")


def write_report(engine: Engine, route: str, manifest: Manifest, out: Path) -> list[Table]:
    """Write the page `out`, with its metrics beside it, and return the tables of the summary."""
    seen = find_seen_patients(engine, manifest.records)
    records, notes = [r for r in manifest.records if r.subject not in seen], list(manifest.notes)
    if not records:
        raise SetupError("The pack was trained on all of these patients, so they cannot test it.")
    if seen_count := len(manifest.records) - len(records):
        notes.append(f"{seen_count} images are left out: the pack was trained on their patients.")
    analysis, evaluated = ANALYSES[route], evaluate_records(engine, route, records)
    placed = [r._replace(truth=select_truth(r.truth, is_placed=True)) for r in evaluated]
    confirmed = [
        r._replace(truth=select_truth(r.truth, is_placed=False), facts=r.facts | {"readers": ()})
        for r in evaluated
    ]
    sets = [EvaluationSet("Placed or given", "site", placed)]
    if any(record.confirmed for record in records):
        sets.append(EvaluationSet("Only confirmed", "site", confirmed, note=CONFIRMED_METHOD))
    metrics = compute_metrics(engine, route, sets)
    tables = list(build_tables(metrics["sets"][0]).items())
    for subset in metrics["sets"][1:]:
        for key, table in build_tables(subset).items():
            title = f"{table.title} that readers only confirmed"
            tables.append((key, table._replace(title=title, method=CONFIRMED_METHOD)))
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    page = environment.get_template("report.html").render(
        title=analysis.title,
        notice=NOTICE,
        notes=notes,
        metrics=metrics,
        tables=[table for _, table in tables] + [_tabulate_images(analysis, records, evaluated)],
        plots=[(caption, _encode_figure(figure)) for caption, figure in _plot(analysis, placed)],
        worst_cases=[
            (
                records[i].name,
                _describe_differences(placed[i]),
                _draw_overlay(engine, route, records[i]),
            )
            for i in _find_worst_cases(placed)
        ],
        refused=[
            (record.name, facts["refusal"])
            for record, (_, _, facts) in zip(records, evaluated, strict=True)
            if "refusal" in facts
        ],
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(page, "utf-8", "backslashreplace")
    write_metrics(metrics, out.with_suffix(f".{METRICS_FILE}"))
    return [table for key, table in tables if key in SUMMARY_TABLES]


def _plot(analysis: Analysis, records: Records) -> Iterator[tuple[str, Figure]]:
    for quantity in analysis.quantities:
        pairs = pair_values(records, quantity.name)
        if (is_answered := np.isfinite(pairs.errors)).sum() >= MIN_COUNT_FOR_SPREAD:
            true, errors = pairs.true[is_answered], pairs.errors[is_answered]
            figure = Figure((4, 3), layout="constrained")
            title = format_title(quantity.title, quantity.unit)
            axes = figure.add_subplot(xlabel=f"Mean of the two: {title}", ylabel="Pack less yours")
            axes.scatter(true + errors / 2, errors, s=10, alpha=0.6)
            axes.axhline(errors.mean(), color="grey", linewidth=1)
            for limit in compute_limits_of_agreement(errors):
                axes.axhline(limit, color="grey", linestyle="--", linewidth=1)
            yield f"Bland-Altman: {quantity.title}", figure
        if roc_points := select_roc_points(quantity, records):
            figure = Figure((3.3, 3), layout="constrained")
            axes = figure.add_subplot(xlabel="1 - specificity", ylabel="Sensitivity")
            axes.plot(*roc_curve(*roc_points)[:2])
            axes.plot([0, 1], [0, 1], "--", color="grey", linewidth=1)
            yield f"ROC: {quantity.title}", figure


def _encode_figure(figure: Figure) -> str:
    figure.savefig(buffer := BytesIO(), format="png", dpi=90)
    return base64.b64encode(buffer.getvalue()).decode()


def _tabulate_images(analysis: Analysis, records: list[Record], evaluated: Records) -> Table:
    truths = [[m for m in r.truth.measurements if _format_measurement(m)] for r in evaluated]
    names = {m.name for measurements in truths for m in measurements}
    quantities = [quantity for quantity in analysis.quantities if quantity.name in names]
    rows = []
    for record, (result, _, facts), measurements in zip(records, evaluated, truths, strict=True):
        for side in dict.fromkeys(m.side for m in measurements):
            cells = {}
            for true in (m for m in measurements if m.side == side):
                predicted = find_measurement(result, true.name, side)
                reason = facts.get("refusal") or (predicted and predicted.reason) or MISSING
                text = _format_measurement(predicted, true) or reason
                tick = "" if true.corrected else " ✓"
                cells[true.name] = f"{text} / {_format_measurement(true)}{tick}"
            rows.append([record.name, side or "", *(cells.get(q.name, "") for q in quantities)])
    return Table(
        "Each image",
        "The pack's value, then yours. A tick marks yours where readers only confirmed it.",
        ["Image", "Side", *(format_title(q.title, q.unit) for q in quantities)],
        rows,
    )


def _format_measurement(measurement: Measurement | None, true: Measurement | None = None) -> str:
    """Return its value or, where `true` is a class alone, its label."""
    if measurement is None:
        return ""
    if measurement.value is None or (true and true.value is None):
        return measurement.label or ""
    return f"{round(measurement.value, 3):g}"


def _list_differences(record: EvaluationRecord) -> list[tuple[Measurement, Measurement, float]]:
    """Return each predicted measurement with the true one and their distance."""
    differences = []
    for true in record.truth.measurements:
        predicted = find_measurement(record.result, true.name, true.side)
        if predicted and np.isfinite(error := abs(get_value(predicted) - get_value(true))):
            differences.append((predicted, true, error))
        elif predicted and predicted.label and true.label:
            differences.append(
                (predicted, true, WRONG_CLASS_ERROR * (predicted.label != true.label))
            )
    return differences


def _find_worst_cases(records: Records) -> list[int]:
    """Return indices, by each image's largest error relative to the mean error of its type."""
    errors = defaultdict(list)
    for index, record in enumerate(records):
        for _, true, error in _list_differences(record):
            errors[true.name].append((index, error))
        distances = [error.diagonals for error in compute_keypoint_errors(record)]
        errors["keypoints"] += [
            (index, distance) for distance in distances if np.isfinite(distance)
        ]
    scores = np.zeros(len(records))
    for group in errors.values():
        total = sum(error for _, error in group)
        for index, error in group if total else ():
            scores[index] = max(scores[index], error * len(group) / total)
    return [int(index) for index in np.argsort(-scores)[:WORST_CASE_COUNT] if scores[index] > 0]


def _describe_differences(record: EvaluationRecord) -> str:
    differences = sorted(_list_differences(record), key=lambda difference: -difference[-1])
    return "; ".join(
        f"{true.side or ''} {true.name}: {_format_measurement(predicted, true)} against your "
        f"{_format_measurement(true)}".strip()
        for predicted, true, _ in differences[:CAPTION_DIFFERENCE_COUNT]
    )


def _draw_overlay(engine: Engine, route: str, record: Record) -> str:
    """Return the pack's overlay as a base64 JPEG, with the site's labels in orange."""
    options = record.get_options().model_copy(update={"overlay": "png"})
    overlay = analyse_record(engine, route, record, options).overlay
    assert overlay
    encoded = np.frombuffer(base64.b64decode(overlay.data), np.uint8)
    pixels, matrix = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR)), np.array(overlay.matrix)

    def map_to_overlay(points: np.ndarray) -> np.ndarray:
        return np.round(points @ matrix[:, :2].T + matrix[:, 2]).astype(np.int32)

    for xy in record.keypoints.values():
        cv2.drawMarker(pixels, map_to_overlay(xy).tolist(), ORANGE, cv2.MARKER_TILTED_CROSS, 12, 2)
    cv2.polylines(
        pixels, list(map(map_to_overlay, record.contours.values())), False, ORANGE, 1, cv2.LINE_AA
    )
    return base64.b64encode(cv2.imencode(".jpg", pixels)[1].data).decode()
