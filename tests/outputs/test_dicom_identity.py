import subprocess
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pydicom
import pytest
from outcomes import (
    SMALL_OVERLAY,
    confirm_outcomes,
    create_item,
    edit_results,
    encode_files,
    read_datasets,
    replace_header,
)
from pydicom import uid

from orthoserve.imaging.image import GreyImage
from orthoserve.options import Options, Thresholds
from orthoserve.outputs.dicom.charset import encode_text
from orthoserve.outputs.dicom.objects import Revision, build_image_objects, derive_report_uid
from running import find_program
from sample_images import encode_sample
from validators import check_valid, find_items

pytestmark = pytest.mark.filterwarnings("ignore")
INVALID_VALUES = {
    "PatientBirthDate": b"00/00/0000",
    "StudyDate": b"20230231",
    "StudyTime": b"256100",
    "PatientSex": b"MALE",
    "PatientAge": b"6 weeks ",
    "StudyID": b"a number that is too long ",
    "AccessionNumber": b"one\\two ",
    "ReferringPhysicianName": b"a^b^c^d^e^f ",
    "StudyDescription": b"H\xfcfte\x07",
    "SpecificCharacterSet": b"LATIN ",
    "WindowCenter": b"NaN ",
    "WindowWidth": b"0 ",
    "RescaleSlope": b"inf ",
    "RescaleIntercept": b"one ",
    "ShutterShape": b"CIRCULAR",
    "SeriesNumber": b"x1",
}


def get_uids(outcomes, **arguments):
    return {result.uid for result in build_image_objects(outcomes, **arguments)}


def get_predecessors(report):
    [series] = report.PredecessorDocumentsSequence[0].ReferencedSeriesSequence
    assert series.SeriesInstanceUID == report.SeriesInstanceUID
    return [reference.ReferencedSOPInstanceUID for reference in series.ReferencedSOPSequence]


@pytest.mark.parametrize(
    ("character_set", "name"),
    [
        (["", "ISO 2022 IR 87"], "Yamada^Tarou=山田^太郎=やまだ^たろう"),
        ("GB18030", "Wang^XiaoDong=王^小东"),
        ("ISO_IR 100", "Äneas^Rüdiger"),
    ],
)
def test_objects_keep_the_patient_and_study(pelvis, tmp_path, character_set, name):
    expected = {
        "SpecificCharacterSet": character_set,
        "PatientName": name,
        "ReferringPhysicianName": name,
        "AccessionNumber": "A 17",
        "IssuerOfPatientID": "General",
        "IssuerOfAccessionNumberSequence": [create_item(LocalNamespaceEntityID="RIS")],
    }
    outcomes = replace_header(pelvis, **expected, StudyDate="1997.04.24", StudyTime="14:04:38")
    check_valid(encode_files(outcomes), tmp_path)
    for dataset in read_datasets(outcomes):
        assert {keyword: dataset.get(keyword) for keyword in expected} == expected
        assert (dataset.StudyDate, dataset.StudyTime) == ("19970424", "140438")


@pytest.mark.parametrize("character_set", ["ISO_IR 192", "ISO 2022 IR 87", "NONSENSE", None])
def test_objects_keep_the_bytes_of_an_invalid_name_and_id(pelvis, character_set):
    expected = {"PatientName": "王^小东".encode("gbk") + b" ", "PatientID": "号12".encode("gbk")}
    outcomes = replace_header(pelvis, expected, SpecificCharacterSet=character_set)
    for dataset in read_datasets(confirm_outcomes(outcomes, "박 지민")):
        assert {keyword: dataset.get_item(keyword).value for keyword in expected} == expected


def test_objects_omit_invalid_values(pelvis, tmp_path):
    empty_lut = [create_item(LUTExplanation="no table")]
    outcomes = replace_header(pelvis, INVALID_VALUES, VOILUTSequence=empty_lut)
    check_valid(encode_files(outcomes), tmp_path)
    for dataset in read_datasets(outcomes):
        assert [keyword for keyword in INVALID_VALUES if dataset.get(keyword)] == ["SeriesNumber"]
        assert "SoftcopyVOILUTSequence" not in dataset


