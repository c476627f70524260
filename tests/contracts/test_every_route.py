"""What holds for each route of the registry, on each of its samples."""

import json
import tomllib

import pytest

from orthoserve.analyses.registry import ANALYSES
from orthoserve.engine import list_required_packs, measure_marks
from orthoserve.options import Options
from orthoserve.result import Marks
from orthoserve.samples import list_samples
from running import ROOT


@pytest.fixture(scope="module", params=list_samples().items(), ids=lambda item: item[0].stem)
def sample(request, engine):
    path, route = request.param
    [outcome] = engine.run(route, path, Options(overlay="none")).outcomes
    return path, route, outcome


def test_registry_routes_have_samples_and_import_contracts():
    assert set(list_samples().values()) == set(ANALYSES)
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    [modules] = [c["modules"] for c in contracts["contracts"] if c["type"] == "independence"]
    assert set(modules) == {f"orthoserve.analyses.{route.replace('-', '_')}" for route in ANALYSES}


def test_result_holds_what_its_route_declares(sample):
    _, route, outcome = sample
    analysis, result = outcome.analysis, outcome.result
    assert {m.name for m in result.measurements} == set(analysis.quantities_by_name)
    assert {k.name for k in result.keypoints + result.withheld} <= set(analysis.keypoints)
    for m in result.measurements:
        quantity = analysis.quantities_by_name[m.name]
        assert m.unit == quantity.unit and m.label in (None, *quantity.labels)
        assert m.value is not None or m.label or m.reason
        assert quantity.sided or m.side is None
        assert not m.corrected
    assert result.models[0] == result.model
    assert {model.name for model in result.models} <= set(list_required_packs([route]))


def test_report_reproduces_an_unedited_result(sample, engine):
    path, route, outcome = sample
    repeat = engine.report(
        route, path, json.loads(outcome.result.model_dump_json()), overlay="none"
    )
    excluded = {"timing_ms"}
    assert repeat.model_dump(exclude=excluded) == outcome.result.model_dump(exclude=excluded)


def test_measure_keeps_every_value_and_label(sample):
    _, route, outcome = sample
    if not outcome.analysis.correctable:
        pytest.skip("the route has no /measure")
    repeat = measure_marks(
        route, Marks.model_validate(json.loads(outcome.result.model_dump_json()))
    )
    for expected, actual in zip(outcome.result.measurements, repeat.measurements, strict=True):
        is_estimated = outcome.analysis.quantities_by_name[expected.name].estimated
        if is_estimated or expected.name == "positioning":
            continue
        fields = {"name", "side", "value", "reason"}
        assert actual.model_dump(include=fields) == expected.model_dump(include=fields)
        # With no intervals, `/measure` names one of the two types of a label such as `I/IIa`.
        assert actual.label in (expected.label, *(expected.label or "").split("/"))


def test_report_loses_no_value_when_any_keypoint_moves_slightly(sample, engine):
    path, route, outcome = sample
    saved = outcome.result.model_dump()
    expected = {(m.name, m.side) for m in outcome.result.measurements if m.value is not None}
    for index, keypoint in enumerate(saved["keypoints"]):
        keypoints = [*saved["keypoints"]]
        keypoints[index] = keypoint | {"x": keypoint["x"] + 0.5}
        result = engine.report(route, path, saved | {"keypoints": keypoints}, overlay="none")
        actual = {(m.name, m.side) for m in result.measurements if m.value is not None}
        assert actual >= expected, keypoint["name"]
        assert (result.keypoints[index].source, result.keypoints[index].confidence) == (
            "reader",
            None,
        )
