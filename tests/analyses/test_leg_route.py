import cv2
import numpy as np
import pytest

from orthoserve import Refusal
from orthoserve.analyses.long_leg.joints import predict_limb
from orthoserve.analyses.long_leg.roi import JOINTS, Limb, compute_joint_centre
from orthoserve.engine import measure_marks
from orthoserve.imaging.image import GreyImage
from orthoserve.result import IntervalCalibration, Marks
from orthoserve_training.leg.faults import add_seam
from sample_images import (
    CHILD,
    INFANT,
    LEGS,
    PELVIS,
    ULTRASOUND,
    create_dataset,
    get_angles,
    load_pixels,
    load_truth,
)

ROUTE = "long-leg"
NAMES = ("hka", "mldfa", "mpta", "jlca")
GRADED = (*NAMES, "ldta")


@pytest.fixture(scope="module")
def baseline(engine):
    return engine.analyse(ROUTE, LEGS)


def analyse_pixels(engine, pixels, options=None, **tags):
    return engine.analyse(ROUTE, create_dataset(pixels, LEGS, **tags), **options or {})


def get_row(result, name):
    return int(np.mean([k.y for k in result.keypoints if k.name == name]))


def crop_right_leg(baseline):
    middle = np.mean([k.x for k in baseline.keypoints if k.name == "plafond_medial"])
    return load_pixels(LEGS)[:, : int(middle)]


def test_sample_is_measured_close_to_its_truth(baseline):
    truth = measure_marks(ROUTE, load_truth(LEGS))
    assert get_angles(baseline, ["hka"]) == pytest.approx(get_angles(truth, ["hka"]), abs=0.8)
    assert get_angles(baseline, NAMES) == pytest.approx(get_angles(truth, NAMES), abs=2)
    assert get_angles(baseline, ["leg_length"]) == pytest.approx(
        get_angles(truth, ["leg_length"]), abs=2
    )
    assert baseline.get("hka", "right").label == "varus"
    assert baseline.get("hka", "left").label is None
    assert baseline.get("cpak", "left").reason == "knee_implant"
    positions = {k.name: np.array([k.x, k.y]) for k in baseline.keypoints if k.side == "left"}
    assert 2 * positions["femoral_notch"] == pytest.approx(
        positions["femoral_condyle_lateral"] + positions["femoral_condyle_medial"], abs=0.03
    )
    assert max(baseline.overlay.width, baseline.overlay.height) == 2560


@pytest.mark.parametrize(
    ("change", "orientation"),
    [
        (np.fliplr, ["R", "F"]),
        (np.rot90, ["F", "R"]),
        (lambda pixels: np.rot90(pixels, 2), ["R", "H"]),
        (lambda pixels: np.rot90(pixels, 3), ["H", "L"]),
        (lambda pixels: 4095 - pixels, ["L", "F"]),
        (lambda pixels: cv2.resize(pixels, None, fx=4, fy=4), ["L", "F"]),
    ],
)
def test_angles_are_invariant_to_storage(engine, baseline, change, orientation):
    result = analyse_pixels(engine, change(load_pixels(LEGS)), PatientOrientation=orientation)
    assert get_angles(result, NAMES) == pytest.approx(get_angles(baseline, NAMES), abs=0.5)


def test_single_leg_is_named_by_caller_tag_or_anatomy(engine, baseline):
    leg, hka = crop_right_leg(baseline), baseline.get("hka", "right").value
    cases = [
        (leg, {}, {}, "right", "assumed", False),
        (leg[:, ::-1], {}, {}, "left", "assumed", False),
        (leg[:, ::-1], {}, {"PatientOrientation": ["R", "F"]}, "right", "dicom", False),
        (leg, {}, {"ImageLaterality": "R"}, "right", "dicom", False),
        (leg, {}, {"Laterality": "L"}, "left", "dicom", True),
        (leg, {"side": "right"}, {"Laterality": "L"}, "right", "caller", True),
    ]
    for pixels, options, tags, side, source, conflict in cases:
        result = analyse_pixels(engine, pixels, options, **{"PatientOrientation": None} | tags)
        assert result.image.side_source == source
        assert result.get("hka", side).value == pytest.approx(hka, abs=0.3)
        assert ("side_conflict" in [warning.code for warning in result.warnings]) == conflict


