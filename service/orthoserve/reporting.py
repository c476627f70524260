"""Measures an image with a reader's marks: whole saved results, or keypoints over a prediction."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from orthoserve import engine
from orthoserve.analyses.registry import ANALYSES, AUTO
from orthoserve.annotation import Annotation
from orthoserve.corrections import (
    INFERENCE_TOLERANCE,
    ROUNDING_TOLERANCE,
    Mark,
    apply_corrections,
    check_same_image,
    check_sides,
    get_mark_key,
    resolve_marks,
    select_marks,
)
from orthoserve.dicom.image_file import ImageFile
from orthoserve.engine import Outcome, RouteOutcomes
from orthoserve.errors import NotApplicable, Unreadable
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Options, Thresholds
from orthoserve.result import Corrections, Model, ResultMarks, Skipped
from orthoserve.saved_results import (
    ANNOTATED_MANUALLY,
    find_side_mapping,
    load_annotation,
    merge_inference,
    merge_options,
    reconstruct_prediction,
    rename_sides,
    save_options,
)

MANUALLY_MEASURABLE = (
    *("wrong_anatomy", "wrong_view", "distorted", "several_images", "side_not_measurable"),
    *("immature_skeleton", "mature_skeleton", "age_out_of_range"),
)
"""The refusals after which a reader's keypoints are still measured."""


class ReportContext(NamedTuple):
    """One file, and the engine's operations on it."""

    sha256: str
    thresholds: Thresholds
    models: Mapping[str, Model]
    """The loaded packs, by name."""
    read_file: Callable[[Options], ImageFile]
    predict: Callable[[list[str], Options], RouteOutcomes]


class Draft(NamedTuple):
    """The model's outcome for one result, and the marks that go over it."""

    original: Outcome
    marks: list[Mark]
    review: ResultMarks


def measure_corrections(
    context: ReportContext,
    route: str,
    routes: list[str],
    options: Options,
    corrections: Corrections,
) -> RouteOutcomes:
    """Return the outcomes of `route` with `corrections` applied. `auto` stands for `routes`."""
    corrections = corrections.model_copy(deep=True)
    image_file = context.read_file(options)
    engine.filter_routes_by_header(image_file, routes)
    for marks in (corrections, *corrections.results):
        check_same_image(marks, image_file, context.sha256)
    skipped: list[Skipped] = []
    shared: Corrections | None = corrections
    if corrections.results:
        if route != AUTO:
            raise Unreadable("invalid_request", "Only `auto` takes `results`: send one result.")
        drafts = _restore_drafts(context, routes, corrections.results, options, corrections)
    elif corrections.is_whole_result and route in (AUTO, corrections.analysis or route):
        corrections.analysis, shared = corrections.analysis or route, None
        drafts = _restore_drafts(context, routes, [corrections], options, None)
    elif route == AUTO:
        outcomes, skipped = context.predict(routes, options)
        drafts = [Draft(outcome, [], corrections) for outcome in outcomes]
    else:
        drafts, shared = [_predict_draft(context, route, options, corrections)], None
    drafts = _share_marks(drafts, shared)
    return RouteOutcomes([_measure_draft(draft) for draft in drafts], skipped)


def _predict_draft(
    context: ReportContext, route: str, options: Options, marks: ResultMarks
) -> Draft:
    """Lay `marks` over a new prediction or, if the model refuses the image, over nothing."""
    options = merge_options(marks, marks, options)
    try:
        [original], _ = context.predict([route], options)
    except NotApplicable as refusal:
        if refusal.code not in MANUALLY_MEASURABLE or not (marks.keypoints or marks.contours):
            raise
        original = _create_empty_outcome(context, route, options)
    analysis, predicted = original.analysis, original.annotation
    resolved = resolve_marks(analysis, predicted, marks, INFERENCE_TOLERANCE)
    if predicted.sides:
        check_sides(predicted, resolved)
    return Draft(original, resolved, marks)


def _create_empty_outcome(context: ReportContext, route: str, options: Options) -> Outcome:
    image_file = context.read_file(options)
    annotation = Annotation(
        route=route,
        film_sha256=context.sha256,
        frame=options.frame or 0,
        pane=options.pane,
        inverted=image_file.inverted,
        side_source="caller",
        warnings=[ANNOTATED_MANUALLY],
        models=[context.models[route]],
    )
    return engine.build_outcome(image_file, annotation, options, context.thresholds)


