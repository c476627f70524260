"""The thresholds: centring first, then the plane, then Graf's type and the screening result."""

import math

from orthoserve.analyses.hip_ultrasound.quantities import (
    ALPHA,
    BETA,
    COVERAGE,
    DISLOCATED,
    GRAF,
    GRAF_PAIRS,
)
from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import BORDERLINE_PROBABILITY, compute_label_probabilities
from orthoserve.result import Caution, Measurement

AgeDays = tuple[int, int] | None

MIN_ALPHA = {"I": 60, "IIa/IIb": 50, "IIc": 43}
MAX_CENTRED_BETA = 77
MIN_ALPHA_AT_SIX_WEEKS = 55
DECENTRED_COVERAGE = 20
"""With less coverage under a straight ilium, the head is decentred whatever the model says."""
IIB_DAYS, MATURATION_DAYS, OLDER_DAYS = 84, 42, 184
MESSAGES = {
    "decentred": "The head is not centred in its socket.",
    "non_standard_plane": (
        "The lower limb, a straight ilium and the labrum are not all seen, so nothing is graded."
    ),
    "captioned_transverse": "The screen calls this a transverse view, so nothing is graded.",
    "stress_view": "The screen calls this a stress view, which gets no Graf type.",
    "maturation_deficit": "Alpha is under 55° after six weeks (maturation deficit).",
    "older_infant": "Past six months the bony nucleus can hide the socket's floor.",
}


def round_degrees(degrees: float) -> int:
    """Return `degrees` rounded half up, since Graf's limits are in whole degrees."""
    return math.floor(degrees + 0.5)


def classify_alpha(alpha: float) -> str:
    return next(
        (graf_type for graf_type, minimum in MIN_ALPHA.items() if round_degrees(alpha) >= minimum),
        DISLOCATED,
    )


def classify_beta(beta: float) -> str:
    """Return which of the two types with an alpha from 43 to 49 has `beta`."""
    return "D" if round_degrees(beta) > MAX_CENTRED_BETA else "IIc"


def classify_graf(alpha: float, beta: float | None, age_days: AgeDays) -> str | None:
    graf_type = classify_alpha(alpha)
    if graf_type == "IIc":
        return None if beta is None else classify_beta(beta)
    if graf_type == "IIa/IIb" and age_days:
        youngest, oldest = age_days
        if oldest < IIB_DAYS:
            return "IIa"
        if youngest >= IIB_DAYS:
            return "IIb"
    return graf_type


def grade_hip(
    points: Points, alpha: Measurement, beta: Measurement, coverage: Measurement, plane: Measurement
) -> tuple[list[Measurement], list[Caution]]:
    """Return the four measurements graded, with the Graf type, and their warnings."""
    side, age = alpha.side, points.age_days

    def classify_coverage(percent: float) -> str:
        return "ddh" if percent <= points.thresholds.coverage_threshold else "normal"

    graf, codes, near_limit = _build_graf_measurement(alpha, beta, age), [], []
    is_stress, is_decentred = points.has_flag("stress_view", side), _is_decentred(points, coverage)
    if is_decentred:
        codes.append("decentred")
        coverage = COVERAGE.apply_label(coverage, "ddh")
        if graf.label == "D":
            graf = GRAF.create_null(side, None, "D")
        else:
            graf = GRAF.create_null(side, None, DISLOCATED)
            alpha, beta = ALPHA.create_null(side, "decentred"), BETA.create_null(side, "decentred")
    elif reason := _get_ungraded_reason(points, plane):
        codes.append(reason)
        graf = GRAF.create_null(side, reason)
    else:
        coverage = COVERAGE.apply_grade(coverage, classify_coverage)
        if coverage.mark == "borderline":
            near_limit.append(COVERAGE.title)
        if graf.label in GRAF_PAIRS.values() and not is_stress:
            near_limit.append(GRAF.title)
    if is_stress:
        codes.append("stress_view")
        graf = GRAF.create_null(side, "stress_view")
    if is_decentred:
        graf.note, graf.mark = "displaced", "abnormal"
    if _has_maturation_deficit(graf, alpha, age):
        codes.append("maturation_deficit")
    if age and age[0] >= OLDER_DAYS:
        codes.append("older_infant")

    warnings = [Caution(code=code, message=MESSAGES[code], side=side) for code in codes]
    if near_limit:
        message = f"Near a limit ({', '.join(near_limit)})."
        warnings.append(Caution(code="borderline", message=message, side=side))
    return [alpha, beta, coverage, graf, plane], warnings


def _build_graf_measurement(alpha: Measurement, beta: Measurement, age: AgeDays) -> Measurement:
    """Return the type by the angles alone, or both types where the other one is likely too."""
    graf_type = None if alpha.value is None else classify_graf(alpha.value, beta.value, age)
    if graf_type is None:
        return GRAF.create_null(alpha.side, alpha.reason or beta.reason)

    def classify(alpha_value: float, beta_value: float = 0) -> str | None:
        return classify_graf(alpha_value, beta_value, age)

    angles = [angle for angle in (alpha, beta) if angle.value is not None]
    probabilities = compute_label_probabilities(classify, *angles)
    other_types = [label for label in probabilities if label != graf_type]
    other_type = max(other_types, key=probabilities.__getitem__, default=None)
    if probabilities.get(other_type, 0) > BORDERLINE_PROBABILITY:
        graf_type = GRAF_PAIRS.get(frozenset({graf_type, str(other_type)}), graf_type)
    return GRAF.apply_mark(GRAF.create_null(alpha.side, None, graf_type), probabilities)


def _is_decentred(points: Points, coverage: Measurement) -> bool:
    is_uncovered = coverage.value is not None and coverage.value < DECENTRED_COVERAGE
    has_baseline = not points.has_flag("no_straight_ilium", coverage.side)
    return points.has_flag("decentred", coverage.side) or (is_uncovered and has_baseline)


def _get_ungraded_reason(points: Points, plane: Measurement) -> str | None:
    if points.has_flag("captioned_transverse", plane.side):
        return "captioned_transverse"
    return None if plane.label == "standard" else "non_standard_plane"


def _has_maturation_deficit(graf: Measurement, alpha: Measurement, age: AgeDays) -> bool:
    if graf.label != "IIa" or age is None or alpha.value is None:
        return False
    return age[0] >= MATURATION_DAYS and round_degrees(alpha.value) < MIN_ALPHA_AT_SIX_WEEKS
