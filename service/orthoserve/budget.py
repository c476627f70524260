"""The current request's deadline and memory limit, as a context variable."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Budget:
    """No limits, as for batches and Python callers. The server's requests override them."""

    def check_deadline(self) -> None:
        """Raise `DeadlineExceeded` if the request has timed out or its client has gone."""

    def get_remaining_seconds(self) -> float:
        return math.inf

    def reserve_memory(self, size: int) -> None:
        """Block until `size` more bytes can be reserved for the current image."""

    def release_memory(self) -> None:
        """Release the current image's reservation."""


_UNLIMITED = Budget()
_current = ContextVar("budget", default=_UNLIMITED)


def get_current() -> Budget:
    return _current.get()


def check_deadline() -> None:
    get_current().check_deadline()


@contextmanager
def use_budget(budget: Budget) -> Iterator[None]:
    token = _current.set(budget)
    try:
        yield
    finally:
        _current.reset(token)
