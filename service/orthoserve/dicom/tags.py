"""Typed access to a header's attributes. A malformed attribute counts as absent."""

import math
import re
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from pydicom import Dataset
from pydicom.multival import ConstrainedList
from pydicom.uid import UID
from pydicom.valuerep import PersonName

from orthoserve.options import Options
from orthoserve.result import Age, Sex

DAYS_PER_UNIT = {"D": 1, "W": 7, "M": 365.25 / 12, "Y": 365.25}
MAX_AGE_DAYS = 120 * DAYS_PER_UNIT["Y"]
LAST_PLACEHOLDER_YEAR = 1901
"""Anonymisers write dates such as 0001-01-01, 1899-12-30 and 1900-01-01."""
SEXES: dict[str, Sex] = {"F": "female", "FEMALE": "female", "M": "male", "MALE": "male"}
FOR_PRESENTATION, FOR_PROCESSING = "FOR PRESENTATION", "FOR PROCESSING"
FRAME_ATTRIBUTES = {
    "PixelMeasuresSequence": ("PixelSpacing",),
    "FramePixelDataPropertiesSequence": (
        "ImagerPixelSpacing",
        "PixelIntensityRelationship",
        "PixelIntensityRelationshipSign",
    ),
    "ProjectionPixelCalibrationSequence": ("ObjectPixelSpacingInCenterOfBeam",),
    "PixelValueTransformationSequence": ("RescaleSlope", "RescaleIntercept"),
    "PatientOrientationInFrameSequence": ("PatientOrientation",),
}
"""Attributes that an enhanced image has in functional groups, and a classic one at top level."""


class Directions(NamedTuple):
    """Unit steps in the stored image."""

    patient_left: np.ndarray
    feet: np.ndarray


def get_items(header: Dataset, keyword: str) -> list[Any]:
    try:
        value = header.get(keyword)
    # pydicom converts a value on first use, and a damaged one raises any kind of error.
    except Exception:
        return []
    values = value if isinstance(value, ConstrainedList | list) else [value]
    return [item for item in values if item is not None]


def get_strings(header: Dataset, keyword: str) -> list[str]:
    return [str(item).strip() for item in get_items(header, keyword)]


def get_text(header: Dataset, keyword: str) -> str:
    return "\\".join(get_strings(header, keyword))


def get_uid(header: Dataset, keyword: str) -> str | None:
    value = get_text(header, keyword)
    return value if re.fullmatch(r"[0-9.]{1,64}", value) else None


def is_valid_uid(text: str) -> bool:
    """Stricter than `get_uid`, for a UID in a URL. Leading zeros occur in real UIDs, and pass."""
    return len(text) <= 64 and bool(re.fullmatch(r"[0-9]+(\.[0-9]+)*", text))


def format_patient_name(header: Dataset) -> str:
    """Return PatientName as `Family, Given Middle`."""
    name = PersonName(get_text(header, "PatientName"))
    given_names = f"{name.given_name} {name.middle_name}".strip()
    return ", ".join(part for part in (name.family_name, given_names) if part) or str(name)


def get_numbers(header: Dataset, keyword: str) -> list[float]:
    try:
        return [float(value) for value in get_strings(header, keyword)]
    except ValueError:
        return []


def get_lenient_numbers(header: Dataset, keyword: str) -> list[float]:
    """As `get_numbers`, also with decimal commas, for attributes that are unsafe to ignore."""
    try:
        return [float(value.replace(",", ".")) for value in get_strings(header, keyword)]
    except ValueError:
        return []


def get_integer(header: Dataset, keyword: str) -> int | None:
    values = get_numbers(header, keyword)
    return int(values[0]) if values and values[0].is_integer() else None


def get_sequence(header: Dataset, keyword: str) -> list[Dataset]:
    return [item for item in get_items(header, keyword) if isinstance(item, Dataset)]


