"""Drains the unread body of a request that has been refused.

Closing at once can lose the response for a client that reads only after sending. Draining every
body would starve the event loop under overload, so they are drained one at a time, with a timeout.
"""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOCK_TIMEOUT_S = 1
DRAIN_TIMEOUT_S = 5


class BodyDrainMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._drain_lock = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        has_unread_body = (
            "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        )

        async def receive_and_track() -> Message:
            nonlocal has_unread_body
            message = await receive()
            has_unread_body = message.get("more_body", False)
            return message

        async def send_without_finishing(message: Message) -> None:
            if has_unread_body and message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Connection"] = "close"
            await send({**message, "more_body": True} if has_unread_body else message)

        await self.app(scope, receive_and_track, send_without_finishing)
        if has_unread_body:
            with suppress(TimeoutError):
                async with asyncio.timeout(LOCK_TIMEOUT_S) as timeout, self._drain_lock:
                    timeout.reschedule(asyncio.get_running_loop().time() + DRAIN_TIMEOUT_S)
                    while has_unread_body:
                        await receive_and_track()
            await send({"type": "http.response.body"})
