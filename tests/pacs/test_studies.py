"""Opening a study from the PACS, against a DICOMweb server whose responses each test sets."""

import json
import threading
from urllib.parse import parse_qs, urlsplit

import pytest
from pydicom import Dataset, uid

from peers import WebDestination, run_in_process
from sample_images import create_dataset, encode_multipart, to_bytes

KEY = "a-key-of-sixteen-letters"
STUDY = "/v1/pacs/studies/1.2"
INSTANCE = f"{STUDY}/series/1.3/instances/1.4"


@pytest.fixture(scope="module")
def service_and_pacs():
    with WebDestination() as pacs:
        settings = {"dicomweb_url": pacs.url, "dicomweb_authorization": "Bearer pacs-token"}
        with run_in_process(open_from_pacs=True, api_keys=KEY, max_body_mb=2, **settings) as client:
            client.headers["Authorization"] = f"Bearer {KEY}"
            yield client, pacs


@pytest.fixture
def peers(service_and_pacs):
    service_and_pacs[1].reset()
    return service_and_pacs


def encode_match(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return dataset.to_json_dict()


def encode_instance(number, **attributes):
    defaults = {"SeriesInstanceUID": "1.3", "SOPInstanceUID": f"1.4.{number}", "Modality": "DX"}
    return encode_match(InstanceNumber=number, **defaults | attributes)


def encode_wado_response(data):
    body, headers = encode_multipart(data)
    return 200, headers["Content-Type"], body


def get_error(response):
    return response.status_code, response.json()["code"]


@pytest.mark.parametrize("supports_offset", [True, False])
def test_list_images_returns_measurable_images_in_order(peers, supports_offset):
    client, pacs = peers
    instances = [
        encode_instance(7, SeriesDescription="<b>AP</b>"),
        encode_instance(1, Modality="SR"),
        encode_instance(2, Modality="OT", Manufacturer="Orthoserve"),
        encode_instance(3, SOPClassUID=uid.DigitalXRayImageStorageForProcessing),
        encode_instance(4, Modality="US") | {"00200011": {"vr": "IS", "Value": ["one"]}},
    ]
    study = encode_match(StudyInstanceUID="1.2", PatientName="Doe^Jane", StudyDate="20270108")

    def search(path):
        query = parse_qs(urlsplit(path).query)
        matches = [study] if "StudyInstanceUID" in query else instances
        if supports_offset and "offset" in query:
            matches = matches[int(query["offset"][0]) :][:2]
        return 200, "application/dicom+json", json.dumps(matches).encode()

    pacs.respond_to_get = search
    listing = client.post(STUDY).json()
    assert (listing["patient_name"], listing["study_date"]) == ("Doe, Jane", "2027-01-08")
    images = [(image["sop_instance_uid"], image["description"]) for image in listing["images"]]
    assert images == [("1.4.4", ""), ("1.4.7", "<b>AP</b>")]
    assert pacs.authorization == "Bearer pacs-token"


@pytest.mark.parametrize(
    ("response", "error"),
    [
        ((204, "application/dicom+json", b""), (404, "not_in_pacs")),
        (
            (200, "", json.dumps([encode_match(StudyInstanceUID="9")]).encode()),
            (404, "not_in_pacs"),
        ),
        ((200, "text/html", b"<html>"), (503, "pacs_unavailable")),
        ((401, "application/json", b"[]"), (503, "pacs_unavailable")),
        ((302, "text/html", b""), (503, "pacs_unavailable")),
    ],
)
def test_list_images_reports_unusable_response(peers, response, error):
    client, pacs = peers
    pacs.respond_to_get = lambda path: response
    assert get_error(client.post(STUDY)) == error


def test_retrieve_image_returns_only_the_requested_instance(peers):
    client, pacs = peers
    data = to_bytes(create_dataset(SOPInstanceUID="1.4"))
    pacs.respond_to_get = lambda path: encode_wado_response(data)
    response = client.post(INSTANCE)
    assert (response.content, response.headers["Cache-Control"]) == (data, "no-store")
    assert pacs.requested_paths == ["/dicom-web/studies/1.2/series/1.3/instances/1.4"]
    assert get_error(client.post(f"{INSTANCE}5")) == (503, "pacs_unavailable")
    pacs.respond_to_get = lambda path: (404, "text/plain", b"")
    assert get_error(client.post(INSTANCE)) == (404, "not_in_pacs")


def test_retrieve_image_applies_size_and_time_limits(peers, monkeypatch):
    client, pacs = peers
    pacs.respond_to_get = lambda path: (200, "application/dicom", [bytes(1 << 20)] * 8)
    assert get_error(client.post(INSTANCE)) == (413, "body_too_large")
    released = threading.Event()
    pacs.respond_to_get = lambda path: released.wait(60) and (404, "text/plain", b"")
    monkeypatch.setattr(client.app.state.engine.settings, "store_s", 0.2)
    response = client.post(INSTANCE)
    released.set()
    assert "within 0.2 s" in response.json()["detail"]


@pytest.mark.parametrize("text", ["%2E%2E", "1..2", "1.2%3Flimit=1", "1.2%0A", "١", "1" * 65, "*"])
def test_endpoints_send_no_invalid_uid_to_pacs(peers, text):
    client, pacs = peers
    for path in (f"/v1/pacs/studies/{text}", f"{STUDY}/series/{text}/instances/1.4"):
        assert get_error(client.post(path)) == (400, "invalid_request")
    assert pacs.requested_paths == []


@pytest.mark.parametrize("path", [STUDY, INSTANCE])
def test_endpoints_require_key_same_site_and_setting(peers, client, path):
    enabled, pacs = peers
    assert enabled.post(path, headers={"Authorization": ""}).status_code == 401
    assert enabled.post(path, headers={"Origin": "https://elsewhere.example"}).status_code == 403
    assert get_error(client.post(path)) == (403, "pacs_open_disabled")
    assert pacs.requested_paths == []
