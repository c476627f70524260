"""Parses a DICOM file's header within limits, and locates its pixel data without copying it."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, cast

import imagecodecs
import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.datadict import dictionary_has_tag, dictionary_VR, keyword_for_tag
from pydicom.dataelem import RawDataElement
from pydicom.filereader import read_dataset
from pydicom.tag import BaseTag

from orthoserve import budget
from orthoserve.dicom.tags import get_integer
from orthoserve.errors import Refusal, TooLarge, Unreadable
from orthoserve.options import MEGABYTE, Limits

PIXEL_DATA = 0x7FE00010
UNDEFINED_LENGTH = 0xFFFFFFFF
# Parsing costs time per element, not per byte. A 1,000-frame header stays well below these.
MAX_READS = 200_000
MAX_SEQUENCE_BYTES = MEGABYTE
TYPICAL_INFLATION_RATIO, MAX_INITIAL_BUFFER_BYTES = 5, 64 * MEGABYTE
PIXEL_SEQUENCES = frozenset(
    {
        "ModalityLUTSequence",
        "SequenceOfUltrasoundRegions",
        "SharedFunctionalGroupsSequence",
        "PerFrameFunctionalGroupsSequence",
        "PixelMeasuresSequence",
        "FramePixelDataPropertiesSequence",
    }
)
"""Intensities or pixel shape depend on these. Any other damaged sequence counts as absent."""


class BufferReader:
    """A file over memory. Unlike BytesIO, it does not copy the body."""

    def __init__(self, data: memoryview) -> None:
        self.data, self.position, self.read_count = data, 0, 0
        self.unreserved_bytes = 0
        """Bytes copied out since memory was last reserved."""

    def read(self, size: int = -1) -> bytes:
        self.read_count += 1
        if self.read_count > MAX_READS:
            raise TooLarge("too_many_elements", "The DICOM file has too many elements.")
        chunk = self.data[self.position : None if size < 0 else self.position + size]
        self.unreserved_bytes += len(chunk)
        if self.unreserved_bytes > MEGABYTE:
            budget.get_current().reserve_memory(self.unreserved_bytes)
            self.unreserved_bytes = 0
        self.position += len(chunk)
        return bytes(chunk)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max((0, self.position, len(self.data))[whence] + offset, 0)
        return self.position

    def tell(self) -> int:
        return self.position


@contextmanager
def translate_parse_errors(part: str) -> Iterator[None]:
    """Turn any error into a refusal that names `part`. A parser's message can quote the input."""
    try:
        yield
    except Refusal:
        raise
    except RecursionError:
        raise TooLarge("too_deeply_nested", "DICOM sequences are nested too deeply.") from None
    except Exception as error:
        if isinstance(error.__context__, Refusal):
            raise error.__context__ from None
        detail = f"The {part} is damaged or truncated ({type(error).__name__})."
        raise Unreadable("damaged_file", detail) from None


def is_dicom(data: memoryview) -> bool:
    # Without a preamble, a file starts with the meta group or the identifying group.
    return b"DICM" in (data[128:132], data[:4]) or bytes(data[:2]) in (b"\x02\x00", b"\x08\x00")


