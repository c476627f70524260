"""`annotate_image` turns a file into annotations, and `build_outcome` one into a result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.drawing_builder import WHITE
from orthoserve.analyses.points import Points
from orthoserve.analyses.registry import ANALYSES, AUTO, find_analysis
from orthoserve.annotation import Annotation
from orthoserve.corrections import build_annotation
from orthoserve.detection.accepts import RADIOGRAPHS
from orthoserve.detection.detector import DETECTION_PACKS, detect_joints
from orthoserve.detection.types import Detection, Region, View
from orthoserve.dicom import tags
from orthoserve.dicom.image_file import ImageFile
from orthoserve.errors import NotApplicable
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Options, Thresholds
from orthoserve.result import (
    Ball,
    Caution,
    Drawing,
    Findings,
    Flag,
    Image,
    Marks,
    Result,
    Results,
    Skipped,
    Stroke,
)
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.pack import OCCLUSION
from orthoserve.saved_results import list_warnings, save_options, save_prediction

MANUFACTURER = "Orthoserve"
MIN_IMAGE_SIZE = 64
KNOWN_MODALITIES = RADIOGRAPHS | {
    *("US", "CT", "MR", "NM", "PT", "MG", "IO", "PX"),
    *("SM", "ES", "XC", "OP", "OCT", "BMD", "RTIMAGE", "SEG"),
}
"""Any other value, such as OT or SC, does not identify the content, and the pixels decide."""
OTHER_PATIENT = ("immature_skeleton", "mature_skeleton", "age_out_of_range")
NOT_FOR_THE_ROUTE = ("wrong_anatomy", "wrong_view", *OTHER_PATIENT)
INVERTED_GREYS = Caution(
    code="inverted_greys", message="Bone is dark on this image, so its intensities were inverted."
)
OCCLUSION_NOT_DETECTED = Caution(
    code="occlusion_not_detected",
    message="This pack cannot detect a covered landmark, and may measure from the object.",
)
IMPLAUSIBLE_SPACING = Caution(
    code="implausible_spacing",
    message="The pixel spacing gives an impossible size, so millimetres are withheld.",
)


class NotMeasured(NotApplicable):
    """The image shows anatomy that `analysis` is for, and still could not be measured."""

    def __init__(self, code: str, detail: str, analysis: Analysis | None = None) -> None:
        super().__init__(code, detail)
        self.analysis = analysis or ANALYSES["pelvis-xray"]


class Inference(NamedTuple):
    annotations: list[Annotation]
    skipped: list[Skipped]
    image: GreyImage
    """The detected frame, at the highest resolution that any route needed."""


@dataclass(frozen=True)
class Outcome:
    """A result, and the inputs of its overlay, text, DICOM objects and FHIR bundle."""

    analysis: Analysis
    result: Result
    image_file: ImageFile
    options: Options
    annotation: Annotation
    image: GreyImage
    drawing: Drawing
    thresholds: Thresholds
    original: Outcome | None = None
    """The model's outcome, if a reader corrected or confirmed this one."""


class RouteOutcomes(NamedTuple):
    outcomes: list[Outcome]
    """One, unless the route is `auto`."""
    skipped: list[Skipped]

    def to_json_model(self, route: str) -> Result | Results:
        results = [outcome.result for outcome in self.outcomes]
        return Results(results=results, skipped=self.skipped) if route == AUTO else results[0]


def list_required_packs(routes: Iterable[str]) -> list[str]:
    """Return the names of the packs of `routes` and, for radiographs, of the detector."""
    analyses = [find_analysis(route) for route in routes]
    names = [analysis.name for analysis in analyses]
    if any(analysis.accepts.modalities == RADIOGRAPHS for analysis in analyses):
        names += DETECTION_PACKS
    return list(dict.fromkeys(names))


def decode_initial_image(image_file: ImageFile, options: Options) -> GreyImage:
    """Decode the frame at a resolution that depends on its shape alone: higher if it is long."""
    shape = image_file.rows, image_file.columns
    is_long = max(shape) > 1.5 * min(shape)
    sizes = [analysis.overlay_size for analysis in ANALYSES.values()]
    return GreyImage.decode_frame(
        image_file, options.frame or 0, max(sizes) if is_long else min(sizes)
    )


def filter_routes_by_header(image_file: ImageFile, routes: Iterable[str]) -> list[Analysis]:
    """Return those of `routes` that the header allows, or raise before any pixel is decoded."""
    if tags.get_text(image_file.header, "Manufacturer") == MANUFACTURER:
        raise NotApplicable("own_output", "This image is one of Orthoserve's own results.")
    modality = tags.get_text(image_file.header, "Modality").upper()
    requested = [ANALYSES[route] for route in routes]
    allowed = [
        analysis
        for analysis in requested
        if modality in analysis.accepts.modalities or modality not in KNOWN_MODALITIES
    ]
    if not allowed:
        subject = f"{requested[0].name} does not read" if len(requested) == 1 else "no route reads"
        raise NotApplicable(
            "wrong_modality", f"The image's modality is {modality}, which {subject}."
        )
    if min(image_file.rows, image_file.columns) < MIN_IMAGE_SIZE:
        detail = f"{image_file.columns} x {image_file.rows} pixels is too small to measure."
        raise NotApplicable("resolution_too_low", detail)
    return allowed


