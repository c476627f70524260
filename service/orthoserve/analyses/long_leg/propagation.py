"""The warnings about a leg that a reader's correction removes."""

from orthoserve.analyses.long_leg.roi import KEYPOINTS_BY_JOINT
from orthoserve.annotation import Annotation
from orthoserve.result import SIDES


def propagate_corrections(annotation: Annotation, aspect: float) -> None:
    """Remove `leg_not_measured` from each leg of `annotation` that now has a whole knee."""
    for side in SIDES:
        if all(annotation.get_keypoint(name, side) for name in KEYPOINTS_BY_JOINT["knee"]):
            annotation.warnings = [
                w for w in annotation.warnings if (w.code, w.side) != ("leg_not_measured", side)
            ]
