"""Samples that do not fit BitsStored: an overlay plane, a lossy overshoot or a deeper image.

The header cannot tell these apart. The pixels can: an image crosses a power of two
smoothly, and an overlay bit makes the values jump.
"""

from typing import NamedTuple

import numpy as np

from orthoserve.errors import Unreadable

SAMPLED_PIXELS = 500_000
MIN_IMAGE_SMOOTHNESS, MAX_OVERLAY_SMOOTHNESS = 0.25, 0.03
"""Bounds on the fraction of neighbours that differ in a bit and yet have close values."""
MAX_OVERSHOOT = 1 / 2
"""How far past the range lossy compression may ring at a hard edge, as a fraction of that range."""
MINOR_OVERSHOOT, MAX_OUTLIER_FRACTION = 1 / 16, 0.01


class BitDepth(NamedTuple):
    bits: int
    """Up to and including HighBit, if that lies above BitsStored."""
    stored: int
    signed: bool

    @property
    def limits(self) -> tuple[int, int]:
        span = 1 << self.stored
        return (-span // 2, span // 2 - 1) if self.signed else (0, span - 1)

    def measure_overshoot(self, samples: np.ndarray) -> float:
        """Return how far `samples` exceed the limits, as a fraction of the range."""
        low, high = self.limits
        below = low - int(samples.min()) if self.signed else 0
        return max(int(samples.max()) - high, below, 0) / (1 << self.stored)


def extract_image_bits(
    samples: np.ndarray, depth: BitDepth, deeper_stream: bool, lossy: bool
) -> np.ndarray:
    """Return `samples` without overlay bits or ringing.

    `deeper_stream` means that the codestream declares more bits than `depth`.
    """
    samples = samples.view(f"{'i' if depth.signed else 'u'}{samples.itemsize}")
    if depth.stored >= 8 * samples.itemsize or not (excess := depth.measure_overshoot(samples)):
        return samples
    rows = samples[:: max(samples.size // SAMPLED_PIXELS, 1)]
    is_unextended = depth.signed and samples.min() >= 0
    if lossy and excess < MAX_OVERSHOOT and not is_unextended:
        return np.clip(samples, *depth.limits) if _is_only_ringing(rows, depth) else samples
    # Where a sign has not been extended, black beside white would look like a smooth step.
    if depth.signed and (is_unextended or not deeper_stream):
        bits, is_ambiguous = depth.bits, False
    else:
        bits, is_ambiguous = _count_image_bits(rows, depth)
    has_overlay = not np.array_equal(_mask_low_bits(rows, bits), rows)
    # Lossy coding smears an overlay's edge over every bit beneath it.
    if deeper_stream and (is_ambiguous or (lossy and has_overlay and bits > depth.bits + 1)):
        raise Unreadable(
            "ambiguous_depth",
            f"The pixels use more than BitsStored ({depth.stored}), and do not show whether "
            "the other bits are image data or an overlay.",
        )
    pixels = _mask_low_bits(samples, bits)
    pixels >>= depth.bits - depth.stored
    return pixels


def _is_only_ringing(rows: np.ndarray, depth: BitDepth) -> bool:
    low, high = depth.limits
    margin = MINOR_OVERSHOOT * (high - low)
    return bool(np.mean((rows > high + margin) | (rows < low - margin)) < MAX_OUTLIER_FRACTION)


def _count_image_bits(rows: np.ndarray, depth: BitDepth) -> tuple[int, bool]:
    """Return the number of bits that the image uses, and whether a higher bit is ambiguous."""
    is_ambiguous, max_bits = False, 8 * rows.itemsize
    steps = _compute_differences(rows, max_bits)
    for bits in range(max_bits, depth.bits, -1):
        steps_without = _compute_differences(rows, bits - 1)
        crossings = steps[steps != steps_without]
        max_step = 1 << max(depth.bits - 1, bits - 3)
        smooth = np.mean(abs(crossings) < max_step) if crossings.size else 0
        if smooth >= MIN_IMAGE_SMOOTHNESS:
            return bits, is_ambiguous
        is_ambiguous |= bool(smooth > MAX_OVERLAY_SMOOTHNESS)
        steps = steps_without
    return depth.bits, is_ambiguous


def _compute_differences(rows: np.ndarray, bits: int) -> np.ndarray:
    return np.diff(_mask_low_bits(rows, bits).astype(np.int64))


def _mask_low_bits(samples: np.ndarray, bits: int) -> np.ndarray:
    """Return the low `bits` bits of `samples`, sign-extended if they are signed."""
    shift = max(8 * samples.itemsize - bits, 0)
    masked = samples << shift
    masked >>= shift
    return masked
