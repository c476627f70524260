"""Encodes attributes as little endian bytes (PS3.5 section 7).

A report has about two thousand elements. Building and writing them as pydicom datasets takes longer
than measuring the image, so they stay dicts, and pydicom supplies only its data dictionary.
"""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
from pydicom.datadict import dictionary_VR, keyword_dict
from pydicom.encaps import encapsulate
from pydicom.uid import (
    UID,
    ExplicitVRLittleEndian,
    ImplicitVRLittleEndian,
    JPEGLosslessSV1,
    JPEGLSLossless,
)
from pydicom.valuerep import EXPLICIT_VR_LENGTH_32

from orthoserve import __version__
from orthoserve.outputs.dicom.charset import encode_text

Attributes = dict[str | int, Any]
"""By keyword or tag. None is an empty value, bytes are written unchanged, a sequence is a list."""
IMPLEMENTATION_UID = UID("2.25.96104417403581720354166207735518812437")
IMPLEMENTATION_NAME = f"ORTHOSERVE_{__version__}"[:16]
BINARY_DTYPES = {"US": "<u2", "SS": "<i2", "UL": "<u4", "SL": "<i4", "FL": "<f4", "FD": "<f8"}
ITEM_TAG = struct.pack("<HH", 0xFFFE, 0xE000)
UNDEFINED_LENGTH = b"\xff" * 4
SEQUENCE_DELIMITER = struct.pack("<HHI", 0xFFFE, 0xE0DD, 0)
JPEG_LS_FRAME_MARKER = b"\xff\xf7"


def _encode_jpeg_ls(pixels: np.ndarray) -> bytes:
    """Return a JPEG-LS stream without the SPIFF header, which older decoders reject."""
    stream = bytes(imagecodecs.jpegls_encode(pixels))
    return stream[:2] + stream[stream.index(JPEG_LS_FRAME_MARKER) :]


PIXEL_ENCODERS: dict[str, Callable[[np.ndarray], Any]] = {
    JPEGLSLossless: _encode_jpeg_ls,
    JPEGLosslessSV1: partial(
        imagecodecs.jpeg8_encode, lossless=True, predictor=1, colorspace="rgb", outcolorspace="rgb"
    ),
}
COMPRESSED_SYNTAXES = tuple(PIXEL_ENCODERS)
NATIVE_SYNTAXES = (ExplicitVRLittleEndian, ImplicitVRLittleEndian)


class WithVR(NamedTuple):
    """The value of an attribute for which the dictionary allows several VRs."""

    vr: str
    value: Any


@dataclass(frozen=True)
class ResultObject:
    object_type: str
    """`sc`, `sr` or `pr`."""
    attributes: Attributes
    pixels: np.ndarray | None = None
    """8-bit RGB, for Pixel Data, which follows every tag of `attributes`."""

    @property
    def sop_class(self) -> str:
        return self.attributes["SOPClassUID"]

    @property
    def uid(self) -> str:
        return self.attributes["SOPInstanceUID"]

    @property
    def transfer_syntaxes(self) -> tuple[str, ...]:
        """Those that it can be encoded in, the preferred one first. All are lossless."""
        return NATIVE_SYNTAXES if self.pixels is None else COMPRESSED_SYNTAXES + NATIVE_SYNTAXES

    def encode_file(self, syntax: str = ExplicitVRLittleEndian) -> bytes:
        """Return a PS3.10 file in `syntax`, which is one of `transfer_syntaxes`."""
        header = encode_file_header(self.sop_class, self.uid, syntax)
        return b"".join([header, *self._encode_chunks(syntax)])

    def encode_dataset(self, syntax: str) -> bytes:
        """Return the data set in `syntax`, which is one of `transfer_syntaxes`."""
        return b"".join(self._encode_chunks(syntax))

    def _encode_chunks(self, syntax: str) -> list[bytes]:
        if syntax not in self.transfer_syntaxes:
            raise ValueError(f"An object of type {self.object_type} has no syntax {syntax}.")
        is_explicit = syntax != ImplicitVRLittleEndian
        character_sets = self.attributes.get("SpecificCharacterSet", ())
        chunks = _encode_elements(self.attributes, is_explicit, character_sets)
        if self.pixels is None:
            return chunks
        if syntax in NATIVE_SYNTAXES:
            pixel_data: Attributes = {"PixelData": WithVR("OB", self.pixels.tobytes())}
            return chunks + _encode_elements(pixel_data, is_explicit, ())
        prefix, _ = _encode_prefix("PixelData", "OB", is_explicit)
        items = encapsulate([bytes(PIXEL_ENCODERS[syntax](self.pixels))])
        return [*chunks, prefix, UNDEFINED_LENGTH, items, SEQUENCE_DELIMITER]


