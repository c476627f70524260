"""The `hip-ultrasound` route."""

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.codes import Codes
from orthoserve.analyses.hip_ultrasound import draw, locate, measure, ocr, paper, propagation, roi
from orthoserve.analyses.hip_ultrasound.quantities import QUANTITIES
from orthoserve.detection.accepts import Accepts
from orthoserve.detection.types import Region

CODES = Codes(
    warnings={
        "baseline_slope": "The ilium slopes by over 10 degrees on the screen",
        "both_hips": "Other frames of the loop show the other hip",
        "captioned_transverse": "The screen calls it a transverse view, so nothing is graded",
        "decentred": "The head is not centred in its socket",
        "decentred_frame": "The head looks decentred in some frame of the loop",
        "frame_chosen": "Names the frame of the loop that was measured",
        "maturation_deficit": "Type IIa with an alpha under 55 degrees, from six weeks",
        "non_standard_plane": "The plane is not Graf's, so nothing is graded",
        "older_infant": "Past six months, the bony nucleus can hide the socket's floor",
        "other_picture_not_measured": "Says why a split screen's other pane has no result",
        "split_screen": "Says which of a screen's two panes was measured",
        "stress_view": "The screen calls it a stress view, which gets no Graf type",
    },
    flags={
        "captioned_transverse": "The screen's text names a transverse view",
        "decentred": "The model sees the head outside its socket",
        "no_labrum": "The model does not see the labrum",
        "no_lower_limb": "The model does not see the ilium's lower limb",
        "no_straight_ilium": "The model does not see a straight ilium",
        "stress_view": "The screen's text names a stress view",
    },
    reasons={"non_standard_plane": "Graf's type needs the standard plane"},
)

HIP_ULTRASOUND = Analysis(
    name="hip-ultrasound",
    title="Infant hip ultrasound",
    summary="Femoral head coverage, Graf's angles and type on a coronal infant hip, still or loop",
    accepts=Accepts(
        "a coronal ultrasound of the hip of an infant of up to 12 months",
        regions=frozenset({Region.ULTRASOUND}),
        max_age_days=367,
    ),
    snomed_site=("24136001", "Hip joint"),
    keypoints=roi.KEYPOINTS,
    contours=roi.CONTOURS,
    quantities=QUANTITIES,
    networks={"hip": roi.KEYPOINTS + roi.NEEDED_FLAGS + roi.CONTOURS},
    locate=locate.locate_keypoints,
    measure=measure.measure_hip,
    draw=draw.draw_overlay,
    apply_paper_networks=paper.override_keypoints,
    propagate_corrections=propagation.propagate_corrections,
    warm_up=ocr.check_model,
    codes=CODES,
    needs_side=False,
)
