"""One result's measurements and notes as text, shared by the page, the overlay and the reports."""

from collections.abc import Iterable

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.quantity import DECIMALS, Quantity
from orthoserve.result import Cell, Evidence, Findings, Measurement, Result, Severity

UNIT_SYMBOLS = {"deg": "°", "mm": " mm", "%": "%", "1": ""}
MARK_SIGNS: dict[Severity | None, str] = {None: "", "borderline": " *", "abnormal": " **"}
CORRECTED_SIGN = " †"
NEAR_THE_LIMIT = "near the limit"
ANONYMOUS_READER = "a reader"
SIDE_CONFLICTS = ("orientation_conflict", "side_conflict")
SIDE_WARNINGS = (*SIDE_CONFLICTS, "side_assumed", "sides_swapped")
ABBREVIATED_LABELS = {"ddh": "DDH"}
EVIDENCE_NAMES: dict[Evidence, str] = {
    "simulation": "simulated images",
    "model-labelled": "model-labelled images",
    "clinical-readers": "clinical readers",
}
REASONS_BY_SUFFIX = {
    "outside_image": "off the image",
    "hidden": "keypoint covered",
    "uncertain": "too uncertain",
    "missing": "keypoint missing",
    "no_pixel_spacing": "no scale",
    "implausible_spacing": "implausible scale",
    "growth_plates": "still growing",
    "landmarks": "implausible keypoints",
}


def format_label(label: str) -> str:
    return ABBREVIATED_LABELS.get(label, label.replace("_", " "))


def format_reason(reason: str) -> str:
    """Return the phrase for `reason`, the code that says why a value is null."""
    for suffix, phrase in REASONS_BY_SUFFIX.items():
        if reason.endswith(suffix):
            return phrase
    return reason.replace("_", " ")


def format_verdict(quantity: Quantity, measurement: Measurement) -> str:
    """Return the one phrase that follows `measurement`'s value or grade, or an empty string.

    A label that its mark calls into doubt is replaced by `near the limit`.
    """
    mark, label_severity = measurement.mark, quantity.get_severity(measurement.label)
    if measurement.note and (mark, label_severity) != ("borderline", "abnormal"):
        return format_label(measurement.note)
    if mark and mark != label_severity and not quantity.label_is_sign:
        return NEAR_THE_LIMIT if mark == "borderline" else mark
    if measurement.value is None or quantity.value_name:
        return measurement.mark or ""
    return format_label(measurement.label or "")


def format_cell(quantity: Quantity, measurement: Measurement) -> Cell:
    """Return `measurement` as the three rows of a table cell."""
    value, grade = measurement.value, format_label(measurement.label or "")
    verdict = format_verdict(quantity, measurement)
    if value is None:
        text = grade or "–"
        detail = format_reason(measurement.reason) if measurement.reason else ""
    else:
        sign = -1 if quantity.label_is_sign and value < 0 else 1
        text = _format_number(sign * value, measurement) + UNIT_SYMBOLS[measurement.unit]
        detail = _format_interval(measurement, sign)
        if quantity.value_name:
            number = f"{quantity.value_name} {text}" if value else ""
            verdict = "; ".join(filter(None, (verdict, number)))
            text = grade or "no grade"
    return Cell(
        name=measurement.name,
        side=measurement.side,
        title=quantity.title,
        text=text,
        label=verdict,
        detail=detail,
    )


def format_cells(analysis: Analysis, findings: Findings) -> list[Cell]:
    """Return a cell for each measurement of `findings`, in the order of `analysis.quantities`."""
    measurements = findings.measurements
    return [
        format_cell(quantity, measurement)
        for quantity in analysis.quantities
        for measurement in measurements
        if measurement.name == quantity.name
    ]


def format_signs(measurement: Measurement) -> str:
    """Return the symbols for `measurement`'s mark and correction, for displays without colour."""
    return MARK_SIGNS[measurement.mark] + (CORRECTED_SIGN if measurement.corrected else "")


def collect_notes(findings: Findings, omitted_codes: Iterable[str] = ()) -> list[str]:
    """Return the sentences that qualify the values of `findings`.

    A warning is omitted if it is one of `omitted_codes`, or a value's verdict already states it.
    """
    verdicts = (measurement.note for measurement in findings.measurements)
    stated_codes = {"borderline", *SIDE_WARNINGS, *omitted_codes, *verdicts}
    notes = collect_side_notes(findings) + [
        warning.message for warning in findings.warnings if warning.code not in stated_codes
    ]
    if isinstance(findings, Result):
        has_lengths = any(distance.value is not None for distance in findings.distances)
        if has_lengths and findings.image.calibration in ("detector", "unverified"):
            notes.append("Lengths may be magnified.")
        if any(distance.reason == "no_pixel_spacing" for distance in findings.distances):
            notes.append("No lengths: the image has no scale.")
    return notes


def collect_side_notes(findings: Findings) -> list[str]:
    """Return the sentences that say that the sides are unknown, in doubt or exchanged."""
    notes = [warning.message for warning in findings.warnings if warning.code in SIDE_WARNINGS]
    is_unknown = isinstance(findings, Result) and findings.image.side_source == "unknown"
    return ["Side unknown.", *notes] if is_unknown else notes


def collect_sources(result: Result) -> set[str]:
    """Return the `source` of each keypoint and contour of `result`."""
    return {k.source for k in result.keypoints} | {c.source for c in result.contours}


def get_review_state(result: Result) -> str | None:
    """Return `corrected` or `confirmed` if a reader has reviewed `result`, else None."""
    sources = collect_sources(result)
    if "reader" in sources:
        return "corrected"
    return "confirmed" if "confirmed" in sources else None


def format_evidence(results: Iterable[Result]) -> str:
    """Return the sentence that names what the intervals of `results` were calibrated on."""
    names = dict.fromkeys(EVIDENCE_NAMES[result.model.evidence] for result in results)
    return f"90% intervals hold for {' or '.join(names)} only, as each model's card says."


def format_legend(*all_findings: Findings) -> str:
    legend = "* borderline, ** abnormal"
    if any(m.corrected for findings in all_findings for m in findings.measurements):
        legend += f",{CORRECTED_SIGN} corrected"
    results = [findings for findings in all_findings if isinstance(findings, Result)]
    return f"{legend}. {format_evidence(results)}" if results else f"{legend}."


def add_drawing_text(analysis: Analysis, findings: Findings) -> None:
    """Fill the text fields of `findings.drawing`, if the client requested a drawing."""
    if findings.drawing:
        findings.drawing.cells = format_cells(analysis, findings)
        scope = [analysis.exclusion_note] if analysis.exclusion_note else []
        findings.drawing.notes = scope + collect_notes(findings)
        findings.drawing.legend = format_legend(findings)


def _format_number(value: float, measurement: Measurement) -> str:
    if isinstance(measurement.value, int):
        return f"{value:.0f}"
    return f"{value + 0.0:.{DECIMALS[measurement.unit]}f}"


def _format_interval(measurement: Measurement, sign: int) -> str:
    if not measurement.interval or measurement.interval[0] == measurement.interval[1]:
        return ""
    bounds = sorted(sign * bound for bound in measurement.interval)
    return " to ".join(_format_number(bound, measurement) for bound in bounds)
