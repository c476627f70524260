import cv2
import numpy as np
import pytest

from orthoserve.detection.schema import INPUT_SHAPE, build_input_crop
from orthoserve.errors import NotApplicable
from orthoserve.imaging.image import GreyImage
from sample_images import CHILD, INFANT, LEGS, PELVIS, ULTRASOUND, create_dataset, load_pixels

NO_TAGS = {"PatientAge": None, "PatientBirthDate": None, "PatientOrientation": None}


def encode_png(pixels):
    return cv2.imencode(".png", np.ascontiguousarray(pixels))[1].tobytes()


def get_refusal_code(call, *arguments, **options):
    with pytest.raises(NotApplicable) as refusal:
        call(*arguments, **options)
    return refusal.value.code


def list_routes(engine, source):
    return {result.analysis for result in engine.auto(source, overlay="none")}


@pytest.mark.parametrize("shape", [(300, 400), (1024, 128), (300, 900)])
def test_build_input_crop_holds_whole_image(shape):
    image = GreyImage(np.zeros(shape, np.uint8))
    corners = build_input_crop(image).map_from_image(np.array([[0, 0], shape[::-1]]) - 0.5)
    assert corners.min() == pytest.approx(-0.5)
    assert corners.max() == pytest.approx(INPUT_SHAPE[0] - 0.5)


@pytest.mark.parametrize(
    ("sample", "route"),
    [(PELVIS, "pelvis-xray"), (CHILD, "child-pelvis"), (INFANT, "child-pelvis")],
)
def test_classify_maturity_selects_one_route_without_age(engine, sample, route):
    routes = list_routes(engine, create_dataset(path=sample, **NO_TAGS))
    assert routes & {"pelvis-xray", "child-pelvis"} == {route}


@pytest.mark.parametrize(
    ("sample", "join", "route"),
    [
        (PELVIS, np.hstack, "pelvis-xray"),
        (PELVIS, np.vstack, "pelvis-tilt"),
        (CHILD, np.hstack, "perthes"),
        (LEGS, np.hstack, "long-leg"),
    ],
)
def test_detect_joints_refuses_two_pictures(engine, sample, join, route):
    pair = create_dataset(join([load_pixels(sample)] * 2), sample)
    assert get_refusal_code(engine.analyse, route, pair) == "several_images"
    assert get_refusal_code(engine.auto, pair) == "several_images"


def test_detect_joints_refuses_third_leg_but_not_empty_canvas(engine):
    both = load_pixels(LEGS)
    right = both[:, : both.shape[1] // 2]
    three_legs = create_dataset(np.hstack([right, both]), LEGS)
    assert get_refusal_code(engine.auto, three_legs) == "several_images"
    assert list_routes(engine, create_dataset(np.hstack([0 * right, both]), LEGS)) == {"long-leg"}


@pytest.mark.parametrize(("across", "down"), [(1.33, 1), (1, 1.33)])
@pytest.mark.parametrize(
    ("sample", "route", "angle"), [(PELVIS, "pelvis-xray", "sharp"), (LEGS, "long-leg", "hka")]
)
def test_is_stretched_refuses_image_without_spacing(engine, sample, route, angle, across, down):
    expected = engine.analyse(route, encode_png(load_pixels(sample))).get(angle, "left").value
    stretched = encode_png(cv2.resize(load_pixels(sample), None, fx=across, fy=down))
    assert get_refusal_code(engine.analyse, route, stretched) == "distorted"
    result = engine.analyse(route, stretched, pixel_spacing_mm=f"{0.5 / down},{0.5 / across}")
    assert result.get(angle, "left").value == pytest.approx(expected, abs=1)


def test_is_stretched_trusts_stated_pixel_shape(engine):
    stretched = create_dataset(cv2.resize(load_pixels(PELVIS), None, fx=1, fy=1.3))
    assert engine.analyse("pelvis-tilt", stretched).get("rotation").value is not None


def test_detect_joints_leaves_ultrasound_without_header_to_its_route(engine):
    assert list_routes(engine, encode_png(load_pixels(ULTRASOUND))) == {"hip-ultrasound"}


def test_detect_joints_refuses_noise(engine):
    for seed in range(20):
        noise = np.random.default_rng(seed).integers(0, 4096, (300, 300), np.uint16)
        assert get_refusal_code(engine.auto, create_dataset(noise)) == "wrong_anatomy"
