"""A saved result is the document: measuring it again runs no network and keeps every keypoint."""

import json

import pytest

from orthoserve import Refusal
from orthoserve.options import Options
from orthoserve.pipeline import parse_corrections
from orthoserve.result import Result
from orthoserve.runtime.network import Network
from orthoserve.samples import list_samples
from sample_images import CHILD, PELVIS, create_dataset, load_pixels, to_bytes

ROUTE = "pelvis-xray"
NO_OVERLAY = {"overlay": "none"}


@pytest.fixture(scope="module")
def pelvis(engine):
    return engine.analyse(ROUTE, PELVIS, **NO_OVERLAY)


@pytest.fixture(scope="module")
def child_results(engine):
    return engine.auto(CHILD, **NO_OVERLAY)


def disable_networks(monkeypatch):
    monkeypatch.setattr(Network, "predict", lambda *_, **__: pytest.fail("A network ran."))


def to_json(result):
    return json.loads(result.model_dump_json())


def to_release_0_2(result):
    """Return `result` without the fields that 0.3.0 added."""
    return {k: v for k, v in to_json(result).items() if k not in ("predicted", "options", "ball")}


def find_keypoint(saved, name, side="right"):
    return next(k for k in saved["keypoints"] if (k["name"], k["side"]) == (name, side))


def get_sources(result):
    return {(k.name, k.side): k.source for k in result.keypoints if k.source != "model"}


def report_all(engine, source, results, options=None, **marks):
    corrections = parse_corrections({"results": results, **marks})
    outcomes, _ = engine.run("auto", source, Options(**NO_OVERLAY, **options or {}), corrections)
    return [outcome.result for outcome in outcomes]


@pytest.mark.parametrize("path", list_samples(), ids=lambda path: path.stem)
def test_report_reproduces_an_unedited_result_without_a_network(engine, monkeypatch, path):
    results = engine.auto(path, **NO_OVERLAY)
    disable_networks(monkeypatch)
    repeated = report_all(engine, path, [to_json(result) for result in results])
    for result, repeat in zip(results, repeated, strict=True):
        excluded = {"timing_ms", "options"}
        assert repeat.model_dump(exclude=excluded) == result.model_dump(exclude=excluded)


@pytest.mark.parametrize("shift", [0.1, 12])
def test_report_keeps_an_edit_made_under_another_pack(engine, pelvis, monkeypatch, shift):
    saved = to_json(pelvis) | {"confirm": True}
    for model in (saved["model"], *saved["models"]):
        model["sha256"] = "another pack"
    find_keypoint(saved, "sourcil_lateral")["x"] += shift
    disable_networks(monkeypatch)
    result = engine.report(ROUTE, PELVIS, saved, **NO_OVERLAY)
    assert [k.x for k in result.keypoints] == pytest.approx([k["x"] for k in saved["keypoints"]])
    readers = [key for key, source in get_sources(result).items() if source == "reader"]
    assert readers == [("sourcil_lateral", "right")]
    assert result.model.sha256 == "another pack"
    assert result.predicted == pelvis.predicted


def test_report_undoes_a_correction_that_returns_to_its_prediction(engine, pelvis):
    saved = to_json(pelvis)
    find_keypoint(saved, "teardrop")["y"] += 9
    corrected = to_json(engine.report(ROUTE, PELVIS, saved, **NO_OVERLAY))
    find_keypoint(corrected, "teardrop").update(find_keypoint(corrected["predicted"], "teardrop"))
    assert engine.report(ROUTE, PELVIS, corrected).measurements == pelvis.measurements


def test_report_keeps_an_older_results_coordinates_and_sources(engine, pelvis, monkeypatch):
    saved = to_release_0_2(pelvis)
    saved["models"][-1]["sha256"] = "another pack"
    find_keypoint(saved, "sourcil_lateral")["x"] -= 12
    disable_networks(monkeypatch)
    result = engine.report(ROUTE, PELVIS, saved, **NO_OVERLAY)
    assert to_json(result)["keypoints"] == saved["keypoints"]
    assert result.get("centre_edge", "right").value > pelvis.get("centre_edge", "right").value + 5


def test_report_finds_an_edit_in_an_older_result_of_the_same_packs(engine, pelvis):
    saved = to_release_0_2(pelvis)
    find_keypoint(saved, "sourcil_lateral")["x"] -= 12
    result = engine.report(ROUTE, PELVIS, saved, **NO_OVERLAY)
    assert get_sources(result) == {("sourcil_lateral", "right"): "reader"}
    assert result.get("centre_edge", "left") == pelvis.get("centre_edge", "left")


def test_auto_report_shares_a_readers_keypoint_between_routes(engine, child_results):
    saved = [to_json(result) for result in child_results]
    rim = find_keypoint(saved[0], "acetabulum_lateral")
    rim["x"] += 14
    child, perthes, *_ = report_all(engine, CHILD, saved)
    assert find_keypoint(to_json(perthes), "acetabulum_lateral")["x"] == pytest.approx(rim["x"])
    before, after = (r.get("migration_percentage", "right") for r in (child_results[1], perthes))
    assert after.value > before.value + 5 and after.corrected
    assert after.value == pytest.approx(child.get("migration_percentage", "right").value, abs=5)


def test_auto_report_swaps_the_sides_of_every_result(engine, child_results, monkeypatch):
    expected = engine.auto(CHILD, swap_sides=True, **NO_OVERLAY)
    disable_networks(monkeypatch)
    saved = [to_json(result) for result in child_results]
    swapped = report_all(engine, CHILD, saved, {"swap_sides": True})
    for actual, result in zip(swapped, expected, strict=True):
        values = [{(m.name, m.side): m.value for m in r.measurements} for r in (actual, result)]
        assert values[0] == values[1]
        assert actual.image.sides_swapped
        assert "sides_swapped" in [warning.code for warning in actual.warnings]
    restored = report_all(engine, CHILD, [to_json(r) for r in swapped], {"swap_sides": False})
    assert [(r.image, r.warnings) for r in restored] == [
        (r.image, r.warnings) for r in child_results
    ]


def test_report_measures_a_refused_image_from_the_readers_keypoints(engine, pelvis):
    blank = to_bytes(create_dataset(load_pixels() * 0))
    with pytest.raises(Refusal):
        engine.report(ROUTE, blank, {"confirm": True})
    keypoints = [k.model_dump(include={"name", "side", "x", "y"}) for k in pelvis.keypoints]
    result = engine.report(ROUTE, blank, {"keypoints": keypoints})
    assert "annotated_manually" in [warning.code for warning in result.warnings]
    assert {keypoint.source for keypoint in result.keypoints} == {"reader"}
    for side in ("right", "left"):
        assert result.get("sharp", side).value == pelvis.get("sharp", side).value
    repeat = engine.report(ROUTE, blank, Result.model_validate(to_json(result)))
    assert repeat.measurements == result.measurements


def test_report_refuses_a_malformed_prediction(engine, pelvis):
    saved = to_json(pelvis)
    saved["predicted"]["upright"] = [[1, 0], [1, 0]]
    with pytest.raises(Refusal, match="upright"):
        engine.report(ROUTE, PELVIS, saved)
