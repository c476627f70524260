"""The `pelvis-tilt` route."""

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.codes import Codes
from orthoserve.analyses.pelvis_tilt import draw, locate, measure, paper, scheme
from orthoserve.analyses.pelvis_tilt.quantities import QUANTITIES
from orthoserve.detection.accepts import Accepts
from orthoserve.detection.types import Region, View

PELVIS_TILT = Analysis(
    name="pelvis-tilt",
    title="Pelvic positioning",
    summary="Tilt, rotation, obliquity and the obturator ratio of an AP pelvis of any age",
    accepts=Accepts(
        "an AP pelvis with both hips",
        regions=frozenset({Region.PELVIS}),
        views=frozenset({View.AP, View.FROG_LEG}),
        min_rim_distance_pixels=80,
    ),
    snomed_site=("24136001", "Hip joint"),
    keypoints=tuple(scheme.KEYPOINTS),
    quantities=QUANTITIES,
    networks={"pose": ("tilt", "rotation")},
    locate=locate.locate_keypoints,
    measure=measure.measure,
    draw=draw.draw,
    apply_paper_networks=paper.override_pose,
    codes=Codes(
        warnings={"tilt_not_graded": "The skeleton is mature, so rotation alone is judged"},
        flags={
            "mature_skeleton": "The tri-radiate cartilage has closed",
            scheme.NO_OBTURATOR_OUTPUT: "The pack predicts no obturator keypoints",
        },
        reasons={
            "beyond_trained_range": "The angle is outside the network's training range",
            "no_interval": "The pack is not calibrated, so it gives no probability",
        },
    ),
    is_supplementary=True,
    exclusion_note="The hips are not assessed by this result: it describes the positioning alone.",
)
