"""The one queue in front of the analysis threads, for HTTP and DICOM networking alike.

It bounds the requests, the bytes received for them and the memory that their pixels decode to.
Any thread may use it.
"""

import logging
import os
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Self

from orthoserve import allocator, budget
from orthoserve.dicom.image_file import check_size
from orthoserve.errors import DeadlineExceeded, TooLarge, TooSlow, Unavailable
from orthoserve.metrics import Metrics, classify_status
from orthoserve.options import MEGABYTE
from orthoserve.settings import Settings

log = logging.getLogger("orthoserve.requests")
MIN_BYTES_PER_SECOND = 4096
LARGE_IMAGE_BYTES = 200 * MEGABYTE
"""Memory that smaller images free is retained, which is quicker than reallocating it."""


class Admission:
    def __init__(self, settings: Settings, metrics: Metrics, threads: int) -> None:
        self.settings, self.metrics = settings, metrics
        self.executor = ThreadPoolExecutor(threads, "analysis", _lower_thread_priority)
        self.changed = threading.Condition()
        """Guards the attributes below, and the byte counts of every context."""
        self.contexts: set[RequestContext] = set()
        self.waiting_for_memory: deque[RequestContext] = deque()

    def admit_request(self, route: str) -> RequestContext:
        """Take a queue slot for `route` and start its deadline. Raises `Unavailable` if full."""
        with self.changed:
            if len(self.contexts) >= self.settings.queue_requests:
                raise _make_busy_error()
            context = RequestContext(self, route)
            self.contexts.add(context)
            self.update_gauges()
        return context

    def update_gauges(self) -> None:
        self.metrics.queue_requests.set(len(self.contexts))
        self.metrics.queue_bytes.set(sum(context.buffered_bytes for context in self.contexts))

    def record_response(
        self, route: str, status: int, code: str | None, seconds: float, request_id: str = ""
    ) -> None:
        """Count and log a response with the HTTP `status` and, if it is a refusal, its `code`."""
        self.metrics.requests.labels(route, classify_status(status)).inc()
        if code:
            self.metrics.refusals.labels(route, code).inc()
        else:
            self.metrics.seconds.labels(route).observe(seconds)
        fields = {
            "request_id": request_id or uuid.uuid4().hex,
            "route": route,
            "status": status,
            "code": code,
            "ms": round(1000 * seconds, 1),
        }
        log.info("request", extra={"fields": fields})

    def close(self) -> None:
        self.executor.shutdown()


