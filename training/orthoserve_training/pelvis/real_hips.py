"""The model-labelled hips of the public training and validation images."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from orthoserve.analyses.pelvis_xray.roi import HipFrame
from orthoserve_training.public_images import LABELS, PublicImage, read_public_images

HIPS_FILE = LABELS / "pelvis_hips.json"
HipState = Literal["native", "misshapen", "fixation", "total"]


@dataclass
class RealHip:
    source: PublicImage
    state: HipState
    frame: HipFrame
    keypoints: dict[str, np.ndarray]
    """On the upright image. The shaft's axis is known as far as `shaft_distal`."""


def read_real_hips(data: Path, split: str) -> list[RealHip]:
    images = {image.name: image for image in read_public_images(data, split)}
    return [
        RealHip(
            images[row["file"]],
            row["state"],
            HipFrame(np.array(row["axes"]), row["rim_distance"]),
            {name: np.array(point) for name, point in row["keypoints"].items()},
        )
        for row in json.loads(HIPS_FILE.read_text())
        if row["file"] in images
    ]


def write_real_hips(hips: list[RealHip]) -> None:
    rows = (
        {
            "file": hip.source.name,
            "state": hip.state,
            "axes": hip.frame.axes.round(4).tolist(),
            "rim_distance": round(hip.frame.rim_distance, 1),
            "keypoints": {name: point.round(1).tolist() for name, point in hip.keypoints.items()},
        }
        for hip in hips
    )
    HIPS_FILE.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")
