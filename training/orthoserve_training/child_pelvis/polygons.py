"""Converts clinicians' free-hand outlines into the 58-point contour and the epiphysis keypoints."""

import numpy as np

from orthoserve.analyses.perthes import scheme
from orthoserve_training.simulation.child_femur import CONTOUR_LENGTH, PLATE
from orthoserve_training.simulation.hip_labels import find_extreme_point
from orthoserve_training.simulation.shapes import resample_polyline

VERTEX_COUNT = 300
MAX_METAPHYSIS_DISTANCE = 0.25
"""In head radii: a model-labelled metaphysis keypoint further from the outline is not on it."""


def resample_polygon(polygon: np.ndarray) -> np.ndarray:
    """Return `VERTEX_COUNT` evenly spaced vertices of the closed `polygon`."""
    return resample_polyline(np.vstack([polygon, polygon[0]]), VERTEX_COUNT + 1)[:-1]


def find_polygon(
    polygons: list[np.ndarray], point: np.ndarray, max_distance: float
) -> np.ndarray | None:
    """Return the first of `polygons`, resampled, that passes within `max_distance` of `point`."""
    for polygon in map(resample_polygon, polygons):
        if np.linalg.norm(polygon - point, axis=1).min() < max_distance:
            return polygon
    return None


def _orient_clockwise(polygon: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Return `polygon` ordered so that its top runs from medial to lateral."""
    x, y = axes @ polygon.T
    return polygon if x @ np.roll(y, -1) > y @ np.roll(x, -1) else polygon[::-1]


def label_epiphysis(polygon: np.ndarray, axes: np.ndarray) -> dict[str, np.ndarray]:
    """Return the epiphysis's contour points and extremes, defined as the simulator defines them."""
    polygon, (lateral, down) = _orient_clockwise(polygon, axes), axes
    first, last = (np.argmax(polygon @ (sign * lateral + 0.45 * down)) for sign in (-1, 1))
    dome = np.roll(polygon, -first, axis=0)[: (last - first) % len(polygon) + 1]
    points = resample_polyline(dome, len(scheme.EPIPHYSIS))
    return {scheme.POINTS[i]: point for i, point in zip(scheme.EPIPHYSIS, points, strict=True)} | {
        "epiphysis_medial": find_extreme_point(polygon, -lateral, softness=0.5),
        "epiphysis_lateral": find_extreme_point(polygon, lateral, softness=0.5),
        "epiphysis_top": find_extreme_point(polygon, -down, softness=0.5),
    }


def label_femur_shaft(
    polygon: np.ndarray, keypoints: dict[str, np.ndarray], radius: float, axes: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the contour points below each metaphysis keypoint, where `polygon` reaches so far."""
    polygon, labels = _orient_clockwise(polygon, axes), dict[str, np.ndarray]()
    end_depth = (CONTOUR_LENGTH + PLATE[2]) * radius
    sides = (
        ("metaphysis_medial", scheme.MEDIAL[::-1], -1),
        ("metaphysis_lateral", scheme.LATERAL, 1),
    )
    for name, indices, direction in sides:
        distances = np.linalg.norm(polygon[::direction] - keypoints[name], axis=1)
        path = np.roll(polygon[::direction], -distances.argmin(), axis=0)
        is_beyond = (path - keypoints["h_point"]) @ axes[1] > end_depth
        if distances.min() < MAX_METAPHYSIS_DISTANCE * radius and is_beyond.any():
            points = resample_polyline(path[: is_beyond.argmax() + 1], len(indices))
            pairs = zip(indices[1:], points[1:], strict=True)
            labels |= {scheme.POINTS[index]: point for index, point in pairs}
    return labels
