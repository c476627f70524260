"""The source image's display attributes, which a presentation state overrides and so repeats."""

import math
from functools import cache

import numpy as np
from PIL import ImageCms
from pydicom import Dataset, uid

from orthoserve.dicom import tags
from orthoserve.outputs.dicom.encoding import Attributes, WithVR
from orthoserve.outputs.dicom.patient import get_first_item

OVERLAY_GROUPS = range(0x6000, 0x6020, 2)
OVERLAY_ROWS, OVERLAY_ACTIVATION = 0x0010, 0x1001
IMAGE_LAYER = "IMAGE"
SHUTTERS: dict[str, dict[str, int | None]] = {
    "RECTANGULAR": {
        "ShutterLeftVerticalEdge": 1,
        "ShutterRightVerticalEdge": 1,
        "ShutterUpperHorizontalEdge": 1,
        "ShutterLowerHorizontalEdge": 1,
    },
    "CIRCULAR": {"CenterOfCircularShutter": 2, "RadiusOfCircularShutter": 1},
    "POLYGONAL": {"VerticesOfThePolygonalShutter": None},
}
"""Each shape's attributes with their value multiplicity, or None for any number of pairs."""
MAX_POLYGON_VALUES = 4096
BLACK_CIELAB = (0, 0x8080, 0x8080)


def is_monochrome(header: Dataset) -> bool:
    return tags.get_text(header, "PhotometricInterpretation").upper().startswith("MONO")


def build_display_attributes(header: Dataset, frame: int) -> Attributes:
    """Return the grayscale pipeline or colour profile, and the shutters, of `frame`."""
    attributes: Attributes = (
        _build_grayscale_pipeline(header, frame)
        if is_monochrome(header)
        else {"ICCProfile": _create_srgb_profile()}
    )
    if shutter := _copy_shutter(
        _find_functional_group(header, frame, "FrameDisplayShutterSequence")
    ):
        attributes |= shutter
        if not is_monochrome(header):
            attributes["ShutterPresentationColorCIELabValue"] = BLACK_CIELAB
    return attributes


def activate_overlay_planes(header: Dataset) -> Attributes:
    """Return an activation for each overlay plane of `header`: one may hold the side marker."""
    return {
        group << 16 | OVERLAY_ACTIVATION: IMAGE_LAYER
        for group in OVERLAY_GROUPS
        if group << 16 | OVERLAY_ROWS in header
    }


def _find_functional_group(header: Dataset, frame: int, sequence: str) -> Dataset:
    """Return the functional group `sequence` of `frame` in an enhanced image, else `header`."""
    per_frame = tags.get_sequence(header, "PerFrameFunctionalGroupsSequence")[frame : frame + 1]
    for groups in (*per_frame, *tags.get_sequence(header, "SharedFunctionalGroupsSequence")):
        if group := get_first_item(groups, sequence):
            return group
    return header


def _get_first_number(dataset: Dataset, keyword: str) -> float | None:
    numbers = tags.get_lenient_numbers(dataset, keyword)
    return numbers[0] if numbers and math.isfinite(numbers[0]) else None


def _build_grayscale_pipeline(header: Dataset, frame: int) -> Attributes:
    is_negative = tags.get_text(header, "PhotometricInterpretation").upper() == "MONOCHROME1"
    attributes: Attributes = {"PresentationLUTShape": "INVERSE" if is_negative else "IDENTITY"}
    rescale_group = _find_functional_group(header, frame, "PixelValueTransformationSequence")
    slope, intercept = (
        _get_first_number(rescale_group, f"Rescale{part}") for part in ("Slope", "Intercept")
    )
    if lut := _copy_lut(header, "ModalityLUTSequence", header):
        attributes["ModalityLUTSequence"] = [lut | {"ModalityLUTType": "US"}]
    elif slope:
        attributes |= {
            "RescaleSlope": slope,
            "RescaleIntercept": intercept or 0,
            "RescaleType": "US",
        }
    voi_group = _find_functional_group(header, frame, "FrameVOILUTSequence")
    if window := _copy_window(voi_group):
        attributes["SoftcopyVOILUTSequence"] = [window]
    elif lut := _copy_lut(voi_group, "VOILUTSequence", header):
        attributes["SoftcopyVOILUTSequence"] = [{"VOILUTSequence": [lut]}]
    return attributes


