"""Copies a source image's patient, study and order. A value that DICOM forbids is omitted."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta, timezone
from typing import Any

from pydicom import Dataset

from orthoserve.dicom import tags
from orthoserve.outputs.dicom import charset
from orthoserve.outputs.dicom.encoding import Attributes
from orthoserve.outputs.text import to_ascii

TIME_PATTERN = r"([01]\d|2[0-3])([0-5]\d([0-5]\d(\.\d{1,6})?)?)?"
PATIENT_KEYS = ("PatientName", "PatientID")
"""Copied byte for byte even if invalid, or a PACS would file results under another patient."""
MAX_IDENTIFIER_LENGTH = 1024
SHORT_STRING, LONG_STRING = 16, 64
ENTITY_TYPES = ("DNS", "EUI64", "ISO", "URI", "UUID", "X400", "X500")
ORDER_NUMBERS = (
    "PlacerOrderNumberImagingServiceRequest",
    "FillerOrderNumberImagingServiceRequest",
)


class _Copier:
    """Reads valid values from a header or its sequence items, as bytes in its character sets."""

    def __init__(self, header: Dataset) -> None:
        self.character_sets = charset.read_character_sets(header)

    def copy_text(self, dataset: Dataset, keyword: str, max_length: int) -> bytes:
        """Return the value if it is single and has at most `max_length` characters."""
        value = charset.read_bytes(dataset, keyword, self.character_sets)
        text = charset.decode_text(value, self.character_sets)
        return value if text and len(text) <= max_length and "\\" not in text else b""

    def copy_name(self, dataset: Dataset, keyword: str) -> bytes:
        """Return a person's name if it has at most three groups of five components."""
        value = self.copy_text(dataset, keyword, 3 * LONG_STRING + 2)
        groups = (charset.decode_text(value, self.character_sets) or "").split("=")
        is_valid = all(len(group) <= LONG_STRING and group.count("^") < 5 for group in groups)
        return value if is_valid and len(groups) <= 3 else b""

    def copy_issuer(self, dataset: Dataset, keyword: str, name_keyword: str) -> list[Attributes]:
        item = get_first_item(dataset, keyword)
        issuer: Attributes = {}
        if name := self.copy_text(item, name_keyword, MAX_IDENTIFIER_LENGTH):
            issuer[name_keyword] = name
        entity = self.copy_text(item, "UniversalEntityID", MAX_IDENTIFIER_LENGTH)
        entity_type = tags.get_text(item, "UniversalEntityIDType")
        if entity and entity_type in ENTITY_TYPES:
            issuer |= {"UniversalEntityID": entity, "UniversalEntityIDType": entity_type}
        return [issuer] if issuer else []

    def copy_code(self, dataset: Dataset, keyword: str) -> list[Attributes]:
        """Return the first item of a code sequence, if it is complete."""
        item = get_first_item(dataset, keyword)
        value_keyword = "CodeValue" if "CodeValue" in item else "LongCodeValue"
        max_lengths = {
            value_keyword: SHORT_STRING if "CodeValue" in item else MAX_IDENTIFIER_LENGTH,
            "CodingSchemeDesignator": SHORT_STRING,
            "CodeMeaning": LONG_STRING,
        }
        code: Attributes = {k: self.copy_text(item, k, n) for k, n in max_lengths.items()}
        return [code] if all(code.values()) else []


def copy_patient_and_study(header: Dataset) -> Attributes:
    """Return the attributes of the Patient and General Study modules."""
    copier = _Copier(header)
    required: Attributes = {
        keyword: charset.read_bytes(header, keyword, copier.character_sets)[:MAX_IDENTIFIER_LENGTH]
        for keyword in PATIENT_KEYS
    }
    # Old equipment writes 14:04:38.
    study_time = tags.get_text(header, "StudyTime").replace(":", "")
    required |= {
        "PatientBirthDate": _copy_date(header, "PatientBirthDate"),
        "PatientSex": _match_pattern(tags.get_text(header, "PatientSex").upper(), "[MFO]"),
        "StudyDate": _copy_date(header, "StudyDate"),
        "StudyTime": _match_pattern(study_time, TIME_PATTERN),
        "StudyID": copier.copy_text(header, "StudyID", SHORT_STRING),
        "AccessionNumber": copier.copy_text(header, "AccessionNumber", SHORT_STRING),
        "ReferringPhysicianName": copier.copy_name(header, "ReferringPhysicianName"),
    }
    optional: Attributes = {
        "SpecificCharacterSet": copier.character_sets,
        "IssuerOfPatientID": copier.copy_text(header, "IssuerOfPatientID", LONG_STRING),
        "IssuerOfPatientIDQualifiersSequence": copier.copy_issuer(
            header, "IssuerOfPatientIDQualifiersSequence", "IdentifierTypeCode"
        ),
        "IssuerOfAccessionNumberSequence": copier.copy_issuer(
            header, "IssuerOfAccessionNumberSequence", "LocalNamespaceEntityID"
        ),
        "StudyDescription": copier.copy_text(header, "StudyDescription", LONG_STRING),
        "ProcedureCodeSequence": copier.copy_code(header, "ProcedureCodeSequence"),
        "PatientAge": _match_pattern(tags.get_text(header, "PatientAge"), r"\d{3}[DWMY]"),
    }
    return required | {keyword: value for keyword, value in optional.items() if value}


