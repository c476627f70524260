"""Whether the tuberosities may stand in for a teardrop that is withheld."""

from orthoserve.analyses.geometry import get_angle_between
from orthoserve.analyses.pelvic_axes import UNCERTAIN_ISCHIAL_LINE
from orthoserve.annotation import Annotation
from orthoserve.result import Keypoint

MAX_ISCHIAL_DEVIATION = 1.8
"""Degrees from the teardrop line. The median on real pelvises is 1.1."""


def check_ischial_line(annotation: Annotation, aspect: float) -> None:
    """Flag an ischial line that disagrees with the line through the withheld teardrop."""
    ischial = _get_line(annotation.keypoints, "ischial_tuberosity", aspect)
    if ischial is None or _get_line(annotation.keypoints, "teardrop", aspect) is not None:
        return
    predicted = _get_line(annotation.keypoints + annotation.withheld, "teardrop", aspect)
    if predicted is not None and get_angle_between(ischial, predicted) > MAX_ISCHIAL_DEVIATION:
        annotation.add_flag(UNCERTAIN_ISCHIAL_LINE)


def _get_line(keypoints: list[Keypoint], name: str, aspect: float) -> complex | None:
    ends = {k.side: complex(k.x, k.y * aspect) for k in keypoints if k.name == name}
    return ends["left"] - ends["right"] if len(ends) == 2 else None
