"""The frames of a DICOM file's Pixel Data."""

import re
import struct
from functools import cached_property

import numpy as np
from pydicom import Dataset, uid

from orthoserve.dicom import colour, intensities, native, streams
from orthoserve.dicom.codecs import DecodeFunction, DecodeRequest
from orthoserve.dicom.depth import MINOR_OVERSHOOT, BitDepth, extract_image_bits
from orthoserve.dicom.fragments import is_encapsulated, split_into_frames
from orthoserve.dicom.frames import FrameReader
from orthoserve.dicom.header import translate_parse_errors
from orthoserve.dicom.streams import Buffer, Stream
from orthoserve.dicom.tags import get_integer, get_text
from orthoserve.errors import Unreadable, Unsupported

ENCAPSULATED_UNCOMPRESSED = uid.UID("1.2.840.10008.1.2.1.98")
RETIRED_JPEG = [uid.UID(f"1.2.840.10008.1.2.4.{number}") for number in range(52, 57)]
"""Arithmetic coding, spectral selection and full progression."""
LOSSY_SYNTAXES = [
    *(uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless),
    *(uid.JPEG2000, uid.JPEG2000MC, uid.HTJ2K, *RETIRED_JPEG),
]
SUPPORTED_SYNTAXES = [
    *uid.UncompressedTransferSyntaxes,
    *uid.JPEGTransferSyntaxes,
    *uid.JPEGLSTransferSyntaxes,
    *uid.JPEG2000TransferSyntaxes,
    *(uid.RLELossless, ENCAPSULATED_UNCOMPRESSED, *RETIRED_JPEG),
]
YBR = ("YBR_FULL", "YBR_FULL_422", "YBR_PARTIAL_422")
SAMPLES_PER_PIXEL = {
    **dict.fromkeys(("MONOCHROME1", "MONOCHROME2", "PALETTE COLOR"), 1),
    # JPEG 2000 decoders undo their own colour transform, so the last two come out as RGB.
    **dict.fromkeys(("RGB", *YBR, "YBR_RCT", "YBR_ICT"), 3),
}


