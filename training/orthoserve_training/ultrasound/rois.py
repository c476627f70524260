"""The ROIs of a site's labelled frames."""

import numpy as np

from orthoserve.analyses.hip_ultrasound import roi
from orthoserve.analyses.hip_ultrasound.roi import KEYPOINTS, LAYOUTS, SHAPE
from orthoserve_training.manifest import LabelledRoi, Record

REQUIRED_KEYPOINTS = ("baseline_cranial", "baseline_caudal", "bony_rim", *KEYPOINTS[roi.HEAD])


def get_rois(record: Record) -> list[LabelledRoi]:
    """Return the joint's ROI, and the whole screen both upright and as it is stored."""
    keypoints = {name: point for (name, _), point in record.keypoints.items()}
    if not keypoints.keys() >= set(REQUIRED_KEYPOINTS):
        return []
    stored = record.read_image().get_full_crop(SHAPE)
    caudal = keypoints["baseline_caudal"] - keypoints["baseline_cranial"]
    deep = keypoints["head_medial"] - keypoints["head_lateral"]
    crops = [roi.undo_layout(stored, layout) for layout in range(len(LAYOUTS))]
    layout = int(np.argmax([crop.right @ caudal + crop.down @ deep for crop in crops]))
    points = np.array([keypoints.get(name, (np.nan, np.nan)) for name in KEYPOINTS])

    def get_classes(shown_layout: int) -> dict[str, float]:
        layouts = {name: float(index == shown_layout) for index, name in enumerate(LAYOUTS)}
        return layouts | {"coronal_hip": 1, "transverse": 0}

    joint = roi.build_joint_roi(crops[layout], points)
    rois = [LabelledRoi(crop, keypoints, get_classes(0)) for crop in (joint, crops[layout])]
    return [*rois, LabelledRoi(stored, {}, get_classes(layout))] if layout else rois
