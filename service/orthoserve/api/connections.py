"""Limits on a connection with no request in progress, for which uvicorn has no timeout."""

import asyncio
from typing import Any, ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from orthoserve.admission import MIN_BYTES_PER_SECOND

MAX_IDLE_CONNECTIONS = 512
"""Half of the usual limit of 1,024 file descriptors."""
MAX_HEADER_BYTES = 1 << 16
READ_SIZE_BYTES = 1 << 20
"""Each chunk of an upload costs an iteration of the event loop. asyncio reads 256 KB."""


class BoundedProtocol(HttpToolsProtocol):
    """Closes a connection whose headers do not arrive, or whose response is not read."""

    _idle_timers: ClassVar[dict[BoundedProtocol, asyncio.TimerHandle]] = {}
    """The oldest first."""

    def __init__(self, idle_s: float, deadline_s: float, **uvicorn_options: Any) -> None:
        super().__init__(**uvicorn_options)
        self._idle_s, self._deadline_s = idle_s, deadline_s
        self._header_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.max_size = READ_SIZE_BYTES  # type: ignore[attr-defined]
        self._start_idle_timer()
        if len(self._idle_timers) > MAX_IDLE_CONNECTIONS:
            idle = (other for other in self._idle_timers if not other._count_unsent_bytes())
            next(idle)._abort_connection()

    def data_received(self, data: bytes | memoryview) -> None:
        self._header_bytes += len(data)
        super().data_received(data)
        if self in self._idle_timers and self._header_bytes > MAX_HEADER_BYTES:
            self._abort_connection()

    def on_headers_complete(self) -> None:
        self._stop_idle_timer()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        if not self.cycle.body and not self.cycle.response_complete:
            # uvicorn would copy each chunk into a bytearray and out again; bytes are passed on.
            self.cycle.body, body = body, b""  # type: ignore[assignment]
        super().on_body(body)

    def on_response_complete(self) -> None:
        if not self.pipeline:
            self._start_idle_timer()
        super().on_response_complete()

    def connection_lost(self, error: Exception | None) -> None:
        self._stop_idle_timer()
        super().connection_lost(error)

    def shutdown(self) -> None:
        super().shutdown()
        if self in self._idle_timers and self.scheme == "https":
            # An idle client never replies to close_notify, and asyncio would wait 30 s for it.
            self.loop.call_later(self._idle_s, self._abort_connection)

    def _start_idle_timer(self) -> None:
        self._header_bytes = 0
        self._schedule_check(self._deadline_s)

    def _schedule_check(self, remaining_s: float) -> None:
        self._stop_idle_timer()
        self._idle_timers[self] = self.loop.call_later(
            self._idle_s,
            self._check_progress,
            self._count_unsent_bytes(),
            remaining_s - self._idle_s,
        )

    def _check_progress(self, unsent_before: int, remaining_s: float) -> None:
        sent_bytes = unsent_before - self._count_unsent_bytes()
        is_reading = sent_bytes >= min(MIN_BYTES_PER_SECOND * self._idle_s, unsent_before) > 0
        if is_reading and remaining_s > 0:
            self._schedule_check(remaining_s)
        elif self.cycle and self.scheme == "https":
            # TLS hides the unsent byte count, and has its own shutdown timeout.
            self.transport.close()
        else:
            self._abort_connection()

    def _stop_idle_timer(self) -> None:
        if timer := self._idle_timers.pop(self, None):
            timer.cancel()

    def _count_unsent_bytes(self) -> int:
        return self.transport.get_write_buffer_size()

    def _abort_connection(self) -> None:
        self._stop_idle_timer()
        self.transport.abort()
