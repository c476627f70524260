"""The classes that combine several values: the DDH score, Crowe's grade and the warnings."""

from functools import partial

from orthoserve.analyses.pelvis_xray.quantities import CROWE, DDH, DDH_ANGLES, DISPLACED
from orthoserve.analyses.points import Points
from orthoserve.analyses.quantity import compute_label_probabilities, spans_threshold
from orthoserve.options import Thresholds
from orthoserve.result import Caution, Measurement, Side

OVERCOVERAGE = 40


def score_angle(name: str, degrees: float, thresholds: Thresholds) -> int:
    """Return the points that the angle `name` adds to the DDH score."""
    index = [angle.name for angle in DDH_ANGLES].index(name)
    return _list_points(thresholds)[index][DDH_ANGLES[index].get_label(degrees)]


def _list_points(thresholds: Thresholds) -> list[dict[str, int]]:
    """Return the points of each label, for each of `DDH_ANGLES`."""
    return [
        {"normal": 0, "borderline": 1, "dysplastic": int(points)}
        for points in thresholds.ddh_points.split(",")
    ]


def grade_ddh(score: float, thresholds: Thresholds) -> str:
    return "present" if score >= thresholds.ddh_threshold else "absent"


def compute_ddh_score(*angles: Measurement, thresholds: Thresholds) -> Measurement:
    """Return the sum of the points of `angles`, which are in the order of `DDH_ANGLES`.

    Its interval is the range that theirs allow, and its mark follows their distributions.
    """
    side, values = angles[0].side, []
    for angle in angles:
        if angle.value is None:
            return DDH.create_null(side, angle.reason)
        values.append(angle.value)
    tables = _list_points(thresholds)

    def list_scores(*degrees: float) -> list[int]:
        return [t[q.get_label(d)] for t, q, d in zip(tables, DDH_ANGLES, degrees, strict=True)]

    score, interval = sum(list_scores(*values)), None
    if len(intervals := [angle.interval for angle in angles if angle.interval]) == len(angles):
        ends = (list_scores(*degrees) for degrees in zip(*intervals, strict=True))
        pairs = list(zip(*ends, strict=True))
        interval = (sum(map(min, pairs)), sum(map(max, pairs)))
    ddh = Measurement(name=DDH.name, side=side, value=score, unit=DDH.unit, interval=interval)
    probabilities = compute_label_probabilities(
        lambda *degrees: grade_ddh(sum(list_scores(*degrees)), thresholds), *angles
    )
    return DDH.apply_mark(DDH.apply_label(ddh, grade_ddh(score, thresholds)), probabilities)


def apply_crowe_grade(crowe: Measurement, ddh: Measurement) -> Measurement:
    """Return `crowe` with grade I only if DDH is present, since it fits every healthy hip too."""
    if crowe.value is None:
        return crowe
    if crowe.label == "I" and ddh.label == "present":
        return crowe.model_copy(update={"mark": ddh.mark})
    if crowe.label in DISPLACED and ddh.mark == "abnormal":
        return crowe.model_copy(update={"mark": "abnormal", "note": "displaced"})
    graded = CROWE.apply_grade(
        crowe, lambda ratio: label if (label := CROWE.get_label(ratio)) in DISPLACED else None
    )
    return graded.model_copy(update={"note": "displaced" if graded.label else None})


def flag_overcoverage(centre_edge: Measurement) -> Measurement:
    if centre_edge.value is None or centre_edge.value < OVERCOVERAGE:
        return centre_edge
    return centre_edge.model_copy(update={"mark": "borderline", "note": "overcoverage"})


def build_hip_warnings(side: Side, hip: dict[str, Measurement], points: Points) -> list[Caution]:
    """Return the warnings about one side, whose values `hip` holds by name."""
    messages, thresholds = {}, points.thresholds
    if hip["ddh"].reason == "implant":
        messages["implant"] = "it holds an implant, so dysplasia is not assessed."
    if hip["ddh"].reason == "misshapen":
        messages["misshapen"] = "the head or neck looks broken or collapsed, and is not measured."
    if points.has_flag("fixation", side):
        messages["fixation"] = "it holds screws or a nail, and is measured as a native hip."
    if hip["ddh"].label == "absent" and any(hip[a.name].label == "dysplastic" for a in DDH_ANGLES):
        messages["dysplasia_not_excluded"] = "score below threshold; dysplasia not excluded."
    if hip["centre_edge"].note == "overcoverage":
        messages["overcoverage"] = f"centre-edge of {OVERCOVERAGE} degrees or more (overcoverage)."
    if hip["crowe"].label in DISPLACED:
        messages["subluxation"] = (
            f"the head has risen out of its socket (Crowe {hip['crowe'].label})."
        )
    titles = [
        quantity.title
        for quantity in (*DDH_ANGLES, DDH, CROWE)
        if spans_threshold(
            hip[quantity.name], quantity.grade or partial(grade_ddh, thresholds=thresholds)
        )
    ]
    if titles:
        messages["borderline"] = f"the interval spans a threshold ({', '.join(titles)})."
    return [
        Caution(code=code, message=f"{side.title()} hip: {text}", side=side)
        for code, text in messages.items()
    ]
