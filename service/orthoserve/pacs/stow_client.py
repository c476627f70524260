"""Stores result objects by STOW-RS (PS3.18 section 10.5)."""

import json
import uuid
from contextlib import suppress
from http import HTTPStatus
from xml.etree import ElementTree

from pydicom.uid import ExplicitVRLittleEndian

from orthoserve.outputs.dicom.encoding import COMPRESSED_SYNTAXES, ResultObject
from orthoserve.pacs import status
from orthoserve.pacs.attempt import Attempt, PeerError
from orthoserve.pacs.http_client import HttpClient, HttpResponse

ACCEPT_JSON = {"Accept": "application/dicom+json"}
REFERENCED_SOP_SEQUENCE, FAILED_SOP_SEQUENCE = "00081199", "00081198"
REFERENCED_INSTANCE_UID, FAILURE_REASON = "00081155", "00081197"
ALREADY_EXISTS = 0xB00E
"""The failure reason that Azure's DICOM service gives for a duplicate."""
SUCCESS_STATUSES = (HTTPStatus.OK, HTTPStatus.NO_CONTENT)
REFUSAL_STATUSES = (400, 403, 409, 413, 415, 422)
"""These may concern one object, or the whole connection, such as plain HTTP to an HTTPS port."""


class RequestRefused(PeerError):
    """Nothing was stored, and no DICOM receipt says whether the objects are the cause."""


class StowClient:
    def __init__(self, http: HttpClient) -> None:
        self._http, self._accepts_compression = http, True

    def store_objects(self, objects: list[ResultObject], attempt: Attempt) -> dict[str, int]:
        """Return the DICOM status of each of `objects` by UID.

        STOW-RS has no negotiation, so a picture that is refused compressed is sent again
        uncompressed. If that is stored, later pictures are not compressed.
        """
        picture_uids = [o.uid for o in objects if o.transfer_syntaxes[0] in COMPRESSED_SYNTAXES]
        if not (picture_uids and self._accepts_compression):
            return self._store_confirmed(objects, attempt, compress=False)
        with suppress(RequestRefused):
            statuses = self._store_confirmed(objects, attempt, compress=True)
            if not any(status.is_refusal(statuses[uid]) for uid in picture_uids):
                return statuses
        statuses = self._store_confirmed(objects, attempt, compress=False)
        if all(status.is_stored(statuses[uid]) for uid in picture_uids):
            self._accepts_compression = False
        return statuses

    def _store_confirmed(
        self, objects: list[ResultObject], attempt: Attempt, compress: bool
    ) -> dict[str, int]:
        """An HTTP error with no receipt is final for an object only if another one is stored."""
        http_status, statuses = self._post_objects(objects, attempt, compress)
        unlisted = [o for o in objects if o.uid not in statuses]
        if unlisted and http_status in SUCCESS_STATUSES:
            raise PeerError(f"HTTP {http_status} with a receipt that does not list every object")
        if len(objects) > 1:
            # Some servers refuse a whole request for one object in it.
            for result_object in unlisted:
                single_status, single = self._post_objects([result_object], attempt, compress)
                if not single and single_status not in REFUSAL_STATUSES:
                    raise PeerError(f"HTTP {single_status} with no DICOM receipt")
                statuses |= single
        if len(statuses) < len(objects) and not any(map(status.is_stored, statuses.values())):
            raise RequestRefused(f"HTTP {http_status} with no DICOM receipt")
        return {o.uid: statuses.get(o.uid, status.CANNOT_UNDERSTAND) for o in objects}

    def _post_objects(
        self, objects: list[ResultObject], attempt: Attempt, compress: bool
    ) -> tuple[int, dict[str, int]]:
        """Return the HTTP status, and the DICOM status of each object that has a known one."""
        boundary = uuid.uuid4().hex
        part_header = f"--{boundary}\r\nContent-Type: application/dicom\r\n\r\n".encode()
        chunks = []
        for result_object in objects:
            syntax = result_object.transfer_syntaxes[0] if compress else ExplicitVRLittleEndian
            chunks += [part_header, result_object.encode_file(syntax), b"\r\n"]
        body = b"".join([*chunks, f"--{boundary}--\r\n".encode()])
        content_type = f'multipart/related; type="application/dicom"; boundary={boundary}'
        headers = ACCEPT_JSON | {"Content-Type": content_type}
        response = self._http.send_request(attempt, "studies", headers, body)
        if response.status not in (*SUCCESS_STATUSES, HTTPStatus.ACCEPTED, *REFUSAL_STATUSES):
            # A server with no decoder for the picture may fail instead of refusing it.
            error_type = RequestRefused if response.status in (500, 501) else PeerError
            raise error_type(f"HTTP {response.status}")
        uids = [result_object.uid for result_object in objects]
        if response.status in SUCCESS_STATUSES and not response.body.strip():
            return response.status, dict.fromkeys(uids, status.SUCCESS)
        receipt = _parse_receipt(response)
        if response.status == HTTPStatus.CONFLICT:
            for uid in uids:
                has_reason = receipt.get(uid) not in (None, status.PROCESSING_FAILURE)
                if not has_reason and self._has_instance(uid, attempt):
                    receipt[uid] = status.DUPLICATE
        return response.status, {uid: receipt[uid] for uid in uids if uid in receipt}

    def _has_instance(self, uid: str, attempt: Attempt) -> bool:
        """Ask by QIDO-RS, since a conflict with no reason may be a duplicate."""
        response = self._http.send_request(attempt, f"instances?SOPInstanceUID={uid}", ACCEPT_JSON)
        return response.status == HTTPStatus.OK and f'"{uid}"'.encode() in response.body

    def close(self) -> None:
        """No connection outlasts a request."""


def _parse_receipt(response: HttpResponse) -> dict[str, int]:
    """Return the status of each instance that `response` lists. A malformed body lists none."""
    parse_items = _parse_xml_items if "xml" in response.content_type.lower() else _parse_json_items
    try:
        stored = {
            item[REFERENCED_INSTANCE_UID]: status.SUCCESS
            for item in parse_items(response.body, REFERENCED_SOP_SEQUENCE)
        }
        failed = {
            item[REFERENCED_INSTANCE_UID]: _parse_failure_reason(item.get(FAILURE_REASON))
            for item in parse_items(response.body, FAILED_SOP_SEQUENCE)
        }
    except ValueError, LookupError, TypeError, AttributeError, RecursionError, SyntaxError:
        return {}
    return stored | failed


def _parse_failure_reason(reason: str | None) -> int:
    code = int(reason or 0)
    if code in (status.DUPLICATE, ALREADY_EXISTS):
        return status.DUPLICATE
    return status.PROCESSING_FAILURE if status.is_stored(code) else code


def _parse_json_items(body: bytes, sequence_tag: str) -> list[dict[str, str]]:
    receipt = json.loads(body)
    # Some servers wrap the receipt in an array, like a search response.
    receipt = receipt[0] if isinstance(receipt, list) else receipt
    return [
        {tag: str(element["Value"][0]) for tag, element in item.items() if element.get("Value")}
        for item in receipt.get(sequence_tag, {}).get("Value", [])
    ]


def _parse_xml_items(body: bytes, sequence_tag: str) -> list[dict[str, str]]:
    items = ElementTree.fromstring(body).iterfind(f"*[@tag='{sequence_tag}']/{{*}}Item")
    return [{e.attrib["tag"]: e.findtext("{*}Value", "").strip() for e in item} for item in items]
