"""C-ECHO and C-STORE in and out, in one process, against peers that each test configures."""

import socket
import struct
import threading
from contextlib import ExitStack, contextmanager
from io import BytesIO

import numpy as np
import pydicom
import pytest
from pydantic import ValidationError
from pydicom import uid
from pynetdicom import AE, build_context
from pynetdicom.sop_class import StorageCommitmentPushModel

from orthoserve.dicom.pixels import SUPPORTED_SYNTAXES
from orthoserve.errors import SetupError
from orthoserve.pacs.listener import MAX_ASSOCIATIONS, MAX_UNLISTED_CONNECTIONS
from orthoserve.pacs.port import check_port
from orthoserve.settings import Settings
from peers import RESULT_CLASSES, DicomDestination, run_dcmtk_client, run_in_process
from running import wait_until
from sample_images import ULTRASOUND, create_dataset, encode_sample, to_bytes

pytestmark = pytest.mark.filterwarnings("ignore")
LIMIT_MB = 2
ASSOCIATE_AC, ASSOCIATE_RJ = 2, 3
ULTRASOUND_CLASS = uid.UltrasoundImageStorage


@pytest.fixture(scope="module")
def service_and_destination():
    with DicomDestination() as destination:
        settings = {
            "dicom_port": 0,
            "dicom_callers": "MODALITY@127.0.0.0/31, FAR AWAY@192.0.2.7",
            "dicom_destination": f"ARCHIVE@127.0.0.1:{destination.port}",
            "max_body_mb": LIMIT_MB,
        }
        with run_in_process(**settings) as client:
            yield client.app.state, destination


@pytest.fixture
def destination(service_and_destination):
    service_and_destination[1].reset()
    return service_and_destination[1]


@pytest.fixture
def state(service_and_destination, destination):
    yield service_and_destination[0]
    wait_until(lambda: not service_and_destination[0].ingest.admission.contexts, 20)


def create_ultrasound(**tags):
    return pydicom.dcmread(BytesIO(to_bytes(create_dataset(path=ULTRASOUND, **tags))))


@contextmanager
def open_association(state, *contexts, title="MODALITY", **options):
    contexts = list(contexts) or [build_context(ULTRASOUND_CLASS, uid.ExplicitVRLittleEndian)]
    port = state.dicom_port.port
    association = AE(title).associate("127.0.0.1", port, contexts, "ORTHOSERVE", **options)
    try:
        yield association
    finally:
        association.release()


def store_datasets(state, *datasets, **options):
    with open_association(state, **options) as association:
        return [association.send_c_store(dataset).Status for dataset in datasets]


def test_listener_accepts_only_listed_title_and_address(state):
    port = state.dicom_port.port
    assert "Received Echo Response (Success)" in run_dcmtk_client("echoscu", port).stdout
    for title in ("UNKNOWN", "FAR AWAY"):
        assert (
            "Calling AE Title Not Recognized"
            in run_dcmtk_client("echoscu", port, title=title).stdout
        )
    assert (
        "Called AE Title Not Recognized"
        in run_dcmtk_client("echoscu", port, called="ARCHIVE").stdout
    )
    with open_association(state, bind_address=("127.0.0.2", 0)) as association:
        assert association.is_rejected


def test_listener_limits_unlisted_connections_separately(state):
    address = "127.0.0.1", state.dicom_port.port
    silent = [socket.create_connection(address, 10, ("127.0.0.2", 0)) for _ in range(40)]
    assert silent[MAX_UNLISTED_CONNECTIONS].recv(1) == b""
    assert run_dcmtk_client("echoscu", address[1]).returncode == 0
    for connection in silent:
        connection.close()


def test_settings_require_callers_off_loopback():
    with pytest.raises(SetupError, match="ORTHOSERVE_DICOM_CALLERS"):
        Settings(host="0.0.0.0", no_auth=True, dicom_port=11112).check_exposure()
    Settings(host="0.0.0.0", no_auth=True, dicom_port=1, dicom_callers="A@::1").check_exposure()


