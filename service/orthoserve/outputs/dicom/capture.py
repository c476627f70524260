"""The Secondary Capture: a picture that any viewer can show."""

import cv2
import numpy as np
from pydicom import Dataset, uid

from orthoserve.dicom import tags
from orthoserve.outputs.dicom.encoding import Attributes, ResultObject
from orthoserve.outputs.dicom.identity import Identity

ALWAYS_LOSSY_SYNTAXES = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)


def build_secondary_capture(
    pixels: np.ndarray, identity: Identity, lines: list[str], requested_size: int | None = None
) -> ResultObject:
    """Return the object for the BGR `pixels`, which `lines` describe.

    `requested_size` is the `overlay_size` option, on which the object's UID depends.
    """
    header = identity.source.header
    attributes = identity.build_attributes("sc", uid.SecondaryCaptureImageStorage, requested_size)
    attributes |= {
        "ImageType": ["DERIVED", "SECONDARY"],
        "ConversionType": "WSD",
        "DerivationDescription": identity.description,
        "ImageComments": "\r\n".join(lines),
        "SourceImageSequence": [identity.source.build_reference()],
        # The picture also holds a table, and its own side labels.
        "PatientOrientation": None,
        "Laterality": None,
        "Rows": pixels.shape[0],
        "Columns": pixels.shape[1],
        "SamplesPerPixel": 3,
        "PhotometricInterpretation": "RGB",
        "PlanarConfiguration": 0,
        "BitsAllocated": 8,
        "BitsStored": 8,
        "HighBit": 7,
        "PixelRepresentation": 0,
    }
    # An anonymiser must know that the source's burned-in text is in this picture too.
    if tags.get_text(header, "BurnedInAnnotation").upper() == "YES":
        attributes["BurnedInAnnotation"] = "YES"
    attributes |= _copy_lossy_compression(header)
    return ResultObject("sc", attributes, cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))


def _copy_lossy_compression(header: Dataset) -> Attributes:
    """Return LossyImageCompression, which a derived image must keep (PS3.3 C.7.6.1.1.5)."""
    is_tagged = tags.get_integer(header, "LossyImageCompression") == 1
    is_lossy = is_tagged or header.file_meta.TransferSyntaxUID in ALWAYS_LOSSY_SYNTAXES
    return {"LossyImageCompression": "01"} if is_lossy else {}