@pytest.mark.parametrize(
    ("character_set", "text"),
    [("ISO_IR 192", "Рентгенография тазобедренных суставов"), (["", "ISO 2022 IR 87"], "股" * 40)],
)
def test_objects_limit_copied_text_by_characters_not_bytes(pelvis, character_set, text):
    attributes = {"StudyDescription": text, "ReferringPhysicianName": text, "StudyID": text[:14]}
    outcomes = replace_header(pelvis, SpecificCharacterSet=character_set, **attributes)
    for dataset in read_datasets(outcomes):
        assert {keyword: dataset.get(keyword) for keyword in attributes} == attributes


@pytest.mark.parametrize(
    ("character_set", "name_bytes", "reader", "keeps_character_set"),
    [
        (["", "ISO 2022 IR 149"], b"Kim^Ha=\x1b$)C" + "김".encode("euc_kr"), "박 지민", True),
        (["", "ISO 2022 IR 58"], b"Li^Nan=\x1b$)A" + "李".encode("gb2312"), "王 伟", True),
        (["", "ISO 2022 IR 144"], b"Iv^A=\x1b-L" + "Ив".encode("iso8859_5"), "Петров", True),
        (["ISO 2022 IR 100", "ISO 2022 IR 144"], b"M\xfcller", "Zoë Петров", True),
        ("ISO_IR 13", "ｻﾄｳ^ﾊﾅ".encode("shift_jis"), "ﾔﾏﾓﾄ ﾀﾛｳ", True),
        ("ISO_IR 100", b"M\xfcller", "Петров", False),
        (["", "ISO 2022 IR 144"], b"Iv^A=\x1b-L" + "Ив".encode("iso8859_5"), "박 지민", False),
    ],
)
def test_objects_hold_a_readers_name_intact(
    pelvis, tmp_path, character_set, name_bytes, reader, keeps_character_set
):
    source = replace_header(pelvis, {"PatientName": name_bytes}, SpecificCharacterSet=character_set)
    outcomes = confirm_outcomes(source, reader)
    datasets = read_datasets(outcomes)
    expected_set = character_set if keeps_character_set else "ISO_IR 192"
    assert [dataset.SpecificCharacterSet for dataset in datasets] == [expected_set] * 3

    def convert_to_utf_8(data):
        (tmp_path / "in.dcm").write_bytes(data)
        command = [find_program("dcmconv"), "+U8", tmp_path / "in.dcm", tmp_path / "out.dcm"]
        subprocess.run(command, check=True)
        return (tmp_path / "out.dcm").read_bytes(), pydicom.dcmread(tmp_path / "out.dcm")

    _, unreviewed = convert_to_utf_8(encode_files(source, object_types=["pr"])[0])
    for data, dataset in map(convert_to_utf_8, encode_files(outcomes)):
        assert f"Confirmed by {reader}.".encode() in data
        assert dataset.PatientName == unreviewed.PatientName


def test_encode_text_writes_the_standards_japanese_and_korean_examples():
    """The expected bytes are those of PS3.5 H.3.1 and I.2."""
    japanese = encode_text("Yamada^Tarou=山田^太郎", ["", "ISO 2022 IR 87"])
    assert japanese == b"Yamada^Tarou=\x1b$B;3ED\x1b(B^\x1b$BB@O:\x1b(B"
    korean = encode_text("Hong^Gildong=洪^吉洞", ["", "ISO 2022 IR 149"])
    assert korean == b"Hong^Gildong=\x1b$)C\xfb\xf3^\x1b$)C\xd1\xce\xd4\xd7"


def test_objects_drop_an_accent_before_they_change_the_character_set(pelvis, tmp_path):
    source = replace_header(pelvis, SpecificCharacterSet="ISO_IR 100", PatientName="Äneas^Rüdiger")
    outcomes = confirm_outcomes(source, "Zoë Dvořák")
    check_valid(encode_files(outcomes), tmp_path)
    report = read_datasets(outcomes)[1]
    assert (report.SpecificCharacterSet, report.PatientName) == ("ISO_IR 100", "Äneas^Rüdiger")
    assert find_items(report, "121008")[0].PersonName.family_name == "Zoë Dvorák"


