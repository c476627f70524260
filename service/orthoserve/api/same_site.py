"""Protects the endpoints that reach the PACS from cross-site requests and DNS rebinding."""

import ipaddress
from urllib.parse import urlsplit

from fastapi import Request

from orthoserve.errors import Refusal


class OtherSite(Refusal):
    status = 403


def check_same_site(request: Request) -> None:
    """Refuse `request` if another site sent it. Clients other than browsers send no `Origin`."""
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if origin is None and site is None:
        return
    host = request.headers.get("host", "").lower()
    scheme, _, origin_host = (origin or "").lower().partition("://")
    # Sec-Fetch-Site stays correct behind a proxy that rewrites Host.
    is_same_origin = site == "same-origin" if site else origin_host == host
    if not is_same_origin:
        raise OtherSite("other_site", "Only this service's own page may send from a browser.")
    # A site that rebinds its name to this address has neither an API key nor a certificate.
    if not (
        request.app.state.engine.settings.keys or scheme == "https" or _is_local_or_ip(origin_host)
    ):
        raise OtherSite(
            "other_site",
            "With no keys and no TLS, open the page at localhost or at an IP address.",
        )


def _is_local_or_ip(host: str) -> bool:
    """Whether `host` is independent of DNS, and so cannot be rebound."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
