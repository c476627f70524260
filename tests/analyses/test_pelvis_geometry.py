import cmath
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orthoserve import Refusal
from orthoserve.analyses.pelvis_xray import grade, plausibility
from orthoserve.analyses.pelvis_xray.draw import build_drawing
from orthoserve.analyses.pelvis_xray.ischial_line import check_ischial_line
from orthoserve.analyses.pelvis_xray.measure import TYPICAL_OBLIQUITY, measure_pelvis
from orthoserve.analyses.pelvis_xray.quantities import QUANTITIES
from orthoserve.analyses.points import Points
from orthoserve.annotation import Annotation
from orthoserve.engine import measure_marks
from orthoserve.options import Thresholds
from orthoserve.result import Flag, IntervalCalibration, Keypoint, Marks, Measurement

ROUTE = "pelvis-xray"
FEMUR = {"lesser_trochanter": 110 - 45j, "shaft_proximal": 130 - 60j, "shaft_distal": 130 - 100j}


def create_vector(degrees, length):
    return cmath.rect(length, math.radians(degrees))


def create_hip(centre_edge=30.0, tonnis=5.0, sharp=40.0, rise=-5.0):
    """Return lateral + i superior from the midline and the teardrop line, in millimetres."""
    rim = 60 + create_vector(sharp, 58)
    head = rim - create_vector(90 - centre_edge, 27)
    return FEMUR | {
        "teardrop": 60,
        "sourcil_lateral": rim,
        "sourcil_medial": rim - create_vector(tonnis, 30),
        "femoral_head_centre": head,
        "femoral_head_lateral": head + 24,
        "femoral_head_superior": head + 24j,
        "femoral_head_medial": head - 24,
        "femoral_neck_centre": head + create_vector(-40, 30),
        "head_neck_junction": 90 + rise * 1j,
        "ischial_tuberosity": 50 - 50j,
        "iliac_crest": 90 + 150j,
    }


def create_replaced_hip(inclination=42, anteversion=20, rim_degrees=-90):
    """`rim_degrees` is the position of the third keypoint along the rim's ellipse."""
    centre, major = 92 + 14j, create_vector(inclination, 27)
    on_circle = create_vector(rim_degrees, 1)
    on_ellipse = complex(on_circle.real, on_circle.imag * math.sin(math.radians(anteversion)))
    return FEMUR | {
        "teardrop": 60,
        "femoral_head_centre": centre + 1,
        "cup_rim_lateral": centre + major,
        "cup_rim_medial": centre - major,
        "cup_rim_inferior": centre + major * on_ellipse,
    }


def create_marks(
    right=None, left=None, rotation=0, mirror=False, spacing=(0.5, 0.5), without=(), **fields
):
    """A side that is None is a normal hip, and one that is {} is absent."""
    keypoints, (rows, columns) = [], spacing or (1, 1)
    for side, sign, hip in (("right", -1, right), ("left", 1, left)):
        for name, position in (create_hip() if hip is None else hip).items():
            point = complex(sign * position.real * (-1 if mirror else 1), -position.imag)
            point *= create_vector(rotation, 1)
            if (name, side) not in without:
                keypoints.append(
                    Keypoint(name=name, side=side, x=point.real / columns, y=point.imag / rows)
                )
    return Marks(keypoints=keypoints, spacing_mm=spacing, **fields)


def measure_hips(*hips, **fields):
    return measure_marks(ROUTE, create_marks(*hips, **fields))


def measure_predictions(marks, error=0.2):
    """Return the measurements by name and side, as if a model had placed `marks`."""
    annotation = Annotation(
        errors={(k.name, k.side): error for k in marks.keypoints},
        calibration={q.name: IntervalCalibration(scale=1) for q in QUANTITIES},
    )
    measurements, _ = measure_pelvis(Points(marks, annotation=annotation))
    return {(m.name, m.side): m for m in measurements}


def get_codes(result):
    return {warning.code for warning in result.warnings}


def get_values(result, side):
    return {m.name: m.value for m in result.measurements if m.side == side and m.value is not None}


def get_reasons(result, side):
    return {m.name: m.reason for m in result.measurements if m.side == side and m.value is None}


