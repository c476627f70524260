"""The DICOM objects of one image, whether or not it could be measured."""

from collections.abc import Collection, Sequence

import numpy as np
from pydicom import Dataset

from orthoserve.analyses.drawing_builder import WHITE
from orthoserve.dicom import tags
from orthoserve.engine import Outcome
from orthoserve.errors import Refusal
from orthoserve.outputs.dicom import codes, content
from orthoserve.outputs.dicom.capture import build_secondary_capture
from orthoserve.outputs.dicom.encoding import ResultObject
from orthoserve.outputs.dicom.identity import Identity
from orthoserve.outputs.dicom.presentation import build_presentation_state
from orthoserve.outputs.dicom.report import ULTRASOUND, build_document, build_structured_report
from orthoserve.outputs.dicom.uids import Revision, derive_report_uid
from orthoserve.outputs.overlay import render_overlay
from orthoserve.outputs.overlay.text import draw_text, wrap_text
from orthoserve.outputs.summary import Summary
from orthoserve.outputs.text import format_report_lines, to_ascii
from orthoserve.pacs_settings import OBJECT_TYPES
from orthoserve.result import NOTICE

__all__ = [
    "Revision",
    "build_explanation",
    "build_image_objects",
    "derive_report_uid",
]
CARD_WIDTH, CARD_LINE_HEIGHT, CARD_TEXT_SIZE = 720, 32, 20
"""Of the picture that says why an image was not measured, in pixels."""


def build_image_objects(
    outcomes: Sequence[Outcome],
    object_types: Collection[str] = OBJECT_TYPES,
    revision: Revision | None = None,
) -> list[ResultObject]:
    """Return one object of each of `object_types` for `outcomes`, which are all of one image.

    Raises `Unsupported` if the image has no DICOM identity.
    """
    summary = Summary(outcomes)
    identity = Identity.from_summary(summary, revision)
    objects = []
    if "sc" in object_types:
        lines = format_report_lines(summary, identity.source.spell_name)
        pixels, size = render_overlay(*outcomes), outcomes[0].options.overlay_size
        objects.append(build_secondary_capture(pixels, identity, lines, size))
    if "sr" in object_types:
        objects.append(build_structured_report(summary, identity))
    if "pr" in object_types:
        objects.append(build_presentation_state(summary, identity))
    return objects


def build_explanation(header: Dataset, refusal: Refusal, object_type: str = "sc") -> ResultObject:
    """Return a picture (`sc`) or a report (`sr`) that says why the image has no result."""
    identity = Identity.from_refusal(header, refusal)
    lines = [f"Impression: not measured ({refusal.code}).", to_ascii(refusal.detail), NOTICE]
    if object_type == "sc":
        card = _render_card([*lines, f"Orthoserve: {identity.description}"])
        return build_secondary_capture(card, identity, lines)
    failure = content.build_code_item(content.CONTAINS, codes.FINDING, codes.MEASUREMENT_FAILURE)
    is_ultrasound = tags.get_text(header, "Modality").upper() == ULTRASOUND
    evaluations = content.build_container(codes.EVALUATIONS, [failure])
    return build_document(identity, lines, [evaluations], is_ultrasound)


def _render_card(lines: list[str]) -> np.ndarray:
    max_width = CARD_WIDTH - 3 * CARD_TEXT_SIZE
    rows = [row for line in lines for row in wrap_text(line, CARD_TEXT_SIZE, max_width)]
    card = np.zeros((CARD_LINE_HEIGHT * (len(rows) + 1), CARD_WIDTH, 3), np.uint8)
    for number, row in enumerate(rows, 1):
        baseline = CARD_LINE_HEIGHT * number + CARD_TEXT_SIZE / 3
        draw_text(card, row, CARD_TEXT_SIZE, baseline, CARD_TEXT_SIZE, WHITE)
    return card
