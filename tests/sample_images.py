"""Simulated films, and ways to store them differently."""

from functools import cache
from io import BytesIO
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import encaps, uid

from orthoserve.result import Marks
from orthoserve.samples import SAMPLES

FIXTURES = Path(__file__).with_name("films")
PUBLIC_DATA = Path(__file__).parents[2] / "shared/data"
needs_public_data = pytest.mark.skipif(not PUBLIC_DATA.exists(), reason="no public data")
PELVIS = SAMPLES / "pelvis-xray.dysplasia.dcm"
LEGS = SAMPLES / "long-leg.varus-and-replaced-knee.dcm"
ULTRASOUND = SAMPLES / "hip-ultrasound.shallow-roof.dcm"
CHILD = SAMPLES / "perthes.fragmentation.dcm"
INFANT = SAMPLES / "pelvis-tilt.turned-infant.dcm"
DICOM_PARTS = 'multipart/related; type="application/dicom"'


def count_bits(pixels):
    return min(8 * pixels.itemsize, 12)


ENCODERS = {
    uid.JPEGLosslessSV1: lambda p: imagecodecs.jpeg8_encode(
        p, lossless=True, bitspersample=count_bits(p)
    ),
    uid.JPEGExtended12Bit: lambda p: imagecodecs.jpeg8_encode(p, level=95, bitspersample=12),
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: lambda p: imagecodecs.jpeg2k_encode(
        p, codecformat="j2k", bitspersample=count_bits(p)
    ),
    uid.HTJ2KLossless: lambda p: imagecodecs.htj2k_encode(p, reversible=True),
}
SYNTAXES = [*ENCODERS, uid.RLELossless, *uid.UncompressedTransferSyntaxes]


@cache
def _read_pixels(path):
    return pydicom.dcmread(path).pixel_array


def load_pixels(path=PELVIS):
    return _read_pixels(path).copy()


def load_truth(path):
    return Marks.model_validate_json((FIXTURES / f"{path.stem}.json").read_bytes())


def create_dataset(pixels=None, path=PELVIS, **tags):
    """An uncompressed sample with other pixels or tags. A tag given as None is removed."""
    dataset = pydicom.dcmread(path, stop_before_pixels=True)
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    pixels = np.ascontiguousarray(load_pixels(path) if pixels is None else pixels)
    dataset.Rows, dataset.Columns = pixels.shape[-2:]
    dataset.add_new("PixelData", "OW", pixels.tobytes())
    for keyword, value in tags.items():
        if value is None:
            dataset.pop(keyword, None)
        else:
            setattr(dataset, keyword, value)
    return dataset


def to_bytes(dataset):
    buffer = BytesIO()
    pydicom.dcmwrite(buffer, dataset, enforce_file_format=True)
    return buffer.getvalue()


def encapsulate_streams(dataset, syntax, *streams):
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.add_new("PixelData", "OB", encaps.encapsulate([bytes(stream) for stream in streams]))
    dataset["PixelData"].is_undefined_length = True
    return to_bytes(dataset)


def encode_sample(syntax, pixels=None, **tags):
    pixels = load_pixels() if pixels is None else pixels
    dataset = create_dataset(
        pixels.byteswap() if syntax == uid.ExplicitVRBigEndian else pixels, **tags
    )
    if syntax in ENCODERS:
        return encapsulate_streams(dataset, syntax, ENCODERS[syntax](np.ascontiguousarray(pixels)))
    if syntax == uid.RLELossless:
        dataset.compress(syntax, generate_instance_uid=False)
    dataset.file_meta.TransferSyntaxUID = syntax
    return to_bytes(dataset)


def encode_multipart(*parts, boundary="a boundary"):
    """A body and its headers, as `requests` takes them."""
    opening = f"--{boundary}\r\nContent-Type: application/dicom\r\n\r\n".encode()
    body = b"".join(opening + part + b"\r\n" for part in parts) + f"--{boundary}--\r\n".encode()
    return body, {"Content-Type": f'{DICOM_PARTS}; boundary="{boundary}"'}


def get_angles(result, names=("centre_edge", "tonnis", "sharp"), sides=("right", "left")):
    return [result.get(name, side).value for side in sides for name in names]
