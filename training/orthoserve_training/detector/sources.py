"""Simulated views and public radiographs in one form, with the labels that each has."""

import csv
import json
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from orthoserve.analyses.long_leg.roi import compute_joint_centre
from orthoserve.detection.schema import DETECTOR_KEYPOINTS, HIP_KEYPOINTS
from orthoserve.imaging.image import GreyImage
from orthoserve_training.public_images import LABELS, PublicImage
from orthoserve_training.sampling import UNKNOWN, threshold_label
from orthoserve_training.simulation.view import View

PELVIS_LABELS = LABELS / "survey.json"
INFANT_LABELS = LABELS / "detector_infants.json"
MARKER_LABELS = LABELS / "detector_markers.json"
SINGLE_HIP_VIEWS = LABELS / "detector_single_hips.csv"
RIM_DISTANCE_MM, FEMUR_MM = 200, 430
"""An adult's. Every image is given an adult's size, so that objects are drawn in proportion."""
UNKNOWN_PAIR = np.full((2, 2), UNKNOWN)
STRETCHED_SET = "jordan-infants"
"""Its images were resized to a square."""


class MarkerLabel(NamedTuple):
    letter: str
    x: float
    y: float
    height: float


@dataclass(frozen=True)
class LabelledImage:
    content: View | GreyImage
    points: dict[str, np.ndarray]
    """By name, the keypoints on the image's left and right."""
    pixel_mm: float
    classes: dict[str, float] = field(default_factory=dict)
    """Those that hold for any crop."""
    markers: list[MarkerLabel] | None = None
    """None if it may hold a marker that is not labelled."""
    implants: dict[str, list[float]] | None = None
    """By keypoint name, 1 for each side whose joint holds metal. None if unknown."""
    has_true_shape: bool = True

    @property
    def is_real(self) -> bool:
        return isinstance(self.content, GreyImage)

    @cached_property
    def image(self) -> GreyImage:
        return GreyImage(self.content.bone) if isinstance(self.content, View) else self.content

    @cached_property
    def keypoints(self) -> np.ndarray:
        """In the order of the detector's outputs."""
        return np.vstack([self.points.get(name, UNKNOWN_PAIR) for name in DETECTOR_KEYPOINTS])

    @property
    def rim_distance(self) -> float:
        return measure_rim_distance(self.points)


def measure_rim_distance(points: dict[str, np.ndarray]) -> float:
    return float(np.linalg.norm(np.subtract(*points.get("sourcil_lateral", UNKNOWN_PAIR))))


def label_age(immature: float, years: float | None) -> dict[str, float]:
    """Return the age classes, unknown where `years` is near a class's limit."""
    if immature == 0:
        return {"immature": 0, "under_five": 0, "infant": 0}
    if years is None:
        return {"immature": immature}
    return {
        "immature": immature,
        "under_five": threshold_label(-years, no=-5.2, yes=-3.8),
        "infant": threshold_label(-years, no=-2.4, yes=-1.6),
    }


def reduce_view(view: View, min_pixel_mm: float) -> View:
    """Return `view` reduced by a whole factor to about `min_pixel_mm`, to be sampled quickly."""
    factor = max(int(min_pixel_mm / view.pixel_mm), 1)
    bone, body = (
        cv2.resize(pixels, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
        for pixels in (view.bone, view.body)
    )
    points = {name: (pair + 0.5) / factor - 0.5 for name, pair in view.points.items()}
    return View(bone, body, view.pixel_mm * factor, points, view.facts)


@cache
def load_view(path: Path) -> LabelledImage:
    view = View.load(path)
    view = reduce_view(view, 2 if "tibial_spine" in view.points else 1)
    facts, points = view.facts, dict(view.points)
    if "tibial_spine" in points:
        points |= {joint: compute_joint_centre(joint, view.points) for joint in ("knee", "ankle")}
    years = facts.get("years", [None])[0]
    # Growth plates drawn on an adult's shape are no example of a child.
    immature = UNKNOWN if facts["immature"][0] and years is None else facts["immature"][0]
    lateral = threshold_label(abs(facts["pose"][1]), no=20, yes=28)
    frog_leg = UNKNOWN if lateral else facts["frog_leg"][0]
    classes = label_age(immature, years) | {"frog_leg": frog_leg, "lateral": lateral}
    implants = {"femoral_head_centre": facts["implant"], "knee": facts.get("knee_implant", [0, 0])}
    return LabelledImage(view, points, view.pixel_mm, classes, [], implants)


@cache
def read_marker_labels() -> dict[str, list[MarkerLabel]]:
    """Return the model-labelled markers, by the path of their image in the data directory."""
    labels = json.loads(MARKER_LABELS.read_text())
    return {name: [MarkerLabel(*row) for row in rows] for name, rows in labels.items()}


def read_single_hip_views() -> dict[str, str]:
    """Return the model-labelled view of each public image of one hip whose view is clear."""
    with SINGLE_HIP_VIEWS.open(newline="") as table:
        return {row["file"]: row["view"] for row in csv.DictReader(table)}


def read_grey_image(path: Path) -> GreyImage:
    return GreyImage(np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)))


