"""Converts between an annotation and the saved result that holds it, in any release's form."""

import math
from typing import Any

import numpy as np
from pydantic import BaseModel

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.laterality import SIDES_SWAPPED
from orthoserve.annotation import Annotation, Estimate
from orthoserve.corrections import infer_missing_sources
from orthoserve.dicom.image_file import ImageFile
from orthoserve.errors import Unreadable
from orthoserve.options import Options, parse_options
from orthoserve.result import Caution, Predicted, PredictedError, PredictedValue, ResultMarks, Side
from orthoserve.runtime.prediction import MIRRORED_VALUES

DISPLAY_OPTIONS = {"overlay", "overlay_size", "drawing"}
RESULT_OPTIONS = {"frame", "pane", "side"}
"""The options that can differ between the results of one image."""
EXCLUSIVE_OPTIONS = ({"age_days", "age_months"}, {"pixel_spacing_mm", "pixel_aspect"})
OTHER_SIDE: dict[Side | None, Side | None] = {"right": "left", "left": "right"}
SIDE_WARNINGS = ("side_assumed", "side_conflict", "orientation_conflict")
REMEASURED_WARNINGS = ("borderline", "inverted_greys", "implausible_spacing")
ANNOTATED_MANUALLY = Caution(
    code="annotated_manually",
    message="The model refused this image, so it is measured from a reader's keypoints alone.",
)
MAX_REPEAT_ERRORS = 2
DAYS_PER_MONTH = 365.25 / 12


def save_options(options: Options) -> dict[str, Any]:
    return options.model_dump(exclude=DISPLAY_OPTIONS, exclude_defaults=True)


def save_prediction(annotation: Annotation) -> Predicted:
    """Return the uncorrected `annotation` as a result's `predicted`.

    It shares no object with the result's own keypoints, which a Python caller may edit in place.
    """
    return Predicted(
        **{
            name: getattr(annotation, name)
            for name in Predicted.model_fields.keys() - {"errors", "estimates"}
        },
        errors=[
            PredictedError(name=name, side=side, error=error)
            for (name, side), error in annotation.errors.items()
        ],
        estimates=[
            PredictedValue(name=name, side=side, value=value, half_width=half_width)
            for (name, side), (value, half_width) in annotation.estimates.items()
        ],
    ).model_copy(deep=True)


def merge_options(saved: ResultMarks, first: ResultMarks, requested: Options) -> Options:
    """Return the options for measuring `saved` again.

    Those in `requested` lead. The rest come from `first`, the first result of the same image,
    except for RESULT_OPTIONS, which are `saved`'s own.
    """
    stated = requested.model_dump(include=requested.model_fields_set, exclude_none=True)
    merged = {k: v for k, v in load_options(first).items() if k not in RESULT_OPTIONS}
    merged |= {k: v for k, v in load_options(saved).items() if k in RESULT_OPTIONS}
    for names in EXCLUSIVE_OPTIONS:
        if names & stated.keys():
            merged = {name: value for name, value in merged.items() if name not in names}
    if image := saved.image:
        for name, value in (("frame", image.frame), ("pane", image.pane)):
            if value is not None and stated.get(name, value) != value:
                raise Unreadable("wrong_film", f"These marks were made on {name} {value}.")
        if image.frame:
            merged["frame"] = image.frame
    return parse_options(merged | stated)


def load_options(saved: ResultMarks) -> dict[str, Any]:
    """Return the options that `saved` was made with. Before 0.3.0 only its `image` shows them."""
    image = saved.image
    if saved.predicted or image is None:
        return dict(saved.options)
    options: dict[str, Any] = {"swap_sides": image.sides_swapped, "pane": image.pane}
    if image.calibration == "caller":
        options["pixel_spacing_mm"] = image.spacing_mm
    if image.age and image.age.source == "caller":
        minimum, maximum = image.age.days
        months = int((minimum + maximum) / 2 / DAYS_PER_MONTH)
        options |= {"age_days": minimum} if minimum == maximum else {"age_months": months}
    sides = {keypoint.side for keypoint in saved.keypoints}
    if image.side_source == "caller" and len(sides) == 1:
        options["side"] = sides.pop()
    return options


def reconstruct_prediction(
    analysis: Analysis, saved: ResultMarks, image_file: ImageFile
) -> Predicted:
    """Return what a result from before 0.3.0 shows of its model's annotation.

    Its keypoints' errors are lost, so values measured from it have no intervals.
    """
    assert saved.image
    infer_missing_sources(saved.keypoints, saved.contours)
    estimated = {quantity.name for quantity in analysis.quantities if quantity.estimated}
    is_inverted = any(warning.code == "inverted_greys" for warning in saved.warnings)
    return Predicted(
        keypoints=[
            k.model_copy(update={"source": "model"})
            for k in saved.keypoints
            if k.source != "reader"
        ],
        contours=[
            c.model_copy(update={"source": "model"}) for c in saved.contours if c.source != "reader"
        ],
        withheld=saved.withheld,
        withheld_contours=saved.withheld_contours,
        flags=saved.flags,
        warnings=[w for w in saved.warnings if w.code not in REMEASURED_WARNINGS],
        estimates=[
            PredictedValue(
                name=m.name,
                side=m.side,
                value=m.value,
                half_width=max(abs(end - m.value) for end in m.interval or [m.value]),
            )
            for m in (*saved.angles, *saved.scores)
            if m.name in estimated and m.value is not None
        ],
        upright=_find_upright(saved),
        inverted=image_file.inverted != is_inverted,
        side_source=saved.image.side_source,
    )


