import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from orthoserve.analyses.registry import ANALYSES
from orthoserve.errors import SetupError
from orthoserve_training.hospital.formats import read_manifest
from orthoserve_training.hospital.names import MODEL_SCORES, is_class

CLEAN = "file,side,centre_edge,tonnis,ddh\n"
CLEAN += "Müller.dcm,right,17.5,-2.25,present\nb.dcm,left,31,4,absent\n"
SEMICOLONS = CLEAN.replace(",", ";").replace("17.5", "17,5").replace("2.25", "2,25")


@pytest.fixture
def read(tmp_path):
    for name in ("Müller.dcm", "b.dcm"):
        (tmp_path / name).touch()

    def read(content, name="labels.csv", route="pelvis-xray"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        records, _ = read_manifest(tmp_path, route)
        return {
            record.path.name: {
                k: np.asarray(v).tolist()
                for k, v in (record.keypoints | record.values | record.classes).items()
            }
            for record in records
        }

    return read


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        SEMICOLONS.encode("cp1252"),
        "sep=;\n" + SEMICOLONS,
        "Hip audit, second round\n\n" + CLEAN.replace("\nb", "\n,,,,\n\nb") + ",,,,\n",
        CLEAN.replace("17.5", '"17,5"').replace("-2.25", '"−2,25"'),
        CLEAN.replace("-2.25", "−2.25"),
        CLEAN.replace("17.5", "１７．５"),
        CLEAN.replace("-2.25", "–2.25").encode("cp1252"),
        CLEAN.replace("present", "1.0").replace("absent", "0.0"),
        CLEAN.upper().replace(",", " , "),
        CLEAN.replace("ü", "u\u0308").replace(".dcm", ""),
        "File name,Hip,CE angle (°),Tönnis,Diagnosis,Comment\n"
        'C:\\films\\Müller.dcm,R,17.5°,-2.25,yes,"a, b"\nb.dcm,L,31,4,No,\n',
        "image,Right centre-edge,tonnis_R,ddh right,centre_edge_left,Left Tonnis,ddh_l\n"
        "Müller.dcm,17.5,-2.25,1,,n/a,\nb.dcm,,,,31,4,0\n",
    ],
)
def test_read_manifest_reads_a_table_as_spreadsheets_save_it(read, saved):
    assert read(saved) == {
        "Müller.dcm": {
            ("centre_edge", "right"): 17.5,
            ("tonnis", "right"): -2.25,
            ("ddh", "right"): "present",
        },
        "b.dcm": {("centre_edge", "left"): 31, ("tonnis", "left"): 4, ("ddh", "left"): "absent"},
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("17.5", "17,5"), "line 2: there are more cells"),
        (CLEAN.replace("17.5", "17.5.1"), "line 2: centre_edge is '17.5.1'"),
        (CLEAN.replace("31", "03-Jan"), "line 3: centre_edge is '03-Jan'"),
        (CLEAN.replace("31", "inf"), "line 3: centre_edge"),
        (CLEAN.replace("left", "both"), "line 3: the side"),
        (CLEAN.replace("absent", "maybe"), "line 3: ddh is 'maybe'"),
        (CLEAN + "b.dcm,left,33,4,absent\n", "line 4: centre_edge of b.dcm differs from .*line 3"),
        (CLEAN.replace("tonnis", "Centre Edge"), "line 1: two columns"),
        (CLEAN.replace("file", "what"), "no header row"),
        ('file,landmark,side,x,y\nb.dcm,teardrop,l,"1,234",5\n', "line 2: .*decimals or thousands"),
        ("file;landmark;side;x;y\nb.dcm;teardrop;l;1.234;5,5\n", "line 2: .*decimal comma"),
        ("file,split,sharp_l\nb.dcm,holdout,40\n", "line 2: the split is 'holdout'"),
        ("file,landmark,side,x,y\nb.dcm,teardrop,l,1,\n", "line 2: teardrop has only its x"),
    ],
)
def test_read_manifest_refuses_an_ambiguous_table_with_line_and_cause(read, text, cause):
    with pytest.raises(SetupError, match=cause):
        read(text)


