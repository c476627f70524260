"""A screen's caption, from the few lines of its text that can be one.

Recognition costs more than the route's network, in proportion to a line's width. So a long line is
read only if its first letters can begin a caption, and a screen has a budget of columns.
"""

import hashlib
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable

import cv2
import numpy as np

from orthoserve.analyses.hip_ultrasound.caption import (
    Caption,
    CaptionLine,
    can_start_caption,
    combine_lines,
    parse_line,
)
from orthoserve.analyses.hip_ultrasound.ocr import LINE_HEIGHT, get_recogniser
from orthoserve.analyses.hip_ultrasound.text_lines import Box, find_lines
from orthoserve.runtime.cores import choose_thread_count

WIDTH_SCALE = 0.52
"""The recogniser reads condensed letters as well, and sooner."""
PREFIX_COLUMNS = 48
COLUMN_BUDGET, MAX_COLUMNS = 300, 1000
"""Past the first, only a line that is likelier than any yet read to be a caption is read."""
MAX_SCREEN_SIZE = 1200
"""A screen whose shorter side has more pixels than this is downsampled."""
MIN_HEIGHT_RATIO = 0.76
"""To a caption's height. The lines of a caption share a font, but not all have descenders."""
MAX_CACHED_LINES = 1024

_cache: OrderedDict[bytes, object] = OrderedDict()
"""By a salted hash of a line's pixels, what was parsed from it. It holds no text and no pixels."""
_cache_lock, _salt = threading.Lock(), secrets.token_bytes()


def read_caption(pixels: np.ndarray, thread_count: int) -> Caption:
    """Return the caption on the screen or pane `pixels`."""
    screen = _convert_to_8_bit(pixels)
    boxes, column_count = find_lines(screen), 0
    lines: dict[Box, CaptionLine] = {}
    for box in boxes:
        heights = [
            other.height for other, line in lines.items() if line.sides and line.is_qualified
        ]
        if box.height < MIN_HEIGHT_RATIO * min(heights, default=0):
            continue
        strip = _cut_strip(screen, box)
        budget = COLUMN_BUDGET if box.is_peripheral(screen.shape) else MAX_COLUMNS
        is_long = strip.shape[1] > 2 * PREFIX_COLUMNS
        if column_count > budget or strip.shape[1] > MAX_COLUMNS / 2:
            continue
        column_count += PREFIX_COLUMNS * is_long
        if is_long and not _recognise(strip[:, :PREFIX_COLUMNS], can_start_caption, thread_count):
            continue
        column_count += strip.shape[1]
        if line := _recognise(strip, parse_line, thread_count):
            lines[box] = line
    others = [box for box in boxes if box not in lines]
    return combine_lines(
        line for box, line in lines.items() if not _is_soft_key(box, line, others, screen.shape)
    )


def _is_soft_key(box: Box, line: CaptionLine, others: list[Box], shape: tuple[int, ...]) -> bool:
    """Return whether a side that stands alone may be a key, initials or part of other text."""
    if line.is_qualified or not line.sides:
        return False
    is_in_menu = any(box.is_stacked_with(other) for other in others)
    return is_in_menu or (box.is_peripheral(shape) and not line.is_capitalised_label)


def _recognise[T](strip: np.ndarray, parse: Callable[[str], T], thread_count: int) -> T:
    """Return `parse` of the text in `strip`. A strip that was seen before is not read again."""
    key = hashlib.blake2b(strip.tobytes() + parse.__name__.encode(), key=_salt).digest()
    with _cache_lock:
        if key in _cache:
            _cache.move_to_end(key)
            return _cache[key]  # type: ignore[return-value]
    parsed = parse(get_recogniser(choose_thread_count(thread_count)).read_line(strip))
    with _cache_lock:
        _cache[key] = parsed
        if len(_cache) > MAX_CACHED_LINES:
            _cache.popitem(last=False)
    return parsed


def _convert_to_8_bit(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype != np.uint8:
        pixels = pixels.astype(np.float32)
    if (factor := MAX_SCREEN_SIZE / min(pixels.shape)) < 1:
        pixels = cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    return cv2.normalize(pixels, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def _cut_strip(screen: np.ndarray, box: Box) -> np.ndarray:
    pixels = box.add_margins().crop_pixels(screen)
    column_count = round(pixels.shape[1] * LINE_HEIGHT / len(pixels) * WIDTH_SCALE)
    size = max(column_count, LINE_HEIGHT // 2), LINE_HEIGHT
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
