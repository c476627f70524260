"""The `child-pelvis` route."""

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.child_pelvis import draw, locate, measure, propagation, scheme
from orthoserve.analyses.child_pelvis.quantities import QUANTITIES
from orthoserve.analyses.codes import Codes
from orthoserve.analyses.hilgenreiner import NUCLEUS_TOO_SMALL
from orthoserve.detection.accepts import Accepts
from orthoserve.detection.types import Maturity, Region, View

CODES = Codes(
    warnings={
        "age_estimated": "No age is known, so the skeleton chose the limits and the values",
        "not_graded_for_age": "The child is older than the acetabular index's reference range",
        "positioning_out_of_range": "The pelvis is tilted or rotated enough to change the values",
    },
    flags={
        scheme.NOT_OSSIFIED: "The femoral head is still cartilage",
        scheme.NOT_ROUND: "The epiphysis is too immature or too flat for a circle",
        scheme.LOOKS_YOUNGER: "No age is known, and the skeleton looks under five",
        scheme.LOOKS_OLDER: "No age is known, and the skeleton looks five or older",
    },
    reasons={
        NUCLEUS_TOO_SMALL: "The ossific nucleus is too small to represent the femoral head",
        "under_five_years": "Centre-edge is measured from 5 years",
    },
)

CHILD_PELVIS = Analysis(
    name="child-pelvis",
    title="Child's pelvis",
    summary="Acetabular index, IHDI grade, migration and centre-edge, from birth to maturity",
    accepts=Accepts(
        "a frontal pelvis with both hips of an infant or a child",
        regions=frozenset({Region.PELVIS}),
        maturity=frozenset({Maturity.INFANT, Maturity.CHILD}),
        views=frozenset({View.AP, View.FROG_LEG}),
        # The roof is then 16 pixels long, and one pixel is over 3 degrees.
        min_rim_distance_pixels=90,
    ),
    snomed_site=("24136001", "Hip joint"),
    keypoints=scheme.KEYPOINTS,
    quantities=QUANTITIES,
    networks={"femur": scheme.REQUIRED_OUTPUTS},
    locate=locate.locate_keypoints,
    measure=measure.measure,
    draw=draw.draw,
    propagate_corrections=propagation.propagate_corrections,
    codes=CODES,
)
