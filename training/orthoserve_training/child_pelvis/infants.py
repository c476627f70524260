"""The two public sets of infants, MTDDH and AV-DDH, as labelled hips."""

import json
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from orthoserve.analyses.child_pelvis.scheme import EPIPHYSIS
from orthoserve.analyses.child_roi import HipAnchors, compute_hip_axes
from orthoserve.annotation import Key
from orthoserve.imaging.image import GreyImage
from orthoserve.result import SIDES
from orthoserve_training.child_pelvis.labelled_hips import (
    PHYSIS_ALIASES,
    ROOF_KEYPOINTS,
    LabelledHip,
    label_infant,
)
from orthoserve_training.child_pelvis.polygons import (
    find_polygon,
    label_epiphysis,
    label_femur_shaft,
)
from orthoserve_training.child_pelvis.real_children import compute_axes_from_rims
from orthoserve_training.hospital.formats import read_manifest
from orthoserve_training.manifest import Record, Split, select_split
from orthoserve_training.public_images import LABELS
from orthoserve_training.sampling import UNKNOWN, threshold_label

MTDDH, AV_DDH = "mtddh", "av-ddh"
MODEL_LABELS_FILE = LABELS / "child_infant_points.json"
"""By image name and side: the keypoints that the clinicians did not place."""
SET_2_ROOF_WEIGHT, AV_DDH_ROOF_WEIGHT = 0.15, 0.5
"""Against label set 1 of MTDDH, which defines the landmarks."""


@cache
def _read_records(directory: Path) -> list[Record]:
    return read_manifest(directory, "child-pelvis").records


def read_infants(data: Path, name: str, split: Split, label_set: int | None = None) -> list[Record]:
    """Return the records of the set `name` in `split`; for MTDDH, optionally of one `label_set`."""
    records = select_split(_read_records(data / "infants" / name), split)
    return [record for record in records if label_set in (None, record.metadata.get("label_set"))]


def is_frog_leg(record: Record) -> bool:
    return record.metadata.get("view") == "frog_leg"


def derive_labels(record: Record) -> Record:
    """Return `record` with the epiphysis keypoints of its `epiphysis` outlines, for migration."""
    hips = [record.get_keypoints(side) for side in SIDES]
    derived: dict[Key, np.ndarray] = {}
    if not all({*ROOF_KEYPOINTS, "h_point"} <= hip.keys() for hip in hips):
        return record
    across = hips[1]["triradiate"] - hips[0]["triradiate"]
    for image_side, (side, hip) in enumerate(zip(SIDES, hips, strict=True)):
        roof_length = float(np.linalg.norm(hip["acetabulum_lateral"] - hip["triradiate"]))
        polygon = find_polygon(record.polygons.get("epiphysis", []), hip["h_point"], roof_length)
        if polygon is not None:
            axes = compute_hip_axes(np.array([-across[1], across[0]]), image_side)
            labels = label_epiphysis(polygon, axes)
            derived |= {(name, side): labels[name] for name in EPIPHYSIS}
    return replace(record, keypoints={**derived, **record.keypoints})


@cache
def _read_model_labels() -> dict[str, dict[str, dict[str, list[float]]]]:
    return json.loads(MODEL_LABELS_FILE.read_text())


