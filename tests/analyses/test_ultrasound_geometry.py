import cmath
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orthoserve.analyses.hip_ultrasound.grade import grade_hip
from orthoserve.analyses.hip_ultrasound.quantities import ALPHA, BETA, STANDARD_PLANE
from orthoserve.analyses.hip_ultrasound.quantities import COVERAGE as HEAD_COVERAGE
from orthoserve.analyses.points import Points
from orthoserve.engine import measure_marks
from orthoserve.errors import Unreadable
from orthoserve.options import Thresholds
from orthoserve.result import Contour, Flag, Keypoint, Marks

COVERAGE = "femoral_head_coverage"


def build_marks(
    alpha=65, beta=50, coverage=60, transform=lambda z: z, flags=(), without=(), **fields
):
    points = {
        "baseline_cranial": -100,
        "baseline_caudal": -20,
        "roof_tangent": 0,
        "ilium_lower_limb": cmath.rect(100, math.radians(alpha)),
        "bony_rim": 2j,
        "labrum": 2j + cmath.rect(70, -math.radians(beta)),
        "head_lateral": 120 + 2j * (coverage - 100),
        "head_medial": 120 + 2j * coverage,
    }
    transformed = {
        name: complex(transform(complex(z))) for name, z in points.items() if name not in without
    }
    return Marks(
        keypoints=[Keypoint(name=n, side=None, x=z.real, y=z.imag) for n, z in transformed.items()],
        flags=[Flag(name=name) for name in flags],
        **fields,
    )


def measure_hip(*arguments, thresholds=None, **options):
    return measure_marks(
        "hip-ultrasound", build_marks(*arguments, **options), thresholds=thresholds
    )


def get_warning_codes(findings):
    return {warning.code for warning in findings.warnings}


@given(
    st.integers(30, 80), st.integers(30, 120), st.integers(25, 95), st.floats(-3, 3), st.booleans()
)
def test_values_are_invariant_to_rotation_scale_and_mirroring(
    alpha, beta, coverage, angle, mirrored
):
    def transform(z):
        return (z.conjugate() if mirrored else z) * cmath.rect(1.7, angle) + 500 + 400j

    findings = measure_hip(alpha, beta, coverage, transform)
    assert [findings.get(n).value for n in ("alpha", "beta", COVERAGE)] == [alpha, beta, coverage]


def test_pixel_aspect_gives_true_angles():
    assert measure_hip(60, pixel_aspect=4 / 3).get("alpha").value == 66.6


@pytest.mark.parametrize(
    ("alpha", "beta", "days", "label"),
    [
        (59.5, 50, None, "I"),
        (59.4, 50, None, "IIa/IIb"),
        (59.4, 50, 83, "IIa"),
        (49.5, 50, 84, "IIb"),
        (49.4, 77.4, 10, "IIc"),
        (42.5, 77.5, 10, "D"),
        (42.4, 60, 10, "III/IV"),
    ],
)
def test_graf_type_follows_alpha_beta_and_age(alpha, beta, days, label):
    graf = measure_hip(alpha, beta, age_days=days).get("graf")
    assert (graf.value, graf.label) == (None, label)


@pytest.mark.parametrize(
    ("alpha", "beta", "days", "label", "mark"),
    [
        (66, 50, 30, "I", None),
        (61, 50, 30, "I/IIa", "borderline"),
        (58, 50, 100, "I/IIb", "borderline"),
        (58, 50, None, "I/IIa/IIb", "borderline"),
        (55, 50, 100, "IIb", "abnormal"),
        (50, 50, 100, "IIb/IIc", "abnormal"),
        (46, 77, 30, "IIc/D", "abnormal"),
        (42, 60, 30, "IIc/III/IV", "abnormal"),
    ],
)
def test_graf_names_both_types_near_a_limit(alpha, beta, days, label, mark):
    measurements, warnings = grade_hip(
        Points(Marks(keypoints=[], age_days=days)),
        ALPHA.create_measurement(None, alpha, half_width=6),
        BETA.create_measurement(None, beta, half_width=6),
        HEAD_COVERAGE.create_measurement(None, 60),
        STANDARD_PLANE.create_null(None, None, "standard"),
    )
    assert (measurements[3].label, measurements[3].mark) == (label, mark)
    assert ("borderline" in {warning.code for warning in warnings}) == ("/" in label)


def test_age_range_spanning_day_84_names_both_types():
    age = {"days": (60, 91), "source": "patient_age"}
    assert measure_hip(55, age=age).get("graf").label == "IIa/IIb"


