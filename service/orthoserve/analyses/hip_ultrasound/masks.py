"""Masks -> contours, and the Graf keypoints that the paper's method derives from them."""

import cv2
import numpy as np

from orthoserve.analyses.hip_ultrasound.roi import BASELINE_ENDS, KEYPOINTS

UPSAMPLING = 3
SIMPLIFICATION_TOLERANCE = 0.8
"""In pixels of the finer mask."""
ROOF_DIRECTION = (0.6, 0.8)
TANGENT_RADIUS = 0.22
"""In head radii: how far from each end of the roof its line may touch it."""
RIM_ALONG_ROOF = 0.1
MISSING_POINT = np.full(2, np.nan)


def extract_contour(mask: np.ndarray) -> np.ndarray:
    """Return the contour of the largest component of `mask`, or an empty one."""
    fine = cv2.resize(mask.astype(np.float32), None, fx=UPSAMPLING, fy=UPSAMPLING) > 0.5
    contours, _ = cv2.findContours(fine.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if contours:
        contour = cv2.approxPolyDP(
            max(contours, key=cv2.contourArea), SIMPLIFICATION_TOLERANCE, True
        )[:, 0]
        if len(contour) > 2:
            return (contour + 0.5) / UPSAMPLING - 0.5
    return np.zeros((0, 2))


def find_head_extremes(head: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Return the lateral and medial extreme of `head`, at right angles to an upright `baseline`."""
    caudal = (baseline[1] - baseline[0]) / max(np.linalg.norm(baseline[1] - baseline[0]), 1e-6)
    deep = np.array([-caudal[1], caudal[0]])
    across, depth = head @ caudal, head @ deep
    return (across.min() + across.max()) / 2 * caudal + np.outer([depth.min(), depth.max()], deep)


def derive_graf_keypoints(masks: dict[str, np.ndarray]) -> np.ndarray:
    """Return the keypoints of upright `masks`, in the order of KEYPOINTS; NaN where absent."""
    ilium, head, labrum = (
        extract_contour(masks[name]) for name in ("ilium", "femoral_head", "labrum")
    )
    none = np.full((len(KEYPOINTS), 2), np.nan)
    if not (len(ilium) and len(head)):
        return none
    radius = np.ptp(head[:, 1]) / 2
    start, limb = ilium[ilium[:, 0].argmin()], _find_furthest(ilium, np.array(ROOF_DIRECTION))
    # The ilium turns into the roof where it is farthest from the chord between its two ends.
    corner = _find_furthest(ilium, _compute_joint_normal(start, limb))
    first, last = corner[0] - radius * np.array(BASELINE_ENDS)
    columns = np.arange(max(first, start[0] + 1), last).astype(int)
    if len(columns) < 3:
        return none
    baseline = _fit_upper_edge(masks["ilium"], columns)
    corner, limb = _fit_roof_line(ilium, corner, limb, TANGENT_RADIUS * radius)
    rim = corner + RIM_ALONG_ROOF * (limb - corner)
    labrum_centre = (labrum.min(axis=0) + labrum.max(axis=0)) / 2 if len(labrum) else MISSING_POINT
    return np.vstack(
        [baseline, corner, limb, rim, labrum_centre, find_head_extremes(head, baseline)]
    )


def _find_furthest(points: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return points[(points @ direction).argmax()]


def _compute_joint_normal(cranial: np.ndarray, caudal: np.ndarray) -> np.ndarray:
    """At right angles to the line between two points of the ilium."""
    return np.array([caudal[1] - cranial[1], cranial[0] - caudal[0]])


def _fit_upper_edge(mask: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the two ends of the line that fits the top of `mask` in `columns`."""
    line = np.polyfit(columns, (mask[:, columns] > 0.5).argmax(axis=0) - 0.5, 1)
    ends = columns[[0, -1]]
    return np.column_stack([ends, np.polyval(line, ends)])


def _fit_roof_line(
    ilium: np.ndarray, corner: np.ndarray, limb: np.ndarray, radius: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return where a tangent touches the roof near `corner` and `limb`, on the joint's side."""

    def select_near(end: np.ndarray) -> np.ndarray:
        return ilium[np.linalg.norm(ilium - end, axis=1) < radius]

    for _ in range(2):
        face = _compute_joint_normal(corner, limb)
        corner, limb = (
            _find_furthest(select_near(corner), face),
            _find_furthest(select_near(limb), face),
        )
    return corner, limb
