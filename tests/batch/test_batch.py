import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import Future
from contextlib import nullcontext

import cv2
import psutil
import pydicom
import pytest
from pydicom.fileset import FileSet

from batches import read_rows_by_side, read_table, run_batch
from orthoserve.batch import job
from orthoserve.batch.job import Job
from orthoserve.batch.journal import Journal
from orthoserve.batch.task import Task, TaskOutput
from orthoserve.batch.workers import FILES_PER_PROCESS, Workers
from orthoserve.errors import Refusal, SetupError
from orthoserve.options import Options
from orthoserve.runtime.hardware import count_usable_cores
from orthoserve.settings import Settings
from running import ORTHOSERVE, ROOT, build_loopback_prefix, run_in_background, wait_until
from sample_images import LEGS, PELVIS, create_dataset, load_pixels, to_bytes

ROUTE = "pelvis-xray"


def run_command(*arguments):
    command = [*ORTHOSERVE, "analyse", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def write_copies(directory, count):
    directory.mkdir()
    for index in range(count):
        shutil.copy(PELVIS, directory / f"IM{index:04}")
    return directory


def read_outputs(directory):
    return {path.name: path.read_bytes() for path in directory.glob("[A-Z]*")}


def test_command_analyses_a_pacs_export(tmp_path, engine):
    export, out = tmp_path / "export", tmp_path / "export/results"
    file_set = FileSet()
    study = {"StudyDate": "20200101", "StudyTime": "1200", "StudyID": "1"}
    file_set.add(create_dataset(**study, SeriesNumber=1, InstanceNumber=1))
    file_set.write(export)
    shutil.copy(LEGS, export / "=SUM(A1)")
    (export / os.fsdecode(b"notes\xff.txt")).write_text("stray")
    (export / "loop").symlink_to(export)
    os.mkfifo(export / "pipe")

    for _ in range(2):
        run = run_command("auto", export, "--out", out, "--dicom", "--fhir")
        summary = run.stdout.split(".")[0]
        assert (run.returncode, summary) == (0, "2 measured, 3 refused"), run.stderr
        assert "DICOMDIR: This DICOM object" in run.stderr
    rows = read_table(out)
    refusals = sorted(row["refusal"] for row in rows if not row["route"])
    assert refusals == ["cannot_open", "no_pixels", "not_an_image"]
    assert [row["side"] for row in rows if row["file"] == "'=SUM(A1)"] == ["right", "left"]
    assert {row["route"] for row in rows} == {"", ROUTE, "pelvis-tilt", "long-leg"}
    row = next(row for row in rows if (row["route"], row["side"]) == (ROUTE, "right"))
    expected = engine.analyse(ROUTE, PELVIS).get("centre_edge", "right").value
    assert float(row["centre_edge"]) == expected
    stem = out / row["file"]
    files = {path.name.removeprefix(stem.name): path for path in stem.parent.iterdir()}
    assert files.keys() == {
        *(".json", ".fhir.json", ".pelvis-xray.jpg", ".pelvis-tilt.jpg"),
        *(".pelvis-xray.sc.dcm", ".pelvis-xray.sr.dcm", ".pelvis-xray.pr.dcm"),
    }
    assert json.loads(files[".json"].read_bytes())["results"][0]["analysis"] == ROUTE
    assert files[".pelvis-xray.jpg"].read_bytes()[:2] == b"\xff\xd8"
    assert pydicom.dcmread(files[".pelvis-xray.sr.dcm"]).Modality == "SR"
    resources = [
        entry["resource"] for entry in json.loads(files[".fhir.json"].read_bytes())["entry"]
    ]
    assert [resource["resourceType"] for resource in resources].count("DiagnosticReport") == 1
    assert expected in [resource.get("valueQuantity", {}).get("value") for resource in resources]


def test_command_measures_png_and_webp_without_dicom_objects(tmp_path):
    export, out = tmp_path / "export", tmp_path / "out"
    export.mkdir()
    pixels = cv2.normalize(load_pixels(), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    for name in ("a.png", "b.webp"):
        cv2.imwrite(export / name, pixels)
    options = ("--sex", "Female", "--ball-diameter-mm", "25.4", "--pixel-aspect", "1")
    run = run_command(ROUTE, export, "--out", out, "--dicom", *options)
    assert run.returncode == 0 and "b.webp: No DICOM objects" in run.stderr
    for name in ("a.png", "b.webp"):
        row = read_rows_by_side(out, name, ROUTE)["right"]
        assert row["centre_edge"] and not row["refusal"] and "No DICOM objects" in row["detail"]
    assert json.loads((out / "b.webp.json").read_bytes())["options"] == {
        "sex": "female",
        "ball_diameter_mm": 25.4,
        "pixel_aspect": 1,
    }
    assert not list(out.glob("*.dcm"))


def test_job_replaces_no_file_of_the_user(tmp_path):
    first, second = write_copies(tmp_path / "first", 1), write_copies(tmp_path / "second", 1)
    for name in ("IM0000.json", "IM0000~2.pelvis-xray.jpg"):
        (first / name).write_text("mine")
    run_batch(first / "IM0000", first, ROUTE)
    run_batch(first / "IM0000", first, ROUTE, overlay="jpeg")
    run_batch(second / "IM0000", first, ROUTE)
    assert (first / "IM0000.json").read_text() == "mine"
    assert (first / "IM0000~2.pelvis-xray.jpg").read_text() == "mine"
    assert {row["file"] for row in read_table(first)} == {"IM0000~2", "IM0000~3"}

    (second / "results.csv").write_text("mine")
    run = run_command(ROUTE, second, "--out", second)
    assert (run.returncode, (second / "results.csv").read_text()) == (2, "mine")


def test_job_repeats_a_changed_file_or_option(tmp_path):
    export, out = write_copies(tmp_path / "export", 1), tmp_path / "out"
    run_batch(export, out)
    run_batch(export, out, ROUTE, pixel_spacing_mm=0.45)
    assert [row["calibration"] for row in read_table(out) if row["route"] == ROUTE] == [
        "caller"
    ] * 2
    (export / "IM0000").write_text("no longer an image")
    assert run_command(ROUTE, export, "--out", out).returncode == 1
    assert [row["refusal"] for row in read_table(out)] == ["not_an_image"]
    assert not list(out.glob("IM0000*"))


def test_job_repeats_a_file_replaced_by_one_of_equal_size_and_time(tmp_path):
    source, sizes = tmp_path / "IM1", set()
    for uid in ("2.25.1001", "2.25.1002"):
        sizes.add(source.write_bytes(to_bytes(create_dataset(SOPInstanceUID=uid))))
        os.utime(source, (10**9, 10**9))
        rows = read_table(run_batch(source, tmp_path / "out", ROUTE))
        assert [row["sop_instance_uid"] for row in rows] == [uid] * 2
    assert len(sizes) == 1


def test_second_route_keeps_the_first_routes_results(tmp_path):
    export, out = write_copies(tmp_path / "export", 1), tmp_path / "out"
    shutil.copy(LEGS, export / "LEG")
    (export / "notes").write_text("stray")
    first_outputs = read_outputs(run_batch(export, out, ROUTE, overlay="jpeg"))
    for route in ("long-leg", "pelvis-tilt"):
        run_batch(export, out, route)
    assert first_outputs.items() <= read_outputs(out).items()
    assert json.loads((out / "IM0000.pelvis-tilt.json").read_bytes())["analysis"] == "pelvis-tilt"
    rows = read_table(out)
    expected_rows = [
        *[("IM0000", ROUTE)] * 2,
        ("IM0000", "pelvis-tilt"),
        *[("LEG", "long-leg")] * 2,
        ("notes", ""),
    ]
    assert [(row["file"], row["route"]) for row in rows] == expected_rows
    assert rows[-1]["refused_by"] == "pelvis-xray; long-leg; pelvis-tilt"

    rows = read_table(run_batch(export, out))
    assert [(row["file"], row["route"]) for row in rows] == expected_rows
    assert read_outputs(out).keys() == {"IM0000.json", "LEG.json"}


def test_killed_job_resumes_with_nothing_lost_or_doubled(tmp_path):
    export, out = write_copies(tmp_path / "export", 24), tmp_path / "out"
    with run_in_background(
        [*ORTHOSERVE, "analyse", ROUTE, export, "--out", out], tmp_path / "log"
    ) as job:
        wait_until((out / "IM0003.json").exists)
        job.kill()
    assert not (out / "IM0023.json").exists()
    modified_at = (out / "IM0000.json").stat().st_mtime_ns
    assert run_command(ROUTE, export, "--out", out).returncode == 0
    assert (out / "IM0000.json").stat().st_mtime_ns == modified_at
    assert [row["file"] for row in read_table(out)] == [f"IM{index // 2:04}" for index in range(48)]
    assert len(list(out.glob("IM*"))) == 48


def test_second_job_in_the_same_directory_is_refused(tmp_path):
    expected_error = pytest.raises(SetupError, match="Another job is writing")
    with Journal(tmp_path) as journal, journal.lock_for_job(), expected_error:
        run_batch(PELVIS, tmp_path, ROUTE)


def test_job_gives_the_same_table_on_two_ray_nodes(tmp_path):
    if not (isolation_prefix := build_loopback_prefix()):
        pytest.skip("network namespaces are not available")
    export = write_copies(tmp_path / "export", 8)
    command = [*isolation_prefix, sys.executable, ROOT / "tests/two_ray_nodes.py"]
    run = subprocess.run(
        [*command, export, tmp_path / "ray"], capture_output=True, text=True, timeout=300
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "2 nodes worked" in run.stdout
    assert read_table(tmp_path / "ray") == read_table(run_batch(export, tmp_path / "local", ROUTE))


def test_job_bounds_the_bytes_in_flight(tmp_path, monkeypatch):
    export, in_flight, totals = tmp_path / "export", [], []
    export.mkdir()
    for index, size in enumerate([300, 300, 300, 900, 100, 1001, 100]):
        (export / str(index)).write_bytes(bytes(size))

    class RecordingFuture(Future):
        def result(self):
            in_flight.pop(0)
            return TaskOutput.from_refusal(Refusal("empty", ""))

    def submit(data):
        in_flight.append(len(data) + 50)
        totals.append(sum(in_flight))
        return RecordingFuture()

    workers = Workers(submit, 64, 1000, output_bytes_per_file=50, max_file_bytes=1000)
    monkeypatch.setattr(job, "start_ray_workers", lambda *_: nullcontext(workers))
    rows = dict(Job(Task(ROUTE, Options()), [export], tmp_path / "out", Settings()).run("local"))
    assert totals == [350, 700, 700, 950, 150, 300]
    assert "1001 bytes" in rows["5"][0]["detail"] and len(rows) == 7


def test_table_names_patient_directories_and_only_measured_columns(tmp_path):
    paths = [write_copies(tmp_path / patient, 1) / "IM0000" for patient in ("P1", "P2")]
    list(Job(Task(ROUTE, Options(overlay="none")), paths, tmp_path / "out", Settings()).run(None))
    rows = read_table(tmp_path / "out")[::2]
    assert [row["file"] for row in rows] == ["P1/IM0000", "P2/IM0000"]
    assert [row["source"] for row in rows] == list(map(str, paths))
    assert "sharp" in rows[0] and "hka" not in rows[0]


def test_long_or_clashing_names_lose_no_result(tmp_path):
    export, out = tmp_path / "export", tmp_path / "out"
    names = ["é" * 122, "é" * 121 + "x", "a", "a.json/b", "results.csv/c"]
    for name in names:
        (export / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PELVIS, export / name)
    for _ in range(2):
        rows = read_table(run_batch(export, out, ROUTE))
        assert [row["refusal"] for row in rows] == [""] * 2 * len(names)
    assert all((out / f"{row['file']}.json").is_file() for row in rows)


def test_renamed_directory_keeps_its_rows_and_another_image_gets_its_own(tmp_path):
    export, out = write_copies(tmp_path / "export", 2), tmp_path / "out"
    modified_at = (run_batch(export, out, ROUTE) / "IM0000.json").stat().st_mtime_ns
    renamed = export.rename(tmp_path / "renamed")
    rows = read_table(run_batch(renamed, out, ROUTE))
    assert [row["source"] for row in rows[::2]] == sorted(map(str, renamed.iterdir()))
    assert (out / "IM0000.json").stat().st_mtime_ns == modified_at

    other = renamed.rename(tmp_path / "other")
    create_dataset(PatientID="another").save_as(other / "IM0001")
    rows = read_table(run_batch(other, out, ROUTE))
    assert [row["file"] for row in rows[::2]] == ["IM0000", "IM0001", "IM0001~2"]


def test_unwritable_output_directory_raises_setup_error(tmp_path):
    (tmp_path / "out/.orthoserve-journal").mkdir(parents=True)
    with pytest.raises(SetupError, match="cannot be written to"):
        run_batch(PELVIS, tmp_path / "out", ROUTE)


def test_killed_worker_loses_no_result(tmp_path):
    export, out = write_copies(tmp_path / "export", 2 * FILES_PER_PROCESS), tmp_path / "out"
    if count_usable_cores() < 2:
        pytest.skip("one core runs no worker process")
    command = [*ORTHOSERVE, "analyse", "pelvis-tilt", export, "--out", out, "--overlay", "none"]
    with run_in_background(command, tmp_path / "log") as process:
        wait_until((out / "IM0003.json").exists)
        children = psutil.Process(process.pid).children()
        next(child for child in children if "spawn_main" in " ".join(child.cmdline())).kill()
        assert process.wait(300) == 0
    assert [row["refusal"] for row in read_table(out)] == [""] * 2 * FILES_PER_PROCESS
