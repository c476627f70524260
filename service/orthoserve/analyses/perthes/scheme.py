"""The route's names. The contour runs up the medial side, over the epiphysis, and down."""

CONTOUR = "proximal_femur"
COUNTS = (15, 21, 22)
POINTS = tuple(f"{CONTOUR}_{index}" for index in range(sum(COUNTS)))
MEDIAL, EPIPHYSIS, LATERAL = range(15), range(15, 36), range(36, 58)
ANCHORS = {"physis_medial": MEDIAL[-1], "physis_lateral": LATERAL[0]}
"""The keypoints that are points of the contour too."""
HEAD = slice(MEDIAL[-1], LATERAL[1])
"""The epiphysis and the two ends of its growth plate."""
HEAD_AND_NECK = slice(MEDIAL[-2], LATERAL[2])
KEYPOINTS = {
    **{name: POINTS[index] for name, index in ANCHORS.items()},
    **{name: name for name in ("acetabulum_lateral", "triradiate")},
}
"""The reported keypoints, and the network's name for each."""

SCORE_HIGH, SCORE_LOW = "score_high", "score_low"
"""Flags of a hip: the side of its threshold on which the forest's score fell."""
SCORE_RAISED = "score_raised"
"""Beside `SCORE_LOW`: the score is too high to clear the hip."""
TOO_YOUNG, COVERED = "epiphysis_too_young", "epiphysis_hidden"
NECK_OUTSIDE_IMAGE = "neck_outside_image"
"""Flags of a hip that has a contour and no score."""
BURNT_OUT, FAINT = "epiphysis_burnt_out", "epiphysis_faint"
"""Flags of a hip whose shape cannot clear it."""
EDGE_COVERED = "epiphysis_edge_hidden"
