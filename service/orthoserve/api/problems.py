"""Errors as `application/problem+json`."""

from collections.abc import MutableMapping
from http import HTTPStatus
from typing import Any

from fastapi import Response

from orthoserve.result import Problem

MEDIA_TYPE = "application/problem+json"
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
EXAMPLE_PROBLEMS = {
    400: ("not_an_image", "The file is not DICOM, PNG, JPEG or WebP."),
    401: ("no_key", "Send an API key as `Authorization: Bearer KEY`."),
    403: ("other_site", "Only this service's own page may send from a browser."),
    406: ("not_acceptable", "This endpoint gives application/json, text/plain."),
    408: ("client_too_slow", "No part of the body arrived for 10 s."),
    413: ("too_many_pixels", "60000 x 60000 pixels is over 100 megapixels."),
    415: ("no_pixels", "This DICOM object (Comprehensive SR Storage) holds no image."),
    422: ("wrong_anatomy", "No pelvis, child's hip, whole leg or infant hip can be made out."),
    502: ("store_refused", "The destination takes none of the results."),
    503: ("busy", "The queue is full. Try again shortly."),
    504: ("deadline", "The request was not answered within 60 s."),
}


def _build_problem(status: int, code: str, detail: str) -> Problem:
    return Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)


def build_problem_response(
    scope: MutableMapping[str, Any], status: int, code: str, detail: str
) -> Response:
    scope["state"]["code"] = code
    body = _build_problem(status, code, detail).model_dump_json()
    return Response(body, status, HEADERS.get(status), MEDIA_TYPE)


def document_problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    schema = {"$ref": "#/components/schemas/Problem"}
    return {
        status: {
            "description": f"For example `{EXAMPLE_PROBLEMS[status][0]}`.",
            "content": {
                MEDIA_TYPE: {
                    "schema": schema,
                    "example": _build_problem(status, *EXAMPLE_PROBLEMS[status]).model_dump(),
                }
            },
        }
        for status in statuses
    }
