"""The network's ROI and outputs. Training cuts its samples with these too.

Upright, the skin is at the top and the ilium comes in from the left.
"""

import numpy as np

from orthoserve.detection.schema import STRETCH_CLASSES
from orthoserve.imaging.crop import Crop

SHAPE = (160, 160)
KEYPOINTS = (
    "baseline_cranial",
    "baseline_caudal",
    "roof_tangent",
    "ilium_lower_limb",
    "bony_rim",
    "labrum",
    "head_lateral",
    "head_medial",
)
BASELINE, HEAD = slice(0, 2), slice(6, 8)
"""Of KEYPOINTS."""
BASELINE_ENDS = (1.1, 0.25)
"""In head radii, back from the roof's corner."""
CONTOURS = ("ilium", "femoral_head", "labrum")
PLANE_CRITERIA = ("lower_limb", "straight_ilium", "labrum")
"""What a standard plane shows."""
LAYOUTS = tuple(
    f"turned_{turn}{mirror}" for mirror in ("", "_mirrored") for turn in (0, 90, 180, 270)
)
SPLITS = ("side_by_side", "stacked")
"""How a screen may hold two panes, by the axis that divides it: x, then y."""
NEEDED_FLAGS = ("coronal_hip", "transverse", "decentred", *PLANE_CRITERIA, *LAYOUTS)
"""The route serves a network that has only these, and no mask of foreign objects."""
FLAGS = (*NEEDED_FLAGS, *SPLITS, *STRETCH_CLASSES)
MASKS = (*CONTOURS, "foreign_object")
JOINT_WIDTH, JOINT_MARGIN, ILIUM_SHOWN = 4.1, 1.15, 1.2
"""The joint's crop is this many head radii wide, or so much wider than the joint and so many radii
of ilium."""
MIN_ROI_WIDTH = 8
"""In pixels of the whole screen's crop."""


def apply_layout(upright: Crop, layout: int) -> Crop:
    is_mirrored, quarter_turns = divmod(layout, 4)
    return (upright.mirror() if is_mirrored else upright).rotate(90 * quarter_turns)


def undo_layout(displayed: Crop, layout: int) -> Crop:
    is_mirrored, quarter_turns = divmod(layout, 4)
    rotated = displayed.rotate(-90 * quarter_turns)
    return rotated.mirror() if is_mirrored else rotated


def compute_head_circle(points: np.ndarray) -> tuple[np.ndarray, float]:
    extremes = points[HEAD]
    return extremes.mean(axis=0), float(np.linalg.norm(extremes[1] - extremes[0])) / 2


def build_joint_roi(upright: Crop, points: np.ndarray) -> Crop:
    """Return the ROI of the ilium and the head, at a fixed scale and parallel to `upright`."""
    displayed = upright.map_from_image(points)
    centre, radius = compute_head_circle(displayed)
    rim = displayed[KEYPOINTS.index("bony_rim")]
    ilium = rim - [ILIUM_SHOWN * radius, 0]
    extent = np.array([centre - radius, centre + radius, ilium, rim + radius])
    low, high = extent.min(axis=0), extent.max(axis=0)
    side = max(JOINT_WIDTH * radius, JOINT_MARGIN * max(high - low), MIN_ROI_WIDTH)
    return upright.shift((low + high - SHAPE[0] + 1) / 2).scale(side / SHAPE[0])
