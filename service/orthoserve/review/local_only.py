"""Rejects requests from other origins, and from host names that are rebound to loopback."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from orthoserve.api.problems import build_problem_response

LOOPBACK = "127.0.0.1"


class LocalOnlyMiddleware:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self._hosts = {f"{name}:{port}" for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] == "http" and not self._is_same_origin(Headers(scope=scope)):
            scope.setdefault("state", {})
            detail = "A review serves only its own page, at the address that it printed."
            app = build_problem_response(scope, 403, "other_site", detail)
        await app(scope, receive, send)

    def _is_same_origin(self, headers: Headers) -> bool:
        host = headers.get("host")
        return host in self._hosts and headers.get("origin") in (None, f"http://{host}")