def read_header(data: memoryview, limits: Limits) -> tuple[Dataset, memoryview | None]:
    """Return the elements before Pixel Data, always with a transfer syntax, and its value."""
    reader = BufferReader(data)
    reader.seek(132 if data[128:132] == b"DICM" else 4 if data[:4] == b"DICM" else 0)
    pixel_length = pixel_vr = None

    def stop_at_pixel_data(tag: BaseTag, vr: str | None, length: int) -> bool:
        nonlocal pixel_length, pixel_vr
        pixel_length, pixel_vr = length if tag == PIXEL_DATA else None, vr
        return tag == PIXEL_DATA

    with translate_parse_errors("DICOM header"):
        meta = read_dataset(
            cast(BinaryIO, reader), False, True, stop_when=lambda tag, *_: tag.group != 2
        )
        syntax = uid.UID(meta.get("TransferSyntaxUID") or uid.ImplicitVRLittleEndian)
        if syntax == uid.DeflatedExplicitVRLittleEndian:
            reader = BufferReader(_inflate_dataset(data[reader.tell() :], limits.max_inflated_mb))
        implicit, little = syntax == uid.ImplicitVRLittleEndian, syntax != uid.ExplicitVRBigEndian
        header = read_dataset(
            cast(BinaryIO, reader), implicit, little, stop_when=stop_at_pixel_data
        )
        header.file_meta = FileMetaDataset(meta)
        header.file_meta.TransferSyntaxUID = syntax
        check_nesting(header, limits.max_nesting)
    if pixel_length is None:
        return header, None
    value = reader.data[reader.tell() + (8 if header.original_encoding[0] else 12) :]
    if pixel_length == UNDEFINED_LENGTH:
        return header, value
    if len(value) < pixel_length:
        raise Unreadable(
            "truncated", f"Pixel Data is truncated: {len(value)} of {pixel_length} bytes arrived."
        )
    if not little and pixel_vr == "OW" and get_integer(header, "BitsAllocated") == 8:
        # Big-endian words hold each pair of 8-bit samples the other way round.
        budget.get_current().reserve_memory(pixel_length)
        words = np.frombuffer(value, np.uint16, pixel_length // 2)
        return header, words.byteswap().view(np.uint8).data
    return header, value[:pixel_length]


def check_nesting(header: Dataset, max_depth: int) -> None:
    """Sequences of defined length are parsed on first use, so their cost is bounded here."""
    level, remaining_bytes = [header], MAX_SEQUENCE_BYTES
    for _ in range(max_depth + 1):
        next_level: list[Dataset] = []
        for item in level:
            for tag in list(item.keys()):
                # pydicom would take an empty value for a deferred one, and convert it.
                element = item.get_item(tag, keep_deferred=True)
                if isinstance(element, RawDataElement):
                    if not dictionary_has_tag(tag) or "SQ" not in (element.VR, dictionary_VR(tag)):
                        continue
                    remaining_bytes -= len(element.value or b"")
                    if remaining_bytes < 0:
                        raise TooLarge("too_many_elements", "The DICOM sequences exceed 1 MB.")
                next_level.extend(_read_sequence_items(item, tag))
        if not next_level:
            return
        level = next_level
    raise TooLarge("too_deeply_nested", f"DICOM sequences are nested more than {max_depth} deep.")


def _read_sequence_items(parent: Dataset, tag: BaseTag) -> list[Dataset]:
    try:
        with translate_parse_errors("DICOM header"):
            return list(parent[tag].value) if parent[tag].VR == "SQ" else []
    except Unreadable:
        if keyword_for_tag(tag) in PIXEL_SEQUENCES:
            raise
        del parent[tag]
        return []


def _inflate_dataset(deflated: memoryview, limit_mb: int) -> memoryview:
    """Inflate with libdeflate, which makes no copy but needs its whole output buffer first."""

    def inflate_into(size: int) -> memoryview:
        buffer = np.empty(size, np.uint8).data
        return memoryview(imagecodecs.deflate_decode(cast(bytes, deflated), raw=True, out=buffer))

    estimated_size = min(
        TYPICAL_INFLATION_RATIO * len(deflated), limit_mb * MEGABYTE, MAX_INITIAL_BUFFER_BYTES
    )
    budget.get_current().reserve_memory(estimated_size)
    with suppress(imagecodecs.DeflateError):
        return inflate_into(estimated_size)
    size = _count_inflated_bytes(deflated, limit_mb)
    budget.get_current().reserve_memory(max(size - estimated_size, 0))
    return inflate_into(size)


def _count_inflated_bytes(deflated: memoryview, limit_mb: int) -> int:
    """Return the inflated size without keeping the data, so that a bomb allocates nothing."""
    counter, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    for start in range(0, len(deflated), 4096):
        size += len(counter.decompress(deflated[start : start + 4096]))
        if size > limit_mb * MEGABYTE:
            raise TooLarge("inflates_too_far", f"The file inflates to more than {limit_mb} MB.")
        if counter.eof:
            break
    return size
