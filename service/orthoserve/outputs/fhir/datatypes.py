"""FHIR's general-purpose datatypes, as JSON objects."""

from typing import Any

from orthoserve.outputs.concepts import PRIVATE_SCHEME, PRIVATE_SCHEME_UID, Concept
from orthoserve.result import Unit

Element = dict[str, Any]
IDENTIFIER_SYSTEM = f"urn:oid:{PRIVATE_SCHEME_UID}.1"
UCUM_SYSTEM = "http://unitsofmeasure.org"
HL7_SYSTEM_PREFIX = "http://terminology.hl7.org/CodeSystem/"
SYSTEMS_BY_SCHEME = {
    "LN": "http://loinc.org",
    "SCT": "http://snomed.info/sct",
    PRIVATE_SCHEME: f"urn:oid:{PRIVATE_SCHEME_UID}",
}


def drop_empty(**properties: Any) -> Element:
    """Return `properties` without the null and empty values, which FHIR's JSON forbids."""
    return {name: value for name, value in properties.items() if value not in (None, "", [], {})}


def build_concept(concept: Concept, text: str | None = None) -> Element:
    """Return `concept` as a CodeableConcept, whose `text` is its meaning by default."""
    coding = {
        "system": SYSTEMS_BY_SCHEME[concept.scheme],
        "code": concept.value,
        "display": concept.meaning,
    }
    return {"coding": [coding], "text": text or concept.meaning}


def build_hl7_concept(code_system: str, code: str, text: str | None = None) -> Element:
    """Return a CodeableConcept for `code` in one of HL7's own code systems."""
    return drop_empty(coding=[{"system": HL7_SYSTEM_PREFIX + code_system, "code": code}], text=text)


def build_quantity(value: float, unit: Unit) -> Element:
    return {"value": value, "unit": unit, "system": UCUM_SYSTEM, "code": unit}
