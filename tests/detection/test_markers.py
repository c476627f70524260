import cv2
import numpy as np
import pytest

from orthoserve.detection.ball import fit_circle
from sample_images import CHILD, INFANT, LEGS, PELVIS, create_dataset, load_pixels

STANDARD_ORIENTATION = {"PatientOrientation": ["L", "F"]}


def draw_text(pixels, text, x_fraction, y_fraction=0.3, height_fraction=0.035):
    layer, height = np.zeros(pixels.shape, np.uint8), round(height_fraction * pixels.shape[1])
    font, thickness = cv2.FONT_HERSHEY_SIMPLEX, max(height // 8, 1)
    origin = round(x_fraction * pixels.shape[1]), round(y_fraction * len(pixels))
    scale = cv2.getFontScaleFromHeight(font, height, thickness)
    cv2.putText(layer, text, origin, font, scale, 255, thickness, cv2.LINE_AA)
    return blend_white(pixels, layer / 255)


def blend_white(pixels, opacity):
    return (pixels + opacity * (pixels.max() - pixels)).astype(pixels.dtype)


def get_warning_codes(result):
    return {warning.code for warning in result.warnings}


@pytest.mark.parametrize(
    ("sample", "route", "text", "x_fraction"),
    [
        (PELVIS, "pelvis-xray", "R", 0.04),
        (PELVIS, "pelvis-tilt", "L", 0.92),
        (INFANT, "child-pelvis", "D", 0.04),
        (CHILD, "perthes", "LT", 0.88),
        (LEGS, "long-leg", "R", 0.04),
    ],
)
def test_find_markers_names_sides_of_mirrored_image(engine, sample, route, text, x_fraction):
    pixels = draw_text(load_pixels(sample), text, x_fraction)
    standard, mirrored = (
        engine.analyse(route, create_dataset(one, sample, **STANDARD_ORIENTATION), overlay="none")
        for one in (pixels, pixels[:, ::-1])
    )
    assert standard.image.side_source == mirrored.image.side_source == "marker"
    assert not get_warning_codes(standard) & {"side_conflict", "sides_swapped"}
    assert get_warning_codes(mirrored) >= {"side_conflict", "sides_swapped"}
    columns = pixels.shape[1]
    expected = {(k.name, k.side): columns - 1 - k.x for k in standard.keypoints}
    errors = [abs(k.x - expected.get((k.name, k.side), k.x)) for k in mirrored.keypoints]
    assert max(errors) < 0.05 * columns


def test_find_markers_reads_face_down_letter_by_position(engine):
    pixels = draw_text(load_pixels()[:, ::-1], "R", 0.92)[:, ::-1]
    result = engine.analyse("pelvis-xray", create_dataset(pixels), overlay="none")
    assert result.image.side_source == "marker"
    assert "sides_swapped" not in get_warning_codes(result)


@pytest.mark.parametrize("text", ["PORTABLE", "SUPINE", "L: 2048", "Dr. R. Graf", "AP", "F", "L5"])
def test_find_markers_ignores_other_text(engine, text):
    pixels = draw_text(load_pixels(), text, 0.03, 0.1, 0.025)
    dataset = create_dataset(pixels, **STANDARD_ORIENTATION)
    result = engine.analyse("pelvis-tilt", dataset, overlay="none")
    assert result.image.side_source == "dicom"
    assert "side_conflict" not in get_warning_codes(result)


def draw_disc(pixels, diameter, hole_diameter=0):
    rows, columns = np.indices(pixels.shape)
    distance = np.hypot(columns - 0.5 * pixels.shape[1] - 0.3, rows - 0.88 * len(pixels))
    opacity = np.clip(diameter / 2 + 0.5 - distance, 0, 1) * (distance >= hole_diameter / 2)
    return blend_white(pixels, opacity)


@pytest.mark.parametrize(
    ("diameter_mm", "hole_mm", "is_ball"),
    [(25.4, 0, True), (33, 0, True), (11, 0, False), (28, 14, False), (70, 0, False)],
)
def test_find_ball_measures_ball_and_no_other_disc(engine, diameter_mm, hole_mm, is_ball):
    spacing = engine.analyse("pelvis-xray", PELVIS, overlay="none").image.spacing_mm[1]
    pixels = draw_disc(load_pixels(), diameter_mm / spacing, hole_mm / spacing)
    dataset = create_dataset(pixels)
    result = engine.analyse("pelvis-xray", dataset, overlay="none", ball_diameter_mm=25)
    assert (result.image.calibration == "ball") == is_ball
    if is_ball:
        assert result.ball.diameter == pytest.approx(diameter_mm / spacing, rel=0.01)


def test_find_ball_ignores_prosthetic_head(engine):
    replaced = PELVIS.with_name("pelvis-xray.replaced-hip.dcm")
    result = engine.analyse("pelvis-xray", replaced, overlay="none", ball_diameter_mm=25)
    assert result.ball is None


def test_fit_circle_ignores_outliers_and_rejects_ellipse():
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * 40
    assert fit_circle(points * [1.25, 1]) is None
    points[:10] *= 1.25
    centre, radius = fit_circle(points + np.array([3, 5]))
    assert (*centre, radius) == pytest.approx((3, 5, 40), abs=0.05)
