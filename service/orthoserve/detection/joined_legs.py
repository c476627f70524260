"""Whether two legs come from two pictures, which the `several` class alone often misses."""

import numpy as np

from orthoserve.detection.legs import JOINTS, Legs
from orthoserve.detection.orientation import OrientedImage
from orthoserve.imaging.crop import Crop

STRIP_SHAPE = (1024, 48)
"""Of the strip between the knees. A row is about a millimetre."""
CANVAS_TOLERANCE = 0.02
"""The canvas is within this fraction of the intensity range from its darkest or brightest."""
MAX_LEVEL_DIFFERENCE = 0.05
"""Between the two legs' joints, in femur lengths."""


def are_legs_joined(oriented: OrientedImage, legs: Legs, is_suspected: bool) -> bool:
    """Return whether the top and bottom edges both step between the knees.

    If `is_suspected`, one step or uneven joints suffice. Alone, neither is a sign: a redacted name
    makes one step, and unequal legs are why many such images are taken.
    """
    if len(legs) < 2:
        return False
    strip = oriented.image.sample_crop(_build_strip(oriented, legs), supersample=1)
    tolerance = CANVAS_TOLERANCE * np.ptp(strip)
    canvases = (strip <= strip.min() + tolerance, strip >= strip.max() - tolerance)
    step_count = max(_has_step(canvas) + _has_step(canvas[::-1]) for canvas in canvases)
    joints = np.array(list(legs.values()))
    down = oriented.upright.down / oriented.upright.pixel_size
    femur_length = np.nanmax(np.linalg.norm(np.diff(joints, axis=1), axis=-1))
    is_uneven = np.nanmax(abs((joints[1] - joints[0]) @ down)) > MAX_LEVEL_DIFFERENCE * femur_length
    return step_count == 2 or (is_suspected and (step_count == 1 or bool(is_uneven)))


def _build_strip(oriented: OrientedImage, legs: Legs) -> Crop:
    image, upright = oriented.image, oriented.upright
    right, down = upright.right / upright.pixel_size, upright.down / upright.pixel_size
    first, second = ((leg[JOINTS.index("knee")] - image.centre) @ right for leg in legs.values())
    return Crop(
        image.centre + right * (first + second) / 2,
        right * abs(second - first) / STRIP_SHAPE[1],
        down * abs(image.size @ down) / STRIP_SHAPE[0],
        STRIP_SHAPE,
    )


def _has_step(is_canvas: np.ndarray) -> int:
    """Return 1 if the canvas's lower edge is two level runs at least two rows apart."""
    edge = is_canvas.argmin(axis=0)
    index = int(abs(np.diff(edge)).argmax())
    # The columns at the step may hold some of each picture.
    runs = edge[: max(index - 1, 0)], edge[index + 3 :]
    if any(len(run) < len(edge) // 6 or np.ptp(run) > 1 for run in runs):
        return 0
    return int(abs(np.median(runs[0]) - np.median(runs[1])) >= 2)