class RequestContext(budget.Budget):
    """One request's queue slot, deadline and memory. Close it once the response is ready."""

    def __init__(self, admission: Admission, route: str) -> None:
        self._admission, self._settings, self.route = admission, admission.settings, route
        self._deadline = time.monotonic() + self._settings.deadline_s
        self._jobs: set[Future[Any]] = set()
        self._closed = False
        self._rate_checked_at, self._rate_checked_size = time.monotonic(), 0
        self.buffered_bytes = 0
        """The memory that the received body occupies."""
        self.reserved_bytes = 0
        """The memory reserved for decoding the current image."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check_declared_size(self, size: int) -> None:
        """Refuse a body of `size` bytes that would not fit now. Nothing is reserved for it yet."""
        check_size(size, self._settings)
        with self._admission.changed:
            self._check_capacity(size)

    def record_received_bytes(self, size: int, copies: int = 1) -> None:
        """Record that `size` bytes have arrived, and occupy `copies` times as much memory."""
        check_size(size, self._settings)
        self._check_transfer_rate(size)
        with self._admission.changed:
            self._check_capacity(size * copies)
            self.buffered_bytes = size * copies
            self._admission.update_gauges()

    def _check_capacity(self, size: int) -> None:
        other_bytes = sum(
            context.buffered_bytes for context in self._admission.contexts if context is not self
        )
        # A lone request always fits, or it would be told to retry for ever.
        if other_bytes and other_bytes + size > self._settings.queue_mb * MEGABYTE:
            raise _make_busy_error()

    def _check_transfer_rate(self, size: int) -> None:
        seconds = time.monotonic() - self._rate_checked_at
        if seconds < self._settings.client_idle_s:
            return
        if size - self._rate_checked_size < MIN_BYTES_PER_SECOND * seconds:
            detail = f"The body arrives at under {MIN_BYTES_PER_SECOND} bytes a second."
            raise TooSlow("client_too_slow", detail)
        self._rate_checked_at, self._rate_checked_size = time.monotonic(), size

    def run_job[T](self, work: Callable[[], T]) -> T:
        """Run `work` on an analysis thread and return its result, or raise at the deadline."""
        job = self.submit_job(work)
        try:
            if not wait([job], self.get_remaining_seconds()).done or job.cancelled():
                raise self.make_deadline_error()
            return job.result()
        finally:
            # An error's traceback holds this frame, so `job` would put the image in a cycle.
            del job

    def submit_job[T](self, work: Callable[[], T]) -> Future[T]:
        submitted_at = time.perf_counter()

        def run_with_budget() -> T:
            stage = self._admission.metrics.stages.labels(self.route, "queue")
            stage.observe(time.perf_counter() - submitted_at)
            self.check_deadline()
            try:
                with budget.use_budget(self):
                    return work()
            finally:
                self.release_memory()

        self.check_deadline()
        return self.track_job(self._admission.executor.submit(run_with_budget))

    def track_job[T](self, job: Future[T]) -> Future[T]:
        """Keep the queue slot until `job` ends, since a running thread cannot be stopped."""
        with self._admission.changed:
            self._jobs.add(job)
        job.add_done_callback(self._remove_job)
        return job

    def close(self) -> None:
        """Abandon the request. Running work stops at its next frame or instance."""
        with self._admission.changed:
            self._closed = True
            jobs = list(self._jobs)
            self._admission.changed.notify_all()
        for job in jobs:
            job.cancel()
        self._remove_job(None)

    def _remove_job(self, job: Future[Any] | None) -> None:
        with self._admission.changed:
            self._jobs.discard(job)
            if self._closed and not self._jobs:
                self._admission.contexts.discard(self)
                self._admission.update_gauges()

    def get_remaining_seconds(self) -> float:
        return 0 if self._closed else max(self._deadline - time.monotonic(), 0)

    def check_deadline(self) -> None:
        if not self.get_remaining_seconds():
            raise self.make_deadline_error()

    def make_deadline_error(self) -> DeadlineExceeded:
        detail = f"The request was not answered within {self._settings.deadline_s:g} s."
        return DeadlineExceeded("deadline", detail)

    def reserve_memory(self, size: int) -> None:
        """Wait until `size` more bytes are available. FIFO, so that large images do not starve."""
        admission, max_bytes = self._admission, self._settings.decoded_mb * MEGABYTE
        if self.reserved_bytes + size > max_bytes:
            detail = f"The image needs more than {self._settings.decoded_mb} MB to decode."
            raise TooLarge("decodes_too_large", detail)
        with admission.changed:
            waiters = admission.waiting_for_memory
            # A request that holds memory goes first, since the others may be waiting for it.
            waiters.insert(0 if self.reserved_bytes else len(waiters), self)
            try:
                while waiters[0] is not self or size > max_bytes - _sum_reserved_bytes(
                    admission.contexts
                ):
                    self.check_deadline()
                    if waiters[0] is self and size > max_bytes - _sum_reserved_bytes(waiters):
                        # Deadlock: the requests that hold the memory are waiting too.
                        raise _make_busy_error()
                    admission.changed.wait(self.get_remaining_seconds())
                self.reserved_bytes += size
            finally:
                waiters.remove(self)
                admission.changed.notify_all()
        if size > LARGE_IMAGE_BYTES:
            allocator.return_freed_memory()

    def release_memory(self) -> None:
        if self.reserved_bytes and self.reserved_bytes + self.buffered_bytes > LARGE_IMAGE_BYTES:
            allocator.return_freed_memory()
        with self._admission.changed:
            self.reserved_bytes = 0
            self._admission.changed.notify_all()


def _sum_reserved_bytes(contexts: set[RequestContext] | deque[RequestContext]) -> int:
    return sum(context.reserved_bytes for context in contexts)


def _make_busy_error() -> Unavailable:
    return Unavailable("busy", "The queue is full. Try again shortly.")


def _lower_thread_priority() -> None:
    """Let the event loop answer health checks under load. On Linux, niceness is per thread."""
    if sys.platform == "linux":
        os.nice(5)
