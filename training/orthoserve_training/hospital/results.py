"""Labels from results: a review's decisions, the page's downloads and simulated truths.

Only what a reader placed or confirmed is a label. The model's own output would score it against
itself.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from orthoserve.corrections import infer_missing_sources
from orthoserve.errors import SetupError
from orthoserve.options import parse_options
from orthoserve.result import Contour, Corrections, Findings, Keypoint
from orthoserve.runtime.pack import compute_file_sha256
from orthoserve.saved_results import load_options
from orthoserve_training.hospital import names
from orthoserve_training.hospital.labels import LabelCollector


def read_result(stored: dict[str, Any], source: Path, collector: LabelCollector) -> None:
    """Add the labels of the result `stored`, which was read from `source`."""
    findings, corrections = Findings.model_validate(stored), Corrections.model_validate(stored)
    marks: list[Keypoint | Contour] = [*corrections.keypoints, *corrections.contours]
    is_manual = _is_made_without_model(corrections)
    infer_missing_sources(corrections.keypoints, corrections.contours)
    predicted = corrections.predicted.keypoints if corrections.predicted else []
    positions = {(k.name, k.side): (k.x, k.y) for k in predicted}
    for keypoint in corrections.keypoints if corrections.predicted else ():
        # A keypoint that was edited in the file is the reader's, whatever its source says.
        if positions.get((keypoint.name, keypoint.side)) != (keypoint.x, keypoint.y):
            keypoint.source = "reader"
    if not is_manual and all(mark.source == "model" for mark in marks):
        collector.unreviewed_count += 1
        return
    if not (path := _find_image(stored, corrections, source, collector)):
        return
    image = corrections.image
    options = parse_options(load_options(corrections) | {"frame": image.frame if image else None})
    add_label = partial(
        collector.add_label,
        path,
        location=str(source),
        reader=corrections.reader or "",
        pane=(options.frame, options.pane, options.side, options.swap_sides) if image else None,
    )
    for name, value in options.model_dump(exclude_defaults=True).items():
        add_label("options", name, None, value)
    for mark in (mark for mark in marks if is_manual or mark.source != "model"):
        add_mark = partial(add_label, confirmed=mark.source == "confirmed")
        if isinstance(mark, Keypoint):
            add_mark("keypoints", mark.name, mark.side, (mark.x, mark.y))
        else:
            add_mark("contours", mark.name, mark.side, np.array(mark.points))
    # Values that keypoints give are computed again, since a correction may have left them stale.
    for m in findings.measurements if is_manual else ():
        quantity = collector.analysis.quantities_by_name.get(m.name)
        if not (quantity and quantity.estimated) or m.name in names.MODEL_SCORES:
            continue
        if m.label in (names.get_diagnosis_labels(quantity) or ()):
            add_label("classes", m.name, m.side, m.label)
        elif m.value is not None:
            add_label("values", m.name, m.side, m.value)


def _is_made_without_model(corrections: Corrections) -> bool:
    """A model names itself in a result, and gives each of its keypoints a confidence."""
    marks: list[Keypoint | Contour] = [*corrections.keypoints, *corrections.contours]
    has_confidence = any(keypoint.confidence is not None for keypoint in corrections.keypoints)
    return not (corrections.model or has_confidence or any(m.source == "confirmed" for m in marks))


def _find_image(
    stored: dict[str, Any], corrections: Corrections, source: Path, collector: LabelCollector
) -> Path | None:
    """Return the image with the result's hash or, if it has none, with the name of `source`."""
    sha256, directory = corrections.image and corrections.image.sha256, collector.directory
    if not sha256:
        name = source.relative_to(directory).with_suffix("")
        return collector.find_image(str(name), source, str(source))
    # A decision names its image, which need not lie under the directory.
    path = Path(stored["film"]) if "film" in stored else source.with_suffix("")
    if not (path.is_file() and compute_file_sha256(path) == sha256):
        if sha256 not in collector.paths_by_sha256:
            raise SetupError(
                f"{source}: the image that it was made on is no longer {path}, and no file under "
                f"{directory} has its SHA-256. Put the image there."
            )
        return collector.paths_by_sha256[sha256]
    if path.resolve().is_relative_to(directory.resolve()):
        return directory / path.resolve().relative_to(directory.resolve())
    collector.external_names[path] = str(stored.get("file", path.name))
    return path