def _copy_window(dataset: Dataset) -> Attributes:
    centre, width = (
        _get_first_number(dataset, "WindowCenter"),
        _get_first_number(dataset, "WindowWidth"),
    )
    function = tags.get_text(dataset, "VOILUTFunction").upper()
    is_linear = function not in ("SIGMOID", "LINEAR_EXACT")
    if centre is None or width is None or width <= 0 or (is_linear and width < 1):
        return {}
    window: Attributes = {"WindowCenter": centre, "WindowWidth": width}
    return window if is_linear else window | {"VOILUTFunction": function}


def _copy_lut(dataset: Dataset, sequence: str, header: Dataset) -> Attributes:
    """Return the first LUT of `sequence` with 16-bit entries, or nothing if it is incomplete."""
    lut = get_first_item(dataset, sequence)
    descriptor, data = tags.get_items(lut, "LUTDescriptor"), tags.get_items(lut, "LUTData")
    if len(descriptor) != 3 or not data or not all(isinstance(n, int) for n in descriptor):
        return {}
    count, first, bits = (number % 0x10000 for number in descriptor)
    length = count or 0x10000
    if not isinstance(data[0], bytes):
        entries = np.array(data) if all(isinstance(n, int) for n in data) else np.array([])
    elif bits == 8 and len(data[0]) < 2 * length:
        entries = np.frombuffer(data[0], "u1")[:length]
    else:
        is_big_endian = header.file_meta.TransferSyntaxUID == uid.ExplicitVRBigEndian
        entries = np.frombuffer(data[0], ">u2" if is_big_endian else "<u2", len(data[0]) // 2)
    if len(entries) != length or not 8 <= bits <= 16:
        return {}
    bits = max(bits, (int(entries.max()) % 0x10000).bit_length())
    if sequence == "ModalityLUTSequence":
        bits = 16
    else:
        # A VOI LUT's output spans black to white at any bit depth.
        entries, bits = np.round(entries * (0xFFFF / (2**bits - 1))), 16
    is_signed = first >= 0x8000 and (
        descriptor[1] < 0 or tags.get_text(header, "PixelRepresentation") == "1"
    )
    descriptor_bytes = np.array([count, first, bits], "<u2").tobytes()
    return {
        "LUTDescriptor": WithVR("SS" if is_signed else "US", descriptor_bytes),
        "LUTData": WithVR("OW", entries.astype("<u2").tobytes()),
    }


def _copy_shutter(dataset: Dataset) -> Attributes:
    shutter: Attributes = {}
    shapes = []
    for shape in dict.fromkeys(
        value.upper() for value in tags.get_strings(dataset, "ShutterShape")
    ):
        values_by_keyword = {k: tags.get_numbers(dataset, k) for k in SHUTTERS.get(shape, ())}
        if values_by_keyword and all(
            _is_valid_shutter_value(values_by_keyword[k], count)
            for k, count in SHUTTERS[shape].items()
        ):
            shapes.append(shape)
            shutter |= {
                k: [round(number) for number in numbers] for k, numbers in values_by_keyword.items()
            }
    if not shapes:
        return {}
    value = _get_first_number(dataset, "ShutterPresentationValue") or 0
    return shutter | {"ShutterShape": shapes, "ShutterPresentationValue": int(value) % 0x10000}


def _is_valid_shutter_value(numbers: list[float], count: int | None) -> bool:
    is_polygon = len(numbers) in range(6, MAX_POLYGON_VALUES, 2)
    is_complete = len(numbers) == count if count else is_polygon
    return is_complete and all(abs(number) < 1e6 for number in numbers)


@cache
def _create_srgb_profile() -> bytes:
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # DICOM requires an input device's profile class, for which sRGB's matrix is valid.
    return profile[:12] + b"scnr" + profile[16:]
