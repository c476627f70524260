"""Seeded damage to valid DICOM files, and files made to exhaust a reader."""

import random
import struct
import zlib

import cv2
from pydicom import uid

from sample_images import SYNTAXES, create_dataset, encode_sample, load_pixels, to_bytes

EXTREMES = (
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\xfe\xff\x00\xe0",
    b"SQ\0\0",
    b"nan ",
    b"-1\\0",
    b"1e99",
)


def generate_mutated_files(count, seed=0, **tags):
    small = cv2.resize(load_pixels(), None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA)
    tags = {
        "NumberOfFrames": 1,
        "RescaleSlope": 1,
        "RescaleIntercept": 0,
        "StudyDate": "20200101",
    } | tags
    originals = [encode_sample(syntax, small, **tags) for syntax in SYNTAXES]
    rng = random.Random(seed)
    for _ in range(count):
        data = bytearray(rng.choice(originals))
        for _ in range(rng.choice((1, 1, 2, 8))):
            # Most of what can go wrong is in the header and the codestream's first bytes.
            offset = rng.randrange(min(len(data), 1400 if rng.random() < 0.8 else len(data)))
            choice = rng.random()
            if choice < 0.5:
                data[offset] = rng.randrange(256)
            elif choice < 0.8:
                data[offset & ~1 : (offset & ~1) + 4] = rng.choice(EXTREMES)
            elif choice < 0.93:
                data[offset : offset + rng.randrange(9)] = rng.randbytes(rng.randrange(9))
            else:
                del data[offset + 1 :]
        yield bytes(data)


def _encode_meta(syntax):
    data = encode_sample(syntax, load_pixels()[:8, :8])
    return data[: 144 + struct.unpack_from("<I", data, 140)[0]]


def encode_huge_header():
    return to_bytes(create_dataset(Rows=60_000, Columns=60_000))


def encode_deflate_bomb(megabytes=2000):
    deflater = zlib.compressobj(9, wbits=-zlib.MAX_WBITS)
    opening = deflater.compress(struct.pack("<HH2sHI", 0x7FE0, 0x10, b"OB", 0, megabytes << 20))
    opening += deflater.flush(zlib.Z_FULL_FLUSH)
    megabyte = deflater.compress(bytes(1 << 20)) + deflater.flush(zlib.Z_FULL_FLUSH)
    return (
        _encode_meta(uid.DeflatedExplicitVRLittleEndian)
        + opening
        + megabyte * megabytes
        + deflater.flush()
    )


def encode_nested_sequences(depth):
    opening = struct.pack("<HH2sHIHHI", 8, 0x1140, b"SQ", 0, 0xFFFFFFFF, 0xFFFE, 0xE000, 0xFFFFFFFF)
    closing = struct.pack("<HHIHHI", 0xFFFE, 0xE00D, 0, 0xFFFE, 0xE0DD, 0)
    return _encode_meta(uid.ExplicitVRLittleEndian) + opening * depth + closing * depth


def encode_many_elements(count=2_000_000):
    return (
        _encode_meta(uid.ExplicitVRLittleEndian)
        + struct.pack("<HH2sH", 9, 0x1001, b"LO", 0) * count
    )
