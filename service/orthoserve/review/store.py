"""Loads and saves a reader's document. Neither costs more as the batch grows."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field

from orthoserve.analyses.registry import find_analysis
from orthoserve.batch.decision_index import (
    IndexedDecision,
    find_changed_files,
    index_file,
    is_damaged,
    is_outdated,
    list_decisions,
)
from orthoserve.batch.decisions import Decision, get_decision_path, save_decision
from orthoserve.batch.file_names import JOURNAL_FILE_NAME, format_file_stat
from orthoserve.batch.journal import InputFile, Journal
from orthoserve.errors import Refusal, SetupError, Unreadable
from orthoserve.review.documents import (
    Document,
    apply_decisions,
    differs_from_batch,
    read_batch_document,
)
from orthoserve.review.undo_history import UndoHistory


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class StorageError(Refusal):
    status = 507


class OpenedImage(BaseModel):
    current: Document
    past: list[Document] = Field(description="The steps that can be undone, oldest first.")
    initial: Document = Field(description="The batch's own results.")
    revision: str = Field(description="Identifies the reader's decisions; a save quotes it.")
    is_outdated: bool = Field(description="A result has yet to be saved with these options.")


class DecisionStore:
    def __init__(self, directory: Path) -> None:
        if not (directory / JOURNAL_FILE_NAME).is_file():
            raise SetupError(f"{directory} is not the --out directory of `orthoserve analyse`.")
        self.directory = directory.resolve()

    @contextmanager
    def open_journal(self) -> Iterator[Journal]:
        """Yield a connection for this thread. An error in the directory becomes a `Refusal`."""
        try:
            with Journal(self.directory) as journal:
                yield journal
        except SetupError as error:
            detail = str(error).encode(errors="backslashreplace").decode()
            raise Conflict("damaged_batch", detail) from None
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise StorageError("not_saved", f"The results directory failed: {cause}.") from None

    def read_image_bytes(self, image_id: int) -> bytes:
        """Return the image's file, if it is still the very one that the batch read."""
        with self.open_journal() as journal:
            image = _get_image(journal, image_id)
        if image.source.is_file():
            file_stat = format_file_stat(image.source)
            if file_stat.split()[:1] == image.file_stat.split()[:1]:
                data = image.source.read_bytes()
                sha256 = hashlib.sha256(data).hexdigest()
                if image.has_same_content(image._replace(sha256=sha256, file_stat=file_stat)):
                    return data
        detail = "This image was moved or changed after the batch ran. Run the batch again."
        raise Conflict("image_changed", detail)

    def open_image(self, image_id: int, reader: str) -> OpenedImage:
        """Return the image with the decisions of `reader` alone, who thus reads independently."""
        with self.open_journal() as journal, journal.begin_transaction():
            image = _get_image(journal, image_id)
            decisions = _list_reader_decisions(journal, image, reader)
            initial = read_batch_document(journal, image)
            current, revision = apply_decisions(initial, decisions), _get_revision(image, decisions)
            history, past = UndoHistory(journal, image, reader), []
            if history.find_editor(revision) is not None:
                *past, last = history.list_documents()
                current = current.model_copy(update={"number": last.number})
                # Options for an image that is still refused are in no decision file.
                if not current.results:
                    current = last
        return OpenedImage(
            current=current,
            past=past,
            initial=initial,
            revision=revision,
            is_outdated=any(
                is_outdated(result.options, decisions)
                for result, key in zip(initial.results, initial.result_keys, strict=True)
                if not any(decision.replaces(key) for decision in decisions)
            ),
        )

    def save_document(
        self, image_id: int, reader: str, document: Document, base_revision: str, editor: str
    ) -> None:
        """Make the decision files of `reader` match `document`.

        `editor` identifies one opening of the image, at `base_revision`. Raises `Conflict` if
        another editor has saved since.
        """
        with self.open_journal() as journal, journal.begin_transaction():
            image = _get_image(journal, image_id)
            _check_results(document, image)
            decisions = _list_reader_decisions(journal, image, reader)
            history, revision = UndoHistory(journal, image, reader), _get_revision(image, decisions)
            last_editor = history.find_editor(revision)
            if decisions and revision != base_revision and last_editor != editor:
                detail = "This image was saved from another window, so this change was not."
                raise Conflict("stale_decision", detail)
            initial = read_batch_document(journal, image)
            if last_editor is None:
                history.clear()
                history.add_step(apply_decisions(initial, decisions), "", "")
            paths = [
                _write_decision(journal, decision)
                for decision in _build_decisions(document, initial, image, reader)
            ]
            for obsolete in {decision.path for decision in decisions} - set(paths):
                obsolete.unlink(missing_ok=True)
                index_file(journal, obsolete)
            saved = _list_reader_decisions(journal, image, reader)
            history.add_step(document, editor, _get_revision(image, saved))


def _get_image(journal: Journal, image_id: int) -> InputFile:
    if image := journal.get_image(image_id):
        return image
    raise NotFound("not_found", f"The batch has no image with the id {image_id}.")


def _list_reader_decisions(
    journal: Journal, image: InputFile, reader: str
) -> list[IndexedDecision]:
    """Return the decisions of `reader` on `image`, after checking the index against the files."""
    paths = [decision.path for decision in list_decisions(journal, image)]
    for path in find_changed_files(journal, paths):
        index_file(journal, path)
    return [decision for decision in list_decisions(journal, image) if decision.is_by(reader)]


def _get_revision(image: InputFile, decisions: list[IndexedDecision]) -> str:
    times = [decision.decided_at.isoformat() for decision in decisions]
    return hashlib.sha256(repr((image.sha256, times)).encode()).hexdigest()


def _check_results(document: Document, image: InputFile) -> None:
    for result in document.results:
        find_analysis(result.analysis)
        if image.sha256 not in (None, result.image.sha256):
            raise Conflict("stale_decision", "The batch has since read another file of this name.")
    keys = document.result_keys
    parts = (None, "left", "right", "pane-1", "pane-2")
    if len(set(keys)) < len(keys) or any(part not in parts for _, part in keys):
        raise Unreadable("invalid_request", "Two results are of one route, pane and side.")


def _build_decisions(
    document: Document, batch_document: Document, image: InputFile, reader: str
) -> Iterator[Decision]:
    keys, decided_at = document.result_keys, datetime.now(UTC)
    removed_results = [key for key in batch_document.result_keys if key not in keys]
    for result, key in zip(document.results, keys, strict=True):
        if removed_results or differs_from_batch(result, key, batch_document):
            yield Decision(
                **dict(result) | {"reader": reader},
                file=image.name,
                film=str(image.source),
                part=key[1],
                removed_results=removed_results,
                decided_at=decided_at,
            )


def _write_decision(journal: Journal, decision: Decision) -> Path:
    """Save and index `decision`. A damaged file at its path is set aside, not overwritten."""
    path = get_decision_path(journal.directory, decision)
    if is_damaged(journal, path) and path.exists():
        path.replace(path.with_suffix(".damaged"))
    index_file(journal, save_decision(journal.directory, decision))
    return path
