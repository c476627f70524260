import resource
import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
import requests

import mutations
from running import ROOT, Service, wait_until
from sample_images import PELVIS, create_dataset, to_bytes

URL = "/v1/pelvis-xray"


def start_upload(service, length, first=b"x"):
    connection = socket.create_connection(("127.0.0.1", service.port), timeout=30)
    connection.sendall(
        f"POST {URL} HTTP/1.1\r\nHost: x\r\nContent-Length: {length}\r\n\r\n".encode() + first
    )
    return connection


def wait_for_queue(service, requests):
    wait_until(lambda: service.read_metric("orthoserve_queue_requests") == requests)


def list_decoders(service):
    return [
        child
        for child in psutil.Process(service.process.pid).children()
        if child.status() != "zombie"
    ]


@pytest.fixture(scope="module")
def limited_service(tmp_path_factory):
    limits = {
        "queue_requests": 3,
        "queue_mb": 5,
        "max_body_mb": 4,
        "client_idle_s": 3,
        "decode_s": 4,
    }
    with Service(tmp_path_factory.mktemp("limited_service"), **limits) as service:
        yield service


def test_queue_returns_503_when_full_and_frees_disconnected_slots(limited_service):
    with ExitStack() as uploads:
        for _ in range(3):
            uploads.enter_context(start_upload(limited_service, 1000))
        wait_for_queue(limited_service, 3)
        busy = limited_service.post(URL, PELVIS.read_bytes())
        assert (busy.status_code, busy.headers["Retry-After"], busy.json()["code"]) == (
            503,
            "1",
            "busy",
        )
        assert requests.get(f"{limited_service.url}/healthz").ok
    wait_for_queue(limited_service, 0)
    assert limited_service.post(URL, PELVIS.read_bytes()).ok


def test_queue_bounds_bytes_and_times_out_slow_client(limited_service):
    with start_upload(limited_service, 4_000_000, bytes(3_500_000)) as slow:
        wait_until(lambda: limited_service.read_metric("orthoserve_queue_bytes") == 3_500_000)
        assert limited_service.post(URL, bytes(2_000_000)).status_code == 503
        assert slow.recv(100).startswith(b"HTTP/1.1 408")
    wait_for_queue(limited_service, 0)
    assert limited_service.read_metric("orthoserve_queue_bytes") == 0


def test_queue_times_out_upload_below_minimum_rate(limited_service):
    with (
        start_upload(limited_service, 4_000_000) as first,
        start_upload(limited_service, 4_000_000) as second,
    ):
        wait_for_queue(limited_service, 2)
        assert limited_service.post(URL, bytes(2_000_000)).json()["code"] == "not_an_image"
        while not select.select([first], [], [], 0.5)[0]:
            first.sendall(b"x")
        reply = first.recv(1000) + first.recv(1000)
        assert reply.startswith(b"HTTP/1.1 408") and b"bytes a second" in reply
        assert second.recv(100).startswith(b"HTTP/1.1 408")
    wait_for_queue(limited_service, 0)


def test_server_closes_connections_with_incomplete_headers(tmp_path):
    files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(files[0], 2048), files[1]))
    limited = Service(tmp_path, prefix=["prlimit", "--nofile=1024"], client_idle_s=2)
    with limited as service, ExitStack() as stack:
        address = ("127.0.0.1", service.port)
        for _ in range(1050):
            last = stack.enter_context(socket.create_connection(address, timeout=30))
            last.sendall(b"GET /healthz HTTP/1.1\r\nHost")
        assert requests.get(f"{service.url}/healthz", timeout=30).ok
        assert last.recv(100) == b""
        with socket.create_connection(address, timeout=30) as reused:
            reused.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
            assert reused.recv(12) == b"HTTP/1.1 200"
            reused.sendall(b"GET /hea")
            with reused.makefile("rb") as rest:
                assert b"alive" in rest.read()
    assert service.log.stat().st_size < 20_000


def test_body_limit_applies_to_declared_and_streamed_bodies(limited_service):
    with start_upload(limited_service, 10**12) as declared:
        assert declared.recv(100).startswith(b"HTTP/1.1 413")
    assert limited_service.post(URL, (bytes(1 << 20) for _ in range(6))).status_code == 413


def test_overload_returns_correct_result_or_503(limited_service):
    body = to_bytes(create_dataset())
    expected = limited_service.post(URL, body).json()["angles"]
    with ThreadPoolExecutor(20) as clients:
        responses = list(clients.map(lambda _: limited_service.post(URL, body), range(120)))
    assert {response.status_code for response in responses} == {200, 503}
    assert all(response.json()["angles"] == expected for response in responses if response.ok)
    wait_for_queue(limited_service, 0)


@pytest.mark.parametrize("crashes", [True, False])
def test_decoder_pool_replaces_killed_or_hanging_decoder(limited_service, crashes):
    assert limited_service.post(URL, PELVIS.read_bytes()).ok
    [decoder] = list_decoders(limited_service)
    decoder.suspend()
    with ThreadPoolExecutor(1) as client:
        pending = client.submit(limited_service.post, URL, PELVIS.read_bytes())
        wait_for_queue(limited_service, 1)
        assert limited_service.post(URL, to_bytes(create_dataset())).ok
        if crashes:
            decoder.kill()
        assert pending.result().ok
    assert not decoder.is_running()


def test_deadline_returns_504(tmp_path):
    with Service(tmp_path, deadline_s=0.002) as service:
        assert service.post(URL, PELVIS.read_bytes()).json()["status"] == 504
        wait_for_queue(service, 0)


def test_sigterm_finishes_accepted_work(tmp_path):
    body = PELVIS.read_bytes()
    with Service(tmp_path) as service, start_upload(service, len(body), body[:100]) as upload:
        wait_for_queue(service, 1)
        service.process.send_signal(signal.SIGTERM)
        wait_until(lambda: "Shutting down" in service.log.read_text())
        upload.sendall(body[100:])
        with upload.makefile("rb") as reply:
            response = reply.read()
        assert response.startswith(b"HTTP/1.1 200") and b"centre_edge" in response
        assert service.process.wait(30) == 0


def test_auto_never_faults_on_mutated_files(service):
    statuses = {
        service.post("/v1/auto?overlay=none", data).status_code
        for data in mutations.generate_mutated_files(400)
    }
    assert {200, 400} <= statuses <= {200, 400, 413, 415, 422}


def test_responses_conform_to_schema(service, tmp_path):
    checks = "not_a_server_error,status_code_conformance,"
    checks += "content_type_conformance,response_schema_conformance"
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        ROOT / "openapi.yaml",
        "--url",
        service.url,
    ]
    # With no destination configured, STOW-RS and /send reply 503 on purpose.
    options = f"--checks {checks} --max-examples 25 --seed 1 "
    # Every route's /report is one function with one schema, so `auto` stands for them all.
    options += "--exclude-path-regex ^/dicom-web|/send$|(?<!auto)/report$"
    run = subprocess.run(
        [*command, *options.split()], cwd=tmp_path, capture_output=True, text=True, timeout=400
    )
    assert run.returncode == 0, run.stdout[-5000:]
