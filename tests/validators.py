"""Third-party validators: dicom3tools, DCMTK, highdicom and pydicom, and Medplum for FHIR."""

import os
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import highdicom
import pydicom
import pytest
import requests

from running import find_free_port, find_program, run_in_background, wait_until

FHIR_SERVER_SCRIPT = Path(__file__).parent / "outputs/fhir_server.cjs"
FHIR_MODULES = Path(sys.prefix) / "fhir/node_modules"


def check_valid(files, directory):
    """Assert that each of `files`, the bytes of a DICOM file, passes every DICOM validator."""
    paths = [directory / f"{index}.dcm" for index in range(len(files))]
    report_paths = []
    for path, data in zip(paths, files, strict=True):
        path.write_bytes(data)
        verification = subprocess.run([find_program("dciodvfy"), path], capture_output=True)
        errors = [line for line in verification.stderr.splitlines() if b"Error" in line]
        assert errors == [], (path, errors)
        dataset = pydicom.dcmread(BytesIO(data))
        list(dataset.iterall())
        if dataset.Modality == "SR":
            report_paths.append(path)
            for group in highdicom.sr.srread(path).content.get_image_measurement_groups():
                assert all(isinstance(item.value, float) for item in group.get_measurements())
    for name, arguments in (("dcmdump", paths), ("dsrdump", report_paths)):
        if arguments:
            dump = subprocess.run([find_program(name), *arguments], capture_output=True)
            assert dump.returncode == 0 and b"E: " not in dump.stderr, dump.stderr


def iterate_items(item):
    """Yield the SR content item `item` and all of its descendants."""
    yield item
    for child in item.get("ContentSequence", []):
        yield from iterate_items(child)


def get_code_value(code):
    return code.get("CodeValue") or code.LongCodeValue


def find_items(root, code_value):
    """Return the content items under `root` whose concept name has `code_value`."""
    return [
        item
        for item in iterate_items(root)
        if get_code_value(item.ConceptNameCodeSequence[0]) == code_value
    ]


@contextmanager
def run_fhir_server(directory):
    """Yield the base URL of a FHIR R4 server that validates every request's resources."""
    node_path = os.environ.get("NODE_PATH") or FHIR_MODULES
    if not Path(node_path, "@medplum").is_dir() and not os.environ.get("CI"):
        pytest.skip("Medplum is not installed: run `make test`")
    port = find_free_port()
    command, url = (
        [find_program("node"), FHIR_SERVER_SCRIPT, str(port)],
        f"http://127.0.0.1:{port}/fhir",
    )
    with run_in_background(
        command, directory / "fhir.log", env=os.environ | {"NODE_PATH": node_path}
    ):
        wait_until(lambda: requests.get(f"{url}/Observation").ok)
        yield url