def test_read_manifest_decodes_a_lone_minus_sign_as_utf_8(read):
    table = "file,side,hka\nb.dcm,r,−0.4\n"
    assert read(table, route="long-leg") == {"b.dcm": {("hka", "right"): -0.4}}


@pytest.mark.parametrize("route", ANALYSES)
def test_read_manifest_accepts_every_declared_quantity(read, route):
    for quantity in ANALYSES[route].quantities:
        if quantity.name in MODEL_SCORES:
            continue
        is_label = is_class(quantity) and quantity.unit == "1"
        given = (quantity.abnormal or quantity.labels)[-1] if is_label else 12.5
        side = "left" if quantity.sided and ANALYSES[route].needs_side else None
        table = f"file,side,{quantity.name}\nb.dcm,left,{given}\n"
        assert read(table, route=route) == {"b.dcm": {(quantity.name, side): given}}


@pytest.mark.parametrize(
    ("route", "column", "alias", "name", "label"),
    [
        ("hip-ultrasound", "Graf type", "2c", "graf", "IIc"),
        ("hip-ultrasound", "graf", "Ib", "graf", "I"),
        ("hip-ultrasound", "graf", "4", "graf", "III/IV"),
        ("hip-ultrasound", "ddh", "yes", "femoral_head_coverage", "ddh"),
        ("perthes", "Diagnosis", "healthy", "perthes", "not_suspected"),
        ("long-leg", "CPAK", "9", "cpak", "IX"),
    ],
)
def test_read_manifest_accepts_class_aliases(read, route, column, alias, name, label):
    [labels] = read(f"file,side,{column}\nb.dcm,l,{alias}\n", route=route).values()
    assert [(key, value) for (key, _), value in labels.items()] == [(name, label)]


def test_read_manifest_averages_readers_and_drops_a_tied_class(read):
    text = "file,reader,side,sharp,ddh\nb.dcm,A,l,40,yes\nb.dcm,B,l,43,no\n"
    assert read(text) == {"b.dcm": {("sharp", "left"): 41.5}}


COCO = {
    "images": [{"id": 7, "file_name": "b.dcm"}],
    "categories": [{"id": 1, "name": "pelvis", "keypoints": ["Right Teardrop", "teardrop_left"]}],
    "annotations": [{"image_id": 7, "category_id": 1, "keypoints": [1200.5, 30, 2, 0, 0, 0]}],
}
RESULT = {
    "analysis": "pelvis-xray",
    "keypoints": [{"name": "teardrop", "side": "right", "x": 1200.5, "y": 30}],
    "angles": [{"name": "sharp", "side": "right", "value": 99, "unit": "deg"}],
} | {name: [] for name in ("contours", "flags", "distances", "scores", "warnings")}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("long.csv", 'file,Landmark,X,Y\nb.dcm,teardrop.right,"1,200.5",30\n'),
        ("wide.csv", "file;Teardrop R x;Teardrop R y\nb.dcm;1.200,5;30\n"),
        ("coco.json", json.dumps(COCO).encode("utf-8-sig")),
        ("b.dcm.json", json.dumps(RESULT)),
        ("b.dcm.json", json.dumps({"results": [{"analysis": "pelvis-tilt"}, RESULT]})),
    ],
)
def test_read_manifest_gives_same_keypoints_from_every_format(read, name, content):
    assert read(content, name) == {"b.dcm": {("teardrop", "right"): [1200.5, 30]}}


def test_read_manifest_names_the_cause_of_damaged_json(read):
    with pytest.raises(SetupError, match="line 2"):
        read('{"images":\n]', "coco.json")
    with pytest.raises(SetupError, match="annotation 1: Right Teardrop is visible, but at .nan"):
        read(json.dumps(COCO).replace("1200.5", "null"), "coco.json")
    with pytest.raises(SetupError, match="categories"):
        read('{"images": [], "annotations": []}', "coco.json")


