"""Propagates a reader's correction: the head's circle and its centre move together."""

from contextlib import suppress

from orthoserve.analyses.geometry import Unmeasurable, fit_circle
from orthoserve.analyses.pelvic_axes import UNCERTAIN_ISCHIAL_LINE
from orthoserve.analyses.pelvis_xray.roi import HEAD_CENTRE, HEAD_CIRCLE
from orthoserve.annotation import Annotation
from orthoserve.result import SIDES, Side


def propagate_corrections(annotation: Annotation, aspect: float) -> None:
    if all(("ischial_tuberosity", side) in annotation.corrected for side in SIDES):
        annotation.remove_flag(UNCERTAIN_ISCHIAL_LINE, None)
    for side in SIDES:
        with suppress(Unmeasurable):
            _synchronise_head_keypoints(annotation, side, aspect)
        # A reader who gives the head a centre has judged that it can be measured.
        if (HEAD_CENTRE, side) in annotation.corrected:
            annotation.remove_flag("misshapen", side)


def _synchronise_head_keypoints(annotation: Annotation, side: Side, aspect: float) -> None:
    positions = {k.name: complex(k.x, k.y * aspect) for k in annotation.keypoints if k.side == side}
    if not positions.keys() >= set(HEAD_CIRCLE):
        return
    centre, _ = fit_circle(*(positions[name] for name in HEAD_CIRCLE))
    moved = {}
    if annotation.should_move_followers(side, HEAD_CIRCLE, followers=[HEAD_CENTRE]):
        moved = {HEAD_CENTRE: centre}
    elif annotation.should_move_followers(side, [HEAD_CENTRE], followers=HEAD_CIRCLE):
        moved = {name: positions[name] + positions[HEAD_CENTRE] - centre for name in HEAD_CIRCLE}
    for name, point in moved.items():
        annotation.correct_keypoint(name, side, point.real, point.imag / aspect)
