"""A record's labels as the route's own measurements, which are the truth of an evaluation."""

from orthoserve.analyses.registry import ANALYSES
from orthoserve.dicom.image_file import ImageFile
from orthoserve.engine import measure_marks
from orthoserve.options import Thresholds
from orthoserve.result import Contour, Findings, Keypoint, Marks
from orthoserve_training.manifest import Record

MODEL_SCORES = ("positioning", "standard_plane")
"""A model's probability, which neither a reader nor a reader's keypoints can give."""


def build_marks(route: str, record: Record, image_file: ImageFile) -> Marks:
    """Return the labels of `record` that `route` knows, with the scale and age of the image."""
    analysis = ANALYSES[route]
    scale = image_file.scale.select_region([tuple(xy) for xy in record.keypoints.values()])
    return Marks(
        keypoints=[
            Keypoint(name=name, side=side, x=x, y=y)
            for (name, side), (x, y) in record.keypoints.items()
            if name in analysis.keypoints
        ],
        contours=[
            Contour(name=name, side=side, points=contour.tolist())
            for (name, side), contour in record.contours.items()
            if name in analysis.contours
        ],
        spacing_mm=scale.spacing_mm,
        pixel_aspect=scale.aspect,
        age=image_file.reliable_age,
        sex=image_file.sex,
        view="frog_leg" if record.metadata.get("view") == "frog_leg" else None,
    )


def measure_truth(
    route: str, record: Record, image_file: ImageFile, thresholds: Thresholds | None = None
) -> Findings:
    """Return the labels as findings. A measurement is `corrected` unless it was only confirmed."""
    marks = build_marks(route, record, image_file)
    truth = measure_marks(route, marks, thresholds=thresholds)
    labelled: list[Keypoint | Contour] = [*truth.keypoints, *truth.contours]
    for mark in labelled:
        mark.source = "confirmed" if (mark.name, mark.side) in record.confirmed else "reader"
    confirmed = {}
    if record.confirmed:
        subset = {
            name: [m for m in getattr(marks, name) if (m.name, m.side) in record.confirmed]
            for name in ("keypoints", "contours")
        }
        findings = measure_marks(route, marks.model_copy(update=subset), thresholds=thresholds)
        confirmed = {(m.name, m.side): (m.value, m.label) for m in findings.measurements}
    for m in truth.measurements:
        m.corrected = confirmed.get((m.name, m.side)) != (m.value, m.label)
        if m.name in MODEL_SCORES:
            m.value = m.label = None
    measured = {(m.name, m.side): m for m in truth.measurements}
    for key in record.values | record.classes:
        quantity = ANALYSES[route].quantities_by_name[key[0]]
        if key not in measured:
            truth.scores.append(measured.setdefault(key, quantity.create_null(key[1], None)))
        given = measured[key]
        given.value, given.reason, given.corrected = record.values.get(key, given.value), None, True
        grade = quantity.get_label(given.value) if given.value is not None else None
        given.label = record.classes.get(key, grade or None)
    return truth


def select_truth(truth: Findings, is_placed: bool) -> Findings:
    """Return the part of `truth` that readers placed or gave, or else the part they confirmed."""
    source = "reader" if is_placed else "confirmed"
    marks = {
        n: [m for m in getattr(truth, n) if m.source == source] for n in ("keypoints", "contours")
    }
    measurements = {
        name: [m for m in getattr(truth, name) if m.corrected == is_placed]
        for name in ("angles", "distances", "scores")
    }
    return truth.model_copy(update=marks | measurements)