def test_read_manifest_requires_class_numbers_in_a_mask(tmp_path):
    (tmp_path / "a.png").touch()
    Image.fromarray(np.full((9, 9), 255, np.uint8)).save(tmp_path / "a_mask.png")
    with pytest.raises(SetupError, match="holds 255"):
        read_manifest(tmp_path, "hip-ultrasound")


def test_read_manifest_names_what_it_skips_and_what_it_would_accept(tmp_path, read):
    read(CLEAN.replace("tonnis", "tonis") + "c.dcm,l,1,2,no\nd.dcm,l,1,2,no\n")
    read("file,landmark,side,x,y\nb.dcm,tear,l,1,5\n", "points.csv")
    columns, rows, keypoints = read_manifest(tmp_path, "pelvis-xray").notes
    assert "not used: tonis. The accepted names are file, " in columns and " tonnis," in columns
    assert rows.startswith("2 labelled name(s) match no image") and "line 4" in rows
    assert "not used: tear. " in keypoints and "teardrop" in keypoints


def test_read_manifest_names_yolo_and_the_formats_that_it_reads(read):
    with pytest.raises(SetupError, match="1 .txt file.* YOLO labels.* are COCO keypoints, CSV"):
        read("0 0.5 0.5 0.8 0.4 0.31 0.42 2 0.6 0.4 2\n", "b.txt")


def write_workbook(path, rows, merged):
    """Write the smallest .xlsx file that holds `rows`, with the range `merged` as one cell."""
    cells = {str: '<c t="inlineStr"><is><t>{}</t></is></c>', int: "<c><v>{}</v></c>"}
    sheet = "".join(
        f"<row>{''.join(cells.get(type(cell), cells[int]).format(cell) for cell in row)}</row>"
        for row in rows
    )
    parts = {
        "_rels/.rels": '<Relationships><Relationship Id="1" Target="xl/workbook.xml" Type='
        '"http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>'
        "</Relationships>",
        "xl/workbook.xml": '<workbook><sheets><sheet name="Hips" r:id="1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": "<Relationships>"
        '<Relationship Id="1" Type="x/worksheet" Target="worksheets/1.xml"/></Relationships>',
        "xl/worksheets/1.xml": f"<worksheet><sheetData>{sheet}</sheetData>"
        f'<mergeCells><mergeCell ref="{merged}"/></mergeCells></worksheet>',
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


def test_read_manifest_reads_a_workbook_as_researchers_publish_it(tmp_path):
    (tmp_path / "images").mkdir()
    for number in range(1, 5):
        (tmp_path / f"images/{number:03}.jpg").touch()
    header = ["File Number", "Age", "Gender", "Rt Acetabular Index in Degrees"]
    ages = ["3M", "5mo", "91D", "1y 6 months", "4M"]
    rows = [[number, age, "F" * (number == 1), 24.125] for number, age in enumerate(ages, 1)]
    write_workbook(tmp_path / "Data.xlsx", [["Our hips"], header, *rows], "C3:C7")
    records, [note] = read_manifest(tmp_path, "child-pelvis")
    assert all(record.values == {("acetabular_index", "right"): 24.125} for record in records)
    assert [record.options.pop("sex") for record in records] == ["female"] * 4
    assert [record.options for record in records] == [
        {"age_months": 3},
        {"age_months": 5},
        {"age_days": 91},
        {"age_days": 548},
    ]
    assert "1 labelled name(s) match no image" in note and "sheet Hips, line 7" in note
    (tmp_path / "Data.xlsx").write_text("not a workbook")
    with pytest.raises(SetupError, match="cannot be read as a workbook"):
        read_manifest(tmp_path, "child-pelvis")
