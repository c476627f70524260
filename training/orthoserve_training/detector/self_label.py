"""Model labels for images that have none: AV-DDH's hips, and side markers."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from orthoserve.detection.markers import classify_candidates
from orthoserve.detection.orientation import orient_image
from orthoserve.detection.pelvis import get_keypoint_pairs
from orthoserve.detection.schema import HIP_KEYPOINTS, LETTERS
from orthoserve.pipeline import Engine
from orthoserve_training.detector import sources
from orthoserve_training.detector.evaluate import detect_pixels

MIN_MARKER_PROBABILITY = 0.95


def write_labels(engine: Engine, data: Path) -> None:
    """Add labels for the training and validation infants that lack them, and keep the others."""
    hips, markers = (
        json.loads(path.read_text()) for path in (sources.INFANT_LABELS, sources.MARKER_LABELS)
    )
    pack = engine.packs["survey"]
    for split in ("train", "validation"):
        for name, points, _ in sources.list_infants(data, split):
            if points and name in markers:
                continue
            detection = detect_pixels(engine, sources.read_grey_image(data / name).pixels)
            if not points and len(detection.hips) == 2:
                pairs = get_keypoint_pairs(detection.predict_pelvis(mirrored=True))
                hips[name] = {"points": {n: pairs[n].round(1).tolist() for n in HIP_KEYPOINTS}}
            oriented = orient_image(detection.image, pack)
            labels = [
                [letter, *np.round([*blob.centre, blob.radius / 0.6], 1).tolist()]
                for letter, blob in classify_candidates(oriented, pack, "marker")
                if letter in LETTERS and blob.probability > MIN_MARKER_PROBABILITY
            ]
            if labels:
                markers.setdefault(name, labels)
    _write_json_lines(sources.INFANT_LABELS, hips)
    _write_json_lines(sources.MARKER_LABELS, markers)


def _write_json_lines(path: Path, labels: dict[str, Any]) -> None:
    lines = [f"{json.dumps(name)}: {json.dumps(labels[name])}" for name in sorted(labels)]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
