"""Reads a directory's labels into a manifest: tables, COCO, results and PNG masks."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydantic import ValidationError

from orthoserve.analyses.hip_ultrasound.masks import extract_contour
from orthoserve.analyses.registry import find_analysis
from orthoserve.errors import SetupError
from orthoserve.options import format_validation_errors
from orthoserve_training.hospital import names
from orthoserve_training.hospital.label_tables import read_label_table
from orthoserve_training.hospital.labels import LabelCollector
from orthoserve_training.hospital.results import read_result
from orthoserve_training.hospital.table import TABLE_SUFFIXES, WORKBOOK_SUFFIXES, read_text
from orthoserve_training.manifest import Manifest, Record

MASK_SUFFIX = "_mask.png"
OUTPUT_SUFFIXES = ("metrics.json", ".fhir.json")
"""Of Orthoserve's own files that hold no label."""
FORMATS = (
    "The formats that are read are COCO keypoints, CSV or Excel tables of keypoints or values, "
    "results, a review's decisions and, for ultrasound, PNG masks."
)
YOLO_LINE = re.compile(rb"\s*\d+([ \t]+[-+\d.e]+){4,}\s*")
COCO_IMAGE_FIELDS = ("id", "file_name", "width", "height", "split", "subject", "patient_id")


def read_manifest(directory: Path, route: str) -> Manifest:
    """Return the labelled images under `directory`, none of which is opened."""
    collector = LabelCollector(directory, find_analysis(route))
    yolo_count = 0
    for path in collector.files:
        name = path.name.lower()
        if name.endswith((*TABLE_SUFFIXES, *WORKBOOK_SUFFIXES)):
            read_label_table(path, collector)
        elif name.endswith(".json") and not name.endswith(OUTPUT_SUFFIXES):
            _read_json(path, collector)
        elif name.endswith(MASK_SUFFIX) and "ilium" in collector.analysis.contours:
            _read_mask(path, collector)
        elif name.endswith(".txt"):
            with path.open("rb") as file:
                yolo_count += bool(YOLO_LINE.fullmatch(file.readline(1 << 16)))
    records = collector.build_records()
    notes = [*collector.notes, *_describe_skipped_labels(collector, records)]
    if yolo_count:
        notes.append(f"{yolo_count} .txt file(s) hold YOLO labels, which are not read.")
    if not records:
        raise SetupError(" ".join([f"{directory} holds no labels for {route}.", *notes, FORMATS]))
    return Manifest(records, [*notes, FORMATS] if yolo_count else notes)


def _describe_skipped_labels(collector: LabelCollector, records: list[Record]) -> list[str]:
    notes, analysis = [], collector.analysis
    if collector.unreviewed_count:
        notes.append(
            f"{collector.unreviewed_count} result(s) that no reader corrected or confirmed are "
            "not labels, and are not read."
        )
    if unmatched := collector.unmatched_names:
        name, location = next(iter(unmatched.items()))
        notes.append(
            f"{len(unmatched)} labelled name(s) match no image under {collector.directory}, and "
            f"are skipped. The first is {name!r} ({location})."
        )
    labelled = {name for record in records for name, _ in record.keypoints}
    if unknown := labelled.difference(names.list_keypoint_names(analysis)):
        notes.append(
            f"These keypoints are not used: {', '.join(sorted(unknown))}. Those of "
            f"{analysis.name} are {', '.join(analysis.keypoints)}."
        )
    return notes


def _read_json(path: Path, collector: LabelCollector) -> None:
    try:
        stored = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise SetupError(f"{path}, line {error.lineno}: {error.msg}.") from None
    except RecursionError:
        raise SetupError(f"{path} is nested too deeply to be labels.") from None
    stored = stored if isinstance(stored, dict) else {}
    try:
        if "annotations" in stored:
            _read_coco(stored, path, collector)
        elif "analysis" in stored or "results" in stored:
            for result in stored.get("results", [stored]):
                if result["analysis"] == collector.analysis.name:
                    read_result(result, path, collector)
        else:
            collector.notes.append(f"{path} is neither COCO nor a result, and is not read.")
    except ValidationError as error:
        raise SetupError(f"{path}: {format_validation_errors(error.errors())}") from None
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise SetupError(f"{path}: an entry is missing or of the wrong type ({error}).") from None


def _read_coco(stored: dict[str, Any], path: Path, collector: LabelCollector) -> None:
    """The side is in each keypoint's name, or in its category's."""
    categories = {category["id"]: category for category in stored["categories"]}
    image_paths = {
        image["id"]: _read_coco_image(image, path, collector) for image in stored["images"]
    }
    for number, annotation in enumerate(stored["annotations"], 1):
        location, category = f"{path}, annotation {number}", categories[annotation["category_id"]]
        if not (image_path := image_paths[annotation["image_id"]]):
            continue
        category_name, category_side = names.split_side(category["name"])
        segmentation = annotation.get("segmentation")
        # A run-length mask is a dictionary, and is not read.
        for coordinates in segmentation if isinstance(segmentation, list) else ():
            polygon = np.array(coordinates, float).reshape(-1, 2)
            collector.add_label(image_path, "polygons", category_name, None, polygon, location)
        declared, triples = category.get("keypoints", []), annotation.get("keypoints", [])
        if len(triples) != 3 * len(declared):
            raise SetupError(
                f"{location}: it has {len(triples)} numbers for {len(declared)} keypoints."
            )
        rows = np.array(triples, float).reshape(-1, 3)
        for full_name, (x, y, visibility) in zip(declared, rows, strict=True):
            if not visibility:
                continue
            if not np.isfinite([x, y]).all():
                raise SetupError(f"{location}: {full_name} is visible, but at ({x}, {y}).")
            name, side = names.split_side(full_name)
            side = side or category_side
            collector.add_label(image_path, "keypoints", name, side, (x, y), location)


def _read_coco_image(image: dict[str, Any], source: Path, collector: LabelCollector) -> Path | None:
    location = f"{source}, image {image['id']}"
    if path := collector.find_image(image["file_name"], source, location):
        subject = image.get("subject", image.get("patient_id"))
        collector.add_identifiers(path, subject, image.get("split"), location)
        for name in image.keys() - COCO_IMAGE_FIELDS:
            # Two files may describe one image differently, as two readers may.
            collector.add_label(path, "metadata", name, None, image[name], location, location)
    return path


def _read_mask(path: Path, collector: LabelCollector) -> None:
    name = str(path.relative_to(collector.directory))[: -len(MASK_SUFFIX)]
    if not (image_path := collector.find_image(name, path, str(path))):
        return
    with Image.open(path) as file:
        mask = np.atleast_3d(np.asarray(file))[..., 0]
    if mask.max() > len(collector.analysis.contours):
        raise SetupError(
            f"{path} holds {mask.max()}. Use 0, 1 for the ilium, 2 for the head and 3 for the "
            "labrum."
        )
    collector.add_label(image_path, "metadata", "mask_shape", None, mask.shape, str(path))
    for class_index, contour_name in enumerate(collector.analysis.contours, 1):
        if len(contour := extract_contour(mask == class_index)):
            collector.add_label(image_path, "contours", contour_name, None, contour, str(path))
