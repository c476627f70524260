import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from batches import (
    MARKUP_NAME,
    create_refused_image,
    launch_review,
    read_rows_by_side,
    read_table,
    run_batch,
    write_export,
)
from orthoserve.batch import decision_index
from orthoserve.batch.decisions import DECISION_SUFFIX, read_decisions, save_decision
from orthoserve.batch.file_names import JOURNAL_FILE_NAME, READERS_TABLE_NAME
from orthoserve.batch.journal import InputFile, Journal
from orthoserve.engine import measure_marks
from orthoserve.errors import SetupError
from orthoserve.review.store import DecisionStore
from orthoserve.review.table_writer import TableWriter
from running import wait_until
from sample_images import PELVIS, create_dataset, load_truth, to_bytes

ROUTE, IMAGE = "pelvis-xray", "A/IM1"
SOURCIL = ("sourcil_lateral", "right")


@pytest.fixture(scope="module")
def launched(tmp_path_factory):
    directory = tmp_path_factory.mktemp("review")
    export = write_export(directory / "export")
    (export / "refused").write_bytes(create_refused_image())
    with launch_review(run_batch(export, directory / "pristine")) as client:
        yield client, directory


@pytest.fixture
def review(launched, tmp_path):
    """The running review, over a copy of the results that has no decisions."""
    client, directory = launched
    client.relaunch(shutil.copytree(directory / "pristine", tmp_path / "out"))
    client.export = directory / "export"
    return client


def read_right_hip(review):
    return read_rows_by_side(review.write_tables(), IMAGE, ROUTE)["right"]


def execute_sql(review, statement, *parameters):
    with closing(sqlite3.connect(review.directory / JOURNAL_FILE_NAME)) as journal, journal:
        journal.execute(statement, parameters)


def test_worklist_orders_withheld_then_borderline_then_refused(review):
    for order in ([IMAGE, "A/IM2", MARKUP_NAME], [MARKUP_NAME, "A/IM2", IMAGE]):
        for name, withheld_count, borderline_count in zip(order, (1, 0, 0), (0, 2, 0), strict=True):
            path = review.directory / f"{name}.json"
            saved = json.loads(path.read_bytes())
            for result in saved["results"]:
                result.update(withheld=result["keypoints"][:withheld_count], warnings=[], flags=[])
                for index, m in enumerate(
                    result["angles"] + result["distances"] + result["scores"]
                ):
                    m["mark"] = "borderline" if index < borderline_count else None
            path.write_text(json.dumps(saved))
        execute_sql(review, "UPDATE images SET summary = NULL")
        expected_findings = (["1 withheld"], ["2 borderline"], [], [])
        assert [(entry["name"], entry["findings"]) for entry in review.list_images()["images"]] == (
            list(zip([*order, "refused"], expected_findings, strict=True))
        )


def test_save_writes_each_step_beside_its_result_and_into_the_table(review):
    model_row, window = read_right_hip(review), review.open_image(IMAGE, "Ana")
    window.move_keypoint(*SOURCIL, -15)
    assert read_right_hip(review)["decision"] == "unfinished"
    assert review.find_entry(IMAGE, "Ana")["status"] == "unfinished"

    window.save(window.remeasure({"pixel_spacing_mm": "0.55"}))
    window.confirm()
    [path] = review.directory.rglob(f"*.{ROUTE}.*{DECISION_SUFFIX}")
    [decision] = [d for d in read_decisions(review.directory) if d.analysis == ROUTE]
    assert path.parent == review.directory / "A" and path.name.startswith("IM1.pelvis-xray.ana-")
    assert (decision.reader, decision.film) == ("Ana", str(review.export / IMAGE))
    assert [k.name for k in decision.keypoints if k.source != "confirmed"] == ["sourcil_lateral"]
    row = read_right_hip(review)
    assert float(row["centre_edge"]) == decision.get("centre_edge", "right").value
    assert float(row["centre_edge"]) > float(model_row["centre_edge"])
    assert (row["reader"], row["decision"], row["calibration"]) == ("Ana", "corrected", "caller")
    assert review.find_entry(IMAGE, " ANA ")["is_done"]
    assert review.open_image(IMAGE, "Ana").document["options"] == {"pixel_spacing_mm": "0.55"}

    window.save(window.opened["initial"]["results"])
    assert read_decisions(review.directory) == [] and read_right_hip(review) == model_row


