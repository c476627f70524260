"""The manifest: one record for each labelled image, whatever format its labels came in."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from orthoserve.annotation import Key
from orthoserve.dicom.image_file import ImageFile, read_image_file
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Limits, Options, parse_options
from orthoserve.result import Side

Split = Literal["train", "validation", "calibration", "test"]


@dataclass
class Record:
    """The labels of one image. Coordinates are stored pixels, with the first centred on (0, 0).

    Several readers' keypoints and values are averaged, and their classes go to the majority.
    """

    path: Path
    name: str = ""
    """The path relative to the data directory, or to the reviewed batch."""
    subject: str = ""
    split: Split | None = None
    keypoints: dict[Key, np.ndarray] = field(default_factory=dict)
    contours: dict[Key, np.ndarray] = field(default_factory=dict)
    values: dict[Key, float] = field(default_factory=dict)
    classes: dict[Key, str] = field(default_factory=dict)
    polygons: dict[str, list[np.ndarray]] = field(default_factory=dict)
    """COCO segmentations, by category name."""
    options: dict[str, Any] = field(default_factory=dict)
    """Fields of `Options`: the frame, scale, age, sex and sides that the labels assume."""
    metadata: dict[str, Any] = field(default_factory=dict)
    """The other fields of a COCO image, and `route`."""
    confirmed: set[Key] = field(default_factory=set)
    """The keypoints and contours that a model predicted and readers accepted unchanged."""
    locations: dict[Key, str] = field(default_factory=dict)
    """The file and line of each label, for messages."""
    readers: dict[str, Record] = field(default_factory=dict)
    """Each named reader's own labels, if there are several readers."""

    @property
    def has_labels(self) -> bool:
        return bool(self.keypoints or self.contours or self.values or self.classes or self.polygons)

    def get_keypoints(self, side: Side | None) -> dict[str, np.ndarray]:
        """Return the keypoints of `side` by name, with vertex i of a contour as `name_i`."""
        keypoints: dict[str, np.ndarray] = {}
        for (name, contour_side), contour in self.contours.items():
            if contour_side == side:
                keypoints |= {f"{name}_{i}": contour[i] for i in _list_visible_vertices(contour)}
        return keypoints | {key[0]: xy for key, xy in self.keypoints.items() if key[1] == side}

    def get_options(self) -> Options:
        """Return the options under which the labels are valid, without an overlay."""
        # Keypoints belong to one frame, so the route must not choose another.
        default_frame = {"frame": 0} if self.keypoints or self.contours else {}
        return parse_options(default_frame | self.options | {"overlay": "none"})

    def read_file(self, limits: Limits | None = None) -> ImageFile:
        return read_image_file(self.path.read_bytes(), self.get_options(), limits or Limits())

    def read_image(self) -> GreyImage:
        """Decode the labelled frame. The result is not cached."""
        return GreyImage.decode_frame(self.read_file(), self.options.get("frame") or 0)


class Manifest(NamedTuple):
    records: list[Record]
    notes: list[str]
    """Sentences on the files, rows and columns that were skipped."""


class LabelledRoi(NamedTuple):
    """One input of a network, cut around labels."""

    crop: Crop
    keypoints: Mapping[str, np.ndarray]
    """Image coordinates by the network's output name. Other names are ignored."""
    classes: Mapping[str, float] = {}
    """The targets that the labels imply for the network's class outputs."""
    polygons: Mapping[str, Sequence[np.ndarray]] = {}
    """By the name of a mask output: polygons in image coordinates, outside which it is 0."""


def select_split(records: Iterable[Record], split: Split) -> list[Record]:
    """Return the records of `split`.

    If no record names a calibration split, half of the validation subjects form it.
    """
    records = list(records)
    if split in ("train", "test") or any(record.split == "calibration" for record in records):
        return [record for record in records if record.split == split]
    held_out = [record for record in records if record.split == "validation"]
    subjects = shuffle_subjects(record.subject or record.name for record in held_out)
    selected = set(subjects[::2] if split == "calibration" else subjects[1::2])
    return [record for record in held_out if (record.subject or record.name) in selected]


def shuffle_subjects(subjects: Iterable[str]) -> list[str]:
    """Return the distinct `subjects` in a pseudorandom order that is the same on every run."""
    return sorted(
        set(subjects), key=lambda name: hashlib.sha256(name.encode(errors="replace")).digest()
    )


def _list_visible_vertices(contour: np.ndarray) -> np.ndarray:
    """Return vertex indices. Past the image's edge, a contour repeats its last visible vertex."""
    is_repeated = (np.diff(contour, axis=0) == 0).all(axis=1)
    return np.flatnonzero(~(np.append(is_repeated, False) | np.append(False, is_repeated)))
