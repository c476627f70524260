"""Exchanges with a peer, each under one timeout and on the peer's own threads."""

import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

THREADS_PER_PEER = 4


class PeerError(Exception):
    """An exchange failed, and repeating it may succeed. The message holds no patient data."""


def shut_down_socket(connection: socket.socket) -> None:
    """Wake the thread that is blocked on `connection`.

    `SSLSocket.shutdown` is not thread-safe, so the base class's method is called.
    """
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


class Attempt:
    """One exchange, which another thread can abort.

    A socket's timeout restarts with each byte, so it cannot bound a slow response.
    """

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s, self._deadline = timeout_s, time.monotonic() + timeout_s
        self._lock = threading.Lock()
        self._connection: socket.socket | None = None
        self._is_aborted = False

    def get_remaining_seconds(self) -> float:
        """Return the time until the deadline. Raises `PeerError` when none is left."""
        remaining_s = self._deadline - time.monotonic()
        if remaining_s <= 0 or self._is_aborted:
            raise self.make_timeout_error()
        return remaining_s

    def make_timeout_error(self) -> PeerError:
        return PeerError(f"no response within {self._timeout_s:.3g} s")

    def attach_socket(self, connection: socket.socket | None) -> None:
        """Make `abort` shut down `connection`. None detaches the previous one."""
        with self._lock:
            self._connection = connection
        if self._is_aborted:
            self.abort()

    def abort(self) -> None:
        with self._lock:
            self._is_aborted = True
            if self._connection:
                shut_down_socket(self._connection)


class AttemptRunner:
    """The threads that talk to one peer, so that a peer that hangs blocks no other.

    After a timeout, one attempt at a time is let through until the peer responds again. The others
    fail at once, and so do not hold their slots in the request queue.
    """

    def __init__(self, name: str) -> None:
        self._executor = ThreadPoolExecutor(THREADS_PER_PEER, name)
        self._lock = threading.Lock()
        self._active_count, self._is_unresponsive = 0, False

    def run_attempt[T](self, exchange: Callable[[Attempt], T], timeout_s: float) -> T:
        """Return the result of `exchange`. Raises `PeerError` after `timeout_s`."""
        with self._lock:
            if self._is_unresponsive and self._active_count:
                raise PeerError("no response to the previous request")
            self._active_count += 1
        attempt, is_done = Attempt(timeout_s), False
        try:
            job = self._executor.submit(exchange, attempt)
            if is_done := bool(wait([job], timeout_s).done):
                return job.result()
            job.cancel()
            attempt.abort()
            raise attempt.make_timeout_error()
        finally:
            # An error's traceback holds this frame, so `job` would put the image in a cycle.
            job = None  # type: ignore[assignment]
            with self._lock:
                self._active_count -= 1
                self._is_unresponsive = not is_done

    def close(self) -> None:
        self._executor.shutdown()
