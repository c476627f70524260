import json

import cv2
import numpy as np
import pytest

import orthoserve
from orthoserve.analyses.pelvis_xray.roi import HEAD_CIRCLE
from orthoserve.engine import measure_marks
from orthoserve.result import Flag, Marks
from sample_images import LEGS, PELVIS, ULTRASOUND, create_dataset, load_pixels, to_bytes

ROUTE = "pelvis-xray"


@pytest.fixture(scope="module")
def baseline(engine):
    return engine.analyse(ROUTE, PELVIS, overlay="none")


def find_keypoint(result, name, side="right"):
    return next(k for k in result.keypoints if (k.name, k.side) == (name, side))


def move_keypoint(result, name, dx=0, dy=0, side="right"):
    keypoint = find_keypoint(result, name, side)
    return {"name": name, "side": side, "x": keypoint.x + dx, "y": keypoint.y + dy}


def report_marks(engine, *keypoints, source=PELVIS, route=ROUTE, **marks):
    return engine.report(route, source, {"keypoints": keypoints, **marks}, overlay="none")


def test_report_changes_only_values_that_depend_on_the_correction(engine, baseline):
    result = report_marks(
        engine, move_keypoint(baseline, "sourcil_medial", dy=12), reader="R. Reader"
    )
    tonnis = result.get("tonnis", "right")
    assert tonnis.value > baseline.get("tonnis", "right").value + 5
    assert (tonnis.corrected, tonnis.interval, result.reader) == (True, None, "R. Reader")
    touched = {("tonnis", "right"), ("ddh", "right")}
    assert [m for m in result.measurements if (m.name, m.side) not in touched] == [
        m for m in baseline.measurements if (m.name, m.side) not in touched
    ]
    left = [warning for warning in baseline.warnings if warning.side == "left"]
    assert [warning for warning in result.warnings if warning.side == "left"] == left
    assert [k.name for k in result.keypoints if k.source != "model"] == ["sourcil_medial"]


def test_report_attributes_a_moved_keypoint_to_the_reader(engine, baseline):
    edited = baseline.model_copy(deep=True)
    find_keypoint(edited, "teardrop").y += 6
    result = orthoserve.report(ROUTE, PELVIS, edited, overlay="none")
    assert find_keypoint(result, "teardrop").source == "reader"
    assert result.get("sharp", "left").corrected


def test_report_moves_the_head_circle_and_centre_together(engine, baseline):
    result = report_marks(engine, *(move_keypoint(baseline, name, dx=-10) for name in HEAD_CIRCLE))
    centre = find_keypoint(baseline, "femoral_head_centre")
    assert find_keypoint(result, "femoral_head_centre").x == pytest.approx(centre.x - 10, abs=1.5)
    assert result.get("centre_edge", "right").value < baseline.get("centre_edge", "right").value - 5

    result = report_marks(engine, move_keypoint(baseline, "femoral_head_centre", dx=-10))
    assert find_keypoint(result, HEAD_CIRCLE[0]).x == pytest.approx(
        find_keypoint(baseline, HEAD_CIRCLE[0]).x - 10, abs=1.5
    )


def test_report_moves_a_readers_keypoint_only_for_last_moved(engine, baseline):
    placed = [
        move_keypoint(baseline, "femoral_head_centre", 8),
        *(move_keypoint(baseline, n) for n in HEAD_CIRCLE),
    ]
    assert find_keypoint(report_marks(engine, *placed), HEAD_CIRCLE[0]).x == placed[1]["x"]
    last = {"name": "femoral_head_centre", "side": "right"}
    assert (
        find_keypoint(report_marks(engine, *placed, last_moved=last), HEAD_CIRCLE[0]).x
        > placed[1]["x"] + 6
    )


def test_report_places_but_never_confirms_a_withheld_keypoint(engine, baseline):
    saved, keypoint = baseline.model_copy(deep=True), find_keypoint(baseline, "sourcil_medial")
    saved.keypoints.remove(keypoint)
    saved.predicted.keypoints.remove(keypoint)
    saved.predicted.withheld.append(keypoint)
    saved.predicted.flags.append(Flag(name="sourcil_medial_hidden", side="right"))

    def report_tonnis(source):
        marks = saved.model_dump() | {"confirm": True}
        marks["keypoints"].append(keypoint.model_dump() | {"source": source})
        result = engine.report(ROUTE, PELVIS, marks, overlay="none")
        assert "model" not in {keypoint.source for keypoint in result.keypoints}
        return result.get("tonnis", "right"), len(result.withheld)

    confirmed, withheld = report_tonnis("confirmed")
    assert (confirmed.reason, withheld) == ("sourcil_medial_hidden", len(baseline.withheld) + 1)
    placed, withheld = report_tonnis("reader")
    assert (placed.value, withheld) == (
        baseline.get("tonnis", "right").value,
        len(baseline.withheld),
    )


