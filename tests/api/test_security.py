import json
import socket
import subprocess

import numpy as np
import pytest
import requests
from pydicom import uid

from mutations import generate_mutated_files
from running import ORTHOSERVE, Service, find_free_port, find_program
from sample_images import (
    DICOM_PARTS,
    PELVIS,
    create_dataset,
    encode_multipart,
    encode_sample,
    load_pixels,
    to_bytes,
)

KEYS = ("first-key-0123456789", "second-key-0123456789")
SENTINEL = "ZEBEDEE"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "0.0.0.0"], "ORTHOSERVE_API_KEYS"),
        (["--host", "::"], "ORTHOSERVE_API_KEYS"),
        (["--port", "99999"], "port"),
    ],
)
def test_serve_refuses_exposed_or_invalid_settings(arguments, message):
    run = subprocess.run(
        [*ORTHOSERVE, "serve", *arguments], capture_output=True, text=True, timeout=60
    )
    assert run.returncode == 2
    assert message in run.stderr


def test_middleware_checks_key_before_reading_body(tmp_path):
    with Service(tmp_path, api_keys=",".join(KEYS)) as service:
        for header, status in [
            ("", 401),
            ("Bearer wrong", 401),
            (f"Basic {KEYS[0]}", 401),
            (f"bearer {KEYS[1]}", 200),
        ]:
            response = service.post(
                "/v1/pelvis-xray", PELVIS.read_bytes(), headers={"Authorization": header}
            )
            assert response.status_code == status
        for path, status in [("/metrics", 401), ("/v1/models", 401), ("/healthz", 200), ("/", 200)]:
            assert requests.get(service.url + path).status_code == status
        with socket.create_connection(("127.0.0.1", service.port), timeout=5) as connection:
            connection.sendall(
                b"POST /v1/auto HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999\r\n\r\n"
            )
            assert connection.recv(100).startswith(b"HTTP/1.1 401")
    assert KEYS[1] not in service.log.read_text()


def test_server_serves_tls(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [find_program("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True
    )
    with Service(tmp_path, tls_certificate=certificate, tls_key=key) as service:
        assert requests.get(f"https://127.0.0.1:{service.port}/readyz", verify=certificate).ok


@pytest.mark.filterwarnings("ignore")
def test_patient_data_reaches_no_log_metric_error_or_file(tmp_path):
    patient = {"PatientName": f"{SENTINEL}^ANN", "PatientID": f"{SENTINEL}-42"}
    large = to_bytes(create_dataset(np.kron(load_pixels(), np.ones((2, 2), np.uint16)), **patient))
    misplaced = (
        "SOPInstanceUID",
        "Modality",
        "PhotometricInterpretation",
        "SpecificCharacterSet",
        "PatientAge",
        "StudyDate",
    )
    bodies = [
        large,
        large[:700],
        large[:-9],
        encode_sample(uid.JPEGLSLossless, **patient),
        *(
            to_bytes(create_dataset(**patient, **{keyword: "REPLACE"})).replace(
                b"REPLACE", SENTINEL.encode()
            )
            for keyword in misplaced
            if keyword != "SpecificCharacterSet"
        ),
        to_bytes(create_dataset(**patient, SpecificCharacterSet="GB18030")).replace(
            b"GB18030", SENTINEL.encode()
        ),
        to_bytes(create_dataset(**patient)).replace(b"0.5\\0.5", SENTINEL.encode()),
        f"Name: {SENTINEL}".encode(),
        *generate_mutated_files(60, seed=1, **patient),
    ]
    unused = f"http://127.0.0.1:{find_free_port()}/dicom-web"
    with Service(tmp_path, dicomweb_url=unused) as service:
        responses = [service.post("/v1/auto", body) for body in bodies]
        responses += [
            service.post("/v1/auto", body, headers={"Accept": DICOM_PARTS}) for body in bodies[:12]
        ]
        stow, headers = encode_multipart(large)
        responses += [
            service.post("/v1/auto", None, files={"file": (f"{SENTINEL}.dcm", large)}),
            service.post("/dicom-web/studies", stow, headers=headers),
            service.post(f"/v1/{SENTINEL}?{SENTINEL}=1", large),
            service.post(f"/v1/auto?{SENTINEL}=1&side={SENTINEL}&frame={SENTINEL}", large),
            service.post(
                "/v1/pelvis-xray/measure",
                json.dumps({"keypoints": [{"name": SENTINEL, "side": SENTINEL}]}),
            ),
        ]
        metrics = requests.get(f"{service.url}/metrics").text
        assert list(service.home.rglob("*")) == []
    statuses = {response.status_code for response in responses}
    assert {200, 400, 415, 503} <= statuses and 500 not in statuses
    errors = "".join(response.text for response in responses if not response.ok)
    log = service.log.read_text()
    assert SENTINEL not in (errors + metrics + log).upper()
    logged = {json.loads(line).get("request_id") for line in log.splitlines()}
    assert {response.headers["X-Request-ID"] for response in responses} <= logged
