"""Times uncompressed images over HTTP on the CPU and on CUDA, and prints a Markdown table."""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

from contenders import measure_throughput, start_server, time_call
from harness import encode_image

ROUTES = ("pelvis-xray", "child-pelvis", "hip-ultrasound", "long-leg")
DEFAULT_TARGETS = ("cpu:full", "cuda:full", "cuda:half")
REPEAT_COUNT, LOAD_REQUEST_COUNT = 9, 48


def main() -> None:
    images = {route: encode_image(route, "none") for route in ROUTES}
    print("| Device | Precision | Ready (s) | Route | One client (ms) | Images a second |")
    print("|---" * 6 + "|")
    for target in sys.argv[1:] or DEFAULT_TARGETS:
        device, precision = target.split(":")
        os.environ.update(ORTHOSERVE_DEVICE=device, ORTHOSERVE_PRECISION=precision)
        with (
            tempfile.TemporaryDirectory() as logs,
            start_server("orthoserve", Path(logs)) as server,
        ):
            for route, image in images.items():
                call = server.create_call(route, image)
                latency_ms = median(time_call(call) for _ in range(REPEAT_COUNT))
                print(
                    f"| {device} | {precision} | {server.ready_s:.1f} | `{route}` "
                    f"| {latency_ms:.0f} | {measure_throughput(call, LOAD_REQUEST_COUNT):.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
