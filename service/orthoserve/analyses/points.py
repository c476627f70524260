"""Keypoints as complex numbers, and the error model that turns a formula into a measurement."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from orthoserve.analyses.geometry import Unmeasurable
from orthoserve.analyses.quantity import (
    SIGMAS_PER_HALF_WIDTH,
    Quantity,
    count_fractions,
    get_normal_samples,
)
from orthoserve.annotation import Annotation, Key
from orthoserve.options import Thresholds
from orthoserve.result import Contour, Flag, IntervalCalibration, Keypoint, Marks, Measurement, Side

DIFFERENCE_STEP = 0.01
MIN_SENSITIVITY = 1e-7
"""Per pixel. A keypoint that a formula reads only for its orientation has less."""
UNCALIBRATED = IntervalCalibration(scale=1)
"""Gives no interval, but still withholds a value whose keypoints are uncertain."""
VIEW_REASONS = {"frog_leg": "frog_leg_view", "single_hip": "single_hip", "ap": "wrong_view"}


class Points:
    """Each keypoint is a complex number in true proportions: x + iy, in columns."""

    def __init__(
        self,
        marks: Marks,
        thresholds: Thresholds | None = None,
        annotation: Annotation | None = None,
    ) -> None:
        """`annotation` adds the model's errors, calibration and estimates."""
        self.thresholds = thresholds or Thresholds()
        self._annotation = annotation or Annotation()
        stated_days = marks.age.days if marks.age and marks.age.is_reliable else None
        self.age_days = stated_days if marks.age_days is None else (marks.age_days, marks.age_days)
        self.sex, self.view = marks.sex, marks.view
        spacing = marks.spacing_mm
        self.aspect = spacing[0] / spacing[1] if spacing else marks.pixel_aspect
        self.mm_per_column = spacing[1] if spacing else None
        self._positions = {
            (k.name, k.side): complex(k.x, k.y * self.aspect) for k in marks.keypoints
        }
        self._contours = {
            (c.name, c.side): np.array(c.points).reshape(-1, 2) @ [1, 1j * self.aspect]
            for c in marks.contours
        }
        elements: list[Keypoint | Contour | Flag] = [
            *marks.keypoints,
            *marks.contours,
            *marks.flags,
        ]
        self.sides = list(dict.fromkeys(m.side for m in elements))
        self._flags = [(flag.name, flag.side) for flag in marks.flags]
        self._used: set[Key] = set()
        self._checked = self._annotation.corrected | self._annotation.confirmed
        """A reader has placed or accepted these, so their errors withhold no value."""

    def has_keypoint(self, name: str, *sides: Side | None) -> bool:
        return all((name, side) in self._positions for side in sides)

    def has_side(self, side: Side) -> bool:
        return any(flag_side == side for _, flag_side in (*self._positions, *self._flags))

    def has_flag(self, name: str, side: Side | None) -> bool:
        return (name, side) in self._flags

    def get_keypoint(self, name: str, side: Side | None) -> complex:
        if (name, side) not in self._positions:
            raise self._create_missing_error(name, side)
        self._used.add((name, side))
        return self._positions[name, side]

    def get_contour(self, name: str, side: Side | None) -> np.ndarray:
        """Return a contour's points. A formula reads those it uses with `get_contour_point`."""
        if (name, side) not in self._contours:
            raise self._create_missing_error(name, side)
        return self._contours[name, side]

    def get_contour_point(self, name: str, index: int, side: Side | None) -> complex:
        key = (f"{name}_{index}", side)
        self._positions.setdefault(key, complex(self.get_contour(name, side)[index]))
        return self.get_keypoint(*key)

    def _create_missing_error(self, name: str, side: Side | None) -> Unmeasurable:
        flags = (
            flag for flag, flag_side in self._flags if flag_side == side and flag.startswith(name)
        )
        return Unmeasurable(next(flags, f"{name}_missing"))

    def map_to_pixels(self, point: complex) -> tuple[float, float]:
        return round(float(point.real), 2), round(float(point.imag) / self.aspect, 2)

    def get_estimate(
        self, quantity: Quantity, side: Side | None, missing_reason: str = "model_not_run"
    ) -> Measurement:
        """Return the value that a model gave directly, or a null with `missing_reason`."""
        estimate = self._annotation.estimates.get((quantity.name, side))
        if estimate is None:
            return quantity.create_null(side, missing_reason)
        return quantity.apply_grade(
            quantity.create_measurement(side, estimate.value, estimate.half_width)
        )

    def measure(
        self,
        quantity: Quantity,
        side: Side | None,
        formula: Callable[[], float],
        extra_half_width: float = 0,
    ) -> Measurement:
        """Return `formula()` as a graded measurement of `quantity`, or a null with its reason.

        The interval is the keypoints' errors carried through `formula`, with `extra_half_width`
        added in quadrature. A value that a reader corrected has none.
        """
        if self.view and self.view not in quantity.views:
            return quantity.create_null(side, VIEW_REASONS[self.view])
        self._used = set()
        try:
            exact = formula()
            if not quantity.plausible[0] <= exact <= quantity.plausible[1]:
                raise Unmeasurable("implausible_landmarks")
            sensitivities = self._compute_sensitivities(formula, exact, quantity.unit == "deg")
        except Unmeasurable as reason:
            return quantity.create_null(side, str(reason))
        annotation = self._annotation
        is_corrected = bool(sensitivities.keys() & annotation.corrected)
        unchecked = {k: s for k, s in sensitivities.items() if k not in self._checked}
        if self._compute_half_width(quantity, unchecked) > quantity.tolerance or (
            self.has_flag(quantity.uncertain_flag, side) and not is_corrected
        ):
            return quantity.create_null(side, quantity.uncertain_flag)
        half_width = 0.0
        if quantity.name in annotation.calibration and sensitivities and not is_corrected:
            own_half_width = self._compute_half_width(quantity, sensitivities)
            half_width = math.hypot(own_half_width, extra_half_width)
        measurement = quantity.create_measurement(side, exact, half_width)
        measurement.corrected = is_corrected
        return quantity.apply_grade(measurement)

    def sample_labels(
        self, classify: Callable[[], str | None], scale: float
    ) -> dict[str | None, float]:
        """Return the probability of each label of `classify()` under the keypoints' errors.

        `scale` times a keypoint's error is the 90% half-width of each of its coordinates.
        """
        self._used = set()
        labels = [classify()]
        errors, positions = self._annotation.errors, self._positions
        keys = sorted((self._used & errors.keys()) - self._annotation.corrected, key=str)
        offsets = {
            key: np.array([get_normal_samples(2 * i), get_normal_samples(2 * i + 1)]).T
            @ [1, 1j]
            * (scale * errors[key] / SIGMAS_PER_HALF_WIDTH)
            for i, key in enumerate(keys)
        }
        try:
            for row in zip(*offsets.values(), strict=True):
                moved = {key: positions[key] + complex(d) for key, d in zip(keys, row, strict=True)}
                self._positions = positions | moved
                with suppress(Unmeasurable):
                    labels.append(classify())
        finally:
            self._positions = positions
        return count_fractions(labels)

    def get_calibration(self, quantity: Quantity) -> IntervalCalibration:
        return self._annotation.calibration.get(quantity.name, UNCALIBRATED)

    def _compute_half_width(self, quantity: Quantity, sensitivities: dict[Key, float]) -> float:
        if not sensitivities:
            return 0
        errors, calibration = self._annotation.errors, self.get_calibration(quantity)
        spread = math.hypot(*(s * errors.get(key, 0) for key, s in sensitivities.items()))
        return math.hypot(calibration.scale * spread, calibration.floor)

    def _compute_sensitivities(
        self, formula: Callable[[], float], exact: float, is_angle: bool
    ) -> dict[Key, float]:
        """Return `formula`'s gradient magnitude, per pixel, by the keypoints that affect it."""
        known = self._annotation.errors.keys() | self._annotation.corrected
        sensitivities = {}
        for key in sorted(self._used & known, key=str):
            point, changes = self._positions[key], []
            for step in (DIFFERENCE_STEP, DIFFERENCE_STEP * 1j):
                self._positions[key] = point + step
                try:
                    change = formula() - exact
                finally:
                    self._positions[key] = point
                changes.append(math.remainder(change, 360) if is_angle else change)
            sensitivities[key] = math.hypot(*changes) / DIFFERENCE_STEP
        return {key: s for key, s in sensitivities.items() if s > MIN_SENSITIVITY}