@pytest.mark.parametrize(
    ("source_offset", "expected"), [(None, "+0530"), ("+1000", "+1000"), ("-0330", "-0330")]
)
def test_objects_state_the_offset_of_their_times(pelvis, monkeypatch, source_offset, expected):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "IST-5:30")
        time.tzset()
        datasets = read_datasets(replace_header(pelvis, TimezoneOffsetFromUTC=source_offset))
    time.tzset()
    for dataset in datasets:
        assert dataset.TimezoneOffsetFromUTC == expected
        text = dataset.InstanceCreationDate + dataset.InstanceCreationTime + expected
        age = datetime.now(UTC) - datetime.strptime(text, "%Y%m%d%H%M%S.%f%z")
        assert timedelta(0) < age < timedelta(minutes=5)


def test_uids_ignore_the_networks_last_digits_and_the_files_encoding(engine, pelvis):
    def perturb(result):
        result.image.sha256 = "forwarded by a PACS"
        result.keypoints[0].x += 0.01
        result.angles[0].value += 0.1

    assert len(get_uids(pelvis)) == 3
    assert get_uids(edit_results(pelvis, perturb)) == get_uids(pelvis)
    transcoded = engine.run("auto", encode_sample(uid.ImplicitVRLittleEndian), SMALL_OVERLAY)
    assert get_uids(transcoded.outcomes) == get_uids(pelvis)


def test_uids_change_with_the_input_options_packs_and_reader(pelvis):
    def replace_fields(**fields):
        return [replace(outcome, **fields) for outcome in pelvis]

    mirrored = GreyImage(pelvis[0].image.pixels[:, ::-1].copy())
    variants = [
        pelvis,
        pelvis[:1],
        replace_header(pelvis, PatientID="merged"),
        replace_header(pelvis, PatientOrientation=["R", "F"]),
        replace_fields(image=mirrored),
        replace_fields(thresholds=Thresholds(ddh_threshold=3)),
        edit_results(pelvis, lambda result: setattr(result.image, "sides_swapped", True)),
        edit_results(pelvis, lambda result: setattr(result.image, "spacing_mm", (0.2, 0.2))),
        edit_results(pelvis, lambda result: setattr(result.models[0], "sha256", "retrained")),
        confirm_outcomes(pelvis, "Dr Amos"),
        confirm_outcomes(pelvis, "Dr Bell"),
    ]
    assert len({derive_report_uid(outcomes) for outcomes in variants}) == len(variants)
    windowed = replace_header(pelvis, WindowCenter=9, WindowWidth=99)
    assert len(get_uids(pelvis) - get_uids(windowed)) == 1
    larger = replace_fields(options=Options(overlay="none", overlay_size=300))
    assert len(get_uids(pelvis) - get_uids(larger)) == 1


def test_uids_change_with_a_readers_coordinates(corrected_pelvis):
    def move_again(result):
        next(k for k in result.keypoints if k.source == "reader").x += 1

    assert not get_uids(edit_results(corrected_pelvis, move_again)) & get_uids(corrected_pelvis)


def test_corrected_objects_name_the_models_report_and_keep_its_tracking_uids(
    pelvis, corrected_pelvis
):
    original = read_datasets(pelvis[:1])[1]
    capture, report, state = read_datasets(corrected_pelvis)
    assert get_predecessors(report) == [original.SOPInstanceUID]
    for dataset in (capture, state):
        [reference] = dataset.ReferencedInstanceSequence
        assert reference.ReferencedSOPInstanceUID == original.SOPInstanceUID
    assert report.InstanceNumber > original.InstanceNumber
    before, after = ([item.UID for item in find_items(r, "112040")] for r in (original, report))
    assert sorted(after) == sorted(before) and len(set(after)) == len(after)


def test_revision_makes_a_repeated_confirmation_a_new_report_and_a_retry_the_same(pelvis):
    confirmed = confirm_outcomes(pelvis, "Dr Amos")
    first = read_datasets(confirmed, revision=Revision("first"))[1]
    assert get_predecessors(first) == [derive_report_uid(pelvis)]
    revision = Revision("second", (first.SOPInstanceUID,))
    second = read_datasets(confirmed, revision=revision)[1]
    assert get_predecessors(second) == [first.SOPInstanceUID]
    assert second.SOPInstanceUID == derive_report_uid(confirmed, revision)
    assert (second.ContentDate, second.ContentTime) > (first.ContentDate, first.ContentTime)
    assert get_uids(confirmed, revision=revision) == get_uids(confirmed, revision=revision)
    assert not get_uids(confirmed, revision=revision) & get_uids(confirmed, revision=Revision("x"))
