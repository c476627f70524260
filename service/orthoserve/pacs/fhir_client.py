"""Stores an image's transaction bundle in a FHIR R4 server."""

import json
from typing import Any

from orthoserve.outputs import fhir
from orthoserve.pacs.attempt import Attempt, PeerError
from orthoserve.pacs.http_client import HttpClient, HttpResponse

ACCEPT_FHIR = {"Accept": fhir.FHIR_JSON}
INVALID_CONTENT_STATUSES = (400, 412, 422)


class BundleRefused(Exception):
    """The server rejects the bundle's content, so sending it again would not help."""


def store_bundle(http: HttpClient, bundle: dict[str, Any], attempt: Attempt) -> None:
    """Return once the server holds `bundle`, or a reader's report that takes precedence over it.

    Raises `BundleRefused`, or `PeerError` for any response that is not a clear one from a FHIR
    server. Neither quotes the response, which can hold patient data.
    """
    search = http.send_request(attempt, fhir.build_lookup_query(bundle), ACCEPT_FHIR)
    try:
        transaction = fhir.reconcile_bundle(bundle, _parse_resource(search))
    except ValueError:
        raise PeerError(f"HTTP {search.status} with no searchset") from None
    if transaction is None:
        return
    headers = ACCEPT_FHIR | {"Content-Type": fhir.FHIR_JSON}
    response = http.send_request(attempt, "", headers, fhir.encode_bundle(transaction))
    resource = _parse_resource(response)
    is_outcome = resource.get("resourceType") == "OperationOutcome"
    if response.status in INVALID_CONTENT_STATUSES and is_outcome:
        raise BundleRefused(f"HTTP {response.status}")
    if response.status // 100 != 2 or not fhir.is_transaction_accepted(transaction, resource):
        raise PeerError(f"HTTP {response.status} without success for every entry")


def _parse_resource(response: HttpResponse) -> dict[str, Any]:
    """Return the JSON object in `response`, or an empty one if it holds none."""
    try:
        resource = json.loads(response.body)
    except ValueError, RecursionError:
        return {}
    return resource if isinstance(resource, dict) else {}