def copy_request(header: Dataset) -> Attributes:
    """Return the order's part of a Referenced Request Sequence item, or nothing without an order.

    Each value comes from the first item of RequestAttributesSequence, or else from the top level.
    """
    copier = _Copier(header)
    datasets = get_first_item(header, "RequestAttributesSequence"), header
    max_lengths = {
        "AccessionNumber": SHORT_STRING,
        "RequestedProcedureID": SHORT_STRING,
        "RequestedProcedureDescription": LONG_STRING,
    } | dict.fromkeys(ORDER_NUMBERS, LONG_STRING)
    request: Attributes = {
        keyword: _get_first(copier.copy_text(dataset, keyword, length) for dataset in datasets)
        for keyword, length in max_lengths.items()
    }
    codes = (copier.copy_code(dataset, "RequestedProcedureCodeSequence") for dataset in datasets)
    request["RequestedProcedureCodeSequence"] = _get_first(codes) or []
    keyword = "IssuerOfAccessionNumberSequence"
    if issuer := _get_first(
        copier.copy_issuer(dataset, keyword, "LocalNamespaceEntityID") for dataset in datasets
    ):
        request[keyword] = issuer
    return request if any(request.values()) else {}


def read_timezone(header: Dataset) -> timezone | None:
    """Return the source's TimezoneOffsetFromUTC, if it is valid."""
    offset = tags.get_text(header, "TimezoneOffsetFromUTC")
    if not _match_pattern(offset, r"[+-](0\d|1[0-4])[0-5]\d"):
        return None
    sign = -1 if offset[0] == "-" else 1
    return timezone(sign * timedelta(hours=int(offset[1:3]), minutes=int(offset[3:])))


def needs_utf_8(names: Iterable[str], character_sets: list[str], *copied: Attributes) -> bool:
    """Return whether the objects should be in UTF-8 instead of `character_sets`, to hold `names`.

    They are if that changes no byte of `copied`. They also are if a letter would otherwise be lost
    altogether, and all of `copied` can be decoded.
    """
    text = "".join(names)
    if text.isascii():
        return False
    values = list(_iterate_bytes(list(copied)))
    if all(value.isascii() and charset.ESCAPE not in value for value in values):
        return True
    has_lost_letters = any(not _spell_letter(letter, character_sets) for letter in text)
    return has_lost_letters and all(
        charset.decode_text(value, character_sets) is not None for value in values
    )


def transcode_to_utf_8(value: Any, character_sets: list[str]) -> Any:
    """Return copied attributes, or one of their values, with all text encoded as UTF-8."""
    if isinstance(value, dict):
        return {key: transcode_to_utf_8(item, character_sets) for key, item in value.items()}
    if isinstance(value, list):
        return [transcode_to_utf_8(item, character_sets) for item in value]
    if isinstance(value, bytes) and (text := charset.decode_text(value, character_sets)):
        return text.encode()
    return value


def spell_name(name: str, character_sets: list[str]) -> str:
    """Return `name` with each letter that `character_sets` lack unaccented, or else as `?`."""
    return "".join(_spell_letter(letter, character_sets) or "?" for letter in name)


def _spell_letter(letter: str, character_sets: list[str]) -> str:
    return letter if charset.can_encode(letter, character_sets) else to_ascii(letter)


def _iterate_bytes(value: Any) -> Iterator[bytes]:
    if isinstance(value, bytes):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _iterate_bytes(item)


def _get_first[T](values: Iterable[T]) -> T | None:
    return next(filter(None, values), None)


def get_first_item(dataset: Dataset, keyword: str) -> Dataset:
    """Return the first item of the sequence `keyword`, or an empty dataset."""
    return _get_first(tags.get_sequence(dataset, keyword)) or Dataset()


def _copy_date(header: Dataset, keyword: str) -> str | None:
    # Old equipment writes 1997.04.24.
    digits = _match_pattern(re.sub("[.-]", "", tags.get_text(header, keyword)), r"[12]\d{7}")
    try:
        date.fromisoformat(digits or "")
    except ValueError:
        return None
    return digits


def _match_pattern(value: str, pattern: str) -> str | None:
    return value if re.fullmatch(pattern, value, re.ASCII) else None
