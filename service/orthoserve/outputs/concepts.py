"""The coded concepts that DICOM and FHIR share. docs/conformance.md lists the private ones."""

import hashlib
import uuid
from functools import cache
from typing import NamedTuple

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.quantity import Quantity
from orthoserve.analyses.registry import ANALYSES
from orthoserve.outputs.formatting import format_label

PRIVATE_SCHEME = "99ORTHOSERVE"
PRIVATE_SCHEME_UID = "2.25.263084586253300893376004748252743698822"


class Concept(NamedTuple):
    value: str
    scheme: str
    """A DICOM coding scheme designator."""
    meaning: str


LATERALITY = Concept("272741003", "SCT", "Laterality")
SIDE_CONCEPTS = {
    "right": Concept("24028007", "SCT", "Right"),
    "left": Concept("7771000", "SCT", "Left"),
}


def create_private_concept(name: str, meaning: str | None = None) -> Concept:
    return Concept(name, PRIVATE_SCHEME, meaning or name.replace("_", " ").capitalize())


def get_site_concept(analysis: Analysis) -> Concept:
    value, meaning = analysis.snomed_site
    return Concept(value, "SCT", meaning)


def get_quantity_concept(quantity: Quantity) -> Concept:
    """Return the concept of `quantity`, whose meaning is the same on every route."""
    return create_private_concept(
        quantity.name, _collect_titles().get(quantity.name, quantity.title)
    )


def get_class_concept(quantity: Quantity) -> Concept:
    """Return the concept that names the classification of `quantity`."""
    meaning = get_quantity_concept(quantity).meaning
    return create_private_concept(f"{quantity.name}_label", f"{meaning} class")


def get_label_concept(quantity: Quantity, label: str) -> Concept:
    """Return the concept of `label`.

    A grade such as `II` has a meaning only within its classification, and a label such as `ddh`
    is also a quantity's name, so their codes start with the name of `quantity`.
    """
    is_ambiguous = not label.islower() or label in _collect_titles()
    value = f"{quantity.name}.{label}" if is_ambiguous else label
    return create_private_concept(value, format_label(label))


def derive_uuid(*components: object) -> uuid.UUID:
    """Return a UUID that depends only on the `repr` of `components`."""
    return uuid.UUID(bytes=hashlib.sha256(repr(components).encode()).digest()[:16], version=5)


@cache
def _collect_titles() -> dict[str, str]:
    """Return the title that the first route gives each quantity."""
    return {q.name: q.title for route in reversed(ANALYSES.values()) for q in route.quantities}