def test_joint_outside_image_nulls_dependent_values(engine, baseline):
    no_hips = analyse_pixels(
        engine, load_pixels(LEGS)[get_row(baseline, "femoral_head_centre") + 120 :]
    )
    assert no_hips.get("hka", "right").reason == "femoral_head_centre_outside_image"
    assert get_angles(no_hips, ["mpta"]) == pytest.approx(get_angles(baseline, ["mpta"]), abs=0.5)
    no_ankles = analyse_pixels(
        engine, load_pixels(LEGS)[: get_row(baseline, "plafond_medial") - 120]
    )
    assert no_ankles.get("mpta", "left").reason == "plafond_lateral_outside_image"
    assert get_angles(no_ankles, ["mldfa"]) == pytest.approx(
        get_angles(baseline, ["mldfa"]), abs=0.5
    )


def test_uncertain_ldta_stays_null_when_measured_again(engine, baseline, monkeypatch):
    calibration = engine.packs[ROUTE].pack.manifest.calibration
    monkeypatch.setitem(calibration, "ldta", IntervalCalibration(scale=100, evidence="simulation"))
    result = engine.analyse(ROUTE, LEGS)
    for findings in (
        result,
        measure_marks(ROUTE, Marks.model_validate_json(result.model_dump_json())),
    ):
        assert findings.get("ldta", "left").reason == "ldta_uncertain"
        assert get_angles(findings, NAMES) == get_angles(baseline, NAMES)


def test_implausibly_short_tibia_withholds_hka(engine, baseline):
    pixels, shin = load_pixels(LEGS), get_row(baseline, "tibial_spine") + 200
    right = pixels[:, : crop_right_leg(baseline).shape[1]]
    right[shin:] = np.pad(right[shin + 200 :], ((0, 200), (0, 0)))
    result = analyse_pixels(engine, pixels)
    assert result.get("hka", "right").reason.endswith("_uncertain")
    assert result.get("hka", "left").value == pytest.approx(
        baseline.get("hka", "left").value, abs=0.3
    )


def test_implausible_leg_is_null_beside_a_measured_one(engine, baseline):
    pixels = load_pixels(LEGS)
    [spine] = [k for k in baseline.keypoints if (k.name, k.side) == ("tibial_spine", "right")]
    knee = pixels[int(spine.y) - 160 : int(spine.y) + 160, int(spine.x) - 120 : int(spine.x) + 120]
    knee[:] = knee[:, ::-1].copy()
    result = analyse_pixels(engine, pixels)
    assert result.get("hka", "right").reason == "femoral_head_centre_uncertain"
    assert result.get("hka", "left").value == pytest.approx(
        baseline.get("hka", "left").value, abs=0.3
    )
    assert "leg_not_measured" in [warning.code for warning in result.warnings]


def test_knee_shin_and_pelvis_images_are_refused(engine, baseline):
    knee = get_row(baseline, "tibial_spine")
    for pixels in (
        load_pixels(LEGS)[knee - 350 : knee + 350],
        crop_right_leg(baseline)[knee - 150 :],
        load_pixels(PELVIS),
    ):
        with pytest.raises(Refusal) as caught:
            analyse_pixels(engine, pixels)
        assert caught.value.code == "wrong_anatomy"


def test_missing_spacing_nulls_lengths_only(engine, baseline):
    result = analyse_pixels(engine, None, PixelSpacing=None)
    assert get_angles(result, NAMES) == get_angles(baseline, NAMES)
    assert {m.reason for m in result.distances if m.unit == "mm"} == {"no_pixel_spacing"}


@pytest.mark.parametrize(
    ("path", "routes"),
    [
        (PELVIS, {"pelvis-xray", "pelvis-tilt"}),
        (CHILD, {"perthes", "child-pelvis", "pelvis-tilt"}),
        (INFANT, {"child-pelvis", "pelvis-tilt"}),
        (ULTRASOUND, {"hip-ultrasound"}),
        (LEGS, {"long-leg"}),
    ],
)
def test_auto_selects_routes_by_anatomy(engine, path, routes):
    assert {result.analysis for result in engine.auto(path)} == routes


def get_null_reasons(result, side):
    return {
        m.name: m.reason
        for m in result.angles
        if m.side == side and m.value is None and m.name in GRADED
    }


