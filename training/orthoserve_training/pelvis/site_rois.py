"""The ROIs that the service would cut around a site's labels."""

from collections.abc import Iterator

import numpy as np

from orthoserve.analyses.pelvic_axes import find_image_axes
from orthoserve.analyses.pelvis_xray import roi
from orthoserve.analyses.pelvis_xray.scale import estimate_columns_per_mm
from orthoserve.analyses.points import Points
from orthoserve.result import SIDES, Keypoint, Marks
from orthoserve_training.manifest import LabelledRoi, Record

Keypoints = dict[str, np.ndarray]


def _iterate_hips(record: Record) -> Iterator[tuple[roi.HipFrame, Keypoints]]:
    """Yield each hip that has a head centre and enough other keypoints to give its size."""
    marks = [
        Keypoint(name=n, side=side, x=x, y=y) for (n, side), (x, y) in record.keypoints.items()
    ]
    points = Points(Marks(keypoints=marks))
    if not (columns_per_mm := estimate_columns_per_mm(points)):
        return
    rim_distance = columns_per_mm * roi.RIM_DISTANCE_MM
    if points.has_keypoint("sourcil_lateral", *SIDES):
        right, left = (points.get_keypoint("sourcil_lateral", side) for side in SIDES)
        rim_distance = abs(left - right)
    for side in SIDES:
        if roi.HEAD_CENTRE in (keypoints := record.get_keypoints(side)):
            lateral, superior = find_image_axes(points, side)
            axes = np.array([[lateral.real, lateral.imag], [-superior.real, -superior.imag]])
            yield roi.HipFrame(axes, rim_distance), keypoints


def get_hip_rois(record: Record) -> list[LabelledRoi]:
    rois = []
    for frame, keypoints in _iterate_hips(record):
        classes = {"hip": 1.0}
        if keypoints.keys() & roi.CUP_RIM:
            classes["implant"] = 1
        elif keypoints.keys() >= {"sourcil_lateral", "sourcil_medial"}:
            classes["misshapen"] = 0
        rois.append(LabelledRoi(roi.get_hip_roi(frame, keypoints), keypoints, classes))
    return rois


def get_femur_rois(record: Record) -> list[LabelledRoi]:
    return [
        LabelledRoi(roi.get_femur_roi(frame, keypoints[roi.HEAD_CENTRE]), keypoints)
        for frame, keypoints in _iterate_hips(record)
        if keypoints.keys() & roi.FEMUR_KEYPOINTS
    ]


def get_implant_rois(record: Record) -> list[LabelledRoi]:
    classes = dict.fromkeys(roi.IMPLANT_FLAGS, 1.0)
    return [
        LabelledRoi(roi.get_implant_roi(frame, keypoints[roi.HEAD_CENTRE]), keypoints, classes)
        for frame, keypoints in _iterate_hips(record)
        if keypoints.keys() & roi.CUP_RIM
    ]