def encode_file_header(sop_class: str, sop_instance: str, syntax: str) -> bytes:
    """Return the preamble and file meta group, which precede a data set in a file (PS3.10 7.1)."""
    meta = encode_attributes(
        {
            "FileMetaInformationVersion": b"\0\1",
            "MediaStorageSOPClassUID": sop_class,
            "MediaStorageSOPInstanceUID": sop_instance,
            "TransferSyntaxUID": syntax,
            "ImplementationClassUID": IMPLEMENTATION_UID,
            "ImplementationVersionName": IMPLEMENTATION_NAME,
        }
    )
    group_length = encode_attributes({"FileMetaInformationGroupLength": len(meta)})
    return bytes(128) + b"DICM" + group_length + meta


def encode_attributes(
    attributes: Attributes, is_explicit: bool = True, character_sets: Sequence[str] = ()
) -> bytes:
    return b"".join(_encode_elements(attributes, is_explicit, character_sets))


def _encode_elements(
    attributes: Attributes, is_explicit: bool, character_sets: Sequence[str]
) -> list[bytes]:
    chunks = []
    for key in sorted(attributes, key=_get_tag):
        value = attributes[key]
        vr, value = value if isinstance(value, WithVR) else (_get_vr(key), value)
        if vr == "SQ":
            items = (encode_attributes(item, is_explicit, character_sets) for item in value)
            data = b"".join([ITEM_TAG + len(item).to_bytes(4, "little") + item for item in items])
        else:
            data = _encode_value(value, vr, character_sets)
        prefix, length_size = _encode_prefix(key, vr, is_explicit)
        chunks += [prefix + len(data).to_bytes(length_size, "little"), data]
    return chunks


def _encode_value(value: Any, vr: str, character_sets: Sequence[str]) -> bytes:
    if isinstance(value, str):
        data = encode_text(value, character_sets)
    elif isinstance(value, bytes):
        data = value
    elif value is None:
        data = b""
    elif vr in BINARY_DTYPES:
        data = np.asarray(value, BINARY_DTYPES[vr]).tobytes()
    else:
        values = value if isinstance(value, list | tuple) else [value]
        data = "\\".join(f"{v:.9g}" if vr == "DS" else str(v) for v in values).encode()
    if len(data) % 2:
        data += b"\0" if vr in ("UI", "OB", "OW") else b" "
    return data


@cache
def _get_tag(key: str | int) -> int:
    return key if isinstance(key, int) else keyword_dict[key]


@cache
def _get_vr(key: str | int) -> str:
    return dictionary_VR(_get_tag(key))


@cache
def _encode_prefix(key: str | int, vr: str, is_explicit: bool) -> tuple[bytes, int]:
    """Return the bytes that precede an element's length field, and that field's size."""
    tag = struct.pack("<HH", *divmod(_get_tag(key), 0x10000))
    if not is_explicit:
        return tag, 4
    if vr in EXPLICIT_VR_LENGTH_32:
        return tag + vr.encode() + b"\0\0", 4
    return tag + vr.encode(), 2
