"""The properties that a compressed frame declares, parsed without a decoder.

A stream declares its own size, and a decoder would allocate that, whatever a DICOM header says.
"""

import re
import struct
from collections.abc import Iterator
from typing import Literal, NamedTuple

Codec = Literal["jpeg", "jpeg-ls", "jpeg-2000", "rle", "png", "webp"]
Buffer = bytes | memoryview
PNG_MAGIC, JPEG_MAGIC = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
CODESTREAM, JP2_MAGIC = b"\xff\x4f\xff\x51", b"\0\0\0\x0cjP  "
MAX_SEGMENTS = 200_000

START_OF_SCAN, JPEG_LS_FRAME = 0xDA, 0xF7
START_OF_FRAME = {*range(0xC0, 0xD0), JPEG_LS_FRAME} - {0xC4, 0xC8, 0xCC}
PROGRESSIVE_FRAMES, LOSSLESS_FRAMES = (0xC2, 0xCA), (0xC3, 0xCB, JPEG_LS_FRAME)
# Any marker that a length follows. As in libjpeg, stray bytes before one are skipped.
SEGMENT = re.compile(rb"\xff[^\x00\x01\xd0-\xd9\xff]")
CODING_STYLE, CAPABILITIES, START_OF_TILE = 0xFF52, 0xFF50, 0xFF90
PNG_SAMPLES = {0: 1, 2: 3, 3: 3, 4: 2, 6: 4}
"""By colour type. A palette decodes to RGB."""


class Stream(NamedTuple):
    codec: Codec
    rows: int
    columns: int
    samples: int
    depth: int
    buffered_bytes: int = 0
    """The decoder's working memory per sample, besides its output."""
    converts_to_grey: bool = False
    """The decoder can output luminance without buffering the colour samples."""
    levels: int = 0
    """How many times a JPEG 2000 frame can be halved as it is decoded."""
    high_throughput: bool = False

    @property
    def sample_bytes(self) -> int:
        return 1 if self.depth <= 8 else 2 if self.depth <= 16 else 4


def describe_stream(data: Buffer) -> Stream:
    """Parse `data` by its own signature, since a transfer syntax can be stale."""
    if data[:8] == PNG_MAGIC:
        return _describe_png(data)
    if is_webp(data):
        return _describe_webp(data)
    if data[:4] == CODESTREAM or data[:8] == JP2_MAGIC:
        return _describe_jpeg_2000(data)
    if data[:2] == JPEG_MAGIC[:2]:
        return _describe_jpeg(data)
    raise ValueError("no known signature")


def is_webp(data: Buffer) -> bool:
    return data[:4] == b"RIFF" and data[8:12] == b"WEBP"


def is_frame_start(fragment: Buffer) -> bool:
    return bytes(fragment[:8]).startswith((JPEG_MAGIC, CODESTREAM, JP2_MAGIC))


def iter_jpeg_segments(data: Buffer) -> Iterator[tuple[int, int, int]]:
    """Yield each marker up to the first scan's, with the start and end offsets of its contents."""
    end = 2
    for _ in range(MAX_SEGMENTS):
        if not (match := SEGMENT.search(data, end)):
            break
        marker, length = struct.unpack_from(">BH", data, match.start() + 1)
        end = match.end() + length
        yield marker, match.end() + 2, end
        if marker == START_OF_SCAN:
            return
    raise ValueError("no scan")


def _describe_jpeg(data: Buffer) -> Stream:
    segments = list(iter_jpeg_segments(data))
    [(frame_marker, start)] = [
        (marker, offset) for marker, offset, _ in segments if marker in START_OF_FRAME
    ]
    depth, rows, columns, samples = struct.unpack_from(">BHHB", data, start)
    has_several_scans = frame_marker in PROGRESSIVE_FRAMES or data[segments[-1][1]] < samples
    return Stream(
        "jpeg-ls" if frame_marker == JPEG_LS_FRAME else "jpeg",
        *(rows, columns, samples, depth),
        buffered_bytes=2 if has_several_scans else 0,
        converts_to_grey=frame_marker not in LOSSLESS_FRAMES,
    )


def find_codestream_start(data: Buffer) -> int:
    if not (match := re.search(re.escape(CODESTREAM), data)):
        raise ValueError("no codestream")
    return match.start()


def _describe_jpeg_2000(data: Buffer) -> Stream:
    position = find_codestream_start(data) + 2
    right, bottom, left, top, samples, precision = struct.unpack_from(
        ">4I16xHB", data, position + 6
    )
    segments = {}
    for _ in range(MAX_SEGMENTS):
        marker, length = struct.unpack_from(">HH", data, position)
        if marker == START_OF_TILE:
            break
        segments[marker] = position
        position += 2 + length
    # Pillow cannot reduce with an offset origin, and takes no more than 16 unsigned bits.
    can_halve = samples == 1 and precision < 16 and not left and not top
    return Stream(
        "jpeg-2000",
        *(bottom - top, right - left, samples, (precision & 0x7F) + 1),
        buffered_bytes=5,
        levels=data[segments[CODING_STYLE] + 9] if can_halve else 0,
        high_throughput=CAPABILITIES in segments,
    )


def iter_png_chunks(data: Buffer) -> Iterator[tuple[bytes, Buffer]]:
    position = len(PNG_MAGIC)
    for _ in range(MAX_SEGMENTS):
        if position + 8 > len(data):
            return
        length, name = struct.unpack_from(">I4s", data, position)
        if name == b"IEND":
            return
        yield name, data[position + 8 : position + 8 + length]
        position += 12 + length


def _describe_png(data: Buffer) -> Stream:
    chunks = dict(iter_png_chunks(data))
    columns, rows, depth, colour_type = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    samples = PNG_SAMPLES[colour_type] + (b"tRNS" in chunks)
    # OpenCV, which converts row by row, would compose the whole of an animation's frames.
    return Stream("png", rows, columns, samples, depth, converts_to_grey=b"acTL" not in chunks)


def iter_webp_chunks(data: Buffer) -> Iterator[tuple[bytes, Buffer]]:
    """Yield the name and contents of each top-level chunk (RFC 9649 section 2.3)."""
    position = 12
    for _ in range(MAX_SEGMENTS):
        if position + 8 > len(data):
            return
        name, length = struct.unpack_from("<4sI", data, position)
        yield name, data[position + 8 : position + 8 + length]
        position += 8 + length + length % 2


def _describe_webp(data: Buffer) -> Stream:
    name, chunk = next(iter_webp_chunks(data), (b"", b""))
    if name == b"VP8X":
        columns, rows = (
            int.from_bytes(chunk[offset : offset + 3], "little") + 1 for offset in (4, 7)
        )
    elif name == b"VP8L":
        [bits] = struct.unpack_from("<I", chunk, 1)
        columns, rows = (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    elif name == b"VP8 ":
        columns, rows = (side & 0x3FFF for side in struct.unpack_from("<HH", chunk, 6))
    else:
        raise ValueError("no WebP image chunk")
    return Stream("webp", rows, columns, samples=3, depth=8, buffered_bytes=4)
