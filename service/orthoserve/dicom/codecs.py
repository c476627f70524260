"""Decodes a compressed frame. No other module passes a caller's bytes to a native decoder."""

import os
import struct
from collections.abc import Callable
from io import BytesIO
from typing import NamedTuple

import imagecodecs
import numpy as np

from orthoserve.dicom.streams import Buffer, Stream, find_codestream_start, iter_jpeg_segments
from orthoserve.errors import Unreadable

END_OF_IMAGE = b"\xff\xd9"
JPEG_2000_THREADS = 2
# Pillow has no option for OpenJPEG's threads.
os.environ.setdefault("OPJ_NUM_THREADS", str(JPEG_2000_THREADS))


class DecodeRequest(NamedTuple):
    """A stream, and the output that is requested from it."""

    stream: Stream
    grey: bool = False
    """Request luminance alone, where the stream `converts_to_grey`."""
    colour_space: str | None = None
    """The colour space of a colour JPEG, so that it is decoded without conversion."""
    halvings: int = 0
    """A grey JPEG 2000 frame may be returned halved up to this many times."""

    @property
    def is_grey_output(self) -> bool:
        return self.stream.samples == 1 or (self.grey and self.stream.converts_to_grey)

    @property
    def output_bytes(self) -> int:
        stream = self.stream
        samples = 1 if self.is_grey_output else stream.samples
        return stream.rows * stream.columns * samples * stream.sample_bytes

    @property
    def peak_bytes(self) -> int:
        """The peak memory of decoding, including one copy of the output."""
        stream = self.stream
        buffered_bytes = stream.rows * stream.columns * stream.samples * stream.buffered_bytes
        return self.output_bytes + max(buffered_bytes, self.output_bytes)


DecodeFunction = Callable[[DecodeRequest, Buffer], np.ndarray]


def decode_frame(request: DecodeRequest, data: Buffer) -> np.ndarray:
    """Return the samples of `data`, shaped (rows, columns) or (rows, columns, samples)."""
    stream, data = request.stream, bytes(data)
    try:
        if stream.codec in ("jpeg", "jpeg-ls"):
            _check_end_marker(data)
        if halvings := _count_possible_halvings(request):
            return _decode_halved(stream, data, halvings)
        samples = _run_decoder(request, data)
    except OSError, SyntaxError, RuntimeError, ValueError, IndexError, struct.error:
        raise Unreadable("damaged_pixels", f"The {stream.codec} pixel data is damaged.") from None
    if samples.shape[:2] != (stream.rows, stream.columns):
        raise Unreadable("size_mismatch", "The decoded frame's size differs from the header's.")
    return samples


def _check_end_marker(data: bytes) -> None:
    """A decoder would fill what is missing with grey. Cameras put their own data after the end."""
    *_, (_, _, first_scan) = iter_jpeg_segments(data)
    if data.find(END_OF_IMAGE, first_scan) < 0:
        raise Unreadable("truncated", "The JPEG frame is truncated: it has no end marker.")


def _run_decoder(request: DecodeRequest, data: bytes) -> np.ndarray:
    stream = request.stream
    converts = request.is_grey_output and stream.samples > 1
    if stream.codec == "jpeg":
        input_space = request.colour_space if stream.samples > 1 else None
        output_space = "GRAYSCALE" if converts else input_space
        return imagecodecs.jpeg8_decode(data, colorspace=input_space, outcolorspace=output_space)
    if stream.codec == "jpeg-ls":
        return imagecodecs.jpegls_decode(data)
    if stream.codec == "jpeg-2000":
        return imagecodecs.jpeg2k_decode(data, planar=False, numthreads=JPEG_2000_THREADS)
    if stream.codec == "png":
        return _decode_png_as_grey(data) if converts else imagecodecs.png_decode(data)
    if stream.codec == "webp":
        return imagecodecs.webp_decode(data, index=0, hasalpha=False)
    dtype = np.dtype(f"<u{stream.sample_bytes}")
    planes = imagecodecs.dicomrle_decode(data, dtype, out=request.output_bytes)
    planar = np.frombuffer(planes, dtype).reshape(stream.samples, stream.rows, stream.columns)
    return planar[0] if stream.samples == 1 else np.moveaxis(planar, 0, -1)


def _decode_png_as_grey(data: bytes) -> np.ndarray:
    import cv2

    flags = cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    try:
        grey = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        grey = None
    if grey is None:
        raise ValueError("not decoded")
    return grey


def _count_possible_halvings(request: DecodeRequest) -> int:
    stream = request.stream
    # Pillow rounds a reduced size where OpenJPEG takes its ceiling, and fails if the two differ.
    return max(
        count
        for count in range(min(request.halvings, stream.levels) + 1)
        if all(not 0 < side % 2**count < 2**count / 2 for side in (stream.rows, stream.columns))
    )


def _decode_halved(stream: Stream, data: bytes, halvings: int) -> np.ndarray:
    from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

    image = Jpeg2KImageFile(BytesIO(data[find_codestream_start(data) :]))
    image.reduce = halvings
    image.load()
    samples = np.asarray(image)
    # Pillow scales the samples up to fill their bytes.
    return samples >> (8 * samples.itemsize - stream.depth)
