"""The joint network's ROIs and outputs. Training cuts its samples with these too."""

from typing import NamedTuple

import numpy as np

from orthoserve.detection.legs import JOINTS
from orthoserve.imaging.crop import Crop

JOINT_SHAPE = (160, 160)
KEYPOINTS_BY_JOINT = {
    "hip": ("femoral_head_centre", "greater_trochanter"),
    "knee": (
        "femoral_condyle_lateral",
        "femoral_condyle_medial",
        "femoral_notch",
        "tibial_plateau_lateral",
        "tibial_plateau_medial",
        "tibial_spine",
    ),
    "ankle": ("plafond_lateral", "plafond_medial"),
}
CENTRE_KEYPOINTS = KEYPOINTS_BY_JOINT | {"hip": ("femoral_head_centre",)}
"""A joint's centre is the mean of these."""
KEYPOINTS = tuple(name for names in KEYPOINTS_BY_JOINT.values() for name in names)
JOINT_FLAGS = (*JOINTS, "implant", "immature", "mirrored")

TIBIA_PER_FEMUR, TIBIA_PER_FEMUR_RANGE = 0.84, (0.7, 0.98)
ROI_SIZES = {"hip": 0.31, "knee": 0.25, "ankle": 0.19}
"""The side of each joint's crop, in femur lengths."""
ROI_OFFSETS = {"hip": np.array([20, 5]), "knee": np.zeros(2), "ankle": np.zeros(2)}
"""In crop pixels. The hip's crop includes the trochanter."""


class Limb(NamedTuple):
    joints: np.ndarray
    """Hip, knee and ankle as rows; NaN for one that is outside the image."""
    lateral_on_right: bool
    """On the upright image."""

    @property
    def femur_length(self) -> float:
        femur, tibia = np.linalg.norm(np.diff(self.joints, axis=0), axis=1)
        return float(np.nanmean([femur, tibia / TIBIA_PER_FEMUR]))

    @property
    def down(self) -> np.ndarray:
        detected = self.joints[np.isfinite(self.joints[:, 0])]
        return (detected[-1] - detected[0]) / np.linalg.norm(detected[-1] - detected[0])

    @property
    def has_human_proportions(self) -> bool:
        femur, tibia = np.linalg.norm(np.diff(self.joints, axis=0), axis=1)
        return bool(TIBIA_PER_FEMUR_RANGE[0] < tibia / femur < TIBIA_PER_FEMUR_RANGE[1])

    def estimate_position(self, joint: str) -> np.ndarray:
        """Return the detected position of `joint`, or else its position on a straight leg."""
        detected = self.joints[JOINTS.index(joint)]
        bone = self.femur_length * (-1 if joint == "hip" else TIBIA_PER_FEMUR)
        return detected if np.isfinite(detected[0]) else self.joints[1] + bone * self.down

    def build_roi(self, joint: str) -> Crop:
        return build_joint_roi(
            joint,
            self.estimate_position(joint),
            self.down,
            self.femur_length,
            self.lateral_on_right,
        )


def compute_joint_centre(joint: str, points: dict[str, np.ndarray]) -> np.ndarray:
    return np.mean([points[name] for name in CENTRE_KEYPOINTS[joint]], axis=0)


def build_joint_roi(
    joint: str, centre: np.ndarray, down: np.ndarray, femur_length: float, lateral_on_right: bool
) -> Crop:
    """Return the ROI of `joint` at a fixed anatomical scale, mirrored to show a left one."""
    lateral = np.array([down[1], -down[0]]) * (1 if lateral_on_right else -1)
    pixel_size = ROI_SIZES[joint] * femur_length / JOINT_SHAPE[0]
    return Crop(centre, lateral * pixel_size, down * pixel_size, JOINT_SHAPE).shift(
        ROI_OFFSETS[joint]
    )
