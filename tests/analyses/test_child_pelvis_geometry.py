import cmath
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orthoserve.engine import measure_marks
from orthoserve.result import SIDES, Flag, Keypoint, Marks

ROUTE = "child-pelvis"
INFANT_DAYS = 200


def build_pelvis(
    transform=lambda z: z, index=25, h_point=15 + 15j, age_days=INFANT_DAYS, **overrides
):
    """Each hip is given as a left one, from its tri-radiate point. Perkins' line is at x = 20."""
    hip = {
        "triradiate": 0,
        "acetabulum_lateral": complex(20, -20 * math.tan(math.radians(index))),
        "metaphysis_medial": h_point - 10,
        "metaphysis_lateral": h_point + 10,
        "epiphysis_medial": 5 + 5j,
        "epiphysis_lateral": 25 + 3j,
        "femoral_head_centre": 15 + 8j,
    } | overrides
    keypoints = []
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        for name, point in hip.items():
            if point is not None:
                position = transform(complex(sign * (40 + point.real), point.imag))
                keypoints.append(Keypoint(name=name, side=side, x=position.real, y=position.imag))
    return Marks(keypoints=keypoints, age_days=age_days)


def measure_both_hips(marks, name):
    actual = measure_marks(ROUTE, marks)
    right, left = (actual.get(name, side) for side in SIDES)
    assert right.model_dump(exclude={"side"}) == left.model_dump(exclude={"side"})
    return left


def get_warning_codes(marks):
    return {warning.code for warning in measure_marks(ROUTE, marks).warnings}


@given(st.floats(-3, 3), st.booleans(), st.sampled_from([-4, 3, 25, 48]))
def test_measure_matches_definitions_at_any_orientation(angle, mirrored, index):
    marks = build_pelvis(
        lambda z: (z.conjugate() if mirrored else z) * cmath.rect(3, angle), index, age_days=None
    )
    rim_above_centre = 8 + 20 * math.tan(math.radians(index))
    assert measure_both_hips(marks, "acetabular_index").value == index
    assert measure_both_hips(marks, "ihdi").label == "I"
    assert measure_both_hips(marks, "migration_percentage").value == 25
    assert measure_both_hips(marks, "centre_edge").value == pytest.approx(
        math.degrees(math.atan2(5, rim_above_centre)), abs=0.06
    )


@pytest.mark.parametrize(
    ("h_point", "grade"),
    [
        (20 + 15j, "I"),
        (20.1 + 15j, "II"),
        (35 + 15j, "II"),
        (35.1 + 15j, "III"),
        (40 + 0j, "III"),
        (40 - 0.1j, "IV"),
        (15 - 5j, "IV"),
        (45 - 40j, "IV"),
    ],
)
def test_grade_ihdi_gives_lower_grade_on_a_line(h_point, grade):
    ihdi = measure_both_hips(build_pelvis(index=40, h_point=h_point), "ihdi")
    assert (ihdi.value, ihdi.label, ihdi.reason) == (None, grade, None)
    assert ihdi.mark == (None if grade == "I" else "abnormal")


@pytest.mark.parametrize(
    ("percent", "value", "label", "mark"),
    [
        (-10, 0, "not_subluxated", None),
        (29.9, 29.9, "not_subluxated", None),
        (30, 30, "at_risk", "borderline"),
        (33, 33, "subluxated", "abnormal"),
        (130, 100, "dislocated", "abnormal"),
    ],
)
def test_migration_is_graded_and_clipped(percent, value, label, mark):
    outer = 20 + percent / 5
    marks = build_pelvis(epiphysis_medial=outer - 20 + 5j, epiphysis_lateral=outer + 5j)
    migration = measure_both_hips(marks, "migration_percentage")
    assert (migration.value, migration.label, migration.mark) == (value, label, mark)


@pytest.mark.parametrize(
    ("age_days", "sex", "limit"),
    [
        (183, "female", 30.5),
        (183, "male", 28.4),
        (183, None, 29.5),
        (None, "male", 30),
        (1826, "male", 21.4),
    ],
)
def test_acetabular_index_is_steep_above_the_90th_percentile(age_days, sex, limit):
    grades = []
    for index in (limit - 0.1, limit + 0.1):
        marks = build_pelvis(index=index, age_days=age_days)
        marks.sex = sex
        measurement = measure_both_hips(marks, "acetabular_index")
        grades.append((measurement.label, measurement.mark, measurement.note))
        assert "not_graded_for_age" not in get_warning_codes(marks)
    assert grades == [("normal", None, None), ("steep", "abnormal", None)]


