"""The DICOM port: C-ECHO and C-STORE."""

import logging
import socket
import ssl
import threading
import time
from socketserver import BaseServer
from typing import Any

from pydicom import Dataset
from pynetdicom import build_context, evt
from pynetdicom.association import Association
from pynetdicom.dimse_primitives import C_STORE
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]
from pynetdicom.transport import AssociationServer, RequestHandler

from orthoserve.errors import Refusal, Unavailable, Unreadable
from orthoserve.pacs import negotiation, tls, transport
from orthoserve.pacs.attempt import shut_down_socket
from orthoserve.pacs.ingest import Ingest, Receipt
from orthoserve.pacs.transfer import ROUTE, BoundedMessages, Transfer

log = logging.getLogger(__name__)
MAX_ASSOCIATIONS = 32
MAX_LISTED_CONNECTIONS = 4 * MAX_ASSOCIATIONS
"""The surplus is for connections that have not sent a request yet, or are being rejected."""
MAX_UNLISTED_CONNECTIONS = 4
"""Addresses that are not listed are counted apart, so that they cannot lock a listed one out."""
IDLE_AFTER_DEADLINE_S = 30
"""pynetdicom counts the time spent on an image as the caller's idle time."""
FINAL_RESPONSE_S = 0.5
TLS_HANDSHAKE_RECORD = b"\x16"


class Listener:
    def __init__(self, ingest: Ingest) -> None:
        self._ingest, self._admission = ingest, ingest.admission
        self._settings = settings = ingest.admission.settings
        self._allowlist = negotiation.CallerAllowlist(settings)
        self._tls = tls.create_listener_context(settings)
        self._changed = threading.Condition()
        """Guards the attributes below."""
        self._connections: dict[socket.socket, bool] = {}
        """Whether each comes from a listed address."""
        self._associations: set[Association] = set()
        self._active_store_count, self._is_closing = 0, False

        entity = transport.Entity(settings.ae_title)
        entity.acse_timeout = settings.client_idle_s
        entity.network_timeout = settings.deadline_s + IDLE_AFTER_DEADLINE_S
        entity.maximum_associations = MAX_LISTED_CONNECTIONS + MAX_UNLISTED_CONNECTIONS
        handlers: list[Any] = [
            (evt.EVT_REQUESTED, self._handle_association_request),
            (evt.EVT_SOP_COMMON, negotiation.map_storage_classes),
            (evt.EVT_ACCEPTED, _log_rejected_contexts),
            (evt.EVT_C_STORE, self._handle_store),
            (evt.EVT_CONN_CLOSE, _handle_connection_close),
        ]
        assert settings.dicom_port is not None
        address = settings.host, settings.dicom_port
        self._server = _Server(self, entity, address, handlers, is_shared=settings.workers > 1)
        self.port: int = self._server.server_address[1]

    def start(self) -> None:
        settings = self._settings
        threading.Thread(target=self._server.serve_forever, args=[0.1], daemon=True).start()
        fields = {"port": self.port, "title": settings.ae_title, "tls": bool(self._tls)}
        log.info("DICOM port open", extra={"fields": fields})
        if not settings.has_destination:
            log.warning("no destination is set, so every C-STORE will be refused")

    def admit_connection(self, connection: socket.socket, host: str) -> socket.socket | None:
        """Return the socket to serve, or None over the limit. Runs on the accepting thread."""
        is_listed = self._allowlist.is_allowed(host)
        limit = MAX_LISTED_CONNECTIONS if is_listed else MAX_UNLISTED_CONNECTIONS
        with self._changed:
            if list(self._connections.values()).count(is_listed) >= limit:
                code = "busy" if is_listed else "unknown_caller"
                self._record_rejection(code, host, cause=f"over {limit} connections")
                return None
            if self._tls:
                connection = self._tls.wrap_socket(connection, True, do_handshake_on_connect=False)
            self._connections[connection] = is_listed
        return connection

    def serve_connection(self, connection: socket.socket, address: Any) -> None:
        """Serve `connection` from its TLS handshake to its end."""
        try:
            connection.settimeout(self._settings.client_idle_s)
            first_byte = _peek_first_byte(connection)
            if first_byte == TLS_HANDSHAKE_RECORD and not self._tls:
                cause = "the caller uses TLS, and ORTHOSERVE_DICOM_TLS_CERTIFICATE is not set"
                self._record_rejection("connection_failed", address[0], cause=cause)
            elif first_byte:
                if isinstance(connection, ssl.SSLSocket):
                    connection.do_handshake()
                self._run_association(connection, address)
        except OSError as error:
            cause = tls.describe_connection_error(error)
            self._record_rejection("connection_failed", address[0], cause=cause)
        finally:
            connection.close()
            with self._changed:
                del self._connections[connection]
                self._changed.notify_all()

    def _run_association(self, connection: socket.socket, address: Any) -> None:
        association = _AssociationFactory(connection, address, self._server).association
        bounded = transport.BoundedSocket(association, connection, self._settings.deadline_s)
        association.dul.socket = bounded
        association.dimse = messages = BoundedMessages(association, self._admission)
        association.start()
        association.join()
        messages.discard_transfers()
        with self._changed:
            self._associations.discard(association)
        if association.requestor.primitive is None:
            cause = bounded.failure or "no valid A-ASSOCIATE-RQ arrived"
            self._record_rejection("bad_message", address[0], cause=cause)

    def _handle_association_request(self, event: evt.Event) -> None:
        association = event.assoc
        request, host = association.requestor.primitive, association.requestor.address
        assert request
        rejection = self._allowlist.get_rejection(request, host)
        with self._changed:
            if not rejection and len(self._associations) >= MAX_ASSOCIATIONS:
                rejection = negotiation.LOCAL_LIMIT_EXCEEDED
            if not rejection:
                self._associations.add(association)
        if rejection:
            self._record_rejection(
                rejection.code,
                host,
                title=negotiation.strip_title(request.calling_ae_title),
                called_title=negotiation.strip_title(request.called_ae_title),
            )
            association.acse.send_reject(rejection.result, rejection.source, rejection.reason)
            association.kill()
        else:
            negotiation.select_contexts(association)

    def _record_rejection(self, code: str, host: str, **details: str) -> None:
        self._admission.metrics.refusals.labels(ROUTE, code).inc()
        fields = {"code": code, "address": host, **details}
        log.warning("association rejected", extra={"fields": fields})

    def _handle_store(self, event: evt.Event) -> Dataset:
        assert isinstance(event.request, C_STORE)
        transfer, messages = event.request.DataSet, event.assoc.dimse
        assert isinstance(transfer, Transfer) and isinstance(messages, BoundedMessages)
        with self._changed:
            self._active_store_count += 1
        try:
            receipt = self._process_transfer(transfer)
        except Refusal as refusal:
            receipt = Receipt()
            receipt.record_refusal(refusal)
        finally:
            transfer.discard_data()
            messages.transfers.discard(transfer)
            with self._changed:
                self._active_store_count -= 1
                self._changed.notify_all()
        elapsed_s = time.monotonic() - transfer.start_time
        self._admission.record_response(ROUTE, receipt.http_status, receipt.code, elapsed_s)
        response = Dataset()
        response.Status = receipt.status
        if receipt.code:
            response.ErrorComment = receipt.code
        return response

    def _process_transfer(self, transfer: Transfer) -> Receipt:
        if transfer.refusal:
            raise transfer.refusal
        if self._is_closing:
            raise Unavailable("busy", "The service is stopping.")
        if not transfer.context:
            raise Unreadable("empty", "The C-STORE has no data set.")
        with self._ingest.destination.reserve_slot(transfer.context):
            return self._ingest.process_instance(transfer.getvalue(), transfer.context)

    def close(self) -> None:
        """Finish the images that are being measured. The callers must send the others again."""
        self._is_closing = True
        self._server.stop()
        with self._changed:
            self._changed.wait_for(lambda: not self._active_store_count, self._settings.deadline_s)
            self._changed.wait_for(lambda: not self._connections, FINAL_RESPONSE_S)
            for connection in self._connections:
                shut_down_socket(connection)
            self._changed.wait_for(lambda: not self._connections, self._settings.client_idle_s)


