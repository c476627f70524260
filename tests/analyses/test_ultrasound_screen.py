"""What is on the screen besides result hip: text, a second pane, colour."""

import logging
import socket

import cv2
import imagecodecs
import numpy as np
import pytest
from pydicom import uid

from orthoserve.analyses.hip_ultrasound import ocr, screen_text
from orthoserve.engine import measure_marks
from orthoserve.errors import NotApplicable, Unreadable
from orthoserve_training.ultrasound.held_out import build_true_marks
from orthoserve_training.ultrasound.speckle import simulate_frame
from orthoserve_training.ultrasound.warp import Deformation, warp_frame
from sample_images import ULTRASOUND, create_dataset, encapsulate_streams

ROUTE = "hip-ultrasound"
FRAME = simulate_frame(np.random.default_rng(2), "coronal", alpha=68, radius=80)
NORMAL, DISLOCATED = FRAME.pixels, warp_frame(FRAME, Deformation(-28, (0.1, -1.3))).pixels
TRUE_ALPHA = measure_marks(ROUTE, build_true_marks(FRAME)).get("alpha").value


def add_caption(pixels, *lines):
    screen = np.pad(pixels, ((0, 80), (0, 0)))
    for row, line in enumerate(lines):
        cv2.putText(screen, line, (60, len(pixels) + 28 + 36 * row), 0, 0.8, 255, 2, cv2.LINE_AA)
    return screen


def encode_png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def encode_loop(*frames, **tags):
    streams = [imagecodecs.jpeg8_encode(frame, level=92) for frame in frames]
    tags = {"Laterality": None, "NumberOfFrames": len(frames)} | tags
    return encapsulate_streams(
        create_dataset(frames[0], ULTRASOUND, **tags), uid.JPEGBaseline8Bit, *streams
    )


def get_measurement(result, name):
    return next(m for m in result.measurements if m.name == name)


def get_side_and_type(result):
    return get_measurement(result, "graf").side, get_measurement(result, "graf").label


def get_warning_codes(result):
    return {warning.code for warning in result.warnings}


def get_refusal_code(engine, source, **options):
    with pytest.raises(NotApplicable) as raised:
        engine.analyse(ROUTE, source, **options)
    return raised.value.code


def test_screen_text_names_side_offline_and_is_not_kept(engine, monkeypatch, caplog):
    def refuse_socket(*_, **__):
        raise AssertionError("The network was used.")

    ocr._load_recogniser.cache_clear()
    screen_text._cache.clear()
    monkeypatch.setattr(socket, "socket", refuse_socket)
    with caplog.at_level(logging.DEBUG):
        screen = encode_png(add_caption(NORMAL, "LT HIP", "QUIMBY BABY"))
        result = engine.analyse(ROUTE, screen, overlay="none")
    assert (get_side_and_type(result), result.image.side_source) == (("left", "I"), "screen_text")
    assert "QUIMBY" not in result.model_dump_json() + caplog.text + repr(screen_text._cache)


def test_tag_and_caller_outrank_screen_with_warning(engine):
    screen = add_caption(NORMAL, "RIGHT")
    tagged = engine.analyse(ROUTE, create_dataset(screen, ULTRASOUND, Laterality="L"))
    requested = engine.analyse(ROUTE, encode_png(screen), side="left")
    for result, source in ((tagged, "dicom"), (requested, "caller")):
        assert (get_side_and_type(result)[0], result.image.side_source) == ("left", source)
        assert "side_conflict" in get_warning_codes(result)
    agreeing = engine.analyse(ROUTE, create_dataset(screen, ULTRASOUND, Laterality="R"))
    assert "side_conflict" not in get_warning_codes(agreeing)


def test_stress_view_has_no_type_but_warns_of_decentring(engine):
    stable = engine.analyse(ROUTE, encode_png(add_caption(NORMAL, "RT HIP STRESS")))
    assert (get_measurement(stable, "graf").label, get_measurement(stable, "graf").reason) == (
        None,
        "stress_view",
    )
    assert get_measurement(stable, "alpha").value == pytest.approx(TRUE_ALPHA, abs=4)
    unstable = engine.analyse(ROUTE, encode_png(add_caption(DISLOCATED, "RT HIP STRESS")))
    assert (get_measurement(unstable, "graf").label, get_measurement(unstable, "graf").mark) == (
        None,
        "abnormal",
    )
    assert "decentred" in get_warning_codes(unstable)


def test_transverse_caption_withholds_grade(engine):
    result = engine.analyse(ROUTE, encode_png(add_caption(NORMAL, "RT HIP TRANS")))
    assert get_measurement(result, "graf").reason == "captioned_transverse"


def test_loop_of_both_hips_gives_each_hip(engine):
    right, left = add_caption(NORMAL, "RIGHT HIP"), add_caption(DISLOCATED, "LEFT HIP")
    loop = encode_loop(right, right, left, left, Laterality="R")
    assert sorted(map(get_side_and_type, engine.auto(loop))) == [("left", "III/IV"), ("right", "I")]
    result = engine.analyse(ROUTE, loop)
    [other] = {"left", "right"} - {get_side_and_type(result)[0]}
    assert [f"side={other}" in w.message for w in result.warnings if w.code == "both_hips"] == [
        True
    ]
    assert get_side_and_type(engine.analyse(ROUTE, loop, side="left")) == ("left", "III/IV")
    assert "decentred_frame" not in get_warning_codes(engine.analyse(ROUTE, loop, side="right"))


