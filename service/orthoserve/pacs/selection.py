"""Which routes run on an image from a PACS, judged by the settings and the header."""

import re

from pydicom import Dataset

from orthoserve.analyses.registry import ANALYSES
from orthoserve.dicom import tags
from orthoserve.errors import NotApplicable, SetupError
from orthoserve.pacs_settings import split_list
from orthoserve.settings import Settings

LONG_LEG_ROUTE = "long-leg"
LEG_BODY_PART = re.compile(r"(?<!FROG)LEGS?$|^LOWER(LIMB|EXTREMIT)")
"""Matches BodyPartExamined without its spaces and punctuation. Not EXTREMITY, which some
devices write for a hip too."""
LONG_LEG_DESCRIPTION = re.compile(
    r"\b(long|whole|full) ?(length )?(standing )?(legs?|(lower )?(limbs?|extremit))"
    r"|\b(leg|limb|bone) length|\bleg alignment|\bhip (to|knee) ankle|\bhka\b|scanogra"
    r"|orthor(oe|ö)ntgen|ganzbein|beinachse|pangono|goniom[eé]tri"
)
HIP_DESCRIPTION = re.compile(
    r"pelvi|\bhips?\b(?! (to|knee) ankle)|becken|h(ü|ue)ft|bassin|hanche|cadera|bacino"
)


def read_enabled_routes(settings: Settings) -> list[str]:
    """Return the routes of ORTHOSERVE_PACS_ROUTES in the order of `auto`, or else every route."""
    names = split_list(settings.pacs_routes.replace("_", "-"))
    if unknown := [name for name in names if name not in ANALYSES]:
        raise SetupError(
            f"ORTHOSERVE_PACS_ROUTES names {', '.join(unknown)}; "
            f"the routes are {', '.join(ANALYSES)}."
        )
    return [route for route in ANALYSES if route in names or not names]


def select_routes(header: Dataset, settings: Settings) -> list[str]:
    """Return the routes to run on the image with `header`. Raises `NotApplicable` for none."""
    if is_skipped_for_processing(header, settings):
        raise NotApplicable("for_processing", "The image is FOR PROCESSING.")
    routes = read_enabled_routes(settings)
    if not is_leg_examination(header):
        return routes
    if LONG_LEG_ROUTE not in routes:
        raise NotApplicable("wrong_anatomy", "The image is of a leg examination.")
    return [LONG_LEG_ROUTE]


def is_skipped_for_processing(header: Dataset, settings: Settings) -> bool:
    """Such an image usually has a twin FOR PRESENTATION, which would be measured as well."""
    return tags.read_intent(header) == tags.FOR_PROCESSING and not settings.admit_for_processing


def is_leg_examination(header: Dataset) -> bool:
    """Whether `header` is of a radiograph of the legs, such as a source image of a stitched one.

    The upper source image looks like an AP pelvis, but is not centred or positioned as one. The
    study's description decides only if nothing names a hip, since a study may hold a pelvis too.
    """
    if tags.get_text(header, "Modality").upper() == "US":
        return False
    series = _read_words(header, "SeriesDescription", "ProtocolName")
    study = _read_words(header, "StudyDescription")
    body_part = re.sub(r"[^A-Z]", "", tags.get_text(header, "BodyPartExamined").upper())
    if LONG_LEG_DESCRIPTION.search(series) or LEG_BODY_PART.search(body_part):
        return True
    names_hip = HIP_DESCRIPTION.search(f"{body_part.lower()} {series} {study}")
    return bool(LONG_LEG_DESCRIPTION.search(study)) and not names_hip


def _read_words(header: Dataset, *keywords: str) -> str:
    text = " ".join(tags.get_text(header, keyword) for keyword in keywords)
    return re.sub(r"[\W_]+", " ", text).lower()
