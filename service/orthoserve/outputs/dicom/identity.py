"""The attributes that an image's three objects share: patient, series, equipment and time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple, Self

from pydicom import Dataset, uid

from orthoserve import __version__
from orthoserve.engine import MANUFACTURER
from orthoserve.errors import Refusal
from orthoserve.outputs.dicom import codes
from orthoserve.outputs.dicom.encoding import Attributes
from orthoserve.outputs.dicom.patient import LONG_STRING, read_timezone
from orthoserve.outputs.dicom.source import SourceImage, build_sop_reference
from orthoserve.outputs.dicom.uids import (
    Revision,
    derive_report_uid,
    derive_uid,
    describe_source,
    list_replaced_reports,
)
from orthoserve.outputs.formatting import get_review_state
from orthoserve.outputs.summary import Summary
from orthoserve.outputs.text import to_ascii
from orthoserve.result import SIDES, Model

REVIEW_EPOCH = datetime(2020, 1, 1, tzinfo=UTC)
"""A reviewed object's InstanceNumber counts seconds from this, which fits an IS until 2088."""


class Series(NamedTuple):
    number: int
    modality: str
    description: str


SERIES = {
    "sc": Series(9001, "OT", "Orthoserve overlays (research use)"),
    "sr": Series(9002, "SR", "Orthoserve reports (research use)"),
    "pr": Series(9003, "PR", "Orthoserve lines (research use)"),
}


@dataclass(frozen=True)
class Identity:
    source: SourceImage
    report_uid: str
    """The structured report's SOP Instance UID, from which the other objects' derive."""
    subject: str
    """Such as `pelvis-xray, both sides, corrected`."""
    models: Sequence[Model] = ()
    is_reviewed: bool = False
    replaced_report_uids: Sequence[str] = ()
    created_at: datetime = field(default_factory=lambda: datetime.now().astimezone())

    @classmethod
    def from_summary(cls, summary: Summary, revision: Revision | None) -> Self:
        results = [outcome.result for outcome in summary.outcomes]
        reader_names = [result.reader for result in results if result.reader]
        states = {get_review_state(result) for result in results}
        state = next((state for state in ("corrected", "confirmed") if state in states), None)
        parts = summary.main_outcomes[0].result.analysis, _describe_sides(summary), state
        models = {model.sha256: model for result in results for model in result.models}
        return cls(
            SourceImage.from_header(summary.outcomes[0].image_file.header, reader_names),
            derive_report_uid(summary.outcomes, revision),
            ", ".join(filter(None, parts)),
            list(models.values()),
            is_reviewed=bool(state or revision),
            replaced_report_uids=list_replaced_reports(summary.outcomes, revision),
        )

    @classmethod
    def from_refusal(cls, header: Dataset, refusal: Refusal) -> Self:
        source = SourceImage.from_header(header)
        return cls(source, derive_uid(describe_source(source), refusal.code), "not measured")

    @property
    def description(self) -> str:
        """Such as `pelvis-xray, both sides, corrected, series 2 image 1`."""
        series, number = self.source.series_number, self.source.instance_number
        image = f"image ...{self.source.instance_uid[-8:]}" if number is None else f"image {number}"
        location = image if series is None else f"series {series} {image}"
        return f"{self.subject}, {location}"[:LONG_STRING]

    @property
    def instance_number(self) -> int:
        """Sorts the model's objects by source image, then readers' by time, with no counter."""
        if self.is_reviewed:
            return int((self.created_at - REVIEW_EPOCH).total_seconds())
        series, image = self.source.series_number or 0, self.source.instance_number or 0
        return series % 10_000 * 1000 + image % 1000

    def derive_series_uid(self, object_type: str) -> str:
        return derive_uid(MANUFACTURER, self.source.study_uid, object_type)

    def build_attributes(self, object_type: str, sop_class: str, *inputs: object) -> Attributes:
        """Return the shared attributes. `inputs` are what else the object's UID depends on."""
        series, is_report = SERIES[object_type], object_type == "sr"
        # The offset applies to the copied StudyTime too, so the source's own comes first.
        now = self.created_at.astimezone(read_timezone(self.source.header))
        attributes: Attributes = self.source.patient_and_study | {
            "SOPClassUID": sop_class,
            "SOPInstanceUID": (
                self.report_uid if is_report else derive_uid(self.report_uid, object_type, inputs)
            ),
            "TimezoneOffsetFromUTC": f"{now:%z}"[:5],
            "StudyInstanceUID": self.source.study_uid,
            "SeriesInstanceUID": self.derive_series_uid(object_type),
            "SeriesNumber": series.number,
            "Modality": series.modality,
            "SeriesDescription": series.description,
            "InstanceNumber": self.instance_number,
            "ContentDescription": self.description,
            "Manufacturer": MANUFACTURER,
            "ManufacturerModelName": MANUFACTURER,
            "SoftwareVersions": __version__,
        }
        content_prefix = "PresentationCreation" if object_type == "pr" else "Content"
        for prefix in ("InstanceCreation", content_prefix):
            attributes |= {f"{prefix}Date": f"{now:%Y%m%d}", f"{prefix}Time": f"{now:%H%M%S.%f}"}
        if self.models:
            attributes["ContributingEquipmentSequence"] = list(map(_describe_model, self.models))
        if self.replaced_report_uids and not is_report:
            purpose: Attributes = {"PurposeOfReferenceCodeSequence": [codes.REPLACED_REPORT]}
            references = self.build_replaced_references()
            attributes["ReferencedInstanceSequence"] = [item | purpose for item in references]
        return attributes

    def build_replaced_references(self) -> list[Attributes]:
        return [
            build_sop_reference(uid.ComprehensiveSRStorage, report_uid)
            for report_uid in self.replaced_report_uids
        ]


def _describe_sides(summary: Summary) -> str:
    sides = {section.side for section in summary.sections}
    if not sides:
        return "whole pelvis"
    if sides >= set(SIDES):
        return "both sides"
    return next((side for side in SIDES if side in sides), "side unknown")


def _describe_model(model: Model) -> Attributes:
    """Return the Contributing Equipment item for `model` (IHE AI Results 6.5.3.1)."""
    return {
        "PurposeOfReferenceCodeSequence": [codes.PROCESSING_EQUIPMENT],
        "Manufacturer": MANUFACTURER,
        "ManufacturerModelName": to_ascii(model.name)[:LONG_STRING],
        "SoftwareVersions": to_ascii(model.version)[:LONG_STRING],
        "DeviceUID": derive_uid(MANUFACTURER, model.sha256),
    }