def annotate_image(
    image_file: ImageFile,
    packs: Mapping[str, LoadedPack],
    routes: Iterable[str],
    options: Options,
    image: GreyImage | None = None,
    is_single: bool = True,
) -> Inference:
    """Detect the joints once and run each of `routes`. Raise if none gives an annotation."""
    analyses = filter_routes_by_header(image_file, routes)
    modalities = [analysis.accepts.modalities for analysis in analyses]
    detection = detect_joints(
        image_file,
        image or decode_initial_image(image_file, options),
        options,
        packs,
        as_radiograph=RADIOGRAPHS in modalities,
        as_ultrasound=any(accepted != RADIOGRAPHS for accepted in modalities),
    )
    detection = replace(detection, expects_single_result=is_single)
    annotations, refusals, finest = [], [], detection.image
    for analysis in analyses:
        try:
            analysis.accepts.check_detection(detection)
            route_image = detection.image.ensure_resolution(
                image_file, detection.frame, analysis.overlay_size
            )
            finest = finest if route_image is detection.image else route_image
            annotations += _run_route(
                analysis, replace(detection, image=route_image), packs[analysis.name]
            )
        except NotApplicable as refusal:
            refusals.append(Skipped(analysis=analysis.name, code=refusal.code, detail=str(refusal)))
    if not annotations:
        raise _select_refusal(detection, refusals)
    return Inference(annotations, [r for r in refusals if r.code != "wrong_anatomy"], finest)


def _run_route(analysis: Analysis, detection: Detection, pack: LoadedPack) -> list[Annotation]:
    annotations = analysis.locate(detection, pack)
    route_model = pack.pack.model
    shared = detection.models if analysis.accepts.modalities == RADIOGRAPHS else ()
    for annotation in annotations:
        if analysis.apply_paper_networks and pack.has_paper_networks:
            analysis.apply_paper_networks(annotation, detection, pack)
        annotation.route = analysis.name
        annotation.models = [route_model, *(model for model in shared if model != route_model)]
        annotation.calibration = pack.pack.manifest.calibration
        if OCCLUSION not in pack.capabilities:
            annotation.warnings = [*annotation.warnings, OCCLUSION_NOT_DETECTED]
    return annotations


def _select_refusal(detection: Detection, refusals: list[Skipped]) -> NotApplicable:
    """Return one refusal for the image, from the route that came closest to measuring it."""
    for refusal in refusals:
        if refusal.code not in NOT_FOR_THE_ROUTE:
            return NotMeasured(refusal.code, refusal.detail, ANALYSES[refusal.analysis])
    matching = [r for r in refusals if ANALYSES[r.analysis].accepts.regions & detection.regions]
    matching = [r for r in matching if ANALYSES[r.analysis].accepts.modalities == RADIOGRAPHS]
    if len(refusals) == 1:
        code, detail = refusals[0].code, refusals[0].detail
    elif matching:
        # A route that takes this patient says why it does not take the image.
        closest = min(matching, key=lambda refusal: refusal.code in OTHER_PATIENT)
        code, detail = closest.code, closest.detail
        if detection.hips and (code in OTHER_PATIENT or detection.view is not View.AP):
            code = "wrong_anatomy" if detection.view is View.AP else "wrong_view"
            detail = f"The image shows {detection.description}, which no route measures."
    else:
        code = "wrong_anatomy"
        detail = "No pelvis, hip, whole leg or infant hip ultrasound can be made out."
    if matching and detection.regions & {Region.PELVIS, Region.HIP}:
        return NotMeasured(code, detail, ANALYSES[matching[0].analysis])
    return NotApplicable(code, detail)


