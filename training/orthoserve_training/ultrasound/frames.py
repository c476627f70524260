"""The public frames, their model-labelled contours, and the three folds of their infants."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from orthoserve.result import Side
from orthoserve_training.public_images import LABELS
from orthoserve_training.ultrasound.contours import HipContours, sample_ellipse

FOLDS = (
    ("167854", "171551", "172536", "171553"),
    ("167855", "171555", "72628", "172534"),
    ("56568", "171556", "172533", "172535"),
)
"""Each holds one infant with reported angles, and one with transverse frames."""
SELF_LABELLED_INFANTS = ("171553", "172534", "172535")
"""Their labels are a trained network's output, so they are no truth to score it against."""


@dataclass(frozen=True, eq=False)
class Frame:
    """Upright, and real or simulated."""

    pixels: np.ndarray
    tissue_box: np.ndarray
    """Two corners of the part of the screen that shows tissue."""
    view: str
    """`coronal`, `transverse` or `other`."""
    contours: HipContours
    """In any other view than the coronal, they only position the ROI."""
    plane: tuple[float, ...] = (np.nan,) * 3
    name: str = ""
    infant: str = ""
    side: Side | None = None

    @property
    def fold(self) -> int:
        named = (index for index, infants in enumerate(FOLDS) if self.infant in infants)
        return next(named, int(self.infant.rpartition("_")[2]) % len(FOLDS))


@cache
def read_frames(data: Path) -> list[Frame]:
    """Return the labelled frames under `data`. The list is shared: do not change it."""
    frames = []
    for name, label in json.loads((LABELS / "ultrasound.json").read_text()).items():
        pixels = cv2.imread(str(data / "ultrasound" / name), cv2.IMREAD_GRAYSCALE)
        if pixels is None:
            raise FileNotFoundError(f"{data / 'ultrasound' / name} is missing.")
        x, y, radius, *_ = label["head"]
        contours = HipContours(
            np.array(label.get("wing", [[x - 3 * radius, y], [x - 1.5 * radius, y]])),
            np.array(label.get("roof", [[x - 1.1 * radius, y]])),
            sample_ellipse(*label["head"]),
            np.array(label.get("labrum") or (np.nan, np.nan)),
        )
        plane = tuple(np.array(label.get("plane", [None] * 3), float))
        tissue_box = np.reshape(label["scan"], (2, 2))
        frames.append(
            Frame(
                pixels,
                tissue_box,
                label["view"],
                contours,
                plane,
                name,
                label["infant"],
                label.get("side"),
            )
        )
    return frames
