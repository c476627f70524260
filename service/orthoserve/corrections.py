"""Applies a reader's keypoints and contours to the model's annotation."""

import math
from collections.abc import Iterable, Sequence

from orthoserve.analyses.analysis import Analysis
from orthoserve.annotation import Annotation
from orthoserve.dicom.image_file import ImageFile
from orthoserve.errors import Unreadable
from orthoserve.result import Contour, Corrections, Keypoint, LastMoved, Marks, ResultMarks, Side

Mark = Keypoint | Contour
ROUNDING_TOLERANCE = 0.01
"""In pixels: coordinates are stored to two decimals."""
INFERENCE_TOLERANCE = 0.25
"""In pixels. Two machines' predictions differ by less, and a reader's correction by more."""


def check_names(
    analysis: Analysis, keypoints: Iterable[Keypoint], contours: Iterable[Contour]
) -> None:
    """Raise `Unreadable` for a mark that `analysis` does not have, or that is given twice."""
    for mark_type, marks, names in (
        ("keypoint", keypoints, analysis.keypoints),
        ("contour", contours if analysis.contours else [], analysis.contours),
    ):
        keys = [(mark.name, mark.side) for mark in marks]
        if any(name not in names or (analysis.needs_side and not side) for name, side in keys):
            side_text = "a side and " if analysis.needs_side else ""
            detail = f"Each {mark_type} needs {side_text}one of the names {', '.join(names)}."
            raise Unreadable(f"unknown_{mark_type}", detail)
        if len(set(keys)) < len(keys):
            detail = f"A {mark_type} is given twice for one side."
            raise Unreadable(f"duplicate_{mark_type}", detail)


def infer_missing_sources(keypoints: Sequence[Keypoint], contours: Sequence[Contour]) -> None:
    """Set `source` on marks that lack it, as 0.1.0 wrote them.

    A keypoint without a confidence is a reader's, and a reader who placed any has seen the rest.
    """
    unlabelled = [k for k in keypoints if "source" not in k.model_fields_set]
    is_corrected = any(keypoint.confidence is None for keypoint in unlabelled)
    for keypoint in unlabelled if is_corrected else ():
        keypoint.source = "reader" if keypoint.confidence is None else "confirmed"
    for contour in contours if is_corrected else ():
        if "source" not in contour.model_fields_set:
            contour.source = "confirmed"


def check_same_image(marks: ResultMarks, image_file: ImageFile, sha256: str) -> None:
    """Raise `Unreadable` if `marks` name another file than the one whose hash is `sha256`."""
    image = marks.image
    hashes = [marks.film_sha256, image and image.sha256]
    is_other = any(stated and stated.lower() != sha256 for stated in hashes)
    if image:
        is_other |= (image.rows, image.columns) != (image_file.rows, image_file.columns)
    if image and not image.sha256:
        uid = str(image_file.header.get("SOPInstanceUID", image.sop_instance_uid))
        is_other |= image.sop_instance_uid not in (None, uid)
    if is_other:
        raise Unreadable("wrong_film", "These marks were made on another image.")


def resolve_marks(
    analysis: Analysis, predicted: Annotation, marks: ResultMarks, tolerance: float
) -> list[Mark]:
    """Return copies of the keypoints and contours in `marks`, each with its true side and source.

    One that lies over `tolerance` pixels from its position in `predicted` is the reader's, since
    somebody moved it. The exception is a confirmed one that is sent without its whole result.
    """
    check_names(analysis, marks.keypoints, marks.contours)
    keypoints = [keypoint.model_copy() for keypoint in marks.keypoints]
    contours = [contour.model_copy() for contour in marks.contours if analysis.contours]
    infer_missing_sources(keypoints, contours)
    resolved: list[Mark] = []
    copies: list[Mark] = [*keypoints, *contours]
    for mark in copies:
        if not analysis.needs_side and None in (mark.side, *predicted.sides):
            mark.side = next(iter(predicted.sides), mark.side)
        shown = _find_mark(mark, [*predicted.keypoints, *predicted.contours])
        withheld = _find_mark(mark, [*predicted.withheld, *predicted.withheld_contours])
        if mark.source == "reader" or (shown and _is_coincident(mark, shown, tolerance)):
            resolved.append(mark)
        elif not (withheld and _is_coincident(mark, withheld, tolerance)):
            if mark.source == "model" or marks.is_whole_result:
                mark.source = "reader"
            resolved.append(mark)
    return resolved


def check_sides(predicted: Annotation, marks: Iterable[Mark]) -> None:
    for mark in marks:
        if mark.side not in predicted.sides:
            detail = f"The marks name a {mark.side} side, which the result does not have."
            raise Unreadable("wrong_side", detail)


