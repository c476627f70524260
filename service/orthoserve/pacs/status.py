"""The storage statuses of PS3.4 annex B and PS3.7 annex C. STOW-RS uses them as its reasons."""

SUCCESS = 0x0000
PARTLY_STORED = 0xB000
"""The standard's "coercion of data elements"."""
NO_RESULT = 0xB006
"""The standard's "elements discarded"."""
PROCESSING_FAILURE = 0x0110
DUPLICATE = 0x0111
OUT_OF_RESOURCES = 0xA700
CANNOT_UNDERSTAND = 0xC000
SYNTAX_NOT_SUPPORTED = 0xC122
NOT_AUTHORISED, RESOURCE_LIMITATION = 0x0124, 0x0213
GENERAL_WARNINGS = (0x0001, 0x0107, 0x0116)


def is_stored(status: int) -> bool:
    """Success, a warning or a duplicate: objects with one UID have the same content."""
    return status in (SUCCESS, DUPLICATE, *GENERAL_WARNINGS) or status >> 12 == 0xB


def is_transient(status: int) -> bool:
    """The destination is full, busy or misconfigured, so the object is not the cause."""
    return status >> 8 == OUT_OF_RESOURCES >> 8 or status in (NOT_AUTHORISED, RESOURCE_LIMITATION)


def is_refusal(status: int) -> bool:
    """The object was not stored, and may itself be the cause."""
    return not (is_stored(status) or is_transient(status))