class PixelData(FrameReader):
    def __init__(
        self, header: Dataset, value: memoryview, decode: DecodeFunction, overlay_bytes: int
    ) -> None:
        check_syntax(header)
        rows, columns, allocated = (
            _read_positive_integer(header, keyword)
            for keyword in ("Rows", "Columns", "BitsAllocated")
        )
        super().__init__(
            rows, columns, max(get_integer(header, "NumberOfFrames") or 1, 1), decode, overlay_bytes
        )
        if allocated not in (8, 16, 32):
            detail = f"BitsAllocated is {allocated}; 8, 16 and 32 are read."
            raise Unsupported("unsupported_pixels", detail)
        self.header, self.value, self.allocated = header, value, allocated
        self.syntax = header.file_meta.TransferSyntaxUID
        self.encapsulated = is_encapsulated(value)
        self.photometric = get_text(header, "PhotometricInterpretation").upper()
        self.samples = get_integer(header, "SamplesPerPixel") or SAMPLES_PER_PIXEL.get(
            self.photometric, 1
        )
        self.photometric = self.photometric or ("MONOCHROME2" if self.samples == 1 else "RGB")
        if self.photometric not in SAMPLES_PER_PIXEL or self.samples not in (1, 3):
            detail = f"PhotometricInterpretation must be one of {', '.join(SAMPLES_PER_PIXEL)}"
            raise Unsupported("unsupported_pixels", f"{detail}, with 1 or 3 samples a pixel.")
        stored = get_integer(header, "BitsStored") or allocated
        stored = stored if 1 <= stored <= allocated else allocated
        up_to_high_bit = min(max((get_integer(header, "HighBit") or 0) + 1, stored), allocated)
        self.depth = BitDepth(
            up_to_high_bit, stored, get_integer(header, "PixelRepresentation") == 1
        )

    def read_grey(self, index: int, halvings: int = 0) -> np.ndarray:
        with translate_parse_errors("pixel data"):
            samples, stream = self._read_samples(index, True, halvings if self._can_halve() else 0)
            if len(samples) < self.rows:
                # A larger overshoot means that overlay bits were averaged in.
                if self.depth.measure_overshoot(samples) < MINOR_OVERSHOOT:
                    return np.minimum(samples, min(self.depth.limits[1], int(samples.max())))
                samples, stream = self._read_samples(index, True)
            if samples.ndim == 3:
                if self._is_ybr_encoded(samples):
                    return _convert_for_opencv(np.ascontiguousarray(samples[..., 0]))
                return colour.compute_luminance(samples)
            if self.photometric == "PALETTE COLOR":
                return colour.compute_luminance(self._palette)[0][samples]
            is_deeper = bool(stream and stream.codec != "rle" and stream.depth > self.depth.bits)
            samples = extract_image_bits(
                samples, self.depth, is_deeper, self.syntax in LOSSY_SYNTAXES
            )
            samples = intensities.clip_distant_padding(samples, self.header)
            if intensities.has_modality_lut(self.header):
                samples = intensities.apply_modality_lut(samples, self.header)
            if sign := intensities.detect_linear_sign(samples, self.header):
                samples = intensities.apply_log_transform(samples, sign)
            return _convert_for_opencv(samples)

    def read_colour(self, index: int) -> np.ndarray | None:
        if self.samples == 1 and self.photometric != "PALETTE COLOR":
            return None
        with translate_parse_errors("pixel data"):
            samples, _ = self._read_samples(index, False)
            if samples.ndim == 3:
                return colour.convert_to_rgb8(
                    samples, self._is_ybr_encoded(samples), self.depth.stored
                )
            if self.photometric != "PALETTE COLOR":
                return None
            bits = max(int(self._palette.max()).bit_length(), 8)
            return colour.convert_to_rgb8(self._palette, False, bits)[0][samples]

    def _can_halve(self) -> bool:
        """Halving averages the stored values, so they must already be intensities."""
        return self.photometric.startswith("MONO") and not (
            self.depth.signed
            or intensities.has_modality_lut(self.header)
            or intensities.may_be_linear(self.header)
            or get_integer(self.header, "PixelPaddingValue")
        )

    def _is_ybr_encoded(self, samples: np.ndarray) -> bool:
        return colour.is_ybr_encoded(samples, self.photometric in YBR, self.depth.stored)

    @cached_property
    def _palette(self) -> np.ndarray:
        return colour.read_palette(self.header, self.allocated // 8)

    @cached_property
    def _fragments(self) -> list[list[memoryview]]:
        return split_into_frames(self.value, self.frame_count)

    def _read_samples(
        self, index: int, grey: bool, halvings: int = 0
    ) -> tuple[np.ndarray, Stream | None]:
        if not self.encapsulated:
            return self._view_frame(self.value, self._checked_layout, index), None
        fragments: list[Buffer] = [*self._fragments[index]]
        if self.syntax == ENCAPSULATED_UNCOMPRESSED:
            [value] = self._fragments[index]
            return self._view_frame(value, self._build_layout(value, 1), 0), None
        stream = self._describe_stream(fragments)
        is_ybr = self.photometric in YBR
        request = DecodeRequest(stream, grey and is_ybr, "YCbCr" if is_ybr else "RGB", halvings)
        return self.decode_fragments(request, fragments), stream

    def _describe_stream(self, fragments: list[Buffer]) -> Stream:
        if self.syntax == uid.RLELossless:
            return Stream("rle", self.rows, self.columns, self.samples, self.allocated)
        try:
            stream = streams.describe_stream(fragments[0])
        except ValueError, LookupError, struct.error:
            # The stream's own header may be in several fragments.
            self.reserve_memory(sum(map(len, fragments)))
            stream = _describe_joined_stream(b"".join(fragments))
        declared, expected = (stream.rows, stream.columns), (self.rows, self.columns)
        if declared != expected or stream.samples not in (1, 3):
            detail = f"The {stream.codec} frame is {(*declared, stream.samples)}"
            raise Unreadable(
                "size_mismatch", f"{detail}, but the header says {(*expected, self.samples)}."
            )
        return stream

    @cached_property
    def _checked_layout(self) -> native.Layout:
        return self._build_layout(self.value, self.frame_count)

    def _build_layout(self, value: memoryview, frames: int) -> native.Layout:
        order = ">" if self.syntax == uid.ExplicitVRBigEndian else "<"
        dtype = np.dtype(f"{order}u{self.allocated // 8}")
        planar = get_integer(self.header, "PlanarConfiguration") == 1
        layout = native.Layout(self.rows, self.columns, self.samples, dtype, planar)
        # A decompressor that fills in the colours often leaves the tag as it was.
        if self.photometric.endswith("_422") and len(value) < layout.frame_bytes * frames:
            layout = layout._replace(samples=2, planar=False) if self.samples == 3 else layout
        native.check_length(value, layout, frames)
        return layout

    def _view_frame(self, value: memoryview, layout: native.Layout, index: int) -> np.ndarray:
        colour_bytes = 0 if layout.samples == 1 else 2 * layout.frame_bytes
        self.reserve_memory(colour_bytes + self.estimate_grey_bytes(layout.dtype.itemsize))
        return native.view_frame(value, layout, index)


def check_syntax(header: Dataset) -> None:
    syntax = header.file_meta.TransferSyntaxUID
    if syntax not in SUPPORTED_SYNTAXES:
        name = (
            syntax.name if re.fullmatch(r"1\.2\.840\.10008\.1\.2[\d.]{0,12}", syntax) else "private"
        )
        raise Unsupported(
            "unsupported_transfer_syntax", f"The transfer syntax ({name}) is not read."
        )


def _read_positive_integer(header: Dataset, keyword: str) -> int:
    value = get_integer(header, keyword) or 0
    if value < 1:
        raise Unreadable("bad_pixel_description", f"{keyword} is missing or not positive.")
    return value


def _describe_joined_stream(data: bytes) -> Stream:
    try:
        return streams.describe_stream(data)
    except ValueError, LookupError, struct.error:
        raise Unreadable("damaged_pixels", "The compressed pixel data is damaged.") from None


def _convert_for_opencv(grey: np.ndarray) -> np.ndarray:
    if grey.dtype in (np.uint8, np.uint16, np.int16):
        return grey
    return grey.astype(np.float32, copy=False)
