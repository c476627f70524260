"""Runs in a built image: starts the service, passes its health check and measures a sample."""

import ctypes
import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import onnxruntime

from orthoserve.samples import SAMPLES

STARTUP_ATTEMPTS = 60
DRIVER_LIBRARY = "libcuda.so.1"


def check_cuda_libraries(provider: Path) -> None:
    """Load every library that `provider` links to, except the driver's, which the host supplies."""
    onnxruntime.preload_dlls()
    ctypes.CDLL("libcudnn.so.9")
    for line in subprocess.check_output(["ldd", provider], text=True).splitlines():
        if "not found" in line and (name := line.split()[0]) != DRIVER_LIBRARY:
            ctypes.CDLL(name)
    print("The CUDA libraries load.")


def main() -> None:
    if os.getuid() == 0:
        sys.exit("The image runs as root.")
    provider = Path(onnxruntime.__file__).parent / "capi/libonnxruntime_providers_cuda.so"
    if os.environ.get("ORTHOSERVE_DEVICE") == "cuda":
        check_cuda_libraries(provider)
    elif provider.exists():
        sys.exit("The CPU image holds the CUDA provider.")
    key, port = secrets.token_hex(16), os.environ.setdefault("ORTHOSERVE_PORT", "18000")
    os.environ.update(ORTHOSERVE_API_KEYS=key, ORTHOSERVE_DEVICE="cpu", ORTHOSERVE_HOST="127.0.0.1")
    with subprocess.Popen(["orthoserve", "serve"]) as server:
        try:
            for _ in range(STARTUP_ATTEMPTS):
                check = subprocess.run(["python", "/opt/healthcheck.py"], capture_output=True)
                if not check.returncode:
                    break
                time.sleep(1)
            check.check_returncode()
            request = Request(
                f"http://127.0.0.1:{port}/v1/pelvis-xray",
                (SAMPLES / "pelvis-xray.dysplasia.dcm").read_bytes(),
                {"Authorization": f"Bearer {key}"},
            )
            result = json.load(build_opener(ProxyHandler({})).open(request))
        finally:
            server.terminate()
    angles = [m["value"] for m in result["angles"] if m["name"] == "centre_edge"]
    if len(angles) != 2 or None in angles:
        sys.exit(f"The sample's centre-edge angles are {angles}.")
    print(f"As user {os.getuid()}, the image measures centre-edge angles of {angles}.")


if __name__ == "__main__":
    main()