def test_measure_gives_textbook_values():
    result = measure_hips()
    assert get_values(result, "right") == {
        "centre_edge": 30,
        "tonnis": 5,
        "sharp": 40,
        "neck_shaft": 130,
        "femoral_offset": 39.1,
        "acetabular_offset": 30.9,
        "proximal_displacement": 0,
        "femoral_head_diameter": 48,
        "ddh": 0,
        "crowe": 0,
        "extrusion_index": 21.9,
    }
    assert set(get_reasons(result, "right").values()) == {"not_replaced"}
    expected = {"leg_length_difference": 0, "pelvic_obliquity": 0, "pelvic_height": 200}
    assert get_values(result, None) == expected


@given(
    st.integers(-170, 60),
    st.integers(-15, 50),
    st.integers(25, 65),
    st.integers(-180, 180),
    st.booleans(),
    st.tuples(st.floats(0.1, 1), st.floats(0.1, 1)),
)
def test_angles_are_invariant_to_rotation_mirroring_and_pixel_aspect(
    centre_edge, tonnis, sharp, rotation, mirror, spacing
):
    left = create_hip(centre_edge, tonnis, sharp)
    result = measure_hips(left=left, rotation=rotation, mirror=mirror, spacing=spacing)
    names = ("centre_edge", "tonnis", "sharp", "neck_shaft")
    assert [result.get(name, "left").value for name in names] == [centre_edge, tonnis, sharp, 130]
    assert result.get("centre_edge", "right").value == 30


@given(
    st.integers(15, 80),
    st.integers(0, 55),
    st.sampled_from([-140, -90, -40, 90]),
    st.integers(-180, 180),
    st.booleans(),
)
def test_cup_angles_follow_from_any_point_of_the_rim(
    inclination, anteversion, rim_degrees, rotation, mirror
):
    hip = create_replaced_hip(inclination, anteversion, rim_degrees)
    result = measure_hips(hip, hip, rotation=rotation, mirror=mirror, spacing=(0.3, 0.5))
    for side in ("right", "left"):
        assert get_values(result, side) == {
            "cup_inclination": inclination,
            "cup_anteversion": anteversion,
            "femoral_offset": 37,
            "acetabular_offset": 33,
        }
        assert set(get_reasons(result, side).values()) == {"implant"}
    assert "retroversion" in result.get("cup_anteversion", "left").note


def test_cup_anteversion_is_null_without_a_third_point_on_the_rim():
    hip = create_replaced_hip()
    unseen = measure_hips(hip, without=[("cup_rim_inferior", "right")])
    assert unseen.get("cup_inclination", "right").value == 42
    assert unseen.get("cup_anteversion", "right").reason == "cup_rim_inferior_missing"
    outside = measure_hips(hip | {"cup_rim_inferior": 130})
    assert outside.get("cup_anteversion", "right").reason == "implausible_landmarks"


def test_hemiarthroplasty_has_offsets_and_no_cup_angles():
    hip = {name: p for name, p in create_replaced_hip().items() if not name.startswith("cup")}
    flags = [Flag(name=name, side="right") for name in ("implant", "hemiarthroplasty")]
    result = measure_hips(hip, flags=flags)
    assert get_values(result, "right") == {"femoral_offset": 37, "acetabular_offset": 33}
    assert result.get("cup_inclination", "right").reason == "hemiarthroplasty"


def test_fixation_is_measured_as_a_native_hip():
    result = measure_hips(flags=[Flag(name="fixation", side="right")])
    assert get_values(result, "right") == get_values(result, "left")
    assert get_codes(result) == {"fixation"}


def test_implant_flag_nulls_dysplasia_values_even_with_their_keypoints():
    result = measure_hips(flags=[Flag(name="implant", side="right")])
    assert get_values(result, "right").keys() == {"femoral_offset", "acetabular_offset"}
    assert result.get("ddh", "right").reason == "implant"
    assert result.get("centre_edge", "left").value == 30


def test_misshapen_head_keeps_the_angles_of_the_socket():
    result = measure_hips(flags=[Flag(name="misshapen", side="right")])
    assert get_values(result, "right") == {"tonnis": 5, "sharp": 40}
    assert result.get("ddh", "right").reason == "misshapen"
    assert get_codes(result) == {"misshapen"}


