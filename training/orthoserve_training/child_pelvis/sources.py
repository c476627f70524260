"""The data that the children's network is trained on, and the ROIs of a site's own labels."""

from pathlib import Path

import numpy as np

from orthoserve.analyses.child_hips import H_POINT, METAPHYSIS
from orthoserve.analyses.child_roi import HipAnchors
from orthoserve.result import SIDES
from orthoserve_training.child_pelvis import labelled_hips
from orthoserve_training.child_pelvis.infants import AV_DDH, MTDDH, Infant, read_infants
from orthoserve_training.child_pelvis.labelled_hips import PHYSIS_ALIASES, ROOF_KEYPOINTS
from orthoserve_training.child_pelvis.real_children import (
    read_labelled_children,
)
from orthoserve_training.child_pelvis.samples import make_sample
from orthoserve_training.dataset import Sample, Source
from orthoserve_training.manifest import LabelledRoi, Record, Split
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import Recipe, Workspace
from orthoserve_training.simulation.view import View

IMAGE_AXES = np.array([[1.0, 0], [-1, 0], [0, 1], [0, -1]])


def _make_infant_sample(hip: tuple[Infant, int], rng: np.random.Generator) -> Sample:
    infant, image_side = hip
    return make_sample(infant.hips[image_side], rng)


def _build_infant_source(name: str, weight: float, records: list[Record]) -> Source:
    hips = [
        (infant, image_side)
        for infant in map(Infant, records)
        for image_side in (0, 1)
        if infant.has_labels(image_side)
    ]
    weights = [infant.compute_sampling_weight(image_side) for infant, image_side in hips]
    return Source(name, weight, hips, _make_infant_sample, weights)


def _make_simulated_samples(path: Path, rng: np.random.Generator) -> list[Sample]:
    view = View.load(path)
    return [make_sample(labelled_hips.build_simulated_hip(view, side), rng) for side in (0, 1)]


def get_sources(recipe: Recipe, workspace: Workspace, split: Split) -> list[Source]:
    """Return the training mixture or, for validation, MTDDH's label set 1 alone."""
    data = workspace.data
    set_1 = _build_infant_source("mtddh-1", 0.46, read_infants(data, MTDDH, split, label_set=1))
    if split != "train":
        return [set_1]
    images = read_public_images(data, split)
    return [
        set_1,
        _build_infant_source("mtddh-2", 0.1, read_infants(data, MTDDH, split, label_set=2)),
        _build_infant_source("av-ddh", 0.12, read_infants(data, AV_DDH, split)),
        # Each record gives two samples.
        Source(
            "simulated",
            0.1,
            sorted(recipe.render_views(workspace, split).glob("*.json")),
            _make_simulated_samples,
        ),
        Source(
            "children",
            0.07,
            [
                labelled_hips.build_real_child_hip(child, side)
                for child in read_labelled_children(images)
                for side in (0, 1)
                if child.has_anchors(side)
            ],
            make_sample,
        ),
        Source(
            "adults",
            0.015,
            [image for image in images if image.category == "adult" and image.points],
            lambda image, rng: make_sample(
                labelled_hips.build_adult_hip(image, int(rng.integers(2))), rng
            ),
        ),
        Source(
            "other anatomy",
            0.015,
            [image for image in images if image.category == "other"],
            lambda image, rng: make_sample(labelled_hips.build_negative_example(image, rng), rng),
        ),
    ]


def get_rois(record: Record) -> list[LabelledRoi]:
    """Return the ROI of each hip of a site's `record` that has its roof and its metaphysis."""
    hips = [record.get_keypoints(side) for side in SIDES]
    for keypoints in hips:
        for alias, name in PHYSIS_ALIASES.items():
            if alias in keypoints:
                keypoints.setdefault(name, keypoints[alias])
        if all(name in keypoints for name in METAPHYSIS):
            keypoints.setdefault(H_POINT, np.mean([keypoints[n] for n in METAPHYSIS], axis=0))
    rois = []
    for keypoints, other in zip(hips, hips[::-1], strict=True):
        if not {*ROOF_KEYPOINTS, H_POINT} <= keypoints.keys():
            continue
        triradiate, rim, h_point = (keypoints[name] for name in (*ROOF_KEYPOINTS, H_POINT))
        axes = _estimate_axes(triradiate, rim, h_point, other.get("triradiate"))
        if all(name in keypoints for name in METAPHYSIS):
            anchors = HipAnchors(*(keypoints[name] for name in HipAnchors._fields))
        else:
            anchors = HipAnchors.from_h_point(triradiate, rim, h_point, axes)
        rois.append(LabelledRoi(anchors.compute_roi(axes), keypoints, {"hip": 1, "mirrored": 0}))
    return rois


def _estimate_axes(
    triradiate: np.ndarray, rim: np.ndarray, h_point: np.ndarray, other: np.ndarray | None
) -> np.ndarray:
    """Return the lateral and inferior axes. `other` is the opposite `triradiate`, if labelled."""
    if other is None:
        lateral = max(IMAGE_AXES, key=lambda axis: axis @ (rim + h_point - 2 * triradiate))
    else:
        lateral = (triradiate - other) / np.linalg.norm(triradiate - other)
    normal = np.array([-lateral[1], lateral[0]])
    # The roof rises and the femur lies below it, unless it is dislocated past a steep roof.
    is_down = normal @ (h_point + 3 * triradiate - 4 * rim) > 0
    return np.array([lateral, normal if is_down else -normal])
