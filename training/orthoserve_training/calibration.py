"""Fits each quantity's 90% interval on subjects that the networks never saw."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from orthoserve.pipeline import Engine
from orthoserve.result import Evidence, IntervalCalibration
from orthoserve_export.pack_writer import update_manifest
from orthoserve_training.evaluation import (
    EvaluationRecord,
    EvaluationSet,
    create_engine,
    pair_values,
)

COVERAGE = 0.9
PROBE_SCALE = 2.0
"""Intervals are measured at this scale, which is near the fitted ones: at a smaller one their
rounding would matter, and at a larger one values would be withheld."""
MIN_CALIBRATION_COUNT = 9
"""With fewer values, not even the largest error bounds the next one nine times in ten."""
MIN_FLOOR_COUNT, FLOOR_STEPS = 40, 12
MIN_SCALE_WITH_FLOOR = 1.3
"""The 90% half-width of one coordinate of a normal error, over its mean radial distance. A
smaller scale would let the floor hide the network's own uncertainty."""


def calibrate_pack(
    packs: Sequence[Path],
    evaluate_pack: Callable[[Engine, int], Iterable[EvaluationSet]],
    names: Sequence[str],
    pooled: bool,
    worker_count: int = 1,
) -> dict[str, IntervalCalibration]:
    """Fit the quantities `names`, write the result into each of `packs`, and return it.

    `packs` are one pack or its folds, and `evaluate_pack` gets the engine and index of each. A
    quantity is fitted on the first set that has enough truths of it, or else has no interval.
    """
    probe = dict.fromkeys(names, IntervalCalibration(scale=PROBE_SCALE, evidence="simulation"))
    merged: dict[str, EvaluationSet] = {}
    for index, pack in enumerate(packs):
        update_manifest(pack, calibration=probe)
        for subset in evaluate_pack(create_engine(pack, worker_count), index):
            earlier = merged[subset.name].records if subset.name in merged else ()
            merged[subset.name] = subset._replace(records=[*earlier, *subset.records])
    calibration: dict[str, IntervalCalibration] = {}
    for subset in merged.values():
        for name in names:
            assert subset.truth != "site"
            is_pending = name not in calibration and name in (subset.quantities or names)
            if is_pending and (fitted := fit_interval(subset.records, name, subset.truth, pooled)):
                calibration[name] = fitted
    for pack in packs:
        update_manifest(pack, calibration=calibration)
    return calibration


def fit_interval(
    records: Sequence[EvaluationRecord], name: str, truth: Evidence, pooled: bool
) -> IntervalCalibration | None:
    """Return the calibration of `name`, from results whose intervals have `PROBE_SCALE`.

    With `pooled` or readers' labels, where each subject has its own error, the rank is that of
    split conformal prediction. Otherwise the scale is the median subject's, so that one skeleton
    with a faulty label cannot widen every interval.
    """
    pairs = pair_values(records, name)
    # An end that is clipped at the quantity's bound says nothing of the width.
    half_widths = np.maximum(pairs.high - pairs.predicted, pairs.predicted - pairs.low)
    usable = (pairs.predicted != 0) & (half_widths > 0)
    errors, spreads = abs(pairs.errors[usable]), half_widths[usable] / PROBE_SCALE
    if len(errors) < MIN_CALIBRATION_COUNT:
        return None
    scale, floor = _compute_conformal_quantile(errors / spreads), 0.0
    if truth == "clinical-readers" and len(errors) >= MIN_FLOOR_COUNT:
        scale, floor = _fit_floor(errors, spreads)
    elif not pooled and truth != "clinical-readers":
        by_subject = defaultdict(list)
        for subject, ratio in zip(pairs.subjects[usable], errors / spreads, strict=True):
            by_subject[subject].append(ratio)
        scale = float(np.median([np.quantile(ratios, COVERAGE) for ratios in by_subject.values()]))
    return IntervalCalibration(
        scale=max(round(scale, 3), 0.001), floor=round(floor, 3), evidence=truth
    )


def _fit_floor(errors: np.ndarray, spreads: np.ndarray) -> tuple[float, float]:
    """Return the scale, and the floor for the readers' noise, with the best interval score."""
    candidates = []
    for floor in np.linspace(0, _compute_conformal_quantile(errors), FLOOR_STEPS):
        scale = _compute_conformal_quantile(np.sqrt((errors**2 - floor**2).clip(0)) / spreads)
        scale = max(scale, MIN_SCALE_WITH_FLOOR) if floor else scale
        half_widths = np.hypot(scale * spreads, floor)
        score = np.mean(half_widths + (errors - half_widths).clip(0) / (1 - COVERAGE))
        candidates.append((score, scale, float(floor)))
    return min(candidates)[1:]


def _compute_conformal_quantile(values: np.ndarray) -> float:
    return float(np.sort(values)[math.ceil(COVERAGE * (len(values) + 1)) - 1])
