"""Which patient each image belongs to, and which patients are held out."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from orthoserve.errors import SetupError
from orthoserve_training.hospital.names import SPLIT_ALIASES
from orthoserve_training.manifest import Record, Split, select_split, shuffle_subjects

HELD_OUT_FRACTION, VALIDATION_FRACTION = 0.25, 0.1
MIN_PATIENTS, MIN_VALIDATION_PATIENTS = 4, 3


class ImageIdentity(NamedTuple):
    """What identifies an image and its patient. An unknown identifier is empty."""

    label: str
    patient_id: str
    directory: str
    pixels_sha256: str
    """A lossless copy keeps it, whatever its name and its header."""
    file_sha256: str = ""
    thumbnail: np.ndarray | None = None
    """A unit vector that a lossy or resized copy nearly keeps."""

    @property
    def patient(self) -> str:
        """The label, else the PatientID, else the subdirectory, else the image itself."""
        return self.label or self.patient_id or self.directory or self.pixels_sha256


class Splits(NamedTuple):
    train: list[Record]
    validation: list[Record]
    """Selects the best weights."""
    calibration: list[Record]
    test: list[Record]
    """Empty unless the labels name one."""


def list_patient_directories(names: Sequence[str]) -> list[str]:
    """Return the part of each image's path that may name its patient.

    A directory that holds every image names no patient, nor does one that is named after a split.
    """
    parents = [
        [part for part in PurePosixPath(name).parent.parts if part.casefold() not in SPLIT_ALIASES]
        for name in names
    ]
    shared_depth = len(os.path.commonprefix(parents))
    return ["/".join(parts[shared_depth:]) for parts in parents]


def group_patients(identities: Sequence[ImageIdentity]) -> list[str]:
    """Return a patient for each image. Patients who share an image, transitively, are one."""
    # Labels separate the images of one PatientID, unless one of those images has no label.
    binding_ids = {image.patient_id for image in identities if not image.label} - {""}
    groups = DisjointSet()
    for image in identities:
        links = [image.patient, image.pixels_sha256]
        if image.patient_id in binding_ids:
            links.append(image.patient_id)
        for link in links:
            groups.add(link)
            groups.merge(image.patient, link)
    patients = {image.patient for image in identities}
    return [min(groups.subset(image.patient) & patients) for image in identities]


def split_records(records: Sequence[Record], seen: Collection[str] = ()) -> Splits:
    """Return the splits that the labels give, or else ones that are the same on every run.

    No patient is both trained on and held out, and none whom the parent has `seen` is held out.
    """
    if not any(record.split in ("validation", "calibration") for record in records):
        records = _assign_splits(records, seen)
    held_out = [r for r in records if r.split not in (None, "train") and r.subject not in seen]
    held_out_patients = {record.subject for record in held_out}
    train = [
        r for r in records if r.split in (None, "train") and r.subject not in held_out_patients
    ]
    others: tuple[Split, ...] = ("validation", "calibration", "test")
    return Splits(train, *(select_split(held_out, split) for split in others))


def _assign_splits(records: Sequence[Record], seen: Collection[str]) -> list[Record]:
    test_patients = {record.subject for record in records if record.split == "test"}
    patients = shuffle_subjects(r.subject for r in records if r.subject not in test_patients)
    if len(patients) < MIN_PATIENTS:
        raise SetupError(
            f"The images are of {len(patients)} patient(s), and {MIN_PATIENTS} are needed to hold "
            "some out. If de-identification gave them one PatientID, or their directories are not "
            "patients, name the patients in a `patient` column."
        )
    unseen = [patient for patient in patients if patient not in seen]
    calibration_count = round(HELD_OUT_FRACTION * len(patients))
    splits: dict[str, Split] = dict.fromkeys(unseen[:calibration_count], "calibration")
    if (count := round(VALIDATION_FRACTION * len(patients))) >= MIN_VALIDATION_PATIENTS:
        splits |= dict.fromkeys(unseen[calibration_count:][:count], "validation")
    return [replace(record, split=splits.get(record.subject, record.split)) for record in records]
