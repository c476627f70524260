"""Runs the application under uvicorn, in one process or several."""

import asyncio.constants
import logging
import multiprocessing
import os
import signal
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import cv2
import uvicorn
from fastapi import FastAPI

from orthoserve import allocator
from orthoserve.api.app import create_app
from orthoserve.api.connections import BoundedProtocol
from orthoserve.logs import configure_json_logging
from orthoserve.metrics import MULTIPROCESS_DIRECTORY_VARIABLE
from orthoserve.pacs.port import check_port
from orthoserve.pacs.selection import read_enabled_routes
from orthoserve.pacs.send_history import share_history
from orthoserve.pipeline import Engine
from orthoserve.runtime.hardware import should_use_gpu
from orthoserve.settings import Settings

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    settings.check_exposure()
    configure_json_logging()
    if sys.platform != "win32":
        import resource

        # A core dump would write images to disk.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if settings.workers > 1 and should_use_gpu(settings.device):
        # Each worker would hold a CUDA context of its own, and split the batches.
        log.warning("One process owns the GPU, so one worker runs.")
        settings = settings.model_copy(update={"workers": 1})
    options: dict[str, Any] = {
        "host": settings.host,
        "port": settings.port,
        "ssl_certfile": settings.tls_certificate,
        "ssl_keyfile": settings.tls_key,
        "log_config": None,
        "access_log": False,
        "server_header": False,
        "http": partial(BoundedProtocol, settings.client_idle_s, settings.deadline_s),
        "ws": "none",
        # uvloop accepts one connection per iteration, so under load health checks would wait.
        "loop": "asyncio",
        "timeout_graceful_shutdown": int(settings.deadline_s) + 5,
    }
    if settings.workers == 1:
        # uvicorn raises the signal again once it has drained; a clean stop should exit with 0.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        uvicorn.run(_create_tuned_app(settings), **options)
        return
    check_port(settings)
    read_enabled_routes(settings)
    # Workers that fail at start would be restarted for ever, so the packs are loaded first, in a
    # process whose exit frees their memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        executor.submit(_check_packs, settings).result()
    for name, value in settings.model_dump(exclude_unset=True, exclude_none=True).items():
        secret = getattr(value, "get_secret_value", None)
        os.environ[f"ORTHOSERVE_{name.upper()}"] = str(secret() if secret else value)
    share_history()
    with tempfile.TemporaryDirectory(prefix="orthoserve-metrics-") as directory:
        os.environ[MULTIPROCESS_DIRECTORY_VARIABLE] = directory
        factory_name = f"{__name__}:{create_worker_app.__name__}"
        uvicorn.run(factory_name, factory=True, workers=settings.workers, **options)


def create_worker_app() -> FastAPI:
    configure_json_logging()
    return _create_tuned_app(Settings())


def _create_tuned_app(settings: Settings) -> FastAPI:
    # uvicorn has no option for this, and BoundedProtocol sees a connection only after it.
    asyncio.constants.SSL_HANDSHAKE_TIMEOUT = settings.client_idle_s
    allocator.limit_arenas()
    # OpenCV's operations are too short to gain from a thread pool, and requests fill the cores.
    cv2.setNumThreads(1)
    return create_app(settings)


def _check_packs(settings: Settings) -> None:
    Engine(settings)
