"""The ROIs and output names of the route's networks. Training cuts its samples with these."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from orthoserve.imaging.crop import Crop

HIP_SHAPE, FEMUR_SHAPE, IMPLANT_SHAPE = (160, 160), (96, 64), (96, 96)
SOCKET = ("teardrop", "sourcil_lateral", "sourcil_medial")
HEAD_CENTRE = "femoral_head_centre"
HEAD_CIRCLE = ("femoral_head_medial", "femoral_head_superior", "femoral_head_lateral")
HEAD_AND_NECK = (HEAD_CENTRE, "head_neck_junction", *HEAD_CIRCLE, "femoral_neck_centre")
CUP_RIM = ("cup_rim_lateral", "cup_rim_medial", "cup_rim_inferior")
SHAFT = ("shaft_proximal", "shaft_distal")
PELVIS_EXTREMES = ("ischial_tuberosity", "iliac_crest")

HIP_KEYPOINTS = (
    *(SOCKET[0], HEAD_CENTRE, *SOCKET[1:]),
    *("head_neck_junction", *reversed(HEAD_CIRCLE), "femoral_neck_centre"),
)
"""In the order of the network's outputs. It is fixed, since a bare checkpoint names none."""
HIP_FLAGS = ("hip", "implant", "misshapen", "spoilt")
IMPLANT_KEYPOINTS = (HEAD_CENTRE, *CUP_RIM)
IMPLANT_FLAGS = ("replaced", "cup")
"""`implant` is any metal in the head: `replaced` is a prosthesis, and `cup` one with a cup."""
FEMUR_KEYPOINTS = ("lesser_trochanter", *SHAFT)
KEYPOINTS = (*SOCKET, *HEAD_AND_NECK, *FEMUR_KEYPOINTS, *PELVIS_EXTREMES, *CUP_RIM)
PAPER_KEYPOINTS = (
    "teardrop",
    HEAD_CENTRE,
    "sourcil_lateral",
    "sourcil_medial",
    "head_neck_junction",
    *PELVIS_EXTREMES,
)
"""The seven a side that the paper's Keypoint R-CNN places, in its order."""
RIM_DISTANCE_MM = 200
"""Of a typical adult. The lengths of the ROIs are given at this scale."""


class HipFrame(NamedTuple):
    """The directions and the scale in which one hip is shown to the networks, as a left hip."""

    axes: np.ndarray
    """The lateral and the inferior unit vector on the image, as rows."""
    rim_distance: float
    """Between the two lateral sourcils, in pixels; estimated for a single hip."""

    def create_crop(self, centre: np.ndarray, height: float, shape: tuple[int, int]) -> Crop:
        right, down = self.axes * height / shape[0]
        return Crop(centre, right, down, shape)


def get_pelvis_frame(pairs: Mapping[str, np.ndarray], index: int) -> HipFrame:
    """Return the frame of the hip at `index` (0 on the upright image's left) of a whole pelvis."""
    across = pairs["teardrop"][1] - pairs["teardrop"][0]
    across = across / np.linalg.norm(across)
    axes = np.array([across if index else -across, [-across[1], across[0]]])
    return HipFrame(axes, float(np.linalg.norm(np.subtract(*pairs["sourcil_lateral"]))))


def get_hip_roi(frame: HipFrame, keypoints: Mapping[str, np.ndarray]) -> Crop:
    """Return the ROI of the head and the socket, widened where the head has left the socket."""
    mm = frame.rim_distance / RIM_DISTANCE_MM
    head = frame.axes @ keypoints[HEAD_CENTRE]
    socket = [frame.axes @ keypoints[name] for name in SOCKET[:2] if name in keypoints]
    extent = np.array([head - 26 * mm, head + 26 * mm, *socket])
    low, high = extent.min(axis=0), extent.max(axis=0)
    height = max(94 * mm, 1.3 * max(high - low))
    return frame.create_crop((low + high) / 2 @ frame.axes, height, HIP_SHAPE)


def get_femur_roi(frame: HipFrame, head_centre: np.ndarray) -> Crop:
    """Return the ROI from the head's centre to about 135 mm down the shaft."""
    mm = frame.rim_distance / RIM_DISTANCE_MM
    return frame.create_crop(head_centre + [30 * mm, 66 * mm] @ frame.axes, 140 * mm, FEMUR_SHAPE)


def get_implant_roi(frame: HipFrame, head_centre: np.ndarray) -> Crop:
    """Return the ROI of a cup, its head and the stem's neck."""
    return frame.create_crop(head_centre, 88 * frame.rim_distance / RIM_DISTANCE_MM, IMPLANT_SHAPE)
