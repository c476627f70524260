"""The `pose` network: tilt, rotation and keypoints, from the level pelvis."""

from orthoserve.analyses.pelvis_tilt.scheme import OBTURATOR
from orthoserve.result import SIDES
from orthoserve_export.network_config import FOREIGN_OBJECT, NARROW_LANDMARK_NET, NetworkConfig

PAIRED_KEYPOINTS = (
    "teardrop",
    "femoral_head_centre",
    "sourcil_lateral",
    "ischial_tuberosity",
    "iliac_crest",
    "shaft_proximal",
    "shaft_distal",
    "iliac_wing",
    "pubis",
    *OBTURATOR,
)
POSE = NetworkConfig(
    "pose",
    (224, 224),
    points=tuple(f"{name}.{side}" for name in PAIRED_KEYPOINTS for side in SIDES),
    values=("tilt", "rotation"),
    masks=(FOREIGN_OBJECT,),
    architecture=NARROW_LANDMARK_NET,
)