@pytest.mark.parametrize(("age_days", "flag"), [(3300, None), (None, "looks_five_or_older")])
def test_acetabular_index_is_never_normal_beyond_the_reference_ages(age_days, flag):
    marks, steep = (build_pelvis(index=index, age_days=age_days) for index in (28, 31))
    marks.flags = steep.flags = [Flag(name=flag)] if flag else []
    index = measure_both_hips(marks, "acetabular_index")
    assert (index.label, index.note) == (None, "not graded for age")
    assert "not_graded_for_age" in get_warning_codes(marks)
    assert measure_both_hips(steep, "acetabular_index").label == "steep"


@pytest.mark.parametrize(
    ("age_days", "flag", "reason"),
    [
        (1825, None, "under_five_years"),
        (1826, "looks_under_five", None),
        (None, "looks_under_five", "under_five_years"),
        (None, "looks_five_or_older", None),
    ],
)
def test_centre_edge_needs_five_years_and_ihdi_no_age(age_days, flag, reason):
    marks = build_pelvis(age_days=age_days)
    marks.flags = [Flag(name=flag)] if flag else []
    assert measure_both_hips(marks, "centre_edge").reason == reason
    assert measure_both_hips(marks, "ihdi").label == "I"
    assert ("age_estimated" in get_warning_codes(marks)) == (age_days is None)


def test_measure_gives_only_the_index_in_the_frog_leg_view():
    marks = build_pelvis(age_days=2000)
    marks.view = "frog_leg"
    assert measure_both_hips(marks, "acetabular_index").value == 25
    for name in ("ihdi", "migration_percentage", "centre_edge"):
        assert measure_both_hips(marks, name).reason == "frog_leg_view"


def test_migration_is_null_for_a_small_nucleus():
    marks = build_pelvis(epiphysis_medial=14 + 5j, epiphysis_lateral=24 + 5j)
    assert measure_both_hips(marks, "ihdi").label == "I"
    assert measure_both_hips(marks, "migration_percentage").reason == "epiphysis_too_small"


def add_h_points(marks, x, source="model"):
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        position = {"x": sign * (40 + x), "y": 15}
        marks.keypoints.append(Keypoint(name="h_point", side=side, source=source, **position))
    return marks


def test_grade_ihdi_accepts_the_h_point_alone():
    marks = add_h_points(build_pelvis(metaphysis_medial=None, metaphysis_lateral=None), 25)
    assert measure_both_hips(marks, "ihdi").label == "II"
    assert measure_marks(ROUTE, marks, drawing=True).drawing.strokes


@pytest.mark.parametrize(
    ("corrected", "grade", "x"), [("h_point", "II", 65), ("metaphysis", "I", 55)]
)
def test_propagate_corrections_keeps_the_h_point_between_the_metaphysis_ends(corrected, grade, x):
    marks = add_h_points(build_pelvis(), 25)
    for keypoint in marks.keypoints:
        keypoint.source = "reader" if keypoint.name.startswith(corrected) else "model"
    findings = measure_marks(ROUTE, marks)
    left = {k.name: k.x for k in findings.keypoints if k.side == "left"}
    assert findings.get("ihdi", "left").label == grade
    assert left["h_point"] == (left["metaphysis_medial"] + left["metaphysis_lateral"]) / 2 == x


def test_propagate_corrections_clears_not_ossified_flag():
    marks = build_pelvis()
    marks.flags = [Flag(name="epiphysis_not_ossified", side=side) for side in SIDES]
    assert measure_both_hips(marks, "migration_percentage").reason == "epiphysis_not_ossified"
    for keypoint in marks.keypoints:
        keypoint.source = "reader" if keypoint.name.startswith("epiphysis") else "model"
    assert measure_both_hips(marks, "migration_percentage").value == 25


def test_measure_nulls_only_values_of_a_missing_keypoint():
    marks = build_pelvis(metaphysis_lateral=None)
    assert measure_both_hips(marks, "ihdi").reason == "metaphysis_lateral_missing"
    assert measure_both_hips(marks, "acetabular_index").value == 25
    assert measure_marks(ROUTE, marks, drawing=True).drawing.strokes


def test_measure_nulls_values_of_swapped_keypoints():
    marks = build_pelvis(
        epiphysis_medial=25 + 3j, epiphysis_lateral=5 + 5j, acetabulum_lateral=-9 - 9j
    )
    assert measure_both_hips(marks, "migration_percentage").reason == "implausible_landmarks"
    assert measure_both_hips(marks, "acetabular_index").reason == "implausible_landmarks"
