import cmath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orthoserve.engine import measure_marks
from orthoserve.errors import NotApplicable, Unreadable
from orthoserve.result import Contour, Flag, Keypoint, Marks
from orthoserve_training.landmarks import compute_point_to_curve_error
from sample_images import CHILD, FIXTURES, INFANT, PELVIS, create_dataset, load_pixels, load_truth

ROUTE = "perthes"


def build_hips(transform=lambda z: z, sides=("right", "left"), suspected=("right",), count=58):
    """Half-elliptical epiphyses 40 wide: the right one 10 high, and the left one 20."""
    marks = Marks(keypoints=[])
    for side in sides:
        sign, height = (-1, 10) if side == "right" else (1, 20)

        def map_point(z, sign=sign):
            transformed = transform(complex(sign * (100 + z.real), z.imag))
            return transformed.real, transformed.imag

        dome = [complex(-20 * np.cos(a), -height * np.sin(a)) for a in np.linspace(0, np.pi, 21)]
        contour = [*np.linspace(80j, -20, 15), *dome, *np.linspace(20, 30 + 80j, 22)][:count]
        marks.contours.append(
            Contour(name="proximal_femur", side=side, points=list(map(map_point, contour)))
        )
        points = {
            "physis_medial": -20,
            "physis_lateral": 20,
            "acetabulum_lateral": 10 - 28j,
            "triradiate": -30 - 15j,
        }
        for name, z in points.items():
            x, y = map_point(complex(z))
            marks.keypoints.append(Keypoint(name=name, side=side, x=x, y=y))
        marks.flags.append(
            Flag(name="suspected" if side in suspected else "not_suspected", side=side)
        )
    return marks


@given(st.floats(-3, 3), st.booleans())
def test_measure_matches_definitions_at_any_orientation(angle, mirrored):
    actual = measure_marks(
        ROUTE, build_hips(lambda z: (z.conjugate() if mirrored else z) * cmath.rect(2, angle))
    )
    assert [actual.get("epiphyseal_index", side).value for side in ("right", "left")] == [0.25, 0.5]
    assert actual.get("migration_percentage", "left").value == 25
    assert actual.get("lateral_pillar_ratio", "right").value == 0.5
    assert actual.get("perthes", "right").reason == "model_not_run"


@pytest.mark.parametrize("suspected", [(), ("right", "left"), ("left",)])
def test_pillar_ratio_needs_one_suspected_hip(suspected):
    ratio = measure_marks(ROUTE, build_hips(suspected=suspected)).get(
        "lateral_pillar_ratio", "right"
    )
    assert (ratio.value, ratio.reason) == (None, "needs_one_suspected_hip")


def test_measure_refuses_a_contour_of_another_length():
    with pytest.raises(Unreadable, match="58"):
        measure_marks(ROUTE, build_hips(count=57))


def test_perthes_flags_only_the_diseased_side_and_states_its_limits(engine):
    result = engine.analyse(ROUTE, CHILD)
    assert [result.get("perthes", s).label for s in ("right", "left")] == [
        "suspected",
        "not_suspected",
    ]
    assert {"simulated_disease", "perthes_limits"} <= {warning.code for warning in result.warnings}
    for actual, true in zip(result.contours, load_truth(CHILD).contours, strict=True):
        assert compute_point_to_curve_error(np.array(actual.points), np.array(true.points)) < 4


def test_perthes_is_invariant_to_mirroring(engine):
    mirrored = create_dataset(load_pixels(CHILD)[:, ::-1], CHILD, PatientOrientation=["R", "F"])
    result = engine.analyse(ROUTE, mirrored)
    assert [result.get("perthes", s).label for s in ("right", "left")] == [
        "suspected",
        "not_suspected",
    ]


def test_perthes_scores_a_single_hip_without_migration(engine):
    pixels = load_pixels(CHILD)
    result = engine.analyse(
        ROUTE, create_dataset(pixels[len(pixels) // 4 :, : pixels.shape[1] // 2], CHILD)
    )
    assert result.get("perthes", "right").label == "suspected"
    assert result.get("migration_percentage", "right").reason == "single_hip"
    assert {m.side for m in result.measurements} == {"right"}


@pytest.mark.parametrize(
    ("source", "options", "code"),
    [
        (PELVIS, {}, "mature_skeleton"),
        (CHILD, {"age_months": 23}, "age_out_of_range"),
        (CHILD, {"age_months": 144}, "age_out_of_range"),
        (create_dataset(path=INFANT, PatientAge=None), {}, "age_out_of_range"),
        (FIXTURES / "perthes.frog-leg.dcm", {}, "wrong_view"),
    ],
)
def test_perthes_refuses_other_ages_and_views(engine, source, options, code):
    with pytest.raises(NotApplicable) as refusal:
        engine.analyse(ROUTE, source, **options)
    assert refusal.value.code == code


def test_perthes_accepts_age_range_inclusively_and_warns_without_age(engine):
    for months in (24, 143):
        assert engine.analyse(ROUTE, CHILD, age_months=months, overlay="none").contours
    result = engine.analyse(ROUTE, create_dataset(path=CHILD, PatientAge=None))
    assert "age_unknown" in {warning.code for warning in result.warnings}


def test_measure_reproduces_the_geometry_of_a_result(client):
    first = client.post(f"/v1/{ROUTE}?overlay=none", content=CHILD.read_bytes()).json()
    again = client.post(f"/v1/{ROUTE}/measure", json=first).json()
    for before, after in zip(first["scores"], again["scores"], strict=True):
        assert after["value"] == (None if before["name"] == "perthes" else before["value"])
