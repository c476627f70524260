"""Results as CSV rows: one for each side of each result."""

import csv
from collections.abc import Iterable, Mapping
from io import StringIO

from orthoserve.analyses.registry import ANALYSES
from orthoserve.result import Result

Row = dict[str, object]
LEADING_COLUMNS = ("file", "route", "side", "refusal", "detail")
IMAGE_COLUMNS = ("side_source", "calibration", "sop_instance_uid")
TRAILING_COLUMNS = ("not_measured", "warnings", *IMAGE_COLUMNS, "model_sha256", "notice", "source")
MEASUREMENT_SUFFIXES = ("", "_low", "_high", "_label")


def build_result_rows(result: Result) -> list[Row]:
    rows = []
    for side in dict.fromkeys(m.side for m in result.measurements if m.side) or [None]:
        measurements = [m for m in result.measurements if m.side in (side, None)]
        row: Row = {
            "route": result.analysis,
            "side": side,
            "not_measured": "; ".join(f"{m.name}: {m.reason}" for m in measurements if m.reason),
            "warnings": " ".join(w.message for w in result.warnings if w.side in (side, None)),
            **result.image.model_dump(include=set(IMAGE_COLUMNS)),
            "model_sha256": result.model.sha256,
            "notice": result.notice,
        }
        if result.image.pane:
            row["pane"] = result.image.pane
        for m in measurements:
            cells = (m.value, *(m.interval or (None, None)), m.label)
            row |= zip((m.name + suffix for suffix in MEASUREMENT_SUFFIXES), cells, strict=True)
        rows.append(row)
    return rows


def order_columns(used: dict[str, None]) -> list[str]:
    """Return the header of a table whose rows have the columns in `used`."""
    declared = (
        quantity.name + suffix
        for analysis in ANALYSES.values()
        for quantity in analysis.quantities
        for suffix in MEASUREMENT_SUFFIXES
    )
    measured = [column for column in declared if column in used]
    return list(dict.fromkeys([*LEADING_COLUMNS, *measured, *TRAILING_COLUMNS, *used]))


def format_rows(rows: Iterable[Mapping[str, object]], columns: list[str]) -> str:
    """Return `rows` as CSV lines with `columns`."""
    buffer = StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_escape_formula(row.get(column)) for column in columns] for row in rows
    )
    return buffer.getvalue()


def _escape_formula(cell: object) -> object:
    """Prefix text that a spreadsheet would run as a formula, such as the file name `=cmd|...`."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
