"""Tables as spreadsheets save them: CSV files and workbooks."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from orthoserve.errors import SetupError

MAX_FILE_MB = 200
TABLE_SUFFIXES, WORKBOOK_SUFFIXES = (".csv", ".tsv"), (".xlsx", ".xls", ".ods")
Lines = Iterator[tuple[int, list[str]]]
"""The cells of each line, with its number."""
BLANKS = {"", "-", "–", "na", "n/a", "nan", "null", "none", "#n/a"}


def normalise_name(text: str) -> str:
    """`Tönnis angle (°)` and `tonnisAngle` both become `tonnis_angle`."""
    text = re.sub(
        r"(?<=[a-z])(?=[A-Z][a-z])",
        "_",
        re.sub(r"[(\[]\s*(°|deg\w*|mm|%|px|pixels?)\s*[)\]]", "", text, flags=re.I),
    )
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    return "_".join(re.findall(r"[^\W_]+", letters.casefold())).replace("center", "centre")


def _check_size(path: Path) -> None:
    if path.stat().st_size > MAX_FILE_MB << 20:
        raise SetupError(f"{path} is larger than {MAX_FILE_MB} MB.")


def read_text(path: Path) -> str:
    _check_size(path)
    # In this order, and with no guessing: a byte-order mark, UTF-8, Windows-1252.
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or ""


@dataclass(frozen=True)
class Row:
    location: str
    columns: list[str]
    cells: dict[str, str]
    """By normalised column name. Blank cells are left out."""
    decimal_mark: str | None
    """What the file's other numbers show it to be, if they do."""

    def create_error(self, cause: str) -> SetupError:
        return SetupError(f"{self.location}: {cause}")

    def parse_number(self, column: str) -> float:
        cell = self.cells[column]
        text = _strip_unit(cell)
        mark = _detect_decimal_mark(text) or self.decimal_mark
        if mark is None and "," in text:
            raise self.create_error(
                f"{column} is {cell!r}, whose comma could mark decimals or thousands."
            )
        thousands = "." if mark == "," else ","
        if thousands in text and not re.fullmatch(
            rf"[-+]?[1-9]\d{{0,2}}(\{thousands}\d{{3}})+(\{mark}\d*)?", text
        ):
            raise self.create_error(f"{column} is {cell!r}, which is not a number.")
        if thousands == "." and "." in text and "," not in text:
            raise self.create_error(
                f"{column} is {cell!r}, but other numbers here have a decimal comma."
            )
        text = text.replace(thousands, "").replace(",", ".")
        if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", text):
            raise self.create_error(f"{column} is {cell!r}, which is not a number.")
        return float(text)


def _strip_unit(cell: str) -> str:
    """Return `cell` without spaces or a unit, and with ASCII digits and minus sign."""
    text = unicodedata.normalize("NFKC", cell)
    return re.sub("^[−–‐‑]", "-", re.sub(r"(?i)\s|(°|deg\w*|mm|%|px)$", "", text))


def _detect_decimal_mark(text: str) -> str | None:
    """Three digits after the only mark could be thousands, and are no evidence."""
    match = re.fullmatch(r"[-+]?([\d.,]*)([.,])(\d+)", text)
    if not match or (len(match[3]) == 3 and re.fullmatch(r"[1-9]\d{0,2}", match[1])):
        return None
    return match[2]


def _detect_table_decimal_mark(cells: list[str], separator: str) -> str | None:
    marks = {_detect_decimal_mark(_strip_unit(cell)) for cell in cells} - {None}
    if len(marks) == 1:
        return marks.pop()
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    if separator == ";" and not marks and any("," in cell for cell in cells):
        return ","
    return None


def read_table(path: Path, key_columns: Collection[str]) -> list[Row] | None:
    """Return the rows of a CSV file or of a workbook's sheets, or None if there is no header.

    The header is the first row that names one of `key_columns` and another column.
    """
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheets = [
            _parse_table(f"{path}, sheet {name}", lines, key_columns, "\t", decimal_mark=".")
            for name, lines in _read_sheets(path)
        ]
        return [row for rows in sheets for row in rows or ()] if any(sheets) else None
    text = read_text(path)
    for separator in ",;\t|":
        lines = _read_lines(path, text, separator)
        if (rows := _parse_table(str(path), lines, key_columns, separator)) is not None:
            return rows
    return None


def _read_sheets(path: Path) -> Iterator[tuple[str, Lines]]:
    from python_calamine import CalamineError, CalamineWorkbook

    def format_cell(cell: object) -> str:
        return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()

    _check_size(path)
    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            has_ranges = path.suffix.lower() != ".ods"
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_ranges)
            rows = sheet.to_python(skip_empty_area=False)
            # A cell that is merged downwards, such as a file's name, belongs to each of its rows.
            for (top, left), (bottom, _) in (sheet.merged_cell_ranges or ()) if has_ranges else ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            yield name, enumerate((list(map(format_cell, row)) for row in rows), 1)
    except CalamineError as error:
        raise SetupError(f"{path} cannot be read as a workbook: {error}") from None


def _parse_table(
    source: str,
    lines: Lines,
    key_columns: Collection[str],
    separator: str,
    decimal_mark: str | None = None,
) -> list[Row] | None:
    for number, header in lines:
        names = [normalise_name(cell) for cell in header]
        if sum(map(bool, names)) > 1 and set(names) & set(key_columns):
            if repeated := next((n for n in names if n and names.count(n) > 1), None):
                raise SetupError(f"{source}, line {number}: two columns are named {repeated}.")
            return _parse_rows(source, names, list(lines), separator, decimal_mark)
    return None


def _read_lines(path: Path, text: str, separator: str) -> Lines:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=separator != "\t"
    )
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise SetupError(f"{path}, line {reader.line_num}: {error}.") from None


def _parse_rows(
    source: str,
    names: list[str],
    lines: list[tuple[int, list[str]]],
    separator: str,
    decimal_mark: str | None,
) -> list[Row]:
    mark = decimal_mark or _detect_table_decimal_mark(
        [cell for _, cells in lines for cell in cells], separator
    )
    rows = []
    for number, cells in lines:
        location = f"{source}, line {number}"
        if any(cells[len(names) :]):
            raise SetupError(
                f"{location}: there are more cells than columns. Is a decimal comma unquoted?"
            )
        if any("\n" in cell and cell.count(separator) >= len(names) - 1 for cell in cells):
            raise SetupError(f"{location}: a quotation mark above this line is never closed.")
        filled = {
            name: cell
            for name, cell in zip(names, cells, strict=False)
            if name and cell.casefold() not in BLANKS
        }
        if filled and [normalise_name(cell) for cell in cells] != names:
            rows.append(Row(location, names, filled, mark))
    return rows
