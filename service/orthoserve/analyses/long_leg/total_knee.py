"""A total knee has no notch or spine: they are defined as the midpoints of its two components."""

import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.prediction import Landmark

MIDPOINTS = {"femoral_notch": "femoral_condyle", "tibial_spine": "tibial_plateau"}
CONDYLE_OFFSET, PATCH_SIZE = 16, 9
"""In crop pixels: how far above its lowest point a condyle is sampled, and the sample's size."""
MAX_INTENSITY_DIFFERENCE = 0.2
"""Between two metal condyles, as a fraction of the crop's range."""

Knee = dict[str, Landmark]


def _get_line_ends(knee: Knee, line: str) -> tuple[Landmark, Landmark]:
    return knee[f"{line}_lateral"], knee[f"{line}_medial"]


def is_total_replacement(image: GreyImage, crop: Crop, knee: Knee) -> bool:
    """Return whether both condyles of a replaced `knee` are metal, and not only one."""
    pixels = image.sample_crop(crop)
    condyles = np.array([end.point for end in _get_line_ends(knee, "femoral_condyle")])
    inside = crop.map_from_image(condyles) - [0, CONDYLE_OFFSET]
    corners = np.clip(inside - PATCH_SIZE // 2, 0, np.array(crop.shape[::-1]) - PATCH_SIZE).astype(
        int
    )
    lateral, medial = (
        np.median(pixels[y : y + PATCH_SIZE, x : x + PATCH_SIZE]) for x, y in corners
    )
    return bool(
        abs(lateral - medial) < MAX_INTENSITY_DIFFERENCE * np.ptp(np.percentile(pixels, (2, 98)))
    )


def replace_with_midpoints(knee: Knee) -> Knee:
    return knee | {
        name: _compute_midpoint(*_get_line_ends(knee, line)) for name, line in MIDPOINTS.items()
    }


def _compute_midpoint(lateral: Landmark, medial: Landmark) -> Landmark:
    return Landmark(
        point=(lateral.point + medial.point) / 2,
        error=(lateral.error + medial.error) / 2,
        peak_fraction=(lateral.peak_fraction + medial.peak_fraction) / 2,
        visible=(lateral.visible + medial.visible) / 2,
        hidden=lateral.hidden or medial.hidden,
    )
