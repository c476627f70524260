"""Lists and retrieves a study's images at the configured DICOMweb address (PS3.18 10.4, 10.6)."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple

from pydicom import DataElement, Dataset
from pydicom.datadict import keyword_dict

from orthoserve.admission import RequestContext
from orthoserve.dicom import tags
from orthoserve.engine import MANUFACTURER
from orthoserve.errors import Refusal, Unavailable
from orthoserve.pacs.attempt import Attempt, AttemptRunner, PeerError
from orthoserve.pacs.http_client import HttpClient, HttpResponse
from orthoserve.pacs.selection import is_skipped_for_processing
from orthoserve.pacs.stow_client import ACCEPT_JSON
from orthoserve.settings import Settings

log = logging.getLogger(__name__)
MODALITIES = {"CR", "DX", "RG", "RF", "XA", "US", "OT", "SC", ""}
STUDY_KEYWORDS = ("StudyInstanceUID", "PatientName", "PatientID", "StudyDate", "StudyDescription")
INSTANCE_KEYWORDS = (
    *("SeriesInstanceUID", "SeriesNumber", "SeriesDescription", "Modality", "Manufacturer"),
    *("SOPInstanceUID", "SOPClassUID", "InstanceNumber", "PresentationIntentType"),
)
PAGE_SIZE, MAX_PAGES = 200, 100
ACCEPT_STORED_SYNTAX = {"Accept": 'multipart/related; type="application/dicom"; transfer-syntax=*'}
RETRIEVED_COPIES = 3
"""The chunks as they arrive, the joined body, and the parsed part."""


class NotInPacs(Refusal):
    status = 404


class Study(NamedTuple):
    attributes: Dataset
    images: list[Dataset]


class StudySource:
    """Callers must validate each UID, since it becomes part of a URL."""

    def __init__(self, settings: Settings) -> None:
        assert settings.dicomweb_url
        self._settings, self._runner = settings, AttemptRunner("dicomweb")
        self._http = HttpClient(
            settings.dicomweb_url, settings.dicomweb_authorization, settings.dicomweb_ca
        )

    def find_study(self, study_uid: str, context: RequestContext) -> Study:
        """Return the study's attributes, and those of each image that a route might measure."""

        def search_study(attempt: Attempt) -> Study:
            matches = self._search(
                attempt, f"studies?StudyInstanceUID={study_uid}&", STUDY_KEYWORDS
            )
            # A server that ignores the query would return another patient's study.
            matches = [m for m in matches if tags.get_uid(m, "StudyInstanceUID") == study_uid]
            if not matches:
                raise NotInPacs("not_in_pacs", "The PACS has no study with this UID.")
            instances = self._list_instances(attempt, study_uid)
            return Study(matches[0], list(filter(self._is_listed, instances)))

        return self._run_exchange(search_study, context)

    def retrieve_instance(
        self, study_uid: str, series_uid: str, instance_uid: str, context: RequestContext
    ) -> HttpResponse:
        """Return the WADO-RS response. Its bytes count against the limits of `context`."""
        path = f"studies/{study_uid}/series/{series_uid}/instances/{instance_uid}"

        def record_size(size: int) -> None:
            context.record_received_bytes(size, RETRIEVED_COPIES)

        def retrieve(attempt: Attempt) -> HttpResponse:
            response = self._http.send_request(
                attempt, path, ACCEPT_STORED_SYNTAX, None, record_size
            )
            if response.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                raise NotInPacs("not_in_pacs", "The PACS has no image with these UIDs.")
            if response.status != HTTPStatus.OK:
                raise PeerError(f"HTTP {response.status}")
            return response

        return self._run_exchange(retrieve, context)

    def _run_exchange[T](self, exchange: Callable[[Attempt], T], context: RequestContext) -> T:
        timeout_s = min(self._settings.store_s, context.get_remaining_seconds())
        try:
            return self._runner.run_attempt(exchange, timeout_s)
        except PeerError as error:
            raise make_unavailable_error(str(error)) from None

    def _list_instances(self, attempt: Attempt, study_uid: str) -> list[Dataset]:
        """A server may cap the page size or ignore the offset, so pages are read until one adds
        no instance."""
        instances: dict[str, Dataset] = {}
        for _ in range(MAX_PAGES):
            count = len(instances)
            path = f"studies/{study_uid}/instances?limit={PAGE_SIZE}&offset={count}&"
            for match in self._search(attempt, path, INSTANCE_KEYWORDS):
                instances[tags.get_text(match, "SOPInstanceUID")] = match
            if len(instances) == count:
                return list(instances.values())
        raise PeerError(f"the study has more than {len(instances)} instances")

    def _search(self, attempt: Attempt, path: str, keywords: tuple[str, ...]) -> list[Dataset]:
        """Run the QIDO-RS query `path`, which ends in `&`, and return `keywords` of each match."""
        tag_names = [f"{keyword_dict[keyword]:08X}" for keyword in keywords]
        query = "&".join(f"includefield={tag}" for tag in tag_names)
        response = self._http.send_request(attempt, path + query, ACCEPT_JSON)
        if response.status == HTTPStatus.NO_CONTENT:
            return []
        with suppress(ValueError, RecursionError):
            if response.status == HTTPStatus.OK and isinstance(
                matches := json.loads(response.body or b"[]"), list
            ):
                return [_parse_match(match, tag_names) for match in matches]
        raise PeerError(f"HTTP {response.status} with no search results")

    def _is_listed(self, instance: Dataset) -> bool:
        return (
            all(tags.get_uid(instance, f"{level}InstanceUID") for level in ("Series", "SOP"))
            and tags.get_text(instance, "Modality").upper() in MODALITIES
            and tags.get_text(instance, "Manufacturer") != MANUFACTURER
            and not is_skipped_for_processing(instance, self._settings)
        )

    def close(self) -> None:
        self._runner.close()


def make_unavailable_error(cause: str) -> Unavailable:
    """Log `cause`, which holds no patient data, and return the error for the caller."""
    detail = f"The PACS did not return the study ({cause})."
    log.warning(detail)
    return Unavailable("pacs_unavailable", detail)


def _parse_match(match: Any, tag_names: list[str]) -> Dataset:
    """Return the attributes `tag_names` of one DICOM JSON object. A malformed one is left out."""
    dataset = Dataset()
    for tag in tag_names:
        # pydicom raises any type of error on a malformed value.
        with suppress(Exception):
            element = match[tag]
            dataset.add(
                DataElement.from_json(Dataset, tag, element["vr"], element["Value"], "Value")
            )
    return dataset
