"""Ultrasound regions (PS3.3 C.8.5.5), and whether they still describe the image."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from pydicom import Dataset

from orthoserve.dicom.tags import get_integer, get_numbers, get_sequence

TWO_DIMENSIONAL, TISSUE_OR_FLOW, CENTIMETRES = 1, (1, 2), 3
CORNER_KEYWORDS = [f"RegionLocation{corner}" for corner in ("MinX0", "MinY0", "MaxX1", "MaxY1")]
BAND_FRACTION, MIN_BAND_PIXELS = 0.02, 8
"""The width of the bands that are compared on either side of a region's edge."""
MIN_SPECKLE_CONTRAST = 1 / 32
"""Above the background, as a fraction of the frame's range."""
MIN_CROSSING_FRACTION = 0.1
"""Of an edge's length, where speckle on both sides shows that the tissue extends past it."""


class Region(NamedTuple):
    """A part of an ultrasound screen that shows tissue."""

    corners: np.ndarray
    spacing_mm: tuple[float, float]


def read_tissue_regions(header: Dataset) -> tuple[Region, ...]:
    """Return the two-dimensional tissue regions of `header` that have a scale in centimetres."""
    regions = []
    for item in get_sequence(header, "SequenceOfUltrasoundRegions"):
        corners = _read_corners(item)
        deltas = [10 * abs(d) for axis in "YX" for d in get_numbers(item, f"PhysicalDelta{axis}")]
        if (
            corners is not None
            and get_integer(item, "RegionSpatialFormat") == TWO_DIMENSIONAL
            and get_integer(item, "RegionDataType") in TISSUE_OR_FLOW
            and all(get_integer(item, f"PhysicalUnits{a}Direction") == CENTIMETRES for a in "XY")
            and len(deltas) == 2
            and all(1e-3 <= delta <= 10 for delta in deltas)
        ):
            regions.append(Region(corners, (deltas[0], deltas[1])))
    return tuple(regions)


def is_resized(
    regions: tuple[Region, ...], header: Dataset, read_frame: Callable[[], np.ndarray]
) -> bool:
    """Whether the image was reduced or enlarged after `regions` were written.

    `read_frame` is called only if the regions end well inside the image.
    """
    size = np.array([get_integer(header, "Columns"), get_integer(header, "Rows")])
    if any((region.corners[1] > size).any() for region in regions):
        return True
    corners = np.concatenate([region.corners for region in regions])
    start, end = corners.min(axis=0).clip(0).astype(int), corners.max(axis=0).astype(int) + 1
    band = max(round(BAND_FRACTION * size.max()), MIN_BAND_PIXELS)
    has_margin = (end + band <= size) & (end - band >= start) & (end > start).all()
    if not has_margin.any():
        return False
    if has_margin.all() and not start.any() and math.isclose(*(end / size), rel_tol=0.005):
        # The regions covered a whole image of the same proportions.
        return True
    frame = read_frame()
    return any(
        has_margin[axis] and _has_speckle_across(pixels, end[axis], band, frame)
        for axis, pixels in enumerate((frame[start[1] : end[1]], frame.T[start[0] : end[0]]))
    )


def _read_corners(item: Dataset) -> np.ndarray | None:
    values = [get_integer(item, keyword) for keyword in CORNER_KEYWORDS]
    return None if None in values else np.reshape(np.array(values), (2, 2))


def _has_speckle_across(pixels: np.ndarray, edge: int, band: int, frame: np.ndarray) -> bool:
    """Whether rows of `pixels` have speckle in the `band` columns on both sides of `edge`.

    Text has gaps of background, and panels and grey ramps are constant along a row.
    """
    if not len(pixels):
        return False
    background, peak = np.percentile(frame[::8, ::8], [1, 100])
    bands = pixels[:, edge - band : edge + band].astype(np.float32).reshape(-1, 2, band)
    is_solid = bands.min(axis=2) > background + MIN_SPECKLE_CONTRAST * (peak - background)
    is_textured = np.mean(np.diff(bands) != 0, axis=2) >= 0.5
    return bool(np.mean((is_solid & is_textured).all(axis=1)) >= MIN_CROSSING_FRACTION)
