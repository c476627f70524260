"""The endpoints."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, ValidationError

from orthoserve.analyses.registry import ANALYSES, AUTO
from orthoserve.api import schema
from orthoserve.api.bodies import MAX_JSON_MB, Body, create_dicom_response, parse_json
from orthoserve.api.negotiation import DICOM, FHIR, JSON, TEXT, choose_format
from orthoserve.api.served import ServedModels, describe_models
from orthoserve.engine import RouteOutcomes, measure_marks
from orthoserve.errors import Unreadable
from orthoserve.options import Options, format_validation_errors
from orthoserve.outputs.dicom.objects import build_image_objects
from orthoserve.outputs.fhir import build_bundle, encode_bundle
from orthoserve.outputs.formatting import add_drawing_text
from orthoserve.outputs.text import format_report
from orthoserve.result import Marks

PAGE = Path(__file__).with_name("page")
PAGE_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"
FORMATS = (JSON, DICOM, TEXT, FHIR)
router = APIRouter()


def _create_json_response(model: BaseModel) -> Response:
    return Response(model.model_dump_json(), media_type="application/json")


def _create_response(route: str, response: RouteOutcomes, media_type: str) -> Response:
    if media_type == DICOM:
        objects = build_image_objects(response.outcomes)
        return create_dicom_response([result_object.encode_file() for result_object in objects])
    if media_type == FHIR:
        return Response(encode_bundle(build_bundle(response.outcomes)), media_type=FHIR)
    if media_type == TEXT:
        return Response(format_report(*response.outcomes), media_type=TEXT)
    return _create_json_response(response.to_json_model(route))


def _adapt_options(options: Options, media_type: str) -> Options:
    """Only JSON carries the encoded overlay."""
    return options if media_type == JSON else options.model_copy(update={"overlay": "none"})


def _create_analysis_endpoint(route: str) -> Callable[..., Any]:
    async def analyse(request: Request, options: Annotated[Options, Query()]) -> Response:
        state, media_type = request.app.state, choose_format(request, FORMATS)

        def work(body: Body) -> Response:
            response = state.engine.run(route, body.get_file(), _adapt_options(options, media_type))
            for outcome in response.outcomes:
                state.metrics.observe_result(outcome.result)
            return _create_response(route, response, media_type)

        return await state.queue.serve_request(request, work)

    return analyse


def _create_report_endpoint(route: str) -> Callable[..., Any]:
    async def report(request: Request, options: Annotated[Options, Query()]) -> Response:
        state, media_type = request.app.state, choose_format(request, FORMATS)

        def work(body: Body) -> Response:
            file_bytes, marks = body.get_file_and_corrections()
            response = state.engine.run(
                route, file_bytes, _adapt_options(options, media_type), marks
            )
            return _create_response(route, response, media_type)

        return await state.queue.serve_request(request, work)

    return report


def _create_measure_endpoint(route: str) -> Callable[..., Any]:
    async def measure_geometry(request: Request, drawing: bool = False) -> Response:
        choose_format(request, [JSON])
        if request.query_params.keys() - {"drawing"}:
            detail = "The only option is `drawing`: put `spacing_mm` and `age_days` in the body."
            raise Unreadable("invalid_request", detail)

        def work(body: Body) -> Response:
            try:
                marks = Marks.model_validate(parse_json(body.get_file()))
            except ValidationError as error:
                raise Unreadable(
                    "invalid_request", format_validation_errors(error.errors())
                ) from None
            findings = measure_marks(route, marks, drawing, request.app.state.engine.settings)
            add_drawing_text(ANALYSES[route], findings)
            return _create_json_response(findings)

        return await request.app.state.queue.serve_request(request, work, MAX_JSON_MB)

    return measure_geometry


for _route in (*ANALYSES, AUTO):
    router.post(f"/v1/{_route}", name=_route, **schema.describe_analysis(_route))(
        _create_analysis_endpoint(_route)
    )
    router.post(f"/v1/{_route}/report", name=f"{_route}/report", **schema.describe_report(_route))(
        _create_report_endpoint(_route)
    )
for _route, _analysis in ANALYSES.items():
    if _analysis.correctable:
        router.post(
            f"/v1/{_route}/measure", name=f"{_route}/measure", **schema.describe_measure(_route)
        )(_create_measure_endpoint(_route))


@router.get("/v1/models", **schema.KEYED)
async def models(request: Request) -> ServedModels:
    """The packs, their hashes and evidence, and the execution provider really in use."""
    return describe_models(request.app.state.engine)


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process answers."""
    return {"status": "alive"}


@router.get("/readyz")
async def readyz() -> dict[str, str]:
    """The models are loaded and warm: nothing is answered before they are."""
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse, **schema.KEYED)
def metrics(request: Request) -> Response:
    """Prometheus metrics, summed over the workers."""
    return Response(request.app.state.metrics.render_exposition(), media_type=CONTENT_TYPE_LATEST)


@router.get("/", include_in_schema=False)
async def page() -> Response:
    return FileResponse(PAGE / "index.html", headers={"Content-Security-Policy": PAGE_POLICY})