def _restore_drafts(
    context: ReportContext,
    routes: list[str],
    results: list[ResultMarks],
    requested: Options,
    shared: Corrections | None,
) -> list[Draft]:
    """Return a draft for each of `results`, under one set of options.

    `shared` holds the fields that apply to all of them; its sides are renamed with the first's.
    """
    drafts: list[Draft] = []
    images: dict[int, GreyImage] = {}
    all_options = [merge_options(saved, results[0], requested) for saved in results]
    for saved, options in zip(results, all_options, strict=True):
        if not saved.is_whole_result or saved.analysis not in routes:
            detail = f"Each of `results` must be a whole result of {', '.join(routes)}."
            raise Unreadable("invalid_request", detail)
        route, image_file = saved.analysis, context.read_file(options)
        analysis = ANALYSES[route]
        if not saved.predicted:
            _add_prediction(context, saved, image_file)
        if mapping := find_side_mapping(saved, options):
            rename_sides(saved, mapping)
            if shared and not drafts:
                rename_sides(shared, mapping)
        if shared:
            saved.reader = shared.reader or saved.reader
            saved.confirm |= shared.confirm
            saved.last_moved = shared.last_moved or saved.last_moved
        predicted = load_annotation(saved, route)
        predicted.film_sha256 = context.sha256
        if image := images.get(predicted.frame):
            image = image.ensure_resolution(image_file, predicted.frame, analysis.overlay_size)
        original = engine.build_outcome(image_file, predicted, options, context.thresholds, image)
        images[predicted.frame] = original.image
        marks = resolve_marks(analysis, predicted, saved, ROUNDING_TOLERANCE)
        drafts.append(Draft(original, marks, saved))
    return drafts


def _add_prediction(context: ReportContext, saved: ResultMarks, image_file: ImageFile) -> None:
    """Give a result from before 0.3.0 its `predicted` and `options`.

    A new inference shows what a reader moved only if the very same packs are loaded. Otherwise
    the saved coordinates and sources are taken as they are.
    """
    assert saved.analysis
    options = merge_options(saved, saved, Options())
    predicted = reconstruct_prediction(ANALYSES[saved.analysis], saved, image_file)
    loaded = {model.sha256 for model in context.models.values()}
    if saved.models and {model.sha256 for model in saved.models} <= loaded:
        with suppress(NotApplicable):
            [outcome], _ = context.predict([saved.analysis], options)
            merge_inference(predicted, outcome.annotation)
    # A deep copy, so that no element is reached, and its side renamed, twice.
    saved.predicted, saved.options = predicted.model_copy(deep=True), save_options(options)


def _share_marks(drafts: list[Draft], shared: Corrections | None) -> list[Draft]:
    """Give each draft the reader's marks from the others of its frame and pane, and `shared`'s."""
    result_drafts, used_names = [], set()
    for draft in drafts:
        analysis, predicted = draft.original.analysis, draft.original.annotation
        sides = {*predicted.sides, *(mark.side for mark in draft.marks)}
        marks = {get_mark_key(mark): mark for mark in draft.marks}
        # In reverse, so that the first result leads where two disagree.
        candidates = [
            mark
            for other in reversed(drafts)
            if other is draft or _is_same_image(draft, other)
            for mark in other.marks
            if mark.source == "reader" and mark.name in analysis.keypoints + analysis.contours
        ]
        if shared:
            keypoints, contours = select_marks(analysis, shared)
            selected = ResultMarks(keypoints=keypoints, contours=contours)
            used_names |= {k.name for k in keypoints} | {c.name for c in contours}
            candidates += resolve_marks(analysis, predicted, selected, ROUNDING_TOLERANCE)
        accepts_any_side = not predicted.sides
        marks |= {get_mark_key(m): m for m in candidates if accepts_any_side or m.side in sides}
        result_drafts.append(draft._replace(marks=list(marks.values())))
    shared_marks: list[Mark] = [*shared.keypoints, *shared.contours] if shared else []
    for mark in shared_marks:
        if mark.name not in used_names:
            mark_type = type(mark).__name__.lower()
            detail = f"A {mark_type} has a name that none of this image's routes has."
            raise Unreadable(f"unknown_{mark_type}", detail)
    return result_drafts


def _is_same_image(first: Draft, second: Draft) -> bool:
    a, b = first.original.annotation, second.original.annotation
    return (a.frame, a.pane) == (b.frame, b.pane)


def _measure_draft(draft: Draft) -> Outcome:
    original = draft.original
    annotation = apply_corrections(
        original.analysis, original.annotation, draft.marks, draft.review, original.image_file
    )
    return engine.build_outcome(
        original.image_file,
        annotation,
        original.options,
        original.thresholds,
        original.image,
        original,
    )
