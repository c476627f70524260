"""Stores a reader's corrections as a new report of the whole image."""

import zlib
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from pydantic import TypeAdapter
from pydicom import Dataset

from orthoserve.admission import RequestContext
from orthoserve.analyses.registry import ANALYSES, AUTO
from orthoserve.dicom import tags
from orthoserve.engine import Outcome
from orthoserve.errors import NotApplicable, Unreadable
from orthoserve.options import Options, parse_options
from orthoserve.outputs.dicom.objects import Revision, derive_report_uid
from orthoserve.outputs.formatting import get_review_state
from orthoserve.pacs.destination import Payload
from orthoserve.pacs.ingest import OPTIONS, Ingest
from orthoserve.pacs.send_history import StoredReport, open_history
from orthoserve.result import Corrections, ResultMarks
from orthoserve.saved_results import RESULT_OPTIONS

RESULT_LIST = TypeAdapter(list[ResultMarks])


class SendRequest(NamedTuple):
    route: str
    data: memoryview
    options: Options
    corrections: Corrections
    idempotency_key: str | None
    replaced_uid: str | None
    """The last report that the client knows to be stored."""


class SendResult(NamedTuple):
    stored: list[str]
    refused: list[str]
    report_uid: str


class _PreparedSend(NamedTuple):
    image_uid: str
    revision: Revision
    report: StoredReport
    payload: Payload


class ReportSender:
    def __init__(self, ingest: Ingest) -> None:
        self._ingest, self._engine, self._history = ingest, ingest.engine, open_history()

    def send_report(self, request: SendRequest, context: RequestContext) -> SendResult:
        """Return once every destination has responded. Raises as `store_payload` does."""
        readers = [marks.reader for marks in (request.corrections, *request.corrections.results)]
        if not any(reader and reader.strip() for reader in readers):
            raise Unreadable(
                "no_reader", "Sending needs the reader's name, as `reader` in the marks."
            )
        destination = self._ingest.destination
        with destination.reserve_slot(context):
            prepared = context.run_job(partial(self._prepare_send, request))
            delivery = destination.store_payload(prepared.payload, context)
        self._history.finish_send(prepared.image_uid, prepared.revision, prepared.report)
        stored = [result_object.object_type for result_object in delivery.stored]
        refused = [o.object_type for o in prepared.payload.objects if o.object_type not in stored]
        fhir = ["fhir"] if prepared.payload.bundle else []
        return SendResult(stored + fhir, refused, prepared.report.uid)

    def _prepare_send(self, request: SendRequest) -> _PreparedSend:
        options = request.options.model_copy(update={"overlay": "none"})
        outcomes = self._engine.run(
            request.route, request.data, options, request.corrections
        ).outcomes
        if not any(get_review_state(outcome.result) for outcome in outcomes):
            raise Unreadable(
                "no_marks", "Place a keypoint, or `confirm` the result, before sending it."
            )
        header = outcomes[0].image_file.header
        image_uid = tags.get_text(header, "SOPInstanceUID")
        previous = self._history.get_stored_report(image_uid)

        @cache
        def predict(model_options: Options) -> Sequence[Outcome]:
            return self._predict_outcomes(request.data, header, model_options)

        if request.route != AUTO:
            [sent] = outcomes
            others = (
                RESULT_LIST.validate_json(zlib.decompress(previous.results)) if previous else []
            )
            # An edited image can keep its UID, and the earlier results do not apply to it.
            if not any(r.image and r.image.sha256 == sent.result.image.sha256 for r in others):
                others = _convert_to_marks(predict(_get_shared_options(sent)))
            outcomes = self._merge_results(request.data, sent, others)
        replaces = [uid for uid in (previous and previous.uid, request.replaced_uid) if uid]
        if not replaces and (model_outcomes := predict(OPTIONS)):
            replaces = [derive_report_uid(model_outcomes)]
        revision = self._history.begin_send(
            image_uid, derive_report_uid(outcomes), tuple(replaces), request.idempotency_key
        )
        results = zlib.compress(RESULT_LIST.dump_json(_convert_to_marks(outcomes)))
        report = StoredReport(derive_report_uid(outcomes, revision), results)
        payload = self._ingest.destination.build_payload(outcomes, revision)
        return _PreparedSend(image_uid, revision, report, payload)

    def _predict_outcomes(
        self, data: memoryview, header: Dataset, options: Options
    ) -> Sequence[Outcome]:
        try:
            return self._ingest.measure_image(data, header, options)
        except NotApplicable:
            return []

    def _merge_results(
        self, data: memoryview, sent: Outcome, results: list[ResultMarks]
    ) -> list[Outcome]:
        """Return the image's `results`, with `sent` in place of its own earlier version.

        The new report supersedes the whole of the last one, so it must hold the other routes and
        the other hip too. They follow the options and keypoints of `sent`.
        """
        same_route = [result for result in results if result.analysis == sent.analysis.name]
        if len(same_route) > 1 or sent.result.image.pane:
            same_route = [result for result in same_route if _is_same_hip(result, sent)]
        others = [result for result in results if result not in same_route]
        if not others:
            return [sent]
        names = sent.analysis.keypoints + sent.analysis.contours
        for other in others:
            other.reader = other.reader or sent.result.reader
            if _is_same_pane(other, sent):
                # Otherwise a correction that `sent` retracts would return from here.
                other.keypoints = [
                    k for k in other.keypoints if k.name not in names or k.source != "reader"
                ]
                other.contours = [
                    c for c in other.contours if c.name not in names or c.source != "reader"
                ]
        corrections = Corrections(results=[*_convert_to_marks([sent]), *others])
        options = Options(overlay="none", overlay_size=sent.options.overlay_size)
        outcomes = self._engine.run(AUTO, data, options, corrections).outcomes
        return sorted(outcomes, key=_get_report_order)


def _convert_to_marks(outcomes: Sequence[Outcome]) -> list[ResultMarks]:
    return [ResultMarks.model_validate(outcome.result.model_dump()) for outcome in outcomes]


def _get_shared_options(outcome: Outcome) -> Options:
    """Return the options of `outcome` that hold for every result of its image."""
    shared = {k: v for k, v in outcome.result.options.items() if k not in RESULT_OPTIONS}
    return parse_options(shared | {"overlay": "none"})


def _is_same_pane(result: ResultMarks, outcome: Outcome) -> bool:
    image = outcome.result.image
    return bool(
        result.image and (result.image.frame, result.image.pane) == (image.frame, image.pane)
    )


def _is_same_hip(result: ResultMarks, outcome: Outcome) -> bool:
    """An ultrasound of both hips has a result for each, in its own pane or frame."""
    if result.image and result.image.pane:
        return result.image.pane == outcome.result.image.pane
    sides = {keypoint.side for keypoint in result.keypoints}
    return _is_same_pane(result, outcome) or sides == set(outcome.annotation.sides)


def _get_report_order(outcome: Outcome) -> tuple[int, int, int]:
    image = outcome.result.image
    return list(ANALYSES).index(outcome.analysis.name), image.pane or 0, image.frame
