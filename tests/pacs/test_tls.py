"""TLS in and out, with a certificate chain such as a hospital has."""

import shutil
import socket
import ssl
import subprocess
from contextlib import closing

import pytest
import requests
import yaml
from pynetdicom import AE, build_context
from pynetdicom.sop_class import Verification

from orthoserve.errors import SetupError
from orthoserve.pacs import tls
from orthoserve.pacs.attempt import Attempt, PeerError
from orthoserve.pacs.cstore_client import CStoreClient
from orthoserve.pacs.http_client import HttpClient
from orthoserve.settings import Settings
from peers import (
    CertificateChain,
    DicomDestination,
    WebDestination,
    run_dcmtk_client,
    run_in_process,
)
from running import ROOT, Service, find_free_port, find_program, wait_until
from sample_images import ULTRASOUND, create_dataset, encode_multipart, to_bytes

pytestmark = pytest.mark.filterwarnings("ignore")
HOSPITAL = ROOT / "docker/hospital"
KEY = "a-key-of-sixteen-letters"


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return CertificateChain(tmp_path_factory.mktemp("chain"))


@pytest.fixture(scope="module")
def other_chain(tmp_path_factory):
    return CertificateChain(tmp_path_factory.mktemp("other"))


def test_example_deployment_serves_pacs_with_mutual_tls(tmp_path, chain):
    archive = chain.create_context(ssl.PROTOCOL_TLS_SERVER)
    for name, path in (
        ("authority", chain.root),
        ("certificate", chain.leaf_with_chain),
        ("key", chain.key),
    ):
        shutil.copy(path, tmp_path / f"{name}.pem")
    (tmp_path / "api-keys").write_text(f"{KEY}\n")
    (tmp_path / "image.dcm").write_bytes(to_bytes(create_dataset(path=ULTRASOUND)))
    lines = (HOSPITAL / "orthoserve.env").read_text().replace("/run/tls", str(tmp_path)).split("\n")
    settings = dict(line.removeprefix("ORTHOSERVE_").split("=") for line in lines if "=" in line)
    port = find_free_port()
    with DicomDestination(archive) as destination:
        settings |= {
            "DEVICE": "cpu",
            "API_KEYS_FILE": tmp_path / "api-keys",
            "DICOM_PORT": port,
            "DICOM_CALLERS": "MODALITY@127.0.0.1",
            "DICOM_DESTINATION": f"ARCHIVE@127.0.0.1:{destination.port}",
        }
        with Service(tmp_path, **settings) as service:
            # A caller that never starts its handshake blocks no other.
            with socket.create_connection(("127.0.0.1", port)):
                tls_arguments = (
                    "+tls",
                    chain.key,
                    chain.leaf,
                    "+cf",
                    chain.root,
                    "+cf",
                    chain.intermediate,
                )
                output = run_dcmtk_client(
                    "storescu", port, *tls_arguments, tmp_path / "image.dcm"
                ).stdout
            assert "Received Store Response (Success)" in output
            assert run_dcmtk_client("echoscu", port).returncode != 0
            assert run_dcmtk_client("echoscu", port, "+tla", "+cf", chain.root).returncode != 0
            metrics = requests.get(
                f"https://127.0.0.1:{service.port}/metrics",
                headers={"Authorization": f"Bearer {KEY}", "Connection": "close"},
                verify=False,
            )
            assert 'outcome="ok",route="c-store"} 1' in metrics.text
        assert len(destination.received) == 3


def test_example_deployment_extends_existing_services():
    base, override = (
        yaml.safe_load(path.read_text())["services"]
        for path in (ROOT / "docker-compose.yml", HOSPITAL / "compose.yml")
    )
    assert override.keys() <= base.keys()
    check = [
        find_program("promtool"),
        "check",
        "config",
        "--syntax-only",
        HOSPITAL / "prometheus.yml",
    ]
    subprocess.run(check, check=True)


def open_association(port, authority, identity=None, host="127.0.0.1"):
    """Open an association to `port`, showing the certificate of the chain `identity`."""
    settings = Settings(
        dicom_destination=f"ARCHIVE@{host}:{port}",
        dicom_destination_ca=authority,
        dicom_tls_certificate=identity and identity.leaf_with_chain,
        dicom_tls_key=identity and identity.key,
    )
    with closing(CStoreClient(settings)) as client:
        return client.store_objects([], Attempt(20))


def test_cstore_client_trusts_root_or_intermediate_and_names_failures(chain, other_chain):
    with DicomDestination(chain.create_context(ssl.PROTOCOL_TLS_SERVER)) as destination:
        for authority in (chain.root, chain.intermediate):
            assert open_association(destination.port, authority, chain) == {}
        for arguments, cause in [
            ((other_chain.root, chain), "verification failed: unable to get local issuer"),
            ((chain.root, chain, "localhost"), "verification failed: Hostname mismatch"),
            ((chain.root, None), "CERTIFICATE_REQUIRED"),
            ((None,), "ORTHOSERVE_DICOM_DESTINATION_CA"),
        ]:
            with pytest.raises(PeerError, match=cause):
                open_association(destination.port, *arguments)
    with pytest.raises(PeerError, match="Connection refused"):
        open_association(find_free_port(), None)


def test_http_client_trusts_root_or_intermediate(chain):
    archive = chain.create_context(ssl.PROTOCOL_TLS_SERVER)
    archive.verify_mode = ssl.CERT_NONE
    with WebDestination(archive) as destination:
        url = Settings(dicomweb_url=destination.url).dicomweb_url
        for authority in (chain.root, chain.intermediate):
            assert HttpClient(url, None, authority).send_request(Attempt(20), "", {}).status == 200


def send_echo(port, context):
    association = AE().associate(
        "127.0.0.1",
        port,
        [build_context(Verification)],
        "ORTHOSERVE",
        tls_args=(context, "127.0.0.1"),
    )
    if is_established := association.is_established:
        assert association.send_c_echo().Status == 0
        association.release()
    return is_established


def test_service_trusts_intermediate_and_logs_verification_errors(chain, other_chain, caplog):
    archive = chain.create_context(ssl.PROTOCOL_TLS_SERVER)
    settings = {
        "dicom_port": 0,
        "dicom_tls_certificate": chain.leaf_with_chain,
        "dicom_tls_key": chain.key,
        "dicom_callers_ca": chain.intermediate,
    }
    with (
        WebDestination(archive) as destination,
        run_in_process(dicomweb_url=destination.url, **settings) as client,
    ):
        port = client.app.state.dicom_port.port
        for certificate in (chain.leaf, chain.leaf_with_chain):
            assert send_echo(port, chain.create_context(ssl.PROTOCOL_TLS_CLIENT, certificate))
        untrusted = other_chain.create_context(ssl.PROTOCOL_TLS_CLIENT)
        untrusted.load_verify_locations(chain.root)
        assert not send_echo(port, untrusted)
        [rejection] = wait_until(lambda: [r for r in caplog.records if "rejected" in r.message])
        assert "TLS certificate verification failed" in rejection.fields["cause"]

        body, headers = encode_multipart(ULTRASOUND.read_bytes())
        assert client.post("/dicom-web/studies", content=body, headers=headers).status_code == 503
        assert "verification failed: unable to get local issuer certificate" in caplog.text
        assert destination.received == []


def test_create_client_context_names_mismatched_key(chain, other_chain):
    with pytest.raises(SetupError, match=r"key\.pem \(KEY_VALUES_MISMATCH"):
        tls.create_client_context(chain.root, chain.leaf, other_chain.key)