@pytest.mark.parametrize("mirror", [False, True])
def test_leg_length_difference_is_positive_when_the_right_is_longer(mirror):
    right = create_hip() | {"lesser_trochanter": 105 - 52j}
    result = measure_hips(right, rotation=97, mirror=mirror)
    assert result.get("leg_length_difference").value == 7


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("hip", [create_hip(), create_hip(-150, 30, 55), create_replaced_hip()])
def test_single_hip_is_measured_against_the_image_axes(hip, rotation, mirror):
    result = measure_hips({}, hip, rotation=rotation, mirror=mirror)
    expected = get_values(measure_hips(hip, hip), "left")
    expected.pop("crowe", None)
    assert get_values(result, "left") == expected
    assert {m.side for m in result.measurements} == {"left", None}
    assert set(get_reasons(result, None).values()) == {"single_hip"}
    assert "image_horizontal" in get_codes(result)


def test_single_hip_needs_only_the_keypoints_of_the_angle():
    hip = create_hip(centre_edge=55)
    needed = {name: hip[name] for name in ("femoral_head_centre", "sourcil_lateral")}
    assert measure_hips(needed, {}).get("centre_edge", "right").value == 55


def test_single_hip_intervals_include_obliquity_only_where_it_matters():
    single, pelvis = (measure_predictions(create_marks(right)) for right in ({}, None))
    low, high = single["centre_edge", "left"].interval
    assert (high - low) / 2 == pytest.approx(TYPICAL_OBLIQUITY, abs=0.2)
    assert single["neck_shaft", "left"].interval == pelvis["neck_shaft", "left"].interval


def test_pelvis_with_one_side_unplaced_is_no_single_hip():
    result = measure_hips({}, view="ap")
    assert result.get("centre_edge", "left").reason == "teardrop_missing"


def test_single_hip_millimetres_are_withheld_at_an_impossible_scale():
    marks = create_marks({}).model_copy(update={"spacing_mm": (1.2, 1.2)})
    assert measure_marks(ROUTE, marks).get("femoral_offset", "left").reason == "implausible_spacing"


def test_value_with_an_interval_over_its_tolerance_is_withheld():
    measurements = measure_predictions(create_marks(create_replaced_hip()), error=10)
    assert measurements["cup_inclination", "right"].reason == "cup_inclination_uncertain"


@pytest.mark.parametrize("quarter", [0, 90, 180, 270])
def test_obliquity_is_positive_when_the_patients_left_is_higher(quarter):
    assert measure_hips(rotation=quarter - 4).get("pelvic_obliquity").value == 4
    assert measure_hips(rotation=quarter - 4, mirror=True).get("pelvic_obliquity").value == -4


@pytest.mark.parametrize(
    ("angles", "score", "label"),
    [
        ((25.1, 9.9, 41.9), 0, "absent"),
        ((25.04, 9.96, 41.96), 3, "absent"),
        ((19.96, 13.04, 47.04), 3, "absent"),
        ((19.9, 10, 42), 5, "present"),
        ((26, 13.1, 47.1), 4, "absent"),
        ((19.9, 13.1, 47.1), 7, "present"),
    ],
)
def test_ddh_score_is_graded_after_rounding(angles, score, label):
    ddh = measure_hips(create_hip(*angles)).get("ddh", "right")
    assert (ddh.value, ddh.label) == (score, label)


@pytest.mark.parametrize(
    ("centre_edge", "interval", "mark"),
    [
        ((19, 27), (2, 5), None),
        ((17, 23.5), (3, 5), "borderline"),
        ((15, 20.5), (3, 5), "abnormal"),
    ],
)
def test_ddh_score_mark_follows_the_probability_of_its_angles(centre_edge, interval, mark):
    spans = {"centre_edge": centre_edge, "tonnis": (11, 12), "sharp": (44, 45)}
    angles = [
        Measurement(name=name, side="left", value=sum(span) / 2, unit="deg", interval=span)
        for name, span in spans.items()
    ]
    ddh = grade.compute_ddh_score(*angles, thresholds=Thresholds())
    assert (ddh.interval, ddh.mark) == (interval, mark)


@pytest.mark.parametrize(
    ("rise", "label"),
    [(19.8, "I"), (20, "II"), (30, "II"), (30.2, "III"), (40, "III"), (40.2, "IV")],
)
def test_crowe_grade_follows_the_ratio(rise, label):
    result = measure_hips(create_hip(5, 20, 50, rise))
    assert result.get("crowe", "right").label == label
    assert result.get("crowe", "left").label is None
    assert ("subluxation" in get_codes(result)) == (label != "I")


def test_hip_warnings_follow_the_angles():
    assert get_codes(measure_hips()) == set()
    assert get_codes(measure_hips(create_hip(centre_edge=40))) == {"overcoverage"}
    assert get_codes(measure_hips(create_hip(centre_edge=15))) == {"dysplasia_not_excluded"}


