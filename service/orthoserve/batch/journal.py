"""The database of an output directory: its images, each route's run on them, and their files.

A job and any number of reviews can have it open at once, since every transaction is short.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from orthoserve.analyses.registry import AUTO, expand_route
from orthoserve.batch.decisions import DECISION_SUFFIX
from orthoserve.batch.file_names import (
    JOURNAL_FILE_NAME,
    generate_names,
    generate_suffixes,
    replace_atomically,
    resolve_inside,
)
from orthoserve.batch.schema import upgrade_schema
from orthoserve.batch.spreadsheet import Row
from orthoserve.errors import SetupError
from orthoserve.result import Result, Results

RESULT_SUFFIX = ".json"
BUSY_TIMEOUT_S = 30
PAGE_SIZE = 200
SELECT_IMAGES = "SELECT name, source, sha256, file_stat, id, revision FROM images"


class InputFile(NamedTuple):
    name: str
    """The stem of its output files, relative to the output directory."""
    source: Path
    sha256: str | None = None
    """None if it could not be read, or in a journal of 0.1.0."""
    file_stat: str = ""
    id: int = 0
    """0 until it is in the journal."""
    revision: int = 0
    """The journal's revision at its last change."""

    def has_same_content(self, other: InputFile) -> bool:
        if self.sha256 and other.sha256:
            return self.sha256 == other.sha256
        return self.file_stat == other.file_stat


class Run(NamedTuple):
    """What one route, or `auto`, gave for one image."""

    route: str
    fingerprint: str
    """A hash of the options, settings and packs. Empty if the run is to be repeated."""
    options: dict[str, Any] | None
    """None in a journal of 0.1.0."""
    rows: list[Row]
    result_suffix: str | None = None
    id: int = 0

    @property
    def measured_routes(self) -> set[str]:
        return {str(row["route"]) for row in self.rows if row.get("route")}

    def supersedes(self, earlier: Run) -> bool:
        """Return whether `earlier`, a run on the same content, holds nothing that this lacks."""
        if earlier.route == self.route:
            return True
        if not earlier.measured_routes:
            return AUTO in (earlier.route, self.route)
        is_covered = earlier.measured_routes <= set(expand_route(self.route))
        return is_covered and bool(self.measured_routes)


