"""Each way of getting a image measured, as a call that can be timed."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import psutil
from urllib3 import encode_multipart_formdata

from harness import running, sample_images
from orthoserve import Engine
from orthoserve.engine import decode_initial_image
from orthoserve.options import Options

Call = Callable[[], object]
CLIENT_COUNT = 16


@dataclass(frozen=True)
class Server:
    name: str
    port: int
    pid: int
    ready_s: float

    def create_call(self, route: str, image: bytes, query: str = "", accept: str = "*/*") -> Call:
        path, body, headers = f"/v1/{route}{query}", image, {"Accept": accept}
        if self.name == "litserve":
            body, kind = encode_multipart_formdata({"route": route, "file": ("image", image)})
            path, headers = "/predict", {"Content-Type": kind}

        def post() -> None:
            connection = HTTPConnection("127.0.0.1", self.port)
            connection.request("POST", path, body, headers)
            response = connection.getresponse()
            content = response.read()
            if response.status != 200:
                raise ConnectionError(f"{self.name} answered {response.status}: {content[:200]!r}")

        return post


@contextmanager
def start_server(name: str, directory: Path) -> Iterator[Server]:
    """It is ready when it has answered a first small image."""
    port, start = running.find_free_port(), time.perf_counter()
    rival = [sys.executable, Path(__file__).with_name("rivals.py"), name, str(port), directory]
    command = [*running.ORTHOSERVE, "serve", "--port", str(port)] if name == "orthoserve" else rival
    environment = os.environ | {
        "RAY_USAGE_STATS_ENABLED": "0",
        # Ray lowers its workers' priority, and the clients share their cores.
        "RAY_worker_niceness": "0",
        "RAY_SERVE_PROXY_READY_CHECK_TIMEOUT_S": "60",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "PYTHONPATH": str(Path(__file__).parent),
    }
    if name != "orthoserve":
        # They import our geometry, which would also give their decoders threads.
        environment["OPJ_NUM_THREADS"] = "0"
    with running.run_in_background(command, directory / f"{name}.log", env=environment) as process:
        first = Server(name, port, process.pid, 0).create_call(
            "hip-ultrasound",
            sample_images.to_bytes(sample_images.create_dataset(path=sample_images.ULTRASOUND)),
        )

        def is_ready() -> bool:
            with suppress(ConnectionError):
                return first() is None
            return False

        try:
            running.wait_until(lambda: is_ready() or process.poll() is not None)
            yield Server(name, port, process.pid, time.perf_counter() - start)
        finally:
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()


def run_command_line(route: str, path: Path) -> None:
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(
            [*running.ORTHOSERVE, "analyse", route, path, "--out", out],
            check=True,
            capture_output=True,
        )


def create_floor_call(engine: Engine, route: str, image: bytes) -> Call:
    """The fastest decode, and the very network runs that the route makes on this image."""
    runs: list[tuple[Callable[[np.ndarray], object], np.ndarray]] = []
    networks = {
        network: network.run for pack in engine.packs.values() for network in pack.networks.values()
    }
    for network, run in networks.items():
        network.run = lambda images, run=run: runs.append((run, images)) or run(images)  # type: ignore[misc,func-returns-value]
    engine.run(route, image, Options())
    for network, run in networks.items():
        network.run = run

    def call() -> None:
        decode_initial_image(engine.read_file(image, Options()), Options())
        for run, images in runs:
            run(images)

    return call


def time_call(call: Call) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def measure_throughput(call: Call, request_count: int) -> float:
    """Return the requests a second that CLIENT_COUNT concurrent clients get."""
    with ThreadPoolExecutor(CLIENT_COUNT) as clients:
        ms = time_call(lambda: list(clients.map(time_call, [call] * request_count)))
    return 1000 * request_count / ms
