"""TLS contexts for connections to and from a PACS. Python allows nothing older than TLS 1.2."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orthoserve.errors import SetupError
from orthoserve.settings import Settings

VERIFY_FLAGS = ssl.VERIFY_X509_TRUSTED_FIRST | ssl.VERIFY_X509_PARTIAL_CHAIN
"""An intermediate authority may be the trust anchor. Python's default for clients also has
VERIFY_X509_STRICT, which rejects an authority with no key usage, as `openssl req -x509` makes."""


def create_client_context(
    authority: Path | None, certificate: Path | None = None, key: Path | None = None
) -> ssl.SSLContext:
    """Return a context that checks the host name and trusts `authority`, or else the system's."""
    with _translate_ssl_errors(authority):
        context = ssl.create_default_context(cafile=authority)
    context.verify_flags = VERIFY_FLAGS
    if certificate:
        _load_identity(context, certificate, key)
    return context


def create_listener_context(settings: Settings) -> ssl.SSLContext | None:
    """Return the DICOM port's context, or None if `settings` give it no certificate."""
    if not settings.dicom_tls_certificate:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    _load_identity(context, settings.dicom_tls_certificate, settings.dicom_tls_key)
    if settings.dicom_callers_ca:
        with _translate_ssl_errors(settings.dicom_callers_ca):
            context.load_verify_locations(settings.dicom_callers_ca)
        context.verify_mode, context.verify_flags = ssl.CERT_REQUIRED, VERIFY_FLAGS
    return context


def describe_connection_error(error: Exception) -> str:
    """Return the cause of a socket, TLS or HTTP `error`, without any bytes from the peer."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"TLS certificate verification failed: {error.verify_message}"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed: {error.reason or type(error).__name__}"
    return getattr(error, "strerror", None) or type(error).__name__


def _load_identity(context: ssl.SSLContext, certificate: Path, key: Path | None) -> None:
    with _translate_ssl_errors(certificate, key):
        # Without a password, OpenSSL would prompt for that of an encrypted key.
        context.load_cert_chain(certificate, key, password="")


@contextmanager
def _translate_ssl_errors(*paths: Path | None) -> Iterator[None]:
    try:
        yield
    except ssl.SSLError as error:
        names = " and ".join(str(path) for path in paths if path)
        raise SetupError(
            f"Cannot load {names} ({error.reason or 'PEM error'}). Use PEM files, with the leaf "
            "certificate before its chain, and the matching unencrypted key."
        ) from None
