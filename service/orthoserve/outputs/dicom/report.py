"""The structured report's document and root container (TID 1500)."""

import re
from collections.abc import Iterable

from pydicom import uid

from orthoserve.engine import MANUFACTURER
from orthoserve.outputs.concepts import PRIVATE_SCHEME, PRIVATE_SCHEME_UID
from orthoserve.outputs.dicom import codes
from orthoserve.outputs.dicom.content import (
    CONTAINS,
    CONTEXT,
    MODIFIER,
    build_code_item,
    build_container,
    build_item,
    build_text_item,
)
from orthoserve.outputs.dicom.encoding import Attributes, ResultObject
from orthoserve.outputs.dicom.groups import build_groups
from orthoserve.outputs.dicom.identity import Identity
from orthoserve.outputs.dicom.source import SourceImage
from orthoserve.outputs.dicom.uids import derive_uid
from orthoserve.outputs.formatting import format_evidence, get_review_state
from orthoserve.outputs.summary import Summary
from orthoserve.outputs.text import collect_image_notes, format_report_lines, to_ascii
from orthoserve.result import NOTICE

MAX_NAME_LENGTH = 64
ULTRASOUND = "US"


def build_structured_report(summary: Summary, identity: Identity) -> ResultObject:
    results = [outcome.result for outcome in summary.outcomes]
    comments = [NOTICE, format_evidence(results), *collect_image_notes(summary)]
    evaluations = [build_text_item(CONTAINS, codes.COMMENT, to_ascii(text)) for text in comments]
    readers = {r.reader: None for r in results if r.reader and get_review_state(r)}
    return build_document(
        identity,
        format_report_lines(summary, identity.source.spell_name),
        [
            build_container(codes.MEASUREMENTS, build_groups(summary, identity.source)),
            build_container(codes.EVALUATIONS, evaluations),
        ],
        is_ultrasound=ULTRASOUND in summary.outcomes[0].analysis.accepts.modalities,
        reader_names=map(identity.source.spell_name, readers),
    )


def build_document(
    identity: Identity,
    lines: list[str],
    containers: list[Attributes],
    is_ultrasound: bool,
    reader_names: Iterable[str] = (),
) -> ResultObject:
    """Return a report whose first content is the text `lines`, followed by `containers`."""
    source = identity.source
    performed = source.patient_and_study.get("ProcedureCodeSequence", [])
    requested = source.request.get("RequestedProcedureCodeSequence", [])
    default = codes.ULTRASONOGRAPHY if is_ultrasound else codes.RADIOGRAPHY
    content = [
        build_code_item(MODIFIER, codes.LANGUAGE, codes.ENGLISH),
        *_build_observers(reader_names),
        build_code_item(MODIFIER, codes.PROCEDURE, [*performed, *requested, default][0]),
        build_text_item(CONTAINS, codes.SUMMARY, "\r\n".join(lines)),
        *containers,
    ]
    report = build_container(codes.REPORT, content, template_id="1500")
    del report["RelationshipType"]
    report |= identity.build_attributes("sr", uid.ComprehensiveSRStorage) | {
        "CompletionFlag": "COMPLETE",
        "VerificationFlag": "UNVERIFIED",
        "ReferencedPerformedProcedureStepSequence": [],
        "PerformedProcedureCodeSequence": performed,
        "CurrentRequestedProcedureEvidenceSequence": _build_hierarchical_references(
            source, source.series_uid, [source.build_reference()]
        ),
        "CodingSchemeIdentificationSequence": [
            {
                "CodingSchemeDesignator": PRIVATE_SCHEME,
                "CodingSchemeUID": PRIVATE_SCHEME_UID,
                "CodingSchemeName": "Orthoserve measurements",
            }
        ],
    }
    if source.request:
        study: Attributes = {"StudyInstanceUID": source.study_uid, "ReferencedStudySequence": []}
        report["ReferencedRequestSequence"] = [source.request | study]
    if identity.replaced_report_uids:
        report["PredecessorDocumentsSequence"] = _build_hierarchical_references(
            source, identity.derive_series_uid("sr"), identity.build_replaced_references()
        )
    return ResultObject("sr", report)


def _build_hierarchical_references(
    source: SourceImage, series_uid: str, references: list[Attributes]
) -> list[Attributes]:
    series = {"SeriesInstanceUID": series_uid, "ReferencedSOPSequence": references}
    return [{"StudyInstanceUID": source.study_uid, "ReferencedSeriesSequence": [series]}]


def _build_observers(reader_names: Iterable[str]) -> list[Attributes]:
    observers = [
        build_code_item(CONTEXT, codes.OBSERVER_TYPE, codes.DEVICE),
        build_item(CONTEXT, "UIDREF", codes.DEVICE_UID, {"UID": derive_uid(MANUFACTURER)}),
        build_text_item(CONTEXT, codes.DEVICE_NAME, MANUFACTURER),
    ]
    for reader_name in reader_names:
        # A reader's name is free text, and these characters would split it into components.
        family_name = re.sub(r"[\\=^]", " ", reader_name)[: MAX_NAME_LENGTH - 1]
        observers += [
            build_code_item(CONTEXT, codes.OBSERVER_TYPE, codes.PERSON),
            build_item(CONTEXT, "PNAME", codes.PERSON_NAME, {"PersonName": f"{family_name}^"}),
        ]
    return observers