@pytest.mark.parametrize(
    "settings",
    [
        {"dicom_callers": "PACS"},
        {"dicom_callers": "PACS@pacs.example"},
        {"dicom_callers": "@10.0.0.1"},
        {"pacs_objects": "sc,pdf"},
        {"pacs_objects": ","},
        {"open_from_pacs": True},
        {"fhir_authorization": "Bearer a\nb"},
        {"ae_title": "SEVENTEEN LETTERS"},
        {"dicom_destination": "PACS@pacs.example"},
        {"dicom_destination": "PACS@pacs.example:104", "dicomweb_url": "http://pacs.example"},
    ],
)
def test_settings_reject_invalid_value(settings):
    with pytest.raises(ValidationError):
        Settings(**settings)


def test_check_port_rejects_port_in_use(state):
    with pytest.raises(SetupError, match="cannot be opened"):
        check_port(Settings(dicom_port=state.dicom_port.port, workers=2))


def test_listener_accepts_supported_syntaxes_only(state):
    expected = [build_context(ULTRASOUND_CLASS, syntax) for syntax in SUPPORTED_SYNTAXES]
    unsupported = [
        build_context(ULTRASOUND_CLASS, uid.MPEG2MPML),
        build_context(StorageCommitmentPushModel),
    ]
    with open_association(state, *expected, *unsupported) as association:
        assert [c.transfer_syntax[0] for c in association.accepted_contexts] == SUPPORTED_SYNTAXES


@pytest.mark.parametrize("sop_class", ["1.2.840.10008.5.1.4.1.1.6", "1.3.46.670589.2.3.1.1"])
def test_listener_measures_retired_or_private_class(state, destination, sop_class):
    with open_association(state, build_context(sop_class)) as association:
        assert association.send_c_store(create_ultrasound(SOPClassUID=sop_class)).Status == 0
    assert len(destination.received) == 3


def test_listener_measures_htj2k(state, destination):
    image = pydicom.dcmread(BytesIO(encode_sample(uid.HTJ2KLossless)))
    with open_association(
        state, build_context(image.SOPClassUID, uid.HTJ2KLossless)
    ) as association:
        assert association.send_c_store(image).Status == 0
    assert len(destination.received) == 3


def test_listener_returns_status_per_instance(state, destination):
    too_large = create_ultrasound(PixelData=bytes(LIMIT_MB * 3 << 19))
    sent = [
        create_ultrasound(Modality="CT"),
        create_ultrasound(PresentationIntentType="FOR PROCESSING"),
        create_ultrasound(PixelData=b"\0\0"),
        too_large,
        create_ultrasound(),
    ]
    assert store_datasets(state, *sent) == [0xB006, 0xB006, 0xC000, 0xC000, 0]
    assert len(destination.received) == 3
    metrics = state.metrics.render_exposition().decode()
    assert 'refusals_total{reason="for_processing",route="c-store"} 1' in metrics


def test_cstore_client_sends_accepted_classes_and_syntax(state, destination):
    destination.reset(RESULT_CLASSES[:2], uid.ImplicitVRLittleEndian)
    name = "王^小东".encode("gbk")
    assert store_datasets(
        state, create_ultrasound(SpecificCharacterSet="ISO_IR 100", PatientName=name)
    ) == [0]
    assert [dataset.Modality for dataset in destination.received] == ["OT", "SR"]
    assert {d.get_item("PatientName").value.strip() for d in destination.received} == {name}
    destination.reset([uid.CTImageStorage])
    assert store_datasets(state, create_ultrasound()) == [0x0110]


@pytest.mark.parametrize(
    ("destination_status", "expected"),
    [(0x0111, 0), (0xB000, 0), (0xA900, 0xB000), (0xA701, 0xA700)],
)
def test_listener_maps_destination_status(state, destination, destination_status, expected):
    destination.respond = lambda dataset: destination_status if dataset.Modality == "PR" else 0
    assert store_datasets(state, create_ultrasound()) == [expected]


