"""The network that `child-pelvis` and `perthes` share."""

from orthoserve.analyses.child_pelvis.scheme import KEYPOINTS
from orthoserve.analyses.child_roi import FEMUR_SHAPE
from orthoserve.analyses.perthes import scheme
from orthoserve_export.network_config import FOREIGN_OBJECT, NARROW_LANDMARK_NET, NetworkConfig

FEMUR = NetworkConfig(
    "femur",
    FEMUR_SHAPE,
    points=(*scheme.POINTS, *KEYPOINTS),
    flags=("hip", "immature", "mirrored", "infant", "ossified", "round", "frog_leg"),
    masks=(FOREIGN_OBJECT,),
    architecture=NARROW_LANDMARK_NET,
)
KEYPOINT_INDEX = {name: index for index, name in enumerate(FEMUR.points)}
