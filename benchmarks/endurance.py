"""Bounded loads on a server that this script starts on loopback.

python benchmarks/endurance.py overload | soak | mutations | bombs | memory | batch
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import psutil
import requests
import yaml
from pydicom import uid

from harness import enlarge_sample, mutations, running, sample_images

ROUTE = "/v1/pelvis-xray"
LINEAR = {"PixelIntensityRelationship": "LIN", "PresentationIntentType": "FOR PROCESSING"}
AS_ON_EIGHT_CORES = """
import os, sys
os.sched_getaffinity = lambda _: range(8)
sys.argv = sys.argv[3:]
from orthoserve.__main__ import main
main()
"""


async def _post(port: int, body: bytes) -> tuple[int, bytes]:
    """Sends at once, with no `Expect`, and like curl stops sending when an response comes."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def upload() -> None:
        head = f"POST {ROUTE} HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n"
        writer.write(head.encode())
        for start in range(0, len(body), 1 << 18):
            writer.write(memoryview(body)[start : start + (1 << 18)])
            await writer.drain()
            await asyncio.sleep(0)

    sending = asyncio.create_task(upload())
    try:
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        length = int(head.split(b"content-length: ")[1].split()[0])
        return int(head.split()[1]), await reader.readexactly(length)
    finally:
        sending.cancel()
        writer.transport.abort()


def overload(directory: str, seconds: int = 120) -> None:
    """Open-loop arrivals at ten times the measured capacity."""
    body = sample_images.to_bytes(
        sample_images.create_dataset(enlarge_sample(sample_images.PELVIS, 2500, 3000))
    )
    with running.Service(directory) as service, ThreadPoolExecutor(4) as clients:
        expected = service.post(ROUTE, body).json()["angles"]
        start = time.perf_counter()
        list(clients.map(lambda _: service.post(ROUTE, body), range(100)))
        capacity = 100 / (time.perf_counter() - start)
        outcomes: Counter[str] = Counter()
        health: list[float] = []
        memory: list[float] = []

        async def one() -> None:
            try:
                status, response = await _post(service.port, body)
                wrong = status == 200 and json.loads(response)["angles"] != expected
                outcomes["wrong" if wrong else str(status)] += 1
            except (OSError, EOFError) as error:
                outcomes[type(error).__name__] += 1

        async def arrivals() -> None:
            async with asyncio.TaskGroup() as tasks:
                for index in range(int(10 * capacity * seconds)):
                    await asyncio.sleep(
                        max(start + index / (10 * capacity) - time.perf_counter(), 0)
                    )
                    tasks.create_task(one())

        start = time.perf_counter()
        load = clients.submit(asyncio.run, arrivals())
        while not load.done():
            # A process of its own, so that the time is the server's and not this client's.
            probe = [
                "curl",
                "-fsS",
                "-o",
                os.devnull,
                "-w",
                "%{time_total}",
                f"{service.url}/healthz",
            ]
            health.append(1000 * float(subprocess.check_output(probe)))
            memory.append(running.measure_memory_mb(service.process.pid))
            time.sleep(0.2)
        load.result()
    print(f"Capacity {capacity:.1f}/s. In {time.perf_counter() - start:.0f} s: {dict(outcomes)}.")
    print(f"/healthz ms at 50, 99, 100%: {np.percentile(health, (50, 99, 100)).round()}")
    print(f"Largest MB in each quarter: {[round(max(part)) for part in np.array_split(memory, 4)]}")


def soak(directory: str) -> None:
    """10,000 requests: measured, compressed, refused and unreadable, in turn."""
    bodies = [
        sample_images.to_bytes(sample_images.create_dataset()),
        sample_images.PELVIS.read_bytes(),
        sample_images.to_bytes(sample_images.create_dataset(sample_images.load_pixels()[:200])),
        sample_images.to_bytes(sample_images.create_dataset())[:-10],
    ]
    with running.Service(directory) as service, ThreadPoolExecutor(4) as clients:
        for thousands in range(1, 11):
            statuses = Counter(
                clients.map(lambda body: service.post(ROUTE, body).status_code, bodies * 250)
            )
            megabytes = running.measure_memory_mb(service.process.pid)
            print(
                f"{thousands},000: {megabytes:.0f} MB, {dict(statuses)}",
                flush=True,
            )


def mutated(directory: str) -> None:
    with running.Service(directory) as service:
        statuses: Counter[int] = Counter()
        slowest = 0.0
        for index, data in enumerate(mutations.generate_mutated_files(5000)):
            headers = {"Accept": sample_images.DICOM_PARTS} if index % 10 == 0 else {}
            response = service.post(f"{ROUTE}?overlay_size=256", data, headers=headers)
            statuses[response.status_code] += 1
            slowest = max(slowest, response.elapsed.total_seconds())
        print(f"{dict(statuses)}; the slowest took {slowest:.2f} s.")
        print(
            *(line for line in service.log.read_text().splitlines() if '"stack"' in line), sep="\n"
        )


