"""Real processes on loopback, for tests and benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests

ROOT = Path(__file__).parents[1]
ORTHOSERVE = [sys.executable, "-m", "orthoserve"]


def find_program(name):
    """Return the path of `name`. Outside CI, the test is skipped if it is not installed."""
    path = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not path and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    assert path, f"{name} is not installed"
    return path


def build_loopback_prefix():
    """Return a prefix that gives a command its own network: Ray listens on every interface."""
    prefix = ["unshare", "--net", "--map-root-user", "sh", "-c"]
    prefix += [f'{find_program("ip")} link set lo up && exec "$@"', "sh"]
    is_supported = shutil.which("unshare") and not subprocess.run([*prefix, "true"]).returncode
    return prefix if is_supported else []


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, timeout_s=90):
    deadline = time.monotonic() + timeout_s
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if value := condition():
                return value
        time.sleep(0.05)
    raise TimeoutError(f"The condition was not met within {timeout_s} s.")


@contextmanager
def run_in_background(command, log, **options):
    with open(log, "ab") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


def measure_memory_mb(pid, peak=False):
    """Return the resident memory of `pid` and its children, counting shared pages in each."""
    total = 0
    with suppress(psutil.Error, OSError):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            status = Path(f"/proc/{process.pid}/status").read_text()
            total += sum(map(int, re.findall(rf"{'VmHWM' if peak else 'VmRSS'}:\s+(\d+)", status)))
    return total / 1024


class Service:
    """`orthoserve serve`, with its home, temporary and working directory under `directory`."""

    def __init__(self, directory, port=None, prefix=(), **settings):
        self.port = port or find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        # A short name, since the workers' Unix socket lies in it and a path may have 107 bytes.
        self.log, self.home = Path(directory) / f"{self.port}.log", Path(directory) / "h"
        self.home.mkdir(exist_ok=True)
        environment = os.environ | {"HOME": str(self.home), "TMPDIR": str(self.home)}
        environment.pop("ORT_DISABLE_TELEMETRY", None)
        environment |= {f"ORTHOSERVE_{name.upper()}": str(v) for name, v in settings.items()}
        command = [*prefix, *ORTHOSERVE, "serve", "--port", str(self.port)]
        self._running = run_in_background(command, self.log, env=environment, cwd=self.home)
        self._workers = settings.get("workers", 1)

    def __enter__(self):
        self.process = self._running.__enter__()
        wait_until(self._is_up)
        return self

    def _is_up(self):
        log = self.log.read_text()
        assert self.process.poll() is None, log
        return "running on" in log and log.count("startup complete") >= self._workers

    def __exit__(self, *error):
        return self._running.__exit__(None, None, None)

    def post(self, path, data, **options):
        return requests.post(f"{self.url}{path}", data=data, timeout=90, **options)

    def read_metric(self, series):
        lines = requests.get(f"{self.url}/metrics", timeout=10).text.splitlines()
        return next((float(line.split()[-1]) for line in lines if line.startswith(series + " ")), 0)
