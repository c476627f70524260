"""The declaration of a measurement, which tables, reports, metrics and label import follow."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np

from orthoserve.result import ImageView, Measurement, Severity, Side, Unit

Colour = tuple[int, int, int]
Grade = Callable[[float], str | None]
LabelProbabilities = Mapping[str | None, float]
DECIMALS: dict[Unit, int] = {"deg": 1, "mm": 1, "%": 1, "1": 3}
ABNORMAL_PROBABILITY, BORDERLINE_PROBABILITY = 0.75, 0.25
SIGMAS_PER_HALF_WIDTH = NormalDist().inv_cdf(0.95)
SAMPLE_COUNT = 64


@dataclass(frozen=True)
class Quantity:
    name: str
    title: str
    unit: Unit
    grade: Grade | None = None
    """Maps a value to its label, where the label depends on nothing else."""
    labels: tuple[str, ...] = ()
    """Every possible label."""
    borderline: tuple[str, ...] = ()
    abnormal: tuple[str, ...] = ()
    """The labels of each severity."""
    plausible: tuple[float, float] = (-math.inf, math.inf)
    """No patient lies outside this range, so a value there comes from misplaced keypoints."""
    bounds: tuple[float, float] = (-math.inf, math.inf)
    """The value is clipped to this range by definition."""
    tolerance: float = math.inf
    """The maximum half-width of an interval. A less certain value is withheld."""
    views: tuple[ImageView, ...] = ("ap", "frog_leg", "single_hip")
    """The views of a hip in which it is measured."""
    colour: Colour | None = None
    drift_buckets: tuple[float, ...] = ()
    """Histogram buckets, for an angle whose distribution is monitored."""
    sided: bool = True
    estimated: bool = False
    """A model gives it directly, not through keypoints."""
    value_name: str | None = None
    """The number's title, for a quantity that readers know by its grade."""
    label_is_sign: bool = False
    """The label names a direction, which replaces the sign in text."""

    @property
    def uncertain_flag(self) -> str:
        return f"{self.name}_uncertain"

    def get_label(self, value: float) -> str:
        return (self.grade and self.grade(value)) or ""

    def round_value(self, exact: float) -> float:
        minimum, maximum = self.bounds
        return round(min(max(exact, minimum), maximum), DECIMALS[self.unit]) + 0.0

    def create_measurement(
        self, side: Side | None, exact: float, half_width: float = 0
    ) -> Measurement:
        """Return `exact` rounded and ungraded, so that a value never contradicts its label."""
        value, low, high = (self.round_value(exact + d) for d in (0, -half_width, half_width))
        interval = (low, high) if half_width else None
        return Measurement(
            name=self.name, side=side, value=value, unit=self.unit, interval=interval
        )

    def create_null(
        self, side: Side | None, reason: str | None, label: str | None = None
    ) -> Measurement:
        """Return a null with its `reason`; or with `label`, for a class that has no number."""
        empty = Measurement(name=self.name, side=side, value=None, unit=self.unit, reason=reason)
        return self.apply_label(empty, label)

    def apply_label(self, measurement: Measurement, label: str | None) -> Measurement:
        """Return `measurement` with `label` and that label's severity as its mark."""
        return measurement.model_copy(update={"label": label, "mark": self.get_severity(label)})

    def apply_grade(self, measurement: Measurement, grade: Grade | None = None) -> Measurement:
        """Return `measurement` with the label of its value and the mark of its distribution."""
        grade = grade or self.grade
        if grade is None or measurement.value is None:
            return measurement
        probabilities = compute_label_probabilities(
            lambda x: grade(self.round_value(x)), measurement
        )
        return self.apply_mark(
            self.apply_label(measurement, grade(measurement.value)), probabilities
        )

    def apply_mark(
        self, measurement: Measurement, probabilities: LabelProbabilities
    ) -> Measurement:
        """Return `measurement` marked by `probabilities`, the probability of each true label."""
        abnormal, borderline = (
            sum(probabilities.get(label, 0) for label in labels)
            for labels in (self.abnormal, self.borderline)
        )
        mark: Severity | None = None
        if abnormal >= ABNORMAL_PROBABILITY:
            mark = "abnormal"
        elif abnormal + borderline >= BORDERLINE_PROBABILITY:
            mark = "borderline"
        return measurement.model_copy(update={"mark": mark})

    def get_severity(self, label: str | None) -> Severity | None:
        if label in self.abnormal:
            return "abnormal"
        return "borderline" if label in self.borderline else None


@cache
def get_normal_samples(dimension: int) -> list[float]:
    """Return the standard normal's quantiles in a fixed order: one axis of a Latin hypercube."""
    quantiles = [NormalDist().inv_cdf((i + 0.5) / SAMPLE_COUNT) for i in range(SAMPLE_COUNT)]
    return np.random.default_rng(dimension).permutation(quantiles).tolist()


def count_fractions(labels: list[str | None]) -> dict[str | None, float]:
    return {label: count / len(labels) for label, count in Counter(labels).items()}


def compute_label_probabilities(
    classify: Callable[..., str | None], *measurements: Measurement
) -> dict[str | None, float]:
    """Return the probability of each label that `classify(*values)` gives.

    Each of `measurements` is taken as independent and normal, with its interval as the central
    90%. One without an interval is exact. None may be null.
    """
    columns = []
    for dimension, measurement in enumerate(measurements):
        value = measurement.value
        assert value is not None
        low, high = measurement.interval or (value, value)
        # A bound may have clipped one end.
        sigma = max(high - value, value - low) / SIGMAS_PER_HALF_WIDTH
        columns.append([value + sigma * z for z in get_normal_samples(dimension)])
    return count_fractions([classify(*values) for values in zip(*columns, strict=True)])


def spans_threshold(measurement: Measurement, grade: Callable[[float], object] | None) -> bool:
    if not (grade and measurement.interval):
        return False
    low, high = measurement.interval
    return grade(low) != grade(high)
