"""Model-labels the keypoints that the real training images lack, with a pack's own network."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from orthoserve.analyses.child_hips import H_POINT, METAPHYSIS
from orthoserve.analyses.child_pelvis.scheme import ROOF
from orthoserve.analyses.perthes import scheme
from orthoserve.engine import measure_marks
from orthoserve.errors import Refusal
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES, Keypoint, Marks
from orthoserve.runtime.network import Network
from orthoserve_training.child_pelvis.infants import (
    AV_DDH,
    MODEL_LABELS_FILE,
    MTDDH,
    Infant,
    is_frog_leg,
    read_infants,
)
from orthoserve_training.child_pelvis.labelled_hips import build_real_child_hip
from orthoserve_training.child_pelvis.real_children import (
    CONTOURS_FILE,
    RealChild,
    compute_axes_from_rims,
    read_labelled_children,
)
from orthoserve_training.evaluation import analyse_record, map_in_threads
from orthoserve_training.manifest import Record
from orthoserve_training.public_images import read_public_images
from orthoserve_training.simulation.child_labels import compute_h_point, move_roof_labels

ROUTE = "child-pelvis"
AUGMENTATIONS = ((1, 0), (0.95, 3), (1.06, -3))
"""The scale and rotation of each forward pass."""
MAX_ERROR = 4
"""In the crop's pixels."""
MAX_INDEX_DIFFERENCE = 3
"""In degrees: the readers' acetabular index confirms keypoints that give one this close."""
HipLabels = dict[str, dict[str, np.ndarray]]


def write_labels(engine: Engine, data: Path) -> None:
    write_contours(engine, data)
    write_infant_keypoints(engine, data)


def _write_json_lines(path: Path, labels: dict[str, Any]) -> None:
    def encode(label: Any) -> str:
        text = json.dumps(label, default=lambda a: a.round(1).tolist(), separators=(",", ":"))
        return text.replace("NaN", "null")

    lines = [f"{json.dumps(name)}: {encode(label)}" for name, label in labels.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_contours(engine: Engine, data: Path) -> None:
    network = engine.packs[ROUTE].networks["femur"]
    contours = {
        child.public_image.name: np.array([_predict_contour(network, child, i) for i in (0, 1)])
        for child in read_labelled_children(read_public_images(data, "train"))
    }
    _write_json_lines(CONTOURS_FILE, {n: c for n, c in contours.items() if np.isfinite(c).any()})


def _predict_contour(network: Network, child: RealChild, image_side: int) -> np.ndarray:
    """Return the median contour of a few passes, with NaN where they are not confident."""
    count, image = len(scheme.POINTS), child.public_image.image
    if not child.has_anchors(image_side):
        return np.full((count, 2), np.nan)
    crop = build_real_child_hip(child, image_side).crop
    passes = network.predict(image, [crop.scale(s).rotate(angle) for s, angle in AUGMENTATIONS])
    points = np.median([prediction.points[:count] for prediction in passes], axis=0)
    is_visible = np.min([prediction.visible[:count] for prediction in passes], axis=0) > 0.6
    is_confident = passes[0].errors[:count] < MAX_ERROR * crop.pixel_size
    points[~(is_visible & is_confident & (image.compute_margin(points) > 2))] = np.nan
    if not child.ossified[image_side]:
        points[scheme.EPIPHYSIS] = np.nan
    return points


def write_infant_keypoints(engine: Engine, data: Path) -> None:
    """Label the metaphysis in MTDDH's set 2, and the hips of AV-DDH whose index is confirmed."""

    def label_record(record: Record) -> HipLabels:
        if record.keypoints:
            return _label_metaphyses(engine.packs[ROUTE].networks["femur"], Infant(record))
        return _label_confirmed_hips(engine, record)

    records = read_infants(data, MTDDH, "train", label_set=2) + read_infants(data, AV_DDH, "train")
    records = [record for record in records if not is_frog_leg(record)]
    labels = zip(records, map_in_threads(engine, label_record, records), strict=True)
    _write_json_lines(MODEL_LABELS_FILE, {r.path.name: hips for r, hips in labels if hips})


def _label_metaphyses(network: Network, infant: Infant) -> HipLabels:
    labels: HipLabels = {}
    for image_side, hip in infant.hips.items():
        [prediction] = network.predict(infant.image, [hip.crop])
        ends = {name: prediction.get_landmark(name) for name in METAPHYSIS}
        if all(end.error < MAX_ERROR * hip.crop.pixel_size for end in ends.values()):
            labels[SIDES[image_side]] = {name: end.point for name, end in ends.items()}
    return labels


def _label_confirmed_hips(engine: Engine, record: Record) -> HipLabels:
    """The readers' sides, like the labels', are those of a standard radiograph."""
    try:
        result = analyse_record(engine, ROUTE, record)
    except Refusal:
        return {}
    # Withheld keypoints count too, so that the network learns from real shields near a hip.
    hips = [
        {k.name: np.array([k.x, k.y]) for k in result.withheld + result.keypoints if k.side == side}
        for side in (SIDES[::-1] if result.image.sides_swapped else SIDES)
    ]
    if not all({*ROOF, *METAPHYSIS} <= hip.keys() for hip in hips):
        return {}
    rims = np.array([hip["acetabulum_lateral"] for hip in hips])
    for image_side, hip in enumerate(hips):
        # A network without an H-point was trained on the geometric landmarks alone.
        if H_POINT not in hip:
            axes = compute_axes_from_rims(rims, image_side)
            hip.update(zip(ROOF, move_roof_labels(hip[ROOF[0]], hip[ROOF[1]], axes), strict=True))
            hip[H_POINT] = compute_h_point(hip, record.options.get("age_months", 4) / 12, axes[1])
    labels = {
        side: {name: hip[name] for name in (*ROOF, H_POINT)}
        for side, hip in zip(SIDES, hips, strict=True)
    }
    keypoints = [
        Keypoint(name=name, side=side, x=x, y=y)
        for side, hip in labels.items()
        for name, (x, y) in hip.items()
    ]
    findings = measure_marks(ROUTE, Marks(keypoints=keypoints))
    return {
        side: labels[side]
        for side in SIDES
        if (index := findings.get("acetabular_index", side).value) is not None
        and abs(index - record.values.get(("acetabular_index", side), np.inf))
        <= MAX_INDEX_DIFFERENCE
    }
