"""Delivery to a FHIR server: Medplum's router for the content, and a mock for the failures."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from peers import WebDestination, run_in_process
from running import wait_until
from sample_images import PELVIS, ULTRASOUND, create_dataset, encode_multipart, to_bytes
from validators import run_fhir_server

FHIR_JSON = "application/fhir+json"
EMPTY_SEARCH = 200, FHIR_JSON, b'{"resourceType": "Bundle", "type": "searchset"}'
OUTCOME = b'{"resourceType": "OperationOutcome", "issue": [{"diagnostics": "Doe^Jane"}]}'
CONFIRMED = json.dumps({"confirm": True, "reader": "Dr Amos"})


def post_instance(client, data=None):
    body, headers = encode_multipart(data or ULTRASOUND.read_bytes())
    return client.post("/dicom-web/studies", content=body, headers=headers)


def encode_transaction_response(bundle, status="201 Created"):
    entries = [{"response": {"status": status}} for _ in bundle["entry"]]
    response = {"resourceType": "Bundle", "type": "transaction-response", "entry": entries}
    return 200, FHIR_JSON, json.dumps(response).encode()


def test_delivery_updates_one_report_and_keeps_readers_version(tmp_path):
    odd_text = {"PatientID": "A&B|1,$ ?#", "AccessionNumber": "x=1&y"}
    data = to_bytes(create_dataset(path=ULTRASOUND, **odd_text))
    with run_fhir_server(tmp_path) as url, run_in_process(fhir_url=url) as client:

        def search(resource_type):
            bundle = requests.get(f"{url}/{resource_type}?_count=500", timeout=20).json()
            return [entry["resource"] for entry in bundle["entry"]]

        assert post_instance(client, data).status_code == 200
        [report], observation_count = search("DiagnosticReport"), len(search("Observation"))
        assert report["status"] == "preliminary"
        assert report["subject"]["identifier"]["value"] == odd_text["PatientID"]
        assert post_instance(client, data).status_code == 200
        sent = client.post("/v1/auto/send", files={"file": data, "marks": CONFIRMED})
        assert sent.json()["stored"] == ["fhir"]
        assert post_instance(client, data).status_code == 200
        assert [(r["id"], r["status"]) for r in search("DiagnosticReport")] == [
            (report["id"], "final")
        ]
        assert len(search("Observation")) == observation_count


@pytest.fixture(scope="module")
def service_and_destinations():
    with WebDestination() as pacs, WebDestination() as fhir:
        settings = {"dicomweb_url": pacs.url, "fhir_url": fhir.url}
        with run_in_process(fhir_authorization="Bearer token\n", **settings) as client:
            yield client, pacs, fhir


@pytest.fixture
def peers(service_and_destinations):
    _, pacs, fhir = service_and_destinations
    pacs.reset()
    fhir.reset()
    fhir.respond, fhir.respond_to_get = encode_transaction_response, lambda path: EMPTY_SEARCH
    return service_and_destinations


@pytest.mark.parametrize(
    ("respond", "status"),
    [
        (encode_transaction_response, 200),
        (lambda bundle: encode_transaction_response(bundle, "500"), 503),
        (lambda bundle: (200, "text/html", b"<html>"), 503),
        (lambda bundle: (400, "text/html", b"<html>"), 503),
        (lambda bundle: (401, FHIR_JSON, OUTCOME), 503),
        (lambda bundle: (422, FHIR_JSON, OUTCOME), 409),
    ],
    ids=["stored", "failed entry", "login page", "wrong scheme", "wrong token", "invalid bundle"],
)
def test_ingest_succeeds_only_if_fhir_server_stores(peers, caplog, respond, status):
    client, pacs, fhir = peers
    fhir.respond = respond
    response = post_instance(client)
    assert (response.status_code, len(pacs.received)) == (status, 3)
    assert (fhir.authorization, pacs.authorization) == ("Bearer token", None)
    assert "Doe" not in response.text + caplog.text


def test_ingest_fails_if_only_fhir_server_stores(peers):
    client, pacs, fhir = peers
    pacs.respond = lambda sent: (503, "text/plain", b"")
    assert (post_instance(client).status_code, len(fhir.received)) == (503, 1)


def test_ingest_writes_nothing_if_search_fails(peers):
    client, _, fhir = peers
    fhir.respond_to_get = lambda path: (500, FHIR_JSON, OUTCOME)
    assert (post_instance(client).status_code, fhir.received) == (503, [])


def test_hanging_fhir_server_blocks_neither_pacs_nor_api(peers, monkeypatch):
    client, pacs, fhir = peers
    released = threading.Event()
    fhir.respond_to_get = lambda path: released.wait(60) and EMPTY_SEARCH
    with monkeypatch.context() as patch:
        patch.setattr(client.app.state.engine.settings, "store_s", 2)
        assert "FHIR server" in post_instance(client).json()["detail"]
    with ThreadPoolExecutor(1) as executor:
        try:
            hanging = executor.submit(post_instance, client)
            wait_until(lambda: len(fhir.requested_paths) == 2)
            assert post_instance(client).status_code == 503
            assert len(pacs.received) == 9
            assert client.post("/v1/pelvis-xray", content=PELVIS.read_bytes()).status_code == 200
            assert not hanging.done()
        finally:
            released.set()
    assert hanging.result().status_code == post_instance(client).status_code == 200