def merge_inference(predicted: Predicted, inferred: Annotation) -> None:
    """Complete `predicted`, from `reconstruct_prediction`, by a new inference with the same packs.

    That release cut other ROIs, so its keypoints differ a little from these. Only one that
    differs by over MAX_REPEAT_ERRORS times its predicted error was moved by a reader.
    """
    new = save_prediction(inferred)
    predicted.errors, predicted.calibration = new.errors, new.calibration
    predicted.upright = new.upright
    for index, keypoint in enumerate(predicted.keypoints):
        key = keypoint.name, keypoint.side
        if repeated := inferred.get_keypoint(*key):
            distance = math.dist((keypoint.x, keypoint.y), (repeated.x, repeated.y))
            if distance > MAX_REPEAT_ERRORS * inferred.errors.get(key, math.inf):
                predicted.keypoints[index] = repeated


def _find_upright(saved: ResultMarks) -> Any:
    """Return the upright axes that the overlay's matrix implies, or else the stored ones."""
    if saved.overlay:
        axes = np.array(saved.overlay.matrix)[:, :2]
        signs = np.sign(axes) * (abs(axes) == abs(axes).max(axis=1, keepdims=True))
        if sorted(abs(signs).tolist()) == [[0, 1], [1, 0]]:
            return signs.astype(int).tolist()
    return (1, 0), (0, 1)


def load_annotation(saved: ResultMarks, route: str) -> Annotation:
    """Return the model's annotation from `saved.predicted`."""
    predicted, image = saved.predicted, saved.image
    assert predicted and image and saved.model
    return Annotation(
        **dict(predicted)
        | {
            "errors": {(e.name, e.side): e.error for e in predicted.errors},
            "estimates": {
                (e.name, e.side): Estimate(e.value, e.half_width) for e in predicted.estimates
            },
        },
        route=route,
        frame=image.frame,
        pane=image.pane,
        view=image.view,
        ball=saved.ball,
        models=saved.models or [saved.model],
    )


def find_side_mapping(saved: ResultMarks, options: Options) -> dict[Side | None, Side | None]:
    """Return how `options` rename the sides of `saved`: empty if they leave them as they are."""
    assert saved.predicted
    elements: list[Any] = [*saved.keypoints, *saved.predicted.withheld, *saved.predicted.flags]
    sides = {element.side for element in elements}
    is_manual = ANNOTATED_MANUALLY.code in [warning.code for warning in saved.predicted.warnings]
    if sides >= OTHER_SIDE.keys() or (is_manual and None not in sides):
        was_swapped = load_options(saved).get("swap_sides", False)
        return OTHER_SIDE if options.swap_sides != was_swapped else {}
    side = next(iter(sides - {None}), None)
    return {side: options.side} if options.side not in (None, side) else {}


def rename_sides(saved: ResultMarks, mapping: dict[Side | None, Side | None]) -> None:
    """Rename, in place, every side in `saved` by `mapping`."""
    _rename_fields(saved, mapping)
    if saved.predicted:
        is_swap = mapping == OTHER_SIDE
        saved.predicted.sides_renamed = not (is_swap and saved.predicted.sides_renamed)
        for estimate in saved.predicted.estimates:
            if is_swap and estimate.name in MIRRORED_VALUES:
                estimate.value = -estimate.value


def _rename_fields(value: object, mapping: dict[Side | None, Side | None]) -> None:
    if isinstance(value, list):
        for item in value:
            _rename_fields(item, mapping)
    elif isinstance(value, BaseModel):
        for name, field_value in value:
            if name == "side":
                setattr(value, name, mapping.get(field_value, field_value))
            elif name != "results":
                _rename_fields(field_value, mapping)


def list_warnings(annotation: Annotation) -> list[Caution]:
    """Return `annotation.warnings`, with those on its sides updated if the caller renamed them."""
    if not annotation.sides_renamed:
        return annotation.warnings
    codes = [warning.code for warning in annotation.warnings]
    stale_codes = (*SIDE_WARNINGS, SIDES_SWAPPED.code)
    warnings = [warning for warning in annotation.warnings if warning.code not in stale_codes]
    if SIDES_SWAPPED.code not in codes and set(annotation.sides) >= OTHER_SIDE.keys():
        warnings.append(SIDES_SWAPPED)
    if source := {"marker": "a side marker", "dicom": "a tag", "screen_text": "the screen"}.get(
        annotation.side_source
    ):
        message = f"The caller named the sides, but {source} says otherwise."
        warnings.append(Caution(code="side_conflict", message=message))
    return warnings
