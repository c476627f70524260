"""The journal's index of the decision files. It can always be rebuilt from them."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import batched
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from orthoserve.batch.decisions import (
    ResultKey,
    find_decision_files,
    is_same_result,
    normalise_reader_name,
    read_decision,
)
from orthoserve.batch.file_names import format_file_stat
from orthoserve.batch.journal import PAGE_SIZE, InputFile, Journal
from orthoserve.batch.spreadsheet import Row, build_result_rows
from orthoserve.errors import SetupError
from orthoserve.saved_results import DISPLAY_OPTIONS, RESULT_OPTIONS


class IndexedDecision(BaseModel):
    """All that the tables and the worklist need of a decision file."""

    path: Path = Field(Path(), exclude=True)
    reader: str
    key: ResultKey
    removed_results: list[ResultKey]
    sha256: str | None
    options: dict[str, Any]
    verdict: str
    decided_at: datetime
    rows: list[Row]

    def is_by(self, reader: str) -> bool:
        return normalise_reader_name(self.reader) == normalise_reader_name(reader)

    def replaces(self, key: ResultKey) -> bool:
        return any(is_same_result(key, other) for other in (self.key, *self.removed_results))


def select_image_options(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return those of `options` that are set and that all of an image's results share."""
    return {
        name: value
        for name, value in (options or {}).items()
        if name not in DISPLAY_OPTIONS | RESULT_OPTIONS and value is not None and value is not False
    }


def is_outdated(options: Mapping[str, Any] | None, decisions: Iterable[IndexedDecision]) -> bool:
    """Return whether `decisions` have an option that a result made with `options` lacks."""
    return options is not None and any(
        decision.options.items() - select_image_options(options).items() for decision in decisions
    )


def list_decisions(journal: Journal, image: InputFile) -> list[IndexedDecision]:
    """Return the decisions on the current content of `image`, oldest first."""
    query = "SELECT path, summary FROM decisions WHERE name = ?"
    decisions = []
    for path, summary in journal.execute(query, [os.fsencode(image.name)]).fetchall():
        decision = IndexedDecision.model_validate_json(summary)
        decision.path = journal.directory / os.fsdecode(path)
        if image.sha256 in (None, decision.sha256):
            decisions.append(decision)
    return sorted(decisions, key=lambda decision: decision.decided_at)


def is_damaged(journal: Journal, path: Path) -> bool:
    query = "SELECT 1 FROM decisions WHERE path = ? AND name IS NULL"
    return bool(journal.execute(query, [_encode_path(journal, path)]).fetchone())


def describe_damaged_files(journal: Journal) -> list[str]:
    """Return a sentence for each decision file that cannot be read."""
    paths = journal.execute("SELECT path FROM decisions WHERE name IS NULL ORDER BY path")
    return [
        f"{path.decode(errors='backslashreplace')} is damaged and is ignored. Repair or move it."
        for (path,) in paths
    ]


def index_file(journal: Journal, path: Path) -> None:
    """Update the entry of the decision file `path`, which may be new, damaged or deleted."""
    key = _encode_path(journal, path)
    query = "SELECT (SELECT name FROM decisions WHERE path = ?)"
    [old_name] = journal.execute(query, [key]).fetchone()
    if old_name:
        journal.mark_changed(os.fsdecode(old_name))
    journal.execute("DELETE FROM decisions WHERE path = ?", [key])
    if not (file_stat := _read_file_stat(path)):
        return
    name = summary = None
    with suppress(SetupError):
        decision = read_decision(path)
        name = os.fsencode(decision.file)
        summary = IndexedDecision(
            reader=decision.reader,
            key=(decision.analysis, decision.part),
            removed_results=decision.removed_results,
            sha256=decision.image.sha256,
            options=select_image_options(decision.options),
            verdict=decision.verdict,
            decided_at=decision.decided_at,
            rows=build_result_rows(decision),
        ).model_dump_json()
        journal.mark_changed(decision.file)
    journal.execute("INSERT INTO decisions VALUES (?, ?, ?, ?)", [key, file_stat, name, summary])


def find_changed_files(journal: Journal, paths: Iterable[Path]) -> list[Path]:
    """Return those of `paths` whose size or time differs from the index."""
    query = "SELECT (SELECT file_stat FROM decisions WHERE path = ?)"
    return [
        path
        for path in paths
        if journal.execute(query, [_encode_path(journal, path)]).fetchone()[0]
        != _read_file_stat(path)
    ]


def update_index(journal: Journal) -> None:
    """Scan the directory, and index each decision file that was added, changed or deleted."""
    indexed = journal.execute("SELECT path FROM decisions").fetchall()
    paths = {journal.directory / os.fsdecode(path) for (path,) in indexed}
    paths.update(find_decision_files(journal.directory))
    for page in batched(find_changed_files(journal, paths), PAGE_SIZE, strict=False):
        with journal.begin_transaction():
            for path in page:
                index_file(journal, path)


def _encode_path(journal: Journal, path: Path) -> bytes:
    return bytes(path.relative_to(journal.directory))


def _read_file_stat(path: Path) -> str | None:
    try:
        return format_file_stat(path)
    except FileNotFoundError:
        return None
