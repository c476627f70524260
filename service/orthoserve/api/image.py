"""`POST /v1/film`: the header fields and pixels that the page shows. None is logged."""

from collections.abc import Iterable
from typing import Annotated, Literal

import cv2
import numpy as np
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from pydicom.valuerep import PersonName
from urllib3 import encode_multipart_formdata

from orthoserve.api.bodies import Body
from orthoserve.dicom import tags
from orthoserve.dicom.image_file import ImageFile
from orthoserve.options import Options

RUN_PIXELS = 24_000_000
"""A cine loop is returned in ranges of about this size: each request carries the whole file."""
AGE_UNITS = {"D": "day", "W": "week", "M": "month", "Y": "year"}
MAX_AGE_BY_UNIT = {"D": 27, "W": 25, "M": 23}
router = APIRouter()


class About(BaseModel):
    patient_name: str
    patient_id: str
    sex: str
    study_date: str
    age: str
    rows: int
    columns: int
    pixel_aspect: float
    inverted: bool = Field(description="Bone is stored dark.")
    frames: int
    first_frame: int = Field(description="Where the run of frames in `greys` starts.")
    bits: Literal[8, 16]


@router.post("/v1/film", name="film", include_in_schema=False)
async def film(request: Request, frame: Annotated[int, Query(ge=0)] = 0) -> Response:
    """A form of `about` and `greys`: unsigned, little-endian, for the run that holds `frame`."""
    state = request.app.state

    def work(body: Body) -> Response:
        image_file = state.engine.read_file(body.get_file(), Options(frame=frame))
        length = max(RUN_PIXELS // (image_file.rows * image_file.columns), 1)
        first = frame - frame % length
        pixels = _convert_to_unsigned(
            map(image_file.read_frame, range(first, min(first + length, image_file.frames)))
        )
        about = _describe_file(image_file, first, 8 if pixels.dtype == np.uint8 else 16)
        form, media_type = encode_multipart_formdata(
            {"about": about.model_dump_json(), "greys": ("greys", pixels.tobytes())}
        )
        return Response(form, media_type=media_type)

    return await state.queue.serve_request(request, work)


def _convert_to_unsigned(frames: Iterable[np.ndarray]) -> np.ndarray:
    """Return `frames` as 8 or 16 bits. Only an image of more bits loses intensity levels."""
    pixels = np.concatenate(list(frames))
    if pixels.dtype in (np.uint8, np.uint16):
        return pixels
    if pixels.dtype == np.int16:
        return (pixels.astype(np.int32) - np.iinfo(np.int16).min).astype(np.uint16)
    brightest = np.iinfo(np.uint16).max
    return cv2.normalize(pixels, np.empty(0), 0, brightest, cv2.NORM_MINMAX, cv2.CV_16U)


def _describe_file(image_file: ImageFile, first_frame: int, bits: Literal[8, 16]) -> About:
    name = PersonName(tags.get_text(image_file.header, "PatientName"))
    given = f"{name.given_name} {name.middle_name}".strip()
    studied = tags.read_date(image_file.header, "StudyDate")
    return About(
        patient_name=", ".join(part for part in (name.family_name, given) if part) or str(name),
        patient_id=tags.get_text(image_file.header, "PatientID"),
        sex=tags.get_text(image_file.header, "PatientSex"),
        study_date=studied.isoformat() if studied else "",
        age=_format_age(image_file),
        rows=image_file.rows,
        columns=image_file.columns,
        pixel_aspect=image_file.scale.aspect,
        inverted=image_file.inverted,
        frames=image_file.frames,
        first_frame=first_frame,
        bits=bits,
    )


def _format_age(image_file: ImageFile) -> str:
    """Return the age in the header's unit or, from a birth date, in the conventional one."""
    if not image_file.age:
        return ""
    if image_file.age.source == "patient_age":
        stated = tags.get_text(image_file.header, "PatientAge").upper()
        count, unit = int(stated[:-1]), stated[-1]
    else:
        # A birthday can come up to three quarters of a day before a year of 365.25 days is full.
        counts = {
            unit: int((image_file.age.days[0] + 0.75) / days)
            for unit, days in tags.DAYS_PER_UNIT.items()
        }
        unit = next((u for u, oldest in MAX_AGE_BY_UNIT.items() if counts[u] <= oldest), "Y")
        count = counts[unit]
    return f"{count} {AGE_UNITS[unit]}{'' if count == 1 else 's'}"
