"""A PNG, JPEG or WebP file: its one frame, its pixel shape, and whether viewers mirror it."""

import struct
from contextlib import suppress
from typing import Any

import numpy as np

from orthoserve.dicom import colour, streams
from orthoserve.dicom.codecs import DecodeFunction, DecodeRequest
from orthoserve.dicom.frames import FrameReader
from orthoserve.dicom.header import translate_parse_errors
from orthoserve.dicom.scale import is_square
from orthoserve.errors import Unreadable, Unsupported

ORIENTATION, X_RESOLUTION, Y_RESOLUTION = 0x0112, 0x011A, 0x011B
MIRRORING_ORIENTATIONS = (2, 4, 5, 7)
APP0, APP1 = 0xE0, 0xE1
XMP_NAMES = (b"http://ns.adobe.com/xap/1.0/\0", b"XML:com.adobe.xmp\0")
MAX_METADATA_BYTES = 1 << 20


class RasterFile(FrameReader):
    def __init__(self, data: memoryview, decode: DecodeFunction, overlay_bytes: int) -> None:
        with translate_parse_errors("image header"):
            self._stream = stream = streams.describe_stream(data)
        if not stream.rows or not stream.columns:
            raise Unreadable("damaged_file", "The image header gives a width or height of zero.")
        if stream.codec != "png" and stream.samples not in (1, 3):
            raise Unsupported("unsupported_pixels", "CMYK JPEG is not read.")
        super().__init__(stream.rows, stream.columns, 1, decode, overlay_bytes)
        self._data = data
        readers = {"png": _read_png_metadata, "webp": _read_webp_metadata}
        shapes, metadata = readers.get(stream.codec, _read_jpeg_metadata)(data)
        exif = _parse_exif(metadata)
        with suppress(KeyError, TypeError, ValueError):
            shapes.append([float(exif[X_RESOLUTION]), float(exif[Y_RESOLUTION])])
        self.pixel_shape = next(filter(_is_non_square_shape, shapes), None)
        self.mirrored = exif.get(ORIENTATION) in MIRRORING_ORIENTATIONS

    def read_grey(self, index: int, halvings: int = 0) -> np.ndarray:
        samples = self.decode_fragments(DecodeRequest(self._stream, grey=True), [self._data])
        if samples.ndim == 2:
            return samples
        if samples.shape[2] == 2:
            return np.ascontiguousarray(samples[..., 0])
        return colour.compute_luminance(samples[..., :3])

    def read_colour(self, index: int) -> np.ndarray | None:
        if self._stream.samples < 3:
            return None
        samples = self.decode_fragments(DecodeRequest(self._stream), [self._data])
        if samples.ndim == 2 or samples.shape[2] < 3:
            return None
        return colour.convert_to_rgb8(samples, False, max(self._stream.depth, 8))


def _is_non_square_shape(shape: list[float]) -> bool:
    """A square density states nothing: it is a default, and editors keep it through a stretch."""
    height, width = shape
    return width > 0 and 0.1 <= height / width <= 10 and not is_square(height, width)


def _read_png_metadata(data: memoryview) -> tuple[list[list[float]], dict[str, bytes]]:
    """Return each stated pixel (height, width), and the EXIF and XMP blocks."""
    shapes: list[list[float]] = []
    metadata = {}
    for name, chunk in streams.iter_png_chunks(data):
        if name not in (b"pHYs", b"sCAL", b"eXIf", b"iTXt"):
            continue
        contents = bytes(chunk[:MAX_METADATA_BYTES])
        with suppress(struct.error, ValueError):
            if name == b"pHYs":
                shapes.append([*struct.unpack_from(">II", contents)])
            elif name == b"sCAL":
                width, height = map(float, contents[1:].split(b"\0"))
                shapes.append([height, width])
            elif name == b"eXIf":
                metadata["exif"] = contents
            elif contents.startswith(XMP_NAMES):
                metadata["xmp"] = contents
    return shapes, metadata


def _read_jpeg_metadata(data: memoryview) -> tuple[list[list[float]], dict[str, bytes]]:
    shapes: list[list[float]] = []
    metadata: dict[str, bytes] = {}
    for marker, start, end in streams.iter_jpeg_segments(data):
        contents = bytes(data[start:end]) if marker in (APP0, APP1) else b""
        if contents.startswith(b"JFIF\0") and len(contents) >= 12:
            shapes.append([*struct.unpack_from(">HH", contents, 8)])
        elif contents.startswith(b"Exif\0"):
            metadata.setdefault("exif", contents)
        elif contents.startswith(XMP_NAMES):
            metadata.setdefault("xmp", contents)
    return shapes, metadata


def _read_webp_metadata(data: memoryview) -> tuple[list[list[float]], dict[str, bytes]]:
    keys = {b"EXIF": "exif", b"XMP ": "xmp"}
    chunks = streams.iter_webp_chunks(data)
    return [], {keys[name]: bytes(c[:MAX_METADATA_BYTES]) for name, c in chunks if name in keys}


def _parse_exif(metadata: dict[str, bytes]) -> dict[int, Any]:
    """A damaged block counts as absent, as it does in viewers."""
    if not metadata:
        return {}
    from PIL import Image

    carrier = Image.Image()
    carrier.info.update(metadata.items())
    with suppress(Exception):
        exif = carrier.getexif()
        return {tag: exif[tag] for tag in (ORIENTATION, X_RESOLUTION, Y_RESOLUTION) if tag in exif}
    return {}
