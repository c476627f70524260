"""What the route measures, and each value's thresholds."""

import math

from orthoserve.analyses.drawing_builder import BLUE, GREEN, ORANGE, PINK, YELLOW
from orthoserve.analyses.pelvic_axes import PELVIC_OBLIQUITY
from orthoserve.analyses.quantity import Quantity

ANGLE_LABELS = ("normal", "borderline", "dysplastic")
DISPLACED = ("II", "III", "IV")


def grade_centre_edge(degrees: float) -> str:
    return "normal" if degrees > 25 else "borderline" if degrees >= 20 else "dysplastic"


def grade_tonnis(degrees: float) -> str:
    return "normal" if degrees < 10 else "borderline" if degrees <= 13 else "dysplastic"


def grade_sharp(degrees: float) -> str:
    return "normal" if degrees < 42 else "borderline" if degrees <= 47 else "dysplastic"


def grade_crowe(ratio: float) -> str:
    return "I" if ratio < 0.1 else "II" if ratio <= 0.15 else "III" if ratio <= 0.2 else "IV"


CENTRE_EDGE = Quantity(
    "centre_edge",
    "Centre-edge",
    "deg",
    grade_centre_edge,
    ANGLE_LABELS,
    borderline=("borderline",),
    abnormal=("dysplastic",),
    plausible=(-180, 85),
    tolerance=12,
    colour=BLUE,
    drift_buckets=(0, 10, 15, 20, 25, 30, 35, 40, 45, 50),
)
TONNIS = Quantity(
    "tonnis",
    "Tönnis",
    "deg",
    grade_tonnis,
    ANGLE_LABELS,
    borderline=("borderline",),
    abnormal=("dysplastic",),
    plausible=(-35, 80),
    tolerance=10,
    colour=GREEN,
    drift_buckets=(-10, -5, 0, 5, 10, 13, 20, 30),
)
SHARP = Quantity(
    "sharp",
    "Sharp",
    "deg",
    grade_sharp,
    ANGLE_LABELS,
    borderline=("borderline",),
    abnormal=("dysplastic",),
    plausible=(10, 85),
    tolerance=8,
    colour=PINK,
    drift_buckets=(30, 33, 36, 39, 42, 45, 47, 50, 55),
)
DDH_ANGLES = (CENTRE_EDGE, TONNIS, SHARP)
DDH = Quantity("ddh", "DDH score", "1", labels=("absent", "present"), abnormal=("present",))
CROWE = Quantity(
    "crowe",
    "Crowe",
    "1",
    grade_crowe,
    ("I", *DISPLACED),
    abnormal=("I", *DISPLACED),
    plausible=(-0.5, 1),
    bounds=(0, math.inf),
    tolerance=0.05,
    value_name="ratio",
)
EXTRUSION_INDEX = Quantity("extrusion_index", "Extrusion", "%", bounds=(0, 100), tolerance=15)
NECK_SHAFT = Quantity("neck_shaft", "Neck-shaft", "deg", plausible=(60, 200), tolerance=10)
HEAD_DIAMETER = Quantity(
    "femoral_head_diameter", "Head diameter", "mm", plausible=(15, 110), tolerance=6
)
DISPLACEMENT = Quantity(
    "proximal_displacement", "Displacement", "mm", bounds=(0, math.inf), tolerance=10
)
PELVIC_HEIGHT = Quantity("pelvic_height", "Pelvic height", "mm", tolerance=15, sided=False)
CUP_INCLINATION = Quantity(
    "cup_inclination",
    "Cup inclination",
    "deg",
    plausible=(-20, 120),
    tolerance=6,
    colour=BLUE,
    drift_buckets=(25, 30, 35, 40, 45, 50, 55, 60),
)
CUP_ANTEVERSION = Quantity(
    "cup_anteversion", "Cup anteversion", "deg", bounds=(0, 90), tolerance=8, colour=PINK
)
FEMORAL_OFFSET = Quantity(
    "femoral_offset", "Femoral offset", "mm", plausible=(0, 100), tolerance=8, colour=ORANGE
)
ACETABULAR_OFFSET = Quantity(
    "acetabular_offset", "Acetabular offset", "mm", plausible=(-10, 130), tolerance=8
)
LEG_LENGTH_DIFFERENCE = Quantity(
    "leg_length_difference",
    "Leg length, R - L",
    "mm",
    plausible=(-120, 120),
    tolerance=10,
    colour=YELLOW,
    sided=False,
)

QUANTITIES = (
    *DDH_ANGLES,
    *(DDH, CROWE, EXTRUSION_INDEX, CUP_INCLINATION, CUP_ANTEVERSION, NECK_SHAFT),
    *(FEMORAL_OFFSET, ACETABULAR_OFFSET, HEAD_DIAMETER, DISPLACEMENT),
    *(LEG_LENGTH_DIFFERENCE, PELVIC_OBLIQUITY, PELVIC_HEIGHT),
)