def test_report_gives_ldta_from_a_readers_plafond(engine):
    baseline = engine.analyse("long-leg", LEGS, overlay="none")
    ends = [move_keypoint(baseline, name) for name in ("plafond_lateral", "plafond_medial")]
    x, y, pixels = round(ends[0]["x"]), round(ends[0]["y"]), load_pixels(LEGS)
    ankle = np.s_[y - 70 : y + 70, max(x - 60, 0) : x + 90]
    pixels[ankle] = cv2.GaussianBlur(pixels[ankle], (0, 0), 14)
    blurred = {"source": to_bytes(create_dataset(pixels, LEGS)), "route": "long-leg"}

    assert report_marks(engine, **blurred).get("ldta", "right").value is None
    ldta = report_marks(engine, *ends, **blurred).get("ldta", "right")
    assert ldta.value == pytest.approx(baseline.get("ldta", "right").value, abs=1)


def test_report_infers_missing_sources(engine, baseline):
    saved = json.loads(baseline.model_dump_json()) | {"corrected": True}
    saved["model"]["sha256"], saved["image"]["sha256"] = "an earlier model", None
    del saved["predicted"], saved["models"], saved["options"]
    for keypoint in saved["keypoints"]:
        del keypoint["source"]
        keypoint["x"] += 1
    saved["keypoints"][0]["confidence"] = None
    result = engine.report(ROUTE, PELVIS, saved, overlay="none")
    assert [k.source for k in result.keypoints[:3]] == ["reader", "confirmed", "confirmed"]
    assert [k.x for k in result.keypoints] == pytest.approx([k["x"] for k in saved["keypoints"]])


def test_report_keeps_saved_scale_age_and_sides(engine):
    options = {"pixel_spacing_mm": 0.55, "age_months": 400, "swap_sides": True}
    first = engine.analyse(ROUTE, PELVIS, overlay="none", **options)
    second = engine.report(ROUTE, PELVIS, first, overlay="none")
    assert (second.image, second.measurements) == (first.image, first.measurements)
    assert find_keypoint(first, "teardrop", "right").x > find_keypoint(first, "teardrop", "left").x


@pytest.mark.parametrize(
    ("marks", "code"),
    [
        ({"film_sha256": "0" * 64}, "wrong_film"),
        ({"keypoints": [{"name": "teardrop", "side": "left", "x": -9, "y": 5}]}, "off_the_film"),
        ({"keypoints": [{"name": "navel", "side": "left", "x": 5, "y": 5}]}, "unknown_keypoint"),
        ({"keypionts": []}, "invalid_request"),
        ({"reader": "two\nlines"}, "invalid_request"),
    ],
)
def test_report_refuses_invalid_marks(client, marks, code):
    response = client.post(
        f"/v1/{ROUTE}/report",
        files={"file": PELVIS.read_bytes()},
        data={"marks": json.dumps(marks)},
    )
    assert (response.status_code, response.json()["code"]) == (400, code)


def test_report_refuses_a_result_of_another_image(engine, baseline):
    with pytest.raises(orthoserve.Refusal, match="another image"):
        engine.report(ROUTE, create_dataset(PatientID="another"), baseline)


def test_measure_withholds_values_from_implausible_keypoints(engine, baseline):
    swapped = baseline.model_copy(deep=True)
    medial, lateral = (
        find_keypoint(swapped, "sourcil_medial"),
        find_keypoint(swapped, "sourcil_lateral"),
    )
    medial.name, lateral.name = lateral.name, medial.name
    findings = measure_marks(ROUTE, Marks(keypoints=swapped.keypoints))
    for name in ("centre_edge", "tonnis", "sharp", "ddh", "extrusion_index"):
        assert findings.get(name, "right").reason == "implausible_landmarks"

    result = engine.analyse("hip-ultrasound", ULTRASOUND, overlay="none")
    side = result.keypoints[0].side
    find_keypoint(result, "ilium_lower_limb", side).x = find_keypoint(
        result, "baseline_cranial", side
    ).x
    findings = measure_marks("hip-ultrasound", Marks(keypoints=result.keypoints))
    assert findings.get("alpha", side).reason == "implausible_landmarks"
    assert findings.get("graf", side).label is None


def test_measure_ignores_an_age_of_zero_like_the_route(client):
    dates = {"PatientBirthDate": "20260101", "StudyDate": "20260101", "PatientAge": None}
    body = to_bytes(create_dataset(path=ULTRASOUND, **dates))
    first = client.post("/v1/hip-ultrasound?overlay=none", content=body).json()
    second = client.post("/v1/hip-ultrasound/measure", json=first).json()
    for result in (first, second):
        graf = next(score for score in result["scores"] if score["name"] == "graf")
        assert graf["label"].endswith("IIa/IIb")


def test_measure_refuses_a_misnamed_spacing(client, baseline):
    marks = {"keypoints": [keypoint.model_dump() for keypoint in baseline.keypoints]}
    url = f"/v1/{ROUTE}/measure"
    assert client.post(url, json=marks | {"pixel_spacing_mm": 0.5}).status_code == 400
    assert client.post(f"{url}?pixel_spacing_mm=0.5", json=marks).status_code == 400
