import numpy as np
import pytest

from orthoserve import Engine
from orthoserve.analyses.pelvis_tilt.measure import measure
from orthoserve.analyses.points import Points
from orthoserve.annotation import Annotation, Estimate
from orthoserve.engine import measure_marks
from orthoserve.errors import NotApplicable
from orthoserve.result import SIDES, Flag, Keypoint, Marks
from orthoserve.settings import Settings
from sample_images import CHILD, FIXTURES, INFANT, LEGS, PELVIS, create_dataset, load_pixels

ROUTE = "pelvis-tilt"


def get_pose(result):
    return [result.get(name).value for name in ("tilt", "rotation", "pelvic_obliquity")]


def grade_pose(tilt, rotation, flags=()):
    estimates = {("tilt", None): Estimate(*tilt), ("rotation", None): Estimate(*rotation)}
    marks = Marks(keypoints=[], flags=[Flag(name=name) for name in flags])
    return {
        m.name: m for m in measure(Points(marks, annotation=Annotation(estimates=estimates)))[0]
    }


def test_pelvis_tilt_grades_a_rotated_infant_out_of_range(engine):
    result = engine.analyse(ROUTE, INFANT)
    tilt, rotation, _ = get_pose(result)
    assert (tilt, rotation) == (pytest.approx(8, abs=6), pytest.approx(-9, abs=2.5))
    assert result.get("positioning").label == "out_of_range"


def test_pelvis_tilt_negates_rotation_of_an_untagged_mirror_image(engine):
    baseline, mirrored = get_pose(engine.analyse(ROUTE, INFANT)), load_pixels(INFANT)[:, ::-1]
    untagged = engine.analyse(ROUTE, create_dataset(mirrored, INFANT, PatientOrientation=None))
    assert get_pose(untagged) == pytest.approx(np.multiply(baseline, [1, -1, -1]), abs=0.5)
    tagged = engine.analyse(ROUTE, create_dataset(mirrored, INFANT, PatientOrientation=["R", "F"]))
    assert get_pose(tagged) == pytest.approx(baseline, abs=0.5)


def test_pelvis_tilt_is_invariant_to_quarter_rotations(engine):
    sideways = create_dataset(np.rot90(load_pixels(CHILD)), CHILD, PatientOrientation=None)
    assert get_pose(engine.analyse(ROUTE, sideways)) == pytest.approx(
        get_pose(engine.analyse(ROUTE, CHILD)), abs=0.3
    )


@pytest.mark.parametrize(
    ("tilt", "rotation", "labels"),
    [
        ((2, 5), (-1, 2), ["acceptable"] * 3),
        ((6, 5), (0, 2), ["indeterminate", "acceptable", "indeterminate"]),
        ((5, 1), (-5, 1), ["acceptable", "acceptable", "out_of_range"]),
        ((0, 5), (8, 2), ["acceptable", "out_of_range", "out_of_range"]),
    ],
)
def test_measure_grades_angles_by_axis_and_positioning_by_circle(tilt, rotation, labels):
    actual = grade_pose(tilt, rotation)
    assert [actual[name].label for name in ("tilt", "rotation", "positioning")] == labels


@pytest.mark.parametrize(("tilt", "rotation"), [(0, 0), (4, 2), (-7, 1), (3, -5.5)])
def test_positioning_matches_a_monte_carlo_estimate(tilt, rotation):
    sigmas = np.array([5, 2]) / 1.645
    poses = np.random.default_rng(0).normal([tilt, rotation], sigmas, (100_000, 2))
    inside = np.mean(np.hypot(*poses.T) <= 6)
    assert grade_pose((tilt, 5), (rotation, 2))["positioning"].value == pytest.approx(
        inside, abs=0.012
    )


def test_positioning_is_null_without_intervals():
    positioning = grade_pose((0, 0), (0, 0))["positioning"]
    assert (positioning.value, positioning.label, positioning.reason) == (None, None, "no_interval")


def test_measure_leaves_an_adults_tilt_ungraded(engine):
    assert grade_pose((15, 2), (1, 1), ["mature_skeleton"])["positioning"].label == "acceptable"
    tilt = engine.analyse(ROUTE, PELVIS).get("tilt")
    assert tilt.value is not None and tilt.label is None


def test_measure_nulls_an_angle_beyond_the_trained_range():
    actual = grade_pose((26, 3), (0, 1))
    assert (actual["tilt"].value, actual["tilt"].reason) == (None, "beyond_trained_range")
    assert actual["positioning"].label == "out_of_range"


def test_positioning_limit_setting_changes_the_grade():
    lenient_engine = Engine(Settings(positioning_limit=25), routes=[ROUTE])
    assert lenient_engine.analyse(ROUTE, INFANT).get("positioning").label == "acceptable"


def test_pelvis_tilt_refuses_legs_and_single_hips(engine):
    half = load_pixels(PELVIS)[:, : load_pixels(PELVIS).shape[1] * 2 // 5]
    for source in (LEGS, create_dataset(half)):
        with pytest.raises(NotApplicable):
            engine.analyse(ROUTE, source)


def test_pelvis_xray_warns_of_rotation_beyond_the_limit(engine):
    def get_warning_codes(engine_under_test, source):
        return {
            warning.code for warning in engine_under_test.analyse("pelvis-xray", source).warnings
        }

    rotated, lenient_engine = (
        FIXTURES / "pelvis-xray.turned.dcm",
        Engine(Settings(positioning_limit=15)),
    )
    assert "rotation_out_of_range" in get_warning_codes(engine, rotated) - get_warning_codes(
        lenient_engine, rotated
    )
    assert "rotation_out_of_range" not in get_warning_codes(engine, PELVIS)


@pytest.mark.parametrize("has_teardrops", [True, False])
@pytest.mark.parametrize(
    ("right_width", "ratio", "mark"), [(24, 1.2, None), (10, 0.5, "borderline")]
)
def test_obturator_ratio_is_right_width_over_left(right_width, ratio, mark, has_teardrops):
    pairs = {"obturator_medial": (-20 + 40j, 20 + 40j)}
    pairs["obturator_lateral"] = (-20 - right_width + 32j, 40 + 32j)
    if has_teardrops:
        pairs["teardrop"] = (-60, 60)
    rotation = np.exp(0.4j)
    keypoints = [
        Keypoint(name=name, side=side, x=(point * rotation).real, y=(point * rotation).imag)
        for name, pair in pairs.items()
        for side, point in zip(SIDES, pair, strict=True)
    ]
    findings = measure_marks(ROUTE, Marks(keypoints=keypoints))
    assert (findings.get("obturator_ratio").value, findings.get("obturator_ratio").mark) == (
        ratio,
        mark,
    )
    assert findings.get("tilt").reason == "model_not_run"


def test_obturator_ratio_follows_rotation_and_a_readers_correction(engine):
    result = engine.analyse(ROUTE, INFANT, overlay="none")
    before = result.get("obturator_ratio").value
    assert before < 0.85, "Rotation to the patient's right narrows the right foramen."
    keypoint = next(
        k for k in result.keypoints if (k.name, k.side) == ("obturator_medial", "right")
    )
    keypoint.x, keypoint.source = keypoint.x + 8, "reader"
    after = engine.report(ROUTE, INFANT, result.model_dump(), overlay="none").get("obturator_ratio")
    assert after.corrected and after.value > before + 0.1
