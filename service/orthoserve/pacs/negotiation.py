"""Which callers may open an association, and which presentation contexts they get."""

import ipaddress
from typing import NamedTuple

from pydicom import uid
from pynetdicom import build_context, evt
from pynetdicom.association import Association
from pynetdicom.pdu_primitives import A_ASSOCIATE, SOPClassCommonExtendedNegotiation
from pynetdicom.service_class import StorageServiceClass
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]

from orthoserve.dicom.pixels import SUPPORTED_SYNTAXES
from orthoserve.settings import Settings


class Rejection(NamedTuple):
    """The code for logs and metrics, and the fields of A-ASSOCIATE-RJ (PS3.8 table 9-21)."""

    code: str
    result: int
    source: int
    reason: int


UNKNOWN_CALLER = Rejection("unknown_caller", result=1, source=1, reason=3)
WRONG_CALLED_TITLE = Rejection("wrong_ae_title", result=1, source=1, reason=7)
LOCAL_LIMIT_EXCEEDED = Rejection("busy", result=2, source=3, reason=2)


class CallerAllowlist:
    """With no callers listed, any title is allowed from a loopback address."""

    def __init__(self, settings: Settings) -> None:
        self._callers, self._title = settings.callers, settings.ae_title

    def is_allowed(self, host: str, title: str | None = None) -> bool:
        """Whether `title` may call from `host`; without `title`, whether any title may."""
        address = ipaddress.ip_address(host.partition("%")[0])
        address = getattr(address, "ipv4_mapped", None) or address
        if not self._callers:
            return address.is_loopback
        return any(address in c.network and title in (None, c.title) for c in self._callers)

    def get_rejection(self, request: A_ASSOCIATE, host: str) -> Rejection | None:
        if not self.is_allowed(host, strip_title(request.calling_ae_title)):
            return UNKNOWN_CALLER
        if strip_title(request.called_ae_title) != self._title:
            # No image is kept, so one that is addressed to an archive must not be accepted.
            return WRONG_CALLED_TITLE
        return None


def strip_title(title: str) -> str:
    """Remove the padding of `title`. Some devices send a C string, with anything after its NUL."""
    return title.partition("\0")[0].strip()


def select_contexts(association: Association) -> None:
    """Support each proposed storage context in the first of its own syntaxes that is read.

    That is usually the syntax in which the caller holds the image. pynetdicom has one order of
    preference for each class, so each proposal is narrowed to its choice beforehand.
    """
    syntaxes_by_class: dict[uid.UID, list[uid.UID]] = {}
    for context in association.requestor.requested_contexts:
        sop_class = context.abstract_syntax
        if sop_class and (sop_class == Verification or _is_storage(sop_class)):
            selected = [s for s in context.transfer_syntax if s in SUPPORTED_SYNTAXES][:1]
            syntaxes_by_class.setdefault(sop_class, []).extend(selected)
            if selected:
                context.transfer_syntax = list(selected)
    association.acceptor.supported_contexts = [
        build_context(sop_class, list(syntaxes or [uid.ImplicitVRLittleEndian]))
        for sop_class, syntaxes in syntaxes_by_class.items()
    ]


def map_storage_classes(event: evt.Event) -> dict[uid.UID, SOPClassCommonExtendedNegotiation]:
    """Assign each class to the storage service: pynetdicom aborts on a private or retired one."""
    services = {}
    for context in event.assoc.acceptor.supported_contexts:
        if context.abstract_syntax and context.abstract_syntax != Verification:
            service = services[context.abstract_syntax] = SOPClassCommonExtendedNegotiation()
            service.sop_class_uid = context.abstract_syntax
            service.service_class_uid = uid.UID(StorageServiceClass.uid)
    return services


def _is_storage(sop_class: uid.UID) -> bool:
    """Not only images: a PACS that forwards whole studies must not be blocked by a dose report."""
    is_unknown = sop_class.is_private or not sop_class.keyword
    return is_unknown or ("Storage" in sop_class.name and "Commitment" not in sop_class.name)
