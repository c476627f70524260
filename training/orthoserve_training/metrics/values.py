"""Agreement of a quantity's values and classes with their truth. Each function returns rows."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from orthoserve.analyses.quantity import Quantity
from orthoserve.result import Measurement
from orthoserve_training.evaluation import (
    EvaluationRecord,
    find_measurement,
    get_subject,
    get_value,
    pair_values,
    pair_with_truth,
)
from orthoserve_training.statistics import bootstrap_by_subject, compute_icc, compute_kappa

Row = dict[str, Any]
Records = Sequence[EvaluationRecord]
MIN_COUNT_FOR_SPREAD = 3
LOW_IS_ABNORMAL = ("alpha", "centre_edge", "femoral_head_coverage")
DEFAULT_THRESHOLDS = {
    "acetabular_index": (30,),
    "migration_percentage": (30,),
    "alpha": (60,),
    "femoral_head_coverage": (50,),
}
"""The usual clinical limits, for values whose grade also depends on an age or a setting."""
NO_LABEL = "none"


def count_outcomes(outcomes: Sequence[bool] | np.ndarray) -> Row:
    return {"count": int(np.sum(outcomes)), "total": len(outcomes)}


def estimate_statistic(
    statistic: Callable[..., float], subjects: np.ndarray, *columns: np.ndarray
) -> Row:
    """Return `statistic(*columns)` with its 95% confidence interval, by subject."""
    with np.errstate(invalid="ignore", divide="ignore"):
        interval = bootstrap_by_subject(lambda i: statistic(*(c[i] for c in columns)), subjects)
        return {"value": statistic(*columns), "interval": interval}


def compute_limits_of_agreement(errors: np.ndarray) -> np.ndarray:
    return errors.mean() + np.array([-1.96, 1.96]) * errors.std(ddof=1)


def _describe_quantity(quantity: Quantity) -> Row:
    return {"name": quantity.name, "title": quantity.title, "unit": quantity.unit}


def score_values(quantity: Quantity, records: Records) -> Iterator[Row]:
    pairs = pair_values(records, quantity.name)
    if not len(pairs.true):
        return
    is_answered = np.isfinite(pairs.predicted)
    _, true, errors, low, high, subjects = (column[is_answered] for column in pairs)
    row = _describe_quantity(quantity) | {"answered": count_outcomes(is_answered)}
    if len(errors):
        row |= {
            "mae": estimate_statistic(np.mean, subjects, abs(errors)),
            "bias": estimate_statistic(np.mean, subjects, errors),
            "rmse": np.sqrt(np.mean(errors**2)),
            "max_error": abs(errors).max(),
            "coverage": count_outcomes(((low <= true) & (true <= high))[np.isfinite(low)]),
        }
    if len(errors) >= MIN_COUNT_FOR_SPREAD:
        row["limits_of_agreement"] = compute_limits_of_agreement(errors)
        row["icc"] = estimate_statistic(compute_icc, subjects, true + errors, true)
    yield row


def score_thresholds(
    quantity: Quantity, records: Records, thresholds: Sequence[float] | None
) -> Iterator[Row]:
    """An abnormal value with no answer is a miss. Specificity is of the answered normal values."""
    pairs = pair_values(records, quantity.name)
    is_low = quantity.name in LOW_IS_ABNORMAL
    exceeds = np.less if is_low else np.greater
    for threshold in (
        DEFAULT_THRESHOLDS.get(quantity.name, ()) if thresholds is None else thresholds
    ):
        if len(pairs.true):
            yield _describe_quantity(quantity) | {
                "condition": f"{'under' if is_low else 'over'} {threshold:g}",
                **_score_detection(
                    exceeds(pairs.predicted, threshold),
                    exceeds(pairs.true, threshold),
                    np.isfinite(pairs.predicted),
                ),
            }


def _score_detection(predicted: np.ndarray, true: np.ndarray, is_answered: np.ndarray) -> Row:
    return {
        "sensitivity": count_outcomes(predicted[true]),
        "specificity": count_outcomes(~predicted[~true & is_answered]),
    }


def _get_label(quantity: Quantity, measurement: Measurement | None) -> str:
    """Return its label, `NO_LABEL` for a value that is graded as unremarkable, or else nothing."""
    is_graded = measurement and quantity.grade and measurement.value is not None
    return (measurement and measurement.label) or (NO_LABEL if is_graded else "")


def pair_labels(quantity: Quantity, records: Records) -> list[np.ndarray]:
    """Return predicted labels, true labels, subjects and scores. No answer is an empty label."""
    sign = -1 if quantity.name in LOW_IS_ABNORMAL else 1
    rows = [
        (_get_label(quantity, predicted), label, subject, sign * get_value(predicted))
        for true, predicted, subject in pair_with_truth(records, quantity.name)
        if (label := _get_label(quantity, true))
    ]
    return [np.array([row[column] for row in rows]) for column in range(4)]


def select_roc_points(quantity: Quantity, records: Records) -> tuple[np.ndarray, np.ndarray] | None:
    """Return which answered cases are abnormal, and their scores, if one scale orders them."""
    _, true, _, scores = pair_labels(quantity, records)
    is_scored = np.isfinite(scores)
    is_abnormal = np.isin(true[is_scored], quantity.abnormal)
    is_two_sided = {*quantity.labels[:1], *quantity.labels[-1:]} <= set(quantity.abnormal)
    return None if is_two_sided or len(set(is_abnormal)) < 2 else (is_abnormal, scores[is_scored])


def score_classes(quantity: Quantity, records: Records) -> Iterator[Row]:
    predicted, true, subjects, _ = pair_labels(quantity, records)
    if not len(true) or quantity.label_is_sign:
        return
    is_answered = predicted != ""
    row = _describe_quantity(quantity) | {
        "answered": count_outcomes(is_answered),
        "agreement": count_outcomes((predicted == true)[is_answered]),
        "recall": {
            label: count_outcomes(predicted[true == label] == label)
            for label in quantity.labels
            if label in true
        },
    }
    if is_answered.any():
        columns = (column[is_answered] for column in (subjects, predicted, true))
        row["kappa"] = estimate_statistic(compute_kappa, *columns)
    if positive := quantity.abnormal or quantity.borderline:
        row |= _score_detection(np.isin(predicted, positive), np.isin(true, positive), is_answered)
    if roc_points := select_roc_points(quantity, records):
        row["auc"] = roc_auc_score(*roc_points)
    yield row


def score_readers(quantity: Quantity, records: Records) -> Iterator[Row]:
    """Compare every two readers of one hip, and the pack with each of them on the same hips."""
    readings = list(_pair_readers(quantity.name, records))
    statistics: list[tuple[str, str, Callable[..., float], int]] = [
        ("MAE", "value", lambda first, second: abs(first - second).mean(), 1),
        ("ICC", "value", compute_icc, MIN_COUNT_FOR_SPREAD),
        ("Cohen's kappa", "label", compute_kappa, MIN_COUNT_FOR_SPREAD),
    ]
    for name, field, statistic, min_count in statistics:
        rows = [(subject, *(getattr(m, field) for m in trio)) for subject, trio in readings]
        if len(rows := [row for row in rows if None not in row]) >= min_count:
            subjects, first, second, predicted = map(np.array, zip(*rows, strict=True))
            yield _describe_quantity(quantity) | {
                "statistic": name,
                "pair_count": len(rows),
                "between_readers": estimate_statistic(statistic, subjects, first, second),
                "pack_against_reader": estimate_statistic(
                    statistic, np.tile(subjects, 2), np.tile(predicted, 2), np.append(first, second)
                ),
            }


def _pair_readers(name: str, records: Records) -> Iterator[tuple[str, list[Measurement]]]:
    """Yield a subject, with two readers' own measurements of one hip and then the pack's."""
    for index, record in enumerate(records):
        for predicted in record.result.measurements if record.result else ():
            if predicted.name == name:
                readers = record.facts.get("readers", ())
                readings = [find_measurement(truth, name, predicted.side) for truth in readers]
                for pair in combinations([m for m in readings if m and m.corrected], 2):
                    yield get_subject(record, index), [*pair, predicted]
