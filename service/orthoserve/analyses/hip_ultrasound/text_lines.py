"""The boxes of a screen's lines of text.

The beam blurs echoes sideways, so only what the scanner draws has sharp vertical edges. Finding
those takes a few milliseconds, where a text-detection network takes hundreds.
"""

from typing import NamedTuple

import cv2
import numpy as np

EDGE_CONTRAST = 0.27
"""Of the screen's range of intensities, between the pixels to either side."""
MIN_HEIGHT, MAX_HEIGHT = 7, 60
LETTER_GAP = 27
"""All three are in pixels."""
WORD_GAP = 1.7
"""In line heights."""
MIN_EDGE_FRACTION = 0.1
CRISP_STEP = 35
"""The mean step in intensity across a line of text is at least about this."""
SIDE_MARGIN, BANNER_HEIGHT = 0.05, 0.07
"""In screen heights: the margins hold the scanner's settings, and the banner holds names."""
MAX_BOXES = 200


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def add_margins(self) -> Box:
        """Return a larger box: the foot of an L or the bar of a T has no vertical edge."""
        across, down = round(0.5 * self.height), round(0.3 * self.height)
        left, top = max(self.left - across, 0), max(self.top - down, 0)
        return Box(left, top, self.right + across, self.bottom + down)

    def is_peripheral(self, screen_shape: tuple[int, ...]) -> bool:
        """Return whether the box is in the banner or reaches into a side margin."""
        rows, columns = screen_shape
        is_in_margin = min(self.left, columns - self.right) < SIDE_MARGIN * rows
        return is_in_margin or self.bottom < BANNER_HEIGHT * rows

    def is_stacked_with(self, other: Box) -> bool:
        """Return whether `other` is the line above or below, in a font of about this size."""
        gap = max(self.top, other.top) - min(self.bottom, other.bottom)
        overlap = min(self.right, other.right) - max(self.left, other.left)
        is_similar = 2 * abs(self.height - other.height) < self.height
        return is_similar and 0 <= gap < self.height and 2 * overlap > min(self.width, other.width)

    def crop_pixels(self, pixels: np.ndarray) -> np.ndarray:
        return pixels[self.top : self.bottom, self.left : self.right]


def find_lines(screen: np.ndarray) -> list[Box]:
    """Return the lines on `screen`, 8-bit pixels that span their range, likeliest caption first."""
    steps = cv2.morphologyEx(screen, cv2.MORPH_GRADIENT, _make_kernel(1, 3))
    edges = _find_letter_edges(steps)
    joined = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _make_kernel(1, LETTER_GAP))
    # A ruler that crosses several lines must not tie them together.
    joined = cv2.morphologyEx(joined, cv2.MORPH_OPEN, _make_kernel(1, MIN_HEIGHT))
    contours, _ = cv2.findContours(joined, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [Box(x, y, x + w, y + h) for x, y, w, h in map(cv2.boundingRect, contours)]
    words = [box for box in boxes if _is_text_like(box, edges)]

    def compute_prominence(box: Box) -> float:
        crispness = min(box.crop_pixels(steps).mean() / CRISP_STEP, 1)
        return float(crispness**2 * box.height * (0.5 if box.is_peripheral(screen.shape) else 1))

    words = sorted(words, key=compute_prominence, reverse=True)[:MAX_BOXES]
    lines = [line for line in _merge_into_lines(words) if line.width > line.height]
    return sorted(lines, key=compute_prominence, reverse=True)


def _make_kernel(rows: int, columns: int) -> np.ndarray:
    return np.ones((rows, columns), np.uint8)


def _find_letter_edges(steps: np.ndarray) -> np.ndarray:
    """Return a mask of sharp edges, without speckle and the long edges of rulers and frames."""
    sharp = (steps > 255 * EDGE_CONTRAST).view(np.uint8)
    edges = cv2.morphologyEx(sharp, cv2.MORPH_OPEN, _make_kernel(3, 1))
    return edges - cv2.morphologyEx(edges, cv2.MORPH_OPEN, _make_kernel(MAX_HEIGHT + 1, 1))


def _is_text_like(box: Box, edges: np.ndarray) -> bool:
    if not MIN_HEIGHT <= box.height <= MAX_HEIGHT or box.width < box.height / 2:
        return False
    return bool(box.crop_pixels(edges).mean() > MIN_EDGE_FRACTION)


def _merge_into_lines(words: list[Box]) -> list[Box]:
    lines: list[Box] = []
    for word in sorted(words):
        for index, line in enumerate(lines):
            if _is_continuation(line, word):
                top, bottom = min(line.top, word.top), max(line.bottom, word.bottom)
                lines[index] = Box(line.left, top, max(line.right, word.right), bottom)
                break
        else:
            lines.append(word)
    return lines


def _is_continuation(line: Box, word: Box) -> bool:
    shared_rows = min(line.bottom, word.bottom) - max(line.top, word.top)
    taller = max(line.height, word.height)
    is_inside = word.right <= line.right and shared_rows == word.height
    is_next = shared_rows > 0.55 * taller and word.left - line.right < WORD_GAP * taller
    return is_inside or is_next