def test_listener_returns_a700_when_destination_hangs(state, destination, monkeypatch):
    released = threading.Event()
    destination.respond = lambda dataset: released.wait(60) and 0
    with monkeypatch.context() as short:
        short.setattr(state.engine.settings, "store_s", 1)
        assert store_datasets(state, create_ultrasound()) == [0xA700]
    released.set()
    assert store_datasets(state, create_ultrasound()) == [0]


def test_listener_returns_a700_when_queue_is_full(state, monkeypatch):
    monkeypatch.setattr(state.engine.settings, "queue_requests", 1)
    with state.ingest.admission.admit_request("auto"):
        assert store_datasets(state, create_ultrasound()) == [0xA700]


def encode_fragment(control, size):
    """A P-DATA-TF PDU on the first context. Control 0 is data, and 1 a command; neither is last."""
    return struct.pack(">BxLLBB", 4, size + 6, size + 2, 1, control) + bytes(size)


@pytest.mark.parametrize(
    ("prefix", "chunk"),
    [
        (b"", encode_fragment(0, 1 << 16)),
        (b"", encode_fragment(1, 1 << 16)),
        (struct.pack(">BxL", 4, 0xFFFFFFF0), bytes(1 << 16)),
    ],
    ids=["data", "command", "one PDU"],
)
def test_listener_aborts_unbounded_transfer(state, prefix, chunk):
    with open_association(state) as association:
        connection, sent = association.dul.socket.socket.dup(), 0
        with connection, pytest.raises(OSError):
            connection.sendall(prefix)
            # Beyond twice the limit, only what the kernel's buffers hold.
            while sent < (2 * LIMIT_MB + 32) << 20:
                connection.sendall(chunk)
                sent += len(chunk)
    assert store_datasets(state, create_ultrasound()) == [0]


def test_listener_aborts_stalled_transfer(state, monkeypatch):
    monkeypatch.setattr(state.engine.settings, "client_idle_s", 1)
    with open_association(state) as association:
        association.dul.socket.socket.sendall(encode_fragment(0, 100))
        wait_until(lambda: state.ingest.admission.contexts, 20)
        wait_until(lambda: association.is_aborted, 20)


def test_listener_selects_first_supported_syntax_of_each_context(state):
    proposals = [
        [uid.JPEGBaseline8Bit],
        [uid.JPEGLSLossless, uid.JPEGBaseline8Bit],
        [uid.MPEG2MPML, uid.ExplicitVRLittleEndian, uid.JPEGLSLossless],
    ]
    contexts = [build_context(ULTRASOUND_CLASS, syntaxes) for syntaxes in proposals]
    with open_association(state, *contexts) as association:
        accepted = [context.transfer_syntax[0] for context in association.accepted_contexts]
    assert accepted == [uid.JPEGBaseline8Bit, uid.JPEGLSLossless, uid.ExplicitVRLittleEndian]


def encode_item(item_type, value):
    return struct.pack(">BxH", item_type, len(value)) + value


def request_association(
    state, called=b"ORTHOSERVE", calling=b"MODALITY", version=b"1", padding=b" "
):
    """Send an A-ASSOCIATE-RQ that pynetdicom might not encode. Return the socket and response."""
    context = b"\1\0\0\0" + encode_item(0x30, ULTRASOUND_CLASS.encode())
    context += encode_item(0x40, uid.ImplicitVRLittleEndian.encode())
    user_items = {0x51: struct.pack(">L", 16384), 0x52: b"2.25.1", 0x55: version}
    body = struct.pack(">H2x16s16s32x", 1, called.ljust(16, padding), calling.ljust(16, padding))
    body += encode_item(0x10, b"1.2.840.10008.3.1.1.1") + encode_item(0x20, context)
    body += encode_item(0x50, b"".join(encode_item(*item) for item in user_items.items()))
    connection = socket.create_connection(("127.0.0.1", state.dicom_port.port), 20)
    connection.sendall(struct.pack(">BxL", 1, len(body)) + body)
    return connection, connection.recv(4096)


