"""The `pelvis-xray` route."""

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.codes import Codes
from orthoserve.analyses.pelvis_xray import draw, locate, measure, paper, propagation, roi
from orthoserve.analyses.pelvis_xray.quantities import QUANTITIES
from orthoserve.detection.accepts import Accepts
from orthoserve.detection.types import Maturity, Region

PELVIS_XRAY = Analysis(
    name="pelvis-xray",
    title="AP pelvis or hip",
    summary="Dysplasia angles, offsets, leg length and cup angles on an adult's AP pelvis or hip",
    accepts=Accepts(
        "an AP view of the pelvis, or of one hip, of a mature skeleton",
        regions=frozenset({Region.PELVIS, Region.HIP}),
        maturity=frozenset({Maturity.MATURE}),
        needs_known_view=True,
        # About 1.8 mm a pixel, at which the sourcil is no longer a line.
        min_rim_distance_pixels=110,
    ),
    snomed_site=("24136001", "Hip joint"),
    keypoints=roi.KEYPOINTS,
    quantities=QUANTITIES,
    networks={"hip": (*roi.SOCKET, *roi.HEAD_AND_NECK, "hip", "implant", "misshapen")},
    codes=Codes(
        warnings={
            "dysplasia_not_excluded": "One angle is dysplastic, but the DDH score is too low",
            "fixation": "A hip holds screws or a nail, and is measured as a native hip",
            "image_horizontal": "Only one hip is shown, so the horizontal is the image's",
            "implant": "A hip is replaced, so dysplasia is not assessed",
            "ischial_line": "A teardrop is withheld, so the tuberosities give the horizontal",
            "misshapen": "A head or neck looks broken or collapsed, and is not measured",
            "overcoverage": "The centre-edge angle is 40 degrees or more",
            "rotation_out_of_range": "The pelvis is rotated enough to change the angles",
            "subluxation": "A head has risen out of its socket: Crowe II or more",
        },
        flags={
            "fixation": "The head or neck holds screws or a nail",
            "hemiarthroplasty": "Only the head is replaced, so there is no cup",
            "implant": "The hip is replaced, or holds metal of a type that is not recognised",
            "ischial_line_uncertain": "It is too far from level to replace the teardrop line",
            "keypoints_not_in_pack": "The pack lacks the lesser trochanter and the cup's rim",
            "misshapen": "The head or neck looks broken or collapsed",
        },
        reasons={"not_replaced": "The hip has no cup"},
    ),
    exclusion_note="Fracture and arthritis are not assessed.",
    locate=locate.locate_keypoints,
    measure=measure.measure_pelvis,
    draw=draw.build_drawing,
    apply_paper_networks=paper.apply_paper_network,
    propagate_corrections=propagation.propagate_corrections,
)
