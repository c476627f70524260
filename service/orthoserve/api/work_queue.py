"""Admits an HTTP request, reads its body and runs its work, all under one deadline."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from fastapi import Request
from starlette.requests import ClientDisconnect

from orthoserve.admission import Admission, RequestContext
from orthoserve.api.bodies import Body
from orthoserve.errors import TooLarge, TooSlow
from orthoserve.options import MEGABYTE

RESPONSE_GRACE_S = 5
"""Coordinated work stops itself at the deadline, and then has this long to report its progress."""


class WorkQueue:
    def __init__(self, admission: Admission) -> None:
        self.admission = admission
        self._coordinators = ThreadPoolExecutor(admission.settings.queue_requests, "request")

    async def serve_request[T](
        self, request: Request, work: Callable[[Body], T], max_body_mb: int | None = None
    ) -> T:
        """Run `work` on an analysis thread, with a body of at most `max_body_mb` if given."""
        return await self._handle_request(
            request, lambda context, body: context.submit_job(partial(work, body)), max_body_mb
        )

    async def coordinate_request[T](
        self, request: Request, work: Callable[[RequestContext, Body], T]
    ) -> T:
        """As `serve_request`, for `work` that waits for a peer. It runs on a thread of its own,
        and passes each computation to `RequestContext.run_job`."""
        return await self._handle_request(
            request,
            lambda context, body: context.track_job(self._coordinators.submit(work, context, body)),
            grace_s=RESPONSE_GRACE_S,
        )

    async def _handle_request[T](
        self,
        request: Request,
        start_job: Callable[[RequestContext, Body], Future[T]],
        max_body_mb: int | None = None,
        grace_s: float = 0,
    ) -> T:
        with self.admission.admit_request(request.scope["route"].name) as context:
            try:
                async with asyncio.timeout(context.get_remaining_seconds()):
                    body = await self._read_body(request, context, max_body_mb)
                async with asyncio.timeout(context.get_remaining_seconds() + grace_s):
                    return await _wait_unless_disconnected(
                        request, asyncio.wrap_future(start_job(context, body))
                    )
            except TimeoutError:
                raise context.make_deadline_error() from None

    async def _read_body(
        self, request: Request, context: RequestContext, max_body_mb: int | None
    ) -> Body:
        def check_size(size: int) -> None:
            if max_body_mb and size > max_body_mb * MEGABYTE:
                raise TooLarge("body_too_large", f"The body is larger than {max_body_mb} MB.")

        declared_size = int(request.headers.get("content-length", 0))
        check_size(declared_size)
        context.check_declared_size(declared_size)
        body = Body(request.headers.get("content-type", ""), declared_size)
        chunks, size, idle_s = request.stream(), 0, self.admission.settings.client_idle_s
        while True:
            try:
                async with asyncio.timeout(idle_s):
                    chunk = await anext(chunks, None)
            except TimeoutError:
                detail = f"No part of the body arrived for {idle_s:g} s."
                raise TooSlow("client_too_slow", detail) from None
            if chunk is None:
                return body
            size += len(chunk)
            check_size(size)
            # A body of no declared size is copied each time that it outgrows its buffer.
            context.record_received_bytes(size, copies=1 if declared_size else 2)
            body.feed(chunk)

    def close(self) -> None:
        self._coordinators.shutdown()


async def _wait_unless_disconnected[T](request: Request, job: asyncio.Future[T]) -> T:
    disconnect: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([job, disconnect], return_when=asyncio.FIRST_COMPLETED)
        if not job.done():
            raise ClientDisconnect
        return job.result()
    finally:
        disconnect.cancel()
        job.cancel()
        del job
