"""Acoustic shadows that start at the skin, as under a bubble in the gel.

The roof seems to end where one begins, so the network puts the lower limb on its edge.
"""

import cv2
import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import compute_intensity_range
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.prediction import find_occluded

SUPERFICIAL_OFFSET, MAX_SHADOW_WIDTH, MAX_LINE_WIDTH = 70, 61, 5
"""In the joint crop's pixels, of which a head's radius has about 40."""
MAX_ECHO_RATIO = 0.4
"""A shadowed column's brighter echoes have less than this fraction of its neighbours'."""
ECHO_QUANTILE = 0.9
"""The quantile of a column that stands for them."""


def find_shadowed_keypoints(points: np.ndarray, image: GreyImage, joint: Crop) -> np.ndarray:
    """Return which `points` are in or beside one. The columns of `joint` run along the beam."""
    # The joint's deeper half lies in the bones' own shadows.
    superficial = joint.shift(np.array([0, -SUPERFICIAL_OFFSET]))
    pixels = image.sample_crop(superficial, supersample=1)
    pixels = -pixels if image.inverted else pixels
    pixels = (pixels - compute_intensity_range(pixels)[0]) * image.compute_coverage_mask(
        superficial
    )
    brighter = np.quantile(pixels, ECHO_QUANTILE, axis=0).astype(np.float32)[None]
    # A ruler or a frame's edge is no tissue.
    echoes = cv2.morphologyEx(brighter, cv2.MORPH_OPEN, np.ones((1, MAX_LINE_WIDTH), np.uint8))
    # Darkness with tissue to one side only is the edge of the scan.
    padded = np.pad(echoes, ((0, 0), (MAX_SHADOW_WIDTH, MAX_SHADOW_WIDTH)))
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((1, MAX_SHADOW_WIDTH), np.uint8))
    neighbours = closed[:, MAX_SHADOW_WIDTH:-MAX_SHADOW_WIDTH]
    shadow = np.repeat(echoes < MAX_ECHO_RATIO * neighbours, len(pixels), axis=0)
    return find_occluded(joint.map_from_image(points), shadow.astype(np.float32), joint)
