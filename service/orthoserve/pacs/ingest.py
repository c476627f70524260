"""One image from a PACS, by STOW-RS or C-STORE. Success means that its results are stored."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import NamedTuple, Self

from pydicom import Dataset
from pydicom.filereader import read_dataset

from orthoserve.admission import Admission, RequestContext
from orthoserve.analyses.registry import AUTO
from orthoserve.dicom import tags
from orthoserve.dicom.header import is_dicom, read_header, translate_parse_errors
from orthoserve.engine import NotMeasured, Outcome
from orthoserve.errors import (
    DeadlineExceeded,
    NotApplicable,
    Refusal,
    TooSlow,
    Unavailable,
    Unreadable,
    Unsupported,
)
from orthoserve.options import Options
from orthoserve.outputs.dicom.encoding import ResultObject
from orthoserve.outputs.dicom.objects import build_explanation
from orthoserve.pacs import status
from orthoserve.pacs.destination import Destination, Payload, StoreRefused
from orthoserve.pacs.selection import read_enabled_routes, select_routes
from orthoserve.pipeline import Engine
from orthoserve.result import Result

log = logging.getLogger(__name__)
OPTIONS = Options(overlay="none")
META_GROUP = slice(132, 2048)
EXPLANATION_TYPES = ("sc", "sr")


class InternalError(Refusal):
    status = 500


class OtherStudy(Refusal):
    status = 409


class PartlyStored(Refusal):
    status = 202


@dataclass
class Receipt:
    """The outcome of one instance, as its sender is told it."""

    sop_class: str | None = None
    sop_instance: str | None = None
    status: int = status.SUCCESS
    code: str | None = None
    """The refusal's code, unless the outcome is a plain success."""
    http_status: int = 200

    @classmethod
    def from_file_meta(cls, data: memoryview) -> Self:
        """Identify `data` by its meta group alone, which is quick and survives later damage."""
        meta = Dataset()
        with suppress(Refusal), translate_parse_errors("meta group"):
            start = BytesIO(data[META_GROUP])
            meta = read_dataset(start, False, True, stop_when=lambda tag, *_: tag.group != 2)
        return cls(
            tags.get_uid(meta, "MediaStorageSOPClassUID"),
            tags.get_uid(meta, "MediaStorageSOPInstanceUID"),
        )

    def record_refusal(self, refusal: Refusal) -> None:
        self.status, self.code = get_dicom_status(refusal), refusal.code
        self.http_status = refusal.status


class _Measured(NamedTuple):
    results: list[Result]
    payload: Payload


def get_dicom_status(refusal: Refusal) -> int:
    if isinstance(refusal, Unavailable | DeadlineExceeded | TooSlow):
        return status.OUT_OF_RESOURCES
    if isinstance(refusal, PartlyStored):
        return status.PARTLY_STORED
    if isinstance(refusal, NotApplicable) or refusal.code == "no_pixels":
        return status.NO_RESULT
    if isinstance(refusal, InternalError | OtherStudy | StoreRefused):
        return status.PROCESSING_FAILURE
    if isinstance(refusal, Unsupported) and refusal.code != "no_dicom_identity":
        return status.SYNTAX_NOT_SUPPORTED
    return status.CANNOT_UNDERSTAND


class Ingest:
    def __init__(self, engine: Engine, admission: Admission) -> None:
        # An unknown route stops the start, and not each image.
        read_enabled_routes(engine.settings)
        self.engine, self.admission = engine, admission
        self.destination = Destination(admission)

    def process_instance(
        self, data: bytes | memoryview, context: RequestContext, study_uid: str | None = None
    ) -> Receipt:
        """Measure `data` and store its results, inside `destination.reserve_slot(context)`.

        With `study_uid`, an instance of any other study is refused. Raises `Unavailable` or
        `DeadlineExceeded` when the instance should be sent again.
        """
        view = memoryview(data)
        receipt = Receipt.from_file_meta(view)
        try:
            measured = context.run_job(lambda: self._measure_instance(view, study_uid, receipt))
            if isinstance(measured, _Measured):
                self._store_results(measured, context)
            else:
                self.destination.store_first(measured, context)
        except Unavailable, DeadlineExceeded:
            raise
        except Refusal as refusal:
            receipt.record_refusal(refusal)
        except Exception:
            # A retry would fail again, and would block the sender's later images.
            log.exception("fault")
            receipt.record_refusal(InternalError("fault", "This is a fault in Orthoserve."))
        return receipt

    def measure_image(
        self, data: memoryview, header: Dataset, options: Options = OPTIONS
    ) -> Sequence[Outcome]:
        """Return the model's outcomes for `data`, from the routes that run for a PACS."""
        routes = select_routes(header, self.engine.settings)
        return self.engine.run(AUTO, data, options, routes=routes).outcomes

    def _measure_instance(
        self, data: memoryview, study_uid: str | None, receipt: Receipt
    ) -> _Measured | list[ResultObject]:
        """Return the results, or the alternative objects that explain why there are none."""
        if not is_dicom(data):
            raise Unreadable("not_an_image", "The part is not DICOM.")
        settings = self.engine.settings
        header = read_header(data, settings)[0]
        receipt.sop_class = tags.get_uid(header, "SOPClassUID")
        receipt.sop_instance = tags.get_uid(header, "SOPInstanceUID")
        if study_uid and study_uid != tags.get_uid(header, "StudyInstanceUID"):
            raise OtherStudy("other_study", "The image is not of the study in the URL.")
        try:
            outcomes = self.measure_image(data, header)
        except NotMeasured as failure:
            receipt.record_refusal(failure)
            object_types = [t for t in EXPLANATION_TYPES if t in settings.object_types]
            return [build_explanation(header, failure, t) for t in object_types]
        results = [outcome.result for outcome in outcomes]
        return _Measured(results, self.destination.build_payload(outcomes))

    def _store_results(self, measured: _Measured, context: RequestContext) -> None:
        delivery = self.destination.store_payload(measured.payload, context)
        for result in measured.results:
            self.admission.metrics.observe_result(result)
        if delivery.refused:
            raise PartlyStored("partly_stored", "The destination refused some of the results.")
