"""The real server between DCMTK and Orthanc."""

import json
import subprocess
import sys

import requests
from dicomweb_client import DICOMwebClient
from pydicom import uid

from peers import WebDestination, find_dcmtk_program, run_dcmtk_client, run_orthanc
from running import ROOT, Service, find_free_port, run_in_background, wait_until
from sample_images import (
    INFANT,
    PELVIS,
    ULTRASOUND,
    create_dataset,
    encode_sample,
    load_pixels,
    to_bytes,
)

KEY = "a-key-of-sixteen-letters"
AUTHORIZATION = {"Authorization": f"Bearer {KEY}"}
PROPOSALS = {
    uid.ImplicitVRLittleEndian: "-xi",
    uid.ExplicitVRLittleEndian: "-xe",
    uid.ExplicitVRBigEndian: "-xb",
    uid.DeflatedExplicitVRLittleEndian: "-xd",
    uid.JPEGLosslessSV1: "-xs",
    uid.JPEGExtended12Bit: "-xx",
    uid.JPEGLSLossless: "-xt",
    uid.JPEG2000Lossless: "-xv",
    uid.RLELossless: "-xr",
}
"""storescu's option for each. Debian's DCMTK does not know high-throughput JPEG 2000 yet."""


def count_instances(pacs):
    """Return the modality and the instance count of each series of the only study."""
    [study] = requests.get(f"{pacs}/studies").json()
    series = requests.get(f"{pacs}/studies/{study}/series").json()
    return sorted((s["MainDicomTags"]["Modality"], len(s["Instances"])) for s in series)


def list_result_series(count):
    return [("OT", count), ("PR", count), ("SR", count)]


def test_ingest_stores_each_syntax_once_through_outage_and_kill(tmp_path):
    http_port, pacs_port, port = find_free_port(), find_free_port(), find_free_port()
    paths = {syntax: tmp_path / f"{syntax.keyword}.dcm" for syntax in PROPOSALS}
    for number, (syntax, path) in enumerate(paths.items(), 1):
        path.write_bytes(
            encode_sample(syntax, SOPInstanceUID=f"1.2.{number}", InstanceNumber=number)
        )
    uncompressed_paths = [path for syntax, path in paths.items() if not syntax.is_compressed]
    settings = {"dicom_port": port, "dicom_destination": f"ORTHANC@127.0.0.1:{pacs_port}"}

    with Service(tmp_path, **settings) as service:
        assert run_dcmtk_client("echoscu", port).returncode == 0
        assert (
            "Refused: OutOfResources"
            in run_dcmtk_client("storescu", port, uncompressed_paths[0]).stdout
        )
        with run_orthanc(tmp_path, http_port, pacs_port) as pacs:
            sending = [find_dcmtk_program("storescu"), "-aec", "ORTHOSERVE", "127.0.0.1", str(port)]
            with run_in_background(
                [*sending, *uncompressed_paths * 20], tmp_path / "storescu.log"
            ) as sender:
                wait_until(lambda: requests.get(f"{pacs}/instances").json())
                service.process.kill()
                assert sender.wait(60) != 0

            with Service(tmp_path, workers=2, **settings) as again:
                for syntax, path in paths.items():
                    output = run_dcmtk_client(
                        "storescu", port, "-R", PROPOSALS[syntax], path
                    ).stdout
                    conversion = output.partition("transfer syntax: ")[2].partition("\n")[0]
                    assert len(set(conversion.split(" -> "))) == 1, output
                    assert "Received Store Response (Success)" in output
                answered = again.read_metric(
                    'orthoserve_requests_total{outcome="ok",route="c-store"}'
                )
            assert (answered, again.process.returncode) == (len(paths), 0)
            assert count_instances(pacs) == list_result_series(len(paths))
    assert [path for path in service.home.rglob("*") if path.is_file()] == []
    assert "1.2." not in service.log.read_text() + again.log.read_text()


def test_forwarder_sends_image_received_during_outage(tmp_path):
    pacs_port, port, log = find_free_port(), find_free_port(), tmp_path / "forwarder.log"
    (tmp_path / "image.dcm").write_bytes(to_bytes(create_dataset()))
    with run_orthanc(tmp_path, find_free_port(), pacs_port) as pacs:
        script = [sys.executable, ROOT / "docker/orthanc/forward.py"]
        with run_in_background([*script, pacs, f"http://127.0.0.1:{port}", "2000-01-01"], log):
            assert (
                run_dcmtk_client(
                    "storescu", pacs_port, tmp_path / "image.dcm", called="ORTHANC"
                ).returncode
                == 0
            )
            wait_until(lambda: "Trying again" in log.read_text())
            assert count_instances(pacs) == [("CR", 1)]
            with Service(tmp_path, port, dicomweb_url=f"{pacs}/dicom-web") as service:
                wait_until(lambda: "results stored" in log.read_text())
                assert count_instances(pacs) == [("CR", 1), *list_result_series(1)]
                again = DICOMwebClient(f"{service.url}/dicom-web").store_instances(
                    [create_dataset()]
                )
                assert len(again.ReferencedSOPSequence) == 1
                assert count_instances(pacs) == [("CR", 1), *list_result_series(1)]


