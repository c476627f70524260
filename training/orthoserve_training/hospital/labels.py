"""Gathers labels from any number of files into one record for each image."""

import unicodedata
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from orthoserve.analyses.analysis import Analysis
from orthoserve.annotation import Key
from orthoserve.errors import SetupError
from orthoserve.result import Side
from orthoserve.runtime.pack import compute_file_sha256
from orthoserve_training.hospital import names
from orthoserve_training.hospital.table import TABLE_SUFFIXES, WORKBOOK_SUFFIXES
from orthoserve_training.manifest import Record

LabelType = Literal["keypoints", "contours", "polygons", "values", "classes", "options", "metadata"]
IMAGE_PROPERTIES = ("options", "metadata")
"""These label types belong to the image, and to no reader or side."""
LABEL_SUFFIXES = (".json", ".txt", *TABLE_SUFFIXES, *WORKBOOK_SUFFIXES)


class Label(NamedTuple):
    path: Path
    type: LabelType
    key: Key
    value: Any
    location: str
    reader: str
    confirmed: bool
    pane: tuple[object, ...] | None
    """Distinguishes the results of one file: by frame, pane and the naming of the sides."""


class LabelCollector:
    def __init__(self, directory: Path, analysis: Analysis) -> None:
        self.directory, self.analysis = directory, analysis
        self.files = sorted(
            path
            for path in directory.rglob("*")
            if path.is_file()
            and not any(part.startswith((".", "~$")) for part in path.relative_to(directory).parts)
        )
        self._image_files = [p for p in self.files if p.suffix.lower() not in LABEL_SUFFIXES]
        self.notes: list[str] = []
        self.unreviewed_count = 0
        self.unmatched_names: dict[str, str] = {}
        """The file names that match no image, each with the location of its first use."""
        self.external_names: dict[Path, str] = {}
        """Of the images that lie outside `directory`."""
        self._labels: dict[Path, list[Label]] = defaultdict(list)

    @cached_property
    def paths_by_sha256(self) -> dict[str, Path]:
        return {compute_file_sha256(path): path for path in self._image_files}

    @cached_property
    def _paths_by_name(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self._image_files:
            stem = _fold_case(path.stem)
            # A spreadsheet turns the name 007 into the number 7.
            for name in {_fold_case(path.name), stem, stem.lstrip("0") if stem.isdigit() else stem}:
                index[name].append(path)
        return index

    def find_image(self, name: str, source: Path, location: str) -> Path | None:
        """Return the image whose path ends with `name`, whose suffix is optional.

        `source` is the file of labels. A name with no match is counted, and gives None.
        """
        *parents, last = _fold_case(name.removeprefix("'")).replace("\\", "/").split("/")
        if not (matches := self._paths_by_name.get(last)):
            self.unmatched_names.setdefault(name, location)
            return None
        matches = [p for p in matches if _fold_case(p.name) == last] or matches
        matches = [p for p in matches if _fold_case(p.stem) == last] or matches
        for depth, parent in enumerate(reversed(parents), 2):
            matches = [
                p
                for p in matches
                if len(p.parts) >= depth and _fold_case(p.parts[-depth]) == parent
            ] or matches
        matches = [path for path in matches if path.parent == source.parent] or matches
        if len(matches) > 1:
            raise SetupError(f"{location}: {len(matches)} images are named {name!r}.")
        return matches[0]

    def add_label(
        self,
        path: Path,
        label_type: LabelType,
        name: str,
        side: Side | None,
        value: Any,
        location: str,
        reader: str = "",
        confirmed: bool = False,
        pane: tuple[object, ...] | None = None,
    ) -> None:
        key = (name, side if self._is_sided(label_type, name) else None)
        label = Label(path, label_type, key, value, location, reader, confirmed, pane)
        self._labels[path].append(label)

    def _is_sided(self, label_type: LabelType, name: str) -> bool:
        if label_type in ("values", "classes") and not self.analysis.quantities_by_name[name].sided:
            return False
        return self.analysis.needs_side and label_type not in (*IMAGE_PROPERTIES, "polygons")

    def build_records(self) -> list[Record]:
        records = []
        for _, file_labels in sorted(self._labels.items()):
            for labels in _group_by_pane(file_labels):
                record = self._merge_labels(labels)
                readers = {x.reader for x in labels if x.type not in IMAGE_PROPERTIES} - {""}
                for reader in sorted(readers) if len(readers) > 1 else ():
                    by_reader = [label for label in labels if label.reader == reader]
                    record.readers[reader] = self._merge_labels(by_reader)
                if record.has_labels:
                    records.append(record)
        return records

    def _merge_labels(self, labels: list[Label]) -> Record:
        path = labels[0].path
        name = self.external_names.get(path) or path.relative_to(self.directory).as_posix()
        record = Record(path, name, metadata={"route": self.analysis.name})
        for label in labels:
            if label.type == "polygons":
                record.polygons.setdefault(label.key[0], []).append(label.value)
        for (label_type, key), group in _group_by_key(labels).items():
            # A confirmed keypoint is the model's, and would pull a placed one back towards it.
            counted = [label for label in group if not label.confirmed] or group
            values = [label.value for label in counted]
            if counted[0].confirmed:
                record.confirmed.add(key)
            if label_type in IMAGE_PROPERTIES:
                getattr(record, label_type)[key[0]] = values[0]
                continue
            record.locations[key] = counted[0].location
            if label_type == "contours":
                record.contours[key] = values[0]
            elif label_type == "keypoints":
                record.keypoints[key] = np.mean(values, axis=0)
            elif label_type == "values":
                record.values[key] = float(np.mean(values))
            else:
                [(majority, vote_count)] = Counter(values).most_common(1)
                if vote_count > len(values) / 2:
                    record.classes[key] = majority
        record.subject = record.metadata.pop("subject", "")
        record.split = record.metadata.pop("split", None)
        return record

    def add_identifiers(self, path: Path, subject: object, split: object, location: str) -> None:
        """Record whose image `path` is, and its split. Either may be None or empty."""
        if subject not in (None, ""):
            self.add_label(path, "metadata", "subject", None, str(subject).casefold(), location)
        if split not in (None, ""):
            parsed = names.parse_split(str(split), location)
            self.add_label(path, "metadata", "split", None, parsed, location)


def _group_by_pane(labels: list[Label]) -> list[list[Label]]:
    """Labels that name no pane belong to the file's only one. Its properties apply to all."""
    panes = list(dict.fromkeys(label.pane for label in labels if label.pane))
    if len(panes) < 2:
        return [labels]
    unassigned = [label for label in labels if not label.pane]
    shared = [label for label in unassigned if label.type in IMAGE_PROPERTIES]
    groups = [[label for label in labels if label.pane == pane] + shared for pane in panes]
    return [*groups, unassigned] if unassigned else groups


def _group_by_key(labels: list[Label]) -> dict[tuple[LabelType, Key], list[Label]]:
    """Return one label from each reader, who may repeat it but not contradict it."""
    groups: dict[tuple[LabelType, Key], dict[str, Label]] = defaultdict(dict)
    for label in (label for label in labels if label.type != "polygons"):
        first = groups[label.type, label.key].setdefault(label.reader, label)
        if not np.array_equal(first.value, label.value):
            raise SetupError(
                f"{label.location}: {label.key[0]} of {label.path.name} differs from "
                f"{first.location}. If they are two readers, name them in a `reader` column."
            )
    return {key: list(by_reader.values()) for key, by_reader in groups.items()}


def _fold_case(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()
