"""Fits a bundle to the report that a server already holds for the image."""

import re
from typing import Any

from pydantic import BaseModel, ValidationError

from orthoserve.outputs.fhir.bundle import FINAL, build_entry
from orthoserve.outputs.fhir.datatypes import IDENTIFIER_SYSTEM, Element

REVIEWED_STATUSES = (FINAL, "amended", "corrected", "appended")
RETRACTED = "entered-in-error"


class _Response(BaseModel):
    status: str


class _Entry(BaseModel):
    resource: Element = {}
    response: _Response | None = None


class _Bundle(BaseModel):
    type: str
    entry: list[_Entry] = []


def build_lookup_query(bundle: Element) -> str:
    """Return the search, relative to the base URL, for the stored version of `bundle`."""
    return bundle["entry"][0]["request"]["url"] + "&_include=DiagnosticReport:result"


def reconcile_bundle(bundle: Element, search_response: Any) -> Element | None:
    """Return the transaction to send, given the response to `build_lookup_query(bundle)`.

    It is None if the server holds a reader's values and `bundle` holds none. Otherwise it also
    retracts each stored Observation that `bundle` lacks, such as one of the other side.
    Raises ValueError if `search_response` is not a searchset.
    """
    if (entries := _parse_entries(search_response, "searchset")) is None:
        raise ValueError("The response to the FHIR search is not a Bundle of type searchset.")
    resources = [entry["resource"] for entry in bundle["entry"]]
    identifiers = [_get_identifier(resource) for resource in resources]
    # A server may ignore the search parameter, and return other patients' reports.
    reports = [e.resource for e in entries if _get_identifier(e.resource) == identifiers[0]]
    references = " ".join(str(r.get("reference")) for s in reports for r in s.get("result", []))
    observation_ids = re.findall(r"Observation/([\w.-]+)", references)
    observations = [
        entry.resource
        for entry in entries
        if entry.resource.get("resourceType") == "Observation"
        and entry.resource.get("id") in observation_ids
    ]
    if _has_reviewed_resource(reports + observations) and not _has_reviewed_resource(resources):
        return None
    retractions = [
        build_entry(_retract_observation(observation), identifier)
        for observation in observations
        if (identifier := _get_identifier(observation)) and identifier not in identifiers
    ]
    return bundle | {"entry": bundle["entry"] + retractions}


def is_transaction_accepted(bundle: Element, response: Any) -> bool:
    """Return whether `response` reports success for every entry of `bundle`."""
    entries = _parse_entries(response, "transaction-response") or []
    return len(entries) == len(bundle["entry"]) and all(
        entry.response and entry.response.status.startswith("2") for entry in entries
    )


def _parse_entries(response: Any, bundle_type: str) -> list[_Entry] | None:
    try:
        parsed = _Bundle.model_validate(response)
    except ValidationError:
        return None
    return parsed.entry if parsed.type == bundle_type else None


def _get_identifier(resource: Element) -> str | None:
    identifiers = resource.get("identifier", [])
    return next((i.get("value") for i in identifiers if i.get("system") == IDENTIFIER_SYSTEM), None)


def _has_reviewed_resource(resources: list[Element]) -> bool:
    return any(resource.get("status") in REVIEWED_STATUSES for resource in resources)


def _retract_observation(observation: Element) -> Element:
    content = {name: value for name, value in observation.items() if name not in ("id", "meta")}
    return content | {"status": RETRACTED}