def test_swap_sides_reaches_the_positioning_row(review):
    before = read_rows_by_side(review.directory, IMAGE, "pelvis-tilt")[""]
    window = review.open_image(IMAGE, "Ana")
    window.save(window.remeasure({"swap_sides": True}))
    assert review.open_image(IMAGE, "Ana").document["options"] == {"swap_sides": True}
    window.confirm()
    after = read_rows_by_side(review.write_tables(), IMAGE, "pelvis-tilt")[""]
    assert float(after["rotation"]) == -float(before["rotation"]) != 0
    assert float(after["pelvic_obliquity"]) == -float(before["pelvic_obliquity"])
    assert after["decision"] == "recomputed" and review.find_entry(IMAGE, "Ana")["is_done"]
    assert "exchanged" in after["warnings"] and "exchanged" in read_right_hip(review)["warnings"]


def test_removed_result_loses_its_rows_and_its_decision(review):
    window = review.open_image(IMAGE, "Ana")
    window.move_keypoint(*SOURCIL, -15)
    window.save(window.opened["initial"]["results"][1:])
    window.confirm()
    assert [decision.analysis for decision in read_decisions(review.directory)] == ["pelvis-tilt"]
    rows = [row for row in read_table(review.write_tables()) if row["file"] == IMAGE]
    assert [row["route"] for row in rows] == ["pelvis-tilt"]
    assert review.find_entry(IMAGE, "Ana")["is_done"]
    assert len(review.open_image(IMAGE, "Ana").document["results"]) == 1


def test_confirming_positioning_alone_leaves_the_image_unfinished(review):
    assert review.open_image(IMAGE, "Ana").confirm(index=1).status_code == 200
    assert not review.find_entry(IMAGE, "Ana")["is_done"]


def test_refused_image_is_listed_and_annotated_manually(review):
    assert review.find_entry("refused")["refusal"] == "wrong anatomy"
    window = review.open_image("refused", "Ana")
    window.save([], options={"age_months": 400})
    window = review.open_image("refused", "Ana")
    assert window.document["options"] == {"age_months": 400}
    assert window.document["refusal"]["code"] == "wrong_anatomy"

    keypoints = [k.model_dump() | {"source": "reader"} for k in load_truth(PELVIS).keypoints]
    window.save([window.post_image(f"{ROUTE}/report", {"keypoints": keypoints})])
    rows = [row for row in read_table(review.write_tables()) if row["file"] == "refused"]
    assert [(row["side"], row["refusal"]) for row in rows] == [("right", ""), ("left", "")]
    expected = measure_marks(ROUTE, load_truth(PELVIS)).get("centre_edge", "right").value
    assert float(rows[0]["centre_edge"]) == pytest.approx(expected, abs=0.2)
    assert review.find_entry("refused", "Ana")["is_done"]


def test_reopened_image_has_each_step_to_undo(review):
    window = review.open_image(IMAGE, "Ana")
    for dx in (-5, -6):
        window.move_keypoint(*SOURCIL, dx)
    corrected = window.document["results"][0]["keypoints"]
    window.confirm()
    window = review.open_image(IMAGE, "Ana")
    past = window.opened["past"]
    assert [step["number"] for step in past] == [0, 1, 2]
    assert past[-1]["results"][0]["keypoints"] == corrected
    window.save(past[-1]["results"], number=2)
    assert len(review.open_image(IMAGE, "Ana").opened["past"]) == 2
    assert review.open_image(IMAGE, "Ben").opened["past"] == []


def test_save_from_a_stale_window_is_refused(review):
    first, second = (review.open_image(IMAGE, "Ana") for _ in range(2))
    assert first.move_keypoint(*SOURCIL, -15).status_code == 200
    row, response = read_right_hip(review), second.confirm()
    assert (response.status_code, response.json()["code"]) == (409, "stale_decision")
    assert read_right_hip(review) == row
    assert review.open_image(IMAGE, "Ana").confirm().status_code == 200
    assert first.move_keypoint(*SOURCIL, -5).status_code == 409


def test_tables_show_every_reader_and_mark_disagreement(review):
    window = review.open_image(IMAGE, "Ana")
    window.move_keypoint(*SOURCIL, -15)
    window.confirm()
    review.open_image(IMAGE, "Ben").confirm()
    rows = read_rows_by_side(review.write_tables(), IMAGE, ROUTE)
    assert (rows["right"]["reader"], rows["right"]["other_readers"]) == ("Ben", "Ana")
    assert "centre_edge" in rows["right"]["readers_disagree"].split("; ")
    assert rows["left"]["readers_disagree"] == ""
    values = {
        row["reader"]: float(row["centre_edge"])
        for row in read_table(review.directory, READERS_TABLE_NAME)
        if row["side"] == "right"
    }
    assert values["Ana"] > values["Ben"] == float(rows["right"]["centre_edge"])


