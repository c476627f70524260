"""Finding where a stitched image's parts have slipped sideways against each other.

A long image is joined from several exposures. If the patient moved between two, every edge of the
leg shifts sideways at one level, by one distance. A sound seam changes only the brightness.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy import fft

from orthoserve.analyses.long_leg.roi import Limb
from orthoserve.detection.legs import JOINTS
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage

STEPS_PER_FEMUR = 300
"""A bone is sampled at about 1.4 mm. The lengths below are in these steps."""
STRIP_WIDTH, MAX_OFFSET = 128, 32
BAND = 3
"""The rows whose mean is compared on each side of a level."""
KNEE_RADIUS = 14
"""A slip this near the knee's centre runs between its landmarks."""


class SeamProfile(NamedTuple):
    """One way in which two exposures are joined."""

    radius: int
    """The rows that are compared lie this far above and below the level."""
    min_offset: int
    min_correlation: float
    """The correlation of their edges, once the slip is undone."""
    min_gain: float
    """How much better that is than with no slip."""


SEAM_PROFILES = (
    SeamProfile(2, 4, 0.5, 0.22),
    SeamProfile(5, 4, 0.55, 0.31),
    SeamProfile(9, 6, 0.65, 0.42),
)
"""A clean cut, a narrow blend and a wide one. The limits keep sound seams from being flagged."""
JOINT_ROWS, EXTRA_JOINT_GAIN = 64, 0.2
"""At each end of a strip the outline changes fast by itself, or at an implant's end."""
MIN_CONTINUITY = 0.6
"""The correlation of the rows on one side of a seam with each other."""


def find_misaligned_segments(image: GreyImage, upright: Crop, limbs: list[Limb]) -> list[list[str]]:
    """Return, for each of `limbs`, which of `femur`, `knee` and `tibia` have a slipped seam."""
    levels = [level for limb in limbs for level in _find_seam_levels(image, upright, limb)]
    return [_get_segments_at(levels, upright, limb) for limb in limbs]


def _project_to_level(point: np.ndarray, upright: Crop) -> float:
    return float(point @ upright.down / upright.pixel_size)


def _get_segments_at(levels: list[float], upright: Crop, limb: Limb) -> list[str]:
    """A seam runs across the whole image, so one that either leg shows counts for both."""
    hip, knee, ankle = (
        _project_to_level(limb.estimate_position(joint), upright)
        for joint in ("hip", "knee", "ankle")
    )
    radius = KNEE_RADIUS * limb.femur_length / STEPS_PER_FEMUR
    spans = {
        "femur": (hip - radius, knee + radius),
        "knee": (knee - radius, knee + radius),
        "tibia": (knee - radius, ankle - radius / 2),
    }
    return [
        segment for segment, (top, end) in spans.items() if any(top < at < end for at in levels)
    ]


def _find_seam_levels(image: GreyImage, upright: Crop, limb: Limb) -> list[float]:
    levels = []
    for start, end in (("hip", "knee"), ("knee", "ankle")):
        # Without both ends a bone's course is unknown, and nothing is measured along it.
        if np.isnan(limb.joints[[JOINTS.index(start), JOINTS.index(end)]]).any():
            continue
        strip = _build_strip_crop(
            upright, limb.estimate_position(start), limb.estimate_position(end), limb.femur_length
        )
        edges = _compute_edges(image.sample_crop(strip), image.compute_coverage_mask(strip))
        spectra = fft.rfft(edges, STRIP_WIDTH + MAX_OFFSET)
        for row in np.flatnonzero(
            np.any([_detect_offsets(spectra, profile) for profile in SEAM_PROFILES], axis=0)
        ):
            levels.append(
                _project_to_level(strip.map_to_image(np.array([STRIP_WIDTH / 2, row])), upright)
            )
    return levels


def _build_strip_crop(
    upright: Crop, start: np.ndarray, end: np.ndarray, femur_length: float
) -> Crop:
    """Return a crop in which the bone runs straight down, sheared to keep the image's rows."""
    step = femur_length / STEPS_PER_FEMUR
    rows = max(
        round((_project_to_level(end, upright) - _project_to_level(start, upright)) / step), 1
    )
    shape = (rows + 4 * SEAM_PROFILES[-1].radius, STRIP_WIDTH)
    return Crop(
        (start + end) / 2, upright.right / upright.pixel_size * step, (end - start) / rows, shape
    )


def _compute_edges(pixels: np.ndarray, is_inside: np.ndarray) -> np.ndarray:
    """Return the vertical edges, saturated so that no ruler or implant outweighs the bone."""
    smooth = cv2.blur(cv2.GaussianBlur(pixels, (7, 1), 1), (1, BAND))
    slope = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, ksize=1) * is_inside
    row_mean = np.abs(slope).mean(axis=1, keepdims=True) + 1e-6
    edges = np.tanh(slope / row_mean)
    return edges / (np.linalg.norm(edges, axis=1, keepdims=True) + 1e-6)


def _detect_offsets(spectra: np.ndarray, profile: SeamProfile) -> np.ndarray:
    """Return whether the leg shifts sideways at each row, and is straight above and below it."""
    radius = profile.radius
    products = spectra[: -2 * radius].conj() * spectra[2 * radius :]
    shifts = np.arange(-MAX_OFFSET, MAX_OFFSET + 1)
    matches = fft.irfft(products)[:, shifts]
    shifted_match = matches[:, abs(shifts) >= profile.min_offset].max(axis=1)
    unshifted_match = matches[:, abs(shifts) <= profile.min_offset // 3].max(axis=1)
    min_gain = np.full(len(matches), profile.min_gain + EXTRA_JOINT_GAIN)
    min_gain[JOINT_ROWS - radius : radius - JOINT_ROWS] = profile.min_gain
    steps = (shifted_match > profile.min_correlation) & (shifted_match - unshifted_match > min_gain)
    # A slanting line matches itself at a shift too, but it does so at every level.
    is_continuous = np.pad(unshifted_match > MIN_CONTINUITY, 2 * radius)
    return np.pad(steps & is_continuous[: -4 * radius] & is_continuous[4 * radius :], radius)
