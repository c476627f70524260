"""The keypoints and flags that follow from a reader's corrections."""

import numpy as np

from orthoserve.analyses.hip_ultrasound import masks
from orthoserve.analyses.hip_ultrasound.roi import BASELINE, HEAD, KEYPOINTS
from orthoserve.annotation import Annotation
from orthoserve.result import Side

PLANE_FLAG_KEYPOINTS = {"no_lower_limb": "ilium_lower_limb", "no_labrum": "labrum"}
"""A reader who places the keypoint has seen the part."""


def propagate_corrections(annotation: Annotation, aspect: float) -> None:
    side = next(iter(annotation.sides), None)

    def is_placed(name: str) -> bool:
        keypoint = annotation.get_keypoint(name, side)
        return keypoint is not None and keypoint.source == "reader"

    contour = annotation.get_contour("femoral_head", side)
    is_redrawn = contour is not None and contour.source == "reader"
    if is_redrawn and not any(map(is_placed, KEYPOINTS[HEAD])):
        _derive_head_from_contour(annotation, side, aspect)
    if all(map(is_placed, KEYPOINTS[HEAD])):
        # Their coverage now decides it.
        annotation.remove_flag("decentred", side)
    for flag_name, name in PLANE_FLAG_KEYPOINTS.items():
        if is_placed(name) and any(flag.name == flag_name for flag in annotation.flags):
            annotation.remove_flag(flag_name, side)
            annotation.estimates.pop(("standard_plane", side), None)


def _derive_head_from_contour(annotation: Annotation, side: Side | None, aspect: float) -> None:
    contour, pitch = annotation.get_contour("femoral_head", side), np.array([1, aspect])
    positions = {k.name: pitch * (k.x, k.y) for k in [*annotation.withheld, *annotation.keypoints]}
    if contour is None or not positions.keys() >= {*KEYPOINTS[BASELINE], *KEYPOINTS[HEAD]}:
        return
    baseline = np.array([positions[name] for name in KEYPOINTS[BASELINE]])
    extremes = masks.find_head_extremes(np.array(contour.points) * pitch, baseline)
    if (extremes[1] - extremes[0]) @ (positions["head_medial"] - positions["head_lateral"]) < 0:
        # The screen is mirrored.
        extremes = extremes[::-1]
    for name, (x, y) in zip(KEYPOINTS[HEAD], extremes / pitch, strict=True):
        annotation.correct_keypoint(name, side, float(x), float(y))