@pytest.mark.parametrize(
    ("start", "end", "crossing"),
    [
        ("femoral_head_centre", "femoral_notch", ["hka", "mldfa"]),
        ("tibial_spine", "plafond_medial", ["hka", "mpta", "ldta"]),
    ],
)
def test_slipped_seam_nulls_values_that_cross_it(engine, baseline, start, end, crossing):
    row = (get_row(baseline, start) + get_row(baseline, end)) / 2
    slip = 15 / baseline.image.spacing_mm[1]
    result = analyse_pixels(engine, add_seam(load_pixels(LEGS), row, slip))
    for findings in (
        result,
        measure_marks(ROUTE, Marks.model_validate_json(result.model_dump_json())),
    ):
        for side in ("right", "left"):
            assert get_null_reasons(findings, side) == dict.fromkeys(crossing, "stitching_error")
        assert findings.get("leg_length", "right").reason == "stitching_error"
    assert get_angles(result, ["jlca"]) == pytest.approx(get_angles(baseline, ["jlca"]), abs=0.5)


def test_aligned_seam_changes_nothing(engine, baseline):
    result = analyse_pixels(
        engine, add_seam(load_pixels(LEGS), get_row(baseline, "femoral_notch") - 300, 0)
    )
    assert get_angles(result, NAMES) == pytest.approx(get_angles(baseline, NAMES), abs=0.3)


def add_ball(baseline, name, side, radius_mm, offset_mm=(0, 0)):
    [point] = [k for k in baseline.keypoints if (k.name, k.side) == (name, side)]
    pixel_mm = baseline.image.spacing_mm[1]
    centre = np.array([point.x, point.y]) + np.array(offset_mm) / pixel_mm
    return cv2.circle(
        load_pixels(LEGS), centre.astype(int).tolist(), int(radius_mm / pixel_mm), 3900, -1
    )


def test_occluded_plateau_keeps_hka(engine, baseline):
    result = analyse_pixels(
        engine, add_ball(baseline, "tibial_plateau_lateral", "right", 7, (-3, 3))
    )
    assert get_null_reasons(result, "right") == dict.fromkeys(
        ["mpta", "jlca"], "tibial_plateau_lateral_hidden"
    )
    assert get_angles(result, ["hka"]) == pytest.approx(get_angles(baseline, ["hka"]), abs=0.4)
    assert result.get("leg_length", "right").value
    assert "tibial_plateau_lateral" in [k.name for k in result.withheld]


def test_round_shield_is_not_taken_for_femoral_head(engine, baseline):
    result = analyse_pixels(engine, add_ball(baseline, "femoral_head_centre", "right", 32, (15, 5)))
    assert get_null_reasons(result, "right") == dict.fromkeys(
        ["hka", "mldfa"], "femoral_head_centre_hidden"
    )
    assert get_angles(result, ["mpta"]) == pytest.approx(get_angles(baseline, ["mpta"]), abs=0.5)


def test_object_clear_of_keypoints_changes_nothing(engine, baseline):
    result = analyse_pixels(engine, add_ball(baseline, "femoral_notch", "right", 12, (0, -40)))
    assert get_angles(result, NAMES) == pytest.approx(get_angles(baseline, NAMES), abs=0.7)


def test_predict_limb_replaces_the_other_legs_ankle(engine, baseline):
    centres = {}
    for side in ("right", "left"):
        points = {k.name: np.array([k.x, k.y]) for k in baseline.keypoints if k.side == side}
        centres[side] = np.array([compute_joint_centre(joint, points) for joint in JOINTS])
    limb = Limb(np.vstack([centres["right"][:2], centres["left"][2]]), lateral_on_right=False)
    network = engine.packs[ROUTE].networks["joint"]
    prediction = predict_limb(GreyImage(load_pixels(LEGS)), network, limb)
    assert prediction.limb.joints == pytest.approx(centres["right"], abs=3)


def test_reader_keypoints_alone_give_every_value(engine, baseline):
    keypoints = [k.model_copy(update={"source": "reader"}) for k in baseline.keypoints]
    findings = measure_marks(
        ROUTE, Marks(keypoints=keypoints, spacing_mm=baseline.image.spacing_mm)
    )
    assert [m.value for m in findings.measurements] == [m.value for m in baseline.measurements]
