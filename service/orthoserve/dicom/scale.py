"""The size and shape of a pixel, and the source of that calibration."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from pydicom import Dataset

from orthoserve.dicom.regions import Region, is_resized, read_tissue_regions
from orthoserve.dicom.tags import get_lenient_numbers, get_numbers, get_text
from orthoserve.errors import Unreadable
from orthoserve.options import Options
from orthoserve.result import Calibration

SHAPE_KEYWORDS = (
    "PixelSpacing",
    "ImagerPixelSpacing",
    "NominalScannedPixelSpacing",
    "ObjectPixelSpacingInCenterOfBeam",
    "ImagePlanePixelSpacing",
    "PixelAspectRatio",
)
"""Each gives a pixel's height, then its width."""
SQUARE_TOLERANCE = 0.005
MM_PER_INCH = 25.4
SCREEN_DPI, PRINT_DPI = (72, 96), (150, 300)
"""Defaults that converters copy into a spacing. Digitisers also really scan at `PRINT_DPI`."""
MAX_MAGNIFICATION = 1.6


class Scale(NamedTuple):
    spacing_mm: tuple[float, float] | None
    calibration: Calibration
    aspect: float
    regions: tuple[Region, ...] = ()
    shape_stated: bool = True
    """False where square pixels are only assumed, so that the image may have been stretched."""

    def select_region(self, landmarks: list[tuple[float, float]]) -> Scale:
        """Return the scale of the one ultrasound region that holds all `landmarks`, or `self`."""
        spacings = {
            spacing
            for (low, high), spacing in self.regions
            if landmarks and ((low <= landmarks) & (landmarks <= high)).all()
        }
        if len(spacings) != 1:
            return self
        height, width = spacings.pop()
        return Scale((height, width), "ultrasound-region", height / width)


def is_square(height: float, width: float) -> bool:
    return math.isclose(height, width, rel_tol=SQUARE_TOLERANCE)


def read_scale(
    header: Dataset,
    options: Options,
    read_frame: Callable[[], np.ndarray],
    shape: list[float] | None = None,
) -> Scale:
    """Return the scale that `options` give, or else `header`.

    `read_frame` returns the pixels, which can show that ultrasound regions are stale. `shape` is a
    pixel's height and width, where the file states them outside `header`.
    """
    spacing, calibration = _read_spacing(header)
    shape = shape or _read_pixel_shape(header)
    is_ultrasound = get_text(header, "Modality").upper() == "US"
    if spacing == [1, 1] and (is_ultrasound or (shape and not is_square(*shape))):
        spacing, calibration = None, "none"
    regions = read_tissue_regions(header)
    if regions and is_resized(regions, header, read_frame):
        # Any PixelSpacing is as old as the regions.
        regions, spacing, calibration = (), None, "none"
    elif regions:
        # Until the landmarks select a region, only the pixels' shape is known.
        spacing, calibration = list(regions[0].spacing_mm), "none"
    shape = spacing or shape
    if options.pixel_aspect:
        stated = options.spacing if len(options.spacing) == 2 else spacing
        if stated and not is_square(stated[0], options.pixel_aspect * stated[1]):
            detail = f"pixel_aspect={options.pixel_aspect:g} contradicts the pixel spacing"
            raise Unreadable("ambiguous_spacing", f"{detail}: give pixel_spacing_mm alone.")
        shape = spacing or [options.pixel_aspect, 1]
    height, width = shape or (1, 1)
    if len(options.spacing) == 1 and not is_square(height, width):
        detail = "This image's pixels are not square: give pixel_spacing_mm as row,column."
        raise Unreadable("ambiguous_spacing", detail)
    if options.spacing:
        height, width = options.spacing[0], options.spacing[-1]
        calibration, shape = "caller", options.spacing
    if not 0.1 <= height / width <= 10:
        detail = f"The pixel aspect {height / width:g} is outside the range 0.1 to 10."
        raise Unreadable("bad_pixel_description", detail)
    if calibration == "none" or not 1e-3 <= width <= 10:
        return Scale(None, "none", height / width, regions, shape_stated=bool(shape))
    return Scale((height, width), calibration, height / width)


def _read_spacing(header: Dataset) -> tuple[list[float] | None, Calibration]:
    """Return the row and column spacing that `header` supports, and its source (PS3.3 10.7.1)."""
    pixel = _read_spacing_attribute(header, "PixelSpacing")
    imager = _read_spacing_attribute(header, "ImagerPixelSpacing")
    nominal = imager or _read_spacing_attribute(header, "NominalScannedPixelSpacing")
    if pixel and imager and (pixel == [1, 1] or _matches_dpi(pixel, PRINT_DPI, decimals=4)):
        pixel = None
    calibration_type = get_text(header, "PixelSpacingCalibrationType").upper()
    if pixel and calibration_type in ("FIDUCIAL", "GEOMETRY"):
        return pixel, "calibrated" if calibration_type == "FIDUCIAL" else "magnification-corrected"
    if pixel and nominal and not np.allclose(pixel, nominal, rtol=2e-3):
        is_possible = all(
            1 <= n / p <= MAX_MAGNIFICATION for n, p in zip(nominal, pixel, strict=True)
        )
        # Otherwise the image was resampled, or one is a default, and either may be the wrong one.
        return pixel, "magnification-corrected" if is_possible else "none"
    [factor] = get_numbers(header, "EstimatedRadiographicMagnificationFactor")[:1] or [1]
    # A factor of 1 is a default, not an estimate: no patient lies in the detector's plane.
    if imager and 1 < factor < 10:
        return [value / factor for value in imager], "magnification-corrected"
    if imager:
        return imager, "detector"
    return pixel, "unverified" if pixel else "none"


def _read_spacing_attribute(header: Dataset, keyword: str) -> list[float] | None:
    values = get_numbers(header, keyword)
    return values if _is_informative_pair(values) else None


def _read_pixel_shape(header: Dataset) -> list[float] | None:
    """Return a pixel's height and width. `1\\1` is a common default, so any other pair wins."""
    pairs = [get_lenient_numbers(header, keyword) for keyword in SHAPE_KEYWORDS]
    return min(filter(_is_informative_pair, pairs), key=lambda pair: pair == [1, 1], default=None)


def _is_informative_pair(values: list[float]) -> bool:
    is_valid = len(values) == 2 and all(1e-3 <= value < 1e10 for value in values)
    return is_valid and not _matches_dpi(values, SCREEN_DPI, decimals=3)


def _matches_dpi(spacing: list[float], densities: tuple[int, ...], decimals: int) -> bool:
    """Whether both values of `spacing` are one of `densities`, to that many `decimals`."""
    rounded = {round(value, decimals) for value in spacing}
    return any(rounded == {round(MM_PER_INCH / dpi, decimals)} for dpi in densities)
