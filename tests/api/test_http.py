import json
import re

import pytest

from orthoserve.api.document import render_openapi_yaml
from running import ROOT
from sample_images import LEGS, PELVIS, create_dataset, encode_multipart, to_bytes

URL = "/v1/pelvis-xray"


@pytest.fixture(scope="module")
def baseline(client):
    return client.post(URL, content=PELVIS.read_bytes()).json()


def get_problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


def test_result_has_documented_fields(baseline):
    names = "analysis image keypoints contours angles distances scores overlay warnings model"
    names += " notice timing_ms"
    assert set(names.split()) <= set(baseline)
    assert set(baseline["angles"][0]) >= {
        "name",
        "side",
        "value",
        "unit",
        "interval",
        "label",
        "reason",
    }
    assert baseline["image"]["sop_instance_uid"] == create_dataset().SOPInstanceUID
    assert baseline["overlay"]["media_type"] == "image/jpeg"
    assert max(baseline["overlay"]["width"], baseline["overlay"]["height"]) == 1280
    assert baseline["notice"] == "For research use. Not a medical device."


def test_analysis_accepts_every_body_encoding(service, baseline):
    data = PELVIS.read_bytes()
    body, headers = encode_multipart(data)
    responses = [
        service.post(URL, data, headers={"Content-Type": "application/x-www-form-urlencoded"}),
        service.post(URL, {"note": "x"}, files={"file": ("film.dcm", data)}),
        # The field before it leaves the pixels at an odd address.
        service.post(URL, {"note": "x"}, files={"file": ("film.dcm", to_bytes(create_dataset()))}),
        service.post(URL, body, headers=headers),
        service.post(URL, b"This is MIME.\r\n" + body, headers=headers),
        service.post(URL, (body[i : i + 7777] for i in range(0, len(body), 7777)), headers=headers),
    ]
    assert [response.json()["angles"] for response in responses] == [baseline["angles"]] * 6


def test_analysis_refuses_malformed_multipart(client):
    data = PELVIS.read_bytes()
    body, headers = encode_multipart(data)
    assert get_problem(client.post(URL, content=encode_multipart()[0], headers=headers))[0] == 400
    assert get_problem(client.post(URL, content=body[:-30], headers=headers)) == (400, "truncated")
    assert get_problem(
        client.post(URL, content=encode_multipart(data, data)[0], headers=headers)
    ) == (
        400,
        "several_parts",
    )
    assert get_problem(client.post(URL, files={"image": ("file", data)})) == (400, "no_part")
    assert get_problem(
        client.post(URL, content=body, headers={"Content-Type": "multipart/related"})
    ) == (400, "bad_multipart")


@pytest.mark.parametrize(
    "query",
    [
        "overlay=gif",
        "overlay_size=9",
        "pixel_spacing_mm=0,14",
        "pixel_spacing_mm=nan",
        "spacing=1",
        "age_days=1&age_months=1",
    ],
)
def test_analysis_refuses_invalid_option(client, query):
    assert get_problem(client.post(f"{URL}?{query}", content=PELVIS.read_bytes())) == (
        400,
        "invalid_request",
    )


def test_analysis_applies_options(client):
    result = client.post(
        f"{URL}?overlay=NONE&pixel_spacing_mm=0.55", content=PELVIS.read_bytes()
    ).json()
    assert result["overlay"] is None
    assert (result["image"]["spacing_mm"], result["image"]["calibration"]) == (
        [0.55, 0.55],
        "caller",
    )


def test_errors_are_problem_json(client):
    assert get_problem(client.post(URL, content=b"text")) == (400, "not_an_image")
    assert get_problem(
        client.post("/v1/auto", content=to_bytes(create_dataset(Modality="CT")))
    ) == (
        422,
        "wrong_modality",
    )
    assert get_problem(client.post("/v1/skull")) == (404, "not_found")
    assert get_problem(client.get(URL)) == (405, "method_not_allowed")
    assert get_problem(client.post(f"{URL}/measure", content=b"{")) == (400, "invalid_request")
    infinite = '{"keypoints": [{"name": "teardrop", "side": "left", "x": NaN, "y": 1e999}]}'
    assert get_problem(client.post(f"{URL}/measure", content=infinite)) == (400, "invalid_request")


def test_measure_follows_corrected_keypoint(client, baseline):
    marks = json.loads(
        json.dumps(
            {"keypoints": baseline["keypoints"], "spacing_mm": baseline["image"]["spacing_mm"]}
        )
    )
    rim = next(
        k for k in marks["keypoints"] if (k["name"], k["side"]) == ("sourcil_lateral", "right")
    )
    rim["x"] -= 10
    corrected = client.post(f"{URL}/measure", json=marks).json()["angles"][0]
    assert (corrected["name"], corrected["side"], corrected["interval"]) == (
        "centre_edge",
        "right",
        None,
    )
    assert 6 < corrected["value"] - baseline["angles"][0]["value"] < 14


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_measure_accepts_whole_result_in_any_encoding(client, encoding):
    result = client.post(f"{URL}?pixel_spacing_mm=0.5,0.55", content=PELVIS.read_bytes()).json()
    remeasured = client.post(f"{URL}/measure", content=json.dumps(result).encode(encoding)).json()
    for field in ("angles", "distances"):
        assert [m["value"] for m in remeasured[field]] == [m["value"] for m in result[field]]


def test_auto_wraps_results(client):
    results = client.post("/v1/auto?overlay=none", content=LEGS.read_bytes()).json()["results"]
    assert [result["analysis"] for result in results] == ["long-leg"]


def test_health_and_models_respond(client, baseline):
    assert client.get("/healthz").status_code == client.get("/readyz").status_code == 200
    model = client.get("/v1/models").json()["models"][0]
    assert model["sha256"] == baseline["model"]["sha256"]
    assert re.fullmatch("(CPU|CUDA)ExecutionProvider", model["provider"])
    assert model["licence"] == "CC-BY-NC-SA-4.0"


def test_openapi_file_is_current():
    assert (ROOT / "openapi.yaml").read_text("utf-8") == render_openapi_yaml(), "Run `make docs`."
