"""Where colour lies over the echoes. The network sees only luminance, in which flow can hide."""

import cv2
import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage

MIN_CHROMA = 28
"""How far a pixel's colour must lie from the screen's own tint, in 8-bit YCbCr."""
MIN_TINT_LUMA = 24
MIN_LINE_WIDTH = 3
"""In the crop's pixels. A coloured line that is finer leaves the anatomy readable."""


def compute_colour_mask(rgb: np.ndarray, pixel_aspect: float, crop: Crop) -> np.ndarray:
    """Return which pixels of `crop` on `rgb` are coloured."""
    pitch = (1.0, pixel_aspect)
    planes = [GreyImage(plane, pitch).sample_crop(crop, supersample=1) for plane in cv2.split(rgb)]
    converted = cv2.cvtColor(np.dstack(planes).round().astype(np.uint8), cv2.COLOR_RGB2YCrCb)
    luma, chroma = converted[..., :1].astype(np.float32), converted[..., 1:] - np.float32(128)
    # Many scanners tint the whole image sepia or blue, more strongly where it is brighter.
    is_lit = luma[..., 0] > MIN_TINT_LUMA
    tint = np.median(chroma[is_lit] / luma[is_lit], axis=0) if is_lit.any() else np.zeros(2)
    # A tint fades again towards white, so any fraction of it counts as the screen's own.
    expected = tint * luma
    fraction = (chroma * expected).sum(axis=-1) / ((expected**2).sum(axis=-1) + 1e-6)
    residual = chroma - np.clip(fraction, 0, 1.5)[..., None] * expected
    is_coloured = np.linalg.norm(residual, axis=-1) > MIN_CHROMA
    kernel = np.ones((MIN_LINE_WIDTH, MIN_LINE_WIDTH), np.uint8)
    return cv2.morphologyEx(is_coloured.view(np.uint8), cv2.MORPH_OPEN, kernel).view(bool)
