"""The names of the route's keypoints and flags."""

from orthoserve.analyses.child_hips import H_POINT, METAPHYSIS

ROOF = ("triradiate", "acetabulum_lateral")
EPIPHYSIS = ("epiphysis_medial", "epiphysis_lateral")
HEAD_CENTRE = "femoral_head_centre"
REQUIRED_OUTPUTS = (
    *ROOF,
    *METAPHYSIS,
    *EPIPHYSIS,
    HEAD_CENTRE,
    "hip",
    "mirrored",
    "ossified",
    "round",
)
KEYPOINTS = (*ROOF, *METAPHYSIS, *EPIPHYSIS, HEAD_CENTRE, H_POINT)

NOT_OSSIFIED, NOT_ROUND = "epiphysis_not_ossified", "head_not_round"
"""Flags of a hip: why it has no epiphysis keypoints, or no head centre."""
LOOKS_YOUNGER, LOOKS_OLDER = "looks_under_five", "looks_five_or_older"
"""Flags of an image with no age: the detector's estimate from the skeleton."""
