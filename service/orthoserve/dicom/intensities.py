"""Converts stored values to the networks' input: of any scale, and logarithmic in the beam.

Rescaling is skipped, and so are windows and VOI tables: they are for viewing, and can clip bone.
"""

import numpy as np
from pydicom import Dataset

from orthoserve.dicom import tags
from orthoserve.errors import Unreadable

SAMPLE_GRID_SIZE = 200
MAX_EXPOSURE_RATIO = 4096
"""Anything darker than the open beam by more than this is masked, or noise."""
OPEN_BEAM = 0.8
MAX_RAW_TRANSMISSION = {10: 0.13, 50: 0.25}
"""By percentile of the body, the largest fraction of the beam that a raw image shows."""
MAX_RAW_CLIPPED_FRACTION = 0.0002
"""Scatter reaches every part of a detector. Pixels at no exposure come from a window."""


def is_inverted(header: Dataset) -> bool:
    """PresentationLUTShape only restates the photometric tag, so it is never applied too."""
    slope = tags.get_lenient_numbers(header, "RescaleSlope")
    has_negative_slope = bool(slope) and slope[0] < 0 and not has_modality_lut(header)
    return (
        tags.get_text(header, "PhotometricInterpretation").upper() == "MONOCHROME1"
    ) != has_negative_slope


def has_modality_lut(header: Dataset) -> bool:
    """An item whose LUTData is missing or empty counts as absent."""
    items = tags.get_sequence(header, "ModalityLUTSequence")[:1]
    elements = [item.get_item("LUTData", keep_deferred=True) for item in items]
    return any(e is not None and e.value not in (None, b"", []) for e in elements)


def apply_modality_lut(pixels: np.ndarray, header: Dataset) -> np.ndarray:
    [item, *_] = tags.get_sequence(header, "ModalityLUTSequence")
    # The descriptor's first two values are 16 bits, whether they were written as US or SS.
    count, first = (int(n) & 0xFFFF for n in tags.get_numbers(item, "LUTDescriptor")[:2])
    count = count or 1 << 16
    if pixels.dtype.kind == "i" and first >= 1 << 15:
        first -= 1 << 16
    data = item.LUTData
    if isinstance(data, bytes):
        order = ">" if header.original_encoding[1] is False else "<"
        data = np.frombuffer(data, f"{order}u2" if len(data) >= 2 * count else "u1")
    table = np.array(data, ndmin=1).astype(np.uint16)[:count]
    if len(table) < count:
        raise Unreadable(
            "bad_pixel_description", f"The modality LUT has {len(table)} of {count} entries."
        )
    if pixels.itemsize > 2:
        pixels = np.clip(pixels, first, first + count - 1).astype(f"{pixels.dtype.kind}2")
    return _apply_table(pixels, table[np.clip(_list_all_values(pixels) - first, 0, count - 1)])


def clip_distant_padding(pixels: np.ndarray, header: Dataset) -> np.ndarray:
    """Clip padding values far outside the image's range, which would compress its contrast."""
    ends = [tags.get_integer(header, f"PixelPadding{end}") for end in ("Value", "RangeLimit")]
    # Either may have been written as US or SS.
    padding = np.array([end for end in ends if end is not None]).astype(pixels.dtype)
    if not padding.size:
        return pixels
    sample = _subsample_pixels(pixels)
    image_values = sample[(sample < padding.min()) | (sample > padding.max())]
    if not 0 < image_values.size < sample.size:
        return pixels
    low, high = int(image_values.min()), int(image_values.max())
    margin = (high - low) // 2
    if low - margin <= int(padding.min()) and int(padding.max()) <= high + margin:
        return pixels
    return np.maximum(pixels, low) if padding.min() < low else np.minimum(pixels, high)


def may_be_linear(header: Dataset) -> bool:
    """Whether `header` says that the values, after any modality LUT, are linear in the beam.

    Many processed images are tagged LIN too, so that is never trusted FOR PRESENTATION.
    """
    relationship = tags.get_text(header, "PixelIntensityRelationship").upper()
    # An angiographic image's modality LUT maps LOG back to linear.
    is_stated = relationship == "LIN" or (relationship == "LOG" and has_modality_lut(header))
    return is_stated and tags.read_intent(header) != tags.FOR_PRESENTATION


