"""Propagates a reader's corrections to the ends of the physis and to the finding."""

from orthoserve.analyses.perthes import scheme
from orthoserve.analyses.perthes.finding import flag_findings
from orthoserve.analyses.perthes.scheme import CONTOUR
from orthoserve.annotation import Annotation
from orthoserve.result import SIDES, Side


def propagate_corrections(annotation: Annotation, aspect: float) -> None:
    for side in SIDES:
        _join_physis_and_contour(annotation, side)
        if any((scheme.POINTS[index], side) in annotation.corrected for index in scheme.EPIPHYSIS):
            annotation.remove_flag(scheme.EDGE_COVERED, side)
            annotation.remove_flag(scheme.FAINT, side)
    # A finding that was sent to `/measure` without a score is the caller's, and stays.
    is_scored = any(flag.name in (scheme.SCORE_HIGH, scheme.SCORE_LOW) for flag in annotation.flags)
    if is_scored or annotation.models:
        flag_findings(annotation, aspect)


def _join_physis_and_contour(annotation: Annotation, side: Side) -> None:
    """Keep each end of the physis on its point of the contour."""
    for name, index in scheme.ANCHORS.items():
        contour, end = annotation.get_contour(CONTOUR, side), annotation.get_keypoint(name, side)
        if contour is None or len(contour.points) != len(scheme.POINTS):
            continue
        if end and (end.x, end.y) == contour.points[index]:
            continue
        if end and annotation.should_move_followers(side, [name], followers=[scheme.POINTS[index]]):
            points = list(contour.points)
            points[index] = end.x, end.y
            annotation.correct_contour(CONTOUR, side, points)
        elif annotation.should_move_followers(side, [CONTOUR], followers=[name]):
            annotation.correct_keypoint(name, side, *contour.points[index])
