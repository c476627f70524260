import base64

import cv2
import numpy as np
import pytest

import orthoserve
from orthoserve.engine import measure_marks
from orthoserve.result import Marks
from orthoserve.samples import SAMPLES
from sample_images import FIXTURES, PELVIS, create_dataset, get_angles, load_pixels, load_truth

ROUTE = "pelvis-xray"
REPLACED_HIP = SAMPLES / f"{ROUTE}.replaced-hip.dcm"


@pytest.fixture(scope="module")
def baseline(engine):
    return engine.analyse(ROUTE, PELVIS)


def get_refusal(engine, source, **options):
    with pytest.raises(orthoserve.Refusal) as caught:
        engine.analyse(ROUTE, source, **options)
    return caught.value.status, caught.value.code


@pytest.mark.parametrize("name", ["dysplasia", "dislocation"])
def test_analyse_measures_unseen_skeletons_close_to_their_truth(engine, name):
    path = SAMPLES / f"{ROUTE}.{name}.dcm"
    result, truth = engine.analyse(ROUTE, path), measure_marks(ROUTE, load_truth(path))
    assert get_angles(result) == pytest.approx(get_angles(truth), abs=4)
    for side in ("right", "left"):
        for score in ("ddh", "crowe"):
            assert result.get(score, side).label == truth.get(score, side).label
    pairs = [(result.get(m.name, m.side), m.value) for m in truth.measurements]
    is_held = [m.interval[0] <= true <= m.interval[1] for m, true in pairs if true and m.interval]
    assert len(is_held) > 15 and np.mean(is_held) > 0.7


def test_analyse_takes_a_path_bytes_or_a_dataset(baseline):
    for source in (str(PELVIS), PELVIS.read_bytes(), create_dataset()):
        assert get_angles(orthoserve.analyse(ROUTE, source)) == get_angles(baseline)


def test_measure_reproduces_every_value_from_the_keypoints(baseline):
    marks = Marks(
        keypoints=baseline.keypoints, flags=baseline.flags, spacing_mm=baseline.image.spacing_mm
    )
    again = measure_marks(ROUTE, marks)
    assert [(m.value, m.label) for m in again.measurements] == [
        (m.value, m.label) for m in baseline.measurements
    ]
    assert {m.interval for m in again.measurements} == {None}


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", [0, 1, 2, 3])
def test_analyse_keeps_the_sides_of_a_rotated_or_mirrored_image(
    engine, baseline, quarter_turns, mirrored
):
    def transform(array):
        return np.rot90(array[:, ::-1] if mirrored else array, quarter_turns)

    across, down = ("R", "L") if mirrored else ("L", "R")
    orientation = [(across, "F"), ("F", down), (down, "H"), ("H", across)][quarter_turns]
    result = engine.analyse(
        ROUTE, create_dataset(transform(load_pixels()), PatientOrientation=list(orientation))
    )
    assert result.image.side_source == "dicom"
    assert get_angles(result) == pytest.approx(get_angles(baseline), abs=1)
    original = [transform(axis) for axis in np.indices(load_pixels().shape)]
    for actual, expected in (
        zip(result.keypoints, baseline.keypoints, strict=True) if not mirrored else ()
    ):
        row, column = (axis[round(actual.y), round(actual.x)] for axis in original)
        assert np.hypot(column - expected.x, row - expected.y) < 5


@pytest.mark.parametrize("orientation", [None, ["X", "Y"], ["A", "F"], ["L"], ["L", "F"]])
def test_analyse_assumes_sides_without_a_valid_orientation_tag(engine, baseline, orientation):
    result = engine.analyse(
        ROUTE, create_dataset(np.rot90(load_pixels()), PatientOrientation=orientation)
    )
    assert result.image.side_source == "assumed"
    assert get_angles(result) == pytest.approx(get_angles(baseline), abs=1)


def test_analyse_detects_inverted_polarity(engine, baseline):
    result = engine.analyse(ROUTE, create_dataset(4095 - load_pixels()))
    assert get_angles(result) == pytest.approx(get_angles(baseline), abs=0.3)
    assert "inverted_greys" in [warning.code for warning in result.warnings]