def apply_corrections(
    analysis: Analysis,
    predicted: Annotation,
    marks: Iterable[Mark],
    review: ResultMarks,
    image_file: ImageFile,
) -> Annotation:
    """Return a copy of `predicted` with `marks`, from `resolve_marks`, in place of its own.

    `review` gives the reader's name, `last_moved` and `confirm`.
    """
    annotation = predicted.model_copy(deep=True)
    annotation.reader = (review.reader or "").strip() or None
    for mark in marks:
        current = _find_mark(mark, [*annotation.keypoints, *annotation.contours])
        is_unmoved = current and _is_coincident(mark, current, INFERENCE_TOLERANCE)
        if mark.source == "reader" or not is_unmoved:
            _place_mark(mark, annotation, image_file).source = mark.source
            continue
        # It stays the model's, with its error, at the saved coordinates.
        for name in type(mark).model_fields.keys() - {"confidence"}:
            setattr(current, name, getattr(mark, name))
    if review.is_whole_result:
        order = {(k.name, k.side): index for index, k in enumerate(review.keypoints)}
        annotation.keypoints.sort(key=lambda k: order.get((k.name, k.side), len(order)))
    _propagate(analysis, annotation, review.last_moved, image_file.scale.aspect)
    shown: list[Mark] = [*annotation.keypoints, *annotation.contours]
    for mark in shown if review.confirm else ():
        if mark.source == "model":
            mark.source = "confirmed"
    return annotation


def select_marks(
    analysis: Analysis, corrections: Corrections
) -> tuple[list[Keypoint], list[Contour]]:
    """Return the keypoints and contours of `corrections` whose names `analysis` has."""
    return (
        [keypoint for keypoint in corrections.keypoints if keypoint.name in analysis.keypoints],
        [contour for contour in corrections.contours if contour.name in analysis.contours],
    )


def build_annotation(analysis: Analysis, marks: Marks) -> Annotation:
    """Return the annotation of `marks` that come with no image, with corrections propagated."""
    check_names(analysis, marks.keypoints, marks.contours)
    annotation = Annotation(keypoints=marks.keypoints, contours=marks.contours, flags=marks.flags)
    for keypoint in marks.keypoints:
        if keypoint.source == "reader":
            annotation.correct_keypoint(keypoint.name, keypoint.side, keypoint.x, keypoint.y)
    for contour in marks.contours:
        if contour.source == "reader":
            annotation.correct_contour(contour.name, contour.side, contour.points)
    aspect = marks.spacing_mm[0] / marks.spacing_mm[1] if marks.spacing_mm else marks.pixel_aspect
    _propagate(analysis, annotation, marks.last_moved, aspect)
    return annotation


def get_mark_key(mark: Mark) -> tuple[type, str, Side | None]:
    return type(mark), mark.name, mark.side


def _propagate(
    analysis: Analysis, annotation: Annotation, last_moved: LastMoved | None, aspect: float
) -> None:
    if last_moved:
        annotation.last_moved = last_moved.name, last_moved.side
    if analysis.propagate_corrections and annotation.corrected:
        analysis.propagate_corrections(annotation, aspect)


def _place_mark(mark: Mark, annotation: Annotation, image_file: ImageFile) -> Mark:
    # A contour may continue past the image's edge, where the model extrapolated it.
    if not any(_is_inside(point, image_file) for point in _get_points(mark)):
        size = f"{image_file.columns} x {image_file.rows}"
        position = f" at ({mark.x:g}, {mark.y:g})" if isinstance(mark, Keypoint) else ""
        detail = f"{type(mark).__name__} '{mark.name}'{position} is outside the {size} image."
        raise Unreadable("off_the_film", detail)
    if isinstance(mark, Contour):
        return annotation.correct_contour(mark.name, mark.side, mark.points)
    return annotation.correct_keypoint(mark.name, mark.side, mark.x, mark.y)


def _find_mark(mark: Mark, candidates: list[Mark]) -> Mark | None:
    return next((other for other in candidates if get_mark_key(other) == get_mark_key(mark)), None)


def _get_points(mark: Mark) -> list[tuple[float, float]]:
    return mark.points if isinstance(mark, Contour) else [(mark.x, mark.y)]


def _is_coincident(first: Mark, second: Mark, tolerance: float) -> bool:
    first_points, second_points = _get_points(first), _get_points(second)
    return len(first_points) == len(second_points) and all(
        math.dist(a, b) <= tolerance for a, b in zip(first_points, second_points, strict=True)
    )


def _is_inside(point: tuple[float, float], image_file: ImageFile) -> bool:
    x, y = point
    return -0.5 <= x <= image_file.columns - 0.5 and -0.5 <= y <= image_file.rows - 0.5
