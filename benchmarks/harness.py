"""Hospital-sized images for the benchmarks, and the tests' way of starting a server."""

import sys
from pathlib import Path

import cv2
import numpy as np
from pydicom import uid

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import mutations
import running
import sample_images

__all__ = ["mutations", "running", "sample_images"]
SQUARE_PELVIS = sample_images.FIXTURES / "pelvis-xray.square.dcm"
IMAGES = {
    "pelvis-xray": (SQUARE_PELVIS, 2500, 3000),
    "child-pelvis": (sample_images.CHILD, 2500, 3000),
    "hip-ultrasound": (sample_images.ULTRASOUND, 768, 1024),
    "pelvis-tilt": (sample_images.CHILD, 2500, 3000),
    "perthes": (sample_images.CHILD, 2500, 3000),
    "long-leg": (sample_images.LEGS, 6000, 2000),
    "auto": (SQUARE_PELVIS, 2500, 3000),
}
ENCODINGS = {
    "none": uid.ExplicitVRLittleEndian,
    "JPEG lossless": uid.JPEGLosslessSV1,
    "JPEG-LS": uid.JPEGLSLossless,
    "JPEG 2000": uid.JPEG2000Lossless,
}
SCREEN_TEXT = {
    (0.02, 0.04): ["GENERAL HOSPITAL", "SIMULATED, INFANT"],
    (0.72, 0.04): ["01/02/2026 10:15:42", "TIs 0.2  MI 0.9"],
    (0.85, 0.3): ["L12-5", "FR 32Hz", "Gn 58", "DR 66", "D 4.0"],
    (0.4, 0.96): ["LT HIP CORONAL"],
}
"""By their position, as fractions of the screen."""


def enlarge_sample(sample: Path, rows: int, columns: int) -> np.ndarray:
    """A sample enlarged to fill that size without distortion, with a detector's noise."""
    pixels = sample_images.load_pixels(sample)
    scale = min(rows / pixels.shape[0], columns / pixels.shape[1])
    large = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    large = np.pad(large, ((0, rows - large.shape[0]), (0, columns - large.shape[1])))
    noise = np.random.default_rng(0).integers(0, 24, large.shape, np.uint16)
    return large if large.dtype == np.uint8 else np.minimum(large + noise, 4095)


def draw_scanner_text(screen: np.ndarray) -> np.ndarray:
    rows, columns = screen.shape
    for (x, y), lines in SCREEN_TEXT.items():
        for index, line in enumerate(lines):
            at = round(x * columns), round((y + 0.035 * index) * rows)
            cv2.putText(screen, line, at, 0, rows / 1300, 255, 1 + rows // 1000, cv2.LINE_AA)
    return screen


def encode_image(route: str, encoding: str, scale: float = 1) -> bytes:
    sample, rows, columns = IMAGES[route]
    pixels = enlarge_sample(sample, round(rows * scale), round(columns * scale))
    if sample == sample_images.ULTRASOUND:
        pixels = draw_scanner_text(pixels)
    return sample_images.encode_sample(ENCODINGS[encoding], pixels, path=sample)
