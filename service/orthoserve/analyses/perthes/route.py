"""The `perthes` route."""

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.codes import Codes
from orthoserve.analyses.hilgenreiner import NUCLEUS_TOO_SMALL
from orthoserve.analyses.perthes import draw, locate, measure, propagation, scheme
from orthoserve.analyses.perthes.quantities import QUANTITIES

CODES = Codes(
    warnings={
        "age_unknown": "The route is for children of 2 to 11, and no age is known",
        "epiphysis_shape": "What the shape showed, for a hip that was not cleared",
        "perthes_limits": "A normal radiograph does not exclude early disease",
        "simulated_disease": "The forest was not trained on patients with the disease",
    },
    flags={
        "suspected": "The finding: the shape is abnormal, or borderline with a high score",
        "indeterminate": "The finding: the score and the shape disagree",
        "not_suspected": "The finding: the score is low and the shape is normal",
        scheme.SCORE_HIGH: "The forest's score reached its threshold",
        scheme.SCORE_LOW: "The forest's score is under its threshold",
        scheme.SCORE_RAISED: "The score is under its threshold, but too high to clear the hip",
        scheme.TOO_YOUNG: "The epiphysis looks like an infant's",
        scheme.COVERED: "An object lies on the epiphysis, so its texture cannot be scored",
        scheme.EDGE_COVERED: "An object covers an edge of the epiphysis, which migration needs",
        scheme.BURNT_OUT: "The epiphysis is saturated, so its shape is uncertain",
        scheme.FAINT: "Part of the epiphysis's edge is unclear, so its shape is uncertain",
        scheme.NECK_OUTSIDE_IMAGE: "The image ends too close under the growth plate for a score",
    },
    reasons={
        "needs_one_suspected_hip": "The pillar ratio compares a suspected hip with a cleared one",
        NUCLEUS_TOO_SMALL: "The ossific nucleus is too small to represent the femoral head",
    },
)

PERTHES = Analysis(
    name="perthes",
    title="Child's hip",
    summary="Outline of the proximal femur and a Perthes score, for children of 2 to 11",
    accepts=locate.ACCEPTS,
    snomed_site=("24136001", "Hip joint"),
    keypoints=tuple(scheme.KEYPOINTS),
    contours=(scheme.CONTOUR,),
    quantities=QUANTITIES,
    networks={"femur": (*scheme.POINTS, "acetabulum_lateral", "triradiate", *locate.NETWORK_FLAGS)},
    locate=locate.locate_keypoints,
    measure=measure.measure,
    draw=draw.draw,
    propagate_corrections=propagation.propagate_corrections,
    codes=CODES,
)
