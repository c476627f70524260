"""A reader's corrections, sent to the destination."""

import json

import numpy as np
import pytest

from orthoserve.pacs import send_history
from orthoserve.pacs.send_history import SendHistory
from peers import WebDestination, build_receipt, run_in_process
from sample_images import (
    CHILD,
    PELVIS,
    ULTRASOUND,
    create_dataset,
    encode_multipart,
    load_pixels,
    to_bytes,
)

KEY = "a-key-of-sixteen-letters"
CONFIRMED = {"confirm": True, "reader": "Dr Amos"}


@pytest.fixture(scope="module")
def service_and_destination():
    with WebDestination() as destination, run_in_process(dicomweb_url=destination.url) as client:
        yield client, destination


@pytest.fixture
def peers(service_and_destination):
    client, destination = service_and_destination
    destination.reset()
    client.app.state.sender._history = SendHistory()
    return service_and_destination


def send_marks(client, marks, query="", route="pelvis-xray", image=None, **headers):
    form = {"file": image or PELVIS.read_bytes(), "marks": json.dumps(marks).encode()}
    return client.post(f"/v1/{route}/send?{query}", files=form, headers=headers)


def get_replaced_uids(report):
    [series] = report.PredecessorDocumentsSequence[0].ReferencedSeriesSequence
    return [item.ReferencedSOPInstanceUID for item in series.ReferencedSOPSequence]


@pytest.mark.parametrize("query", ["", "drawing=true&overlay_size=300", "pixel_spacing_mm=0.4"])
def test_send_replaces_report_that_ingest_stored(peers, query):
    client, destination = peers
    body, headers = encode_multipart(PELVIS.read_bytes())
    assert client.post("/dicom-web/studies", content=body, headers=headers).status_code == 200
    first = destination.received[1]
    sent = send_marks(client, CONFIRMED, query).json()
    report = destination.received[-2]
    assert sent == {
        "stored": ["sc", "sr", "pr"],
        "refused": [],
        "report_uid": report.SOPInstanceUID,
    }
    assert get_replaced_uids(report) == [first.SOPInstanceUID]
    assert report.SeriesInstanceUID == first.SeriesInstanceUID
    assert "Confirmed by Dr Amos" in destination.received[-3].ImageComments


@pytest.fixture(scope="module")
def correction(engine):
    keypoints = engine.analyse("pelvis-xray", PELVIS, overlay="none").keypoints
    rim = next(k for k in keypoints if (k.name, k.side) == ("sourcil_lateral", "right"))
    return CONFIRMED | {
        "keypoints": [{"name": rim.name, "side": rim.side, "x": rim.x - 12, "y": rim.y}]
    }


def get_report(destination):
    return destination.received[-2]


def get_values(report):
    """Return every numeric value in `report`, by concept name."""
    values = {}
    for element in report.iterall():
        for item in element.value if element.keyword == "ContentSequence" else ():
            if item.ValueType == "NUM":
                code = item.ConceptNameCodeSequence[0]
                name = code.get("CodeValue") or code.LongCodeValue
                values.setdefault(name, []).append(item.MeasuredValueSequence[0].NumericValue)
    return values


@pytest.mark.parametrize("route", ["pelvis-xray", "auto"])
def test_send_of_retraction_is_new_report_and_retry_is_not(peers, correction, route):
    client, destination = peers
    reports = []
    for marks in (CONFIRMED, correction, CONFIRMED):
        report_uid = send_marks(client, marks, route=route).json()["report_uid"]
        assert send_marks(client, marks, route=route).json()["report_uid"] == report_uid
        reports.append(get_report(destination))
    first, second, third = reports
    assert len({dataset.SOPInstanceUID for dataset in destination.received}) == 9
    assert get_replaced_uids(second) == [first.SOPInstanceUID]
    assert get_replaced_uids(third) == [second.SOPInstanceUID]
    assert get_values(third) == get_values(first) != get_values(second)


def test_send_after_failure_names_last_stored_report(peers, correction):
    client, destination = peers
    accept, first_uid = destination.respond, send_marks(client, CONFIRMED).json()["report_uid"]
    destination.respond = lambda sent: (503, "text/plain", b"")
    for _ in range(2):
        assert send_marks(client, correction).status_code == 503
    assert len({dataset.SOPInstanceUID for dataset in destination.received}) == 6
    destination.respond = accept
    assert send_marks(client, CONFIRMED).json()["report_uid"] != first_uid
    assert get_replaced_uids(get_report(destination)) == [first_uid]


def test_send_repeated_after_retry_window_is_new_report(peers, monkeypatch):
    monkeypatch.setattr(send_history, "RETRY_WINDOW_S", 0)
    first, second = (send_marks(peers[0], CONFIRMED).json()["report_uid"] for _ in range(2))
    assert first != second


