"""The values of all of one image's routes, each once, grouped as every report presents them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

from orthoserve.analyses.quantity import Quantity
from orthoserve.engine import Outcome
from orthoserve.outputs import formatting
from orthoserve.result import SIDES, Cell, Measurement, Side

ABSENT_LIMB_REASONS = frozenset({"single_hip", "one_leg"})
INAPPLICABLE_REASONS = ABSENT_LIMB_REASONS | {
    "epiphysis_not_ossified",
    "epiphysis_too_small",
    "frog_leg_view",
    "hemiarthroplasty",
    "implant",
    "knee_implant",
    "needs_one_suspected_hip",
    "no_pixel_spacing",
    "not_in_pack",
    "not_replaced",
    "under_five_years",
}
"""Reasons for a null value that is undefined for this patient, image or pack: no failure."""
BODY_PARTS = {"Hip joint": "hip", "Lower limb": "leg"}
"""The noun for each meaning of `Analysis.snomed_site`."""


@dataclass(frozen=True)
class Value:
    """A measurement with its declaration and the outcome that holds it."""

    measurement: Measurement
    quantity: Quantity
    outcome: Outcome

    @cached_property
    def cell(self) -> Cell:
        return formatting.format_cell(self.quantity, self.measurement)

    @property
    def verdict(self) -> str:
        return formatting.format_verdict(self.quantity, self.measurement)

    @property
    def is_measured(self) -> bool:
        return self.measurement.value is not None or bool(self.measurement.label)

    @property
    def is_applicable(self) -> bool:
        return self.is_measured or self.measurement.reason not in {None, *INAPPLICABLE_REASONS}

    @property
    def is_printed(self) -> bool:
        """False also for the size of a finding that is absent, such as a displacement of 0."""
        measurement, quantity = self.measurement, self.quantity
        if not self.is_measured:
            return self.is_applicable
        is_zero = measurement.value == 0 and quantity.bounds == (0, inf)
        return bool(measurement.label or measurement.mark or not (is_zero or quantity.value_name))

    @property
    def failure_reason(self) -> str:
        return formatting.format_reason(self.measurement.reason or "")


@dataclass(frozen=True)
class Section:
    """The values of one hip or leg."""

    side: Side | None
    pane: int | None
    values: list[Value]

    @property
    def printed_values(self) -> list[Value]:
        return [value for value in self.values if value.is_printed]

    @property
    def not_assessed_reason(self) -> str | None:
        """The most frequent reason, if the section has no measured value."""
        if any(value.is_measured for value in self.values):
            return None
        reasons = Counter(value.failure_reason for value in self.printed_values or self.values)
        return reasons.most_common(1)[0][0]

    @property
    def heading(self) -> str:
        """Such as `Right`, or `Side unknown, picture 2`."""
        heading = (self.side or "side unknown").capitalize()
        return f"{heading}, picture {self.pane}" if self.pane else heading

    @property
    def body_part(self) -> str:
        meaning = self.values[0].outcome.analysis.snomed_site[1]
        return BODY_PARTS.get(meaning, meaning.lower())


class Summary:
    """Merges `outcomes`, which are all those of one image, in `auto`'s order."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self.outcomes = list(outcomes)
        self.positioning_outcome = next(
            (outcome for outcome in outcomes if outcome.analysis.is_supplementary), None
        )
        self.main_outcomes = [
            outcome for outcome in outcomes if outcome is not self.positioning_outcome
        ] or self.outcomes
        """Those whose lines are drawn: positioning is, only when it is the only route."""
        self.values = _merge_values(outcomes)
        positioning = (
            self.positioning_outcome.analysis.quantities_by_name if self.positioning_outcome else {}
        )
        unsided = [value for value in self.values if not value.quantity.sided]
        self.positioning_values = [
            Value(value.measurement, quantity, value.outcome)
            for name, quantity in positioning.items()
            for value in unsided
            if value.quantity.name == name and value.is_printed
        ]
        self.unsided_values = [
            value
            for value in unsided
            if value.quantity.name not in positioning and value.is_printed
        ]
        self.sections = _group_sections(self.values)

    def get_heading(self, outcome: Outcome) -> str | None:
        """Return the heading of the first section whose values come from `outcome`."""
        return next((s.heading for s in self.sections if s.values[0].outcome is outcome), None)


def _iterate_values(outcome: Outcome) -> Iterator[Value]:
    """Yield the values of `outcome` in the order of its route's quantities."""
    by_name = defaultdict(list)
    for measurement in outcome.result.measurements:
        by_name[measurement.name].append(measurement)
    for quantity in outcome.analysis.quantities:
        for measurement in by_name[quantity.name]:
            yield Value(measurement, quantity, outcome)


def _get_location(value: Value) -> tuple[Side | None, int | None, int]:
    image = value.outcome.result.image
    return value.measurement.side, image.pane, image.frame


def _merge_values(outcomes: Sequence[Outcome]) -> list[Value]:
    """Return one value for each quantity and location.

    Where several routes measure it, the first route's value is taken, unless only a later route
    both marks it and finds that limb abnormal: that route's limits are then the relevant ones.
    """
    candidates = defaultdict(list)
    for outcome in outcomes:
        abnormal_sides = {m.side for m in outcome.result.measurements if m.mark == "abnormal"}
        for value in _iterate_values(outcome):
            side, mark = value.measurement.side, value.measurement.mark
            priority = value.is_measured, bool(side and mark and side in abnormal_sides)
            candidates[value.quantity.name, _get_location(value)].append((priority, value))
    return [max(ranked, key=lambda pair: pair[0])[1] for ranked in candidates.values()]


def _group_sections(values: list[Value]) -> list[Section]:
    """Return a section for each limb that the image shows, the right one first."""
    by_location = defaultdict(list)
    for value in values:
        if value.quantity.sided:
            by_location[_get_location(value)].append(value)
    sections = [
        Section(side, pane, limb_values)
        for (side, pane, _), limb_values in by_location.items()
        if any(value.measurement.reason not in ABSENT_LIMB_REASONS for value in limb_values)
    ]
    return sorted(sections, key=lambda section: (*SIDES, None).index(section.side))
