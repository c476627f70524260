"""`make bench`: every route and encoding against the alternatives, written into the manual.

Run as: compare.py [ROUNDS [ENCODING...]].
"""

import os
import re
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from unittest.mock import patch

import cv2
import imagecodecs
import numpy as np
import psutil
from pydicom import uid

from contenders import (
    CLIENT_COUNT,
    Call,
    Server,
    create_floor_call,
    measure_throughput,
    run_command_line,
    start_server,
    time_call,
)
from harness import (
    ENCODINGS,
    IMAGES,
    SQUARE_PELVIS,
    encode_image,
    enlarge_sample,
    running,
    sample_images,
)
from orthoserve import Engine
from orthoserve.analyses.hip_ultrasound import cine, screen_text
from orthoserve.analyses.hip_ultrasound.caption import Caption
from orthoserve.options import Options
from orthoserve_training.statistics import format_markdown_table
from rivals import PAPER_RUNS, export_papers

RUN_DIRECTORY = Path("runs/bench")
DOCUMENTS = (Path("README.md"), Path("docs/benchmarks.md"))
TITLES = {
    "orthoserve": "Orthoserve",
    "papers": "The papers' way",
    "litserve": "LitServe",
    "ray": "Ray Serve",
}
ONE_CLIENT = {
    "orthoserve": "HTTP",
    "python": "Python",
    "floor": "Floor",
    "papers": "Papers' way",
    "litserve": "LitServe",
    "ray": "Ray Serve",
}
GENERAL = ("litserve", "ray")
REPEATS = int(sys.argv[1]) if sys.argv[1:] else 5
Rows = list[list[object]]
Times = dict[str, float]


def measure_medians(calls: dict[str, Call]) -> Times:
    """Interleaved, so that a slow moment falls on all alike. The first round only warms up."""
    times = np.array([[time_call(call) for call in calls.values()] for _ in range(REPEATS + 1)])
    return dict(zip(calls, np.median(times[1:], axis=0), strict=True))


def measure_latencies(
    engine: Engine, servers: dict[str, Server], route: str, image: bytes
) -> Times:
    names = ["orthoserve", *GENERAL]
    if route in PAPER_RUNS:
        names.append("papers")
    calls = {name: servers[name].create_call(route, image) for name in names}
    calls["python"] = partial(engine.run, route, image, Options())
    calls["floor"] = create_floor_call(engine, route, image)
    return measure_medians(calls)


def format_speedup(times: list[Times]) -> str:
    ratios = [ms["papers"] / ms["orthoserve"] for ms in times]
    return f"{geometric_mean(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"