def test_analyse_ignores_white_borders_and_markers(engine, baseline):
    pixels = np.pad(load_pixels() // 4, 90, constant_values=4095)
    pixels[120:160, 120:150] = 4095
    assert get_angles(engine.analyse(ROUTE, create_dataset(pixels))) == pytest.approx(
        get_angles(baseline), abs=1.5
    )


@pytest.mark.parametrize(
    "tags", [{"PixelSpacing": [0.5, 0.375]}, {"PixelSpacing": None, "PixelAspectRatio": [4, 3]}]
)
def test_analyse_gives_true_angles_for_non_square_pixels(engine, baseline, tags):
    wide = cv2.resize(load_pixels(), None, fx=4 / 3, fy=1, interpolation=cv2.INTER_CUBIC)
    assert get_angles(engine.analyse(ROUTE, create_dataset(wide, **tags))) == pytest.approx(
        get_angles(baseline), abs=1
    )


def test_analyse_withholds_impossible_millimetres(engine, baseline):
    result = engine.analyse(ROUTE, create_dataset(PixelSpacing=[1, 1]))
    assert {m.reason for m in result.distances} == {"implausible_spacing"}
    assert get_angles(result) == get_angles(baseline)


def test_analyse_withholds_crests_outside_the_image(engine, baseline):
    crest = max(k.y for k in baseline.keypoints if k.name == "iliac_crest")
    result = engine.analyse(ROUTE, create_dataset(load_pixels()[int(crest) + 40 :]))
    assert result.get("crowe", "right").reason == "iliac_crest_outside_image"
    assert get_angles(result) == pytest.approx(get_angles(baseline), abs=1.5)


@pytest.mark.parametrize("mirrored", [False, True])
def test_analyse_measures_an_unseen_cup_close_to_its_truth(engine, mirrored):
    pixels = load_pixels(REPLACED_HIP)[:, :: -1 if mirrored else 1]
    orientation = ["R" if mirrored else "L", "F"]
    result = engine.analyse(
        ROUTE, create_dataset(pixels, REPLACED_HIP, PatientOrientation=orientation)
    )
    truth = measure_marks(ROUTE, load_truth(REPLACED_HIP))
    for name in ("cup_inclination", "cup_anteversion", "femoral_offset", "acetabular_offset"):
        actual = result.get(name, "right")
        assert actual.value == pytest.approx(truth.get(name, "right").value, abs=4), name
        assert actual.interval
    expected = truth.get("leg_length_difference").value
    assert result.get("leg_length_difference").value == pytest.approx(expected, abs=3)
    assert result.get("ddh", "right").reason == "implant"
    assert result.get("cup_inclination", "left").reason == "not_replaced"
    assert None not in get_angles(result, sides=["left"])


def test_pack_without_the_new_networks_gives_null_with_a_reason():
    engine = orthoserve.Engine(routes=[ROUTE])
    for name in ("femur", "implant"):
        del engine.packs[ROUTE].networks[name]
    result = engine.analyse(ROUTE, REPLACED_HIP)
    assert result.get("cup_inclination", "right").reason == "not_in_pack"
    assert result.get("leg_length_difference").reason == "not_in_pack"
    assert result.get("centre_edge", "right").reason == "implant"
    assert None not in get_angles(result, sides=["left"])


def test_analyse_measures_neck_shaft_from_a_short_shaft(engine, baseline):
    trochanter = max(k.y for k in baseline.keypoints if k.name == "lesser_trochanter")
    result = engine.analyse(ROUTE, create_dataset(load_pixels()[: int(trochanter) + 60]))
    expected = get_angles(baseline, ["neck_shaft"])
    assert get_angles(result, ["neck_shaft"]) == pytest.approx(expected, abs=4)
    assert result.get("leg_length_difference").value is not None


@pytest.mark.parametrize("side", ["right", "left"])
def test_analyse_measures_a_single_hip_against_the_image(engine, baseline, side):
    pixels = load_pixels()
    half = np.hsplit(pixels, [pixels.shape[1] // 2])[side == "left"]
    result = engine.analyse(ROUTE, create_dataset(half))
    assert result.image.view == "single_hip"
    assert {m.side for m in result.measurements} == {side, None}
    assert "image_horizontal" in [warning.code for warning in result.warnings]
    low, high = result.get("centre_edge", side).interval
    assert low < baseline.get("centre_edge", side).value < high
    assert result.get("leg_length_difference").reason == "single_hip"


def test_analyse_refuses_what_is_not_an_adults_ap_hip(engine):
    pixels = load_pixels()
    noise = np.random.default_rng(0).integers(0, 4096, (500, 500), np.uint16)
    for other in (pixels[:200], noise, noise * 0):
        assert get_refusal(engine, create_dataset(other)) == (422, "wrong_anatomy")
    assert get_refusal(engine, FIXTURES / f"{ROUTE}.child.dcm") == (422, "immature_skeleton")
    assert get_refusal(engine, FIXTURES / f"{ROUTE}.frog-leg.dcm") == (422, "wrong_view")
    assert get_refusal(engine, create_dataset(Modality="US")) == (422, "wrong_modality")
    assert get_refusal(engine, create_dataset(PatientAge="006Y")) == (422, "immature_skeleton")
    assert get_refusal(engine, PELVIS, age_months=30) == (422, "immature_skeleton")


def test_analyse_ignores_an_age_of_zero_left_by_de_identification(engine, baseline):
    anonymous = create_dataset(PatientBirthDate="19000101", StudyDate="19000101")
    assert get_angles(engine.analyse(ROUTE, anonymous)) == get_angles(baseline)


@pytest.mark.parametrize("size", [256, 1280, 2001])
def test_overlay_is_upright_with_its_dots_on_the_keypoints(engine, size):
    result = engine.analyse(
        ROUTE, create_dataset(np.rot90(load_pixels())), overlay="png", overlay_size=size
    )
    overlay = result.overlay
    pixels = cv2.imdecode(np.frombuffer(base64.b64decode(overlay.data), np.uint8), cv2.IMREAD_COLOR)
    assert pixels.shape[:2] == (overlay.height, overlay.width)
    assert max(pixels.shape) == size
    positions = {
        (k.name, k.side): np.array(overlay.matrix) @ [k.x, k.y, 1] for k in result.keypoints
    }
    assert positions["iliac_crest", "left"][1] < positions["teardrop", "left"][1]
    assert positions["teardrop", "right"][0] < positions["teardrop", "left"][0]
    if size > 1000:
        x, y = positions["femoral_head_centre", "left"].round().astype(int)
        assert pixels[y, x].min() > 240


def cover_keypoint(baseline, name, intensity, offset=(0, 0)):
    [point] = [k for k in baseline.keypoints if (k.name, k.side) == (name, "right")]
    x, y = int(point.x) + offset[0], int(point.y) + offset[1]
    return create_dataset(
        cv2.rectangle(load_pixels(), (x - 14, y - 14), (x + 14, y + 14), intensity, -1)
    )


@pytest.mark.parametrize(
    ("name", "intensity", "lost"),
    [
        ("sourcil_medial", 0, ["tonnis"]),
        ("femoral_head_centre", 4000, ["centre_edge"]),
        ("sourcil_lateral", 4000, ["centre_edge", "tonnis", "sharp"]),
    ],
)
def test_covered_keypoint_nulls_only_the_angles_that_it_defines(
    engine, baseline, name, intensity, lost
):
    result = engine.analyse(ROUTE, cover_keypoint(baseline, name, intensity))
    for angle in ("centre_edge", "tonnis", "sharp"):
        actual = result.get(angle, "right")
        if angle in lost:
            assert actual.reason == f"{name}_hidden"
        else:
            assert actual.value == pytest.approx(baseline.get(angle, "right").value, abs=2.5)
    assert get_angles(result, sides=["left"]) == pytest.approx(
        get_angles(baseline, sides=["left"]), abs=1
    )


def test_covered_teardrop_leaves_the_other_angles_to_the_ischial_line(engine, baseline):
    result = engine.analyse(ROUTE, cover_keypoint(baseline, "teardrop", 4000))
    assert result.get("sharp", "right").reason == "teardrop_hidden"
    assert "ischial_line" in [warning.code for warning in result.warnings]
    actual, clean = (each.get("centre_edge", "left") for each in (result, baseline))
    assert actual.interval[0] < clean.value < actual.interval[1]
    assert np.ptp(actual.interval) > np.ptp(clean.interval)


def test_blurred_image_gets_intervals_that_hold_the_sharp_values(engine, baseline):
    blurred = engine.analyse(
        ROUTE, create_dataset(cv2.GaussianBlur(load_pixels(PELVIS), (0, 0), 4))
    )
    for side in ("right", "left"):
        actual, clean = (each.get("centre_edge", side) for each in (blurred, baseline))
        assert actual.interval[0] < clean.value < actual.interval[1]
        assert np.ptp(actual.interval) > 2 * np.ptp(clean.interval)


def test_object_on_a_hip_widens_its_remaining_intervals(engine, baseline):
    covered = engine.analyse(ROUTE, cover_keypoint(baseline, "femoral_neck_centre", 4000))
    right, left = (
        np.ptp(covered.get("sharp", side).interval) / np.ptp(baseline.get("sharp", side).interval)
        for side in ("right", "left")
    )
    assert right > 1.5 > left


def test_object_clear_of_the_keypoints_changes_no_angle(engine, baseline):
    result = engine.analyse(ROUTE, cover_keypoint(baseline, "sourcil_lateral", 0, (0, -50)))
    assert get_angles(result) == pytest.approx(get_angles(baseline), abs=1.5)
