"""An incoming C-STORE, held in memory and counted against the queue's limits as it arrives."""

import time
from contextlib import suppress
from io import BytesIO
from queue import Empty
from typing import Any

from pynetdicom.association import Association
from pynetdicom.dimse import DIMSEServiceProvider
from pynetdicom.dimse_messages import DIMSEMessage
from pynetdicom.pdu_primitives import P_DATA

from orthoserve.admission import Admission, RequestContext
from orthoserve.errors import DeadlineExceeded, Refusal, TooLarge, TooSlow
from orthoserve.options import MEGABYTE
from orthoserve.outputs.dicom.encoding import encode_file_header
from orthoserve.pacs.transport import POLL_INTERVAL_S

ROUTE = "c-store"
MAX_COMMAND_BYTES = 64 << 10
MAX_PENDING_MESSAGES = 8
"""A caller must wait for each response, since no asynchronous operations are negotiated."""
MAX_DRAIN_FACTOR = 2
"""A refused data set is read and discarded, up to this multiple of the size limit, because the
caller can be sent a status only after its end."""


class Transfer(BytesIO):
    """The buffer to which pynetdicom writes a data set, after a file meta header."""

    def __init__(self, admission: Admission, syntax: str) -> None:
        super().__init__()
        self._admission, self._syntax = admission, syntax
        self.start_time, self.size = time.monotonic(), 0
        self.context: RequestContext | None = None
        self.refusal: Refusal | None = None

    def write(self, fragment: bytes) -> int:  # type: ignore[override]
        self.size += len(fragment)
        if self.refusal:
            return 0
        try:
            if not self.context:
                self.context = self._admission.admit_request(ROUTE)
                super().write(encode_file_header("", "", self._syntax))
            self.context.record_received_bytes(self.size)
            self.context.check_deadline()
        except Refusal as refusal:
            self.refusal = refusal.with_traceback(None)
            self.discard_data()
            return 0
        return super().write(fragment)

    def discard_data(self) -> None:
        """Release the queue slot and the buffer. Work on the image stops at its next frame."""
        if self.context:
            self.context.close()
        self.seek(0)
        self.truncate()

    def get_abort_reason(self) -> Refusal | None:
        settings = self._admission.settings
        if self.size > MAX_DRAIN_FACTOR * settings.max_body_mb * MEGABYTE:
            return TooLarge("body_too_large", f"The data set exceeds {settings.max_body_mb} MB.")
        if time.monotonic() - self.start_time > settings.deadline_s:
            return DeadlineExceeded("deadline", f"The transfer exceeds {settings.deadline_s:g} s.")
        return self.refusal if isinstance(self.refusal, TooSlow) else None


class BoundedMessages(DIMSEServiceProvider):
    """Assembles DIMSE messages within limits. pynetdicom's provider buffers any amount."""

    def __init__(self, association: Association, admission: Admission) -> None:
        super().__init__(association)
        self._admission, self._default_timeout_s = admission, association.network_timeout
        self._is_aborted = False
        self.transfers: set[Transfer] = set()
        """The transfers that have had no response yet."""

    def get_msg(self, block: bool = False) -> Any:
        """The association's thread polls this, and checks for a release between calls."""
        with suppress(Empty):
            return self.msg_queue.get(timeout=POLL_INTERVAL_S)
        return None, None

    def receive_primitive(self, primitive: P_DATA) -> None:
        # One PDU may hold the end of a message and the start of the next.
        for context_id, fragment in primitive.presentation_data_value_list:
            if not self._is_aborted:
                self._receive_fragment(context_id, fragment)

    def _receive_fragment(self, context_id: int, fragment: bytes) -> None:
        message = self.message = self.message or self._begin_message(context_id)
        transfer = message.data_set
        assert isinstance(transfer, Transfer)
        refusal = transfer.get_abort_reason()
        if (
            message.encoded_command_set.tell() > MAX_COMMAND_BYTES
            or self.msg_queue.qsize() > MAX_PENDING_MESSAGES
        ):
            refusal = TooLarge("bad_message", "The caller's commands are too long or too many.")
        if not refusal:
            single = P_DATA()
            single.presentation_data_value_list.append((context_id, fragment))
            try:
                super().receive_primitive(single)
            except Exception:
                # pynetdicom's parser raises any type of error on a malformed command.
                refusal = Refusal("bad_message", "The caller's command is damaged.")
        if transfer.size:
            self.transfers.add(transfer)
        if refusal:
            self._abort_transfer(transfer, refusal)
        elif not self.message:
            self.assoc.network_timeout = self._default_timeout_s

    def _begin_message(self, context_id: int) -> DIMSEMessage:
        syntaxes = {c.context_id: c.transfer_syntax[0] for c in self.assoc.accepted_contexts}
        message = DIMSEMessage()
        message.data_set = Transfer(self._admission, syntaxes.get(context_id, ""))
        self.assoc.network_timeout = self._admission.settings.client_idle_s
        return message

    def _abort_transfer(self, transfer: Transfer, refusal: Refusal) -> None:
        self._is_aborted = True
        transfer.discard_data()
        self._admission.record_response(ROUTE, refusal.status, refusal.code, 0)
        if self.dul.socket:
            self.dul.socket.close()

    def discard_transfers(self) -> None:
        for transfer in list(self.transfers):
            transfer.discard_data()
