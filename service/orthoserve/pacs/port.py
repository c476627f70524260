"""Opens the DICOM port. pynetdicom is slow to import, so it is imported only if a port is set."""

import socket
from typing import TYPE_CHECKING

from orthoserve.errors import SetupError
from orthoserve.pacs import tls
from orthoserve.pacs.ingest import Ingest
from orthoserve.settings import Settings

if TYPE_CHECKING:
    from orthoserve.pacs.listener import Listener


def open_port(ingest: Ingest) -> Listener | None:
    if ingest.admission.settings.dicom_port is None:
        return None
    from orthoserve.pacs.listener import Listener

    try:
        return Listener(ingest)
    except OSError as error:
        raise _make_port_error(error) from None


def check_port(settings: Settings) -> None:
    """Check that the port is free. With SO_REUSEPORT, workers would join another service's."""
    if settings.dicom_port is None:
        return
    tls.create_listener_context(settings)
    if not (hasattr(socket, "SO_REUSEPORT") and settings.dicom_port):
        raise SetupError("Several workers need a fixed DICOM port, on a system that can share one.")
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.dicom_port), family=family).close()
    except OSError as error:
        raise _make_port_error(error) from None


def _make_port_error(error: OSError) -> SetupError:
    return SetupError(f"The DICOM port cannot be opened: {error.strerror}.")
