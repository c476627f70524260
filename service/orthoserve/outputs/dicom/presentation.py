"""The presentation state: the overlay's lines, for a viewer to draw on the source image."""

import textwrap
from collections import defaultdict
from functools import cache

import cv2
import numpy as np
from pydicom import uid

from orthoserve.analyses.drawing_builder import WHITE
from orthoserve.analyses.quantity import Colour
from orthoserve.outputs import text
from orthoserve.outputs.dicom.appearance import (
    IMAGE_LAYER,
    activate_overlay_planes,
    build_display_attributes,
    is_monochrome,
)
from orthoserve.outputs.dicom.encoding import Attributes, ResultObject, encode_attributes
from orthoserve.outputs.dicom.identity import Identity
from orthoserve.outputs.dicom.source import to_dicom_coordinates
from orthoserve.outputs.formatting import collect_side_notes
from orthoserve.outputs.graphics import FrameGraphics, merge_graphics
from orthoserve.outputs.impression import build_impression
from orthoserve.outputs.summary import Summary
from orthoserve.result import NOTICE, Caption

MAIN_LAYER = "MEASUREMENTS"
LINE_HEIGHT, MARGIN = 0.03, 0.01
"""As fractions of the display."""
MAX_LINE_LENGTH, MAX_LINE_COUNT = 80, 32


def build_presentation_state(summary: Summary, identity: Identity) -> ResultObject:
    source, frames = identity.source, merge_graphics(summary.main_outcomes)
    image = frames[0].outcome.result.image
    size = np.array([image.columns, image.rows])
    references = [source.build_frame_reference(frame.outcome) for frame in frames]

    layer_names: dict[Colour, str] = {WHITE: MAIN_LAYER}
    annotations = []
    for frame, reference in zip(frames, references, strict=True):
        for colour, graphics in _build_graphics(frame, size).items():
            annotation: Attributes = {
                "GraphicLayer": layer_names.setdefault(colour, f"LINES_{len(layer_names)}"),
                "ReferencedImageSequence": [reference],
            }
            if graphics:
                annotation["GraphicObjectSequence"] = graphics
            if colour == WHITE:
                annotation["TextObjectSequence"] = [
                    *(_build_caption(caption, size) for caption in frame.captions),
                    *_build_text_block(_format_lines(summary, frame, identity)),
                ]
            annotations.append(annotation)

    planes = activate_overlay_planes(source.header)
    layers = [(WHITE, IMAGE_LAYER)] if planes else []
    display = build_display_attributes(source.header, image.frame) | planes
    # A viewer applies no grayscale state to a colour image, which most ultrasound is.
    sop_class = (
        uid.GrayscaleSoftcopyPresentationStateStorage
        if is_monochrome(source.header)
        else uid.ColorSoftcopyPresentationStateStorage
    )
    # The colour profile is constant, except for its creation time.
    display_digest = encode_attributes(display | {"ICCProfile": None})
    attributes = identity.build_attributes("pr", sop_class, display_digest)
    attributes |= display | {
        "Laterality": None,
        "ContentLabel": _format_content_label(summary),
        "ContentCreatorName": None,
        "ReferencedSeriesSequence": [
            {"SeriesInstanceUID": source.series_uid, "ReferencedImageSequence": references}
        ],
        "DisplayedAreaSelectionSequence": [
            {
                "DisplayedAreaTopLeftHandCorner": (1, 1),
                "DisplayedAreaBottomRightHandCorner": size,
                "PresentationSizeMode": "SCALE TO FIT",
                "PresentationPixelAspectRatio": [round(10_000 * image.pixel_aspect), 10_000],
            }
        ],
        "GraphicLayerSequence": [
            _build_layer(name, order, colour)
            for order, (colour, name) in enumerate([*layers, *layer_names.items()], 1)
        ],
        "GraphicAnnotationSequence": annotations,
    }
    return ResultObject("pr", attributes)


def _format_content_label(summary: Summary) -> str:
    """Return, for example, `LONG_LEG_R`, which is all that some viewers' menus show."""
    sides = [section.side for section in summary.sections]
    suffix = f"_{sides[0][0]}" if len(sides) == 1 and sides[0] else ""
    return f"{summary.main_outcomes[0].result.analysis[:14]}{suffix}".upper().replace("-", "_")


