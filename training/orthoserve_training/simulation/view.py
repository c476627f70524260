"""One projection of a body, before exposure, with its exact labels."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

BONE_STEPS_PER_MM = 200
BODY_DOWNSAMPLING = 4


@dataclass(frozen=True)
class View:
    bone: np.ndarray
    """Equivalent thickness of dense bone, in 1 / BONE_STEPS_PER_MM millimetres."""
    body: np.ndarray
    """Soft tissue in millimetres, BODY_SHRINK times coarser."""
    pixel_mm: float
    points: dict[str, np.ndarray]
    """By name: the patient's right and left point as rows. NaN where there is none."""
    facts: dict[str, list[float]]
    """What was simulated: one value, or the right and the left one."""

    def save(self, path: Path) -> None:
        """Write the two images beside `path`, and then the labels to `path`."""
        np.save(path.with_suffix(".bone.npy"), self.bone)
        np.save(path.with_suffix(".body.npy"), self.body)
        points = {name: pair.tolist() for name, pair in self.points.items()}
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps([self.pixel_mm, points, self.facts]))
        partial.replace(path)

    @classmethod
    def load(cls, path: Path) -> View:
        pixel_mm, points, facts = json.loads(path.read_text())
        bone, body = (
            np.asarray(np.load(path.with_suffix(f".{image}.npy"), mmap_mode="r"))
            for image in ("bone", "body")
        )
        return cls(bone, body, pixel_mm, {name: np.array(p) for name, p in points.items()}, facts)


def quantise_bone(millimetres: np.ndarray) -> np.ndarray:
    return np.clip(millimetres * BONE_STEPS_PER_MM, 0, 65535).astype(np.uint16)
