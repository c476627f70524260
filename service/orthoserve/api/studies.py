"""The endpoints with which the page opens a study from the PACS.

They are POST requests so that a browser sends its `Origin`, which `check_same_site` needs.
"""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel
from pydicom import Dataset

from orthoserve.admission import RequestContext
from orthoserve.api.bodies import Body
from orthoserve.api.same_site import check_same_site
from orthoserve.dicom import tags
from orthoserve.dicom.header import read_header
from orthoserve.errors import Refusal, Unreadable
from orthoserve.options import Limits
from orthoserve.pacs.http_client import HttpResponse
from orthoserve.pacs.study_source import Study, StudySource, make_unavailable_error

router = APIRouter(prefix="/v1/pacs/studies", include_in_schema=False)


class OpenDisabled(Refusal):
    status = 403


class StudyImage(BaseModel):
    series_instance_uid: str
    sop_instance_uid: str
    modality: str
    description: str
    series_number: int | None
    instance_number: int | None


class StudyListing(BaseModel):
    patient_name: str
    patient_id: str
    study_date: str
    description: str
    images: list[StudyImage]


@router.post("/{study_uid}", name="pacs/study")
async def list_images(request: Request, study_uid: str) -> StudyListing:
    source, state = _get_source(request, study_uid), request.app.state

    def work(context: RequestContext, _: Body) -> StudyListing:
        with state.ingest.destination.reserve_slot(context):
            return _describe_study(source.find_study(study_uid, context))

    return await state.queue.coordinate_request(request, work)


@router.post("/{study_uid}/series/{series_uid}/instances/{instance_uid}", name="pacs/image")
async def retrieve_image(
    request: Request, study_uid: str, series_uid: str, instance_uid: str
) -> Response:
    source, state = _get_source(request, study_uid, series_uid, instance_uid), request.app.state

    def work(context: RequestContext, _: Body) -> Response:
        with state.ingest.destination.reserve_slot(context):
            response = source.retrieve_instance(study_uid, series_uid, instance_uid, context)
        data = context.run_job(lambda: _extract_file(response, instance_uid, state.engine.settings))
        return Response(data, media_type="application/dicom")

    return await state.queue.coordinate_request(request, work)


def _get_source(request: Request, *uids: str) -> StudySource:
    """Return the application's source, once `request` and `uids` have passed their checks."""
    check_same_site(request)
    source: StudySource | None = request.app.state.study_source
    if not source:
        detail = "Opening a study from the PACS needs ORTHOSERVE_OPEN_FROM_PACS=1."
        raise OpenDisabled("pacs_open_disabled", detail)
    if not all(map(tags.is_valid_uid, uids)):
        detail = "A UID consists of numbers separated by dots, and has at most 64 characters."
        raise Unreadable("invalid_request", detail)
    return source


def _extract_file(response: HttpResponse, instance_uid: str, limits: Limits) -> memoryview:
    """Return the one file in `response`, if it is the instance that was requested."""
    try:
        body = Body(response.content_type, len(response.body))
        body.feed(response.body)
        data = body.get_file()
        header, _ = read_header(data, limits)
    except Unreadable as error:
        raise make_unavailable_error(f"an unreadable response: {error.code}") from None
    if tags.get_uid(header, "SOPInstanceUID") != instance_uid:
        raise make_unavailable_error("the response is not the requested instance")
    return data


def _describe_study(study: Study) -> StudyListing:
    images = [_describe_image(instance) for instance in study.images]
    study_date = tags.read_date(study.attributes, "StudyDate")
    return StudyListing(
        patient_name=tags.format_patient_name(study.attributes),
        patient_id=tags.get_text(study.attributes, "PatientID"),
        study_date=study_date.isoformat() if study_date else "",
        description=tags.get_text(study.attributes, "StudyDescription"),
        images=sorted(images, key=lambda i: (i.series_number or 0, i.instance_number or 0)),
    )


def _describe_image(instance: Dataset) -> StudyImage:
    return StudyImage(
        series_instance_uid=tags.get_text(instance, "SeriesInstanceUID"),
        sop_instance_uid=tags.get_text(instance, "SOPInstanceUID"),
        modality=tags.get_text(instance, "Modality"),
        description=tags.get_text(instance, "SeriesDescription"),
        series_number=tags.get_integer(instance, "SeriesNumber"),
        instance_number=tags.get_integer(instance, "InstanceNumber"),
    )