class Journal:
    def __init__(self, directory: Path) -> None:
        try:
            directory.mkdir(parents=True, exist_ok=True)
            self.directory = directory.resolve()
            self._connection = sqlite3.connect(
                self.directory / JOURNAL_FILE_NAME, timeout=BUSY_TIMEOUT_S, isolation_level=None
            )
        except OSError, sqlite3.Error:
            raise SetupError(f"{directory} cannot be written to.") from None
        self.execute = self._connection.execute
        try:
            self.execute("PRAGMA synchronous = NORMAL")
            upgrade_schema(self._connection)
        except sqlite3.Error as error:
            self.close()
            raise SetupError(f"The journal in {directory} cannot be used: {error}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def begin_transaction(self) -> Iterator[None]:
        """Hold the write lock for the block, and commit if it succeeds."""
        with self._connection:
            self.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def lock_for_job(self) -> Iterator[None]:
        """Exclude other jobs for the block. The lock ends with the process."""
        lock_path = self.directory / f"{JOURNAL_FILE_NAME}.lock"
        with closing(sqlite3.connect(lock_path, timeout=0)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    raise SetupError(f"Another job is writing to {self.directory}.") from None
                raise
            self.execute("CREATE TEMP TABLE visited (source BLOB PRIMARY KEY)")
            yield

    def get_revision(self) -> int:
        """Return a number that grows with every change to any image's runs or decisions."""
        return self.execute("SELECT coalesce(max(revision), 0) FROM images").fetchone()[0]

    def mark_changed(self, name: str) -> None:
        revision = self.get_revision() + 1
        self.execute("UPDATE images SET revision = ? WHERE name = ?", [revision, os.fsencode(name)])

    def get_image(self, image_id: int) -> InputFile | None:
        return next(self._select_images("WHERE id = ?", image_id), None)

    def iterate_images(self) -> Iterator[InputFile]:
        """Yield every image in order of name, a page at a time, so that no lock is held."""
        last_name = b""
        clause = f"WHERE name > ? ORDER BY name LIMIT {PAGE_SIZE}"
        while page := list(self._select_images(clause, last_name)):
            yield from page
            last_name = os.fsencode(page[-1].name)

    def list_changed_images(self, revision: int) -> list[InputFile]:
        return list(self._select_images("WHERE revision > ?", revision))

    def list_runs(self, image: InputFile) -> list[Run]:
        """Return the runs on `image`, oldest first."""
        query = """
            SELECT route, fingerprint, options, rows, result_suffix, id
            FROM runs WHERE image_id = ? ORDER BY id
        """
        return [
            Run(route, fingerprint, json.loads(options or "null"), json.loads(rows), *rest)
            for route, fingerprint, options, rows, *rest in self.execute(query, [image.id])
        ]

    def read_results(self, image: InputFile, run: Run) -> Results:
        """Return what `run` wrote for `image`. Raises `SetupError` if the file is unusable."""
        if not run.result_suffix:
            return Results(results=[])
        path = resolve_inside(self.directory, image.name + run.result_suffix)
        try:
            content = json.loads(path.read_bytes())
            if "results" in content:
                return Results.model_validate(content)
            return Results(results=[Result.model_validate(content)])
        except OSError, ValueError, TypeError:
            advice = "Delete it if it is there, and run the batch again."
            raise SetupError(f"{path} is missing or damaged. {advice}") from None

    def is_output(self, path: Path) -> bool:
        if path.name.endswith(DECISION_SUFFIX):
            return True
        path = path.parent.resolve() / path.name
        if not path.is_relative_to(self.directory):
            return False
        key = bytes(path.relative_to(self.directory))
        is_listed = self.execute("SELECT 1 FROM output_files WHERE path = ?", [key]).fetchone()
        return bool(is_listed) or path.name.startswith(JOURNAL_FILE_NAME)

    def claim_table(self, name: str) -> Path:
        """Return the path of the table `name`. Raises `SetupError` if a user's file is there."""
        path = self.directory / name
        if not self.is_output(path):
            if os.path.lexists(path):
                detail = "exists and is not a result of this job; choose another --out."
                raise SetupError(f"{path} {detail}")
            self.execute("REPLACE INTO output_files VALUES (?, NULL)", [os.fsencode(name)])
        return path

    def mark_visited(self, source: Path) -> bool:
        """Return False if this job has already met `source` under another argument."""
        inserted = self.execute("INSERT OR IGNORE INTO visited VALUES (?)", [bytes(source)])
        return bool(inserted.rowcount)

    def find_completed_run(self, input_file: InputFile, fingerprint: str) -> Run | None:
        """Return the run with `fingerprint` on the same content, if all of its files exist."""
        image = self._find_image(input_file.source) or self._follow_move(input_file)
        if not (image and image.sha256 and image.sha256 == input_file.sha256):
            return None
        for run in self.list_runs(image):
            if run.fingerprint == fingerprint and all(map(Path.exists, self._list_files(run))):
                return run
        return None

    def record_run(self, input_file: InputFile, run: Run, files: dict[str, bytes]) -> None:
        """Store `run` and write its `files`, by suffix, in place of the runs that it supersedes.

        The files are written after the commit: if one is missing, the next job repeats the run.
        """
        with self.begin_transaction():
            image = self._find_image(input_file.source) or self._add_image(input_file, list(files))
            is_replaced = bool(input_file.file_stat) and not image.has_same_content(input_file)
            for earlier in self.list_runs(image):
                if is_replaced or run.supersedes(earlier):
                    self._delete_run(earlier)
                elif earlier.measured_routes & run.measured_routes:
                    self.execute("UPDATE runs SET fingerprint = '' WHERE id = ?", [earlier.id])
            if input_file.sha256 or is_replaced:
                update = "UPDATE images SET sha256 = ?, file_stat = ? WHERE id = ?"
                self.execute(update, [input_file.sha256, input_file.file_stat, image.id])
            suffixes = {suffix: self._choose_suffix(image, suffix, run.route) for suffix in files}
            values = [run.route, run.fingerprint, json.dumps(run.options), json.dumps(run.rows)]
            run_id = self.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                [image.id, *values, suffixes.get(RESULT_SUFFIX)],
            ).lastrowid
            for suffix in suffixes.values():
                key = os.fsencode(image.name + suffix)
                self.execute("REPLACE INTO output_files VALUES (?, ?)", [key, run_id])
            self.execute("UPDATE images SET summary = NULL WHERE id = ?", [image.id])
            self.mark_changed(image.name)
        for suffix, data in files.items():
            path = self.directory / (image.name + suffixes[suffix])
            with replace_atomically(path, self.directory) as temporary_path:
                temporary_path.write_bytes(data)

    def _select_images(self, clause: str, *parameters: object) -> Iterator[InputFile]:
        rows = self.execute(f"{SELECT_IMAGES} {clause}", parameters).fetchall()
        for name, source, *fields in rows:
            yield InputFile(os.fsdecode(name), Path(os.fsdecode(source)), *fields)

    def _find_image(self, source: Path) -> InputFile | None:
        return next(self._select_images("WHERE source = ?", bytes(source)), None)

    def _follow_move(self, moved: InputFile) -> InputFile | None:
        """Give `moved` the image whose file it was, with its name, runs and decisions.

        It is recognised by its hash or, in a journal of 0.1.0, by its name, size and time.
        """
        unvisited = "AND source NOT IN visited"
        by_stat = f"WHERE sha256 IS NULL AND file_stat = ? {unvisited}"
        candidates = [
            *self._select_images(f"WHERE sha256 = ? {unvisited}", moved.sha256),
            *(
                image
                for image in self._select_images(by_stat, moved.file_stat or None)
                if image.source.name == moved.source.name
            ),
        ]
        for image in sorted(candidates, key=lambda image: image.name != moved.name):
            if not os.path.lexists(image.source):
                update = "UPDATE images SET source = ? WHERE id = ?"
                self.execute(update, [bytes(moved.source), image.id])
                self.mark_changed(image.name)
                return image._replace(source=moved.source)
        return None

    def _add_image(self, input_file: InputFile, suffixes: list[str]) -> InputFile:
        def is_free(name: str) -> bool:
            paths = [self.directory / (name + suffix) for suffix in (RESULT_SUFFIX, *suffixes)]
            is_taken = any(self._select_images("WHERE name = ?", os.fsencode(name)))
            return not is_taken and not any(map(os.path.lexists, paths))

        name = next(filter(is_free, generate_names(self.directory, input_file.name)))
        cursor = self.execute(
            "INSERT INTO images (source, name, sha256, file_stat) VALUES (?, ?, ?, ?)",
            [bytes(input_file.source), os.fsencode(name), input_file.sha256, input_file.file_stat],
        )
        return input_file._replace(name=name, id=cursor.lastrowid or 0)

    def _choose_suffix(self, image: InputFile, suffix: str, route: str) -> str:
        """Return a free suffix. A route takes over the files that `auto` named after it."""
        path = self.directory / (image.name + suffix)
        if suffix.startswith(f".{route}"):
            for run in self.list_runs(image):
                if path in self._list_files(run):
                    path.unlink(missing_ok=True)
        return next(
            candidate
            for candidate in generate_suffixes(suffix, route)
            if not os.path.lexists(self.directory / (image.name + candidate))
        )

    def _list_files(self, run: Run) -> list[Path]:
        paths = self.execute("SELECT path FROM output_files WHERE run_id = ?", [run.id])
        return [self.directory / os.fsdecode(path) for (path,) in paths]

    def _delete_run(self, run: Run) -> None:
        for path in filter(os.path.lexists, self._list_files(run)):
            path.unlink()
        self.execute("DELETE FROM output_files WHERE run_id = ?", [run.id])
        self.execute("DELETE FROM runs WHERE id = ?", [run.id])