def test_loop_prefers_frame_at_rest(engine):
    stressed, rest = add_caption(NORMAL, "LT STRESS"), add_caption(NORMAL, "LT HIP")
    result = engine.analyse(ROUTE, encode_loop(stressed, rest, stressed))
    assert (result.image.frame, get_side_and_type(result)) == (1, ("left", "I"))


@pytest.mark.parametrize(("axis", "gap"), [(1, 0), (1, 30), (0, 0), (0, 30)])
def test_split_screen_is_measured_pane_by_pane(engine, axis, gap):
    first, second = add_caption(NORMAL, "RIGHT HIP"), add_caption(DISLOCATED, "LEFT HIP")
    between = np.zeros((gap, first.shape[1]) if axis == 0 else (len(first), gap), np.uint8)
    screen = encode_png(np.concatenate([first, between, second], axis=axis))
    assert get_refusal_code(engine, screen) == "several_images"
    results = engine.auto(screen, overlay="none")
    assert list(map(get_side_and_type, results)) == [("right", "I"), ("left", "III/IV")]
    assert [result.image.pane for result in results] == [1, 2]
    selected = engine.analyse(ROUTE, screen, side="left", overlay="none")
    assert selected.keypoints == results[1].keypoints
    assert all((k.y, k.x)[axis] > first.shape[axis] for k in selected.keypoints)


def test_pane_option_selects_uncaptioned_pane(engine):
    screen = encode_png(np.hstack([DISLOCATED, NORMAL]))
    assert get_refusal_code(engine, screen, side="left") == "several_images"
    assert list(map(get_side_and_type, engine.auto(screen))) == [(None, "III/IV"), (None, "I")]
    assert get_side_and_type(engine.analyse(ROUTE, screen, pane=2, side="left")) == ("left", "I")
    with pytest.raises(Unreadable, match="one picture"):
        engine.analyse(ROUTE, encode_png(NORMAL), pane=2)


@pytest.mark.parametrize(
    ("labels", "sides"), [("RL", [None, None]), (["RT HIP", ""], ["right", None])]
)
def test_laterality_tag_never_names_two_panes(engine, labels, sides):
    screen = np.hstack([add_caption(NORMAL, label) for label in labels])
    results = engine.auto(create_dataset(screen, ULTRASOUND, Laterality="L"), overlay="none")
    assert [get_side_and_type(result)[0] for result in results] == sides


def test_empty_half_is_no_pane(engine):
    result = engine.analyse(ROUTE, encode_png(np.hstack([NORMAL, 0 * NORMAL])))
    assert (result.image.pane, get_side_and_type(result)) == (None, (None, "I"))


def test_doppler_hides_keypoint_but_tint_does_not(engine):
    rgb = cv2.cvtColor(NORMAL, cv2.COLOR_GRAY2BGR)
    sepia = engine.analyse(ROUTE, encode_png((rgb * (0.55, 0.8, 1)).astype(np.uint8)))
    assert get_side_and_type(sepia) == (None, "I") and get_measurement(sepia, "beta").value
    labrum = FRAME.contours.labrum.astype(int).tolist()
    result = engine.analyse(ROUTE, encode_png(cv2.circle(rgb, labrum, 10, (0, 60, 230), -1)))
    assert get_measurement(result, "beta").reason == "labrum_hidden"
    assert get_measurement(result, "alpha").value == pytest.approx(TRUE_ALPHA, abs=4)


def test_shadow_hides_keypoint_in_it(engine):
    x, shadowed = int(FRAME.contours.centre[0]), NORMAL.copy()
    shadowed[:, x - 15 : x + 15] //= 8
    result = engine.analyse(ROUTE, encode_png(shadowed))
    assert get_measurement(result, "femoral_head_coverage").reason == "head_medial_hidden"
    assert get_measurement(result, "alpha").value == pytest.approx(TRUE_ALPHA, abs=4)


@pytest.mark.parametrize("intensity", [255, 130])
def test_patch_hides_only_keypoint_under_it(engine, intensity):
    limb = FRAME.contours.roof[-1].astype(int).tolist()
    result = engine.analyse(ROUTE, encode_png(cv2.circle(NORMAL.copy(), limb, 18, intensity, -1)))
    assert get_measurement(result, "alpha").reason == "ilium_lower_limb_hidden"
    assert get_measurement(result, "graf").label is None
    assert (
        get_measurement(result, "beta").value
        and get_measurement(result, "femoral_head_coverage").value
    )
    assert [point.name for point in result.withheld] == ["ilium_lower_limb"]


def test_stretched_image_is_refused_without_pixel_shape(engine):
    stretched = encode_png(cv2.resize(NORMAL, None, fx=1.5, fy=1))
    assert get_refusal_code(engine, stretched) == "distorted"
    result = engine.analyse(ROUTE, stretched, pixel_spacing_mm=(0.12, 0.08))
    assert get_measurement(result, "alpha").value == pytest.approx(TRUE_ALPHA, abs=4)
