"""The names of the route's keypoints."""

OBTURATOR = ("obturator_medial", "obturator_lateral")
KEYPOINTS = {
    "teardrop": "teardrop",
    "acetabulum_lateral": "sourcil_lateral",
    "ischial_tuberosity": "ischial_tuberosity",
    "iliac_crest": "iliac_crest",
    "iliac_wing": "iliac_wing",
    "pubis": "pubis",
    **{name: name for name in OBTURATOR},
}
"""The reported keypoints, and the network's name for each."""
NO_OBTURATOR_OUTPUT = "not_in_pack"