def list_infants(data: Path, split: str) -> list[tuple[str, dict[str, np.ndarray], dict]]:
    """Return the path in `data`, keypoints and classes of both infant sets' images in `split`."""
    infants = []
    coco = json.loads((data / "infants/mtddh/annotations.json").read_text())
    keypoints = {a["image_id"]: a["keypoints"] for a in coco["annotations"] if "keypoints" in a}
    for image in coco["images"]:
        if image["split"] == split:
            labels = np.reshape(keypoints[image["id"]], (2, 4, 3))
            rim, _, epiphysis, h_point = np.where(
                labels[..., 2:] > 0, labels[..., :2], np.nan
            ).swapaxes(0, 1)
            # Before it ossifies, the head lies about this far above the metaphysis.
            above_h_point = h_point - [0, 0.05 * np.linalg.norm(rim[1] - rim[0])]
            head = np.where(np.isfinite(epiphysis), epiphysis, above_h_point)
            points = {"sourcil_lateral": rim, "femoral_head_centre": head}
            classes = {"immature": 1, "under_five": 1, "frog_leg": image["view"] == "frog_leg"}
            infants.append((f"infants/mtddh/{image['file_name']}", points, classes))
    predicted = json.loads(INFANT_LABELS.read_text())
    with (data / "infants/av-ddh/readers.csv").open(newline="") as table:
        for row in csv.DictReader(table):
            if row["split"] == split:
                name = f"infants/av-ddh/{row['file']}"
                label = {"points": {}, "frog_leg": UNKNOWN} | predicted.get(name, {})
                classes = label_age(1, float(row["age_months"]) / 12 if row["age_months"] else None)
                classes["frog_leg"] = threshold_label(label["frog_leg"], no=0.1, yes=0.97)
                infants.append((name, _parse_pairs(label["points"]), classes))
    return infants


def load_infants(data: Path, split: str) -> list[LabelledImage]:
    return [
        LabelledImage(
            read_grey_image(data / name),
            points,
            RIM_DISTANCE_MM / rim_distance,
            classes | {"lateral": 0},
            read_marker_labels().get(name),
        )
        for name, points, classes in list_infants(data, split)
        if np.isfinite(rim_distance := measure_rim_distance(points))
    ]


def load_pelvises(images: list[PublicImage]) -> list[LabelledImage]:
    """Return those of `images` that have model-labelled keypoints on both hips."""
    labels, pelvises = json.loads(PELVIS_LABELS.read_text()), []
    children = json.loads((LABELS / "child_points.json").read_text())
    for image in images:
        if image.category in ("one_hip", "several", "other"):
            continue
        label = labels.get(image.name, {"points": {}, "immaturity": UNKNOWN})
        points = _parse_pairs(label["points"])
        if image.category == "adult" and image.points:
            points |= {name: image.points[name] for name in HIP_KEYPOINTS}
        immature = {"adult": 0, "child": 1}.get(
            image.category, threshold_label(label["immaturity"], 0.03, 0.9)
        )
        classes = label_age(immature, children.get(image.name, {}).get("years"))
        if image.category != "unclear":
            classes |= {"frog_leg": image.category == "frog_leg", "lateral": 0}
        if np.isfinite(rim_distance := measure_rim_distance(points)):
            pelvises.append(
                replace(
                    load_unlabelled(image),
                    points=points,
                    pixel_mm=RIM_DISTANCE_MM / rim_distance,
                    classes=classes,
                    implants={"femoral_head_centre": [hip == "implant" for hip in image.hips]}
                    if image.category == "adult"
                    else None,
                    has_true_shape=not image.name.startswith(STRETCHED_SET),
                )
            )
    return pelvises


def load_single_hips(images: list[PublicImage]) -> list[LabelledImage]:
    labels, views, hips = json.loads(PELVIS_LABELS.read_text()), read_single_hip_views(), []
    for image in images:
        if view := views.get(image.name):
            label = labels.get(image.name, {"points": {}, "immaturity": UNKNOWN})
            classes = label_age(threshold_label(label["immaturity"], 0.3, 0.9), None)
            classes |= {"both_hips": 0, "one_hip": 1}
            classes |= {"frog_leg": 0, "lateral": 0} if view == "ap" else {view: 1}
            points = _parse_pairs(label["points"])
            hips.append(replace(load_unlabelled(image), points=points, classes=classes))
    return hips


def load_short_leg_images(images: list[PublicImage]) -> list[LabelledImage]:
    """Return real knees and ankles. No real long-leg image is licensed for training."""
    labels, joints = json.loads((LABELS / "leg_joints.json").read_text()), []
    for image in images:
        points: dict[str, np.ndarray] = {}
        for label in labels.get(image.name, []):
            pair = points.setdefault(label["joint"], UNKNOWN_PAIR.copy())
            named = {name: np.array(point) for name, point in label["points"].items()}
            pair[int(label["lateral_on_right"])] = compute_joint_centre(label["joint"], named)
        if points:
            pixel_mm = FEMUR_MM / labels[image.name][0]["femur_length"]
            joints.append(LabelledImage(image.image, points, pixel_mm))
    return joints


def load_unlabelled(image: PublicImage) -> LabelledImage:
    # FracAtlas's pelvises had their markers removed.
    markers: list[MarkerLabel] | None = [] if image.name.startswith("fracatlas/pelvis") else None
    markers = read_marker_labels().get(f"films/{image.name}", markers)
    pixel_mm = 2 * RIM_DISTANCE_MM / float(image.image.size.max())
    return LabelledImage(image.image, {}, pixel_mm, markers=markers)


def _parse_pairs(stored: dict[str, list]) -> dict[str, np.ndarray]:
    return {name: np.array(stored[name], float) for name in HIP_KEYPOINTS if name in stored}
