"""One image's report as a few lines of text, which the DICOM objects and FHIR also carry.

The lines are ASCII, which every reporting system can hold, except for a reader's name.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

from orthoserve.engine import Outcome
from orthoserve.outputs.formatting import ANONYMOUS_READER, collect_notes, get_review_state
from orthoserve.outputs.impression import build_impression
from orthoserve.outputs.summary import Section, Summary, Value
from orthoserve.result import NOTICE

OVERALL_POSITIONING = "positioning"
"""The name of the quantity whose verdict opens the positioning line."""
ACCEPTABLE_POSITIONING = "acceptable"
"""Only the overall verdict says this. Tilt and rotation have a verdict when they are not."""
ASCII_SPELLINGS = str.maketrans(
    {"°": " deg", "–": "-", "—": "-", "−": "-", "’": "'", "±": "+/-", "≥": ">=", "≤": "<="}
    | {"α": "alpha", "β": "beta", "×": "x"}
)


def format_report(*outcomes: Outcome) -> str:
    """Return the report of `outcomes`, which are all those of one image."""
    return "\n".join(format_report_lines(Summary(outcomes))) + "\n"


def format_report_lines(summary: Summary, spell_name: Callable[[str], str] = str) -> list[str]:
    """Return the report's lines. `spell_name` adapts a reader's name to a character set."""
    lines = [
        build_impression(summary).text,
        *(format_section_line(section, section.printed_values) for section in summary.sections),
        format_positioning_line(summary),
        " ".join([*format_sentences(summary.unsided_values), *collect_image_notes(summary)]),
    ]
    ascii_lines = [to_ascii(line) for line in lines if line]
    return [*ascii_lines, *format_review_lines(summary, spell_name), NOTICE]


def format_section_line(section: Section, values: Iterable[Value]) -> str:
    """Return the line for `section` that lists `values`."""
    if reason := section.not_assessed_reason:
        return f"{section.heading}: not assessed ({reason})."
    return " ".join([f"{section.heading}:", *format_sentences(values)])


def format_sentences(values: Iterable[Value]) -> list[str]:
    """Return one sentence for the measured `values`, and one for each reason for the others."""
    measured, titles_by_reason = [], defaultdict(list)
    for value in values:
        if value.is_measured:
            measured.append(format_value(value))
        else:
            titles_by_reason[value.failure_reason].append(value.quantity.title)
    sentences = [f"{'; '.join(measured)}."] if measured else []
    return sentences + [
        f"Not measured ({reason}): {', '.join(titles)}."
        for reason, titles in titles_by_reason.items()
    ]


def format_value(value: Value) -> str:
    """Return, for example, `Centre-edge 18.2° (dysplastic)`."""
    cell = value.cell
    has_verdict = cell.label and cell.label != ACCEPTABLE_POSITIONING
    return f"{cell.title} {cell.text}" + (f" ({cell.label})" if has_verdict else "")


def format_positioning_line(summary: Summary) -> str:
    """Return the overall verdict, the values and their notes, or an empty string."""
    if not summary.positioning_outcome:
        return ""
    sentences, components = [], []
    for value in summary.positioning_values:
        if value.quantity.name != OVERALL_POSITIONING:
            components.append(value)
        elif value.is_measured:
            sentences.append(f"{value.verdict} (probability within limit {value.cell.text}).")
    image_notes = collect_image_notes(summary)
    notes = [n for n in collect_notes(summary.positioning_outcome.result) if n not in image_notes]
    return " ".join(["Positioning:", *sentences, *format_sentences(components), *notes])


def collect_image_notes(summary: Summary) -> list[str]:
    """Return each sentence that qualifies the main values of `summary`, once.

    Where one route has several results, a sentence that is not true of all names its own.
    """
    outcomes = summary.main_outcomes
    is_per_limb = len({outcome.analysis.name for outcome in outcomes}) < len(outcomes)
    # `frame_chosen` counts from 0 for the API, and the other two describe one result of several.
    omitted_codes = ["frame_chosen", *(("both_hips", "split_screen") if is_per_limb else ())]
    notes_by_outcome = [
        [*format_frame_notes(outcome), *collect_notes(outcome.result, omitted_codes)]
        for outcome in outcomes
    ]
    notes = []
    for outcome, outcome_notes in zip(outcomes, notes_by_outcome, strict=True):
        heading = summary.get_heading(outcome) if is_per_limb else None
        for note in outcome_notes:
            is_common = all(note in other_notes for other_notes in notes_by_outcome)
            notes.append(f"{heading}: {note}" if heading and not is_common else note)
    if summary.sections:
        notes += [outcome.analysis.exclusion_note or "" for outcome in outcomes]
    return list(dict.fromkeys(filter(None, notes)))


def format_frame_notes(outcome: Outcome) -> list[str]:
    """Return the sentence that names the measured frame of a cine loop, counting from 1."""
    frame_number, frame_count = outcome.result.image.frame + 1, outcome.image_file.frames
    return [f"Measured on frame {frame_number} of {frame_count}."] if frame_count > 1 else []


def format_review_lines(summary: Summary, spell_name: Callable[[str], str] = str) -> list[str]:
    """Return a line for each reader: what they corrected or confirmed, and what nobody did."""
    states = defaultdict(set)
    for outcome in summary.outcomes:
        if state := get_review_state(outcome.result):
            states[outcome.result.reader].add(state)
    lines = []
    for reader, reader_states in states.items():
        corrected = [
            value
            for value in summary.values
            if value.measurement.corrected
            and value.is_printed
            and value.outcome.result.reader == reader
        ]
        verb = "Corrected" if "corrected" in reader_states else "Confirmed"
        name = spell_name(reader) if reader else ANONYMOUS_READER
        lines.append(f"{verb} by {name}{f': {_list_titles(corrected)}' if corrected else ''}.")
    unreviewed = [
        value
        for section in summary.sections
        for value in section.printed_values
        if value.is_measured and not get_review_state(value.outcome.result)
    ]
    if lines and unreviewed:
        lines[-1] += f" Not reviewed: {_list_titles(unreviewed)}."
    return lines


def _list_titles(values: list[Value]) -> str:
    """Return, for example, `right Centre-edge, Sharp; left Sharp`."""
    by_side = defaultdict(list)
    for value in values:
        by_side[value.measurement.side or ""].append(value.quantity.title)
    return to_ascii("; ".join(f"{s} {', '.join(titles)}".strip() for s, titles in by_side.items()))


def to_ascii(text: str) -> str:
    """Return `text` with its symbols spelled out and its accents removed."""
    decomposed = unicodedata.normalize("NFKD", text.translate(ASCII_SPELLINGS))
    return decomposed.encode("ascii", "ignore").decode()
