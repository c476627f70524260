import cv2
import numpy as np
import pytest

from orthoserve.engine import measure_marks
from orthoserve.errors import NotApplicable
from orthoserve.result import SIDES
from orthoserve.samples import SAMPLES
from sample_images import CHILD, FIXTURES, PELVIS, create_dataset, load_pixels, load_truth

ROUTE = "child-pelvis"
DISLOCATION = SAMPLES / "child-pelvis.dislocated-infant.dcm"


@pytest.fixture(scope="module")
def clean(engine):
    return engine.analyse(ROUTE, DISLOCATION, overlay="none")


def cover_keypoint(name, side):
    pixels = load_pixels(DISLOCATION)
    [point] = [k for k in load_truth(DISLOCATION).keypoints if (k.name, k.side) == (name, side)]
    cv2.circle(pixels, (round(point.x) + 4, round(point.y)), 14, int(pixels.max()), -1)
    return create_dataset(pixels, DISLOCATION)


def test_child_pelvis_measures_a_dislocation(clean):
    truth = measure_marks(ROUTE, load_truth(DISLOCATION))
    assert [clean.get("ihdi", side).label for side in SIDES] == ["I", "III"]
    assert clean.get("acetabular_index", "left").label == "steep"
    assert clean.get("migration_percentage", "left").reason == "epiphysis_too_small"
    for side in SIDES:
        actual = clean.get("acetabular_index", side)
        assert actual.value == pytest.approx(truth.get("acetabular_index", side).value, abs=3)
        assert actual.interval[0] <= truth.get("acetabular_index", side).value <= actual.interval[1]


def test_child_pelvis_is_invariant_to_mirroring(engine, clean):
    mirrored = create_dataset(
        load_pixels(DISLOCATION)[:, ::-1], DISLOCATION, PatientOrientation=["R", "F"]
    )
    result = engine.analyse(ROUTE, mirrored, overlay="none")
    for side in SIDES:
        assert result.get("ihdi", side).label == clean.get("ihdi", side).label
        index = clean.get("acetabular_index", side).value
        assert result.get("acetabular_index", side).value == pytest.approx(index, abs=1)


def test_child_pelvis_withholds_only_the_hip_with_a_covered_rim(engine, clean):
    result = engine.analyse(ROUTE, cover_keypoint("acetabulum_lateral", "right"), overlay="none")
    assert result.get("acetabular_index", "right").reason == "acetabulum_lateral_hidden"
    index = clean.get("acetabular_index", "left").value
    assert result.get("acetabular_index", "left").value == pytest.approx(index, abs=1)


def test_child_pelvis_estimates_a_missing_age_and_warns(engine):
    for path, given in ((DISLOCATION, "ihdi"), (CHILD, "centre_edge")):
        result = engine.analyse(ROUTE, create_dataset(path=path, PatientAge=None), overlay="none")
        assert result.get(given, "left").reason is None
        assert "age_estimated" in {warning.code for warning in result.warnings}


def test_child_pelvis_and_perthes_agree_on_migration(engine):
    own, perthes = (engine.analyse(route, CHILD, overlay="none") for route in (ROUTE, "perthes"))
    for side in SIDES:
        migration = own.get("migration_percentage", side).value
        assert perthes.get("migration_percentage", side).value == pytest.approx(migration, abs=0.11)


def test_child_pelvis_refuses_adults_and_single_hips(engine):
    one_hip = create_dataset(
        np.hsplit(load_pixels(CHILD), [load_pixels(CHILD).shape[1] // 2])[0], CHILD
    )
    for source, code in (
        (PELVIS, "mature_skeleton"),
        (one_hip, "wrong_anatomy"),
    ):
        with pytest.raises(NotApplicable) as refusal:
            engine.analyse(ROUTE, source)
        assert refusal.value.code == code


def test_child_pelvis_measures_the_index_in_the_frog_leg_view(engine):
    result = engine.analyse(ROUTE, FIXTURES / "perthes.frog-leg.dcm", overlay="none")
    assert result.image.view == "frog_leg"
    for side in SIDES:
        assert result.get("acetabular_index", side).value is not None
        assert result.get("ihdi", side).reason == "frog_leg_view"


def test_child_pelvis_and_perthes_share_their_forward_passes(engine, monkeypatch):
    network, batches = engine.packs["perthes"].networks["femur"], []
    monkeypatch.setattr(network, "run", batches.append)
    routes = [result.model.name for result in engine.auto(CHILD, overlay="none")]
    assert routes.index(ROUTE) < routes.index("perthes")
    assert not batches
