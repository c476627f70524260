"""Gives every request an id, checks its API key, and records its log line and metrics."""

import hashlib
import hmac
import logging
import time
import uuid

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from orthoserve.admission import Admission
from orthoserve.api.problems import EXAMPLE_PROBLEMS, build_problem_response

log = logging.getLogger("orthoserve.requests")
PUBLIC_PATHS = frozenset({"/", "/healthz", "/readyz", "/docs", "/openapi.json"})
PUBLIC_PREFIXES = ("/page/", "/docs-assets/")
RESPONSE_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class RequestMiddleware:
    def __init__(self, app: ASGIApp, keys: list[str], admission: Admission) -> None:
        self.app, self.admission = app, admission
        self._digests = [_hash_key(key) for key in keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request_id, start_time, status = uuid.uuid4().hex, time.perf_counter(), 0
        scope.setdefault("state", {})

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(
                    RESPONSE_HEADERS | {"X-Request-ID": request_id}
                )
            await send(message)

        app = (
            self.app
            if self._is_authorised(scope)
            else build_problem_response(scope, 401, *EXAMPLE_PROBLEMS[401])
        )
        try:
            await app(scope, receive, send_with_headers)
        except Exception:
            log.exception("fault", extra={"fields": {"request_id": request_id}})
            if not status:
                detail = f"This is a fault in Orthoserve. The log has request {request_id}."
                await build_problem_response(scope, 500, "fault", detail)(
                    scope, receive, send_with_headers
                )
        if scope["method"] == "POST" or status >= 400:
            self._record_request(scope, request_id, status, time.perf_counter() - start_time)

    def _is_authorised(self, scope: Scope) -> bool:
        path = scope["path"]
        if not self._digests or path in PUBLIC_PATHS or path.startswith(PUBLIC_PREFIXES):
            return True
        scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
        # Digests have equal lengths and all are compared, so timing reveals nothing.
        matches = [hmac.compare_digest(_hash_key(key.strip()), digest) for digest in self._digests]
        return any(matches) and scheme.lower() == "bearer"

    def _record_request(self, scope: Scope, request_id: str, status: int, seconds: float) -> None:
        # The path and the query can hold patient data, so only the endpoint's name is used.
        endpoint = scope.get("route") if scope["method"] == "POST" else None
        route = getattr(endpoint, "name", None) or "none"
        self.admission.record_response(
            route, status, scope["state"].get("code"), seconds, request_id
        )


def _hash_key(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