def test_coverage_threshold_is_inclusive_and_configurable():
    assert [measure_hip(coverage=c).get(COVERAGE).label for c in (50, 50.1)] == ["ddh", "normal"]
    raised = measure_hip(coverage=55, thresholds=Thresholds(coverage_threshold=58))
    assert raised.get(COVERAGE).label == "ddh"


@pytest.mark.parametrize(
    "arguments", [{"flags": ["decentred", "no_lower_limb"]}, {"coverage": -10}]
)
def test_decentred_hip_is_abnormal_without_angles(arguments):
    findings = measure_hip(**arguments)
    assert (findings.get("graf").label, findings.get(COVERAGE).label) == ("III/IV", "ddh")
    assert [(m.value, m.reason) for m in findings.angles] == [(None, "decentred")] * 2
    assert 0 <= findings.get(COVERAGE).value <= 100


def test_type_d_keeps_angles():
    findings = measure_hip(46, 85, flags=["decentred"])
    assert (findings.get("graf").label, findings.get("alpha").value) == ("D", 46)


def test_non_standard_plane_keeps_values_without_labels():
    findings = measure_hip(flags=["no_straight_ilium"])
    assert findings.get("alpha").value == 65
    assert (findings.get("graf").label, findings.get("graf").reason) == (None, "non_standard_plane")
    assert findings.get(COVERAGE).label is None
    assert findings.get("standard_plane").label == "non_standard"


def test_missing_keypoint_nulls_dependent_values():
    findings = measure_hip(46, without=["labrum"])
    assert (findings.get("alpha").value, findings.get("beta").reason) == (46, "labrum_missing")
    assert (findings.get("graf").label, findings.get("graf").reason) == (None, "labrum_missing")


def test_warnings_follow_age_and_slope():
    assert get_warning_codes(measure_hip()) == set()
    assert get_warning_codes(measure_hip(54, age_days=42)) == {"maturation_deficit"}
    assert get_warning_codes(measure_hip(54, age_days=41)) == set()
    assert get_warning_codes(measure_hip(age_days=200)) == {"older_infant"}
    assert get_warning_codes(measure_hip(transform=lambda z: z * cmath.rect(1, 0.2))) == {
        "baseline_slope"
    }
    assert get_warning_codes(measure_hip(transform=lambda z: z * 1j)) == set()


def test_implausible_head_diameter_is_null():
    assert measure_hip(spacing_mm=(0.08, 0.08)).get("femoral_head_diameter").value == 16
    assert (
        measure_hip(spacing_mm=(1, 1)).get("femoral_head_diameter").reason == "implausible_spacing"
    )


def test_two_sides_on_one_frame_are_refused():
    marks = build_marks()
    marks.keypoints[0].side = "left"
    with pytest.raises(Unreadable, match="one hip"):
        measure_marks("hip-ultrasound", marks)


def move_keypoint(marks, name, offset):
    [point] = [k for k in marks.keypoints if k.name == name]
    point.x, point.y, point.source = point.x + offset.real, point.y + offset.imag, "reader"
    return measure_marks("hip-ultrasound", marks)


@pytest.mark.parametrize("offset", [-90, 150 + 320j, -180j, -38 - 80j])
def test_misplaced_lower_limb_nulls_alpha_and_type(offset):
    findings = move_keypoint(build_marks(), "ilium_lower_limb", offset)
    assert findings.get("alpha").reason == findings.get("graf").reason == "implausible_landmarks"
    assert (findings.get("beta").value, findings.get(COVERAGE).value) == (50, 60)


def test_keypoint_on_wrong_side_is_implausible():
    assert (
        move_keypoint(build_marks(), "labrum", 110j).get("beta").reason == "implausible_landmarks"
    )
    assert (
        move_keypoint(build_marks(), "head_lateral", 400j).get(COVERAGE).reason
        == "implausible_landmarks"
    )


def test_correction_removes_flag_of_its_structure():
    assert move_keypoint(build_marks(flags=["no_labrum"]), "labrum", 1).get("graf").label == "I"
    assert move_keypoint(build_marks(flags=["no_labrum"]), "bony_rim", 1).get("graf").label is None
    marks = build_marks(flags=["decentred"])
    assert move_keypoint(marks, "head_lateral", 1).get("graf").label == "III/IV"
    assert move_keypoint(marks, "head_medial", 1).get("graf").label == "I"


def test_head_keypoints_follow_redrawn_contour():
    ring = [120 + 50j + cmath.rect(100, math.radians(angle)) for angle in range(0, 360, 15)]
    points = [(z.real, z.imag) for z in ring]
    contour = Contour(name="femoral_head", side=None, points=points, source="reader")
    assert measure_hip(contours=[contour]).get(COVERAGE).value == 75
