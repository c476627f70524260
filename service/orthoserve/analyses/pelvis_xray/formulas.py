"""The definition of each value. Angles are in degrees, and lengths in the image's columns."""

import math

from orthoserve.analyses.geometry import (
    Unmeasurable,
    fit_circle,
    get_angle_degrees,
    get_direction,
    get_distance_from_line,
    get_signed_angle,
)
from orthoserve.analyses.pelvic_axes import LATERAL, SUPERIOR, HipAxes
from orthoserve.analyses.pelvis_xray.roi import CUP_RIM, HEAD_CENTRE, HEAD_CIRCLE


def get_vector_to_rim(hip: HipAxes, start: str) -> complex:
    """Return the vector from `start` to the lateral sourcil, unless its two ends are swapped."""
    vector = hip.compute_vector(start, "sourcil_lateral")
    if hip.points.has_keypoint("sourcil_medial", hip.side):
        sourcil = hip.resolve_vector(hip["sourcil_lateral"] - hip["sourcil_medial"])
        if sourcil.real < 0:
            raise Unmeasurable("implausible_landmarks")
    return vector


def compute_centre_edge(hip: HipAxes) -> float:
    """Return Wiberg's angle: from the vertical, laterally, to the line from head centre to rim."""
    return get_signed_angle(get_vector_to_rim(hip, HEAD_CENTRE), SUPERIOR)


def compute_tonnis(hip: HipAxes) -> float:
    """Return the slope of the sourcil above the horizontal."""
    return get_signed_angle(LATERAL, get_vector_to_rim(hip, "sourcil_medial"))


def compute_sharp(hip: HipAxes) -> float:
    """Return the slope of the line from the teardrop to the rim, above the horizontal."""
    return get_signed_angle(LATERAL, get_vector_to_rim(hip, "teardrop"))


def get_shaft_direction(hip: HipAxes) -> complex:
    return get_direction(hip["shaft_proximal"], hip["shaft_distal"])


def compute_neck_shaft(hip: HipAxes) -> float:
    """Return the angle between the neck's and the shaft's axes, medially, so it can exceed 180."""
    neck, shaft = (
        get_direction(hip["femoral_neck_centre"], hip[HEAD_CENTRE]),
        get_shaft_direction(hip),
    )
    return get_angle_degrees(hip.resolve_vector(shaft) / hip.resolve_vector(neck)) % 360


def fit_head_circle(hip: HipAxes) -> tuple[complex, float]:
    """Return the centre and radius of the circle through the head's three keypoints."""
    return fit_circle(*(hip[name] for name in HEAD_CIRCLE))


def compute_head_diameter(hip: HipAxes) -> float:
    _, radius = fit_head_circle(hip)
    return 2 * radius


def compute_extrusion_index(hip: HipAxes) -> float:
    """Return the percentage of the head's width that lies lateral to the rim."""
    centre, radius = fit_head_circle(hip)
    rim = hip.resolve_vector(hip[HEAD_CIRCLE[0]] - centre) + get_vector_to_rim(hip, HEAD_CIRCLE[0])
    return 100 * (radius - rim.real) / (2 * radius)


def compute_proximal_displacement(hip: HipAxes) -> float:
    """Return the height of the head-neck junction above the teardrop line."""
    return hip.resolve_vector(hip["head_neck_junction"] - hip.teardrop_level).imag


def compute_pelvic_height(hip: HipAxes) -> float:
    """Return the height of the crests' midpoint above that of the tuberosities."""
    crests, ischia = (sum(hip.get_pair(name)) / 2 for name in ("iliac_crest", "ischial_tuberosity"))
    height = hip.resolve_vector(crests - ischia).imag
    if height < 1:
        raise Unmeasurable("implausible_landmarks")
    return height


def compute_crowe_ratio(hip: HipAxes) -> float:
    return compute_proximal_displacement(hip) / compute_pelvic_height(hip)


def compute_femoral_offset(hip: HipAxes) -> float:
    """Return the distance from the head's centre to the shaft's axis."""
    head = hip[HEAD_CENTRE]
    return abs(get_distance_from_line(head, hip["shaft_proximal"], get_shaft_direction(hip)))


def compute_acetabular_offset(hip: HipAxes) -> float:
    """Return how far the head's centre is lateral to the teardrop."""
    return hip.resolve_vector(hip[HEAD_CENTRE] - hip["teardrop"]).real


def compute_leg_length_difference(hip: HipAxes) -> float:
    """Return how much farther below the horizontal the right lesser trochanter is than the left."""
    right, left = hip.get_pair("lesser_trochanter")
    return hip.resolve_vector(left - right).imag


def compute_cup_inclination(hip: HipAxes) -> float:
    """Return the slope of the long axis of the rim's ellipse above the horizontal."""
    lateral, medial = hip[CUP_RIM[0]], hip[CUP_RIM[1]]
    return get_signed_angle(LATERAL, hip.resolve_vector(get_direction(medial, lateral)))


def fit_cup_ellipse(hip: HipAxes) -> tuple[complex, complex, float]:
    """Return the rim's centre, its semi-major axis as a vector, and the ratio of minor to major.

    The third keypoint may lie anywhere on the rim between the ends of the major axis.
    """
    lateral, medial, inferior = (hip[name] for name in CUP_RIM)
    centre, major = (
        (lateral + medial) / 2,
        get_direction(medial, lateral) * abs(lateral - medial) / 2,
    )
    point = (inferior - centre) / major
    if abs(point) >= 1:
        raise Unmeasurable("implausible_landmarks")
    return centre, major, abs(point.imag) / math.sqrt(1 - point.real**2)


def compute_cup_anteversion(hip: HipAxes) -> float:
    """Return the radiographic version without its sign, which one AP view does not show."""
    _, _, axis_ratio = fit_cup_ellipse(hip)
    return math.degrees(math.asin(axis_ratio))
