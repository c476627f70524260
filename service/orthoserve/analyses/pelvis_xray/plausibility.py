"""Checks for impossible anatomy, which catch a network that is confident of the wrong structure.

Each takes one hip's keypoints without the covered ones, and passes if it lacks one that it needs.
"""

import math
from collections.abc import Mapping

import numpy as np

from orthoserve.analyses.geometry import get_angle_between
from orthoserve.analyses.pelvis_xray.roi import CUP_RIM, HEAD_CENTRE, HEAD_CIRCLE, SHAFT

JOINT_RADIUS_RANGE = (0.07, 0.21)
"""Of a head, a socket or a cup, as a fraction of the distance between the rims."""
MAX_RADIUS_SPREAD = 0.2
"""Between the head's three radii, as a fraction of their mean."""
MIN_NECK_ANGLE = 108
"""Degrees from the vertical. A neck that lies almost level has broken off its shaft."""
MAX_HEAD_ECCENTRICITY = 0.5
"""From the centre of a cup's rim to that of the head in it, in cup radii."""
MAX_ABDUCTION = 20
"""Degrees between a single hip's shaft and the vertical. More is a frog-leg or lateral view."""

Keypoints = Mapping[str, np.ndarray]


def is_socket_plausible(keypoints: Keypoints, rim_distance: float) -> bool:
    diameter = _get_distance(keypoints, "teardrop", "sourcil_lateral")
    return diameter is None or _is_joint_sized(diameter / 2, rim_distance)


def is_head_plausible(keypoints: Keypoints, rim_distance: float) -> bool:
    """Whether the head is round and of a human size, on a neck that slopes down from it."""
    if not (radii := _list_head_radii(keypoints)):
        return True
    radius = float(np.mean(radii))
    ends = ("femoral_head_superior", "femoral_neck_centre")
    if all(name in keypoints for name in ends):
        up, neck = (complex(*keypoints[name] - keypoints[HEAD_CENTRE]) for name in ends)
        if get_angle_between(up, neck) < MIN_NECK_ANGLE:
            return False
    return _is_joint_sized(radius, rim_distance) and bool(
        np.ptp(radii) < MAX_RADIUS_SPREAD * radius
    )


def is_sourcil_inside_head(keypoints: Keypoints) -> bool:
    """Whether `sourcil_medial` is nearer the head's centre than all of the head's surface is."""
    distance = _get_distance(keypoints, HEAD_CENTRE, "sourcil_medial")
    return distance is not None and distance < min(_list_head_radii(keypoints), default=0)


def is_cup_plausible(keypoints: Keypoints, rim_distance: float) -> bool:
    """Whether the rim has the size of a cup, and the prosthetic head lies in it."""
    diameter = _get_distance(keypoints, *CUP_RIM[:2])
    if diameter is None:
        return True
    centre = (keypoints[CUP_RIM[0]] + keypoints[CUP_RIM[1]]) / 2
    eccentricity = math.dist(keypoints.get(HEAD_CENTRE, centre), centre)
    radius = diameter / 2
    return _is_joint_sized(radius, rim_distance) and eccentricity < MAX_HEAD_ECCENTRICITY * radius


def is_femur_abducted(keypoints: Keypoints, axes: np.ndarray) -> bool:
    """`axes` holds the lateral and the inferior unit vector."""
    lateral, inferior = axes @ (keypoints[SHAFT[1]] - keypoints[SHAFT[0]])
    return math.degrees(math.atan2(lateral, inferior)) > MAX_ABDUCTION


def _is_joint_sized(radius: float, rim_distance: float) -> bool:
    return JOINT_RADIUS_RANGE[0] < radius / rim_distance < JOINT_RADIUS_RANGE[1]


def _get_distance(keypoints: Keypoints, start: str, end: str) -> float | None:
    if start not in keypoints or end not in keypoints:
        return None
    return math.dist(keypoints[start], keypoints[end])


def _list_head_radii(keypoints: Keypoints) -> list[float]:
    radii = (_get_distance(keypoints, HEAD_CENTRE, name) for name in HEAD_CIRCLE)
    return [radius for radius in radii if radius is not None]