def test_crest_outside_the_image_nulls_only_the_values_that_need_it():
    flag = Flag(name="iliac_crest_outside_image", side="left")
    result = measure_hips(without=[("iliac_crest", "left")], flags=[flag])
    assert {m.name for m in result.measurements if m.reason == flag.name} == {
        "crowe",
        "pelvic_height",
    }


def test_missing_teardrop_falls_back_on_the_ischial_line():
    result = measure_hips(without=[("teardrop", "left")], rotation=10)
    assert result.get("centre_edge", "left").value == 30
    assert result.get("ddh", "left").reason == "teardrop_missing"
    assert result.get("sharp", "right").value == 40
    assert get_codes(result) == {"ischial_line"}


def test_measure_without_spacing_gives_ratios_but_no_millimetres():
    result = measure_hips(create_hip(rise=25), spacing=None)
    assert {m.reason for m in result.distances} == {"no_pixel_spacing"}
    assert result.get("crowe", "right").value == 0.125


def test_coincident_keypoints_give_null_and_not_zero():
    hip = create_hip()
    hip["sourcil_medial"] = hip["sourcil_lateral"]
    assert measure_hips(hip).get("tonnis", "right").reason == "coincident_points"


@pytest.mark.parametrize("names", [["teardrop", "teardrop"], ["Teardrop"]])
def test_measure_refuses_a_repeated_or_misspelt_keypoint(names):
    keypoints = [Keypoint(name=name, side="left", x=1, y=1) for name in names]
    with pytest.raises(Refusal, match="keypoint"):
        measure_marks(ROUTE, Marks(keypoints=keypoints))


@pytest.mark.parametrize(("ischial_tilt", "is_used"), [(1, True), (4, False)])
def test_ischial_line_is_used_only_if_it_agrees_with_the_withheld_teardrop(ischial_tilt, is_used):
    hip = create_hip() | {"ischial_tuberosity": -50 - 50j + create_vector(ischial_tilt, 100)}
    keypoints = {(k.name, k.side): k for k in create_marks(left=hip).keypoints}
    annotation = Annotation(withheld=[keypoints.pop(("teardrop", "left"))])
    annotation.keypoints = list(keypoints.values())
    annotation.add_flag("teardrop_hidden", "left")
    check_ischial_line(annotation, aspect=1)
    result = measure_marks(ROUTE, Marks(keypoints=annotation.keypoints, flags=annotation.flags))
    assert result.get("centre_edge", "right").reason == (None if is_used else "teardrop_hidden")
    assert ("ischial_line" in get_codes(result)) == is_used


def convert_to_arrays(hip):
    return {name: np.array([point.real, point.imag]) for name, point in hip.items()}


def test_head_plausibility_ignores_covered_keypoints():
    keypoints = convert_to_arrays(create_hip())
    assert plausibility.is_head_plausible(keypoints, 200)
    assert not plausibility.is_sourcil_inside_head(keypoints)
    keypoints["sourcil_medial"] = keypoints["femoral_head_centre"] + [-12, 15]
    assert plausibility.is_sourcil_inside_head(keypoints)
    keypoints["femoral_head_lateral"] += 15
    assert not plausibility.is_head_plausible(keypoints, 200)
    del keypoints["femoral_head_lateral"]
    assert plausibility.is_head_plausible(keypoints, 200)


def test_cup_plausibility_needs_a_human_size_and_the_head_inside():
    keypoints = convert_to_arrays(create_replaced_hip())
    assert plausibility.is_cup_plausible(keypoints, 200)
    assert not plausibility.is_cup_plausible(keypoints, 100)
    keypoints["femoral_head_centre"] += 20
    assert not plausibility.is_cup_plausible(keypoints, 200)


def test_drawing_has_the_cups_ellipse_and_one_inset_for_each_hip():
    marks = create_marks(create_replaced_hip(), spacing=(1, 1))
    drawing = build_drawing(Points(marks), measure_marks(ROUTE, marks))
    rim = np.array([(k.x, k.y) for k in marks.keypoints if k.name.startswith("cup_rim")])
    distances = [
        np.linalg.norm(np.array(stroke.points)[:, None] - rim, axis=-1).min(axis=0).max()
        for stroke in drawing.strokes
    ]
    assert min(distances) < 0.05
    assert [inset.size < 90 for inset in drawing.insets] == [True, True]
