"""The packs and results of 0.1.0 and 0.2.0 still open. Each release wrote its JSON files here."""

import json
import shutil
from pathlib import Path

import pytest

from orthoserve import Engine
from orthoserve.result import Result
from orthoserve.settings import Settings

COMMITS = {"5dc4de0": "", "2f11648": "_0_2_0"}
"""The suffix of each release's files."""
TOLERANCES = {"deg": 1.5, "%": 4, "1": 0.15}
"""Another detector gives the same networks slightly different ROIs."""


def load_fixture(name, commit):
    return json.loads(Path(__file__).with_name(f"{name}{COMMITS[commit]}.json").read_text())


def check_served_values(models, release, route, sample):
    engine = Engine(Settings(models=models), routes=[route])
    result = engine.analyse(route, release / "samples" / sample["film"], overlay="none")
    assert result.model.sha256 == sample["sha256"]
    assert any(measurement.interval for measurement in result.measurements)
    for name, side, value in sample["values"]:
        actual = result.get(name, side)
        assert actual.value == pytest.approx(value, abs=TOLERANCES[actual.unit]), actual


@pytest.mark.parametrize(
    ("commit", "route"),
    [(commit, route) for commit in COMMITS for route in load_fixture("sample_values", commit)],
)
def test_engine_serves_a_released_pack_beside_the_bundled_ones(
    extract_release, tmp_path, commit, route
):
    release = extract_release(commit)
    shutil.copytree(release / route, tmp_path / route)
    check_served_values(tmp_path, release, route, load_fixture("sample_values", commit)[route])


@pytest.mark.parametrize("route", ["pelvis-xray", "child-pelvis", "long-leg"])
def test_engine_serves_all_packs_of_0_2_0_together(extract_release, route):
    release = extract_release("2f11648")
    check_served_values(release, release, route, load_fixture("sample_values", "2f11648")[route])


@pytest.fixture(params=COMMITS)
def saved_result(request, extract_release):
    saved = load_fixture("corrected_result", request.param)
    name = "pelvis-xray.dysplasia.dcm"
    return saved, extract_release(request.param) / "samples" / name


def test_report_reproduces_a_released_corrected_result(engine, saved_result):
    saved, path = saved_result
    result = engine.report("pelvis-xray", path, saved, overlay="none")
    assert [(k.x, k.y) for k in result.keypoints] == [(k["x"], k["y"]) for k in saved["keypoints"]]
    assert [k.source for k in result.keypoints].count("reader") == 1
    assert result.reader == saved.get("reader")
    for angle in saved["angles"]:
        if angle["name"] in ("centre_edge", "tonnis", "sharp"):
            assert result.get(angle["name"], angle["side"]).value == angle["value"]
    assert Result.model_validate(saved).get("sharp", "left").value


def test_report_keeps_a_hand_edit_in_a_released_result(engine, saved_result):
    saved, path = saved_result
    before = engine.report("pelvis-xray", path, saved, overlay="none")
    rim = next(
        k for k in saved["keypoints"] if (k["name"], k["side"]) == ("sourcil_lateral", "right")
    )
    rim["x"] -= 12
    result = engine.report("pelvis-xray", path, saved, overlay="none")
    assert [k.x for k in result.keypoints] == pytest.approx([k["x"] for k in saved["keypoints"]])
    assert result.get("centre_edge", "right").value > before.get("centre_edge", "right").value + 5
