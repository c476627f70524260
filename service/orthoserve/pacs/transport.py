"""pynetdicom's sockets, with bounds on the size and duration of each PDU.

The overridden methods are not all public, so pyproject.toml pins pynetdicom's minor version.
"""

import socket
import time
from contextlib import suppress
from typing import Any

from pynetdicom import AE, _config
from pynetdicom.association import Association
from pynetdicom.transport import T_CONNECT, AddressInformation, AssociationSocket

from orthoserve.options import MEGABYTE
from orthoserve.outputs.dicom.encoding import IMPLEMENTATION_NAME, IMPLEMENTATION_UID
from orthoserve.pacs.tls import describe_connection_error

MAX_PDU_BYTES = MEGABYTE
PDU_SIZE_TOLERANCE = 2
"""Some peers do not count the headers in a PDU's length."""
POLL_INTERVAL_S = 0.005
"""At pynetdicom's 1 ms, idle associations would compete with requests for the interpreter."""
CONNECTION_CONFIRMED, CONNECTION_CLOSED = "Evt2", "Evt17"
"""Events of the upper layer's state machine (PS3.8 table 9-10)."""

# The default handlers format every PDU, with its UIDs, even when the log is silenced.
_config.LOG_HANDLER_LEVEL = "none"
# As DCMTK does, accept titles and version names that are NUL-padded, too long or not ASCII.
_config.VALIDATORS["AE"] = lambda _: (True, "")
_config.CODECS = ("ascii", "latin-1")


class Entity(AE):
    """An application entity with Orthoserve's identity."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.maximum_pdu_size = MAX_PDU_BYTES
        self.implementation_class_uid = IMPLEMENTATION_UID
        self.implementation_version_name = IMPLEMENTATION_NAME


class BoundedSocket(AssociationSocket):
    """pynetdicom's own reads as much as the peer declares, for as long as the peer takes."""

    def __init__(
        self, association: Association, connection: socket.socket, pdu_timeout_s: float
    ) -> None:
        """`connection` is established, and its own timeout bounds each read and write."""
        self.connection, self._pdu_timeout_s = connection, pdu_timeout_s
        self.failure: str | None = None
        """Why a read or a write failed. pynetdicom reports only that the connection has ended."""
        super().__init__(association, address=AddressInformation.from_tuple(("", 0)))
        # A requestor must not read before `connect`: a TLS session ticket would block it.
        self._is_connected = association.is_acceptor
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        association.dul._run_loop_delay = POLL_INTERVAL_S

    def _create_socket(self, address: AddressInformation) -> socket.socket:
        return self.connection

    def connect(self, primitive: T_CONNECT) -> None:
        """Confirm the connection that the caller made, and whose errors it has handled."""
        self._is_connected = True
        primitive.result = CONNECTION_CONFIRMED
        self.provider_queue.put(primitive)
        self._ready.set()

    def recv(self, nr_bytes: int) -> bytearray:
        """To pynetdicom an OSError, or fewer than `nr_bytes`, is the end of the connection."""
        try:
            return self._read_bounded(nr_bytes)
        except OSError as error:
            self.failure = self.failure or describe_connection_error(error)
            raise

    def send(self, bytestream: bytes) -> None:
        try:
            self.connection.sendall(bytestream)
        except OSError as error:
            # Under TLS 1.3 a peer rejects a certificate after the handshake, with an alert.
            with suppress(OSError):
                self.connection.settimeout(POLL_INTERVAL_S)
                self.recv(1)
            self.failure = self.failure or describe_connection_error(error)
            self.event_queue.put(CONNECTION_CLOSED)

    def _read_bounded(self, byte_count: int) -> bytearray:
        if byte_count > PDU_SIZE_TOLERANCE * MAX_PDU_BYTES:
            raise OSError(0, f"a PDU of {byte_count} bytes exceeds the limit of {MAX_PDU_BYTES}")
        data, offset = bytearray(byte_count), 0
        deadline = time.monotonic() + self._pdu_timeout_s
        while offset < byte_count:
            if time.monotonic() > deadline:
                raise TimeoutError
            if hasattr(socket, "TCP_QUICKACK"):
                # Under Nagle's algorithm a peer waits for an acknowledgement, which Linux would
                # delay by 40 ms for each message.
                self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            if not (read_count := self.connection.recv_into(memoryview(data)[offset:])):
                return data[:offset]
            offset += read_count
        return data


class RequestorEntity(Entity):
    """Requests one association over a connection that is already established."""

    def __init__(self, title: str, connection: socket.socket, timeout_s: float) -> None:
        super().__init__(title)
        self.acse_timeout = self.dimse_timeout = self.network_timeout = timeout_s
        self._connection, self._timeout_s = connection, timeout_s

    def _create_socket(self, assoc: Association, *_: Any) -> BoundedSocket:
        return BoundedSocket(assoc, self._connection, self._timeout_s)
