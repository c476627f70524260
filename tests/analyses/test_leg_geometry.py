import cmath
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orthoserve.analyses.long_leg.grade import build_cpak
from orthoserve.analyses.long_leg.quantities import ARITHMETIC_HKA, JLCA, JOINT_LINE_OBLIQUITY
from orthoserve.engine import measure_marks
from orthoserve.result import Flag, Keypoint, Marks

NAMES = ("mldfa", "mpta", "ldta", "jlca")


def to_vector(degrees, length=1):
    return cmath.rect(length, math.radians(degrees))


def build_leg(mldfa=88, mpta=87, ldta=89, jlca=1, femur=430, mlpfa=90):
    """Return keypoints as lateral + i proximal, in millimetres, with the condylar line level."""
    plateau, tibia = -jlca, 180 - jlca + mpta
    spine = -4j
    ankle = spine + to_vector(tibia, 360)
    plafond = to_vector(tibia - 180 - ldta, 15)
    return {
        "femoral_head_centre": 4j + to_vector(mldfa, femur),
        "greater_trochanter": 4j + to_vector(mldfa, femur) + to_vector(mldfa - 180 + mlpfa, 45),
        "femoral_notch": 4j,
        "femoral_condyle_lateral": 24,
        "femoral_condyle_medial": -24,
        "tibial_plateau_lateral": -6j + to_vector(plateau, 37),
        "tibial_plateau_medial": -6j - to_vector(plateau, 37),
        "tibial_spine": spine,
        "plafond_lateral": ankle + plafond,
        "plafond_medial": ankle - plafond,
    }


def measure_legs(rotation=0, mirror=1, spacing=(0.2, 0.2), flags=(), **legs):
    keypoints = []
    for side, points in legs.items():
        for name, position in points.items():
            sign = mirror * (1 if side == "left" else -1)
            transformed = complex(sign * (position.real + 90), -position.imag) * to_vector(rotation)
            keypoints.append(
                Keypoint(
                    name=name,
                    side=side,
                    x=transformed.real / spacing[1],
                    y=transformed.imag / spacing[0],
                )
            )
    return measure_marks("long-leg", Marks(keypoints=keypoints, spacing_mm=spacing, flags=flags))


@given(
    st.tuples(
        st.integers(75, 105), st.integers(70, 100), st.integers(70, 110), st.integers(-8, 10)
    ),
    st.integers(-180, 180),
    st.sampled_from([1, -1]),
    st.tuples(st.floats(0.1, 1), st.floats(0.1, 1)),
)
def test_angles_are_invariant_to_rotation_mirroring_and_pixel_shape(
    angles, rotation, mirror, spacing
):
    result = measure_legs(
        rotation, mirror, spacing, left=build_leg(*angles), right=build_leg(*angles)
    )
    mldfa, mpta, _, jlca = angles
    for side in ("right", "left"):
        assert tuple(result.get(name, side).value for name in NAMES) == angles
        assert result.get("hka", side).value == mpta - mldfa - jlca
        assert result.get("arithmetic_hka", side).value == mpta - mldfa
        assert result.get("joint_line_obliquity", side).value == mpta + mldfa
        assert result.get("mlpfa", side).value == 90


def test_varus_leg_has_negative_hka_and_medial_axis():
    result = measure_legs(
        right=build_leg(mldfa=91, mpta=83, jlca=2), left=build_leg(mldfa=84, mpta=91, jlca=0)
    )
    hka, deviation = result.get("hka", "right"), result.get("mechanical_axis_deviation", "right")
    assert (hka.value, hka.label) == (-10, "varus")
    assert (deviation.value, deviation.label) == (pytest.approx(-34.5, abs=0.5), "medial")
    assert result.get("hka", "left").label == "valgus"
    assert result.get("mechanical_axis_deviation", "left").label == "lateral"


def test_bent_leg_has_leg_but_no_bone_discrepancy():
    result = measure_legs(right=build_leg(mpta=70), left=build_leg())
    assert result.get("leg_length_discrepancy").value < -8
    assert result.get("bone_length_discrepancy").value == 0
    assert (
        measure_legs(right=build_leg(femur=440), left=build_leg())
        .get("bone_length_discrepancy")
        .value
        == 10
    )


