"""Uncompressed frames, as views of the file's bytes."""

from typing import NamedTuple

import numpy as np

from orthoserve.errors import Unreadable

COMPARED_BYTES = 1 << 18
MAX_STRIDES = 32
MAX_ROUGHNESS_RATIO = 0.7


class Layout(NamedTuple):
    rows: int
    columns: int
    samples: int
    """Two where neighbours share their colour, as in YBR_FULL_422."""
    dtype: np.dtype
    planar: bool

    @property
    def row_bytes(self) -> int:
        return self.columns * self.samples * self.dtype.itemsize

    @property
    def frame_bytes(self) -> int:
        return self.rows * self.row_bytes


def check_length(value: memoryview, layout: Layout, frames: int) -> None:
    """Check `value` against `layout`. Padding is allowed, but not longer rows or more frames."""
    expected_bytes = layout.frame_bytes * frames
    surplus = np.frombuffer(value[expected_bytes:], np.uint8)
    holds_more_frames = len(surplus) >= layout.frame_bytes and surplus.min() < surplus.max()
    if len(value) < expected_bytes or holds_more_frames or _has_longer_rows(value, layout, frames):
        detail = f"Pixel Data has {len(value)} bytes; the header needs {expected_bytes}."
        raise Unreadable("size_mismatch", detail)


def _has_longer_rows(value: memoryview, layout: Layout, frames: int) -> bool:
    """Of the row lengths that the data allows, the true one makes each row most like the next."""
    planes = layout.samples if layout.planar else 1
    size, count = layout.dtype.itemsize, layout.rows * frames * planes
    stated = layout.columns * layout.samples // planes
    max_stride, remainder = divmod(len(value) // size, count)
    if max_stride == stated:
        return False
    flat = np.frombuffer(value, layout.dtype, len(value) // size)
    start = layout.frame_bytes // size // 3
    strip = flat[start : start + max(COMPARED_BYTES // size, 4 * max_stride)][: 8 * COMPARED_BYTES]
    strip = strip.astype(np.float32)

    def measure_roughness(stride: int) -> float:
        steps = abs(strip[stride:] - strip[:-stride])
        return float(steps.mean()) if steps.size else 0.0

    stated_roughness = measure_roughness(stated)
    if remainder <= 1 and measure_roughness(max_stride) < stated_roughness:
        return True
    strides = range(max_stride, stated, -1)[:MAX_STRIDES]
    return min(map(measure_roughness, strides)) < MAX_ROUGHNESS_RATIO * stated_roughness


def view_frame(value: memoryview, layout: Layout, index: int) -> np.ndarray:
    """Return frame `index`, shaped (rows, columns) or (rows, columns, samples)."""
    rows, columns, samples, dtype, planar = layout
    flat = np.frombuffer(value, dtype, rows * columns * samples, index * layout.frame_bytes)
    flat = flat.astype(dtype.newbyteorder("="), copy=False)
    if samples == 1:
        return flat.reshape(rows, columns)
    if samples == 2:
        return flat.reshape(-1, 4)[:, [0, 2, 3, 1, 2, 3]].reshape(rows, columns, 3)
    if planar:
        return np.moveaxis(flat.reshape(3, rows, columns), 0, -1)
    return flat.reshape(rows, columns, 3)
