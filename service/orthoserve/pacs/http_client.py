"""HTTP requests below one configured base URL. No proxy is used, and no redirect is followed."""

import base64
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from pydantic import AnyHttpUrl, SecretStr

from orthoserve.options import MEGABYTE
from orthoserve.pacs import tls
from orthoserve.pacs.attempt import Attempt, PeerError

MAX_RESPONSE_MB = 16
SizeCheck = Callable[[int], None]


class HttpResponse(NamedTuple):
    status: int
    content_type: str
    body: bytes


def _check_response_size(size: int) -> None:
    if size > MAX_RESPONSE_MB * MEGABYTE:
        raise PeerError(f"the response is larger than {MAX_RESPONSE_MB} MB")


class HttpClient:
    def __init__(
        self, url: AnyHttpUrl, authorization: SecretStr | None, authority: Path | None
    ) -> None:
        """Without `authorization`, a user name and password in `url` are sent as Basic."""
        self._url = url
        self._tls = tls.create_client_context(authority) if url.scheme == "https" else None
        self._headers = {}
        if authorization:
            self._headers["Authorization"] = authorization.get_secret_value().strip()
        elif url.username:
            credentials = unquote(f"{url.username}:{url.password or ''}").encode()
            self._headers["Authorization"] = f"Basic {base64.b64encode(credentials).decode()}"

    def send_request(
        self,
        attempt: Attempt,
        path: str,
        headers: dict[str, str],
        body: bytes | None = None,
        check_size: SizeCheck = _check_response_size,
    ) -> HttpResponse:
        """POST `body` to `path` below the base URL, or GET `path` if there is no body.

        `check_size` receives the byte count as the response arrives, and raises to stop it.
        Raises `PeerError` unless a complete response arrives.
        """
        host, port = str(self._url.host).strip("[]"), self._url.port
        timeout_s = attempt.get_remaining_seconds()
        connection = (
            HTTPSConnection(host, port, timeout=timeout_s, context=self._tls)
            if self._tls
            else HTTPConnection(host, port, timeout=timeout_s)
        )
        base_path = (self._url.path or "").rstrip("/")
        target = f"{base_path}/{path}" if path else base_path or "/"
        try:
            with closing(connection):
                connection.connect()
                attempt.attach_socket(connection.sock)
                # A server may refuse a request and close the connection before reading it all.
                with suppress(BrokenPipeError, ConnectionResetError):
                    method = "GET" if body is None else "POST"
                    connection.request(method, target, body, self._headers | headers)
                with connection.getresponse() as response:
                    content_type = response.getheader("Content-Type", "")
                    content = _read_body(response, check_size)
        except (OSError, HTTPException) as error:
            raise PeerError(tls.describe_connection_error(error)) from None
        # An abort looks like the end of a body that has no Content-Length.
        attempt.get_remaining_seconds()
        return HttpResponse(response.status, content_type, content)


def _read_body(response: HTTPResponse, check_size: SizeCheck) -> bytes:
    check_size(response.length or 0)
    chunks, size = [], 0
    while chunk := response.read(MEGABYTE):
        chunks.append(chunk)
        check_size(size := size + len(chunk))
    if response.length:
        raise PeerError(f"the response ends {response.length} bytes before its Content-Length")
    return b"".join(chunks)
