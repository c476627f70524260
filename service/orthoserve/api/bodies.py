"""Request bodies, raw or multipart, in memory only; and multipart responses."""

import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from fastapi import Response
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from orthoserve.errors import TooLarge, Unreadable
from orthoserve.options import MEGABYTE
from orthoserve.pipeline import parse_corrections
from orthoserve.result import Corrections

DICOM_PARTS = 'multipart/related; type="application/dicom"'
MAX_PARTS = 1000
MAX_PREAMBLE = 4096
MAX_JSON_MB = 32
"""A whole result, with its largest overlay."""
FIELD_NAME = re.compile(rb'[; ]name="?(\w+)')


class Body:
    """A body that is received in chunks. In a form only the named fields count."""

    def __init__(self, content_type: str, stated_size: int) -> None:
        media_type, parameters = parse_options_header(content_type)
        self._is_form = media_type.lower() == b"multipart/form-data"
        # numpy asks for huge pages, so filling this is far quicker than growing a bytearray.
        self._data, self._filled = np.empty(stated_size, np.uint8), 0
        self._parts: list[tuple[bytearray, int]] = []
        """Each part's headers, and where its data starts."""
        self._parser: MultipartParser | None = None
        self._complete = not media_type.lower().startswith(b"multipart/")
        if self._complete:
            self._begin_part()
            return
        boundary = parameters.get(b"boundary")
        if not boundary:
            raise Unreadable("bad_multipart", "The multipart Content-Type names no boundary.")
        self._opening, self._preamble = b"--" + boundary, b""
        with _refuse_malformed_body():
            self._parser = MultipartParser(
                boundary,
                {
                    "on_part_begin": self._begin_part,
                    "on_header_value": lambda data, start, end: self._parts[-1][0].extend(
                        data[start:end]
                    ),
                    "on_header_end": lambda: self._parts[-1][0].extend(b"\n"),
                    "on_part_data": self._append_data,
                    "on_end": lambda: setattr(self, "_complete", True),
                },
            )

    def _begin_part(self) -> None:
        if len(self._parts) == MAX_PARTS:
            raise TooLarge("too_many_parts", f"The body has more than {MAX_PARTS} parts.")
        self._parts.append((bytearray(), self._filled))

    def _append_data(self, data: bytes, start: int = 0, end: int | None = None) -> None:
        chunk = memoryview(data)[start:end]
        first, self._filled = self._filled, self._filled + len(chunk)
        if self._filled > len(self._data):
            # A chunked body states no size.
            previous, self._data = self._data[:first], np.empty(2 * self._filled, np.uint8)
            self._data[:first] = previous
        self._data.data[first : self._filled] = chunk

    def feed(self, chunk: bytes) -> None:
        if not self._parser:
            self._append_data(chunk)
            return
        if self._opening:
            # MIME allows text before the first boundary, and the parser does not.
            self._preamble += chunk
            start = self._preamble.find(self._opening)
            if start < 0 and len(self._preamble) > MAX_PREAMBLE:
                raise Unreadable("bad_multipart", "The body does not start with its boundary.")
            if start < 0:
                return
            chunk, self._opening, self._preamble = self._preamble[start:], b"", b""
        with _refuse_malformed_body():
            self._parser.write(chunk)

    def get_files(self, field: str = "file") -> list[memoryview]:
        ends = [*(start for _, start in self._parts[1:]), self._filled]
        files = [
            self._data.data[start:end]
            for (headers, start), end in zip(self._parts, ends, strict=False)
            if not self._is_form or _parse_field_name(headers) == field
        ]
        if not files:
            expected = f"field named `{field}`" if self._is_form else "part"
            raise Unreadable("no_part", f"The multipart body has no {expected}.")
        if not self._complete:
            raise Unreadable("truncated", "The multipart body ends before its closing boundary.")
        return files

    def get_file_and_corrections(self) -> tuple[memoryview, Corrections]:
        if not self._is_form:
            raise Unreadable("no_part", "Send a form with the fields `file` and `marks`.")
        file_bytes, (marks, *more) = self.get_file(), self.get_files("marks")
        if more:
            raise Unreadable("several_parts", "Send the field `marks` once.")
        return file_bytes, parse_corrections(parse_json(marks))

    def get_file(self) -> memoryview:
        first, *more = self.get_files()
        if more:
            raise Unreadable("several_parts", f"Send one image a request, not {len(more) + 1}.")
        return first


def parse_json(data: memoryview) -> object:
    if len(data) > MAX_JSON_MB * MEGABYTE:
        raise TooLarge("body_too_large", f"The JSON is larger than {MAX_JSON_MB} MB.")
    try:
        return json.loads(bytes(data))
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Unreadable("invalid_request", f"The marks are not valid JSON{where}.") from None


def _parse_field_name(headers: bytearray) -> str | None:
    match = FIELD_NAME.search(headers)
    return match[1].decode() if match else None


@contextmanager
def _refuse_malformed_body() -> Iterator[None]:
    try:
        yield
    except FormParserError:
        raise Unreadable("bad_multipart", "The multipart body is malformed.") from None


def create_dicom_response(objects: list[bytes]) -> Response:
    boundary = uuid.uuid4().hex
    opening = f"--{boundary}\r\nContent-Type: application/dicom\r\n\r\n".encode()
    body = b"".join(opening + data + b"\r\n" for data in objects) + f"--{boundary}--\r\n".encode()
    return Response(body, media_type=f"{DICOM_PARTS}; boundary={boundary}")