def _peek_first_byte(connection: socket.socket) -> bytes:
    """Return b"" for a connection that ends without data, as a TCP health check does."""
    try:
        # The base class's method reads below TLS.
        return socket.socket.recv(connection, 1, socket.MSG_PEEK)
    except OSError:
        return b""


def _handle_connection_close(event: evt.Event) -> None:
    association = event.assoc
    assert isinstance(association.dimse, BoundedMessages)
    association.dimse.discard_transfers()
    if association.requestor.primitive is None:
        # The association's thread would wait for a request until its ACSE timeout.
        association.dul.to_user_queue.put(None)  # type: ignore[arg-type]


def _log_rejected_contexts(event: evt.Event) -> None:
    """Log the SOP classes that were accepted in no transfer syntax."""
    accepted = {context.abstract_syntax for context in event.assoc.accepted_contexts}
    rejected = {context.abstract_syntax for context in event.assoc.rejected_contexts} - accepted
    if rejected:
        names = sorted(sop_class.keyword or "unknown" for sop_class in filter(None, rejected))
        fields = {"address": event.assoc.requestor.address, "classes": names}
        level = logging.INFO if accepted else logging.WARNING
        log.log(level, "presentation contexts rejected", extra={"fields": fields})


class _Server(AssociationServer):
    """pynetdicom's own does TLS handshakes on the accepting thread, and has no connection limit."""

    request_queue_size = MAX_LISTED_CONNECTIONS

    def __init__(
        self, listener: Listener, entity: Any, address: Any, handlers: list[Any], is_shared: bool
    ) -> None:
        self._listener, self._is_shared = listener, is_shared
        contexts = [build_context(Verification)]
        super().__init__(entity, address, entity.ae_title, contexts, evt_handlers=handlers)

    def server_bind(self) -> None:
        if self._is_shared and self.socket:
            # Each worker process listens, and the kernel distributes the connections.
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        super().server_bind()

    def process_request(self, request: Any, client_address: Any) -> None:
        if connection := self._listener.admit_connection(request, client_address[0]):
            target, arguments = self._listener.serve_connection, (connection, client_address)
            threading.Thread(target=target, args=arguments, daemon=True).start()
        else:
            request.close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.exception("connection failed")

    def service_actions(self) -> None:
        """pynetdicom's would stall every request with a full garbage collection."""

    def stop(self) -> None:
        BaseServer.shutdown(self)
        self.server_close()


class _AssociationFactory(RequestHandler):
    """Creates the server's association for a connection, without starting it."""

    def handle(self) -> None:
        self.association = self._create_association()
