"""The review's endpoints. An image is named by its id in the journal, never by a path."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, FastAPI, Path, Query, Request, Response
from pydantic import BaseModel, Field

from orthoserve.batch.decision_index import describe_damaged_files
from orthoserve.errors import Unreadable
from orthoserve.result import ReaderName
from orthoserve.review.documents import Document
from orthoserve.review.store import DecisionStore, OpenedImage
from orthoserve.review.worklist import WorklistEntry, list_entries

MAX_ID = 2**63 - 1
MAX_PROBLEMS = 5
ImageId = Annotated[int, Path(ge=0, le=MAX_ID)]


@asynccontextmanager
async def run_table_writer(app: FastAPI) -> AsyncIterator[None]:
    table_writer = app.state.table_writer
    table_writer.start()
    yield
    await asyncio.to_thread(table_writer.stop)


router = APIRouter(prefix="/review", include_in_schema=False, lifespan=run_table_writer)


class Worklist(BaseModel):
    images: list[WorklistEntry]
    revision: int = Field(description="Pass it as `since` to get only later changes.")
    problems: list[str]


class SaveRequest(BaseModel):
    reader: ReaderName
    document: Document
    base_revision: str
    editor: str = Field(min_length=1, max_length=64)


@router.get("/images", name="review/images")
def list_images(
    request: Request, reader: str = "", since: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None
) -> Worklist:
    with _get_store(request).open_journal() as journal:
        revision = journal.get_revision()
        images = list_entries(journal, reader, since)
        problems = [request.app.state.table_writer.error, *describe_damaged_files(journal)]
    return Worklist(
        images=images, revision=revision, problems=list(filter(None, problems))[:MAX_PROBLEMS]
    )


@router.get("/images/{image_id}", name="review/image")
def open_image(request: Request, image_id: ImageId, reader: str = "") -> OpenedImage:
    return _get_store(request).open_image(image_id, reader)


@router.get("/images/{image_id}/file", name="review/file")
def get_image_file(request: Request, image_id: ImageId) -> Response:
    data = _get_store(request).read_image_bytes(image_id)
    return Response(data, media_type="application/octet-stream")


@router.post("/images/{image_id}/decision", name="review/decision")
def save_document(request: Request, image_id: ImageId, body: SaveRequest) -> dict[str, bool]:
    """The decision files are on disk before the response is sent."""
    if not (reader := body.reader.strip()):
        raise Unreadable("no_reader", "A decision needs the reader's name.")
    store = _get_store(request)
    store.save_document(image_id, reader, body.document, body.base_revision, body.editor)
    return {"saved": True}


def _get_store(request: Request) -> DecisionStore:
    return request.app.state.store
