"""Text in a source image's character sets, with ISO 2022 code extensions (PS3.5 section 6.1)."""

import re
from collections.abc import Sequence

from pydicom import Dataset
from pydicom.charset import (
    ENCODINGS_TO_CODES,
    convert_encodings,
    decode_bytes,
    default_encoding,
    python_encoding,
)
from pydicom.dataelem import RawDataElement
from pydicom.valuerep import TEXT_VR_DELIMS

from orthoserve.dicom import tags

UTF_8 = "ISO_IR 192"
ESCAPE = b"\x1b"
DELIMITERS = "\r\n\t\f^=\\"
"""Each resets the active character set to the first declared one."""
KATAKANA = "shift_jis"
KANJI_ENCODINGS = ("iso2022_jp", "iso2022_jp_2")
"""These replace ASCII while they are active. Every other set occupies the bytes above 127."""
DESIGNATE_ASCII, DESIGNATE_ROMAJI = ESCAPE + b"(B", ESCAPE + b"(J"


def read_character_sets(header: Dataset) -> list[str]:
    """Return the valid terms of SpecificCharacterSet, correcting spellings like `iso-ir 100`."""
    declared = tags.get_strings(header, "SpecificCharacterSet")
    terms = [re.sub(r"^ISO.IR.?", "ISO_IR ", term.upper()) for term in declared]
    is_defined = all(term in python_encoding for term in terms)
    return terms if is_defined and terms not in ([""], ["ISO_IR 6"]) else []


def read_bytes(dataset: Dataset, keyword: str, character_sets: Sequence[str]) -> bytes:
    """Return the stored bytes of `keyword`, which decoding would alter if they are invalid."""
    element = dataset.get_item(keyword) if keyword in dataset else None
    if isinstance(element, RawDataElement):
        return bytes(element.value or b"").rstrip(b" \0")
    return encode_text(tags.get_text(dataset, keyword), character_sets)


def decode_text(value: bytes, character_sets: Sequence[str]) -> str | None:
    """Return `value` as text, or None if it has control characters or is not in those sets."""
    if not character_sets and not value.isascii():
        return None
    text = decode_bytes(value, convert_encodings(list(character_sets)), TEXT_VR_DELIMS)
    # pydicom leaves this escape sequence in the text.
    text = text.replace(ENCODINGS_TO_CODES["iso_ir_58"].decode(), "")
    return None if re.search(r"[\x00-\x1f\x7f-\x9f\ufffd]", text) else text


def can_encode(text: str, character_sets: Sequence[str]) -> bool:
    encodings = convert_encodings(list(character_sets))
    return all(c.isascii() or any(_encode_character(c, e) for e in encodings) for c in text)


def encode_text(text: str, character_sets: Sequence[str]) -> bytes:
    """Return `text` in `character_sets`, with `?` for each character that they lack.

    pydicom's encoder omits the escape sequences after a delimiter, and all of GB 2312's.
    """
    if text.isascii():
        return text.encode()
    encodings = convert_encodings(list(character_sets))
    first = default_encoding if encodings[0] in KANJI_ENCODINGS else encodings[0]
    data, upper_set, kanji_set = b"", first, None
    # The final delimiter restores the first set, and is removed.
    for character in text + DELIMITERS[0]:
        candidates = ((e, _encode_character(character, e)) for e in (upper_set, *encodings))
        encoding, encoded = next((pair for pair in candidates if pair[1]), (None, b"?"))
        if kanji_set and encoding not in KANJI_ENCODINGS:
            data += DESIGNATE_ROMAJI if first == KATAKANA else DESIGNATE_ASCII
            kanji_set = None
        if character in DELIMITERS and upper_set != first:
            data += b"" if first == default_encoding else ENCODINGS_TO_CODES[first]
            upper_set = first
        if encoding in KANJI_ENCODINGS and encoding != kanji_set:
            data, kanji_set = data + ENCODINGS_TO_CODES[encoding], encoding
        elif encoding and encoding not in (upper_set, kanji_set):
            data, upper_set = data + ENCODINGS_TO_CODES[encoding], encoding
        data += character.encode() if character.isascii() else encoded
    return data[:-1]


def _encode_character(character: str, encoding: str) -> bytes:
    """Return the bytes of a non-ASCII `character` in one DICOM set, or none if it is not in it.

    Python's Japanese and Korean codecs cover more than the sets that DICOM means by them.
    """
    if character.isascii() or encoding == default_encoding:
        return b""
    encoded = character.encode(encoding, "ignore")
    if encoding in KANJI_ENCODINGS:
        designation = ENCODINGS_TO_CODES[encoding]
        return encoded.removeprefix(designation)[:2] if encoded.startswith(designation) else b""
    max_length = {KATAKANA: 1, "euc_kr": 2}.get(encoding, 4)
    return encoded if len(encoded) <= max_length and not encoded.isascii() else b""