def test_manual_client_retries_large_image_after_503(tmp_path):
    manual = (ROOT / "docs/pacs.md").read_text()
    example = manual.partition("```python\n")[2].partition("```")[0]
    (tmp_path / "image.dcm").write_bytes(
        to_bytes(create_dataset(load_pixels().repeat(2, 0).repeat(2, 1)))
    )
    assert (tmp_path / "image.dcm").stat().st_size > 1 << 20
    with (
        WebDestination() as destination,
        Service(tmp_path, dicomweb_url=destination.url) as service,
    ):
        responses = iter([lambda sent: (503, "text/uncompressed_paths", b""), destination.respond])
        destination.respond = lambda sent: next(responses)(sent)
        script = example.replace("http://localhost:8000", service.url)
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=90)
        assert service.read_metric('orthoserve_requests_total{outcome="busy",route="stow"}') == 1
        assert service.read_metric('orthoserve_requests_total{outcome="ok",route="stow"}') == 1


def test_study_is_opened_by_uid_corrected_and_sent(tmp_path):
    pacs_port, port, study_uid = find_free_port(), find_free_port(), "1.2.826.1"
    paths = [tmp_path / f"{number}.dcm" for number in range(3)]
    for number, (path, sample) in enumerate(zip(paths, (PELVIS, INFANT, ULTRASOUND), strict=True)):
        dataset = create_dataset(path=sample, StudyInstanceUID=study_uid, SeriesNumber=number + 1)
        dataset.SpecificCharacterSet, dataset.PatientName = "ISO_IR 192", "Müller^Zoë"
        dataset.PatientID = "P1"
        path.write_bytes(to_bytes(dataset))
    with run_orthanc(tmp_path, find_free_port(), pacs_port) as pacs:
        settings = {"dicom_port": port, "dicom_destination": f"ORTHANC@127.0.0.1:{pacs_port}"}
        settings |= {"dicomweb_url": f"{pacs}/dicom-web", "open_from_pacs": 1, "api_keys": KEY}
        with Service(tmp_path, workers=2, **settings) as service:
            assert run_dcmtk_client("storescu", pacs_port, *paths, called="ORTHANC").returncode == 0
            assert run_dcmtk_client("storescu", port, *paths).stdout.count("(Success)") == 3

            def post(path, data=None, **options):
                response = service.post(path, data, headers=AUTHORIZATION, **options)
                assert response.ok, response.text
                return response

            study = post(f"/v1/pacs/studies/{study_uid}").json()
            assert study["patient_name"] == "Müller, Zoë"
            assert [image["modality"] for image in study["images"]] == ["CR", "CR", "US"]
            path = "series/{series_instance_uid}/instances/{sop_instance_uid}"
            data = post(f"/v1/pacs/studies/{study_uid}/{path.format(**study['images'][0])}").content
            results = post("/v1/auto?overlay=none", data).json()["results"]
            confirmation = json.dumps({"results": results, "reader": "Dr Amos", "confirm": True})
            results[0]["keypoints"][0]["x"] -= 6
            correction = json.dumps({"results": results, "reader": "Dr Amos"})
            # Each request has its own connection, and so reaches either worker.
            report_uids = [
                post("/v1/auto/send", files={"file": data, "marks": marks}).json()["report_uid"]
                for marks in (*[confirmation] * 3, correction, confirmation, *[correction] * 3)
            ]
        sent_uids = list(dict.fromkeys(report_uids))
        assert [sent_uids.index(u) for u in report_uids] == [0, 0, 0, 1, 2, 3, 3, 3]
        assert count_instances(pacs) == [("CR", 1), ("CR", 1), *list_result_series(7), ("US", 1)]
        instances = DICOMwebClient(f"{pacs}/dicom-web").retrieve_study(
            study_uid, (("application/dicom", "*"),)
        )
    reports = [instance for instance in instances if instance.Modality == "SR"]
    for get_order in (lambda r: r.InstanceNumber, lambda r: (r.ContentDate, r.ContentTime)):
        assert [r.SOPInstanceUID for r in sorted(reports, key=get_order)][3:] == sent_uids
    pictures = [instance for instance in instances if instance.Modality == "OT"]
    assert {picture.file_meta.TransferSyntaxUID for picture in pictures} == {uid.JPEGLSLossless}
    assert [path for path in service.home.rglob("*") if path.is_file()] == []
    assert study_uid not in service.log.read_text()
