"""STOW-RS (PS3.18 section 10.5)."""

import json
import re
from typing import Any

from fastapi import APIRouter, Request, Response
from pydicom import Dataset

from orthoserve.admission import RequestContext
from orthoserve.api import schema
from orthoserve.api.bodies import DICOM_PARTS, Body
from orthoserve.api.negotiation import JSON, choose_format
from orthoserve.api.problems import document_problems
from orthoserve.api.same_site import check_same_site
from orthoserve.dicom.tags import is_valid_uid
from orthoserve.errors import DeadlineExceeded, Unavailable, Unreadable, Unsupported
from orthoserve.pacs import status
from orthoserve.pacs.ingest import Ingest, Receipt

MEDIA_TYPE = "application/dicom+json"
STATUS_DESCRIPTIONS = {
    200: "Every instance was measured, and its results are stored.",
    202: "Some instances have a warning or failed. Send again those that failed with A700.",
    409: "Every instance failed. Sending them again would change nothing.",
}
OPERATION: dict[str, Any] = {"response_class": Response} | schema.describe_operation(
    "STOW-RS: analyse the instances and store the results at the configured destination",
    {DICOM_PARTS: schema.BINARY},
    {
        code: {"description": description, "content": {MEDIA_TYPE: {"schema": {"type": "object"}}}}
        for code, description in STATUS_DESCRIPTIONS.items()
    }
    | document_problems(*schema.BODY_ERRORS, 403, 406, 415),
)
router = APIRouter()


@router.post("/dicom-web/studies", name="stow", **OPERATION)
async def store_instances(request: Request) -> Response:
    return await _handle_store(request, None)


@router.post("/dicom-web/studies/{study}", name="stow", **OPERATION)
async def store_instances_of_study(request: Request, study: str) -> Response:
    """An instance of any other study fails."""
    if not is_valid_uid(study):
        raise Unreadable("invalid_request", "The URL does not end in a Study Instance UID.")
    return await _handle_store(request, study)


async def _handle_store(request: Request, study_uid: str | None) -> Response:
    ingest: Ingest = request.app.state.ingest
    check_same_site(request)
    choose_format(request, (MEDIA_TYPE, JSON))
    ingest.destination.check_configured()
    if re.search(r"application/dicom\+(json|xml)", request.headers.get("content-type", ""), re.I):
        detail = f"Send whole instances as `{DICOM_PARTS}`, not metadata with bulk data."
        raise Unsupported("unsupported_media_type", detail)

    def work(context: RequestContext, body: Body) -> Response:
        with ingest.destination.reserve_slot(context):
            receipts = _process_parts(ingest, body.get_files(), context, study_uid)
        for receipt in receipts:
            if receipt.code:
                ingest.admission.metrics.refusals.labels("stow", receipt.code).inc()
        return _build_response(receipts)

    return await request.app.state.queue.coordinate_request(request, work)


def _process_parts(
    ingest: Ingest, parts: list[memoryview], context: RequestContext, study_uid: str | None
) -> list[Receipt]:
    """Return a receipt for each of `parts`. Those that the deadline cuts off fail with A700.

    Failing the whole request would make every retry spend its time on the same first parts.
    """
    receipts: list[Receipt] = []
    try:
        for part in parts:
            receipts.append(ingest.process_instance(part, context, study_uid))
    except Unavailable, DeadlineExceeded:
        if context.get_remaining_seconds() or not any(status.is_stored(r.status) for r in receipts):
            raise
        for part in parts[len(receipts) :]:
            receipts.append(receipt := Receipt.from_file_meta(part))
            receipt.record_refusal(context.make_deadline_error())
    return receipts


def _build_response(receipts: list[Receipt]) -> Response:
    """Return the Store Instances Response Module (PS3.18 annex I)."""
    sequences: dict[str, list[Dataset]] = {}
    for receipt in receipts:
        sequence, item = _build_sequence_item(receipt)
        sequences.setdefault(sequence, []).append(item)
    module = Dataset()
    module.RetrieveURL = None
    for sequence, items in sequences.items():
        module.add_new(sequence, "SQ", items)
    if "ReferencedSOPSequence" not in sequences:
        http_status = 409
    else:
        http_status = 202 if any(receipt.code for receipt in receipts) else 200
    return Response(json.dumps(module.to_json_dict()), http_status, media_type=MEDIA_TYPE)


def _build_sequence_item(receipt: Receipt) -> tuple[str, Dataset]:
    item, is_accepted = Dataset(), status.is_stored(receipt.status)
    if not (receipt.sop_class and receipt.sop_instance):
        item.FailureReason = status.CANNOT_UNDERSTAND if is_accepted else receipt.status
        return "OtherFailuresSequence", item
    item.ReferencedSOPClassUID = receipt.sop_class
    item.ReferencedSOPInstanceUID = receipt.sop_instance
    if not is_accepted:
        item.FailureReason = receipt.status
        return "FailedSOPSequence", item
    item.RetrieveURL = None
    if receipt.status != status.SUCCESS:
        item.WarningReason = receipt.status
    return "ReferencedSOPSequence", item
