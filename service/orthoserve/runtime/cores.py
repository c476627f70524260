"""Chooses a forward pass's thread count: several only while no other request needs the cores."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from orthoserve.runtime.hardware import count_usable_cores

_CORES = count_usable_cores()
_active_threads: list[int] = []
"""The threads that are processing an image."""


@contextmanager
def track_active_thread() -> Iterator[None]:
    _active_threads.append(threading.get_ident())
    try:
        yield
    finally:
        _active_threads.remove(threading.get_ident())


def choose_thread_count(max_threads: int) -> int:
    """Return `max_threads` if every active thread can have that many cores, else 1."""
    return max_threads if max(len(set(_active_threads)), 1) * max_threads <= _CORES else 1
