"""The lines, keypoints and side labels of all of one image's routes, merged for each frame."""

from dataclasses import dataclass
from itertools import chain

from orthoserve.engine import Outcome
from orthoserve.outputs.formatting import SIDE_CONFLICTS
from orthoserve.result import Caption, Inset, Keypoint, Result, Stroke

SIDE_NAMES = {"R": "Right", "L": "Left"}


@dataclass(frozen=True)
class FrameGraphics:
    outcome: Outcome
    """The frame's first outcome, which gives its pixels, orientation and polarity."""
    strokes: list[Stroke]
    keypoints: list[Keypoint]
    captions: list[Caption]
    insets: list[Inset]


def merge_graphics(outcomes: list[Outcome]) -> list[FrameGraphics]:
    """Return the graphics of each frame that `outcomes` were measured on."""
    by_frame: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        by_frame.setdefault(outcome.result.image.frame, []).append(outcome)
    return [_merge_frame(frame_outcomes) for frame_outcomes in by_frame.values()]


def _merge_frame(outcomes: list[Outcome]) -> FrameGraphics:
    """Routes share construction lines and keypoints, and each would label the same hips."""
    strokes = {
        (tuple(stroke.points), stroke.colour): stroke
        for outcome in outcomes
        for stroke in outcome.drawing.strokes
    }
    keypoints: dict[object, Keypoint] = {}
    captions: dict[int | None, list[Caption]] = {}
    for outcome in outcomes:
        result = outcome.result
        for keypoint in result.keypoints:
            keypoints.setdefault((keypoint.name, keypoint.side, result.image.pane), keypoint)
        if not captions.get(result.image.pane):
            captions[result.image.pane] = [
                Caption(text=_qualify_side_label(caption.text, result), centre=caption.centre)
                for caption in outcome.drawing.captions
            ]
    return FrameGraphics(
        outcomes[0],
        list(strokes.values()),
        list(keypoints.values()),
        list(chain(*captions.values())),
        max((outcome.drawing.insets for outcome in outcomes), key=len),
    )


def _qualify_side_label(text: str, result: Result) -> str:
    """Return `text`, unless it is an R or L that the image's own marker might contradict.

    A bare letter reads as a marker, so such a label is spelled out with the origin of the side.
    """
    source = result.image.side_source
    if text not in SIDE_NAMES:
        return text
    if result.image.sides_swapped:
        return f"{SIDE_NAMES[text]} (exchanged)"
    if source == "caller":
        return f"{SIDE_NAMES[text]} (as given)"
    if source != "marker" and any(warning.code in SIDE_CONFLICTS for warning in result.warnings):
        return f"{SIDE_NAMES[text]} (disputed)"
    return f"{SIDE_NAMES[text]}?" if source == "assumed" else text