def test_readers_are_independent_and_their_names_stay_text(review, tmp_path):
    names = ["../../x", "..\\..\\x", "x", "李" * 64, "<b>/</b>", "=cmd|' /c calc'!A0"]
    window = review.open_image(IMAGE, "")
    results = window.remeasure(confirm=True)[:1] + window.document["results"][1:]
    for window.reader in names:
        assert window.save(results).status_code == 200
    assert [decision.reader for decision in read_decisions(review.directory)] == names
    assert {p.parent for p in tmp_path.rglob(f"*{DECISION_SUFFIX}")} == {review.directory / "A"}
    review.open_image(IMAGE, "Unfinished").move_keypoint(*SOURCIL, -15)
    row = read_right_hip(review)
    assert (row["reader"], row["decision"]) == (f"'{names[-1]}", "confirmed")
    assert "李" in row["other_readers"]
    opened, entry = review.open_image(IMAGE, "New").opened, review.find_entry(IMAGE, "New")
    assert opened["current"] == opened["initial"]
    assert not entry["is_done"] and len(entry["other_readers"]) == 7
    for window.reader in (" ", "a\nb"):
        assert window.save(results).status_code == 400


def test_worklist_gains_images_that_a_batch_adds_during_the_review(review, tmp_path):
    revision = review.list_images()["revision"]
    assert review.list_images(since=revision)["images"] == []
    shutil.copy(PELVIS, tmp_path / "new")
    with Journal(review.directory) as journal, journal.lock_for_job():
        assert review.open_image(IMAGE, "Ana").confirm().status_code == 200
    run_batch(tmp_path / "new", review.directory, ROUTE)
    assert {entry["name"] for entry in review.list_images(since=revision)["images"]} == {
        IMAGE,
        "new",
    }
    assert review.open_image("new", "Ana").confirm().status_code == 200


def test_batch_with_other_options_or_route_keeps_every_decision(review):
    window = review.open_image(IMAGE, "Ana")
    window.move_keypoint(*SOURCIL, -15)
    window.confirm()
    paths = list(review.directory.rglob(f"*{DECISION_SUFFIX}"))
    contents, row = [path.read_bytes() for path in paths], read_right_hip(review)
    run_batch(review.export / IMAGE, review.directory, pixel_spacing_mm=0.5)
    run_batch(review.export / IMAGE, review.directory, "long-leg")
    assert review.open_image(IMAGE, "New").document["options"] == {"pixel_spacing_mm": "0.5"}
    assert [path.read_bytes() for path in paths] == contents
    assert read_rows_by_side(review.directory, IMAGE, ROUTE)["right"] == row


def test_decision_is_ignored_once_another_image_has_its_name(review, tmp_path):
    source = Path(shutil.copy(PELVIS, tmp_path / "new"))
    run_batch(source, review.directory, ROUTE)
    window = review.open_image("new", "Ana")
    window.confirm()
    source.write_bytes(to_bytes(create_dataset(PatientID="another")))
    run_batch(source, review.directory, ROUTE)
    assert not read_rows_by_side(review.directory, "new", ROUTE)["right"].get("reader")
    assert not review.find_entry("new", "Ana")["status"]
    assert window.save(window.document["results"]).status_code == 409
    assert len(read_decisions(review.directory)) == 1


def test_damaged_decision_is_named_and_the_rest_works(review):
    review.open_image(IMAGE, "Ana").confirm()
    [path] = review.directory.rglob(f"*{DECISION_SUFFIX}")
    truncated = path.read_bytes()[:500]
    path.write_bytes(truncated)
    [problem] = review.list_images()["problems"]
    assert f"A/{path.name} is damaged" in problem
    assert review.open_image("A/IM2", "Ana").confirm().status_code == 200
    assert read_right_hip(review)["reader"] == ""

    assert review.open_image(IMAGE, "Ana").confirm().status_code == 200
    assert path.with_suffix(".damaged").read_bytes() == truncated
    assert review.list_images()["problems"] == []


def test_index_follows_decision_files_that_are_moved_by_hand(review, tmp_path):
    review.open_image(IMAGE, "Ana").confirm()
    [path] = review.directory.rglob(f"*{DECISION_SUFFIX}")
    moved = path.rename(tmp_path / path.name)
    assert not review.find_entry(IMAGE, "Ana")["is_done"]
    moved.rename(path)
    assert review.find_entry(IMAGE, "Ana")["is_done"] and read_right_hip(review)["reader"] == "Ana"