def _build_layer(name: str, order: int, colour: Colour) -> Attributes:
    return {
        "GraphicLayer": name,
        "GraphicLayerOrder": order,
        "GraphicLayerRecommendedDisplayGrayscaleValue": 0xFFFF,
        "GraphicLayerRecommendedDisplayCIELabValue": _convert_to_cielab(colour),
    }


@cache
def _convert_to_cielab(colour: Colour) -> list[int]:
    """Return DICOM's 16-bit CIELab, whose scaling is that of OpenCV's 8-bit one."""
    lab = cv2.cvtColor(np.array([[colour]], np.uint8), cv2.COLOR_RGB2Lab)
    return [int(component) * 0x101 for component in lab.ravel()]


def _build_graphics(frame: FrameGraphics, size: np.ndarray) -> dict[Colour, list[Attributes]]:
    """Return the graphic objects of `frame` by colour. White, which holds the text, is first."""
    by_colour: dict[Colour, list[Attributes]] = defaultdict(list, {WHITE: []})
    for stroke in frame.strokes:
        if len(path := _clip_path(to_dicom_coordinates(stroke.points), size)) > 1:
            by_colour[stroke.colour].append(_build_graphic("POLYLINE", path))
    for keypoint in frame.keypoints:
        point = np.clip(to_dicom_coordinates([(keypoint.x, keypoint.y)]), 0, size)
        by_colour[WHITE].append(_build_graphic("POINT", point))
    return by_colour


def _build_graphic(graphic_type: str, points: np.ndarray) -> Attributes:
    graphic: Attributes = {
        "GraphicAnnotationUnits": "PIXEL",
        "GraphicDimensions": 2,
        "NumberOfGraphicPoints": len(points),
        "GraphicData": points,
        "GraphicType": graphic_type,
    }
    first, last = points[[0, -1]].astype(np.float32)
    if graphic_type == "POLYLINE" and (first == last).all():
        graphic["GraphicFilled"] = "N"
    return graphic


def _build_caption(caption: Caption, size: np.ndarray) -> Attributes:
    return {
        "UnformattedTextValue": text.to_ascii(caption.text),
        "AnchorPointAnnotationUnits": "PIXEL",
        "AnchorPoint": np.clip(to_dicom_coordinates([caption.centre]), 0, size),
        "AnchorPointVisibility": "N",
    }


def _build_text_block(lines: list[str]) -> list[Attributes]:
    """Return a text object for each wrapped line, top to bottom, at the bottom of the display."""
    rows = [row for line in lines for row in textwrap.wrap(line, MAX_LINE_LENGTH)]
    height = LINE_HEIGHT * min(MAX_LINE_COUNT / len(rows), 1)
    top = 1 - MARGIN - height * len(rows)
    return [
        {
            "UnformattedTextValue": row,
            "BoundingBoxAnnotationUnits": "DISPLAY",
            "BoundingBoxTopLeftHandCorner": (MARGIN, top + height * index),
            "BoundingBoxBottomRightHandCorner": (1 - MARGIN, top + height * (index + 1)),
            "BoundingBoxTextHorizontalJustification": "LEFT",
        }
        for index, row in enumerate(rows)
    ]


def _format_lines(summary: Summary, frame: FrameGraphics, identity: Identity) -> list[str]:
    """Return the impression and the values whose lines are drawn. More would hide the image."""
    lines = [build_impression(summary).text]
    for section in summary.sections:
        drawn = [v for v in section.printed_values if v.quantity.colour and v.is_measured]
        lines += [text.format_section_line(section, drawn)] if drawn else []
    if not summary.sections:
        lines += text.format_sentences(v for v in summary.positioning_values if v.quantity.colour)
    lines += text.format_frame_notes(frame.outcome)
    for outcome in summary.main_outcomes:
        lines += collect_side_notes(outcome.result)
    review_lines = text.format_review_lines(summary, identity.source.spell_name)
    return [*map(text.to_ascii, dict.fromkeys(lines)), *review_lines, NOTICE]


def _clip_path(path: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Return the part of `path` inside an image of `size`. Clamping its ends would bend it."""
    if ((path >= 0) & (path <= size)).all():
        return path
    samples = np.linspace(path[:-1], path[1:], 200 if len(path) == 2 else 2, axis=1).reshape(-1, 2)
    inside = samples[((samples >= 0) & (samples <= size)).all(axis=1)]
    return inside[[0, -1]] if len(path) == 2 and len(inside) else inside