@pytest.mark.parametrize(
    ("mpta", "mldfa", "label"),
    [
        (85, 89, "I"),
        (87, 87, "II"),
        (87.5, 89.5, "V"),
        (92.5, 90.5, "V"),
        (91, 88, "VI"),
        (90, 94, "VII"),
    ],
)
def test_cpak_follows_mpta_and_mldfa(mpta, mldfa, label):
    score = measure_legs(left=build_leg(mldfa, mpta)).get("cpak", "left")
    assert (score.value, score.label, score.reason) == (None, label, None)


@pytest.mark.parametrize("flag", ["knee_implant", "open_growth_plates"])
def test_implant_or_open_growth_plates_remove_labels(flag):
    result = measure_legs(flags=[Flag(name=flag, side="left")], left=build_leg())
    assert [(m.value is None, m.label) for m in result.angles] == [(False, None)] * 8
    assert result.get("cpak", "left").reason == flag


def test_missing_hip_nulls_only_dependent_values():
    points = build_leg()
    del points["femoral_head_centre"]
    result = measure_legs(right=points)
    assert {m.name for m in result.measurements if m.value is not None} == {
        "mpta",
        "ldta",
        "jlca",
        "tibia_length",
    }
    assert {m.side for m in result.measurements} == {"right", None}
    assert result.get("leg_length_discrepancy").reason == "one_leg"


@pytest.mark.parametrize("mirror", [1, -1])
def test_mlpfa_exceeds_90_when_the_trochanter_is_above_the_head(mirror):
    keypoints = build_leg(mldfa=90, mlpfa=104)
    assert keypoints["greater_trochanter"].imag > keypoints["femoral_head_centre"].imag
    assert measure_legs(mirror=mirror, left=keypoints).get("mlpfa", "left").value == 104


@pytest.mark.parametrize(("offset_mm", "percent"), [(0, 50), (-37, 0), (18.5, 75), (-74, -50)])
@pytest.mark.parametrize("side", ["right", "left"])
def test_weight_bearing_line_is_measured_from_the_medial_end(offset_mm, percent, side):
    keypoints = build_leg(mldfa=90, mpta=90, jlca=0)
    for name in ("femoral_head_centre", "plafond_lateral", "plafond_medial"):
        keypoints[name] += offset_mm
    assert measure_legs(25, **{side: keypoints}).get("weight_bearing_line", side).value == percent


@pytest.mark.parametrize(("alignment", "mark"), [(0, None), (-1.8, "borderline"), (-4, None)])
def test_cpak_is_borderline_where_another_class_is_likely(alignment, mark):
    obliquity = JOINT_LINE_OBLIQUITY.create_measurement("left", 174, half_width=1)
    arithmetic_hka = ARITHMETIC_HKA.create_measurement("left", alignment, half_width=1)
    assert build_cpak(obliquity, arithmetic_hka, None).mark == mark


@pytest.mark.parametrize(("value", "mark"), [(-0.3, None), (0.6, None), (4, "abnormal")])
def test_jlca_of_parallel_joint_lines_has_no_mark(value, mark):
    assert JLCA.apply_grade(JLCA.create_measurement("left", value, half_width=1.2)).mark == mark


DEFINED_BY = {
    "hka": ("femoral_head", "femoral_notch", "tibial_spine", "plafond"),
    "mldfa": ("femoral_head", "femoral_notch", "femoral_condyle"),
    "mpta": ("tibial_plateau", "tibial_spine", "plafond"),
    "ldta": ("tibial_spine", "plafond"),
    "jlca": ("femoral_condyle", "tibial_plateau"),
    "mlpfa": ("femoral_head", "femoral_notch", "greater_trochanter"),
    "weight_bearing_line": ("femoral_head", "tibial_plateau", "plafond"),
    "leg_length": ("femoral_head", "plafond"),
}


@given(st.sets(st.sampled_from(list(build_leg())), min_size=1, max_size=2))
def test_hidden_keypoints_null_only_dependent_values(hidden):
    complete = measure_legs(left=build_leg())
    result = measure_legs(
        flags=[Flag(name=f"{name}_hidden", side="left") for name in hidden],
        left={name: position for name, position in build_leg().items() if name not in hidden},
    )
    for name, prefixes in DEFINED_BY.items():
        actual = result.get(name, "left")
        if any(point.startswith(prefixes) for point in hidden):
            assert actual.reason.removesuffix("_hidden") in hidden
        else:
            assert actual.value == complete.get(name, "left").value
