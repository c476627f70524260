"""The batches in `journal-VERSION/` were written by those releases, and still open whole.

Their input is too large to keep twice, so it is taken from the repository's history.
"""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from batches import launch_review, read_rows_by_side, read_table, run_batch
from orthoserve.batch.decisions import read_decisions
from orthoserve.batch.file_names import JOURNAL_FILE_NAME
from orthoserve.batch.journal import Journal
from orthoserve.errors import SetupError

HERE = Path(__file__).parent
COMMITS = {"0.1.0": "5dc4de0", "0.2.0": "2f11648"}
SAMPLE = "models/orthoserve_models/samples/pelvis-xray.dysplasia.dcm"
MODIFIED_AT_S = 10**9


def restore_batch(version, directory):
    """Return the input and output directories of the batch that `version` wrote."""
    command = ["git", "show", f"{COMMITS[version]}:{SAMPLE}"]
    shown = shutil.which("git") and subprocess.run(command, cwd=HERE, capture_output=True)
    if not shown or shown.returncode:
        pytest.skip("the repository's history is not here")
    export = directory / "export"
    export.mkdir()
    (export / "IM1").write_bytes(shown.stdout)
    os.utime(export / "IM1", (MODIFIED_AT_S, MODIFIED_AT_S))
    output_directory = shutil.copytree(HERE / f"journal-{version}", directory / "out")
    script = (output_directory / "journal.sql").read_text("utf-8")
    script = script.replace(b"/export".hex().upper(), bytes(export).hex())
    with closing(sqlite3.connect(output_directory / JOURNAL_FILE_NAME)) as journal:
        journal.executescript(f"PRAGMA journal_mode = WAL; {script}")
    return export, output_directory


def index_rows(rows):
    return {(row["file"], row["route"], row["side"]): row for row in rows}


@pytest.mark.parametrize("version", COMMITS)
def test_review_opens_a_released_batch_whole(version, tmp_path):
    _, output_directory = restore_batch(version, tmp_path)
    released_rows = index_rows(read_table(output_directory))
    with launch_review(output_directory) as review:
        rows = index_rows(read_table(review.write_tables()))
        assert rows.keys() == released_rows.keys()
        for key, released in released_rows.items():
            cells = {name: cell for name, cell in released.items() if cell and name != "source"}
            assert cells.items() <= rows[key].items()

        window = review.open_image("IM1", "Ana")
        saved = window.document["results"][0]["keypoints"]
        reopened = window.remeasure(window.document["options"])
        assert {(k["name"], k["x"], k["y"], k["source"]) for k in reopened[0]["keypoints"]} == {
            (k["name"], k["x"], k["y"], k["source"]) for k in saved
        }
        window.document["results"] = reopened
        assert window.confirm().status_code == 200
        assert review.find_entry("IM1", "Ana")["is_done"]
        row = read_rows_by_side(review.write_tables(), "IM1", "pelvis-xray")["right"]
    released = released_rows["IM1", "pelvis-xray", "right"]
    assert row["centre_edge"] == released["centre_edge"]
    assert row["decision"] == released.get("decision", "confirmed")
    assert [d.reader for d in read_decisions(output_directory) if d.analysis == "pelvis-xray"] == [
        "Ana"
    ]


def test_result_that_lacks_a_released_decisions_options_is_outdated(tmp_path):
    with launch_review(restore_batch("0.2.0", tmp_path)[1]) as review:
        row = read_rows_by_side(review.write_tables(), "IM1", "pelvis-tilt")[""]
        assert row["decision"] == "outdated"
        assert review.open_image("IM1", "Ana").opened["is_outdated"]
        assert not review.find_entry("IM1", "Ana")["is_done"]


@pytest.mark.parametrize("version", COMMITS)
def test_job_resumes_a_released_batch_whose_input_moved(version, tmp_path):
    export, output_directory = restore_batch(version, tmp_path)
    released_rows, moved = index_rows(read_table(output_directory)), export.rename(tmp_path / "new")
    rows = index_rows(read_table(run_batch(moved, output_directory, "pelvis-tilt")))
    assert {key[:2] for key in rows} == {key[:2] for key in released_rows}
    key = "IM1", "pelvis-xray", "right"
    assert rows[key]["centre_edge"] == released_rows[key]["centre_edge"]
    assert rows[key]["source"] == str(moved / "IM1")


def test_journal_of_a_later_release_is_refused(tmp_path):
    with Journal(tmp_path) as journal:
        journal.execute("PRAGMA user_version = 99")
    with pytest.raises(SetupError, match="schema version 99"):
        Journal(tmp_path)
