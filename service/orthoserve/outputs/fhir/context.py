"""The patient, order, study and time of an image, as FHIR references and values.

The references are logical: they hold an identifier and no query. So they need no resource on the
server, and no text from the image can change what an update matches.
"""

import re
import uuid
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from pydicom import Dataset

from orthoserve.dicom import tags
from orthoserve.outputs.dicom import charset
from orthoserve.outputs.dicom.patient import copy_patient_and_study, get_first_item, read_timezone
from orthoserve.outputs.fhir.datatypes import Element, build_hl7_concept, drop_empty

IDENTIFIER_TYPES = "v2-0203"
OID_PATTERN = r"[0-2](\.(0|[1-9]\d*))+"


class Context(NamedTuple):
    subject: Element | None
    orders: list[Element]
    studies: list[Element]
    effective_time: str | None


def read_context(header: Dataset) -> Context:
    """Return what `header` states. All of it is absent for an image that is not DICOM."""
    character_sets = charset.read_character_sets(header)

    def read_text(dataset: Dataset, keyword: str) -> str:
        value = charset.read_bytes(dataset, keyword, character_sets)
        return (charset.decode_text(value, character_sets) or "").strip()

    def build_reference(
        resource_type: str, identifier_type: str, value: str, issuer: Dataset, issuer_name: str
    ) -> Element:
        entity = read_text(issuer, "UniversalEntityID")
        identifier = drop_empty(
            type=build_hl7_concept(IDENTIFIER_TYPES, identifier_type),
            system=_format_system(entity, tags.get_text(issuer, "UniversalEntityIDType")),
            value=value,
            assigner=drop_empty(display=issuer_name or entity),
        )
        return {"type": resource_type, "identifier": identifier}

    subject, studies = None, []
    orders: list[Element] = []
    if patient_id := read_text(header, "PatientID"):
        issuer = get_first_item(header, "IssuerOfPatientIDQualifiersSequence")
        issuer_name = read_text(header, "IssuerOfPatientID")
        subject = build_reference("Patient", "MR", patient_id, issuer, issuer_name)
    for dataset in (header, get_first_item(header, "RequestAttributesSequence")):
        if not orders and (accession_number := read_text(dataset, "AccessionNumber")):
            issuer = get_first_item(dataset, "IssuerOfAccessionNumberSequence")
            issuer_name = read_text(issuer, "LocalNamespaceEntityID")
            orders = [
                build_reference("ServiceRequest", "ACSN", accession_number, issuer, issuer_name)
            ]
    if study_uid := tags.get_uid(header, "StudyInstanceUID"):
        identifier = {"system": "urn:dicom:uid", "value": f"urn:oid:{study_uid}"}
        studies = [{"type": "ImagingStudy", "identifier": identifier}]
    return Context(subject, orders, studies, _format_study_time(header))


def _format_system(entity: str, entity_type: str) -> str | None:
    """Return the URI of an issuer's UniversalEntityID, if its type has one."""
    if entity_type == "ISO" and re.fullmatch(OID_PATTERN, entity, re.ASCII):
        return f"urn:oid:{entity}"
    if entity_type == "URI" and re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*:[!-~]+", entity):
        return entity
    if entity_type == "UUID":
        with suppress(ValueError):
            return uuid.UUID(entity).urn
    return None


def _format_study_time(header: Dataset) -> str | None:
    """Return the study's date, with its time only if the offset is known, as FHIR requires."""
    study = copy_patient_and_study(header)
    if not study["StudyDate"]:
        return None
    time, offset = study["StudyTime"], read_timezone(header)
    started_at = datetime.fromisoformat(f"{study['StudyDate']}T{(time or '00')[:6]}")
    return (started_at.replace(tzinfo=offset) if time and offset else started_at.date()).isoformat()
