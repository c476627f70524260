"""The names that people give to sides, landmarks, measurements and diagnoses."""

import re

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.perthes import scheme
from orthoserve.analyses.quantity import Quantity
from orthoserve.errors import SetupError
from orthoserve.result import Side
from orthoserve_training.hospital.table import normalise_name
from orthoserve_training.manifest import Split
from orthoserve_training.truth import MODEL_SCORES

SIDE_ALIASES: dict[str, Side] = {
    **dict.fromkeys(("right", "r", "rt"), "right"),
    **dict.fromkeys(("left", "l", "lt"), "left"),
}
QUANTITY_ALIASES = {
    "ce": "centre_edge",
    "lce": "centre_edge",
    "lcea": "centre_edge",
    "toennis": "tonnis",
    "fhc": "femoral_head_coverage",
    "coverage": "femoral_head_coverage",
    "obliquity": "pelvic_obliquity",
    "ai": "acetabular_index",
    "mp": "migration_percentage",
    "reimers": "migration_percentage",
}
SPLIT_ALIASES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
    "calibration": "calibration",
}
YES = ("yes", "y", "true", "1", "positive", "present", "abnormal", "suspected")
NO = ("no", "n", "false", "0", "negative", "absent", "normal", "healthy", "not_suspected")
DISEASES = {"ddh": ("ddh", "dysplasia", "dysplastic"), "perthes": ("perthes", "lcpd")}
ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
SUBTYPES = {"I": ("ia", "ib"), "III/IV": ("iii", "iiia", "iiib", "iv")}
"""Graf's types that the service does not tell apart."""


def split_side(text: str) -> tuple[str, Side | None]:
    """Return the name and side of `text`, such as `Right teardrop` or `teardrop_R`."""
    words = normalise_name(text).split("_")
    sides = {SIDE_ALIASES[word] for word in words if word in SIDE_ALIASES}
    name = "_".join(word for word in words if word not in SIDE_ALIASES)
    return (name, sides.pop()) if len(sides) == 1 else ("_".join(words), None)


def list_keypoint_names(analysis: Analysis) -> tuple[str, ...]:
    """A femur's contour may be given point by point."""
    if "proximal_femur" in analysis.contours:
        return (*analysis.keypoints, *scheme.POINTS)
    return analysis.keypoints


def parse_split(text: str, location: str) -> Split:
    if not (split := SPLIT_ALIASES.get(normalise_name(text))):
        raise SetupError(
            f"{location}: the split is {text!r}, not one of {', '.join(SPLIT_ALIASES)}."
        )
    return split


def is_class(quantity: Quantity) -> bool:
    """Return whether readers give `quantity` as a class, and not as a number to be graded."""
    has_labels = bool(quantity.labels) and quantity.name not in MODEL_SCORES
    return has_labels and (quantity.unit == "1" or bool(get_diagnosis_labels(quantity)))


def get_diagnosis_labels(quantity: Quantity) -> tuple[str, str] | None:
    """Return the healthy and the diseased label, if `quantity` is a diagnosis."""
    if not _get_disease_aliases(quantity):
        return None
    healthy = next(label for label in quantity.labels if not quantity.get_severity(label))
    return healthy, quantity.abnormal[0]


def match_class_column(analysis: Analysis, column: str) -> Quantity | None:
    """Return the quantity whose classes `column` holds. A disease's name means its diagnosis."""
    name = _strip_suffixes(column)
    for quantity in analysis.quantities:
        if (disease := _get_disease_aliases(quantity)) and name in ("diagnosis", *disease):
            return quantity
    named = _find_quantity(analysis, column)
    is_graded = named and is_class(named) and not get_diagnosis_labels(named)
    return named if is_graded else None


def match_value_column(analysis: Analysis, column: str) -> Quantity | None:
    named = _find_quantity(analysis, column)
    return named if named and named.name not in MODEL_SCORES else None


def get_class_aliases(quantity: Quantity) -> dict[str, str]:
    """Return the label that each normalised cell value stands for."""
    if diagnoses := get_diagnosis_labels(quantity):
        healthy, diseased = diagnoses
        return dict.fromkeys((*YES, *_get_disease_aliases(quantity)), diseased) | dict.fromkeys(
            NO, healthy
        )
    words = {normalise_name(label): label for label in quantity.labels}
    if "III/IV" in quantity.labels:
        words |= {word: label for label, subtypes in SUBTYPES.items() for word in subtypes}
    return words | {_replace_roman_numerals(word): label for word, label in words.items()}


def _replace_roman_numerals(word: str) -> str:
    return re.sub("[ivx]+", lambda numeral: str(ROMAN.index(numeral[0]) + 1), word)


def _get_disease_aliases(quantity: Quantity) -> tuple[str, ...]:
    return next((DISEASES[n] for n in (quantity.name, *quantity.abnormal) if n in DISEASES), ())


def _find_quantity(analysis: Analysis, column: str) -> Quantity | None:
    by_title = {
        _strip_suffixes(normalise_name(quantity.title)): quantity
        for quantity in analysis.quantities
    }
    name = _strip_suffixes(column)
    by_name = analysis.quantities_by_name
    return (
        by_name.get(column) or by_name.get(QUANTITY_ALIASES.get(name, name)) or by_title.get(name)
    )


def _strip_suffixes(column: str) -> str:
    without_unit = re.sub("(_in)?_(deg|degrees?|mm|percent)$", "", column)
    return re.sub("_(angle|type|grade|label)$", "", without_unit)
