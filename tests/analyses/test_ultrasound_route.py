import tracemalloc
from copy import deepcopy

import cv2
import imagecodecs
import numpy as np
import pytest
from pydicom import uid

from orthoserve.budget import Budget, use_budget
from orthoserve.engine import measure_marks
from orthoserve.errors import DeadlineExceeded, NotApplicable
from orthoserve_training.ultrasound.held_out import build_true_marks
from orthoserve_training.ultrasound.speckle import simulate_frame
from orthoserve_training.ultrasound.warp import Deformation, warp_frame
from sample_images import (
    PELVIS,
    ULTRASOUND,
    create_dataset,
    encapsulate_streams,
    load_pixels,
    load_truth,
    to_bytes,
)

ROUTE, COVERAGE = "hip-ultrasound", "femoral_head_coverage"


def create_ultrasound(pixels=None, **tags):
    return create_dataset(pixels, ULTRASOUND, **tags)


def get_values(findings):
    return [findings.get(n, findings.angles[0].side).value for n in ("alpha", COVERAGE)]


def encode_png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


@pytest.fixture(scope="module")
def baseline(engine):
    return engine.analyse(ROUTE, ULTRASOUND)


def test_sample_is_measured_and_typed_by_age(baseline):
    assert get_values(baseline) == pytest.approx(
        get_values(measure_marks(ROUTE, load_truth(ULTRASOUND))), abs=3
    )
    assert baseline.get("graf", "left").label == "I/IIa"
    assert baseline.get("femoral_head_diameter", "left").value == pytest.approx(16, abs=1)
    assert [contour.name for contour in baseline.contours] == ["ilium", "femoral_head", "labrum"]
    assert (baseline.image.calibration, baseline.image.side_source) == (
        "ultrasound-region",
        "dicom",
    )
    assert baseline.get("alpha", "left").interval


@pytest.mark.parametrize("transform", [np.fliplr, np.flipud, np.rot90, np.transpose])
def test_values_are_invariant_to_screen_layout(engine, baseline, transform):
    result = engine.analyse(ROUTE, encode_png(transform(load_pixels(ULTRASOUND))))
    assert get_values(result) == pytest.approx(get_values(baseline), abs=0.5)
    assert (result.image.side_source, result.angles[0].side) == ("unknown", None)


def test_values_follow_warped_anatomy(engine):
    frame = simulate_frame(np.random.default_rng(2), "coronal", alpha=68, radius=80)
    for deformation in (Deformation(), Deformation(-14, (0.1, 0)), Deformation(0, (0, -0.4))):
        warped = warp_frame(frame, deformation)
        truth = measure_marks(ROUTE, build_true_marks(warped))
        assert get_values(engine.analyse(ROUTE, encode_png(warped.pixels))) == pytest.approx(
            get_values(truth), abs=4
        )
    dislocated = engine.analyse(
        ROUTE, encode_png(warp_frame(frame, Deformation(-28, (0.1, -1.3))).pixels)
    )
    assert (dislocated.get("graf").label, dislocated.get("alpha").reason) == ("III/IV", "decentred")


def test_other_anatomy_view_modality_and_age_are_refused(engine):
    def get_refusal_code(source, **options):
        with pytest.raises(NotApplicable) as refusal:
            engine.analyse(ROUTE, source, **options)
        return refusal.value.code

    rng = np.random.default_rng(0)
    assert (
        get_refusal_code(encode_png(simulate_frame(rng, "transverse", radius=80).pixels))
        == "wrong_view"
    )
    assert (
        get_refusal_code(encode_png(simulate_frame(rng, "other", radius=80).pixels))
        == "wrong_anatomy"
    )
    assert get_refusal_code(encode_png(load_pixels(PELVIS))) == "wrong_anatomy"
    assert get_refusal_code(PELVIS) == "wrong_modality"
    assert get_refusal_code(ULTRASOUND, age_months=13) == "age_out_of_range"


def test_pixel_aspect_ratio_gives_true_angles(engine, baseline):
    squashed = cv2.resize(
        load_pixels(ULTRASOUND), None, fx=1, fy=0.75, interpolation=cv2.INTER_AREA
    )
    tags = {"SequenceOfUltrasoundRegions": None, "PixelAspectRatio": [4, 3], "PixelSpacing": [1, 1]}
    result = engine.analyse(ROUTE, create_ultrasound(squashed, **tags))
    assert get_values(result) == pytest.approx(get_values(baseline), abs=1.5)
    assert (result.image.calibration, result.image.spacing_mm) == ("none", None)


