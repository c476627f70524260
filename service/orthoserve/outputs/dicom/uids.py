"""UIDs that follow from a report's inputs.

A retry has the same inputs, so it makes no duplicate. The networks' outputs are no part of a UID,
because their last digits vary with the CPU and the runtime's version.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from orthoserve import __version__
from orthoserve.dicom import tags
from orthoserve.dicom.pixels import LOSSY_SYNTAXES
from orthoserve.engine import Outcome
from orthoserve.options import Thresholds
from orthoserve.outputs.concepts import derive_uuid
from orthoserve.outputs.dicom.encoding import encode_attributes
from orthoserve.outputs.dicom.source import SourceImage
from orthoserve.outputs.formatting import get_review_state
from orthoserve.result import Contour, Keypoint

INTERPRETATION_KEYWORDS = (
    "ImageLaterality",
    "ImageOrientationPatient",
    "Laterality",
    "PatientOrientation",
    "PhotometricInterpretation",
)
"""Attributes that a PACS may correct under the same UID, and that a result's `image` omits."""
PIXEL_STRIDE = 5


class Revision(NamedTuple):
    """One send of a reader's report. A retry passes the same revision."""

    send_id: str
    replaces: tuple[str, ...] = ()
    """The UIDs of the reports before it. If empty, it replaces the model's own."""


def derive_uid(*components: object) -> str:
    return f"2.25.{derive_uuid(*components).int}"


def derive_report_uid(outcomes: Sequence[Outcome], revision: Revision | None = None) -> str:
    """Return the SOP Instance UID of the structured report of `outcomes`."""
    source = SourceImage.from_header(outcomes[0].image_file.header)
    inputs = [_describe_inputs(outcome) for outcome in outcomes]
    send_id = revision.send_id if revision else None
    return derive_uid(describe_source(source), _hash_pixels(outcomes[0]), inputs, send_id)


def list_replaced_reports(outcomes: Sequence[Outcome], revision: Revision | None) -> list[str]:
    """Return the UIDs of the reports that the report of `outcomes` supersedes."""
    if revision and revision.replaces:
        return list(dict.fromkeys(revision.replaces))
    if not any(outcome.original and get_review_state(outcome.result) for outcome in outcomes):
        return []
    return [derive_report_uid([outcome.original or outcome for outcome in outcomes])]


def describe_source(source: SourceImage) -> tuple[object, ...]:
    """Return all that every object takes from `source`, with the software's version."""
    return (
        __version__,
        *(source.sop_class, source.instance_uid, source.series_uid, source.study_uid),
        *(source.series_number, source.instance_number),
        *(encode_attributes(source.patient_and_study), encode_attributes(source.request)),
        *(tags.get_text(source.header, keyword) for keyword in INTERPRETATION_KEYWORDS),
    )


def _hash_pixels(outcome: Outcome) -> str | None:
    """Return a digest that tells edited images of one UID apart, whatever their lossless syntax.

    It is None where decoding is not exact, and so could differ between libraries.
    """
    pixels, header = outcome.image.pixels, outcome.image_file.header
    if pixels.dtype.kind == "f" or header.file_meta.TransferSyntaxUID in LOSSY_SYNTAXES:
        return None
    return hashlib.sha256(
        pixels[::PIXEL_STRIDE, ::PIXEL_STRIDE].astype("<i4").tobytes()
    ).hexdigest()


def _describe_inputs(outcome: Outcome) -> tuple[object, ...]:
    """Return the options in force, packs, thresholds and reader's input behind `outcome`."""
    result = outcome.result
    # The file's hash changes with each PACS that forwards it, and a ball's scale is measured.
    is_ball = result.image.calibration == "ball"
    excluded = {"sha256", "spacing_mm"} if is_ball else {"sha256"}
    review_state = get_review_state(result)
    annotations: list[Keypoint | Contour] = [*result.keypoints, *result.contours]
    return (
        result.analysis,
        result.image.model_dump_json(exclude=excluded),
        outcome.options.ball_diameter_mm if is_ball else None,
        sorted({measurement.side or "" for measurement in result.measurements}),
        [model.sha256 for model in result.models],
        outcome.thresholds.model_dump_json(include=set(Thresholds.model_fields)),
        review_state and (review_state, result.reader),
        sorted((a.name, a.side or "") for a in annotations if a.source == "confirmed"),
        sorted(a.model_dump_json() for a in annotations if a.source == "reader"),
    )
