"""Compares each route's CPU time with another checkout's: cpu_time.py OTHER_CHECKOUT [DIRECTORY].

Each checkout runs its own code and packs on one thread, overlay included, on the other's samples.
The images in DIRECTORY, if it is given, are also timed on `child-pelvis`.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
SAMPLES = Path("models/orthoserve_models/samples")
CASES = (
    ("pelvis-xray", "pelvis-xray.dysplasia.dcm"),
    ("child-pelvis", "child-pelvis.dislocated-infant.dcm"),
    ("hip-ultrasound", "hip-ultrasound.shallow-roof.dcm"),
    ("pelvis-tilt", "pelvis-tilt.turned-infant.dcm"),
    ("perthes", "perthes.fragmentation.dcm"),
    ("auto", "perthes.fragmentation.dcm"),
    ("long-leg", "long-leg.varus-and-replaced-knee.dcm"),
)
ROUND_COUNT, REPEAT_COUNT, MAX_IMAGE_COUNT = 2, 5, 40


def time_routes(samples: Path, directory: Path | None = None) -> dict[str, float]:
    """Return the milliseconds of CPU time for each of CASES, and the mean for `directory`."""
    import orthoserve

    engine = orthoserve.Engine()

    def time_request(route: str, data: bytes) -> float:
        start = time.process_time()
        with suppress(orthoserve.Refusal):
            engine.auto(data) if route == "auto" else engine.analyse(route, data)
        return 1000 * (time.process_time() - start)

    times = {
        f"`{route}`, {name}": min(
            time_request(route, (samples / name).read_bytes()) for _ in range(REPEAT_COUNT)
        )
        for route, name in CASES
    }
    if directory:
        paths = sorted(directory.iterdir())[:MAX_IMAGE_COUNT]
        total = sum(time_request("child-pelvis", encode_png(path)) for path in paths)
        times[f"`child-pelvis`, {len(paths)} images"] = total / len(paths)
    return times


def encode_png(path: Path) -> bytes:
    buffer = BytesIO()
    Image.open(path).convert("L").save(buffer, "png")
    return buffer.getvalue()


def time_checkout(checkout: Path, arguments: list[str]) -> dict[str, float]:
    paths = os.pathsep.join(str(checkout / package) for package in ("service", "models"))
    settings = {"PYTHONPATH": paths, "ORTHOSERVE_THREADS": "1", "ORTHOSERVE_DEVICE": "cpu"}
    command = [sys.executable, __file__, "--time", *arguments]
    return json.loads(subprocess.check_output(command, env=os.environ | settings))


def main(other: Path, *directory: str) -> None:
    arguments = [str(other / SAMPLES), *directory]
    rounds = [[time_checkout(c, arguments) for c in (other, ROOT)] for _ in range(ROUND_COUNT)]
    print("| Request | Other (ms) | This (ms) | Ratio |\n" + "| --- " * 4 + "|")
    for title in rounds[0][0]:
        before, after = (min(times[index][title] for times in rounds) for index in (0, 1))
        print(f"| {title} | {before:.0f} | {after:.0f} | {after / before:.2f} |")


if __name__ == "__main__":
    if sys.argv[1] == "--time":
        print(json.dumps(time_routes(*map(Path, sys.argv[2:]))))
    else:
        main(Path(sys.argv[1]), *sys.argv[2:])
