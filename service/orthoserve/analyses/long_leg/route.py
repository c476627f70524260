"""The `long-leg` route."""

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.codes import Codes
from orthoserve.analyses.long_leg import draw, locate, measure, paper, propagation, roi
from orthoserve.analyses.long_leg.quantities import QUANTITIES
from orthoserve.detection.accepts import Accepts
from orthoserve.detection.types import Region

LONG_LEG = Analysis(
    name="long-leg",
    title="Long leg",
    summary="Alignment angles and lengths on a standing radiograph of one leg or both",
    accepts=Accepts("a frontal radiograph from the hip to the ankle", frozenset({Region.LEGS})),
    snomed_site=("61685007", "Lower limb"),
    keypoints=roi.KEYPOINTS,
    quantities=QUANTITIES,
    networks={"joint": roi.KEYPOINTS + roi.JOINT_FLAGS},
    codes=Codes(
        warnings={
            "knee_implant": "The knee is replaced, so its angles get no labels",
            "leg_not_measured": "One of two legs could not be located",
            "open_growth_plates": "The patient is still growing, so the angles get no labels",
            "stitching_error": "A seam of the image has slipped",
        },
        flags={
            "femur_stitching_error": "A slipped seam runs between the hip and the knee",
            "hip_implant": "The hip is replaced or pinned",
            "knee_implant": "The knee is replaced, wholly or in part",
            "knee_stitching_error": "A slipped seam runs through the knee",
            "open_growth_plates": "The growth plates are open, or the age is under 13",
            "tibia_stitching_error": "A slipped seam runs between the knee and the ankle",
        },
        reasons={
            "one_leg": "A difference needs both legs",
            "stitching_error": "It would be measured across a slipped seam",
        },
    ),
    locate=locate.locate_keypoints,
    measure=measure.measure_legs,
    draw=draw.draw_overlay,
    apply_paper_networks=paper.override_keypoints,
    propagate_corrections=propagation.propagate_corrections,
    overlay_size=2560,
)
