"""Anti-aliased text in OpenCV's built-in typeface, so that no font has to be installed."""

import threading
from functools import lru_cache

import cv2
import numpy as np

from orthoserve.analyses.quantity import Colour

REGULAR, BOLD = 400, 700
_FONT_FACE = cv2.FontFace("sans")
_FONT_LOCK = threading.Lock()


@lru_cache(maxsize=4096)
def measure_text_width(text: str, size: int, weight: int = REGULAR) -> int:
    with _FONT_LOCK:
        return cv2.getTextSize((0, 0), text, (0, 0), _FONT_FACE, size, weight)[2]


def draw_text(
    pixels: np.ndarray,
    text: str,
    x: float,
    baseline: float,
    size: int,
    colour: Colour,
    weight: int = REGULAR,
) -> None:
    """Draw `text` into `pixels`, which are BGR. `colour` is RGB."""
    with _FONT_LOCK:
        origin = round(x), round(baseline)
        cv2.putText(pixels, text, origin, colour[::-1], _FONT_FACE, size, weight)


def wrap_text(text: str, size: int, max_width: float, weight: int = REGULAR) -> list[str]:
    """Return `text` broken at spaces into lines no wider than `max_width`."""
    space_width = measure_text_width("n n", size, weight) - measure_text_width("nn", size, weight)
    lines: list[list[str]] = []
    line_width = max_width
    for word in text.split():
        word_width = measure_text_width(word, size, weight)
        if line_width + space_width + word_width > max_width:
            lines.append([])
            line_width = -space_width
        lines[-1].append(word)
        line_width += space_width + word_width
    return [" ".join(words) for words in lines]
