"""What DICOM output and C-STORE add to a film's time: python benchmarks/pacs.py [ROUNDS].

One study goes to one server in each way, turn about. The client is curl or storescu, and the
destination is storescp, all from the system. Times are medians, for one film.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import psutil
from pydicom import uid

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from peers import find_dcmtk_program
from running import Service, find_free_port, find_program, run_in_background
from sample_images import DICOM_PARTS, encode_sample, load_pixels

FILMS, COLUMNS = 8, 2500
PROPOSALS = {uid.ExplicitVRLittleEndian: "-xe", uid.JPEGLosslessSV1: "-xs"}


def write_study(directory: Path, syntax: uid.UID) -> list[Path]:
    pixels = load_pixels()
    scale = COLUMNS / pixels.shape[1]
    pixels = cv2.resize(pixels, None, fx=scale, fy=scale)
    paths = [directory / f"{number}.dcm" for number in range(FILMS)]
    for number, path in enumerate(paths):
        tags = {"SOPInstanceUID": f"1.2.{number}", "ImagerPixelSpacing": None, "PixelSpacing": None}
        path.write_bytes(encode_sample(syntax, pixels, **tags))
    return paths


def by_http(service: Service, paths: list[Path], accept: str) -> list[str]:
    """One connection, like one association."""
    each = ["--fail", "--silent", "-H", f"Accept: {accept}", "-H", "Expect:", "-o", "/dev/null"]
    url = f"{service.url}/v1/auto"
    requests = [word for path in paths for word in ("--next", *each, "-T", path, "-XPOST", url)]
    return [find_program("curl"), *map(str, requests[1:])]


def cpu_seconds(service: Service) -> float:
    server = psutil.Process(service.process.pid)
    return sum(sum(one.cpu_times()[:2]) for one in (server, *server.children(recursive=True)))


def compare(service: Service, commands: dict[str, list[str]], rounds: int) -> None:
    waited, used = defaultdict(list), defaultdict(list)
    for _ in range(rounds + 1):
        for way, command in commands.items():
            began, cpu = time.perf_counter(), cpu_seconds(service)
            subprocess.run(command, check=True)
            waited[way].append(1000 * (time.perf_counter() - began) / FILMS)
            used[way].append(1000 * (cpu_seconds(service) - cpu) / FILMS)
    for way in commands:
        # The first round warms up.
        wall, cpu = (statistics.median(times[way][1:]) for times in (waited, used))
        print(f"  {way:12} {wall:6.0f} ms, and {cpu:4.0f} ms of the server's CPU")


def main(directory: Path, rounds: int) -> None:
    port, archive = find_free_port(), find_free_port()
    destination = [find_dcmtk_program("storescp"), "--ignore", str(archive)]
    settings = {"dicom_port": port, "dicom_destination": f"ARCHIVE@127.0.0.1:{archive}"}
    with (
        run_in_background(destination, directory / "storescp.log"),
        Service(directory, **settings) as service,
    ):
        for syntax, proposal in PROPOSALS.items():
            paths = write_study(directory, syntax)
            storescu = [
                find_dcmtk_program("storescu"),
                proposal,
                "-aec",
                "ORTHOSERVE",
                "127.0.0.1",
                str(port),
            ]
            print(syntax.name)
            commands = {
                "HTTP, JSON": by_http(service, paths, "application/json"),
                "HTTP, DICOM": by_http(service, paths, DICOM_PARTS),
                "C-STORE": [*storescu, *map(str, paths)],
            }
            compare(service, commands, rounds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 7)
