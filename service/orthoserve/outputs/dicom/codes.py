"""Code sequence items (PS3.3 section 8.8), and the standard codes that only DICOM uses."""

from functools import cache

from orthoserve.outputs.concepts import Concept
from orthoserve.outputs.dicom.encoding import Attributes
from orthoserve.outputs.text import to_ascii

MAX_CODE_VALUE_LENGTH, MAX_MEANING_LENGTH = 16, 64


@cache
def build_code(concept: Concept) -> Attributes:
    is_short = len(concept.value) <= MAX_CODE_VALUE_LENGTH
    return {
        "CodeValue" if is_short else "LongCodeValue": concept.value,
        "CodingSchemeDesignator": concept.scheme,
        "CodeMeaning": to_ascii(concept.meaning)[:MAX_MEANING_LENGTH],
    }


def _define_code(value: str, scheme: str, meaning: str) -> Attributes:
    return build_code(Concept(value, scheme, meaning))


UNITS = {
    "deg": _define_code("deg", "UCUM", "degree"),
    "mm": _define_code("mm", "UCUM", "millimeter"),
    "%": _define_code("%", "UCUM", "percent"),
    "1": _define_code("1", "UCUM", "no units"),
}
NORMALITIES = {
    "abnormal": _define_code("263654008", "SCT", "Abnormal"),
    "borderline": _define_code("371934000", "SCT", "Normality Undetermined"),
}
ALGORITHM_NAME = _define_code("111001", "DCM", "Algorithm Name")
ALGORITHM_PARAMETERS = _define_code("111002", "DCM", "Algorithm Parameters")
ALGORITHM_VERSION = _define_code("111003", "DCM", "Algorithm Version")
COMMENT = _define_code("121106", "DCM", "Comment")
DEVICE = _define_code("121007", "DCM", "Device")
DEVICE_NAME = _define_code("121013", "DCM", "Device Observer Name")
DEVICE_UID = _define_code("121012", "DCM", "Device Observer UID")
ENGLISH = _define_code("en-US", "RFC5646", "English (United States)")
EVALUATIONS = _define_code("C0034375", "UMLS", "Qualitative Evaluations")
FINDING = _define_code("121071", "DCM", "Finding")
FINDING_SITE = _define_code("363698007", "SCT", "Finding Site")
GROUP = _define_code("125007", "DCM", "Measurement Group")
IMAGE_REGION = _define_code("111030", "DCM", "Image Region")
LANGUAGE = _define_code("121049", "DCM", "Language of Content Item and Descendants")
MEASUREMENTS = _define_code("126010", "DCM", "Imaging Measurements")
MEASUREMENT_FAILURE = _define_code("114006", "DCM", "Measurement failure")
NORMALITY = _define_code("121402", "DCM", "Normality")
OBSERVER_TYPE = _define_code("121005", "DCM", "Observer Type")
PERSON = _define_code("121006", "DCM", "Person")
PERSON_NAME = _define_code("121008", "DCM", "Person Observer Name")
PROCESSING_EQUIPMENT = _define_code("109102", "DCM", "Processing Equipment")
PROCEDURE = _define_code("121058", "DCM", "Procedure reported")
RADIOGRAPHY = _define_code("43468-8", "LN", "XR unspecified body region")
REPLACED_REPORT = _define_code("121360", "DCM", "Replaced report")
REPORT = _define_code("126000", "DCM", "Imaging Measurement Report")
SOURCE = _define_code("260753009", "SCT", "Source")
SOURCE_OF_MEASUREMENT = _define_code("121112", "DCM", "Source of Measurement")
SUMMARY = _define_code("121111", "DCM", "Summary")
TRACKING_NAME = _define_code("112039", "DCM", "Tracking Identifier")
TRACKING_UID = _define_code("112040", "DCM", "Tracking Unique Identifier")
ULTRASONOGRAPHY = _define_code("16310003", "SCT", "Diagnostic ultrasonography")
