"""Landmarks as a reader finds them: on the projection, not on the bone.

Every function takes pixels of an image in which the hip is a left one.
"""

import cv2
import numpy as np
from scipy import ndimage

LATERAL_END, MEDIAL_END = 0.5, 0.35
"""The fractions of its typical strength at which the dense line ends.

Laterally it stops at the rim. Medially it thins out, and a reader follows it to the fossa.
"""
LINE_DEPTH = 0.15
"""In socket radii. The dense line stands out from what lies this far inside it."""
MIN_LINE_CONTRAST = 0.25


def find_brightest_point(projection: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(projection > 0.2 * projection.max())
    return np.average([columns, rows], axis=1, weights=projection[rows, columns] ** 3)


def find_extreme_point(pixels: np.ndarray, direction: np.ndarray, softness: float) -> np.ndarray:
    """Return the farthest of `pixels` along `direction`; on a flat edge, its midpoint."""
    distances = pixels @ direction
    weights = np.exp((distances - distances.max()) / softness)
    point = weights @ pixels / weights.sum()
    return point + (distances.max() - point @ direction) * direction


def find_sourcil_ends(plate: np.ndarray, centre: np.ndarray, radius: float) -> np.ndarray:
    """Return the lateral and medial end of the dense line in `plate`, a projection."""
    angles = np.radians(np.arange(-100, 80, 0.5))
    rays = np.column_stack([np.sin(angles), -np.cos(angles)])
    steps = np.linspace(0.7, 1.7, 120) * radius
    grid = (centre + rays[:, None] * steps[:, None]).astype(np.float32)
    profiles = cv2.remap(plate, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR)
    profiles = cv2.GaussianBlur(profiles, (0, 0), sigmaX=2, sigmaY=3)
    strength = profiles.max(axis=1)
    peak = int(np.argmax(strength * (abs(angles + 0.2) < 0.8)))
    typical_strength = np.median(strength[strength > 0.6 * strength[peak]])
    # The socket's front and back walls cast a broad shadow over the head. Where the roof rises
    # into the fossa it outlasts the line, and would lead the medial end down onto the head.
    depth = round(LINE_DEPTH * radius / (steps[1] - steps[0]))
    crests = profiles - np.pad(profiles, ((0, 0), (depth, 0)), mode="edge")[:, :-depth]
    sharpness = crests.max(axis=1)
    is_line = np.where(
        angles >= angles[peak],
        strength > LATERAL_END * typical_strength,
        (strength > MEDIAL_END * typical_strength)
        & (sharpness > MIN_LINE_CONTRAST * typical_strength),
    )
    runs, _ = ndimage.label(is_line)
    line = np.flatnonzero(runs == runs[peak])

    def distance(profile: np.ndarray) -> float:
        ridge = np.maximum(profile - 0.7 * profile.max(), 0) + 1e-9
        return float(ridge @ steps / ridge.sum())

    lateral = rays[line[-1]] * distance(profiles[max(line[-1] - 6, line[0])])
    medial = rays[line[0]] * distance(crests[min(line[0] + 6, line[-1])])
    return centre + np.array([lateral, medial])


def find_head_neck_junction(
    femur: np.ndarray, centre: np.ndarray, radius: float, neck: np.ndarray
) -> np.ndarray:
    """Return where the contour of `femur` leaves the head's circle, inferomedially."""
    angles = np.arctan2(*(neck - centre)[::-1]) + np.radians(np.arange(0, 120, 0.5))
    ring = centre + 1.08 * radius * np.column_stack([np.cos(angles), np.sin(angles)])
    thickness = ndimage.map_coordinates(femur, ring.T[::-1], order=1)
    return centre + (ring[np.argmax(thickness < 5)] - centre) / 1.04


def find_medial_tip(trochanter: np.ndarray, head_radius: float) -> np.ndarray:
    """Return the lesser trochanter's medial edge at the level of its apex, `trochanter[0]`."""
    level = trochanter[0, 1]
    return np.array(
        [trochanter[abs(trochanter[:, 1] - level) < 0.08 * head_radius, 0].min(), level]
    )
