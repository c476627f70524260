"""Converts colour samples to luminance or to RGB."""

import cv2
import numpy as np
from pydicom import Dataset
from pydicom.pixels import apply_color_lut

SAMPLE_GRID_SIZE = 64
NEUTRAL_TOLERANCE = 3 / 256


def is_ybr_encoded(samples: np.ndarray, stated: bool, bits: int) -> bool:
    """Whether `samples` are YBR: as `stated` by the header, unless they clearly contradict it.

    Converters leave PhotometricInterpretation stale. Most of a medical image is grey, which has
    three equal samples in RGB, but two at mid-scale in YBR.
    """
    step = max(min(samples.shape[:2]) // SAMPLE_GRID_SIZE, 1)
    subsample = samples[::step, ::step] / (1 << min(bits, 8 * samples.itemsize))
    grey_as_rgb = np.mean(np.ptp(subsample, axis=2) <= NEUTRAL_TOLERANCE)
    grey_as_ybr = np.mean(abs(subsample[..., 1:] - 0.5).max(axis=2) <= NEUTRAL_TOLERANCE)
    stated_fraction, other_fraction = (
        (grey_as_ybr, grey_as_rgb) if stated else (grey_as_rgb, grey_as_ybr)
    )
    is_stale = other_fraction > 0.5 and stated_fraction < other_fraction / 2
    return stated != bool(is_stale)


def compute_luminance(rgb: np.ndarray) -> np.ndarray:
    if rgb.dtype in (np.uint8, np.uint16) and rgb.flags.c_contiguous:
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    # Row by row, so that planes and wide samples are never copied whole.
    grey = np.empty(rgb.shape[:2], rgb.dtype if rgb.dtype in (np.uint8, np.uint16) else np.float32)
    for start in range(0, len(rgb), SAMPLE_GRID_SIZE):
        rows = np.ascontiguousarray(rgb[start : start + SAMPLE_GRID_SIZE], grey.dtype)
        grey[start : start + SAMPLE_GRID_SIZE] = cv2.cvtColor(rows, cv2.COLOR_RGB2GRAY)
    return grey


def convert_to_rgb8(samples: np.ndarray, is_ybr: bool, bits: int) -> np.ndarray:
    extra_bits = max(min(bits, 8 * samples.itemsize) - 8, 0)
    samples_8bit = np.ascontiguousarray(samples[..., :3] >> extra_bits, np.uint8)
    return (
        cv2.cvtColor(samples_8bit[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB) if is_ybr else samples_8bit
    )


def read_palette(header: Dataset, sample_bytes: int) -> np.ndarray:
    """Return the palette as a (1, entries, 3) array that a stored value indexes."""
    indices = np.arange(1 << (8 * min(sample_bytes, 2)))
    table = apply_color_lut(indices[None], header)[..., :3]
    is_swapped = header.original_encoding[1] is False and "RedPaletteColorLookupTableData" in header
    return np.ascontiguousarray(table.byteswap() if is_swapped else table)
