"""The public radiographs, with the project's model-labelled categories and keypoints."""

import csv
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from orthoserve.imaging.image import GreyImage

LABELS = Path(__file__).with_name("labels")
POINTS_FILE = LABELS / "pelvis_points.json"


@dataclass
class PublicImage:
    name: str
    path: Path
    category: str
    """`adult`, `child`, `frog_leg`, `one_hip`, `several`, `other`, or else `unclear`."""
    hips: tuple[str, str]
    """On the upright image's left and right: `implant`, `misshapen` or nothing."""
    quarter_turns: int
    points: dict[str, np.ndarray]

    @cached_property
    def pixels(self) -> np.ndarray:
        """Upright, which is how `points` are given."""
        stored = np.asarray(cv2.imread(str(self.path), cv2.IMREAD_GRAYSCALE))
        return np.ascontiguousarray(np.rot90(stored, self.quarter_turns))

    @cached_property
    def image(self) -> GreyImage:
        return GreyImage(self.pixels)


def read_public_images(data: Path, split: str) -> list[PublicImage]:
    points = json.loads(POINTS_FILE.read_text()) if POINTS_FILE.exists() else {}
    with (LABELS / "films.csv").open(newline="") as table:
        return [
            PublicImage(
                row["file"],
                data / "films" / row["file"],
                row["shows"],
                (row["right_hip"], row["left_hip"]),
                int(row["turns"]),
                {name: np.array(p, float) for name, p in points.get(row["file"], {}).items()},
            )
            for row in csv.DictReader(table)
            if row["split"] == split
        ]