def compare_servers(engine: Engine, servers: dict[str, Server]) -> list[str]:
    summary, alone, loaded = [], [], []  # type: Rows, Rows, Rows
    for route in IMAGES:
        times, gains = [], []
        for encoding in sys.argv[2:] or ENCODINGS:
            image, name = encode_image(route, encoding), [f"`{route}`", encoding]
            times.append(ms := measure_latencies(engine, servers, route, image))
            alone.append([*name, *(f"{ms[one]:.0f}" if one in ms else "" for one in ONE_CLIENT)])
            rates = {
                one: measure_throughput(
                    servers[one].create_call(route, image), CLIENT_COUNT * max(REPEATS // 2, 1)
                )
                for one in ("orthoserve", *GENERAL)
            }
            loaded.append([*name, *(f"{rate:.1f}" for rate in rates.values())])
            gains.append(rates["orthoserve"] / max(rates[one] for one in GENERAL))
            print(alone[-1], loaded[-1][2:], file=sys.stderr)
        faster = format_speedup(times) if route in PAPER_RUNS else ""
        latency = f"{times[0]['orthoserve']:.0f}"
        summary.append([f"`{route}`", latency, faster, f"{geometric_mean(gains):.1f}"])
    return [
        format_markdown_table(
            [
                "Route",
                "Uncompressed, over HTTP (ms)",
                "Times the papers' speed",
                "Times the better general server's throughput",
            ],
            summary,
        ),
        format_markdown_table(["Route", "Compression", *ONE_CLIENT.values()], alone),
        format_markdown_table(
            ["Route", "Compression", "Orthoserve", "LitServe", "Ray Serve"], loaded
        ),
    ]


def measure_outputs_and_sizes(ours: Server) -> str:
    rows: Rows = []
    for route, (sample, height, width) in IMAGES.items():
        image = encode_image(route, "none")
        (RUN_DIRECTORY / "image").write_bytes(image)
        sideways = np.rot90(enlarge_sample(sample, height, width))
        calls = {
            "HTTP": ours.create_call(route, image),
            "No overlay": ours.create_call(route, image, "?overlay=none"),
            "Text": ours.create_call(route, image, accept="text/plain"),
            "DICOM output": ours.create_call(route, image, accept=sample_images.DICOM_PARTS),
            "Sideways": ours.create_call(
                route, sample_images.to_bytes(sample_images.create_dataset(sideways, sample))
            ),
            "A tenth of the pixels": ours.create_call(route, encode_image(route, "none", 0.1**0.5)),
            "Eight times the pixels": ours.create_call(route, encode_image(route, "none", 8**0.5)),
        }
        ms = measure_medians(calls) | {
            "Command line": time_call(partial(run_command_line, route, RUN_DIRECTORY / "image"))
        }
        rows.append([f"`{route}`", *(f"{value:.0f}" for value in ms.values())])
    return format_markdown_table(["Route", *ms], rows)


def measure_cine_loop(ours: Server) -> str:
    frame = enlarge_sample(sample_images.ULTRASOUND, 768, 1024)
    streams = [
        imagecodecs.jpeg8_encode(
            cv2.warpAffine(frame, np.array([[1, 0, i / 30], [0, 1.0, 0]]), (1024, 768)), level=85
        )
        for i in range(300)
    ]
    loop = sample_images.encapsulate_streams(
        sample_images.create_dataset(frame, sample_images.ULTRASOUND, NumberOfFrames=300),
        uid.JPEGBaseline8Bit,
        *streams,
    )
    before = running.measure_memory_mb(ours.pid, peak=True)
    seconds = time_call(ours.create_call("hip-ultrasound", loop)) / 1000
    return (
        f"A JPEG loop of 300 frames ({len(loop) >> 20} MB) takes {seconds:.1f} s and "
        f"{running.measure_memory_mb(ours.pid, peak=True) - before:.0f} MB more memory."
    )


def measure_rotated_pelvis(ours: Server) -> str:
    square, turned = measure_medians(
        {
            path.name: ours.create_call(
                "pelvis-xray",
                sample_images.to_bytes(
                    sample_images.create_dataset(enlarge_sample(path, 2500, 3000), path)
                ),
            )
            for path in (SQUARE_PELVIS, sample_images.FIXTURES / "pelvis-xray.turned.dcm")
        }
    ).values()
    return f"A pelvis rotated by 10 degrees takes {turned:.0f} ms, and a square one {square:.0f}."


def measure_screen_text(engine: Engine) -> str:
    image, options = encode_image("hip-ultrasound", "none"), Options()

    def run_cold() -> None:
        screen_text._cache.clear()
        engine.run("hip-ultrasound", image, options)

    def run_without_text() -> None:
        with patch.object(cine, "read_caption", lambda *_: Caption()):
            engine.run("hip-ultrasound", image, options)

    calls: dict[str, Call] = {
        "cold": run_cold,
        "cached": partial(engine.run, "hip-ultrasound", image, options),
    }
    ms = measure_medians(calls | {"unread": run_without_text})
    return (
        f"In Python, an ultrasound screen takes {ms['cold']:.0f} ms when all of its text is new, "
        f"{ms['cached']:.0f} when it is unchanged, and {ms['unread']:.0f} when it is not read."
    )


def write_block(name: str, content: str) -> None:
    """Print `content`, and put it in the block `name` of each of DOCUMENTS that has one."""
    print(content, end="\n\n", flush=True)
    block = re.compile(rf"(<!-- benchmark {name} -->).*?(<!-- end of benchmark -->)", re.DOTALL)
    for path in DOCUMENTS:
        text = block.sub(lambda m: f"{m[1]}\n\n{content}\n\n{m[2]}", path.read_text("utf-8"))
        path.write_text(text, "utf-8")


def main() -> None:
    RUN_DIRECTORY.mkdir(parents=True, exist_ok=True)
    export_papers(RUN_DIRECTORY)
    with ExitStack() as stack:
        servers = {name: stack.enter_context(start_server(name, RUN_DIRECTORY)) for name in TITLES}
        ours, engine = servers["orthoserve"], Engine()
        notes = measure_cine_loop(ours), measure_rotated_pelvis(ours), measure_screen_text(engine)
        write_block("notes", "\n".join(f"- {note}" for note in notes))
        tables = compare_servers(engine, servers)
        for name, table in zip(("summary", "latency", "throughput"), tables, strict=True):
            write_block(name, table)
        costs: Rows = [
            [TITLES[name], f"{s.ready_s:.1f}", f"{running.measure_memory_mb(s.pid, peak=True):.0f}"]
            for name, s in servers.items()
        ]
        header = ["Server", "Ready (s)", "Peak memory (MB)"]
        write_block("memory", format_markdown_table(header, costs))
        write_block("outputs", measure_outputs_and_sizes(ours))


if __name__ == "__main__":
    if len(psutil.net_if_addrs()) > 1 and not os.environ.get("ISOLATED"):
        if not (prefix := running.build_loopback_prefix()):
            sys.exit("Ray would listen on the network, and no network namespace can be made.")
        os.execvpe(prefix[0], [*prefix, sys.executable, *sys.argv], os.environ | {"ISOLATED": "1"})
    main()
