"""One hip with its labels, from a simulated view or a model-labelled public image."""

from dataclasses import dataclass

import numpy as np

from orthoserve.analyses.child_roi import FEMUR_SHAPE, RADII_RIM_TO_RIM, HipAnchors
from orthoserve.analyses.perthes import scheme
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve_training.child_pelvis.real_children import RealChild, compute_axes_from_rims
from orthoserve_training.public_images import PublicImage
from orthoserve_training.sampling import UNKNOWN, jitter_crop, threshold_label
from orthoserve_training.simulation.child_femur import fit_circle_centre
from orthoserve_training.simulation.child_labels import compute_h_point
from orthoserve_training.simulation.radiograph import get_child_keypoints
from orthoserve_training.simulation.view import View

MISSING_POINT = np.full(2, UNKNOWN)
ROOF_KEYPOINTS = ("triradiate", "acetabulum_lateral")
PHYSIS_ALIASES = {
    scheme.POINTS[index]: name
    for index, name in zip(scheme.ANCHORS.values(), HipAnchors._fields[2:], strict=True)
}
"""The contour points that coincide with the two metaphysis keypoints."""


@dataclass(frozen=True)
class LabelledHip:
    """An ROI and its labels. With no `keypoints` it is a negative example."""

    image: View | GreyImage
    crop: Crop
    keypoints: dict[str, np.ndarray]
    classes: dict[str, float]
    roof_weight: float = 1.0
    """The loss weight of the keypoints behind the acetabular index and the IHDI grade."""
    has_unlabelled_shield: bool = False
    """A real shield may lie anywhere in the ROI, so the occlusion mask is mostly unknown."""


def label_infant(years: float) -> float:
    """Return the `infant` class for an age, unknown around the limit."""
    return threshold_label(-years, no=-1.9, yes=-1.15)


def _build_child_hip(
    image: View | GreyImage,
    pairs: dict[str, np.ndarray],
    image_side: int,
    years: float,
    classes: dict[str, float],
) -> LabelledHip:
    keypoints = {name: pair[image_side] for name, pair in pairs.items()}
    axes = compute_axes_from_rims(pairs["acetabulum_lateral"], image_side)
    crop = HipAnchors(*(keypoints[name] for name in HipAnchors._fields)).compute_roi(axes)
    keypoints["h_point"] = compute_h_point(keypoints, years, axes[1])
    if classes["frog_leg"]:
        # The femur's labels are defined on its AP silhouette.
        keypoints = {name: keypoints[name] for name in ROOF_KEYPOINTS}
    return LabelledHip(
        image, crop, keypoints, classes | {"immature": 1, "infant": label_infant(years)}
    )


def build_simulated_hip(view: View, image_side: int) -> LabelledHip:
    pairs = get_child_keypoints(view)
    is_ossified, is_round = (
        float(np.isfinite(pairs[name][image_side]).all())
        for name in ("epiphysis_medial", "femoral_head_centre")
    )
    [years], [frog_leg] = view.facts["years"], view.facts["frog_leg"]
    classes = {"ossified": is_ossified, "round": is_round, "frog_leg": frog_leg}
    return _build_child_hip(view, pairs, image_side, years, classes)


def build_real_child_hip(child: RealChild, image_side: int) -> LabelledHip:
    pairs = child.points | {alias: child.points[name] for alias, name in PHYSIS_ALIASES.items()}
    classes = {
        "ossified": child.ossified[image_side],
        "round": threshold_label(child.years, 3.5, 4.5),
        "frog_leg": 0,
    }
    hip = _build_child_hip(child.public_image.image, pairs, image_side, child.years, classes)
    dome = np.array([hip.keypoints.get(scheme.POINTS[i], MISSING_POINT) for i in scheme.EPIPHYSIS])
    if classes["round"] == 1 and np.isfinite(dome).all():
        hip.keypoints["femoral_head_centre"] = fit_circle_centre(dome[1:-1])
    return hip


def build_adult_hip(image: PublicImage, image_side: int) -> LabelledHip:
    rims, heads = image.points["sourcil_lateral"], image.points["femoral_head_centre"]
    radius = float(np.linalg.norm(rims[1] - rims[0])) / RADII_RIM_TO_RIM
    axes = compute_axes_from_rims(rims, image_side)
    anchors = HipAnchors.from_rim_and_head(rims[image_side], heads[image_side], radius, axes)
    classes = {"immature": 0.0, "infant": 0.0, "frog_leg": 0.0}
    keypoints = {"acetabulum_lateral": rims[image_side]}
    return LabelledHip(image.image, anchors.compute_roi(axes), keypoints, classes, roof_weight=0.3)


def build_negative_example(image: PublicImage, rng: np.random.Generator) -> LabelledHip:
    """Return a random ROI of an `image` that shows no hip."""
    crop = jitter_crop(image.image.get_full_crop(FEMUR_SHAPE).scale(0.4), rng, 60, 0.4, 40)
    return LabelledHip(image.image, crop, {}, {"hip": 0})