def build_outcome(
    image_file: ImageFile,
    annotation: Annotation,
    options: Options,
    thresholds: Thresholds,
    image: GreyImage | None = None,
    original: Outcome | None = None,
) -> Outcome:
    """Measure `annotation`, with no network.

    `image` is its frame, if that is already decoded. `original` is the outcome of the model's
    own annotation, if `annotation` is a reader's.
    """
    analysis = ANALYSES[annotation.route]
    description = _describe_image(image_file, annotation, options)
    marks = Marks(
        keypoints=annotation.keypoints,
        contours=annotation.contours,
        flags=annotation.flags,
        spacing_mm=description.spacing_mm,
        pixel_aspect=description.pixel_aspect,
        age=image_file.reliable_age,
        sex=description.sex,
        view=description.view,
    )
    points = Points(marks, thresholds, annotation)
    findings, drawing = _compute_findings(analysis, marks, points, options.drawing)
    measured_codes = {(warning.code, warning.side) for warning in findings.warnings}
    findings.warnings += [
        w for w in list_warnings(annotation) if (w.code, w.side) not in measured_codes
    ]
    if annotation.inverted != image_file.inverted:
        findings.warnings.append(INVERTED_GREYS)
    if description.calibration == "ball" and annotation.ball:
        drawing.strokes.append(_draw_ball(annotation.ball, description.pixel_aspect))
    if original:
        _mark_changes(findings, original.result)
    result = Result(
        **dict(findings),
        image=description,
        withheld=annotation.withheld,
        withheld_contours=annotation.withheld_contours,
        ball=annotation.ball,
        reader=annotation.reader,
        model=annotation.models[0],
        models=annotation.models,
        options=save_options(options),
        predicted=original.result.predicted if original else save_prediction(annotation),
        timing_ms={},
    )
    image = image or GreyImage.decode_frame(image_file, annotation.frame, analysis.overlay_size)
    return Outcome(
        analysis, result, image_file, options, annotation, image, drawing, thresholds, original
    )


def _draw_ball(ball: Ball, pixel_aspect: float) -> Stroke:
    circle = ball.diameter / 2 * np.exp(2j * np.pi * np.linspace(0, 1, 49))
    points = np.column_stack([ball.x + circle.real, ball.y + circle.imag / pixel_aspect])
    return Stroke(points=points.round(2).tolist(), colour=WHITE, dashed=True)


def measure_marks(
    route: str, marks: Marks, drawing: bool = False, thresholds: Thresholds | None = None
) -> Findings:
    """Return the geometry of `marks` alone, with no image and no model."""
    analysis = find_analysis(route)
    annotation = build_annotation(analysis, marks)
    marks = marks.model_copy(
        update={name: getattr(annotation, name) for name in ("keypoints", "contours", "flags")}
    )
    return _compute_findings(analysis, marks, Points(marks, thresholds, annotation), drawing)[0]


def _compute_findings(
    analysis: Analysis, marks: Marks, points: Points, with_drawing: bool
) -> tuple[Findings, Drawing]:
    measurements, warnings = analysis.measure(points)
    if any(m.reason == IMPLAUSIBLE_SPACING.code for m in measurements):
        warnings.append(IMPLAUSIBLE_SPACING)
    # `/measure` knows no errors, and withholds the same values by these flags.
    uncertain_flags = [
        Flag(name=m.reason, side=m.side) for m in measurements if m.reason == f"{m.name}_uncertain"
    ]
    findings = Findings(
        analysis=analysis.name,
        keypoints=marks.keypoints,
        contours=marks.contours,
        flags=[*marks.flags, *(flag for flag in uncertain_flags if flag not in marks.flags)],
        angles=[m for m in measurements if m.unit == "deg"],
        distances=[m for m in measurements if m.unit == "mm"],
        scores=[m for m in measurements if m.unit in ("%", "1")],
        warnings=warnings,
    )
    drawing = analysis.draw(points, findings)
    findings.drawing = drawing if with_drawing else None
    return findings, drawing


def _mark_changes(findings: Findings, original: Findings) -> None:
    """Set `corrected` on each of `findings`' measurements that differs from `original`'s."""
    before = {(m.name, m.side): m for m in original.measurements}
    for current in findings.measurements:
        previous = before.get((current.name, current.side))
        if previous is None or any(
            getattr(current, name) != getattr(previous, name)
            for name in ("value", "interval", "label")
        ):
            current.corrected = True


def _describe_image(image_file: ImageFile, annotation: Annotation, options: Options) -> Image:
    scale = image_file.scale.select_region(
        [(keypoint.x, keypoint.y) for keypoint in annotation.keypoints]
    )
    if annotation.ball and options.ball_diameter_mm and scale.calibration != "caller":
        width = round(options.ball_diameter_mm / annotation.ball.diameter, 5)
        scale = scale._replace(spacing_mm=(width * scale.aspect, width), calibration="ball")
    return Image(
        study_instance_uid=tags.get_uid(image_file.header, "StudyInstanceUID"),
        series_instance_uid=tags.get_uid(image_file.header, "SeriesInstanceUID"),
        sex=image_file.sex,
        sop_instance_uid=tags.get_uid(image_file.header, "SOPInstanceUID"),
        sha256=annotation.film_sha256,
        rows=image_file.rows,
        columns=image_file.columns,
        frame=annotation.frame,
        pane=annotation.pane,
        spacing_mm=scale.spacing_mm,
        pixel_aspect=scale.aspect,
        calibration=scale.calibration,
        side_source="caller" if annotation.sides_renamed else annotation.side_source,
        sides_swapped=options.swap_sides,
        age=image_file.age,
        view=annotation.view,
    )
