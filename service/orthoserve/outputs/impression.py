"""The one-line impression that opens every report: the abnormal first."""

from collections import defaultdict
from enum import IntEnum
from typing import NamedTuple

from orthoserve.outputs.formatting import NEAR_THE_LIMIT
from orthoserve.outputs.summary import Section, Summary, Value
from orthoserve.result import SIDES, Severity


class Priority(IntEnum):
    ABNORMAL = 0
    BORDERLINE = 1
    INCOMPLETE = 2
    UNREMARKABLE = 3


class Statement(NamedTuple):
    priority: Priority
    text: str


class Impression(NamedTuple):
    text: str
    mark: Severity | None
    """The most severe mark of the values that `text` names."""


MARKS: dict[Priority, Severity] = {Priority.ABNORMAL: "abnormal", Priority.BORDERLINE: "borderline"}


def build_impression(summary: Summary) -> Impression:
    """Return one sentence for each limb of `summary`, in order of priority."""
    statements = _describe_limbs(summary.sections)
    if finding := _describe_marked_values(summary.unsided_values):
        statements.append(Statement(finding.priority, finding.text[0].upper() + finding.text[1:]))
    statements.sort(key=lambda statement: statement.priority)
    sentences = [f"{statement.text}." for statement in statements]
    if not statements:
        sentences.append("Positioning only: the hips are not assessed.")
    if any(value.measurement.mark == "abnormal" for value in summary.positioning_values):
        sentences.append("Positioning is out of range.")
    mark = MARKS.get(statements[0].priority) if statements else None
    return Impression(" ".join(["Impression:", *sentences]), mark)


def _describe_limbs(sections: list[Section]) -> list[Statement]:
    findings = [_describe_section(section) for section in sections]
    is_pair = tuple(section.side for section in sections) == SIDES
    if is_pair and findings[0] == findings[1]:
        return [
            Statement(findings[0].priority, f"Both {sections[0].body_part}s {findings[0].text}")
        ]
    return [
        Statement(finding.priority, f"{_name_limb(section)} {finding.text}")
        for section, finding in zip(sections, findings, strict=True)
    ]


def _name_limb(section: Section) -> str:
    """Return, for example, `Right hip` or `Hip (side unknown, picture 2)`."""
    name = f"{section.side or ''} {section.body_part}".strip().capitalize()
    details = [] if section.side else ["side unknown"]
    details += [f"picture {section.pane}"] if section.pane else []
    return f"{name} ({', '.join(details)})" if details else name


def _describe_section(section: Section) -> Statement:
    """Return the predicate of the sentence about `section`."""
    if reason := section.not_assessed_reason:
        return Statement(Priority.INCOMPLETE, f"not assessed ({reason})")
    # A model's estimate that is never abnormal, such as the plane, grades the image, not the limb.
    values = [
        value
        for value in section.printed_values
        if value.quantity.abnormal or not value.quantity.estimated
    ]
    graded = [value for value in values if value.quantity.abnormal]
    missing = ", ".join(value.quantity.title for value in graded if not value.is_measured)
    finding = _describe_marked_values(values)
    if finding and finding.priority == Priority.ABNORMAL:
        return finding
    if finding:
        suffix = f"; {missing} not measured" if missing else ""
        return Statement(finding.priority, finding.text + suffix)
    has_grade = any(value.measurement.label for value in graded)
    if missing:
        # The reason may itself be the finding, as with a broken neck.
        cause = next(value.failure_reason for value in graded if not value.is_measured)
        return Statement(Priority.INCOMPLETE, f"incomplete ({cause}): {missing} not measured")
    if has_grade:
        return Statement(Priority.UNREMARKABLE, "within limits on every graded value")
    reasons = (value.failure_reason for value in section.values if value.quantity.abnormal)
    reason = next(filter(None, reasons), None)
    suffix = f" ({reason})" if reason else ""
    return Statement(Priority.UNREMARKABLE, f"measured, but not graded{suffix}")


def _describe_marked_values(values: list[Value]) -> Statement | None:
    """Return those of `values` with the most severe mark, grouped by verdict."""
    for priority, mark in MARKS.items():
        by_verdict = defaultdict(list)
        for value in values:
            if value.measurement.mark == mark:
                verdict = "" if value.verdict in (mark, NEAR_THE_LIMIT) else value.verdict
                by_verdict[verdict].append(f"{value.cell.title} {value.cell.text}")
        groups = [
            ", ".join(names) + (f" ({verdict})" if verdict else "")
            for verdict, names in by_verdict.items()
        ]
        if groups:
            return Statement(priority, f"{mark}: {'; '.join(groups)}")
    return None
