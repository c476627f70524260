"""What follows from several values: the CPAK class and the warnings."""

from orthoserve.analyses.long_leg.leg import SEAM_FLAGS, STITCHING_ERROR
from orthoserve.analyses.long_leg.quantities import (
    CPAK,
    CPAK_CLASSES,
    GRADED_ANGLES,
    get_band_index,
)
from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import ABNORMAL_PROBABILITY, compute_label_probabilities
from orthoserve.result import Caution, Measurement, Side

UNGRADED = {
    "knee_implant": "the knee is replaced, so the usual ranges do not apply.",
    "open_growth_plates": "the growth plates are open, so the adult ranges do not apply.",
}
NEUTRAL_OBLIQUITY, NEUTRAL_ALIGNMENT = (177, 183), (-2, 2)


def classify_cpak(obliquity: float, arithmetic_hka: float) -> str:
    row = get_band_index(obliquity, *NEUTRAL_OBLIQUITY)
    return CPAK_CLASSES[row][get_band_index(arithmetic_hka, *NEUTRAL_ALIGNMENT)]


def build_cpak(
    obliquity: Measurement, arithmetic_hka: Measurement, ungraded_reason: str | None
) -> Measurement:
    """Return the class of the two values, marked borderline where another class is likely too."""
    side = obliquity.side
    if obliquity.value is None or arithmetic_hka.value is None or ungraded_reason:
        return CPAK.create_null(side, ungraded_reason or obliquity.reason or arithmetic_hka.reason)
    label = classify_cpak(obliquity.value, arithmetic_hka.value)
    cpak = CPAK.create_null(side, None, label)
    probabilities = compute_label_probabilities(classify_cpak, obliquity, arithmetic_hka)
    if probabilities.get(label, 0) < ABNORMAL_PROBABILITY:
        cpak.mark = "borderline"
    return cpak


def build_leg_warnings(points: Points, side: Side, values: dict[str, Measurement]) -> list[Caution]:
    """Return the warnings of the leg on `side`, whose measurements by name are `values`."""
    messages = {flag: text for flag, text in UNGRADED.items() if points.has_flag(flag, side)}
    if titles := [q.title for q in GRADED_ANGLES if values[q.name].mark == "borderline"]:
        messages["borderline"] = f"near a limit ({', '.join(titles)})."
    if any(points.has_flag(flag, side) for flag in SEAM_FLAGS.values()):
        messages[STITCHING_ERROR] = "a stitching seam has slipped, so what crosses it is withheld."
    return [
        Caution(code=code, message=f"{side.title()} leg: {text}", side=side)
        for code, text in messages.items()
    ]
