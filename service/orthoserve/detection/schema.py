"""Inputs and output names of the `survey` pack's networks, shared with training."""

import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage

INPUT_SHAPE = (224, 224)
HIP_KEYPOINTS = ("teardrop", "femoral_head_centre", "sourcil_lateral")
DETECTOR_KEYPOINTS = (*HIP_KEYPOINTS, "knee", "ankle")
"""Each has two outputs: `.right` on the upright image's left, and `.left` on its right."""
ANATOMY_CLASSES = ("both_hips", "one_hip", "long_film")
ROTATION_CLASSES = ("turned_0", "turned_90", "turned_180", "turned_270")
STRETCH_CLASSES = ("stretched_tall", "stretched_wide")
AGE_CLASSES = ("immature", "under_five", "infant")
DETECTOR_CLASSES = (
    *ANATOMY_CLASSES,
    "several",
    "frog_leg",
    "lateral",
    "inverted",
    *AGE_CLASSES,
    *STRETCH_CLASSES,
    *ROTATION_CLASSES,
)
DETECTOR_MASKS = ("hip", "knee", "implant", "marker", "ball")
"""Each holds one disc for each object of its type."""

MARKER_SHAPE = (64, 64)
MARKER_CROP_RADII = 6
"""The side of the `marker` network's crop, in radii of the candidate's disc."""
MARKER_KEYPOINTS = ("centre", "edge")
"""`edge` lies one radius to the right of `centre`."""
LETTERS = ("R", "L", "D", "G", "E", "I", "S")
MARKER_CLASSES = (*LETTERS, "ball")

NARROW_ASPECT = 2.0
"""An image with a larger aspect ratio is input in portrait, and widened by this factor."""


def is_narrow(size: np.ndarray) -> bool:
    return bool(size.max() > NARROW_ASPECT * size.min())


def compute_input_pixel_sizes(size: np.ndarray) -> np.ndarray:
    """Return the width and height of one input pixel on an image of `size`.

    At equal scales a long-leg image would be too few pixels wide to tell medial from lateral.
    """
    pixel_sizes = np.full(2, size.max() / INPUT_SHAPE[0])
    if is_narrow(size):
        pixel_sizes[size.argmin()] /= NARROW_ASPECT
    return pixel_sizes


def build_input_crop(image: GreyImage) -> Crop:
    """Return the crop that holds the whole of `image`."""
    right, down = np.diag(compute_input_pixel_sizes(image.size))
    is_landscape = is_narrow(image.size) and image.size[0] > image.size[1]
    return Crop(image.centre, right, down, INPUT_SHAPE).rotate(90 * is_landscape)