def test_scale_comes_from_region_that_holds_keypoints(engine, baseline):
    pixels = load_pixels(ULTRASOUND)
    [original_region] = create_ultrasound().SequenceOfUltrasoundRegions

    def create_region(**changes):
        changed = deepcopy(original_region)
        changed.update(changes)
        return changed

    def get_spacing(*regions):
        wide = create_ultrasound(
            np.pad(pixels, ((0, 0), (0, 200))), SequenceOfUltrasoundRegions=list(regions)
        )
        return engine.analyse(ROUTE, wide).image.spacing_mm

    other_scale = {"PhysicalDeltaX": 0.02, "PhysicalDeltaY": 0.02}
    edge = pixels.shape[1]
    beside = create_region(RegionLocationMinX0=edge, RegionLocationMaxX1=edge + 199, **other_scale)
    assert (
        get_spacing(beside, create_region(RegionSpatialFormat=3, **other_scale), original_region)
        == baseline.image.spacing_mm
    )
    assert get_spacing(beside) is None
    assert get_spacing(create_region(RegionLocationMaxX1=5000)) is None
    assert get_spacing(original_region, create_region(**other_scale)) is None


@pytest.mark.parametrize("photometric", ["RGB", "YBR_FULL"])
def test_colour_is_converted_once(engine, baseline, photometric):
    luminance = load_pixels(ULTRASOUND)
    rest = luminance if photometric == "RGB" else np.full_like(luminance, 128)
    dataset = create_ultrasound(
        SamplesPerPixel=3, PhotometricInterpretation=photometric, PlanarConfiguration=1
    )
    dataset.PixelData = np.stack([luminance, rest, rest]).tobytes()
    assert get_values(engine.analyse(ROUTE, dataset)) == get_values(baseline)


def encode_loop(*frames):
    streams = [imagecodecs.jpeg8_encode(np.ascontiguousarray(f), level=92) for f in frames]
    return encapsulate_streams(
        create_ultrasound(frames[0], NumberOfFrames=len(frames)), uid.JPEGBaseline8Bit, *streams
    )


def test_loop_is_measured_on_best_plane_not_best_angle(engine):
    frame = simulate_frame(np.random.default_rng(5), "coronal", alpha=55, radius=70)
    steeper_but_bent = warp_frame(frame, Deformation(12, wing_deg=-30)).pixels
    dislocated = warp_frame(frame, Deformation(-22, (0.1, -1.2))).pixels
    blank = np.zeros_like(frame.pixels)

    result = engine.analyse(
        ROUTE, encode_loop(blank, steeper_but_bent, frame.pixels, steeper_but_bent)
    )
    assert result.image.frame == 2
    assert get_values(result)[0] == pytest.approx(55, abs=4)
    assert "decentred_frame" not in {warning.code for warning in result.warnings}

    unstable = encode_loop(blank, frame.pixels, dislocated)
    assert "decentred_frame" in {w.code for w in engine.analyse(ROUTE, unstable).warnings}
    assert engine.analyse(ROUTE, unstable, frame=2).get("graf", "left").label == "III/IV"
    with pytest.raises(NotApplicable):
        engine.analyse(ROUTE, encode_loop(blank, blank))


def test_loop_reports_single_dislocated_frame(engine):
    frame = simulate_frame(np.random.default_rng(5), "coronal", alpha=55, radius=70)
    frames = [frame.pixels] * 30
    frames[13] = warp_frame(frame, Deformation(-22, (0.1, -1.2))).pixels
    warnings = engine.analyse(ROUTE, encode_loop(*frames), overlay="none").warnings
    assert ["frame 13" in w.message for w in warnings if w.code == "decentred_frame"] == [True]


def test_loop_stops_at_next_frame_after_deadline(engine):
    checks = []

    class Expiring(Budget):
        def check_deadline(self):
            checks.append(None)
            if len(checks) > 20:
                raise DeadlineExceeded("deadline", "Too late.")

    with pytest.raises(DeadlineExceeded), use_budget(Expiring()):
        engine.analyse(ROUTE, encode_loop(*[load_pixels(ULTRASOUND)] * 100))
    assert len(checks) < 50


def test_loop_is_decoded_frame_by_frame(engine):
    frame = cv2.resize(load_pixels(ULTRASOUND), None, fx=2, fy=2)
    loop = encode_loop(*[frame] * 60)
    tracemalloc.start()
    engine.analyse(ROUTE, loop, overlay="none")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * frame.nbytes


def test_measure_endpoint_reproduces_values(client):
    for dataset in (create_ultrasound(), create_ultrasound(Laterality=None)):
        first = client.post(f"/v1/{ROUTE}?overlay=none", content=to_bytes(dataset)).json()
        again = client.post(f"/v1/{ROUTE}/measure", json=first).json()
        for group in ("angles", "distances", "scores"):
            for before, after in zip(first[group], again[group], strict=True):
                value = None if before["name"] == "standard_plane" else before["value"]
                # Without an interval, only the likelier Graf type is named.
                label = "IIa" if before["name"] == "graf" else before["label"]
                assert (after["value"], after["label"], after["interval"]) == (value, label, None)
