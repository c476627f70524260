"""Delivery of an image's results to the DICOM destination and the FHIR server."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol

from pydicom.uid import UID

from orthoserve.admission import Admission, RequestContext
from orthoserve.engine import Outcome
from orthoserve.errors import Refusal, Unavailable
from orthoserve.options import MEGABYTE
from orthoserve.outputs import fhir
from orthoserve.outputs.dicom.encoding import ResultObject
from orthoserve.outputs.dicom.objects import Revision, build_image_objects
from orthoserve.pacs import status
from orthoserve.pacs.attempt import Attempt, AttemptRunner, PeerError
from orthoserve.pacs.fhir_client import BundleRefused, store_bundle
from orthoserve.pacs.http_client import HttpClient
from orthoserve.pacs.stow_client import RequestRefused, StowClient
from orthoserve.settings import Settings

log = logging.getLogger(__name__)
MAX_QUEUE_FRACTION = 0.5
"""Requests that wait for a peer leave the rest of the queue to those that do not."""


class StoreRefused(Refusal):
    status = 502


class DicomClient(Protocol):
    def store_objects(self, objects: list[ResultObject], attempt: Attempt) -> dict[str, int]:
        """Return the status of each of `objects` by UID, except for classes that the destination
        declined in negotiation. Raises `PeerError` when there is no clear response."""

    def close(self) -> None: ...


class Payload(NamedTuple):
    """What is stored for one image. Each part is empty if its destination is not set."""

    objects: list[ResultObject]
    bundle: dict[str, Any] | None


class Delivery(NamedTuple):
    stored: list[ResultObject]
    refused: list[ResultObject]
    """Sent, and refused permanently."""


class Destination:
    def __init__(self, admission: Admission) -> None:
        self._settings = settings = admission.settings
        self._metrics = admission.metrics
        self._dicom_client = _create_dicom_client(settings)
        self._fhir_http = settings.fhir_url and HttpClient(
            settings.fhir_url, settings.fhir_authorization, settings.fhir_ca
        )
        self._dicom_runner, self._fhir_runner = AttemptRunner("dicom"), AttemptRunner("fhir")
        self._lock = threading.Lock()
        self._waiting: set[RequestContext] = set()
        self._logged_refusals: set[tuple[str, int | None]] = set()

    def check_configured(self) -> None:
        if not self._settings.has_destination:
            raise Unavailable(
                "no_destination",
                "No destination for the results is configured: set ORTHOSERVE_DICOM_DESTINATION, "
                "ORTHOSERVE_DICOMWEB_URL or ORTHOSERVE_FHIR_URL.",
            )

    @contextmanager
    def reserve_slot(self, context: RequestContext) -> Iterator[None]:
        """Count `context` among the requests that depend on a peer, for the whole block."""
        self.check_configured()
        max_requests = MAX_QUEUE_FRACTION * self._settings.queue_requests
        max_bytes = MAX_QUEUE_FRACTION * self._settings.queue_mb * MEGABYTE
        with self._lock:
            contexts = {context, *self._waiting}
            byte_count = sum(other.buffered_bytes for other in contexts)
            if self._waiting and (len(contexts) > max_requests or byte_count > max_bytes):
                raise Unavailable("busy", "Too many images wait for the destination.")
            self._waiting.add(context)
        try:
            yield
        finally:
            with self._lock:
                self._waiting.discard(context)

    def build_payload(
        self, outcomes: Sequence[Outcome], revision: Revision | None = None
    ) -> Payload:
        """Return what the configured destinations get for one image's `outcomes`."""
        object_types = self._settings.object_types
        return Payload(
            build_image_objects(outcomes, object_types, revision) if self._dicom_client else [],
            fhir.build_bundle(outcomes) if self._fhir_http else None,
        )

    def store_payload(self, payload: Payload, context: RequestContext) -> Delivery:
        """Store `payload` at each destination, even if the other fails.

        Raises `Unavailable` if sending it again may help, or else `StoreRefused` if a destination
        takes none of its part.
        """
        delivery, failures = Delivery([], []), list[Refusal]()
        try:
            if payload.objects:
                delivery = self._store_objects(payload.objects, context)
        except (Unavailable, StoreRefused) as failure:
            failures.append(failure.with_traceback(None))
        try:
            if payload.bundle:
                self._store_bundle(payload.bundle, context)
        except (Unavailable, StoreRefused) as failure:
            failures.append(failure.with_traceback(None))
        if failures:
            failures.sort(key=lambda failure: isinstance(failure, Unavailable))
            raise failures.pop()
        return delivery

    def store_first(self, alternatives: list[ResultObject], context: RequestContext) -> None:
        """Store the first of `alternatives` that the DICOM destination takes, if one is set."""
        for result_object in alternatives if self._dicom_client else []:
            try:
                self._store_objects([result_object], context)
                return
            except (StoreRefused, Unavailable) as failure:
                is_refusal = isinstance(failure, StoreRefused) or isinstance(
                    failure.__cause__, RequestRefused
                )
                if not is_refusal or result_object is alternatives[-1]:
                    raise

    def _store_objects(self, objects: list[ResultObject], context: RequestContext) -> Delivery:
        client = self._dicom_client
        assert client

        def store_and_interpret(attempt: Attempt) -> Delivery:
            return self._interpret_statuses(objects, client.store_objects(objects, attempt))

        return self._run_exchange(
            "DICOM destination", self._dicom_runner, store_and_interpret, context
        )

    def _store_bundle(self, bundle: dict[str, Any], context: RequestContext) -> None:
        assert self._fhir_http
        exchange = partial(store_bundle, self._fhir_http, bundle)
        try:
            self._run_exchange("FHIR server", self._fhir_runner, exchange, context)
        except BundleRefused as refusal:
            self._metrics.refusals.labels("destination", "fhir_refused").inc()
            detail = f"The FHIR server refuses the results ({refusal})."
            log.warning(detail)
            raise StoreRefused("store_refused", detail) from None

    def _run_exchange[T](
        self,
        peer_name: str,
        runner: AttemptRunner,
        exchange: Callable[[Attempt], T],
        context: RequestContext,
    ) -> T:
        context.check_deadline()
        try:
            return runner.run_attempt(
                exchange, min(self._settings.store_s, context.get_remaining_seconds())
            )
        except PeerError as error:
            detail = f"The {peer_name} did not store the results ({error})."
            # A sender by C-STORE gets only a status, so the cause would be lost.
            log.warning(detail)
            raise Unavailable("store_failed", detail) from error

    def _interpret_statuses(
        self, objects: list[ResultObject], statuses: dict[str, int]
    ) -> Delivery:
        stored = [o for o in objects if o.uid in statuses and status.is_stored(statuses[o.uid])]
        failures = {uid: code for uid, code in statuses.items() if not status.is_stored(code)}
        for code in failures.values():
            # A general failure concerns the object only if the destination stored another.
            if status.is_transient(code) or (code == status.PROCESSING_FAILURE and not stored):
                raise PeerError(f"status {code:04X}")
        for result_object in objects:
            if result_object.uid in failures or result_object.uid not in statuses:
                self._record_refusal(result_object, failures.get(result_object.uid))
        if not stored:
            raise StoreRefused("store_refused", "The destination takes none of the results.")
        return Delivery(stored, [o for o in objects if o.uid in failures])

    def _record_refusal(self, refused: ResultObject, code: int | None) -> None:
        self._metrics.refusals.labels("destination", f"{refused.object_type}_refused").inc()
        if (refused.sop_class, code) not in self._logged_refusals:
            self._logged_refusals.add((refused.sop_class, code))
            fields = {"class": UID(refused.sop_class).name, "status": code and f"{code:04X}"}
            log.warning("the destination refuses a kind of result", extra={"fields": fields})

    def close(self) -> None:
        self._dicom_runner.close()
        self._fhir_runner.close()
        if self._dicom_client:
            self._dicom_client.close()


def _create_dicom_client(settings: Settings) -> DicomClient | None:
    if settings.dicom_destination:
        # pynetdicom is slow to import, and a site on DICOMweb never needs it.
        from orthoserve.pacs.cstore_client import CStoreClient

        return CStoreClient(settings)
    if url := settings.dicomweb_url:
        return StowClient(HttpClient(url, settings.dicomweb_authorization, settings.dicomweb_ca))
    return None
