"""Outcomes of the samples, and copies of them with another header, value or reader."""

from dataclasses import replace
from functools import cache
from io import BytesIO

import numpy as np
import pydicom
from pydicom import Dataset
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import RawDataElement
from pydicom.tag import Tag

from orthoserve.dicom.header import read_header
from orthoserve.options import Limits, Options
from orthoserve.outputs.dicom.objects import build_image_objects
from orthoserve.samples import SAMPLES
from sample_images import create_dataset, to_bytes

SMALL_OVERLAY = Options(overlay="none", overlay_size=256)
SAMPLE_PATHS = sorted(SAMPLES.glob("*.dcm"))
REPLACED_HIP = SAMPLES / "pelvis-xray.replaced-hip.dcm"


@cache
def analyse_sample(engine, path):
    """Return the outcomes of `auto`, which callers must not modify."""
    return engine.run("auto", path, SMALL_OVERLAY).outcomes


def create_item(**attributes):
    item = Dataset()
    item.update(attributes)
    return item


def replace_header(outcomes, raw_values=None, **attributes):
    """Return `outcomes` under a header with `attributes`, and the bytes of `raw_values`."""
    dataset = create_dataset(np.zeros((2, 2), "u2"), **attributes)
    header, _ = read_header(memoryview(to_bytes(dataset)), Limits())
    for keyword, value in (raw_values or {}).items():
        vr = dictionary_VR(keyword)
        header[keyword] = RawDataElement(Tag(keyword), vr, len(value), value, 0, False, True)
    return [replace(o, image_file=replace(o.image_file, header=header)) for o in outcomes]


def edit_results(outcomes, edit):
    """Return `outcomes` with copies of their results, each of which was passed to `edit`."""
    copies = [replace(o, result=o.result.model_copy(deep=True)) for o in outcomes]
    for outcome in copies:
        edit(outcome.result)
    return copies


def confirm_outcomes(outcomes, reader):
    """Return `outcomes` as `reader` confirmed them."""

    def confirm(result):
        result.reader = reader
        for keypoint in result.keypoints:
            keypoint.source = "confirmed"

    confirmed = edit_results(outcomes, confirm)
    return [replace(new, original=old) for new, old in zip(confirmed, outcomes, strict=True)]


def encode_files(outcomes, **arguments):
    return [result.encode_file() for result in build_image_objects(outcomes, **arguments)]


def read_datasets(outcomes, **arguments):
    return [pydicom.dcmread(BytesIO(data)) for data in encode_files(outcomes, **arguments)]
