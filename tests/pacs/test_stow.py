"""STOW-RS in and out, against a destination whose responses each test sets."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from unittest import mock

import cv2
import numpy as np
import pytest
from pydicom import uid

from orthoserve.engine import NotMeasured
from peers import (
    FAILED,
    FAILURE,
    INSTANCE,
    OTHER_FAILURES,
    REFERENCED,
    WARNING,
    WebDestination,
    build_receipt,
    run_in_process,
)
from running import wait_until
from sample_images import (
    INFANT,
    LEGS,
    PELVIS,
    ULTRASOUND,
    create_dataset,
    encode_multipart,
    load_pixels,
    to_bytes,
)
from validators import check_valid

pytestmark = pytest.mark.filterwarnings("ignore")
JSON = "application/dicom+json"
QUEUE_SIZE = 6


@cache
def encode_ultrasound(**tags):
    return to_bytes(create_dataset(path=ULTRASOUND, **tags))


@pytest.fixture(scope="module")
def service_and_destination():
    with WebDestination() as destination:
        url = destination.url.replace("//", "//orthoserve:p%40ss@")
        with run_in_process(dicomweb_url=url, queue_requests=QUEUE_SIZE) as client:
            yield client, destination


@pytest.fixture
def destination(service_and_destination):
    service_and_destination[1].reset()
    return service_and_destination[1]


@pytest.fixture
def pacs_client(service_and_destination, destination):
    return service_and_destination[0]


def post_instances(client, *parts, study="", **headers):
    body, content_type = encode_multipart(*parts)
    path = f"/dicom-web/studies/{study}".rstrip("/")
    return client.post(path, content=body, headers=content_type | headers)


def get_values(response, sequence, tag):
    items = response.json().get(sequence, {}).get("Value", [])
    return [item.get(tag, {}).get("Value", [None])[0] for item in items]


def is_presentation_state(dataset):
    return dataset.Modality == "PR"


def refuse_presentation_states(status, reason):
    def respond(datasets):
        stored = [dataset for dataset in datasets if not is_presentation_state(dataset)]
        return status, JSON, build_receipt(stored, filter(is_presentation_state, datasets), reason)

    return respond


def build_xml_receipt(datasets):
    items = "".join(
        f'<Item><DicomAttribute tag="{INSTANCE}"><Value>{dataset.SOPInstanceUID}</Value>'
        "</DicomAttribute></Item>"
        for dataset in datasets
    )
    return (
        '<NativeDicomModel xmlns="http://dicom.nema.org/PS3.19/models/NativeDICOM">'
        f'<DicomAttribute tag="{REFERENCED}">{items}</DicomAttribute></NativeDicomModel>'
    ).encode()


STORED = {
    "a charset": lambda sent: (200, f"{JSON}; charset=utf-8", build_receipt(sent)),
    "an array": lambda sent: (200, "application/json", b"[" + build_receipt(sent) + b"]"),
    "XML": lambda sent: (200, "application/dicom+xml", build_xml_receipt(sent)),
    "no receipt": lambda sent: (200, JSON, b""),
    "warnings": lambda sent: (202, JSON, build_receipt(sent)),
    "duplicates": lambda sent: (409, JSON, build_receipt([], sent, 0x0111)),
    "one duplicate": refuse_presentation_states(202, 0xB00E),
}
PARTLY_STORED = {
    "class not supported": refuse_presentation_states(202, 0x0122),
    "general failure": refuse_presentation_states(409, 0x0110),
    "the whole request": lambda sent: (
        (415, "text/plain", b"No.")
        if any(map(is_presentation_state, sent))
        else (200, JSON, build_receipt(sent))
    ),
}
NOT_STORED = {
    "a login page": lambda sent: (200, "text/html", b"<html>"),
    "other shapes": lambda sent: (200, JSON, json.dumps({REFERENCED: {"Value": [3]}}).encode()),
    "broken XML": lambda sent: (200, "application/dicom+xml", b"<a"),
    "one unconfirmed": lambda sent: (200, JSON, build_receipt(sent[1:])),
    "a full disk": lambda sent: (409, JSON, build_receipt([], sent, 0x0110)),
    "out of resources": refuse_presentation_states(202, 0xA700),
    "wrong credentials": lambda sent: (401, JSON, b""),
    "forbidden": lambda sent: (403, JSON, b""),
    "a redirect": lambda sent: (307, JSON, b""),
    "plain HTTP to an HTTPS port": lambda sent: (400, "text/html", b"<h1>400 Bad Request</h1>"),
    "a proxy's size limit": lambda sent: (413, "text/html", b"<html>"),
    "another service": lambda sent: (415, "application/json", b"{}"),
    "accepted with no receipt": lambda sent: (202, JSON, b""),
}


@pytest.mark.parametrize("case", STORED)
def test_stow_client_accepts_every_form_of_success(pacs_client, destination, case):
    destination.respond = STORED[case]
    response = post_instances(pacs_client, encode_ultrasound())
    assert (response.status_code, get_values(response, REFERENCED, WARNING)) == (200, [None])
    assert [dataset.Modality for dataset in destination.received] == ["OT", "SR", "PR"]
    assert destination.authorization == "Basic b3J0aG9zZXJ2ZTpwQHNz"


@pytest.mark.parametrize("case", PARTLY_STORED)
def test_stow_client_logs_permanent_refusal_once(pacs_client, destination, case, caplog):
    destination.respond = PARTLY_STORED[case]
    response = post_instances(
        pacs_client, encode_ultrasound(), encode_ultrasound(SOPInstanceUID="1.2.3")
    )
    assert (response.status_code, get_values(response, REFERENCED, WARNING)) == (202, [0xB000] * 2)
    assert caplog.messages.count("the destination refuses a kind of result") == 1


@pytest.mark.parametrize("case", NOT_STORED)
def test_stow_returns_503_for_unclear_response(pacs_client, destination, case):
    destination.respond = NOT_STORED[case]
    response = post_instances(pacs_client, encode_ultrasound())
    assert (response.status_code, response.json()["code"]) == (503, "store_failed")


@pytest.mark.parametrize(("has_instances", "status"), [(True, 200), (False, 503)])
def test_stow_client_looks_up_unexplained_conflict(pacs_client, destination, has_instances, status):
    destination.respond = lambda sent: (409, JSON, b"")
    if has_instances:
        destination.respond_to_get = lambda path: (
            200,
            JSON,
            json.dumps([{"00080018": {"Value": [path.partition("=")[2]]}}]).encode(),
        )
    assert post_instances(pacs_client, encode_ultrasound()).status_code == status


def test_analysis_responds_while_destination_hangs(pacs_client, destination):
    released = threading.Event()
    destination.respond = lambda sent: released.wait(60) and (200, JSON, build_receipt(sent))
    with ThreadPoolExecutor(QUEUE_SIZE) as senders:
        try:
            hanging = [
                senders.submit(post_instances, pacs_client, encode_ultrasound())
                for _ in range(QUEUE_SIZE // 2)
            ]
            wait_until(lambda: len(destination.received) == 3 * len(hanging))
            assert post_instances(pacs_client, encode_ultrasound()).json()["code"] == "busy"
            assert (
                pacs_client.post("/v1/pelvis-xray", content=PELVIS.read_bytes()).status_code == 200
            )
            assert not any(request.done() for request in hanging)
        finally:
            released.set()
    assert [request.result().status_code for request in hanging] == [200] * len(hanging)


def test_stow_client_aborts_slow_response(pacs_client, destination, monkeypatch):
    disconnected = threading.Event()

    def generate_slow_body():
        try:
            for _ in range(1200):
                yield b" "
                time.sleep(0.05)
        finally:
            disconnected.set()

    destination.respond = lambda sent: (200, JSON, generate_slow_body())
    monkeypatch.setattr(pacs_client.app.state.engine.settings, "store_s", 1)
    assert "within 1 s" in post_instances(pacs_client, encode_ultrasound()).json()["detail"]
    assert disconnected.wait(20)


def test_stow_receipt_lists_each_part_in_its_sequence(pacs_client):
    truncated = encode_ultrasound(SOPInstanceUID="1.2.3")[:-100]
    response = post_instances(
        pacs_client, b"not DICOM", truncated, encode_ultrasound(Modality="CT"), encode_ultrasound()
    )
    assert (response.status_code, response.headers["content-type"]) == (202, JSON)
    assert get_values(response, REFERENCED, WARNING) == [0xB006, None]
    assert get_values(response, FAILED, INSTANCE) == ["1.2.3"]
    assert get_values(response, OTHER_FAILURES, FAILURE) == [0xC000]
    assert post_instances(pacs_client, encode_ultrasound(Modality="CT")).status_code == 202
    assert post_instances(pacs_client, b"not DICOM").status_code == 409


def test_stow_study_url_refuses_other_study(pacs_client, destination):
    matching, other = (
        encode_ultrasound(StudyInstanceUID="1.2.3"),
        encode_ultrasound(StudyInstanceUID="1.2.4"),
    )
    assert post_instances(pacs_client, matching, study="1.2.3").status_code == 200
    refused = post_instances(pacs_client, other, study="1.2.3")
    assert (refused.status_code, get_values(refused, FAILED, FAILURE)) == (409, [0x0110])
    assert {dataset.StudyInstanceUID for dataset in destination.received} == {"1.2.3"}
    assert post_instances(pacs_client, matching, study="study").status_code == 400


def test_ingest_continues_after_internal_error(pacs_client, destination):
    target = pacs_client.app.state.ingest.destination
    faulty = mock.Mock(wraps=target.build_payload, side_effect=[KeyError, mock.DEFAULT])
    with mock.patch.object(target, "build_payload", faulty):
        response = post_instances(pacs_client, encode_ultrasound(), encode_ultrasound())
    assert (response.status_code, get_values(response, FAILED, FAILURE)) == (202, [0x0110])
    assert len(destination.received) == 3


@pytest.mark.parametrize(
    "tags",
    [
        {"PresentationIntentType": "FOR PROCESSING"},
        {"SOPClassUID": uid.DigitalXRayImageStorageForProcessing},
    ],
)
def test_ingest_skips_for_processing_unless_admitted(pacs_client, destination, monkeypatch, tags):
    data = to_bytes(create_dataset(**tags))
    assert get_values(post_instances(pacs_client, data), REFERENCED, WARNING) == [0xB006]
    assert destination.received == []
    assert pacs_client.post("/v1/pelvis-xray?overlay=none", content=data).status_code == 200
    monkeypatch.setattr(pacs_client.app.state.engine.settings, "admit_for_processing", True)
    assert post_instances(pacs_client, data).status_code == 200


def test_ingest_explanation_falls_back_to_report(pacs_client, destination, tmp_path):
    failure = NotMeasured("landmarks_not_found", "Neither hip can be made out.")
    with mock.patch.object(pacs_client.app.state.engine, "run", side_effect=failure):
        assert get_values(
            post_instances(pacs_client, encode_ultrasound()), REFERENCED, WARNING
        ) == [0xB006]
        [picture] = destination.received
        destination.respond = lambda sent: (
            (415, JSON, b"") if sent[0].Modality == "OT" else (200, JSON, build_receipt(sent))
        )
        assert post_instances(pacs_client, encode_ultrasound()).status_code == 202
    report = destination.received[-1]
    assert failure.detail in picture.ImageComments and picture.pixel_array.any()
    assert report.Modality == "SR" and any(
        failure.detail in item.get("TextValue", "") for item in report.ContentSequence
    )
    check_valid([to_bytes(picture), to_bytes(report)], tmp_path)


def test_ingest_explains_low_resolution_pelvis(pacs_client, destination):
    coarse = cv2.resize(load_pixels(), None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA)
    assert post_instances(pacs_client, to_bytes(create_dataset(coarse))).status_code == 202
    [picture] = destination.received
    assert "not measured (resolution_too_low)" in picture.ImageComments


def test_ingest_stores_nothing_for_other_anatomy(pacs_client, destination):
    noise = np.random.default_rng(0).integers(0, 4096, (300, 300), "u2")
    assert get_values(
        post_instances(pacs_client, to_bytes(create_dataset(noise))), REFERENCED, WARNING
    ) == [0xB006]
    assert destination.received == []


def test_stow_refuses_cross_site_request(pacs_client, destination):
    assert (
        post_instances(
            pacs_client, encode_ultrasound(), Origin="https://elsewhere.example"
        ).status_code
        == 403
    )
    assert destination.received == []


def test_stow_refuses_without_destination(client):
    assert post_instances(client, encode_ultrasound()).json()["code"] == "no_destination"


def test_stow_client_logs_http_status_without_receipt(pacs_client, destination, caplog):
    destination.respond = NOT_STORED["plain HTTP to an HTTPS port"]
    assert post_instances(pacs_client, encode_ultrasound()).status_code == 503
    assert "HTTP 400 with no DICOM receipt" in caplog.text


@pytest.mark.parametrize(
    "refuse",
    [
        lambda sent: (202, JSON, build_receipt(sent[1:], sent[:1], 0xC122)),
        lambda sent: (415, "text/plain", b""),
        lambda sent: (500, "text/plain", b""),
    ],
    ids=["receipt", "415", "500"],
)
def test_stow_client_compresses_picture_until_refused(
    pacs_client, destination, monkeypatch, refuse
):
    stow_client = pacs_client.app.state.ingest.destination._dicom_client
    monkeypatch.setattr(stow_client, "_accepts_compression", True)
    assert post_instances(pacs_client, encode_ultrasound()).status_code == 200
    compressed, accept = destination.received[0], destination.respond
    assert compressed.file_meta.TransferSyntaxUID == uid.JPEGLSLossless
    destination.respond = lambda sent: (
        refuse if sent[0].file_meta.TransferSyntaxUID.is_compressed else accept
    )(sent)
    assert post_instances(pacs_client, encode_ultrasound()).status_code == 200
    destination.received.clear()
    assert post_instances(pacs_client, encode_ultrasound()).status_code == 200
    native, _, _ = destination.received
    assert native.SOPInstanceUID == compressed.SOPInstanceUID
    assert np.array_equal(native.pixel_array, compressed.pixel_array)


def test_stow_lists_instances_past_deadline_as_failed(pacs_client, destination):
    admission, accept = pacs_client.app.state.ingest.admission, destination.respond

    def expire_at_second_instance(sent):
        if len(destination.received) > 3:
            [context] = admission.contexts
            context._deadline = time.monotonic()
        return accept(sent)

    wait_until(lambda: not admission.contexts)
    destination.respond = expire_at_second_instance
    uids = [f"1.2.{number}" for number in range(4)]
    response = post_instances(pacs_client, *(encode_ultrasound(SOPInstanceUID=u) for u in uids))
    assert response.status_code == 202
    assert get_values(response, REFERENCED, INSTANCE) == uids[:2]
    assert get_values(response, FAILED, INSTANCE) == uids[2:]
    assert get_values(response, FAILED, FAILURE) == [0xA700] * 2


def test_stow_returns_202_when_store_outlasts_deadline(pacs_client, destination, monkeypatch):
    released, accept = threading.Event(), destination.respond
    destination.respond = lambda sent: (
        (len(destination.received) == 3 or released.wait(60)) and accept(sent)
    )
    monkeypatch.setattr(pacs_client.app.state.engine.settings, "deadline_s", 4)
    response = post_instances(
        pacs_client, encode_ultrasound(), encode_ultrasound(SOPInstanceUID="1.2")
    )
    released.set()
    assert (response.status_code, get_values(response, FAILED, INSTANCE)) == (202, ["1.2"])


def test_stow_refuses_xml_receipt_before_storing(pacs_client, destination):
    response = post_instances(pacs_client, encode_ultrasound(), Accept="application/dicom+xml")
    assert (response.status_code, destination.received) == (406, [])
    accept = "application/dicom+xml, application/dicom+json;q=0.5"
    assert post_instances(pacs_client, encode_ultrasound(), Accept=accept).status_code == 200


def test_ingest_applies_route_and_object_settings(pacs_client, destination, monkeypatch):
    assert post_instances(pacs_client, PELVIS.read_bytes()).status_code == 200
    picture, _, _ = destination.received
    assert "Positioning" in picture.ImageComments
    settings = pacs_client.app.state.engine.settings
    monkeypatch.setattr(settings, "pacs_routes", "Pelvis-Xray; long-leg")
    monkeypatch.setattr(settings, "pacs_objects", "SC, pr")
    destination.reset()
    assert post_instances(pacs_client, PELVIS.read_bytes()).status_code == 200
    assert [dataset.Modality for dataset in destination.received] == ["OT", "PR"]
    assert "Positioning" not in destination.received[0].ImageComments
    assert post_instances(pacs_client, encode_ultrasound()).status_code == 202
    assert len(destination.received) == 2


def test_ingest_explains_pelvis_that_no_route_measures(pacs_client, destination, monkeypatch):
    monkeypatch.setattr(pacs_client.app.state.engine.settings, "pacs_routes", "pelvis-xray")
    response = post_instances(pacs_client, INFANT.read_bytes())
    assert get_values(response, REFERENCED, WARNING) == [0xB006]
    [picture] = destination.received
    assert "not measured (immature_skeleton)" in picture.ImageComments


def test_ingest_skips_source_image_of_long_leg_study(pacs_client, destination):
    source_image = to_bytes(create_dataset(BodyPartExamined="LEG"))
    assert get_values(post_instances(pacs_client, source_image), REFERENCED, WARNING) == [0xB006]
    assert destination.received == []
    stitched = to_bytes(create_dataset(path=LEGS, BodyPartExamined="LEG"))
    assert post_instances(pacs_client, stitched).status_code == 200
