"""The ROIs of a site's labelled legs."""

import numpy as np

from orthoserve.analyses.long_leg.roi import CENTRE_KEYPOINTS, JOINTS, KEYPOINTS_BY_JOINT, Limb
from orthoserve.result import SIDES
from orthoserve_training.manifest import LabelledRoi, Record


def get_rois(record: Record) -> list[LabelledRoi]:
    """Return an ROI for each labelled joint of each leg that has a knee and one other joint."""
    return [roi for side in SIDES for roi in _get_leg_rois(record.get_keypoints(side))]


def _get_leg_rois(keypoints: dict[str, np.ndarray]) -> list[LabelledRoi]:
    centres = np.full((len(JOINTS), 2), np.nan)
    for index, joint in enumerate(JOINTS):
        if points := [keypoints[name] for name in CENTRE_KEYPOINTS[joint] if name in keypoints]:
            centres[index] = np.mean(points, axis=0)
    is_labelled = np.isfinite(centres[:, 0])
    widths = [
        point - keypoints[medial]
        for name, point in keypoints.items()
        if name.endswith("_lateral")
        and (medial := name.replace("_lateral", "_medial")) in keypoints
    ]
    if not widths or not is_labelled[JOINTS.index("knee")] or is_labelled.sum() < 2:
        return []
    down = Limb(centres, lateral_on_right=True).down
    limb = Limb(centres, lateral_on_right=bool(np.sum(widths, axis=0) @ [down[1], -down[0]] > 0))
    return [
        LabelledRoi(
            limb.build_roi(joint),
            {name: keypoints[name] for name in KEYPOINTS_BY_JOINT[joint] if name in keypoints},
            {name: float(name == joint) for name in JOINTS} | {"mirrored": 0},
        )
        for joint, has_labels in zip(JOINTS, is_labelled, strict=True)
        if has_labels
    ]
