"""The latest report that a reader sent for each image, which tells a new send from a retry.

The history is in memory only. With several workers it lives in their parent process.
"""

import os
import threading
import time
import uuid
from collections import OrderedDict
from dataclasses import dataclass
from multiprocessing.managers import BaseManager
from typing import Any, NamedTuple

from orthoserve.outputs.dicom.objects import Revision

ADDRESS_VARIABLE = "_ORTHOSERVE_SEND_HISTORY"
MAX_IMAGES = 1000
RETRY_WINDOW_S = 600
"""After this long, repeating a send that succeeded is a new send. Another instance of the service
may have stored a different report in between."""


class StoredReport(NamedTuple):
    uid: str
    results: bytes
    """Compressed JSON, from which a later send of one route takes the other routes' results."""


@dataclass
class _Entry:
    stored: StoredReport | None = None
    digest: str | None = None
    """Of the content of the latest attempt, as are the fields below."""
    revision: Revision | None = None
    stored_at: float | None = None


class SendHistory:
    """Thread-safe. Each method's `image_uid` is the source's SOP Instance UID."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: OrderedDict[str, _Entry] = OrderedDict()

    def get_stored_report(self, image_uid: str) -> StoredReport | None:
        with self._lock:
            return self._entries.get(image_uid, _Entry()).stored

    def begin_send(
        self, image_uid: str, digest: str, replaces: tuple[str, ...], send_id: str | None
    ) -> Revision:
        """Return the latest attempt's revision if this is its retry, and otherwise a new one.

        A retry has the same `digest`, and the same `send_id` if the client gives one.
        """
        with self._lock:
            entry = self._entries.setdefault(image_uid, _Entry())
            self._entries.move_to_end(image_uid)
            if len(self._entries) > MAX_IMAGES:
                self._entries.popitem(last=False)
            is_recent = not entry.stored_at or time.monotonic() - entry.stored_at < RETRY_WINDOW_S
            if entry.revision and entry.digest == digest:
                is_retry = send_id == entry.revision.send_id if send_id else is_recent
                if is_retry:
                    return entry.revision
            entry.digest, entry.stored_at = digest, None
            entry.revision = Revision(send_id or uuid.uuid4().hex, replaces)
            return entry.revision

    def finish_send(self, image_uid: str, revision: Revision, report: StoredReport) -> None:
        """Record that `report` is stored, unless a later send has begun."""
        with self._lock:
            entry = self._entries.get(image_uid)
            if entry and entry.revision == revision:
                entry.stored, entry.stored_at = report, time.monotonic()


class _HistoryManager(BaseManager):
    get_history: Any


def share_history() -> None:
    """Serve one history to the child processes, which inherit the key that admits them."""
    history = SendHistory()
    _HistoryManager.register("get_history", lambda: history)
    server = _HistoryManager().get_server()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ[ADDRESS_VARIABLE] = str(server.address)


def open_history() -> SendHistory:
    """Return a proxy of the parent process's history if it shares one, or else a new history."""
    if ADDRESS_VARIABLE not in os.environ:
        return SendHistory()
    _HistoryManager.register("get_history")
    manager = _HistoryManager(os.environ[ADDRESS_VARIABLE])
    manager.connect()
    return manager.get_history()
