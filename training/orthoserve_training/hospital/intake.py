"""Opens each image of a manifest, to check its labels against it and to find its patient."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from rich.progress import track

from orthoserve.analyses.registry import ANALYSES
from orthoserve.annotation import Key
from orthoserve.cli.common import error_console
from orthoserve.dicom import tags
from orthoserve.dicom.image_file import ImageFile
from orthoserve.errors import Refusal, SetupError
from orthoserve.pipeline import Engine
from orthoserve.result import Side
from orthoserve.runtime.pack import compute_file_sha256
from orthoserve_training.commands import load_recipe
from orthoserve_training.hospital.contours import complete_labels
from orthoserve_training.hospital.formats import read_manifest
from orthoserve_training.hospital.history import compute_thumbnail, get_identity
from orthoserve_training.hospital.names import list_keypoint_names
from orthoserve_training.hospital.patients import (
    ImageIdentity,
    group_patients,
    list_patient_directories,
)
from orthoserve_training.manifest import Manifest, Record

MAX_OVERHANG = 2
"""How many pixels outside the image a keypoint may lie."""


def show_progress[T](items: list[T], description: str) -> Iterable[T]:
    is_hidden = not error_console.is_terminal
    return track(items, description, console=error_console, transient=True, disable=is_hidden)


def open_manifest(
    engine: Engine, route: str, directory: Path, split: str | None = None
) -> Manifest:
    """Return the records under `directory`, checked and with their subjects.

    `split` selects one that the labels give, or `all`. If they give none, it must be `test`.
    """
    records, notes = read_manifest(directory, route)
    directories = list_patient_directories([record.name for record in records])
    selected = list(zip(records, directories, strict=True))
    if split not in (None, "all") and (split != "test" or any(r.split for r in records)):
        if not (selected := [pair for pair in selected if pair[0].split == split]):
            raise SetupError(f"No image is in the {split} split. Choose another with --split.")
        notes.append(f"{len(selected)} of {len(records)} labelled images are in the {split} split.")
    opened = []
    for record, patient_directory in show_progress(selected, "Reading"):
        try:
            opened.append(_open_record(engine, route, record, patient_directory, notes))
        except Refusal as refusal:
            notes.append(f"{record.path} has labels but cannot be read, and is skipped: {refusal}")
    if not (opened := [record for record in opened if record.has_labels]):
        raise SetupError(" ".join([f"{directory} holds no usable labels for {route}.", *notes[:5]]))
    subjects = group_patients([get_identity(record) for record in opened])
    records = [replace(r, subject=subject) for r, subject in zip(opened, subjects, strict=True)]
    return Manifest(records, list(dict.fromkeys(notes)))


def _open_record(
    engine: Engine, route: str, record: Record, directory: str, notes: list[str]
) -> Record:
    image_file = record.read_file(engine.settings)
    pixels = np.ascontiguousarray(image_file.read_frame(0))
    if (shape := record.metadata.get("mask_shape", pixels.shape)) != pixels.shape:
        raise SetupError(f"The mask of {record.path} has shape {shape}, not {pixels.shape}.")
    side = _find_only_side(engine, route, record) if _list_sideless(route, record) else None

    def prepare_labels(labels: Record) -> Record:
        labels = _assign_side(route, _drop_outside_labels(labels, image_file, notes), side)
        return load_recipe(route).derive_labels(complete_labels(labels, image_file.scale.aspect))

    identity = ImageIdentity(
        label=record.subject,
        patient_id=tags.get_text(image_file.header, "PatientID").casefold(),
        directory=directory,
        pixels_sha256=hashlib.sha256(pixels.data).hexdigest(),
        file_sha256=compute_file_sha256(record.path),
        thumbnail=compute_thumbnail(pixels),
    )
    return replace(
        prepare_labels(record),
        readers={name: prepare_labels(labels) for name, labels in record.readers.items()},
        metadata=record.metadata | {"identity": identity},
    )


def _drop_outside_labels(record: Record, image_file: ImageFile, notes: list[str]) -> Record:
    size = np.array([image_file.columns, image_file.rows])

    def is_kept(key: Key, points: np.ndarray) -> bool:
        # A contour may continue past the image's edge.
        points = points.reshape(-1, 2)
        if not (is_inside := (abs(points - size / 2) <= size / 2 + MAX_OVERHANG).all(1).any()):
            notes.append(
                f"{record.locations[key]}: {key[0]} at ({points[0, 0]:g}, {points[0, 1]:g}) is "
                f"outside the {size[0]} x {size[1]} image, and is skipped."
            )
        return bool(is_inside)

    return replace(
        record,
        keypoints={key: xy for key, xy in record.keypoints.items() if is_kept(key, xy)},
        contours={key: line for key, line in record.contours.items() if is_kept(key, line)},
    )


def _list_sideless(route: str, record: Record) -> list[Key]:
    """Return the labels that need a side and have none."""
    analysis = ANALYSES[route]
    sided = {*list_keypoint_names(analysis), *analysis.contours}
    sided |= {quantity.name for quantity in analysis.quantities if quantity.sided}
    return [
        key for key in record.locations if analysis.needs_side and key[0] in sided and not key[1]
    ]


def _find_only_side(engine: Engine, route: str, record: Record) -> Side:
    """Return the side that the route gives the image's one limb. A refused image's is arbitrary."""
    try:
        outcome = engine.run(route, record.path, record.get_options()).outcomes[0]
    except Refusal:
        return "right"
    sides = [side for side in outcome.annotation.sides if side]
    if len(sides) != 1:
        key = _list_sideless(route, record)[0]
        raise SetupError(
            f"{record.locations[key]}: {key[0]} needs a side, in its name or in a `side` column, "
            f"because {record.name} shows both."
        )
    return sides[0]


def _assign_side(route: str, record: Record, side: Side | None) -> Record:
    renamed = {key: (key[0], side) for key in _list_sideless(route, record)}

    def rename_keys[T](labels: dict[Key, T]) -> dict[Key, T]:
        return {renamed.get(key, key): label for key, label in labels.items()}

    return replace(
        record,
        keypoints=rename_keys(record.keypoints),
        contours=rename_keys(record.contours),
        values=rename_keys(record.values),
        classes=rename_keys(record.classes),
    )
