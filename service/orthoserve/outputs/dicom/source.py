"""The image that the objects describe, and how they may reference it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydicom import Dataset
from pydicom.uid import UID

from orthoserve.dicom import tags
from orthoserve.engine import Outcome
from orthoserve.errors import Unsupported
from orthoserve.outputs.dicom import charset, patient
from orthoserve.outputs.dicom.encoding import Attributes

IDENTIFIERS = ("SOPClassUID", "SOPInstanceUID", "SeriesInstanceUID", "StudyInstanceUID")
STORAGE_UID_PREFIX = "1.2.840.10008.5.1.4.1.1."
MULTI_FRAME_CLASSES = {
    STORAGE_UID_PREFIX + suffix
    for suffix in (
        *("2.1", "2.2", "3.1", "4.1", "4.3", "4.4", "6.2", "7.1", "7.2", "7.3", "7.4", "20", "30"),
        *("12.1", "12.1.1", "12.2", "12.2.1", "12.3", "13.1.1", "13.1.2", "13.1.3", "13.1.4"),
        *("13.1.5", "14.1", "14.2", "77.1.1.1", "77.1.2.1", "77.1.4.1", "77.1.5.1", "77.1.5.2"),
        *("77.1.5.4", "77.1.5.5", "77.1.5.6", "77.1.6", "128.1", "130", "481.1"),
    )
}
"""Validators allow a frame number only in a reference to one of these classes."""
RECENT_CLASSES = {
    STORAGE_UID_PREFIX + suffix for suffix in ("6.3", "77.1.8", "77.1.9", "481.23", "481.24")
}
"""Image classes that toolkits in the field, such as DCMTK 3.6.7, do not know yet."""


@dataclass(frozen=True)
class SourceImage:
    header: Dataset
    sop_class: str
    instance_uid: str
    series_uid: str
    study_uid: str
    patient_and_study: Attributes
    request: Attributes
    """This and `patient_and_study` are copied from `header`, and encoded in `character_sets`."""

    @classmethod
    def from_header(cls, header: Dataset, reader_names: Iterable[str] = ()) -> Self:
        """Return the source, in a character set that holds `reader_names` if one can.

        Raises `Unsupported` if `header` lacks one of IDENTIFIERS.
        """
        uids = []
        for keyword in IDENTIFIERS:
            if not (value := tags.get_uid(header, keyword)):
                detail = f"DICOM results need a DICOM image to refer to, and {keyword} is missing."
                raise Unsupported("no_dicom_identity", detail)
            uids.append(value)
        sop_class, instance_uid, series_uid, study_uid = uids
        copied = [patient.copy_patient_and_study(header), patient.copy_request(header)]
        character_sets = charset.read_character_sets(header)
        if patient.needs_utf_8(reader_names, character_sets, *copied):
            copied = patient.transcode_to_utf_8(copied, character_sets)
            copied[0]["SpecificCharacterSet"] = [charset.UTF_8]
        return cls(header, sop_class, instance_uid, series_uid, study_uid, *copied)

    @property
    def character_sets(self) -> list[str]:
        return self.patient_and_study.get("SpecificCharacterSet", [])

    @property
    def series_number(self) -> int | None:
        return tags.get_integer(self.header, "SeriesNumber")

    @property
    def instance_number(self) -> int | None:
        return tags.get_integer(self.header, "InstanceNumber")

    @property
    def is_known_image_class(self) -> bool:
        """DCMTK rejects a whole report in which an IMAGE item references any other class."""
        is_image = "Image Storage" in UID(self.sop_class).name
        is_known = is_image and self.sop_class not in RECENT_CLASSES
        return is_known or self.sop_class in MULTI_FRAME_CLASSES

    def spell_name(self, name: str) -> str:
        """Return a reader's `name` as `character_sets` can hold it."""
        return patient.spell_name(name, self.character_sets)

    def build_reference(self, frame: int | None = None) -> Attributes:
        """Return a reference to the image, and to the zero-based `frame` if its class allows."""
        reference = build_sop_reference(self.sop_class, self.instance_uid)
        if frame is not None and self.sop_class in MULTI_FRAME_CLASSES:
            reference["ReferencedFrameNumber"] = frame + 1
        return reference

    def build_frame_reference(self, outcome: Outcome) -> Attributes:
        """Return a reference to the image, and to the frame of `outcome` if it has several."""
        is_multi_frame = outcome.image_file.frames > 1
        return self.build_reference(outcome.result.image.frame if is_multi_frame else None)


def build_sop_reference(sop_class: str, instance_uid: str) -> Attributes:
    return {"ReferencedSOPClassUID": sop_class, "ReferencedSOPInstanceUID": instance_uid}


def to_dicom_coordinates(points: list[tuple[float, float]]) -> np.ndarray:
    """Return `points` with the origin at the first pixel's corner instead of its centre."""
    return np.array(points) + 0.5
