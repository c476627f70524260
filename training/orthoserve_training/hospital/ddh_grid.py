"""The pelvis paper's grid search: the DDH score's weights and threshold that fit a site best."""

from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn.metrics import cohen_kappa_score

from orthoserve.analyses.pelvis_xray.grade import score_angle
from orthoserve.analyses.pelvis_xray.quantities import DDH_ANGLES
from orthoserve.errors import SetupError
from orthoserve.options import Thresholds
from orthoserve.result import SIDES
from orthoserve_training.evaluation import EvaluationRecord, find_measurement, get_value

MIN_HIPS_PER_CLASS = 10


class DiagnosedHips(NamedTuple):
    angles: list[list[float]]
    present: np.ndarray

    @classmethod
    def from_records(cls, records: list[EvaluationRecord]) -> DiagnosedHips:
        """Return the diagnosed hips with the pack's own angles, which the served score gets."""
        angles, present = [], []
        for (result, truth, _), side in product(records, SIDES):
            diagnosis = find_measurement(truth, "ddh", side)
            values = [get_value(find_measurement(result, angle.name, side)) for angle in DDH_ANGLES]
            if diagnosis and diagnosis.label and np.isfinite(values).all():
                angles.append(values)
                present.append(diagnosis.label == "present")
        return cls(angles, np.array(present, bool))

    def score_rule(self, rule: Thresholds) -> float:
        scores = [
            sum(
                score_angle(angle.name, value, rule)
                for angle, value in zip(DDH_ANGLES, hip, strict=True)
            )
            for hip in self.angles
        ]
        return float(cohen_kappa_score(self.present, np.array(scores) >= rule.ddh_threshold))


def search_rules(hips: DiagnosedHips) -> Thresholds:
    """Return the rule with the highest kappa and, of several, the one nearest the paper's."""
    if min(hips.present.sum(), (~hips.present).sum()) < MIN_HIPS_PER_CLASS:
        raise SetupError(
            f"The search needs {MIN_HIPS_PER_CLASS} measured hips with DDH and as many without."
        )
    grid = [
        (*points, threshold)
        for points in product(range(1, 5), repeat=3)
        for threshold in range(1, sum(points) + 1)
    ]
    grid.sort(key=lambda rule: abs(np.subtract(rule, (3, 2, 2, 5))).sum())
    rules = [
        Thresholds(ddh_points=",".join(map(str, rule[:3])), ddh_threshold=rule[3]) for rule in grid
    ]
    return max(rules, key=hips.score_rule)
