"""Content negotiation by the `Accept` header (RFC 9110 section 12.5.1)."""

from collections.abc import Sequence

from fastapi import Request
from python_multipart.multipart import parse_options_header

from orthoserve.errors import Refusal

JSON, TEXT, DICOM = "application/json", "text/plain", "multipart/related"
FHIR = "application/fhir+json"


class NotAcceptable(Refusal):
    status = 406


def choose_format(request: Request, offered: Sequence[str]) -> str:
    """Return the type in `offered` with the highest quality in the `Accept` of `request`.

    Ties go to the more specific range, then the earlier range, then the earlier offer.
    """
    header = ",".join(request.headers.getlist("accept")).strip(", ") or "*/*"
    ranges = [_parse_media_range(part) for part in header.split(",")]

    def rank_media_type(media_type: str) -> tuple[float, int, int]:
        patterns = ["*/*", media_type.partition("/")[0] + "/*", media_type]
        matches = [
            (patterns.index(name), quality, -position)
            for position, (name, quality) in enumerate(ranges)
            if name in patterns
        ]
        specificity, quality, order = max(matches, default=(0, 0.0, 0))
        return quality, specificity, order

    best = max(offered, key=rank_media_type)
    if rank_media_type(best)[0] <= 0:
        raise NotAcceptable("not_acceptable", f"This endpoint gives {', '.join(offered)}.")
    return best


def _parse_media_range(text: str) -> tuple[str, float]:
    name, parameters = parse_options_header(text.strip())
    # The parts of a multipart response are always DICOM.
    if parameters.get(b"type", b"application/dicom").lower() not in (b"application/dicom", b"*/*"):
        return "", 0
    try:
        quality = float(parameters.get(b"q", b"1"))
    except ValueError:
        quality = 1
    return name.decode("latin-1").lower(), quality
