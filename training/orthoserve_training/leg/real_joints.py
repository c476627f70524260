"""The model-labelled hips, knees and ankles of the public radiographs."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from orthoserve.analyses.long_leg import roi
from orthoserve.imaging.crop import Crop
from orthoserve_training.public_images import LABELS, PublicImage
from orthoserve_training.sampling import threshold_label

JOINTS_FILE = LABELS / "leg_joints.json"
DOWN = np.array([0, 1.0])
FEMUR_MM = 430
FEMUR_PER_RIM_DISTANCE = 2.1


class JointLabel(NamedTuple):
    """One joint of a real image or of the simulated view at a path. An unknown class is NaN."""

    source: PublicImage | Path
    joint: str
    crop: Crop
    keypoints: dict[str, np.ndarray]
    implant: float
    immature: float


def list_real_joints(images: list[PublicImage]) -> list[JointLabel]:
    """Return the hips of the labelled pelvises in `images`, and their knees and ankles."""
    labels = json.loads(JOINTS_FILE.read_text())
    hips = [hip for image in images if image.points for hip in _list_hips(image)]
    return hips + [
        _parse_label(image, label) for image in images for label in labels.get(image.name, [])
    ]


def _list_hips(image: PublicImage) -> list[JointLabel]:
    rims, heads = image.points["sourcil_lateral"], image.points["femoral_head_centre"]
    femur_length = FEMUR_PER_RIM_DISTANCE * float(np.linalg.norm(rims[1] - rims[0]))
    return [
        JointLabel(
            image,
            "hip",
            roi.build_joint_roi("hip", heads[side], DOWN, femur_length, bool(side)),
            {} if image.hips[side] else {"femoral_head_centre": heads[side]},
            float(image.hips[side] == "implant"),
            float(image.category == "child"),
        )
        for side in (0, 1)
        if np.isfinite([*heads[side], femur_length]).all()
    ]


def _parse_label(image: PublicImage, label: dict[str, Any]) -> JointLabel:
    joint = label["joint"]
    keypoints = {name: np.array(position) for name, position in label["points"].items()}
    centre = roi.compute_joint_centre(joint, keypoints)
    crop = roi.build_joint_roi(
        joint, centre, DOWN, label["femur_length"], label["lateral_on_right"]
    )
    immature = threshold_label(label["immaturity"], no=0.25, yes=0.5)
    return JointLabel(image, joint, crop, keypoints, implant=0, immature=immature)