def test_save_does_the_same_work_at_4000_decisions_as_at_40(review, monkeypatch):
    """Work is counted in SQLite instructions and file operations, which load does not affect."""
    window = review.open_image(IMAGE, "Ana")
    window.confirm()
    [decision] = read_decisions(review.directory)
    template = save_decision(review.directory, decision.model_copy(update={"file": "copy"}))
    operations = []

    def add_decisions(numbers):
        with Journal(review.directory) as journal, journal.begin_transaction():
            decision_index.index_file(journal, template)
            for number in numbers:
                name = f"A/copy{number}"
                (review.directory / f"{name}{DECISION_SUFFIX}").hardlink_to(template)
                journal._add_image(InputFile(name, Path(f"/{name}")), [])
                journal.execute(
                    "INSERT INTO decisions SELECT ?, file_stat, ?, summary FROM decisions LIMIT 1",
                    [f"{name}{DECISION_SUFFIX}".encode(), name.encode()],
                )

    def connect(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: operations.append("instruction"), 1)
        return connection

    def count_operations():
        with Journal(review.directory) as journal:
            revision = journal.get_revision()
        operations.clear()
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", connect)
            for name in ("stat", "lstat", "scandir", "listdir"):
                original = getattr(os, name)
                patch.setattr(
                    os, name, lambda *a, f=original, **k: operations.append(f) or f(*a, **k)
                )
            assert window.save(window.document["results"]).status_code == 200
            assert len(review.list_images(since=revision)["images"]) == 1
        return len(operations)

    add_decisions(range(40))
    count_at_40 = count_operations()
    add_decisions(range(40, 4000))
    assert count_operations() == pytest.approx(count_at_40, rel=0.05)


def test_failed_write_keeps_the_last_decision(review, monkeypatch):
    window = review.open_image(IMAGE, "Ana")
    window.confirm()
    before = {path: path.read_bytes() for path in (review.directory / "A").iterdir()}

    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", raise_disk_full)
        response = window.move_keypoint(*SOURCIL, -15)
    assert (response.status_code, response.json()["code"]) == (507, "not_saved")
    assert {path: path.read_bytes() for path in (review.directory / "A").iterdir()} == before
    assert window.save(window.document["results"]).status_code == 200


def test_table_writer_reports_a_locked_table_and_catches_up(review):
    table = review.directory / "results.csv"
    table.unlink()
    table.mkdir()
    writer = review.server.app.state.table_writer = TableWriter(DecisionStore(review.directory))
    writer.start()
    assert review.open_image(IMAGE, "Ana").confirm().status_code == 200
    assert "results.csv is behind" in wait_until(lambda: review.list_images()["problems"])[0]
    table.rmdir()
    wait_until(lambda: not writer.error)
    assert read_rows_by_side(review.directory, IMAGE, ROUTE)["right"]["reader"] == "Ana"
    review.open_image(IMAGE, "Ben").confirm()
    writer.stop()
    assert read_rows_by_side(review.directory, IMAGE, ROUTE)["right"]["reader"] == "Ben"
    review.relaunch(review.directory)


def test_review_needs_its_token_and_its_own_origin(review):
    url = urlsplit(review.server.url)
    assert url.hostname == "127.0.0.1" and not review.server.app.state.dicom_port
    path = f"/review/images/{review.find_entry(IMAGE)['id']}/file"
    for headers, expected_status in (
        ({}, 200),
        ({"Host": f"localhost:{url.port}", "Origin": f"http://localhost:{url.port}"}, 200),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer the-token-of-another-launch"}, 401),
        ({"Host": f"rebound.example:{url.port}"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ):
        assert review.http.get(path, headers=headers).status_code == expected_status
    assert review.http.get("/", headers={"Host": "rebound.example"}).status_code == 403


def test_review_serves_no_file_but_the_measured_image(review, tmp_path):
    path = f"/review/images/{review.find_entry(IMAGE)['id']}"
    assert review.http.get(f"{path}/file").content == PELVIS.read_bytes()
    for image_id in ("-1", "99", "9" * 30, "..%2F..%2Fresults.csv"):
        assert review.http.get(f"/review/images/{image_id}/file").status_code in (400, 404)

    other = tmp_path / "private"
    other.write_bytes(bytes(PELVIS.stat().st_size))
    execute_sql(review, "UPDATE images SET source = ? WHERE name = ?", bytes(other), IMAGE.encode())
    assert review.http.get(f"{path}/file").json()["code"] == "image_changed"

    (review.directory / "A").rename(tmp_path / "elsewhere")
    (review.directory / "A").symlink_to(tmp_path / "elsewhere")
    assert "leads out of" in review.http.get(path).json()["detail"]


def test_store_refuses_a_directory_without_a_journal(tmp_path):
    with pytest.raises(SetupError, match="not the --out directory"):
        DecisionStore(tmp_path)
    assert list(tmp_path.iterdir()) == []
