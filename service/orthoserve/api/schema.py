"""The endpoints' OpenAPI descriptions. Bodies are streamed, so FastAPI cannot infer them."""

import json
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

from orthoserve.analyses.registry import ANALYSES, AUTO
from orthoserve.api.bodies import DICOM_PARTS
from orthoserve.api.problems import document_problems
from orthoserve.result import Corrections, Findings, Marks, Problem, Result, Results

EXAMPLES = Path(__file__).with_name("examples")
RAW = "application/octet-stream"
ANY_BYTES = f"The file under any content type, or in `{DICOM_PARTS}`."
BINARY = {"schema": {"type": "string", "format": "binary"}}
FORM = {
    "schema": {"type": "object", "required": ["file"], "properties": {"file": BINARY["schema"]}}
}
IMAGE_BODY = {DICOM_PARTS: BINARY, "multipart/form-data": FORM}
FILE_AND_MARKS = {
    "multipart/form-data": {
        "schema": {
            "type": "object",
            "required": ["file", "marks"],
            "properties": {
                "file": BINARY["schema"],
                "marks": {"$ref": "#/components/schemas/Corrections"},
            },
        },
        "encoding": {"marks": {"contentType": "application/json"}},
    }
}
# The empty requirement: a service on loopback may run without keys.
SECURITY: dict[str, Any] = {"security": [{"key": []}, {}]}
KEYED: dict[str, Any] = {"responses": document_problems(401), "openapi_extra": SECURITY}
BODY_ERRORS = (400, 401, 408, 413, 503, 504)


def describe_operation(
    summary: str, body: dict[str, Any], responses: dict[int | str, Any]
) -> dict[str, Any]:
    request = {"required": True, "content": body}
    if DICOM_PARTS in body:
        # Client generators know no other name for bytes.
        content = {RAW if key == DICOM_PARTS else key: value for key, value in body.items()}
        request |= {"content": content, "description": ANY_BYTES}
    extra = SECURITY | {"requestBody": request}
    return {"summary": summary, "responses": responses, "openapi_extra": extra}


def _load_example(route: str) -> dict[str, Any]:
    return json.loads((EXAMPLES / f"{route}.json").read_bytes())


def _describe_responses(route: str) -> dict[int | str, Any]:
    is_auto = route == AUTO
    example = (
        {"results": [_load_example(next(iter(ANALYSES)))]} if is_auto else _load_example(route)
    )
    response = {
        "model": Results if is_auto else Result,
        "description": "As `Accept` asks: JSON, three DICOM objects, report text or FHIR.",
        "content": {
            "application/json": {"example": example},
            DICOM_PARTS: BINARY,
            "application/fhir+json": {"schema": {"type": "object"}},
            "text/plain": {"schema": {"type": "string"}},
        },
    }
    return {200: response} | document_problems(*BODY_ERRORS, 406, 415, 422)


def describe_analysis(route: str) -> dict[str, Any]:
    summary = "Every route that applies to the image" if route == AUTO else ANALYSES[route].summary
    return describe_operation(summary, IMAGE_BODY, _describe_responses(route))


def describe_report(route: str) -> dict[str, Any]:
    subject = "Every result" if route == AUTO else f"The result of {route}"
    summary = f"{subject} with a reader's keypoints in place of the model's"
    return describe_operation(summary, FILE_AND_MARKS, _describe_responses(route))


def describe_measure(route: str) -> dict[str, Any]:
    result = _load_example(route)
    marks = {key: result[key] for key in ("keypoints", "contours", "flags")} | {
        "spacing_mm": result["image"]["spacing_mm"]
    }
    body = {
        "application/json": {"schema": {"$ref": "#/components/schemas/Marks"}, "example": marks}
    }
    summary = f"The geometry of {route} again, from corrected keypoints"
    return describe_operation(
        summary, body, {200: {"model": Findings}} | document_problems(*BODY_ERRORS, 406)
    )


def complete_document(document: dict[str, Any]) -> dict[str, Any]:
    """Add what the operations refer to, and drop FastAPI's 422: a bad parameter is a 400 here."""
    components = document["components"]
    _, marks = models_json_schema(
        [(model, "validation") for model in (Marks, Corrections, Problem)],
        ref_template="#/components/schemas/{model}",
    )
    components["schemas"] = marks["$defs"] | components["schemas"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for name in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(name, None)
    for path, operations in document["paths"].items():
        for described in operations.values():
            described["operationId"] = path.removeprefix("/v1").strip("/").replace("/", "-")
            if "HTTPValidationError" in str(described["responses"].get("422")):
                del described["responses"]["422"]
    return document
