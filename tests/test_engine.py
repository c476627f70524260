import cv2
import numpy as np
import pytest
from pydicom import uid

from orthoserve import Engine, Refusal
from orthoserve.options import Options
from sample_images import CHILD, PELVIS, create_dataset, encode_sample, load_pixels


def test_auto_lists_skipped_routes(engine):
    answer = engine.run("auto", CHILD, Options(overlay="none"))
    assert "perthes" in [outcome.analysis.name for outcome in answer.outcomes]
    assert [(one.analysis, one.code) for one in answer.skipped] == [
        ("pelvis-xray", "immature_skeleton")
    ]


def test_auto_refuses_with_one_message(engine):
    pixels = load_pixels()
    noise = np.random.default_rng(0).integers(0, 4096, (500, 500), np.uint16)
    for other in (pixels[: len(pixels) // 3], noise):
        with pytest.raises(Refusal) as refusal:
            engine.auto(create_dataset(other, PatientAge="040Y"))
        assert refusal.value.code == "wrong_anatomy"
        assert refusal.value.detail.count(".") == 1 and "2 to 11" not in refusal.value.detail


def test_engine_runs_only_its_routes():
    engine = Engine(routes=["pelvis-tilt"])
    assert [result.analysis for result in engine.auto(PELVIS, overlay="none")] == ["pelvis-tilt"]
    with pytest.raises(Refusal, match="serves pelvis-tilt"):
        engine.analyse("long-leg", PELVIS)


def test_overlay_size_changes_no_value(engine):
    large = cv2.resize(load_pixels(), None, fx=3.4, fy=3.4)
    source = encode_sample(uid.JPEG2000Lossless, large, PixelSpacing=None)
    usual, finer = (engine.analyse("pelvis-xray", source, overlay_size=s) for s in (None, 2600))
    assert (finer.keypoints, finer.measurements) == (usual.keypoints, usual.measurements)
    assert max(finer.overlay.width, finer.overlay.height) == 2600