def detect_linear_sign(pixels: np.ndarray, header: Dataset) -> int | None:
    """Return 1 or -1 if `pixels` rise or fall linearly with the beam, and None if they do not.

    LIN is trusted in a FOR PROCESSING image. Any other needs a raw image's histogram too.
    """
    if not may_be_linear(header):
        return None
    sample = _subsample_pixels(pixels)
    stated_sign = tags.get_integer(header, "PixelIntensityRelationshipSign")
    sign = stated_sign if stated_sign in (1, -1) else None
    is_tagged_linear = tags.get_text(header, "PixelIntensityRelationship").upper() == "LIN"
    if is_tagged_linear and tags.read_intent(header) == tags.FOR_PROCESSING:
        return sign or min(1, -1, key=lambda sign: _measure_transmission(sample, sign, 50))
    sign = sign or (1 if is_inverted(header) else -1)
    return sign if _has_raw_histogram(sample, sign) else None


def apply_log_transform(pixels: np.ndarray, sign: int) -> np.ndarray:
    """Return the logarithm of the exposure, keeping the polarity. `sign` is that of `pixels`."""
    sample = _subsample_pixels(pixels)
    dark = _get_unexposed_value(sample, sign)
    brightest = max(float(np.max(sign * (sample - dark))), 2.0)
    floor = max(brightest / MAX_EXPOSURE_RATIO, 1.0)
    levels = (
        pixels.astype(np.float32)
        if pixels.itemsize > 2
        else _list_all_values(pixels).astype(np.float32)
    )
    levels -= dark
    levels *= sign / floor
    np.log(np.clip(levels, 1, brightest / floor, out=levels), out=levels)
    levels *= sign * np.iinfo(np.int16).max / np.log(brightest / floor)
    return levels if pixels.itemsize > 2 else _apply_table(pixels, levels.astype(np.int16))


def _get_unexposed_value(sample: np.ndarray, sign: int) -> float:
    """Return the stored value of zero exposure: zero, or the maximum of the bits in use."""
    if sign > 0:
        return min(float(sample.min()), 0.0)
    return 2.0 ** int(max(sample.max(), 0)).bit_length() - 1


def _has_raw_histogram(sample: np.ndarray, sign: int) -> bool:
    clipped_fraction = np.mean(_normalise_exposure(sample, sign) <= 0)
    return bool(clipped_fraction < MAX_RAW_CLIPPED_FRACTION) and all(
        _measure_transmission(sample, sign, percentile) < limit
        for percentile, limit in MAX_RAW_TRANSMISSION.items()
    )


def _measure_transmission(sample: np.ndarray, sign: int, percentile: float) -> float:
    """Return that `percentile` of the fraction of the beam that passes through the body."""
    exposure = _normalise_exposure(sample, sign)
    body = exposure[(exposure > 0) & (exposure < OPEN_BEAM)]
    return float(np.percentile(body, percentile)) if body.size else 1.0


def _normalise_exposure(sample: np.ndarray, sign: int) -> np.ndarray:
    """Return the centre of `sample`, clear of the collimator, as fractions of the open beam."""
    exposure = sign * (sample - _get_unexposed_value(sample, sign))
    exposure /= max(np.percentile(exposure, 99.5), 1)
    rows, columns = (side // 8 for side in exposure.shape)
    return exposure[rows : len(exposure) - rows, columns : exposure.shape[1] - columns]


def _subsample_pixels(pixels: np.ndarray) -> np.ndarray:
    rows, columns = (max(side // SAMPLE_GRID_SIZE, 1) for side in pixels.shape)
    return pixels[::rows, ::columns]


def _list_all_values(pixels: np.ndarray) -> np.ndarray:
    """Return every value of the 8- or 16-bit type of `pixels`, ordered by bit pattern."""
    patterns = np.arange(1 << (8 * pixels.itemsize), dtype=f"u{pixels.itemsize}")
    return patterns.view(pixels.dtype).astype(np.int32)


def _apply_table(pixels: np.ndarray, table: np.ndarray) -> np.ndarray:
    return table[pixels.view(f"u{pixels.itemsize}")]
