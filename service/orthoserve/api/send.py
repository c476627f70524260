"""`POST /v1/{route}/send`: stores a reader's corrected results at the destinations."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request
from pydantic import BaseModel, Field

from orthoserve.admission import RequestContext
from orthoserve.analyses.registry import ANALYSES, AUTO
from orthoserve.api import schema
from orthoserve.api.bodies import Body
from orthoserve.api.problems import document_problems
from orthoserve.api.same_site import check_same_site
from orthoserve.options import Options
from orthoserve.pacs.reader_reports import SendRequest

IDEMPOTENCY_KEY = Header(
    max_length=200, description="New for each send, and the same for its retry."
)
REPLACES_REPORT = Header(
    pattern=r"^[0-9]+(\.[0-9]+)*$",
    max_length=64,
    description="The `report_uid` of the last send of this image.",
)
router = APIRouter()


class Sent(BaseModel):
    stored: list[str] = Field(description="Of `sc`, `sr`, `pr` and `fhir`.")
    refused: list[str] = Field(description="The object types that the destination does not take.")
    report_uid: str = Field(description="The structured report's SOP Instance UID.")


def _create_send_endpoint(route: str) -> Callable[..., Any]:
    async def send(
        request: Request,
        options: Annotated[Options, Query()],
        idempotency_key: Annotated[str | None, IDEMPOTENCY_KEY] = None,
        replaces_report: Annotated[str | None, REPLACES_REPORT] = None,
    ) -> Sent:
        state = request.app.state
        check_same_site(request)
        state.ingest.destination.check_configured()

        def work(context: RequestContext, body: Body) -> Sent:
            data, corrections = body.get_file_and_corrections()
            send_request = SendRequest(
                route, data, options, corrections, idempotency_key, replaces_report
            )
            return Sent(**state.sender.send_report(send_request, context)._asdict())

        return await state.queue.coordinate_request(request, work)

    return send


for _route in (*ANALYSES, AUTO):
    _subject = "results of an image" if _route == AUTO else f"result of {_route}"
    router.post(
        f"/v1/{_route}/send",
        name=f"{_route}/send",
        **schema.describe_operation(
            f"Store a reader's corrected {_subject} at the configured destinations",
            schema.FILE_AND_MARKS,
            document_problems(*schema.BODY_ERRORS, 403, 415, 422, 502),
        ),
    )(_create_send_endpoint(_route))
