"""LitServe, in a file of its own because its workers import their API by name."""

from typing import Any

import litserve
from fastapi import Request, Response

from orthoserve.runtime.hardware import count_usable_cores
from orthoserve.settings import Settings
from rivals import PydicomEngine


class Api(litserve.LitAPI):
    def setup(self, device: str) -> None:
        self.engine = PydicomEngine(Settings(threads=1))

    def decode_request(self, request: Request) -> tuple[str, bytes]:
        form: Any = request
        return form["route"], form["file"].file.read()

    def predict(self, inputs: tuple[str, bytes]) -> Response:
        return self.engine.respond(*inputs)

    def encode_response(self, output: Response) -> Response:
        return output


def serve(host: str, port: int) -> None:
    """A worker for each core. Files come as forms, and must stay in memory to reach a worker."""
    from starlette.formparsers import MultiPartParser

    MultiPartParser.spool_max_size = 1 << 30
    server = litserve.LitServer(
        Api(), accelerator="cpu", workers_per_device=count_usable_cores(), timeout=False
    )
    server.run(
        host, port, log_level="warning", generate_client_file=False, api_server_worker_type="thread"
    )