def wait_for_no_connections(state):
    """The timeout is below CLIENT_IDLE_S, after which any connection would be closed."""
    wait_until(lambda: not state.dicom_port._connections, 8)


@pytest.mark.parametrize(
    "fields",
    [
        {"padding": b"\0"},
        {"calling": b"MODALITY\0\xcd\xcdx"},
        {"version": b"V1\0\0"},
        {"version": b"A_VERSION_NAME_OF_24_BYTES"},
        {"version": b"R\xf6ntgen"},
    ],
    ids=str,
)
def test_listener_accepts_padded_titles_and_odd_version_names(state, fields):
    connection, response = request_association(state, **fields)
    connection.close()
    assert response[0] == ASSOCIATE_AC


@pytest.mark.parametrize("version", ["PACS1\0", "A_VERSION_NAME_OF_24_BYTES"])
def test_cstore_client_accepts_odd_version_name(state, destination, monkeypatch, version):
    monkeypatch.setattr(destination._entity, "_implementation_version", version)
    assert store_datasets(state, create_ultrasound()) == [0]


def get_rejections(caplog):
    return [r.fields for r in caplog.records if r.message == "association rejected"]


def test_listener_logs_every_rejection(state, caplog):
    for fields in ({"calling": b"CR9"}, {"called": b"ARCHIVE"}, {"calling": b""}):
        request_association(state, **fields)[0].close()
        wait_for_no_connections(state)
    for data in (b"GET / HTTP/1.1\r\n\r\n", b"\1\0\0", b"\x16\3\1"):
        with socket.create_connection(("127.0.0.1", state.dicom_port.port)) as connection:
            connection.sendall(data)
    wait_until(lambda: len(get_rejections(caplog)) == 6, 8)
    assert sorted(fields["code"] for fields in get_rejections(caplog)) == [
        *["bad_message"] * 3,
        *("connection_failed", "unknown_caller", "wrong_ae_title"),
    ]
    assert get_rejections(caplog)[0]["title"] == "CR9"


def test_listener_frees_probe_connections_at_once(state, caplog):
    for _ in range(2 * MAX_ASSOCIATIONS):
        socket.create_connection(("127.0.0.1", state.dicom_port.port)).close()
    assert run_dcmtk_client("echoscu", state.dicom_port.port).returncode == 0
    wait_for_no_connections(state)
    assert get_rejections(caplog) == []


def test_listener_rejects_association_over_limit_as_transient(state, caplog):
    wait_for_no_connections(state)
    with ExitStack() as stack:
        responses = []
        for _ in range(MAX_ASSOCIATIONS + 1):
            connection, response = request_association(state)
            stack.enter_context(connection)
            responses.append(response)
    assert {response[0] for response in responses[:-1]} == {ASSOCIATE_AC}
    assert (responses[-1][0], *responses[-1][-3:]) == (ASSOCIATE_RJ, 2, 3, 2)
    assert [fields["code"] for fields in get_rejections(caplog)] == ["busy"]
    wait_for_no_connections(state)
    assert run_dcmtk_client("echoscu", state.dicom_port.port).returncode == 0


def test_cstore_client_compresses_picture_where_accepted(state, destination):
    assert store_datasets(state, create_ultrasound()) == [0]
    native = destination.received[0]
    destination.reset(syntaxes=[uid.ExplicitVRLittleEndian, uid.JPEGLSLossless])
    assert store_datasets(state, create_ultrasound()) == [0]
    compressed, _, _ = destination.received
    assert compressed.file_meta.TransferSyntaxUID == uid.JPEGLSLossless
    assert np.array_equal(compressed.pixel_array, native.pixel_array)
    destination.respond = lambda dataset: 0xC000 * dataset.file_meta.TransferSyntaxUID.is_compressed
    assert store_datasets(state, create_ultrasound()) == [0]
    assert destination.received[-3].file_meta.TransferSyntaxUID == uid.ExplicitVRLittleEndian
