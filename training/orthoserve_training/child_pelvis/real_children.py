"""The public radiographs of older children, with their model-labelled keypoints and ages."""

import json
from dataclasses import dataclass

import numpy as np

from orthoserve.analyses.child_roi import HipAnchors, compute_hip_axes
from orthoserve.analyses.perthes import scheme
from orthoserve_training.public_images import LABELS, PublicImage
from orthoserve_training.simulation.child_labels import move_roof_labels

POINTS_FILE = LABELS / "child_points.json"
CONTOURS_FILE = LABELS / "femur_contours.json"
SQUASHED = "jordan-infants"
"""This source was resized to a square, so its keypoints are valid and its angles are not."""


@dataclass(frozen=True)
class RealChild:
    """Each pair holds the upright image's left and right hip, with NaN for an unclear keypoint."""

    public_image: PublicImage
    years: float
    """Estimated from the bones."""
    ossified: tuple[bool, bool]
    diseased: tuple[bool, bool]
    """The femoral head, by the source's own findings."""
    points: dict[str, np.ndarray]

    def get_hip_points(self, image_side: int) -> dict[str, np.ndarray]:
        return {name: pair[image_side] for name, pair in self.points.items()}

    def has_anchors(self, image_side: int) -> bool:
        anchors = [self.points[name][image_side] for name in HipAnchors._fields]
        return bool(np.isfinite(anchors).all())


def compute_axes_from_rims(rims: np.ndarray, image_side: int) -> np.ndarray:
    """Return one hip's lateral and inferior axes: level with both `rims`, else with the image."""
    across = rims[1] - rims[0] if np.isfinite(rims).all() else np.array([1.0, 0])
    return compute_hip_axes(np.array([-across[1], across[0]]), image_side)


def read_labelled_children(images: list[PublicImage]) -> list[RealChild]:
    """Return the labelled ones of `images`, with roof keypoints in the clinicians' convention."""
    labels, contours = (json.loads(path.read_text()) for path in (POINTS_FILE, CONTOURS_FILE))
    children = []
    for image in images:
        if label := labels.get(image.name):
            points = {name: np.array(pair, float) for name, pair in label["points"].items()}
            triradiates, rims = points["triradiate"], points["acetabulum_lateral"]
            for side in (0, 1):
                axes = compute_axes_from_rims(rims, side)
                triradiates[side], rims[side] = move_roof_labels(
                    triradiates[side], rims[side], axes
                )
            if image.name in contours:
                pairs = np.array(contours[image.name], float).swapaxes(0, 1)
                points |= dict(zip(scheme.POINTS, pairs, strict=True))
            ossified, diseased = (tuple(label[name]) for name in ("ossified", "diseased"))
            children.append(RealChild(image, label["years"], ossified, diseased, points))
    return children
