"""A reader's last steps on an image, kept in the journal so that undo outlasts the page."""

import zlib
from typing import NamedTuple

from orthoserve.batch.decisions import normalise_reader_name
from orthoserve.batch.journal import InputFile, Journal
from orthoserve.review.documents import Document

MAX_UNDO_STEPS = 20
WHERE_OWNER = "WHERE image_id = ? AND reader = ?"


class UndoHistory(NamedTuple):
    journal: Journal
    image: InputFile
    reader: str

    def find_editor(self, revision: str) -> str | None:
        """Return the editor that saved the last step, or None if that was not `revision`.

        Decision files that were changed in any other way thus invalidate the history.
        """
        query = f"SELECT editor, revision FROM undo_steps {WHERE_OWNER} ORDER BY number DESC"
        last = self.journal.execute(f"{query} LIMIT 1", self._owner).fetchone()
        return last[0] if last and last[1] == revision else None

    def list_documents(self) -> list[Document]:
        """Return the stored steps, oldest first."""
        query = f"SELECT document FROM undo_steps {WHERE_OWNER} ORDER BY number"
        rows = self.journal.execute(query, self._owner).fetchall()
        return [Document.model_validate_json(zlib.decompress(data)) for (data,) in rows]

    def add_step(self, document: Document, editor: str, revision: str) -> None:
        """Store `document` as the last step: those from its number on were undone."""
        self.journal.execute(
            f"DELETE FROM undo_steps {WHERE_OWNER} AND number NOT BETWEEN ? AND ?",
            [*self._owner, document.number - MAX_UNDO_STEPS, document.number - 1],
        )
        data = zlib.compress(document.model_dump_json().encode())
        self.journal.execute(
            "INSERT INTO undo_steps VALUES (?, ?, ?, ?, ?, ?)",
            [*self._owner, document.number, editor, revision, data],
        )

    def clear(self) -> None:
        self.journal.execute(f"DELETE FROM undo_steps {WHERE_OWNER}", self._owner)

    @property
    def _owner(self) -> tuple[int, str]:
        return self.image.id, normalise_reader_name(self.reader)
