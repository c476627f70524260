"""The only clinical truth: the radiologists' reports of eleven infants."""

import csv
import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from orthoserve.analyses.hip_ultrasound.grade import classify_alpha
from orthoserve.analyses.hip_ultrasound.quantities import ALPHA
from orthoserve.analyses.quantity import SIGMAS_PER_HALF_WIDTH
from orthoserve.engine import measure_marks
from orthoserve.result import Marks, Result
from orthoserve_training.evaluation import EvaluationRecord, EvaluationSet, Proportion, Statistic
from orthoserve_training.ultrasound.frames import Frame
from orthoserve_training.ultrasound.held_out import ROUTE, get_alpha_and_coverage, get_measurement

TYPE_I_TITLE = "Frames of type I hips whose label includes I"


class ReportedFrame(NamedTuple):
    """A coronal frame, with the report of its hip."""

    frame: Frame
    result: Result | None
    reported_alpha: float
    is_lower_bound: bool
    """The report says only that alpha is over `reported_alpha`."""
    reported_coverage: str
    """A fraction, `>0.50`, or empty."""

    @property
    def alpha(self) -> float:
        return float(get_alpha_and_coverage(self.result)[0])

    @property
    def half_width(self) -> float:
        interval = self.result and get_measurement(self.result, "alpha").interval
        return (interval[1] - interval[0]) / 2 if interval else math.nan

    @property
    def error(self) -> float:
        """For a lower bound, the smallest error that the report allows."""
        error = self.alpha - self.reported_alpha
        return min(error, 0) if self.is_lower_bound else error


def pair_with_reports(results: Mapping[Frame, Result | None], data: Path) -> list[ReportedFrame]:
    with (data / "ultrasound/radiopaedia/reports.csv").open(newline="") as table:
        reports = {row["rid"]: row for row in csv.DictReader(table)}
    paired = []
    for frame, result in results.items():
        if frame.side and frame.view == "coronal" and frame.infant in reports:
            report, letter = reports[frame.infant], frame.side[0].upper()
            alpha, coverage = report[f"alpha_{letter}"], report[f"coverage_{letter}"]
            paired.append(
                ReportedFrame(frame, result, float(alpha.lstrip(">")), alpha[0] == ">", coverage)
            )
    return paired


def fit_floor(frames: list[ReportedFrame], floor: float = 0) -> float:
    """Return the half-width that the reports' errors have beyond the keypoints' own.

    `floor` is the one that the intervals of `frames` already have. The fit is by moments, with
    equal weight for each hip. A lower bound says nothing of how large an error is, so is left out.
    """
    exact = [f for f in frames if not f.is_lower_bound and math.isfinite(f.half_width)]
    if not exact:
        return floor
    counts = Counter((f.frame.infant, f.frame.side) for f in exact)
    excess = [(SIGMAS_PER_HALF_WIDTH * f.error) ** 2 - f.half_width**2 + floor**2 for f in exact]
    weights = [1 / counts[f.frame.infant, f.frame.side] for f in exact]
    return math.sqrt(max(np.average(excess, weights=weights), 0))


def summarise_reports(frames: list[ReportedFrame], floor: float) -> EvaluationSet:
    """Return the figures of `frames`, whose alpha intervals have the calibration's `floor`."""
    measured = [f for f in frames if math.isfinite(f.half_width)]
    exact = [f for f in frames if not f.is_lower_bound]
    floors = {
        infant: fit_floor([f for f in frames if f.frame.infant != infant], floor)
        for infant in {f.frame.infant for f in frames}
    }

    def is_inside(f: ReportedFrame) -> bool:
        return f.error**2 <= f.half_width**2 - floor**2 + floors[f.frame.infant] ** 2

    def get_types(f: ReportedFrame) -> list[str]:
        label = f.result and get_measurement(f.result, "graf").label
        return label.split("/") if label else []

    normal = [f for f in frames if classify_alpha(f.reported_alpha) == "I"]
    immature = [f for f in frames if classify_alpha(f.reported_alpha) != "I"]
    proportions = {
        "Reported value inside the interval, calibrated without that infant": [
            is_inside(f) for f in measured if not f.is_lower_bound
        ],
        'Reported "over 60", interval reaches 60': [
            is_inside(f) for f in measured if f.is_lower_bound
        ],
        "Reported type I, typed I alone": [get_types(f) == ["I"] for f in normal],
        TYPE_I_TITLE: ["I" in get_types(f) for f in normal],
        "Reported type IIa, typed I alone": [get_types(f) == ["I"] for f in immature],
        "Coverage on the reported side of 50%": [
            (get_alpha_and_coverage(f.result)[1] > 50) == f.reported_coverage.startswith(">")
            for f in frames
            if f.reported_coverage
        ],
    }
    figures: list[Proportion | Statistic] = [
        Proportion(title, outcomes) for title, outcomes in proportions.items() if outcomes
    ]
    if reported := [f.reported_alpha for f in exact]:
        error = np.mean(np.abs(np.subtract(reported, np.median(reported))))
        figures.append(Statistic("Mean error of the best constant alpha (deg)", float(error)))
    return EvaluationSet(
        "Radiologists' reports",
        "clinical-readers",
        [_build_record(f) for f in exact],
        quantities=["alpha"],
        headline=["alpha", TYPE_I_TITLE],
        figures=figures,
        note=f"The coronal frames of {len(floors)} infants that the network never saw.",
    )


def _build_record(reported: ReportedFrame) -> EvaluationRecord:
    frame = reported.frame
    truth = measure_marks(ROUTE, Marks(keypoints=[]))
    truth.angles = [ALPHA.create_measurement(frame.side, reported.reported_alpha)]
    return EvaluationRecord(reported.result, truth, {"subject": [frame.infant]})