def flatten_functional_groups(header: Dataset, frame: int) -> None:
    """Copy the functional groups' attributes for `frame` to the top level of `header`."""
    shared = get_sequence(header, "SharedFunctionalGroupsSequence")[:1]
    per_frame = get_sequence(header, "PerFrameFunctionalGroupsSequence")[frame : frame + 1]
    for groups in shared + per_frame:
        for name, keywords in FRAME_ATTRIBUTES.items():
            for group in get_sequence(groups, name)[:1]:
                for keyword in keywords:
                    if get_strings(group, keyword):
                        header[keyword] = group[keyword]


def read_directions(header: Dataset) -> Directions | None:
    """Return the directions in PatientOrientation, if it describes a frontal view."""
    letters = [value[:1].upper() for value in get_strings(header, "PatientOrientation")]
    steps = dict(zip(letters, np.eye(2), strict=True)) if len(letters) == 2 else {}
    left = steps["L"] if "L" in steps else -steps["R"] if "R" in steps else None
    feet = steps["F"] if "F" in steps else -steps["H"] if "H" in steps else None
    return None if left is None or feet is None else Directions(left, feet)


def read_sex(header: Dataset, options: Options) -> Sex | None:
    """Return `options.sex`, or else PatientSex, which some systems spell out."""
    stated = get_text(header, "PatientSex").upper()
    return options.sex or SEXES.get(stated)


def read_intent(header: Dataset) -> str:
    """Return FOR PRESENTATION or FOR PROCESSING, from the attribute or the SOP class, or ""."""
    stated = get_text(header, "PresentationIntentType").upper().replace("_", " ")
    class_name = UID(get_uid(header, "SOPClassUID") or "").name.upper()
    intents = [
        i
        for text in (stated, class_name)
        for i in (FOR_PRESENTATION, FOR_PROCESSING)
        if text.endswith(i)
    ]
    return intents[0] if intents else ""


def read_age(header: Dataset, options: Options) -> Age | None:
    if options.age_days is not None:
        return Age(days=_convert_to_day_range(options.age_days, "D"), source="caller")
    if options.age_months is not None:
        return Age(days=_convert_to_day_range(options.age_months, "M"), source="caller")
    dated, stated = _compute_age_from_dates(header), _read_patient_age(header)
    if not dated or not stated:
        return dated or stated
    # Zero days is what de-identification leaves, so it contradicts nothing.
    if dated.days == (0, 0):
        return stated
    if stated.days == (0, 0) or _is_near(dated.days[0], stated.days):
        return dated
    return None


def _compute_age_from_dates(header: Dataset) -> Age | None:
    birth_date, study_date = read_date(header, "PatientBirthDate"), read_date(header, "StudyDate")
    if not birth_date or not study_date or birth_date.year <= LAST_PLACEHOLDER_YEAR:
        return None
    days = (study_date - birth_date).days
    return (
        Age(days=_convert_to_day_range(days, "D"), source="birth_date")
        if 0 <= days <= MAX_AGE_DAYS
        else None
    )


def _read_patient_age(header: Dataset) -> Age | None:
    stated = re.fullmatch(r"(\d{1,3})([DWMY])", get_text(header, "PatientAge").upper())
    if not stated:
        return None
    days = _convert_to_day_range(int(stated[1]), stated[2])
    return Age(days=days, source="patient_age") if days[0] <= MAX_AGE_DAYS else None


def _is_near(days: int, stated: tuple[int, int]) -> bool:
    """PatientAge may be rounded up, or date from the order: allow its unit, and at least a week."""
    minimum, maximum = stated
    tolerance = max(maximum - minimum + 1, DAYS_PER_UNIT["W"])
    return minimum - tolerance <= days <= maximum + tolerance


def _convert_to_day_range(count: int, unit: str) -> tuple[int, int]:
    return math.floor(count * DAYS_PER_UNIT[unit]), math.ceil((count + 1) * DAYS_PER_UNIT[unit]) - 1


def read_date(header: Dataset, keyword: str) -> date | None:
    try:
        return date.fromisoformat(get_text(header, keyword).replace(".", ""))
    except ValueError:
        return None
