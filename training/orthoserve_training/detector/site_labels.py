"""The detector's labels from a site's record of any radiograph route."""

import numpy as np

from orthoserve.analyses.long_leg.roi import CENTRE_KEYPOINTS, compute_joint_centre
from orthoserve.analyses.registry import ANALYSES
from orthoserve.detection.pelvis import build_pelvis_crop
from orthoserve.detection.schema import (
    HIP_KEYPOINTS,
    ROTATION_CLASSES,
    STRETCH_CLASSES,
    build_input_crop,
)
from orthoserve.detection.types import Maturity, View
from orthoserve.imaging.crop import Crop
from orthoserve.result import SIDES
from orthoserve_training.manifest import LabelledRoi, Record

Keypoints = dict[str, np.ndarray]
SUPERIOR_INFERIOR_PAIRS = (
    ("femoral_head_centre", "tibial_spine"),
    ("sourcil_lateral", "teardrop"),
    ("sourcil_lateral", "femoral_head_centre"),
    ("acetabulum_lateral", "triradiate"),
)
OFFSETS_FROM_RIM = {
    True: {"teardrop": (0.23, 0.28), "femoral_head_centre": (0.02, 0.17)},
    False: {"teardrop": (0.22, 0.19), "femoral_head_centre": (0.07, 0.11)},
}
"""By immaturity: the model-labelled images' medians, medial and inferior, in rim distances."""
METAPHYSIS_KEYPOINTS = ("metaphysis_medial", "h_point", "metaphysis_lateral")
HEAD_ABOVE_METAPHYSIS = 0.05


def get_rois(record: Record) -> list[LabelledRoi]:
    """Return the whole image and any pelvis's ROI, with the joints and classes of `record`.

    Sides come from positions, since the image may be mirrored. One limb has no such position,
    so it gives its classes alone.
    """
    sides = [record.get_keypoints(side) for side in SIDES]
    if not (limbs := [limb for limb in map(_derive_keypoints, sides) if limb]):
        return []
    crop = build_input_crop(record.read_image())
    classes = _derive_classes(record) | {"long_film": any("knee" in limb for limb in limbs)}
    shared_names = sorted((limbs[0].keys() & limbs[-1].keys()) - {"metaphysis"})
    offsets = [
        labels[inferior] - labels[superior]
        for labels in sides
        for superior, inferior in SUPERIOR_INFERIOR_PAIRS
        if {superior, inferior} <= labels.keys()
    ]
    if len(limbs) == 1 or not shared_names or not offsets:
        return [LabelledRoi(crop, {}, classes)]
    if any(name in HIP_KEYPOINTS for name in shared_names):
        classes |= {"both_hips": 1, "one_hip": 0}
    across = limbs[1][shared_names[0]] - limbs[0][shared_names[0]]
    if np.sum(offsets, axis=0) @ [-across[1], across[0]] < 0:
        limbs, across = limbs[::-1], -across
    if "sourcil_lateral" in shared_names:
        _estimate_missing_keypoints(limbs, is_immature=bool(classes.get("immature")))
    keypoints = {
        f"{name}.{side}": point
        for side, limb in zip(SIDES, limbs, strict=True)
        for name, point in limb.items()
    }
    upright_classes = classes | {name: name == "turned_0" for name in ROTATION_CLASSES}
    crops = [_rotate_upright(crop, across)]
    if "sourcil_lateral" in shared_names and not classes["long_film"]:
        rims = np.array([limb["sourcil_lateral"] for limb in limbs])
        crops.append(build_pelvis_crop({"sourcil_lateral": rims}))
    return [LabelledRoi(crop, keypoints, upright_classes) for crop in crops]


def _estimate_missing_keypoints(limbs: list[Keypoints], is_immature: bool) -> None:
    """Add each hip keypoint that `limbs` lack, coarsely: a hip is detected only with all three."""
    across = limbs[1]["sourcil_lateral"] - limbs[0]["sourcil_lateral"]
    down = np.array([-across[1], across[0]])
    for limb, medial in zip(limbs, (across, -across), strict=True):
        if "metaphysis" in limb:
            limb.setdefault(
                "femoral_head_centre", limb["metaphysis"] - HEAD_ABOVE_METAPHYSIS * down
            )
        for name, offset in OFFSETS_FROM_RIM[is_immature].items():
            limb.setdefault(name, limb["sourcil_lateral"] + np.dot(offset, [medial, down]))


def _rotate_upright(crop: Crop, rightward: np.ndarray) -> Crop:
    """Return `crop` rotated by the multiple of 90 degrees that points it along `rightward`."""
    rotations = (crop.rotate(90 * quarter_turns) for quarter_turns in range(4))
    return max(rotations, key=lambda rotated: rotated.right @ rightward / rotated.pixel_size)


def _derive_classes(record: Record) -> dict[str, float]:
    """Return the classes of an image that is fit for its route, as its labels say that it is."""
    accepts = ANALYSES[record.metadata["route"]].accepts
    classes = dict.fromkeys(("several", "lateral", "inverted", *STRETCH_CLASSES), 0.0)
    if view := record.metadata.get("view", None if View.FROG_LEG in accepts.views else View.AP):
        classes["frog_leg"] = view == View.FROG_LEG
    if Maturity.MATURE not in accepts.maturity or len(accepts.maturity) == 1:
        classes["immature"] = Maturity.MATURE not in accepts.maturity
    return classes


def _derive_keypoints(labels: Keypoints) -> Keypoints:
    """Return the detector's keypoints that follow from one side's `labels`."""
    keypoints = {name: labels[name] for name in HIP_KEYPOINTS if name in labels}
    if "acetabulum_lateral" in labels:
        keypoints["sourcil_lateral"] = labels["acetabulum_lateral"]
    if metaphysis := [labels[name] for name in METAPHYSIS_KEYPOINTS if name in labels]:
        keypoints["metaphysis"] = np.mean(metaphysis, axis=0)
    for joint in ("knee", "ankle"):
        if labels.keys() >= set(CENTRE_KEYPOINTS[joint]):
            keypoints[joint] = compute_joint_centre(joint, labels)
    return keypoints
