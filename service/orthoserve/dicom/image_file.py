"""Reads a DICOM, PNG, JPEG or WebP file, and checks the limits before any pixel is decoded."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from pydicom import Dataset, uid

from orthoserve import budget
from orthoserve.dicom import codecs, intensities, tags
from orthoserve.dicom.frames import FrameReader
from orthoserve.dicom.header import is_dicom, read_header, translate_parse_errors
from orthoserve.dicom.pixels import PixelData, check_syntax
from orthoserve.dicom.raster import RasterFile
from orthoserve.dicom.scale import Scale, read_scale
from orthoserve.dicom.streams import JPEG_MAGIC, PNG_MAGIC, is_webp
from orthoserve.errors import TooLarge, Unreadable, Unsupported
from orthoserve.options import MEGABYTE, Limits, Options
from orthoserve.result import Age, Sex

DEFAULT_OVERLAY_SIZE = 1600
BYTES_PER_OVERLAY_PIXEL = 20
"""Memory for the overlay while it is drawn, encoded and put in a response."""


@dataclass(frozen=True)
class ImageFile:
    header: Dataset
    """Empty unless the file is DICOM."""
    rows: int
    columns: int
    frames: int
    read_frame: Callable[..., np.ndarray]
    """Takes the frame's index, and optionally how many times the frame may be halved."""
    scale: Scale
    age: Age | None
    inverted: bool = False
    """Bone is stored dark."""
    mirrored: bool = False
    """Viewers flip the stored image before they show it."""
    read_colour: Callable[[int], np.ndarray | None] = lambda _: None
    """A frame as 8-bit RGB, or None if the file is grey."""
    sex: Sex | None = None

    @property
    def study_instance_uid(self) -> str | None:
        return tags.get_uid(self.header, "StudyInstanceUID")

    @property
    def series_instance_uid(self) -> str | None:
        return tags.get_uid(self.header, "SeriesInstanceUID")

    @property
    def reliable_age(self) -> Age | None:
        return self.age if self.age and self.age.is_reliable else None

    def is_younger_than(self, days: int) -> bool:
        return bool(self.reliable_age and self.reliable_age.days[1] < days)

    def has_reached_age(self, days: int) -> bool:
        return bool(self.age and self.age.days[0] >= days)


def read_image_file(
    data: bytes | bytearray | memoryview,
    options: Options,
    limits: Limits,
    decode: codecs.DecodeFunction = codecs.decode_frame,
) -> ImageFile:
    """Parse `data`. Its frames are decoded on demand, by `decode`."""
    budget.check_deadline()
    # A thread works on one image at a time.
    budget.get_current().release_memory()
    view = memoryview(data).toreadonly()
    check_size(len(view), limits)
    if not view:
        raise Unreadable("empty", "The file is empty.")
    overlay_bytes = BYTES_PER_OVERLAY_PIXEL * (options.overlay_size or DEFAULT_OVERLAY_SIZE) ** 2
    if is_dicom(view):
        header, pixel_data = read_header(view, limits)
        with translate_parse_errors("DICOM header"):
            if pixel_data is None:
                raise _make_no_pixels_error(header)
            tags.flatten_functional_groups(header, options.frame or 0)
            reader = PixelData(header, pixel_data, decode, overlay_bytes)
            return _build_image_file(header, reader, options, limits)
    if view[:8] == PNG_MAGIC or view[:3] == JPEG_MAGIC or is_webp(view):
        return _build_image_file(
            Dataset(), RasterFile(view, decode, overlay_bytes), options, limits
        )
    raise Unreadable("not_an_image", "The file is not DICOM, PNG, JPEG or WebP.")


def check_size(size: int, limits: Limits) -> None:
    if size > limits.max_body_mb * MEGABYTE:
        raise TooLarge("body_too_large", f"The input is larger than {limits.max_body_mb} MB.")


def _build_image_file(
    header: Dataset, reader: FrameReader, options: Options, limits: Limits
) -> ImageFile:
    rows, columns, frame_count = reader.rows, reader.columns, reader.frame_count
    if rows * columns > limits.max_megapixels * 1_000_000:
        detail = f"{columns} x {rows} pixels is over {limits.max_megapixels} megapixels."
        raise TooLarge("too_many_pixels", detail)
    if frame_count > limits.max_frames:
        raise TooLarge("too_many_frames", f"{frame_count} frames is over {limits.max_frames}.")
    if (options.frame or 0) >= frame_count:
        raise Unreadable("no_such_frame", f"The frames are numbered 0 to {frame_count - 1}.")
    read_requested_frame = partial(reader.read_grey, options.frame or 0)
    return ImageFile(
        header,
        rows,
        columns,
        frame_count,
        reader.read_grey,
        scale=read_scale(header, options, read_requested_frame, reader.pixel_shape),
        age=tags.read_age(header, options),
        inverted=intensities.is_inverted(header),
        mirrored=reader.mirrored,
        read_colour=reader.read_colour,
        sex=tags.read_sex(header, options),
    )


def _make_no_pixels_error(header: Dataset) -> Unreadable | Unsupported:
    check_syntax(header)
    sop_class = uid.UID(
        tags.get_uid(header, "SOPClassUID")
        or tags.get_uid(header.file_meta, "MediaStorageSOPClassUID")
        or ""
    )
    if sop_class.type == "SOP Class" and "Image Storage" not in sop_class.name:
        return Unsupported("no_pixels", f"This DICOM object ({sop_class.name}) holds no image.")
    return Unreadable("truncated", "The DICOM file ends before its Pixel Data.")
