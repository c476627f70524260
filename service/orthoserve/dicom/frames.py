"""The base of the frame readers: checks the deadline and reserves memory before each decode."""

import threading
from abc import ABC, abstractmethod

import numpy as np

from orthoserve import budget
from orthoserve.dicom.codecs import DecodeFunction, DecodeRequest
from orthoserve.dicom.streams import Buffer

GREY_COPIES = 2.4
"""At most two converted copies of a frame exist at once, beside its reduced copies for crops."""
MAX_CONCURRENT_FRAMES, MAX_CACHED_FRAMES = 2, 3
"""For a cine loop."""


class FrameReader(ABC):
    """Any thread may read, under the budget of the thread that opened the file."""

    pixel_shape: list[float] | None = None
    """A pixel's height and width, where the file states them outside a DICOM header."""
    mirrored = False

    def __init__(
        self, rows: int, columns: int, count: int, decode: DecodeFunction, overlay_bytes: int
    ) -> None:
        """`overlay_bytes` is reserved too, for drawing the result."""
        self.rows, self.columns, self.frame_count = rows, columns, count
        self._decode, self._overlay_bytes = decode, overlay_bytes
        self._budget = budget.get_current()
        self._reserved_bytes, self._reservation_lock = 0, threading.Lock()

    @abstractmethod
    def read_grey(self, index: int, halvings: int = 0) -> np.ndarray:
        """Return frame `index`, halved up to `halvings` times where that saves time."""

    @abstractmethod
    def read_colour(self, index: int) -> np.ndarray | None:
        """Return frame `index` as 8-bit RGB, or None if the file is grey."""

    def decode_fragments(self, request: DecodeRequest, fragments: list[Buffer]) -> np.ndarray:
        # The stream is copied to its decoder, and once before that if it is fragmented.
        copied_bytes = sum(map(len, fragments)) * min(len(fragments), 2)
        colour_bytes = 0 if request.is_grey_output else request.output_bytes
        conversion_bytes = colour_bytes + self.estimate_grey_bytes(request.stream.sample_bytes)
        self.reserve_memory(max(copied_bytes + request.peak_bytes, conversion_bytes))
        with budget.use_budget(self._budget):
            data = fragments[0] if len(fragments) == 1 else b"".join(fragments)
            return self._decode(request, data)

    def estimate_grey_bytes(self, sample_bytes: int) -> int:
        return int(GREY_COPIES * self.rows * self.columns * max(sample_bytes, 2))

    def reserve_memory(self, peak: int) -> None:
        """Reserve enough for reading frames that each take `peak` bytes."""
        self._budget.check_deadline()
        if self.frame_count > 1:
            peak = (
                MAX_CONCURRENT_FRAMES * peak + MAX_CACHED_FRAMES * self.estimate_grey_bytes(2) // 2
            )
        with self._reservation_lock:
            if (extra_bytes := peak + self._overlay_bytes - self._reserved_bytes) > 0:
                self._budget.reserve_memory(extra_bytes)
                self._reserved_bytes += extra_bytes
