"""The one evaluator: evaluation sets -> `metrics.json`, for cards, the README and reports."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from orthoserve.analyses.registry import ANALYSES
from orthoserve.pipeline import Engine
from orthoserve_training.evaluation import EvaluationSet, Proportion, get_subject
from orthoserve_training.metrics.geometry import score_contours, score_keypoints, score_oks
from orthoserve_training.metrics.values import (
    count_outcomes,
    score_classes,
    score_readers,
    score_thresholds,
    score_values,
)

METRICS_FILE = "metrics.json"
Metrics = dict[str, Any]


def compute_metrics(engine: Engine, pack: str, sets: Iterable[EvaluationSet]) -> Metrics:
    """Return the figures of each of `sets`, with the packs of `engine` that gave them."""
    models = {name: loaded.pack.model.model_dump() for name, loaded in engine.packs.items()}
    metrics = {
        "pack": models.pop(pack),
        "other_packs": list(models.values()),
        "sets": [score_set(subset) for subset in sets],
    }
    return _convert_to_json(metrics)


def score_set(subset: EvaluationSet) -> Metrics:
    records = subset.records
    declared = ANALYSES[records[0].truth.analysis].quantities if records else ()
    quantities = [q for q in declared if subset.quantities is None or q.name in subset.quantities]
    refusals = Counter(r.facts.get("refusal", "refused") for r in records if r.result is None)
    return {
        "name": subset.name,
        "truth": subset.truth,
        "note": subset.note,
        "headline": subset.headline,
        "image_count": len(records),
        "subject_count": len({get_subject(record, i) for i, record in enumerate(records)}),
        "refusals": dict(refusals.most_common()),
        "values": [row for q in quantities for row in score_values(q, records)],
        "thresholds": [
            row
            for q in quantities
            for row in score_thresholds(q, records, subset.thresholds.get(q.name))
        ],
        "classes": [row for q in quantities for row in score_classes(q, records)],
        "readers": [row for q in quantities for row in score_readers(q, records)],
        "keypoints": score_keypoints(records),
        "oks": score_oks(records),
        "contours": score_contours(records),
        "figures": [
            {"title": figure.title, "fraction": count_outcomes(figure.outcomes)}
            if isinstance(figure, Proportion)
            else figure._asdict()
            for figure in subset.figures
        ],
    }


def write_metrics(metrics: Metrics, path: Path) -> None:
    text = json.dumps(metrics, indent=1, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", "utf-8", newline="\n")


def _convert_to_json(value: Any) -> Any:
    """Return `value` with rounded built-in numbers, and None for NaN."""
    match value:
        case dict():
            return {key: _convert_to_json(item) for key, item in value.items()}
        case list() | tuple() | np.ndarray():
            return [_convert_to_json(item) for item in value]
        case np.generic():
            return _convert_to_json(value.item())
        case float():
            return round(value, 5) if math.isfinite(value) else None
    return value
