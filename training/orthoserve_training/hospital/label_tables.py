"""Keypoints, values and classes from a table with a row for each image, side or keypoint."""

import re
from collections import defaultdict
from pathlib import Path

from orthoserve.annotation import Key
from orthoserve.errors import Unreadable
from orthoserve.options import parse_options
from orthoserve.result import Side
from orthoserve_training.hospital import names
from orthoserve_training.hospital.labels import IMAGE_PROPERTIES, LabelCollector, LabelType
from orthoserve_training.hospital.table import Row, normalise_name, read_table

COLUMNS = {
    "file": (
        *("file", "filename", "file_name", "image", "image_name", "film", "path"),
        *("file_number", "file_no", "file_id", "file_path", "image_id", "image_path", "image_file"),
    ),
    "patient": ("patient", "patient_id", "patientid", "subject", "subject_id"),
    "split": ("split", "subset", "partition"),
    "reader": ("reader", "rater", "observer"),
    "side": ("side", "laterality", "hip", "leg"),
    "sex": ("sex", "gender", "patient_sex"),
}
KEYPOINT_COLUMNS = ("landmark", "keypoint", "point", "name")
NUMERIC_OPTIONS = ("frame", "pixel_spacing_mm")
AXES = ("x", "y")
AGE_COLUMN = re.compile(r"(?:patient_)?age(?:_in)?(?:_(day|week|month|year)s?)?")
AGE_TERM = re.compile(
    r"(\d+(?:[.,]\d+)?)\s*(d(?:ays?)?|w(?:ks?|eeks?)?|m(?:os?|ths?|onths?)?|y(?:rs?|ears?)?)\b\.?\s*"
)
DAYS_PER_UNIT = {"d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25}
SEXES = {"f": "female", "female": "female", "m": "male", "male": "male"}


def read_label_table(path: Path, collector: LabelCollector) -> None:
    if (rows := read_table(path, COLUMNS["file"])) is None:
        collector.notes.append(
            f"{path} is not read: it has no header row with a column of labels and one named "
            f"{', '.join(COLUMNS['file'])}."
        )
        return
    if any(column.endswith("model_sha256") for row in rows for column in row.columns):
        collector.notes.append(f"{path} is Orthoserve's own table of results, and is not read.")
        return
    unused = set().union(*(_RowReader(row, path, collector).read_row() for row in rows))
    if unused:
        quantities = [q.name for q in collector.analysis.quantities]
        accepted = [*COLUMNS, "age_days", "age_months", *NUMERIC_OPTIONS, "landmark", *AXES]
        accepted += [name for name in quantities if name not in names.MODEL_SCORES]
        collector.notes.append(
            f"{path}: these columns are not used: {', '.join(sorted(unused))}. The accepted names "
            f"are {', '.join(accepted)}, and a keypoint's name with a side and x or y."
        )


class _RowReader:
    def __init__(self, row: Row, source: Path, collector: LabelCollector) -> None:
        self.row, self.collector, self.analysis = row, collector, collector.analysis
        self.unread = dict(row.cells)
        file, self.subject, self.split, self.reader, side, self.sex = map(
            self._pop_cell, COLUMNS.values()
        )
        self.keypoint = self._pop_cell(KEYPOINT_COLUMNS) if self.unread.keys() & AXES else ""
        if side and normalise_name(side) not in names.SIDE_ALIASES:
            raise row.create_error(f"the side is {side!r}, not left or right.")
        self.path = collector.find_image(file, source, row.location)
        self.side = names.SIDE_ALIASES.get(normalise_name(side))

    def _pop_cell(self, columns: tuple[str, ...]) -> str:
        return next((self.unread.pop(name) for name in columns if name in self.unread), "")

    def read_row(self) -> set[str]:
        """Add the row's labels, and return the columns that are not used."""
        if not self.path:
            return set()
        self.collector.add_identifiers(self.path, self.subject, self.split, self.row.location)
        if sex := SEXES.get(self.sex.casefold()):
            self._add_option("sex", sex)
        coordinates: dict[Key, dict[str, float]] = defaultdict(dict)
        unused = set()
        for column in self.unread:
            if column in NUMERIC_OPTIONS:
                self._add_option(column, self.row.parse_number(column))
            elif age_column := AGE_COLUMN.fullmatch(column):
                if not self._read_age(column, age_column[1]):
                    unused.add(f"{column} (where it has no unit, such as 3M or 91D)")
            elif coordinate := self._match_coordinate(column):
                key, axis = coordinate
                coordinates[key][axis] = self.row.parse_number(column)
            elif not self._read_finding(column):
                unused.add(column)
        for (name, side), axes in coordinates.items():
            if len(axes) < len(AXES):
                raise self.row.create_error(f"{name} has only its {next(iter(axes))}.")
            self._add_label("keypoints", name, side, (axes["x"], axes["y"]))
        return unused

    def _read_age(self, column: str, column_unit: str | None) -> bool:
        """Read `3M`, `1y 6mo` or a number in the column's unit. Return whether it had a unit."""
        cell = self.row.cells[column].casefold()
        spaced = re.sub(r"(?<=[a-z])(?=\d)", " ", cell)
        if not AGE_TERM.sub("", spaced):
            terms = [(float(n.replace(",", ".")), unit[0]) for n, unit in AGE_TERM.findall(spaced)]
        elif column_unit:
            terms = [(self.row.parse_number(column), column_unit[0])]
        else:
            return False
        (count, unit), *others = terms
        if unit == "m" and count.is_integer() and not others:
            self._add_option("age_months", count)
        else:
            self._add_option("age_days", round(sum(n * DAYS_PER_UNIT[u] for n, u in terms)))
        return True

    def _add_option(self, name: str, value: object) -> None:
        try:
            options = parse_options({name: value})
        except Unreadable as error:
            raise self.row.create_error(error.detail) from None
        self._add_label("options", name, None, getattr(options, name))

    def _match_coordinate(self, column: str) -> tuple[Key, str] | None:
        """Return the keypoint and the axis of `x`, `x_teardrop_right` or `teardrop_right_x`."""
        if column in AXES:
            if not self.keypoint:
                raise self.row.create_error(f"{column} is given, but no `landmark`.")
            return names.split_side(self.keypoint), column
        name, side = names.split_side(column)
        for axis in AXES:
            keypoint = name.removeprefix(f"{axis}_").removesuffix(f"_{axis}")
            if keypoint != name and keypoint in names.list_keypoint_names(self.analysis):
                return (keypoint, side), axis
        return None

    def _read_finding(self, column: str) -> bool:
        name, side = names.split_side(column)
        if quantity := names.match_class_column(self.analysis, name):
            cell, aliases = self.row.cells[column], names.get_class_aliases(quantity)
            # A column of integers with a gap in it is often saved as 1.0 and 0.0.
            alias = normalise_name(cell).removesuffix("_0")
            if alias not in aliases:
                raise self.row.create_error(
                    f"{column} is {cell!r}, not one of {', '.join(aliases)}."
                )
            self._add_label("classes", quantity.name, side, aliases[alias])
        elif quantity := names.match_value_column(self.analysis, name):
            self._add_label("values", quantity.name, side, self.row.parse_number(column))
        return quantity is not None

    def _add_label(
        self, label_type: LabelType, name: str, side: Side | None, value: object
    ) -> None:
        assert self.path
        if side and self.side not in (None, side):
            raise self.row.create_error(
                f"{name} is named {side} in a row whose side is {self.side}."
            )
        reader = "" if label_type in IMAGE_PROPERTIES else self.reader
        self.collector.add_label(
            self.path, label_type, name, side or self.side, value, self.row.location, reader
        )
