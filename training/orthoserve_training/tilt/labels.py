"""The obturator keypoints, from a clinician's outlines or from a simulated view's silhouette."""

from dataclasses import replace

import cv2
import numpy as np

from orthoserve.analyses.pelvis_tilt.scheme import OBTURATOR
from orthoserve.annotation import Key
from orthoserve.result import SIDES
from orthoserve_training.child_pelvis.polygons import resample_polygon
from orthoserve_training.manifest import Record
from orthoserve_training.simulation.hip_labels import find_extreme_point
from orthoserve_training.simulation.view import BONE_STEPS_PER_MM, View

SOFTNESS = 0.004
"""As a fraction of the distance between the foramina: a flatter edge is labelled at its middle."""
MAX_FORAMEN_BONE_MM = 0.5
MIN_FORAMEN_AREA_MM2 = 60


def find_obturator_keypoints(
    foramina: list[np.ndarray], across: np.ndarray
) -> dict[str, np.ndarray]:
    """Return each keypoint's right and left position, for the two `foramina` polygons.

    `across` is the pelvis's horizontal, from the patient's right to the left.
    """
    across = across / np.linalg.norm(across)
    right, left = sorted(map(resample_polygon, foramina), key=lambda p: p.mean(axis=0) @ across)
    softness = SOFTNESS * float(np.linalg.norm(left.mean(axis=0) - right.mean(axis=0)))
    return {
        name: np.array(
            [
                find_extreme_point(right, -sign * across, softness),
                find_extreme_point(left, sign * across, softness),
            ]
        )
        for name, sign in zip(OBTURATOR, (-1, 1), strict=True)
    }


def derive_labels(record: Record) -> Record:
    """Return `record` with obturator keypoints and their ratio, if it outlines both foramina."""
    foramina = record.polygons.get("obturator_foramen", [])
    if len(foramina) != 2:
        return record
    right, left = (record.keypoints.get(("triradiate", side)) for side in SIDES)
    if right is None or left is None:
        # Unsided outlines are taken to lie as on a standard radiograph.
        right, left = sorted((polygon.mean(axis=0) for polygon in foramina), key=lambda p: p[0])
    pairs = find_obturator_keypoints(foramina, left - right)
    derived: dict[Key, np.ndarray] = {
        (name, side): point
        for name, pair in pairs.items()
        for side, point in zip(SIDES, pair, strict=True)
    }
    # The labels have no teardrops, so the route's own geometry would lose their horizontal.
    right_width, left_width = abs(np.subtract(*pairs.values()) @ (left - right))
    ratio: dict[Key, float] = {("obturator_ratio", None): float(right_width / left_width)}
    return replace(
        record, keypoints={**derived, **record.keypoints}, values={**ratio, **record.values}
    )


def label_obturator(view: View) -> View:
    """Return `view` with obturator keypoints: NaN unless bone encloses both foramina."""
    is_clear = view.bone < MAX_FORAMEN_BONE_MM * BONE_STEPS_PER_MM
    contours, _ = cv2.findContours(is_clear.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    points, foramina = view.points, []
    for side in (0, 1):
        corners = [points[name][side] for name in ("teardrop", "pubis", "ischial_tuberosity")]
        centre = np.mean(corners, axis=0)
        radius = np.linalg.norm(corners - centre, axis=1).max()
        candidates = [
            contour[:, 0].astype(float)
            for contour in contours
            if cv2.contourArea(contour) * view.pixel_mm**2 > MIN_FORAMEN_AREA_MM2
            and np.linalg.norm(contour[:, 0] - centre, axis=1).max() < radius
        ]
        foramina += sorted(candidates, key=len)[-1:]
    if len(foramina) < 2:
        return replace(view, points=points | dict.fromkeys(OBTURATOR, np.full((2, 2), np.nan)))
    across = points["teardrop"][1] - points["teardrop"][0]
    return replace(view, points=points | find_obturator_keypoints(foramina, across))
