"""Splits encapsulated Pixel Data (PS3.5 A.4) into frames, without copying it."""

import struct

from orthoserve.dicom.header import MAX_READS
from orthoserve.dicom.streams import is_frame_start
from orthoserve.errors import TooLarge, Unreadable

ITEM_TAG = b"\xfe\xff\x00\xe0"
ITEM_HEADER_BYTES = 8


def is_encapsulated(value: memoryview) -> bool:
    """Whether `value` starts with an offset table and a fragment, whatever the transfer syntax."""
    second = ITEM_HEADER_BYTES + int.from_bytes(value[4:ITEM_HEADER_BYTES], "little")
    return value[:4] == ITEM_TAG and value[second : second + 4] == ITEM_TAG


def split_into_frames(value: memoryview, count: int) -> list[list[memoryview]]:
    """Return the fragments of each of `count` frames. The offset table, often wrong, is ignored."""
    fragments = [fragment for fragment in _split_items(value)[1:] if fragment]
    if count == 1:
        return [fragments]
    if len(fragments) == count:
        return [[fragment] for fragment in fragments]
    frames: list[list[memoryview]] = []
    for fragment in fragments:
        if not frames or is_frame_start(fragment):
            frames.append([])
        frames[-1].append(fragment)
    if len(frames) < count:
        raise Unreadable("truncated", f"Pixel Data holds {len(frames)} of {count} frames.")
    return frames


def _split_items(value: memoryview) -> list[memoryview]:
    items: list[memoryview] = []
    position = 0
    while value[position : position + 4] == ITEM_TAG:
        if len(items) == MAX_READS:
            raise TooLarge("too_many_elements", f"Pixel Data has over {MAX_READS} fragments.")
        start = position + ITEM_HEADER_BYTES
        position = start + struct.unpack_from("<I", value, position + 4)[0]
        if position > len(value):
            raise Unreadable("truncated", "Pixel Data is truncated within a fragment.")
        items.append(value[start:position])
    return items
