"""Where the image and its enlarged insets lie in the overlay, in the image's own units."""

from typing import NamedTuple

from orthoserve.result import Inset

MIN_ZOOM = 1.6
"""How much larger than the main image an inset shows its joint."""
MAX_STACKED_INSET_COUNT = 2
FLANKING_INSET_SIZE = 0.23
"""As a fraction of the image's height."""


class InsetPlacement(NamedTuple):
    """An inset with its joint's row in the upright image, and the side that the joint faces."""

    inset: Inset
    row: float
    faces_right: bool


class Square(NamedTuple):
    left: float
    top: float
    size: float


class Layout(NamedTuple):
    width: float
    height: float
    image_left: float
    image_top: float
    insets: list[tuple[Inset, Square]]


def compute_layout(width: float, height: float, placements: list[InsetPlacement]) -> Layout:
    """Return the layout of a `width` x `height` image with its insets.

    One or two hips are stacked on the right of the image. The more numerous joints of legs flank
    it, each on its own side and level with its joint.
    """
    if not placements:
        return Layout(width, height, 0, 0, [])
    min_size = MIN_ZOOM * max(placement.inset.size for placement in placements)
    if len(placements) <= MAX_STACKED_INSET_COUNT:
        return _stack_insets(width, height, placements, min_size)
    return _flank_with_insets(width, height, placements, min_size)


def _stack_insets(
    width: float, height: float, placements: list[InsetPlacement], min_size: float
) -> Layout:
    size = max(min_size, min(height / len(placements), 0.75 * width))
    total_height = max(height, size * len(placements))
    top = (total_height - size * len(placements)) / 2
    ordered = sorted(placements, key=lambda placement: placement.faces_right)
    insets = [
        (placement.inset, Square(width, top + index * size, size))
        for index, placement in enumerate(ordered)
    ]
    return Layout(width + size, total_height, 0, (total_height - height) / 2, insets)


def _flank_with_insets(
    width: float, height: float, placements: list[InsetPlacement], min_size: float
) -> Layout:
    left, right = (
        sorted((p for p in placements if p.faces_right == side), key=lambda p: p.row)
        for side in (False, True)
    )
    size = min(max(min_size, FLANKING_INSET_SIZE * height), height / max(len(left), len(right)))
    image_left = size if left else 0
    insets = []
    for column, column_left in ((left, 0.0), (right, image_left + width)):
        min_top = 0.0
        for index, placement in enumerate(column):
            max_top = height - size * (len(column) - index)
            top = min(max(placement.row - size / 2, min_top), max_top)
            insets.append((placement.inset, Square(column_left, top, size)))
            min_top = top + size
    return Layout(image_left + width + (size if right else 0), height, image_left, 0, insets)
