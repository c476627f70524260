"""Peers for the PACS tests: Orthanc, DCMTK, certificates, and mock destinations."""

import email
import json
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import pydicom
import requests
from fastapi.testclient import TestClient
from pydicom import uid
from pynetdicom import AE, build_context, evt

from orthoserve.api.app import create_app
from orthoserve.settings import Settings
from running import ROOT, find_program, run_in_background, wait_until

REFERENCED, FAILED, OTHER_FAILURES = "00081199", "00081198", "0008119A"
INSTANCE, WARNING, FAILURE = "00081155", "00081196", "00081197"
RESULT_CLASSES = (
    uid.SecondaryCaptureImageStorage,
    uid.ComprehensiveSRStorage,
    uid.GrayscaleSoftcopyPresentationStateStorage,
)


@contextmanager
def run_orthanc(directory, http_port, dicom_port, **changes):
    """Run the shipped configuration in `directory`, for loopback clients, and yield its URL."""
    configuration = json.loads((ROOT / "docker/orthanc/orthanc.json").read_text()) | {
        "StorageDirectory": str(directory / "db"),
        "IndexDirectory": str(directory / "db"),
        "Plugins": ["/usr/share/orthanc/plugins/libOrthancDicomWeb.so"],
        "HttpPort": http_port,
        "DicomPort": dicom_port,
        "RemoteAccessAllowed": False,
        "SyncStorageArea": False,
    }
    (directory / "orthanc.json").write_text(json.dumps(configuration | changes))
    with run_in_background(
        [find_program("Orthanc"), directory / "orthanc.json"], directory / "orthanc.log"
    ):
        wait_until(lambda: requests.get(f"http://127.0.0.1:{http_port}/system").ok)
        yield f"http://127.0.0.1:{http_port}"


def find_dcmtk_program(name):
    """pynetdicom installs programs of the same names beside Python."""
    return find_program("dcmdump").removesuffix("dcmdump") + name


def run_dcmtk_client(name, port, *arguments, title="MODALITY", called="ORTHOSERVE"):
    """Run DCMTK's `echoscu` or `storescu`."""
    command = [
        find_dcmtk_program(name),
        "-v",
        "-aet",
        title,
        "-aec",
        called,
        "127.0.0.1",
        str(port),
        *arguments,
    ]
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120
    )


@contextmanager
def run_in_process(**settings):
    """Run the application with `settings`, and yield a client for its HTTP endpoints."""
    with TestClient(create_app(Settings(**settings)), base_url="http://localhost") as client:
        yield client


class CertificateChain:
    """A root made by plain `openssl req -x509`, an intermediate, and a leaf for 127.0.0.1."""

    def __init__(self, directory):
        directory.mkdir(exist_ok=True)
        self.root, self.intermediate, self.leaf, self.key, self.leaf_with_chain = (
            directory / f"{name}.pem" for name in ("root", "intermediate", "leaf", "key", "chain")
        )
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        for arguments in (
            "-subj /CN=Root -out root.pem -keyout root.key",
            "-subj /CN=Issuer -out intermediate.pem -keyout ca.key -CA root.pem -CAkey root.key",
            "-subj /CN=Leaf -out leaf.pem -keyout key.pem -CA intermediate.pem -CAkey ca.key "
            "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        ):
            command = [find_program("openssl"), *f"{request} {arguments}".split()]
            subprocess.run(command, cwd=directory, check=True, capture_output=True)
        self.leaf_with_chain.write_text(self.leaf.read_text() + self.intermediate.read_text())

    def create_context(self, protocol, certificate=None):
        """Return a peer's context, which shows `certificate` and requires one from the root."""
        context = ssl.SSLContext(protocol)
        context.load_verify_locations(self.root)
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_cert_chain(certificate or self.leaf_with_chain, self.key)
        return context


def split_multipart(content_type, body):
    message = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    return [part.get_payload(decode=True) for part in message.get_payload()]


def build_receipt(stored=(), failed=(), reason=None):
    def build_item(dataset, **attributes):
        return {INSTANCE: {"vr": "UI", "Value": [dataset.SOPInstanceUID]}} | attributes

    failure_reason = {FAILURE: {"vr": "US", "Value": [reason]}}
    return json.dumps(
        {
            REFERENCED: {"vr": "SQ", "Value": [build_item(dataset) for dataset in stored]},
            FAILED: {
                "vr": "SQ",
                "Value": [build_item(dataset, **failure_reason) for dataset in failed],
            },
        }
    ).encode()


class WebDestination(ThreadingHTTPServer):
    """A DICOMweb or FHIR server. `respond` takes the posted datasets or bundle, and
    `respond_to_get` the path. Each returns the status, the media type, and the body or its chunks.
    """

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _WebHandler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/dicom-web"
        self.reset()

    def reset(self):
        self.respond = lambda datasets: (200, "application/dicom+json", build_receipt(datasets))
        self.respond_to_get = lambda path: (200, "application/dicom+json", b"[]")
        self.received, self.requested_paths = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _WebHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        content_type = self.headers["Content-Type"]
        if content_type == "application/fhir+json":
            content = json.loads(body)
            self.server.received.append(content)
        else:
            delimiter = b"--" + content_type.partition("boundary=")[2].encode()
            parts = [part.partition(b"\r\n\r\n")[2][:-2] for part in body.split(delimiter)[1:-1]]
            content = [pydicom.dcmread(BytesIO(part)) for part in parts]
            self.server.received += content
        self.server.authorization = self.headers["Authorization"]
        self._send_response(*self.server.respond(content))

    def do_GET(self):
        self.server.requested_paths.append(self.path)
        self.server.authorization = self.headers["Authorization"]
        self._send_response(*self.server.respond_to_get(self.path))

    def _send_response(self, status, media_type, body):
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", media_type)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class DicomDestination:
    """A Storage SCP. `respond` takes a received dataset and returns the status."""

    def __init__(self, tls=None):
        self._entity = AE("ARCHIVE")
        for sop_class in RESULT_CLASSES:
            self._entity.add_supported_context(sop_class)
        handlers = [(evt.EVT_C_STORE, self._handle_store)]
        self._server = self._entity.start_server(("127.0.0.1", 0), False, tls, handlers)
        self.port = self._server.server_address[1]
        self.reset()

    def reset(self, classes=RESULT_CLASSES, syntaxes=uid.ExplicitVRLittleEndian):
        for association in self._server.active_associations:
            association.abort()
        self._server.contexts = [build_context(sop_class, syntaxes) for sop_class in classes]
        self.respond, self.received = lambda dataset: 0, []

    def _handle_store(self, event):
        dataset = pydicom.dcmread(BytesIO(event.encoded_dataset()))
        self.received.append(dataset)
        return self.respond(dataset)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._entity.shutdown()
