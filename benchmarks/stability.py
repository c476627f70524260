"""How far a real image's angles move in another lossless encoding.

Run as: stability.py DATA [N], to take every Nth image.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from pydicom import uid

from harness import sample_images
from orthoserve import Engine
from orthoserve.result import Measurement
from orthoserve_training.evaluation import try_analyse
from orthoserve_training.public_images import read_public_images
from orthoserve_training.statistics import format_markdown_table

TARGET_DEG = 0.3
UNTAGGED = dict.fromkeys(
    ("PixelSpacing", "ImagerPixelSpacing", "PatientOrientation", "PatientAge", "PatientBirthDate")
)


def encode_variants(path: Path, long_side: int) -> list[bytes]:
    """Plain, and the two that reach the networks with other rounding."""
    grey = 16 * np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), np.float32)
    scale = long_side / max(grey.shape)
    large = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    pixels = np.random.default_rng(1).normal(large, 15).clip(0, 4095).astype(np.uint16)
    plain, inverted = uid.ExplicitVRLittleEndian, {"PhotometricInterpretation": "MONOCHROME1"}
    return [
        sample_images.encode_sample(plain, pixels, **UNTAGGED),
        sample_images.encode_sample(plain, 4095 - pixels, **UNTAGGED, **inverted),
        sample_images.encode_sample(uid.JPEG2000Lossless, pixels, **UNTAGGED),
    ]


def compute_changes(
    engine: Engine, route: str, stored: list[bytes]
) -> Iterator[tuple[float, str, bool]]:
    """Each angle's move, its name, and whether it left the plain image's interval."""

    def angles(image: bytes) -> dict[tuple[str, str | None], Measurement]:
        result = try_analyse(engine, route, image)
        return {(m.name, m.side): m for m in (result.angles if result else ())}

    plain, *others = map(angles, stored)
    for other in others:
        for key in plain.keys() & other.keys():
            before, after, interval = plain[key].value, other[key].value, plain[key].interval
            if before is not None and after is not None and interval:
                left = not interval[0] <= after <= interval[1]
                yield round(abs(after - before), 1), key[0], left


def main(data: Path, every: int = 1) -> None:
    pelvises = [
        image.path for image in read_public_images(data, "test") if image.category == "adult"
    ]
    legs = sorted(data.glob("evaluate-only/*/*.jpg"))
    engine = Engine()
    rows: list[list[object]] = []
    for routes, paths, long_side in (
        (["pelvis-xray", "pelvis-tilt"], pelvises[::every], 2600),
        (["long-leg"], legs[::every], 5200),
    ):
        found: dict[str, list[tuple[float, str, bool]]] = {route: [] for route in routes}
        for path in paths:
            stored = encode_variants(path, long_side)
            for route in routes:
                found[route] += compute_changes(engine, route, stored)
        for route, pairs in found.items():
            sizes, _, left = map(np.array, zip(*pairs, strict=True))
            largest = "{:.1f} (`{}`)".format(*max(pairs))
            mean, over = f"{sizes.mean():.2f}", (sizes > TARGET_DEG).sum()
            rows.append([f"`{route}`", len(pairs), mean, over, largest, left.sum()])
    header = ["Route", "Pairs", "Mean move", f"Over {TARGET_DEG}", "Largest", "Left interval"]
    print(format_markdown_table(header, rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
