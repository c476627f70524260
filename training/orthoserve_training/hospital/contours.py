"""Reconciles keypoints and contours of one structure. A keypoint overrides its contour."""

from dataclasses import replace

import numpy as np

from orthoserve.analyses.hip_ultrasound import roi as ultrasound
from orthoserve.analyses.hip_ultrasound.masks import derive_graf_keypoints, find_head_extremes
from orthoserve.analyses.perthes import scheme
from orthoserve.errors import SetupError
from orthoserve.imaging.crop import Crop
from orthoserve.result import SIDES, Side
from orthoserve_training.manifest import Record
from orthoserve_training.statistics import rasterise_contour

ILIUM, HEAD = ("ilium", None), ("femoral_head", None)


def complete_labels(record: Record, aspect: float) -> Record:
    record = replace(
        record,
        keypoints=dict(record.keypoints),
        contours=dict(record.contours),
        confirmed=set(record.confirmed),
    )
    for side in SIDES:
        _complete_femur(record, side)
    if ILIUM in record.contours and HEAD in record.contours:
        _complete_sonogram(record, np.array([1, aspect]))
    return record


def _complete_femur(record: Record, side: Side) -> None:
    """The contour may be given vertex by vertex, and some vertices are keypoints."""
    key = ("proximal_femur", side)
    vertices = [
        record.keypoints.pop((name, side))
        for name in scheme.POINTS
        if (name, side) in record.keypoints
    ]
    if vertices:
        record.contours[key] = np.array(vertices)
    if key not in record.contours:
        return
    contour = record.contours[key] = record.contours[key].astype(float)
    if len(contour) != len(scheme.POINTS):
        raise SetupError(
            f"{record.path}: the {side} femur has {len(contour)} points, not {len(scheme.POINTS)}."
        )
    for name, index in scheme.ANCHORS.items():
        if (name, side) in record.keypoints:
            contour[index] = record.keypoints[name, side]
        elif key not in record.confirmed:
            record.keypoints[name, side] = contour[index].copy()


def _complete_sonogram(record: Record, pitch: np.ndarray) -> None:
    """Derive Graf's keypoints from the contours, and fit the head to its extremes."""
    contours = {name: line * pitch for (name, _), line in record.contours.items()}
    crop = _find_upright_crop(contours["ilium"], contours["femoral_head"])
    if ILIUM not in record.confirmed:
        masks = {
            name: rasterise_contour(
                crop.map_from_image(contours[name]) if name in contours else [], crop.shape
            )
            for name in ultrasound.CONTOURS
        }
        derived = crop.map_to_image(derive_graf_keypoints(masks)) / pitch
        for name, point in zip(ultrasound.KEYPOINTS, derived, strict=True):
            if np.isfinite(point).all():
                record.keypoints.setdefault((name, None), point)
    ends = [
        (n, None) for n in ("baseline_cranial", "baseline_caudal", "head_lateral", "head_medial")
    ]
    if all(end in record.keypoints for end in ends):
        baseline, extremes = np.split(
            crop.map_from_image(np.array([record.keypoints[e] for e in ends]) * pitch), 2
        )
        head = crop.map_from_image(contours["femoral_head"])
        current_extremes = find_head_extremes(head, baseline)
        head[:, 1] += np.interp(
            head[:, 1], current_extremes[:, 1], (extremes - current_extremes)[:, 1]
        )
        record.contours[HEAD] = crop.map_to_image(head) / pitch


def _find_upright_crop(ilium: np.ndarray, head: np.ndarray) -> Crop:
    """Return the layout in which the ilium comes from the left and turns down."""
    centre, size = (head.min(axis=0) + head.max(axis=0)) / 2, np.ptp(head, axis=0).mean()
    farthest = ilium[np.linalg.norm(ilium - centre, axis=1).argmax()]
    shown = Crop.create_upright(centre, size / 120, (400, 400))

    def score_layout(crop: Crop) -> float:
        bone, start = crop.map_from_image(ilium), crop.map_from_image(farthest)
        if start[0] - 200 > -abs(start[1] - 200):
            return -np.inf
        tip, corner = bone[np.linalg.norm(bone - start, axis=1).argmax()] - start, bone - start
        return float((corner @ [tip[1], -tip[0]]).max() + (corner @ [tip[1], -tip[0]]).min())

    return max((ultrasound.apply_layout(shown, layout) for layout in range(8)), key=score_layout)
