"""Every prepared bone of one split."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from orthoserve_training.anatomy.femur import (
    Femur,
    compute_femur_frame,
    extend_shaft,
    prepare_femur,
)
from orthoserve_training.anatomy.pelvis import Pelvis, prepare_pelvis
from orthoserve_training.anatomy.shank import Shank, prepare_shank
from orthoserve_training.anatomy.sources import Subject, get_split, list_subject_readers
from orthoserve_training.anatomy.tibias import list_tibia_paths
from orthoserve_training.parallel import map_in_processes

MIN_PLATEAU_WIDTH_MM = 50
MIN_WHOLE_FEMUR_MM, MIN_PROXIMAL_FEMUR_MM = 280, 140


@dataclass
class Library:
    pelvises: list[Pelvis] = field(default_factory=list)
    femora: list[Femur] = field(default_factory=list)
    proximal_femora: list[Femur] = field(default_factory=list)
    """Scanned without a knee, so only for images that end above it."""
    shanks: list[Shank] = field(default_factory=list)
    tibia_paths: list[Path] = field(default_factory=list)
    """Tibias without a leg, which the renderer of legs prepares on first use."""

    def add_subject(self, subject: Subject) -> None:
        if "pelvis" in subject.bones:
            self.pelvises.append(prepare_pelvis(subject))
        for side in ("_l", "_r"):
            leg = {
                name.removesuffix(side): mesh if side == "_l" else mesh.mirror_x()
                for name, mesh in subject.bones.items()
                if name.endswith(side)
            }
            # A second scan of one person, or a leg with no pelvis, adds its shanks alone.
            if "femur" in leg and "pelvis" in subject.bones:
                length = np.ptp(leg["femur"].vertices[:, 1])
                if length > MIN_WHOLE_FEMUR_MM:
                    self.femora.append(prepare_femur(subject.name, leg["femur"]))
                elif length > MIN_PROXIMAL_FEMUR_MM:
                    femur = prepare_femur(subject.name, extend_shaft(leg["femur"]), False)
                    self.proximal_femora.append(femur)
            if "tibia" in leg:
                shank = prepare_shank(subject.name, leg, compute_femur_frame(leg["femur"])[1][0])
                # One public tibia has no plateau to speak of.
                if shank.width > MIN_PLATEAU_WIDTH_MM:
                    self.shanks.append(shank)


def _prepare_subject(read_subject: Callable[[], Subject]) -> Library:
    library = Library()
    library.add_subject(read_subject())
    return library


def load_library(data: Path, split: str, worker_count: int = 0) -> Library:
    """Read and prepare the skeletons of `split` under `data`, in `worker_count` processes."""
    readers = [
        read for name, read in list_subject_readers(data).items() if get_split(name) == split
    ]
    library = Library(tibia_paths=list_tibia_paths(data, split))
    for prepared in map_in_processes(_prepare_subject, readers, worker_count):
        library.pelvises += prepared.pelvises
        library.femora += prepared.femora
        library.proximal_femora += prepared.proximal_femora
        library.shanks += prepared.shanks
    if not library.femora:
        raise FileNotFoundError(f"No {split} skeletons under {data / 'bones'}.")
    return library