def bombs(directory: str) -> None:
    """The kernel refuses the server any allocation past 1 GB."""
    with running.Service(directory, prefix=["prlimit", f"--data={1 << 30}"]) as service:
        for make in (
            mutations.encode_huge_header,
            mutations.encode_deflate_bomb,
            mutations.encode_many_elements,
        ):
            response = service.post(ROUTE, make())
            print(f"{make.__name__}: {response.status_code} in {response.elapsed}")
        print(f"Then: {service.post(ROUTE, sample_images.PELVIS.read_bytes()).status_code}.")
        print(f"Peak: {running.measure_memory_mb(service.process.pid, peak=True):.0f} MB.")


def _largest_inputs() -> dict[str, bytes]:
    """Each is within the default limits, and takes the most memory that its kind can."""
    side = 9950
    grey = cv2.resize(sample_images.load_pixels(), (side, side), interpolation=cv2.INTER_NEAREST)
    colour = cv2.cvtColor((grey >> 4).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    full_colour = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
    progressive = cv2.imencode(".jpg", colour, (cv2.IMWRITE_JPEG_PROGRESSIVE, 1, *full_colour))[1]
    flat = np.zeros((side, side, 4), np.uint16)
    flat[0, 0] = 1
    # A stream with no detail decodes quickly, and takes as much memory as any other.
    wavelets = imagecodecs.htj2k_encode(np.full_like(grey, 60000), reversible=True)
    header = sample_images.create_dataset(Rows=side, Columns=side)
    return {
        "progressive JPEG": progressive.tobytes(),
        "16-bit RGBA PNG": cv2.imencode(".png", flat)[1].tobytes(),
        "JPEG 2000": sample_images.encapsulate_streams(header, uid.HTJ2KLossless, wavelets),
        "uncompressed": sample_images.to_bytes(sample_images.create_dataset(4095 - grey, **LINEAR)),
        "large body": sample_images.to_bytes(sample_images.create_dataset()) + bytes(170 << 20),
        "deflated": sample_images.encode_sample(
            uid.DeflatedExplicitVRLittleEndian, grey // 256 * 256
        ),
        "largest overlay": sample_images.PELVIS.read_bytes(),
        "usual": sample_images.encode_sample(
            uid.JPEGLosslessSV1, enlarge_sample(sample_images.PELVIS, 2500, 3000)
        ),
    }


def _proportional_mb(pid: int) -> float:
    """As a container counts it: a page that processes share counts once."""
    total, server = 0, psutil.Process(pid)
    for process in [server, *server.children(recursive=True)]:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / (1 << 20)


def memory(directory: str) -> None:
    """The largest inputs at once, on the eight analysis threads of a large machine."""
    compose = yaml.safe_load((running.ROOT / "docker-compose.yml").read_text())
    limit_mb = 1024 * int(compose["services"]["orthoserve"]["mem_limit"].removesuffix("g"))
    inputs = _largest_inputs()
    prefix = [sys.executable, "-c", AS_ON_EIGHT_CORES]
    with running.Service(directory, prefix=prefix, deadline_s=900, decode_s=300) as service:

        def post(name: str) -> str:
            query = "?overlay=png&overlay_size=4096" if name == "largest overlay" else ""
            response = requests.post(f"{service.url}/v1/auto{query}", inputs[name], timeout=900)
            return f"{name} {response.status_code}"

        print(f"Idle: {_proportional_mb(service.process.pid):.0f} MB of {limit_mb}.")
        highest = 0.0
        for mix in (["usual"] * 16, ["largest overlay"] * 4, [*inputs] * 2):
            with ThreadPoolExecutor(len(mix)) as clients:
                responses, peak = [clients.submit(post, name) for name in mix], 0.0
                while wait(responses, 0.1).not_done:
                    peak = max(peak, _proportional_mb(service.process.pid))
            after = _proportional_mb(service.process.pid)
            statuses = dict(Counter(response.result() for response in responses))
            print(f"{peak:.0f} MB at the peak and {after:.0f} after: {statuses}", flush=True)
            highest = max(highest, peak)
    sys.exit(highest > limit_mb)


def batch(directory: str) -> None:
    image = Path(directory, "image")
    image.write_bytes(
        sample_images.to_bytes(
            sample_images.create_dataset(enlarge_sample(sample_images.PELVIS, 2500, 3000))
        )
    )
    for count in (100, 1000):
        export = Path(directory, str(count))
        export.mkdir()
        for index in range(count):
            os.link(image, export / str(index))
        start, peak = time.perf_counter(), 0.0
        job = subprocess.Popen(
            [*running.ORTHOSERVE, "analyse", "pelvis-xray", export, "--out", f"{export}-out"]
        )
        while job.poll() is None:
            peak = max(peak, running.measure_memory_mb(job.pid))
            time.sleep(0.2)
        print(f"{count} files: {time.perf_counter() - start:.1f} s, {peak:.0f} MB at the peak.")


if __name__ == "__main__":
    runs = {
        "overload": overload,
        "soak": soak,
        "mutations": mutated,
        "bombs": bombs,
        "memory": memory,
        "batch": batch,
    }
    with tempfile.TemporaryDirectory() as scratch:
        runs[sys.argv[1]](scratch)