@dataclass
class Infant:
    """A record with its model-labelled keypoints. The image is decoded on first use."""

    record: Record

    @cached_property
    def image(self) -> GreyImage:
        return self.record.read_image()

    @cached_property
    def keypoints(self) -> list[dict[str, np.ndarray]]:
        """The image's left and right hip. The clinicians' keypoints replace the model's."""
        model_labels = _read_model_labels().get(self.record.path.name, {})
        return [
            {name: np.array(point) for name, point in model_labels.get(side, {}).items()}
            | self.record.get_keypoints(side)
            for side in SIDES
        ]

    def has_labels(self, image_side: int) -> bool:
        return {*ROOF_KEYPOINTS, "h_point"} <= self.keypoints[image_side].keys()

    def compute_axes(self, image_side: int) -> np.ndarray:
        rims = [hip.get("acetabulum_lateral", np.full(2, UNKNOWN)) for hip in self.keypoints]
        return compute_axes_from_rims(np.array(rims), image_side)

    def compute_anchors(self, image_side: int) -> HipAnchors:
        keypoints = self.keypoints[image_side]
        triradiate, rim = (keypoints[name] for name in ROOF_KEYPOINTS)
        return HipAnchors.from_h_point(
            triradiate, rim, keypoints["h_point"], self.compute_axes(image_side)
        )

    def _compute_dysplasia(self, image_side: int) -> tuple[bool, float]:
        """Return whether the roof is steep, and the H-point's offset past Perkins' line."""
        keypoints, axes = self.keypoints[image_side], self.compute_axes(image_side)
        rim = keypoints["acetabulum_lateral"]
        width, drop = axes @ (rim - keypoints["triradiate"])
        is_steep = np.degrees(np.arctan2(-drop, width)) > 30
        return bool(is_steep), float(axes[0] @ (keypoints["h_point"] - rim) / width)

    def is_abnormal(self, image_side: int) -> bool:
        is_steep, offset = self._compute_dysplasia(image_side)
        return is_steep or offset > 0

    def compute_sampling_weight(self, image_side: int) -> float:
        """Return how often to draw a hip: more if it is steep, displaced or in frog-leg view."""
        is_steep, offset = self._compute_dysplasia(image_side)
        return 1 + is_steep + (offset > 0) / 2 + (offset > 0.3) + is_frog_leg(self.record)

    @cached_property
    def hips(self) -> dict[int, LabelledHip]:
        return {side: self._build_hip(side) for side in (0, 1) if self.has_labels(side)}

    def _build_hip(self, image_side: int) -> LabelledHip:
        record, keypoints = self.record, dict(self.keypoints[image_side])
        anchors, axes = self.compute_anchors(image_side), self.compute_axes(image_side)
        keypoints |= {
            alias: keypoints[name] for alias, name in PHYSIS_ALIASES.items() if name in keypoints
        }
        classes = {"immature": 1.0}
        label_set = record.metadata.get("label_set")
        if label_set is None:
            years = record.options.get("age_months", UNKNOWN) / 12
            classes |= {"infant": label_infant(years), "round": 0}
            roof_weight = AV_DDH_ROOF_WEIGHT
        else:
            classes["frog_leg"] = float(is_frog_leg(record))
            roof_weight = 1.0 if label_set == 1 else SET_2_ROOF_WEIGHT
        if "femur" in record.polygons and not is_frog_leg(record):
            classes |= self._add_contour(keypoints, anchors, axes)
        return LabelledHip(
            self.image, anchors.compute_roi(axes), keypoints, classes, roof_weight, not label_set
        )

    def _add_contour(
        self, keypoints: dict[str, np.ndarray], anchors: HipAnchors, axes: np.ndarray
    ) -> dict[str, float]:
        """Add the outlines' points to `keypoints`, and return the classes that they imply."""
        polygons, radius, h_point = self.record.polygons, anchors.radius, keypoints["h_point"]
        femur = find_polygon(polygons["femur"], h_point, radius)
        if femur is not None and "metaphysis_medial" in keypoints:
            keypoints |= label_femur_shaft(femur, keypoints, radius, axes)
        epiphysis = find_polygon(polygons.get("epiphysis", []), h_point, 1.5 * radius)
        if epiphysis is None:
            return {"ossified": 0, "infant": 1, "round": 0}
        keypoints |= label_epiphysis(epiphysis, axes)
        # MTDDH gives no ages, so the nucleus's width in head radii stands for maturity.
        width = float(np.ptp(epiphysis @ axes[0])) / radius
        return {
            "ossified": 1,
            "infant": threshold_label(-width, no=-1.3, yes=-0.95),
            "round": 0 if width < 1.45 else UNKNOWN,
        }
