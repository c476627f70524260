"""Rewrites the tables in the background, so that a save does not wait for every row."""

import threading
import time

from orthoserve.batch.tables import TableCache, write_tables
from orthoserve.errors import Refusal
from orthoserve.review.store import DecisionStore

POLL_INTERVAL_S = 0.25
MAX_CPU_FRACTION = 0.02
"""The pause after a write keeps the thread under this fraction of a core."""


class TableWriter:
    def __init__(self, store: DecisionStore) -> None:
        self.store = store
        self.error: str | None = None
        """Why the tables are behind the decisions, if they are."""
        self._written_revision: int | None = None
        self._cache: TableCache = {}
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._write_until_stopped, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """End the thread, and write any change that it has not."""
        self._stopped.set()
        self._thread.join()
        self.write_if_changed()

    def write_if_changed(self) -> None:
        try:
            with self._lock, self.store.open_journal() as journal:
                revision = journal.get_revision()
                if revision != self._written_revision:
                    write_tables(journal, self._cache)
            self._written_revision, self.error = revision, None
        # A spreadsheet on Windows, for example, locks the table while it is open.
        except Refusal as refusal:
            self.error = f"Decisions are saved, but results.csv is behind. {refusal.detail}"

    def _write_until_stopped(self) -> None:
        # The first write formats every row, and would overstate the cost of the others.
        self.write_if_changed()
        pause_s = POLL_INTERVAL_S
        while not self._stopped.wait(pause_s):
            start = time.thread_time()
            self.write_if_changed()
            pause_s = max((time.thread_time() - start) / MAX_CPU_FRACTION, POLL_INTERVAL_S)
