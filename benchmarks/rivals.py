"""What Orthoserve is compared with. Run as: rivals.py papers|litserve|ray PORT [DIRECTORY]."""

import sys
from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import pydicom
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool

from orthoserve.dicom.image_file import ImageFile
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Options
from orthoserve.outputs.overlay import encode_overlay
from orthoserve.pipeline import Engine, ImageSource
from orthoserve.runtime.hardware import count_usable_cores
from orthoserve.settings import Settings

HOST = "127.0.0.1"


class PydicomEngine(Engine):
    """Our weights, geometry and overlay on pixels from pydicom's default decoders."""

    def read_file(self, source: ImageSource, options: Options) -> ImageFile:
        assert isinstance(source, bytes)
        pixels = pydicom.dcmread(BytesIO(source)).pixel_array
        return replace(super().read_file(source, options), read_frame=lambda *_: pixels)

    def respond(self, route: str, body: bytes) -> Response:
        response = self.run(route, body, Options()).to_json_model(route)
        return Response(response.model_dump_json(), media_type="application/json")


def export_papers(directory: Path) -> None:
    """Untrained, since only their time matters, and that does not depend on the weights."""
    from orthoserve_export.graphs import write_graphs
    from orthoserve_export.weights import write_weights
    from orthoserve_training.hospital.papers import PAPERS

    for paper in (paper for papers in PAPERS.values() for paper in papers):
        spec = paper.config.spec
        del spec.graphs["half"]
        if not (directory / spec.graphs["full"]).exists():
            image = np.random.default_rng(0).normal(size=(2, *spec.shape)).astype(np.float32)
            network = paper.config.build().eval()
            write_weights(directory / spec.weights, network.state_dict(), paper.config, "full")
            write_graphs(network, image, spec, directory)


PAPER_RUNS = {
    "pelvis-xray": ["rcnn"],
    "hip-ultrasound": ["unet"],
    "pelvis-tilt": ["vgg-tilt", "vgg-rotation"],
    "long-leg": ["coarse", *(f"fine-{joint}" for joint in ("hip", "knee", "ankle") for _ in "RL")],
}


def serve_papers(port: int, directory: Path) -> None:
    """The usual stack. The overlay's lines are those that Orthoserve finds on the first request."""
    import onnxruntime

    app, engine, known = FastAPI(), PydicomEngine(), {}

    @cache
    def session(name: str) -> onnxruntime.InferenceSession:
        # Its default is every core of the host, which would be unfair under a CPU quota.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = count_usable_cores()
        return onnxruntime.InferenceSession(
            directory / f"{name}.onnx", options, ["CPUExecutionProvider"]
        )

    def analyse(route: str, body: bytes) -> Response:
        pixels = pydicom.dcmread(BytesIO(body)).pixel_array
        grey = pixels.astype(np.float32)
        grey = (grey - grey.min()) / np.ptp(grey)
        for name in PAPER_RUNS[route]:
            rows, columns = session(name).get_inputs()[0].shape[2:]
            image = cv2.resize(grey, (columns, rows), interpolation=cv2.INTER_AREA)
            session(name).run(None, {"image": np.stack([image, image])[None]})
        if (route, pixels.shape) not in known:
            [known[route, pixels.shape]] = engine.run(route, body, Options(overlay="none")).outcomes
        outcome = replace(known[route, pixels.shape], image=GreyImage(pixels), options=Options())
        result = outcome.result.model_copy(update={"overlay": encode_overlay(outcome)})
        return Response(result.model_dump_json(), media_type="application/json")

    @app.post("/v1/{route}")
    async def post(route: str, request: Request) -> Response:
        return await run_in_threadpool(analyse, route, await request.body())

    uvicorn.run(app, host=HOST, port=port, log_level="warning")


def serve_litserve(port: int) -> None:
    from litserve_rival import serve

    serve(HOST, port)


def serve_ray(port: int) -> None:
    import ray
    from ray import serve

    class Model:
        def __init__(self) -> None:
            self.engine = PydicomEngine(Settings(threads=1))

        async def __call__(self, request: Request) -> Response:
            return self.engine.respond(request.url.path.removeprefix("/v1/"), await request.body())

    # A replica for each core, as its guide to resources advises.
    ray.init(
        num_cpus=count_usable_cores(),
        include_dashboard=False,
        log_to_driver=False,
        _node_ip_address=HOST,
    )
    serve.start(http_options={"host": HOST, "port": port})
    deployment = serve.deployment(
        num_replicas=count_usable_cores(),
        ray_actor_options={"num_cpus": 1},
        logging_config={"enable_access_log": False},
    )
    serve.run(deployment(Model).bind(), blocking=True)


if __name__ == "__main__":
    name, port = sys.argv[1], int(sys.argv[2])
    if name == "papers":
        serve_papers(port, Path(sys.argv[3]))
    else:
        {"litserve": serve_litserve, "ray": serve_ray}[name](port)
