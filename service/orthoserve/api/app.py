"""The FastAPI application."""

import asyncio
import gc
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from orthoserve import __version__
from orthoserve.admission import Admission
from orthoserve.api import image, schema, send, stow, studies
from orthoserve.api.body_drain import BodyDrainMiddleware
from orthoserve.api.middleware import RequestMiddleware
from orthoserve.api.problems import build_problem_response
from orthoserve.api.routes import PAGE, router
from orthoserve.api.work_queue import WorkQueue
from orthoserve.dicom.decoder_pool import DecoderPool
from orthoserve.errors import Refusal
from orthoserve.metrics import Metrics, remove_dead_worker_gauges
from orthoserve.options import format_validation_errors
from orthoserve.pacs.ingest import Ingest
from orthoserve.pacs.port import open_port
from orthoserve.pacs.reader_reports import ReportSender
from orthoserve.pacs.study_source import StudySource
from orthoserve.pipeline import Engine
from orthoserve.result import NOTICE
from orthoserve.runtime.hardware import count_usable_cores
from orthoserve.runtime.network import CUDA
from orthoserve.samples import SAMPLES
from orthoserve.settings import Settings

log = logging.getLogger(__name__)


def create_app(settings: Settings) -> FastAPI:
    """Load and warm the models, so that a bad pack or device fails at startup."""
    # The event loop waits up to this long for the interpreter lock during an analysis.
    sys.setswitchinterval(0.001)
    decoders, metrics = DecoderPool(settings.decode_s), Metrics()
    engine = Engine(settings, decoders.decode)
    for pack in engine.packs.values():
        pack.warm_up()
    # Threads that wait on a GPU use no core, and more of them make fuller batches.
    on_cuda = any(loaded.provider == CUDA for loaded in engine.packs.values())
    threads = max(2, min(count_usable_cores() // settings.workers, 8)) * (2 if on_cuda else 1)
    admission = Admission(settings, metrics, threads)
    queue, ingest = WorkQueue(admission), Ingest(engine, admission)
    study_source = StudySource(settings) if settings.open_from_pacs else None
    dicom_port = open_port(ingest)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        remove_dead_worker_gauges()
        endpoints = iter_route_contexts(app.routes)
        metrics.initialise_series(
            engine, [str(e.name) for e in endpoints if "POST" in (e.methods or ())]
        )
        for route, loaded in engine.packs.items():
            fields = {
                "route": route,
                "provider": loaded.provider,
                "sha256": loaded.pack.model.sha256,
            }
            log.info("model ready", extra={"fields": fields})
        # A full collection would walk everything imported so far, and stall every request.
        gc.freeze()
        if dicom_port:
            dicom_port.start()
        yield
        if dicom_port:
            await asyncio.to_thread(dicom_port.close)
        await asyncio.to_thread(queue.close)
        await asyncio.to_thread(ingest.destination.close)
        if study_source:
            await asyncio.to_thread(study_source.close)
        await asyncio.to_thread(admission.close)
        decoders.close()

    app = FastAPIOffline(
        title="Orthoserve",
        version=__version__,
        description=f"Keypoints, angles, scores and overlays from hip and leg images. {NOTICE}",
        license_info={"name": "Apache-2.0", "identifier": "Apache-2.0"},
        lifespan=lifespan,
        static_url="/docs-assets",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        exception_handlers=dict.fromkeys(
            (Refusal, RequestValidationError, HTTPException, ClientDisconnect), _handle_error
        ),
    )
    app.state.engine, app.state.metrics, app.state.queue = engine, metrics, queue
    app.state.ingest, app.state.dicom_port = ingest, dicom_port
    app.state.sender, app.state.study_source = ReportSender(ingest), study_source
    app.add_middleware(RequestMiddleware, keys=settings.keys, admission=admission)
    app.add_middleware(BodyDrainMiddleware)
    for endpoints in (router, image.router, send.router, stow.router, studies.router):
        app.include_router(endpoints)
    app.mount("/page/samples", StaticFiles(directory=SAMPLES))
    app.mount("/page", StaticFiles(directory=PAGE))
    generate = app.openapi
    app.openapi = lambda: schema.complete_document(generate())  # type: ignore[method-assign]
    return app


async def _handle_error(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return build_problem_response(request.scope, error.status, error.code, error.detail)
    if isinstance(error, RequestValidationError):
        return build_problem_response(
            request.scope, 400, "invalid_request", format_validation_errors(error.errors())
        )
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        detail = f"{status.phrase}. The endpoints are listed at /docs."
        response = build_problem_response(request.scope, status, status.name.lower(), detail)
        response.headers.update(error.headers or {})
        return response
    return build_problem_response(
        request.scope, 400, "client_gone", "The client closed the connection."
    )
