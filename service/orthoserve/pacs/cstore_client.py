"""Stores result objects by C-STORE. An association stays open briefly, for the next image."""

import socket
import threading
import time
from contextlib import suppress
from io import BytesIO
from typing import Any

from pydicom import uid
from pynetdicom import build_context, evt
from pynetdicom.association import Association
from pynetdicom.dimse import DIMSEServiceProvider
from pynetdicom.dimse_primitives import C_STORE

from orthoserve.outputs.dicom.encoding import COMPRESSED_SYNTAXES, NATIVE_SYNTAXES, ResultObject
from orthoserve.pacs import status, tls, transport
from orthoserve.pacs.attempt import Attempt, PeerError, shut_down_socket
from orthoserve.pacs_settings import Peer
from orthoserve.settings import Settings

SOP_CLASSES = (
    uid.SecondaryCaptureImageStorage,
    uid.ComprehensiveSRStorage,
    uid.GrayscaleSoftcopyPresentationStateStorage,
    uid.ColorSoftcopyPresentationStateStorage,
)
REQUESTED_CONTEXTS = [
    *(build_context(sop_class, list(NATIVE_SYNTAXES)) for sop_class in SOP_CLASSES),
    *(build_context(uid.SecondaryCaptureImageStorage, syntax) for syntax in COMPRESSED_SYNTAXES),
]
KEEP_ALIVE_S = 1.0
MEDIUM_PRIORITY = 0


class _StoreRequestor(DIMSEServiceProvider):
    """Sends encoded data sets. `send_c_store` takes pydicom's, and would re-encode copied text."""

    def __init__(self, association: Association) -> None:
        super().__init__(association)
        assert isinstance(association.dul.socket, transport.BoundedSocket)
        self.transport, self._message_id = association.dul.socket, 0

    def store_object(self, result_object: ResultObject) -> int | None:
        """Return the status of the first accepted syntax that is not refused, or of the last.

        Returns None if no presentation context was accepted for `result_object`.
        """
        context_ids = {
            str(context.transfer_syntax[0]): context.context_id
            for context in self.assoc.accepted_contexts
            if context.abstract_syntax == result_object.sop_class
        }
        code = None
        for syntax in result_object.transfer_syntaxes:
            if context_id := context_ids.get(syntax):
                code = self._send_request(result_object, syntax, context_id)
                if not status.is_refusal(code):
                    break
        return code

    def _send_request(self, result_object: ResultObject, syntax: str, context_id: int) -> int:
        self._message_id = self._message_id % 0xFFFF + 1
        request = C_STORE()
        request.MessageID, request.Priority = self._message_id, MEDIUM_PRIORITY
        request.AffectedSOPClassUID = uid.UID(result_object.sop_class)
        request.AffectedSOPInstanceUID = uid.UID(result_object.uid)
        request.DataSet = BytesIO(result_object.encode_dataset(syntax))
        response = None
        if self.assoc.is_established:
            self.send_msg(request, context_id)
            _, response = super().get_msg(block=True)
        if (
            not isinstance(response, C_STORE)
            or response.MessageIDBeingRespondedTo != self._message_id
            or response.Status is None
        ):
            shut_down_socket(self.transport.connection)
            raise PeerError(self.transport.failure or "the association ended with no response")
        return response.Status

    def get_msg(self, block: bool = False) -> Any:
        """The association's thread polls this, and must not consume a response."""
        time.sleep(transport.POLL_INTERVAL_S)
        return None, None


class CStoreClient:
    def __init__(self, settings: Settings) -> None:
        self._peer, self._settings = Peer.parse(settings.dicom_destination), settings
        self._tls = None
        if settings.dicom_destination_ca:
            identity = settings.dicom_tls_certificate, settings.dicom_tls_key
            self._tls = tls.create_client_context(settings.dicom_destination_ca, *identity)
        self._lock = threading.Lock()
        self._idle_associations: dict[Association, threading.Timer] = {}
        self._opening_count = 0

    def store_objects(self, objects: list[ResultObject], attempt: Attempt) -> dict[str, int]:
        """Return the DICOM status by UID of each of `objects` whose class is accepted."""
        if association := self._pop_idle_association():
            # The destination may have closed an idle association and still accept a new one.
            with suppress(PeerError):
                return self._send_objects(association, objects, attempt)
        with self._lock:
            self._opening_count += 1
        try:
            association = self._open_association(attempt)
        finally:
            with self._lock:
                self._opening_count -= 1
        return self._send_objects(association, objects, attempt) if association else {}

    def _open_association(self, attempt: Attempt) -> Association | None:
        """Return None if the destination accepts none of the presentation contexts."""
        try:
            connection = self._open_connection(attempt)
        except OSError as error:
            raise PeerError(tls.describe_connection_error(error)) from None
        settings = self._settings
        entity = transport.RequestorEntity(settings.ae_title, connection, settings.store_s)
        association = entity.associate(
            # Only a label, which must need no second DNS query: `connection` is used.
            "127.0.0.1",
            self._peer.port,
            REQUESTED_CONTEXTS,
            self._peer.title,
            evt_handlers=[(evt.EVT_ACCEPTED, _install_requestor)],
        )
        if association.is_established:
            return association
        connection.close()
        if association.rejected_contexts and not association.accepted_contexts:
            return None
        if association.is_rejected and (rejection := association.acceptor.primitive):
            raise PeerError(f"the association was rejected: {rejection.reason_str}")
        assert isinstance(association.dul.socket, transport.BoundedSocket)
        hint = "" if self._tls else "; if the port uses TLS, set ORTHOSERVE_DICOM_DESTINATION_CA"
        cause = association.dul.socket.failure or "no valid response to the association request"
        raise PeerError(cause + hint)

    def _open_connection(self, attempt: Attempt) -> socket.socket:
        host, port = self._peer.host, self._peer.port
        connection = socket.create_connection((host, port), attempt.get_remaining_seconds())
        if self._tls:
            connection = self._tls.wrap_socket(connection, server_hostname=host)
        connection.settimeout(self._settings.store_s)
        attempt.attach_socket(connection)
        return connection

    def _send_objects(
        self, association: Association, objects: list[ResultObject], attempt: Attempt
    ) -> dict[str, int]:
        requestor = association.dimse
        assert isinstance(requestor, _StoreRequestor)
        attempt.attach_socket(requestor.transport.connection)
        codes = {o.uid: requestor.store_object(o) for o in objects}
        attempt.attach_socket(None)
        self._keep_alive(association)
        return {instance_uid: code for instance_uid, code in codes.items() if code is not None}

    def _keep_alive(self, association: Association) -> None:
        with self._lock:
            # A destination that serves one association at a time would keep the next waiting.
            delay_s = 0 if self._opening_count else KEEP_ALIVE_S
            timer = threading.Timer(delay_s, self._release_if_idle, [association])
            self._idle_associations[association] = timer
            timer.start()

    def _pop_idle_association(self) -> Association | None:
        with self._lock:
            if not self._idle_associations or self._opening_count:
                return None
            association, timer = self._idle_associations.popitem()
        timer.cancel()
        return association

    def _release_if_idle(self, association: Association) -> None:
        with self._lock:
            is_idle = self._idle_associations.pop(association, None)
        if is_idle:
            association.release()

    def close(self) -> None:
        while association := self._pop_idle_association():
            association.release()


def _install_requestor(event: evt.Event) -> None:
    event.assoc.dimse = _StoreRequestor(event.assoc)
