"""Which screen text names a side or a view, and how little of it is read."""

import cv2
import numpy as np
import pytest

from orthoserve.analyses.hip_ultrasound import ocr, screen_text
from orthoserve.analyses.hip_ultrasound.caption import (
    can_start_caption,
    combine_lines,
    parse_line,
)
from orthoserve.analyses.hip_ultrasound.screen_text import read_caption
from orthoserve.errors import SetupError
from orthoserve.pipeline import Engine
from orthoserve.settings import Settings
from orthoserve_training.ultrasound.frames import read_frames
from orthoserve_training.ultrasound.screen_words import add_text_around, generate_text
from sample_images import PUBLIC_DATA, needs_public_data

BANNER, MARGIN, CENTRE = (20, 35), (20, 400), (300, 700)


def parse_lines(*texts):
    return combine_lines(filter(None, map(parse_line, texts)))


def draw_screen(lines):
    screen = np.zeros((768, 1024), np.uint8)
    for position, text in lines.items():
        cv2.putText(screen, text, position, 0, 0.8, 255, 2, cv2.LINE_AA)
    return screen


@pytest.fixture
def strip_widths(monkeypatch):
    """The width of each strip that the recogniser is given."""
    widths, read_line = [], ocr.Recogniser.read_line

    def record_width(recogniser, strip):
        widths.append(strip.shape[1])
        return read_line(recogniser, strip)

    screen_text._cache.clear()
    monkeypatch.setattr(ocr.Recogniser, "read_line", record_width)
    return widths


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("Coronal Left Hip |", "left"),
        ("RIGHT FEM HEAD CORONAL", "right"),
        ("RT", "right"),
        ("Rt. Hip", "right"),
        ("R HIP COR", "right"),
        ("Hip-L", "left"),
        ("LTHIP", "left"),
        ("LT LONG", "left"),
        ("L HIP W/O STRESS", "left"),
        ("Hüfte rechts", "right"),
        ("li. Hüfte", "left"),
        ("ANCA DX", "right"),
        ("cadera izq", "left"),
        ("左髋", "left"),
        ("右侧髋关节", "right"),
    ],
)
def test_parse_line_reads_side_of_caption(text, side):
    assert parse_lines(text).side == side
    assert can_start_caption(text[:4])


@pytest.mark.parametrize(
    "text",
    [
        *("Sonographie der Hüfte", "der Hüfte", "Dx: hip dysplasia", "Dx hip", "Left hip click"),
        *("LONG, R", "Li, Long", "Li Long", "R Long", "Dr. R. Graf", "R. Graf", "Lt. Barlow"),
        *("Right, Anna", "Links, Cor", "Anca R", "W RIGHT", "WRIGHT", "J SMITH RT", "LEFT^COR"),
        *("Steer Left", "Left/Right", "Dyn R 63", "Ped Hip L 12-5", "R", "P R", "RT HIP LT HIP"),
    ],
)
def test_parse_line_reads_no_side_from_other_text(text):
    assert parse_lines(text).side is None


def test_parse_line_reads_nothing_from_generated_text():
    rng = np.random.default_rng(0)
    assert {text for _ in range(3000) if parse_lines(text := generate_text(rng)).side} == set()


@pytest.mark.parametrize(
    ("lines", "side"),
    [(["RT HIP", "LT HIP"], None), (["Left", "Right"], None), (["Left", "Right Hip"], "right")],
)
def test_combine_lines_prefers_qualified_side(lines, side):
    assert parse_lines(*lines).side == side


@pytest.mark.parametrize(
    ("text", "is_stress"),
    [
        ("Coronal W-Stress", True),
        ("COR BARLOW", True),
        ("RT HIP BARLOW MANEUVER", True),
        ("COR W/O STRESS", False),
        ("non-stress", False),
        ("Unstressed", False),
        ("Barlow, Anna", False),
        ("Push to store", False),
    ],
)
def test_parse_line_tells_stress_from_negation_and_names(text, is_stress):
    assert parse_lines(text).is_stress == is_stress


@pytest.mark.parametrize(
    ("lines", "side"),
    [
        ({BANNER: "Sonographie der Hufte", MARGIN: "Steer Left", CENTRE: "RT HIP"}, "right"),
        ({CENTRE: "Left"}, "left"),
        ({MARGIN: "LEFT"}, "left"),
        ({MARGIN: "Left"}, None),
        ({BANNER: "LT"}, None),
        ({(300, 670): "Steer", CENTRE: "Left"}, None),
        ({(300, 670): "Coronal", CENTRE: "Left"}, "left"),
    ],
)
def test_read_caption_tells_captions_from_keys_and_initials(lines, side):
    assert read_caption(draw_screen(lines), 1).side == side


def test_read_caption_reads_only_the_start_of_other_lines(strip_widths):
    read_caption(draw_screen({CENTRE: "Quimby Memorial Hospital"}), 1)
    assert strip_widths == [screen_text.PREFIX_COLUMNS]


def test_read_caption_reads_unchanged_line_once(strip_widths):
    assert read_caption(draw_screen({CENTRE: "RT HIP"}), 1).side == "right"
    assert read_caption(draw_screen({CENTRE: "LT HIP"}), 1).side == "left"
    strip_widths.clear()
    assert read_caption(draw_screen({CENTRE: "RT HIP"}), 1).side == "right"
    assert strip_widths == []


def test_engine_does_not_start_without_the_recogniser(monkeypatch):
    monkeypatch.setattr(ocr, "MODEL", "rapidocr/models/missing.onnx")
    with pytest.raises(SetupError, match=r"missing\.onnx"):
        Engine(Settings(), routes=["hip-ultrasound"])


@needs_public_data
def test_read_caption_reads_real_frames_among_other_text():
    rng = np.random.default_rng(0)
    frames = {frame.infant: frame for frame in read_frames(PUBLIC_DATA) if frame.side}.values()
    sides = [read_caption(add_text_around(frame.pixels, 3, rng), 1).side for frame in frames]
    assert sides == [frame.side for frame in frames]
