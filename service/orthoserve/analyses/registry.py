"""The routes. HTTP, the command line, metrics, overlays and DICOM output all follow from this."""

from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.child_pelvis.route import CHILD_PELVIS
from orthoserve.analyses.hip_ultrasound.route import HIP_ULTRASOUND
from orthoserve.analyses.long_leg.route import LONG_LEG
from orthoserve.analyses.pelvis_tilt.route import PELVIS_TILT
from orthoserve.analyses.pelvis_xray.route import PELVIS_XRAY
from orthoserve.analyses.perthes.route import PERTHES
from orthoserve.errors import Unreadable

ANALYSES = {
    analysis.name: analysis
    for analysis in (PELVIS_XRAY, CHILD_PELVIS, HIP_ULTRASOUND, PERTHES, PELVIS_TILT, LONG_LEG)
}
"""In the order of `auto`'s results: a reader sees the hips before their positioning."""
AUTO = "auto"


def expand_route(route: str) -> list[str]:
    return list(ANALYSES) if route == AUTO else [find_analysis(route).name]


def find_analysis(route: str) -> Analysis:
    if route not in ANALYSES:
        raise Unreadable("unknown_route", f"There is no such route. Use {', '.join(ANALYSES)}.")
    return ANALYSES[route]