def test_send_headers_identify_retry_across_restart(peers):
    client, destination = peers
    report_uids = []
    for key in ("first", "first", "second"):
        client.app.state.sender._history = SendHistory()
        headers = {"Idempotency-Key": key, "Replaces-Report": "1.2.3"}
        report_uids.append(send_marks(client, CONFIRMED, **headers).json()["report_uid"])
    assert report_uids[0] == report_uids[1] != report_uids[2]
    assert get_replaced_uids(get_report(destination)) == ["1.2.3"]
    assert send_marks(client, CONFIRMED, **{"Replaces-Report": "1..2"}).status_code == 400


def test_send_of_one_route_swaps_sides_of_the_others(peers):
    client, destination = peers
    rotations = []
    for query in ("", "swap_sides=true", ""):
        assert send_marks(client, CONFIRMED, query).status_code == 200
        rotations += get_values(get_report(destination))["rotation"]
    assert rotations[0] == -rotations[1] == rotations[2] != 0


def test_send_of_one_route_retracts_keypoint_in_the_others(peers, engine):
    client, destination = peers
    keypoints = engine.analyse("child-pelvis", CHILD, overlay="none").keypoints
    rim = next(k for k in keypoints if k.name == "acetabulum_lateral")
    moved = {"keypoints": [{"name": rim.name, "side": rim.side, "x": rim.x + 15, "y": rim.y}]}
    values = []
    for marks in (CONFIRMED, CONFIRMED | moved, CONFIRMED):
        response = send_marks(client, marks, route="child-pelvis", image=CHILD.read_bytes())
        assert response.status_code == 200
        values.append(get_values(get_report(destination)))
    assert values[2] == values[0] != values[1]


def test_send_of_one_pane_keeps_correction_of_the_other(peers, engine):
    client, destination = peers
    pixels = np.hstack([load_pixels(ULTRASOUND)] * 2)
    screen = to_bytes(create_dataset(pixels, ULTRASOUND, Laterality=None))
    point = engine.analyse("hip-ultrasound", screen, pane=1, overlay="none").keypoints[0]
    moved = {
        "reader": "Dr Amos",
        "keypoints": [{"name": point.name, "side": point.side, "x": point.x, "y": point.y + 8}],
    }
    alphas = []
    for marks, query in ((moved, "pane=1"), (CONFIRMED, "pane=2")):
        response = send_marks(client, marks, query, "hip-ultrasound", screen)
        assert response.status_code == 200, response.text
        alphas.append(get_values(get_report(destination))["alpha"])
    assert alphas[0] == alphas[1] and abs(alphas[0][0] - alphas[0][1]) > 1


@pytest.mark.parametrize(
    ("marks", "code"),
    [({"confirm": True, "reader": " "}, "no_reader"), ({"reader": "Dr Amos"}, "no_marks")],
)
def test_send_requires_reader_and_marks(peers, marks, code):
    client, destination = peers
    assert (send_marks(client, marks).json()["code"], destination.received) == (code, [])


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "http://localhost:3000", "Sec-Fetch-Site": "same-site"},
        # A name that its owner has pointed at this machine.
        {"Origin": "http://elsewhere.example", "Host": "elsewhere.example"},
    ],
)
def test_send_refuses_cross_site_request_marks(peers, headers):
    client, destination = peers
    response = send_marks(client, CONFIRMED, **headers)
    assert (response.status_code, destination.received) == (403, [])


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://localhost"},
        {"Origin": "http://[::1]:8000", "Host": "[::1]:8000"},
        {"Origin": "https://behind.a.proxy.example", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_send_accepts_same_site_request(peers, headers):
    assert send_marks(peers[0], {}, **headers).json()["code"] == "no_reader"


def test_send_lists_refused_object_types(peers):
    client, destination = peers
    destination.respond = lambda sent: (
        202,
        "application/json",
        build_receipt(sent[:2], sent[2:], 0x122),
    )
    assert send_marks(client, CONFIRMED).json()["refused"] == ["pr"]
    destination.respond = lambda sent: (409, "application/json", build_receipt([], sent, 0x122))
    assert send_marks(client, CONFIRMED).status_code == 502


def test_send_requires_key_and_destination(peers, client):
    assert peers[0].get("/v1/models").json()["destination"]
    assert not client.get("/v1/models").json()["destination"]
    assert send_marks(client, CONFIRMED).json()["code"] == "no_destination"
    with run_in_process(dicomweb_url=peers[1].url, api_keys=KEY) as keyed:
        assert send_marks(keyed, CONFIRMED).status_code == 401
        assert send_marks(keyed, CONFIRMED, Authorization=f"Bearer {KEY}").status_code == 200
