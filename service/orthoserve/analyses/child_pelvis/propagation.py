"""Propagates a reader's corrections to the keypoints and flags that depend on them."""

from orthoserve.analyses.child_hips import H_POINT, METAPHYSIS
from orthoserve.analyses.child_pelvis import scheme
from orthoserve.annotation import Annotation
from orthoserve.result import SIDES, Side


def propagate_corrections(annotation: Annotation, aspect: float) -> None:
    for side in SIDES:
        _centre_h_point(annotation, side)
        corrected = {name for name, own_side in annotation.corrected if own_side == side}
        if corrected & {*scheme.EPIPHYSIS, scheme.HEAD_CENTRE}:
            annotation.remove_flag(scheme.NOT_OSSIFIED, side)
        if scheme.HEAD_CENTRE in corrected:
            annotation.remove_flag(scheme.NOT_ROUND, side)


def _centre_h_point(annotation: Annotation, side: Side) -> None:
    """Keep `h_point` midway between the metaphysis's ends, whichever of them the reader moved."""
    medial, lateral, h_point = (annotation.get_keypoint(n, side) for n in (*METAPHYSIS, H_POINT))
    if not (medial and lateral and h_point):
        return
    x, y = (medial.x + lateral.x) / 2, (medial.y + lateral.y) / 2
    if annotation.should_move_followers(side, [H_POINT], followers=METAPHYSIS):
        for end in (medial, lateral):
            annotation.correct_keypoint(
                end.name, side, end.x + h_point.x - x, end.y + h_point.y - y
            )
    elif any((name, side) in annotation.corrected for name in METAPHYSIS):
        annotation.correct_keypoint(H_POINT, side, x, y)
