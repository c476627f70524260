"""`evaluate`: what counts as a label, whose an image is, and what the report says."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from orthoserve.errors import SetupError
from orthoserve_training.hospital.formats import read_manifest
from orthoserve_training.hospital.history import TrainingHistory
from orthoserve_training.hospital.intake import open_manifest
from orthoserve_training.hospital.patients import (
    ImageIdentity,
    group_patients,
    list_patient_directories,
    split_records,
)
from orthoserve_training.hospital.report import write_report
from orthoserve_training.manifest import Record
from sample_images import (
    LEGS,
    PELVIS,
    PUBLIC_DATA,
    ULTRASOUND,
    create_dataset,
    load_pixels,
    needs_public_data,
)
from sites import move_rims_outward, read_report_tables, run_command, write_site

ROUTE = "pelvis-xray"


def evaluate_directory(engine, route, directory):
    write_report(engine, route, open_manifest(engine, route, directory), directory / "report.html")
    return read_report_tables(directory / "report.html")


def parse_estimate(cell):
    """Parse `1.20 (0.95 to 1.51)`."""
    return [float(word.strip("()")) for word in cell.split() if word != "to"]


def save_result(result, path):
    path.write_text(result.model_dump_json(exclude={"overlay"}))


def test_evaluate_reports_statistics_and_keeps_names_as_text(tmp_path):
    data = write_site(tmp_path / "data", ROUTE, [PELVIS], 5, relabel=move_rims_outward)
    Image.fromarray(load_pixels(ULTRASOUND)).save(data / "<b>x.png")
    (data / "readers.csv").write_text("file,side,sharp\n<b>x.png,left,50\n")
    run_command("evaluate", ROUTE, "--data", data, "--out", report := tmp_path / "report.html")
    page, tables = report.read_text("utf-8"), read_report_tables(report)
    row = tables["Measurements"]["Centre-edge (deg)"]
    bias, low, high = parse_estimate(row["Bias"])
    assert row["Answered"] == "10 of 10" and -10 < low < bias < high < -2
    assert tables["Measurements"]["Sharp (deg)"]["Answered"] == "10 of 11"
    assert list(tables["Each image"]) == [*(f"0{n}.dcm" for n in range(5)), "<b>x.png"]
    assert tables["Each image"]["<b>x.png"]["Sharp (deg)"] == "wrong_anatomy / 50"
    for text in ("1 refused (16.7%)", "OKS mAP is 0.", "Bland-Altman: Sharp", "Worst cases"):
        assert text in page
    assert "<b>x" not in page
    metrics = (tmp_path / "report.metrics.json").read_text("utf-8")
    [centre_edge] = [
        v for v in json.loads(metrics)["sets"][0]["values"] if v["name"] == "centre_edge"
    ]
    assert centre_edge["bias"]["value"] == pytest.approx(bias, abs=0.006)
    assert "secret" not in metrics.lower() and ".dcm" not in metrics


@needs_public_data
@pytest.mark.parametrize(("name", "train_count"), [("mtddh", 1090), ("av-ddh", 609)])
def test_read_manifest_takes_public_infant_sets_as_they_are(name, train_count):
    records, _ = read_manifest(PUBLIC_DATA / "infants" / name, "child-pelvis")
    for record in records:
        record.subject = record.subject or record.name
    splits = split_records(records)
    assert len(splits.train) == train_count and sum(map(len, splits)) == len(records)
    subjects = [{record.subject for record in split} for split in splits]
    assert all(subjects) and sum(map(len, subjects)) == len(set().union(*subjects))
    assert records[0].read_image().pixels.ndim == 2


def test_open_manifest_selects_the_given_split_and_skips_a_label_off_its_image(tmp_path, engine):
    for index in range(3):
        Image.fromarray(np.full((80, 100), index, np.uint8)).save(tmp_path / f"{index}.png")
    (tmp_path / "a.csv").write_text(
        "file,subject,split,landmark,side,x,y\n0,A,Train,teardrop,l,5,5\n"
        "1,B,test,teardrop,l,5,5\n1,B,test,teardrop,r,912,40\n2,B,test,teardrop,l,5,5\n"
    )
    records, notes = open_manifest(engine, ROUTE, tmp_path, "test")
    assert [(r.name, r.subject, len(r.keypoints)) for r in records] == [
        ("1.png", "b", 1),
        ("2.png", "b", 1),
    ]
    assert "line 4: teardrop at (912, 40) is outside the 100 x 80 image" in notes[-1]
    with pytest.raises(SetupError, match="No image is in the validation split"):
        open_manifest(engine, ROUTE, tmp_path, "validation")


@pytest.mark.parametrize("command", ["evaluate", "train"])
def test_commands_take_no_labels_from_unreviewed_results(tmp_path, engine, command):
    shutil.copy(PELVIS, tmp_path / "a.dcm")
    save_result(engine.analyse(ROUTE, PELVIS), tmp_path / "a.dcm.json")
    with pytest.raises(SetupError, match="holds no labels .* no reader corrected or confirmed"):
        run_command(command, ROUTE, "--data", tmp_path, "--out", tmp_path / "out.html")


def test_read_manifest_ignores_a_models_values_when_its_keypoints_are_confirmed(tmp_path, engine):
    shutil.copy(PELVIS, tmp_path / "a.dcm")
    confirmed = engine.report("pelvis-tilt", PELVIS, {"confirm": True})
    assert confirmed.get("rotation").value is not None
    save_result(confirmed, tmp_path / "a.dcm.json")
    [record], _ = read_manifest(tmp_path, "pelvis-tilt")
    assert record.values == {} and record.confirmed == record.keypoints.keys()


def report_moved_rim(engine, pixels, **marks):
    [rim] = [
        keypoint.model_copy(update={"x": keypoint.x + pixels, "source": "reader"})
        for keypoint in engine.analyse(ROUTE, PELVIS, overlay="none").keypoints
        if (keypoint.name, keypoint.side) == ("sourcil_lateral", "left")
    ]
    return engine.report(ROUTE, PELVIS, {"keypoints": [rim.model_dump()]} | marks)


def test_write_report_separates_placed_from_confirmed_and_compares_readers(tmp_path, engine):
    shutil.copy(PELVIS, tmp_path / "a.dcm")
    predicted = engine.analyse(ROUTE, PELVIS).get("centre_edge", "left").value
    results = [
        report_moved_rim(engine, x, reader=name, confirm=True) for name, x in (("A", 4), ("B", 8))
    ]
    results.append(engine.report(ROUTE, PELVIS, {"reader": "C", "confirm": True}))
    for result in results:
        save_result(result, tmp_path / f"by {result.reader}.json")
    first, second, _ = (result.get("centre_edge", "left").value for result in results)
    tables = evaluate_directory(engine, ROUTE, tmp_path)

    row = tables["Measurements"]["Centre-edge (deg)"]
    # The reader who only confirmed does not pull the truth back towards the pack.
    assert row["Answered"] == "1 of 1"
    assert float(row["MAE"]) == pytest.approx((first + second) / 2 - predicted, abs=0.2)
    confirmed = tables["Measurements that readers only confirmed"]
    assert confirmed["Centre-edge (deg)"]["MAE"] == "0.00"
    assert "Neck-shaft (deg)" in confirmed.keys() - tables["Measurements"].keys()
    assert list(tables["Keypoints"]) == ["All", "sourcil_lateral"]
    readers = tables["Between readers"]["Centre-edge (deg)"]
    assert float(readers["Reader against reader"]) == pytest.approx(second - first, abs=0.01)
    assert float(readers["Pack against one reader"]) == pytest.approx(float(row["MAE"]), abs=0.2)


@pytest.mark.parametrize("is_edited_in_file", [False, True])
def test_read_manifest_takes_only_moved_keypoints_of_an_unconfirmed_result(
    tmp_path, engine, is_edited_in_file
):
    shutil.copy(PELVIS, tmp_path / "a.dcm")
    result = report_moved_rim(engine, 5)
    for keypoint in result.keypoints if is_edited_in_file else ():
        keypoint.source = "model"
    save_result(result, tmp_path / "a.dcm.json")
    [record], _ = read_manifest(tmp_path, ROUTE)
    assert list(record.keypoints) == [("sourcil_lateral", "left")]
    shutil.copy(LEGS, tmp_path / "a.dcm")
    with pytest.raises(SetupError, match="the image that it was made on is no longer"):
        read_manifest(tmp_path, ROUTE)


def test_open_manifest_needs_a_side_only_on_an_image_of_both_legs(tmp_path, engine):
    pixels = load_pixels(LEGS)
    create_dataset(pixels[:, : pixels.shape[1] // 2], LEGS).save_as(tmp_path / "one.dcm")
    [hka] = [m for m in engine.analyse("long-leg", tmp_path / "one.dcm").angles if m.name == "hka"]
    (tmp_path / "readers.csv").write_text(f"file,hka_deg\none.dcm,{hka.value + 1.5}\n")
    [row] = evaluate_directory(engine, "long-leg", tmp_path)["Measurements"].values()
    assert (row["Answered"], row["MAE"]) == ("1 of 1", "1.50")

    shutil.copy(LEGS, tmp_path / "one.dcm")
    with pytest.raises(SetupError, match="line 2: hka needs a side.* one.dcm shows both"):
        open_manifest(engine, "long-leg", tmp_path)


def test_group_patients_joins_patients_who_share_an_image_in_any_order():
    owners = [("a", "1"), ("b", "1"), ("b", "2"), ("c", "2"), ("c", "3"), ("d", "4")]
    for seed in range(20):
        order = np.random.default_rng(seed).permutation(len(owners))
        images = [ImageIdentity(owners[i][0], "", "", owners[i][1]) for i in order]
        assert group_patients(images) == ["d" if image.label == "d" else "a" for image in images]


def test_group_patients_splits_one_patient_id_only_if_every_image_has_a_label():
    images = [ImageIdentity("a", "id", "", "1"), ImageIdentity("b", "id", "", "2")]
    assert group_patients(images) == ["a", "b"]
    assert group_patients([*images, ImageIdentity("", "id", "", "3")]) == ["a"] * 3


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["images/1.png", "images/2.png"], ["", ""]),
        (["images/train/1.png", "images/Val/2.png"], ["", ""]),
        (["images/a/1.png", "images/b/2.png"], ["a", "b"]),
    ],
)
def test_list_patient_directories_ignores_shared_and_split_directories(names, expected):
    assert list_patient_directories(names) == expected


def test_split_records_holds_out_no_patient_whom_the_parent_saw():
    records = [Record(Path(name), name, subject=name[0]) for name in (*"abcdefgh", "a2", "b2")]
    first = {record.subject for record in split_records(records).calibration}
    splits = split_records(records, seen=first)
    second = {record.subject for record in splits.calibration}
    assert len(first) == len(second) == 2 and not first & second
    assert {record.subject for record in splits.train} == set("abcdefgh") - second


def test_training_history_recognises_other_images_and_copies_without_storing_names(
    tmp_path, engine
):
    data = write_site(tmp_path / "data", ROUTE, [PELVIS], 3)
    history = TrainingHistory()
    history.add_records(open_manifest(engine, ROUTE, data).records[:1])
    history.write_to(tmp_path)
    assert "secret" not in (tmp_path / "trained_on.json").read_text().lower()

    later = tmp_path / "later"
    later.mkdir()
    create_dataset(path=data / "01.dcm", PatientID="SECRET0-0").save_as(later / "next-visit.dcm")
    shutil.copy(data / "02.dcm", later / "stranger.dcm")
    pixels = cv2.normalize(load_pixels(data / "00.dcm"), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    cv2.imwrite(
        str(later / "copy.jpg"),
        cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
    )
    rows = "".join(f"{path.name},l,40\n" for path in later.iterdir())
    (later / "a.csv").write_text("file,side,sharp\n" + rows)
    records = open_manifest(engine, ROUTE, later).records
    seen = TrainingHistory.read_from(tmp_path).find_seen_patients(records)
    assert [record.name for record in records if record.subject in seen] == [
        "copy.jpg",
        "next-visit.dcm",
    ]
