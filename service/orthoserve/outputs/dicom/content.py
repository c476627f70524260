"""A structured report's content items (PS3.3 C.17.3)."""

from orthoserve.outputs.dicom import codes
from orthoserve.outputs.dicom.encoding import Attributes
from orthoserve.result import Unit

CONTAINS, CONTEXT = "CONTAINS", "HAS OBS CONTEXT"
MODIFIER, PROPERTY = "HAS CONCEPT MOD", "HAS PROPERTIES"


def build_item(
    relationship: str, value_type: str, name: Attributes, value: Attributes, *children: Attributes
) -> Attributes:
    """Return a content item. `value` holds the attributes that its `value_type` requires."""
    item = {"RelationshipType": relationship, "ValueType": value_type} | value
    item["ConceptNameCodeSequence"] = [name]
    if children:
        item["ContentSequence"] = children
    return item


def build_text_item(relationship: str, name: Attributes, text: str) -> Attributes:
    return build_item(relationship, "TEXT", name, {"TextValue": text})


def build_code_item(
    relationship: str, name: Attributes, value: Attributes, *children: Attributes
) -> Attributes:
    return build_item(relationship, "CODE", name, {"ConceptCodeSequence": [value]}, *children)


def build_numeric_item(
    relationship: str, name: Attributes, value: float, unit: Unit, *children: Attributes
) -> Attributes:
    measured = {"NumericValue": value, "MeasurementUnitsCodeSequence": [codes.UNITS[unit]]}
    return build_item(relationship, "NUM", name, {"MeasuredValueSequence": [measured]}, *children)


def build_container(
    name: Attributes, children: list[Attributes], template_id: str = ""
) -> Attributes:
    value: Attributes = {"ContinuityOfContent": "SEPARATE"}
    if template_id:
        value["ContentTemplateSequence"] = [
            {"MappingResource": "DCMR", "TemplateIdentifier": template_id}
        ]
    return build_item(CONTAINS, "CONTAINER", name, value, *children)
