"""The page, in a browser. No test rests on a network's exact values."""

import json
import re
from io import BytesIO

import cv2
import numpy as np
import pydicom
import pytest
from PIL import Image
from playwright.sync_api import expect
from station import (
    CENTRE_EDGE,
    MEASURE,
    REPORT,
    SOURCIL,
    TABLET,
    chromium_only,
    create_upload,
    find_keypoint,
)

from batches import create_refused_image
from orthoserve.samples import SAMPLES
from sample_images import CHILD, LEGS, PELVIS, ULTRASOUND, create_dataset, load_pixels, load_truth

CENTRE = "point-femoral_head_centre-right"
OTHER_SOURCIL = "point-sourcil_lateral-left"
STALE = re.compile("stale")


def create_loop(*frames, **tags):
    return create_dataset(np.stack(frames), ULTRASOUND, NumberOfFrames=len(frames), **tags)


def draw_caption(text):
    pixels = load_pixels(ULTRASOUND)
    pixels[:70] = 0
    return cv2.putText(pixels, text, (20, 45), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (255,) * 3, 2)


def measure_display_width(station):
    """Return the distance between the two sourcils on the screen."""
    return abs(station.get_position(SOURCIL) - station.get_position(OTHER_SOURCIL))


class TestImageView:
    def test_layout_shows_header_sides_and_main_actions(self, station):
        name = "<img src=x onerror=alert(1)>.dcm"
        header = {"PatientBirthDate": "19800302", "StudyDate": "20240302", "PatientSex": "F"}
        station.open_image(
            create_dataset(PatientName="<b>Doe</b>^Jane", PatientID="P-7", **header), name
        )
        expect(station["patient"]).to_have_text("<b>Doe</b>, Jane P-7 F, 44 years")
        expect(station["study"]).to_have_text(f"2024-03-02 {name}")
        actions = ["confirm", "undo", "save-json", "save-picture", "show-text", "save-dicom"]
        for action in [*actions, "age", "swap", "draw-length", "brightness", CENTRE_EDGE]:
            expect(station[action]).to_be_in_viewport(ratio=0.99)
        expect(station["send"]).to_be_hidden()

        for _ in range(8):
            station.page.keyboard.press("+")
        assert [station[f"side-at-{edge}"].inner_text() for edge in ("left", "right")] == ["R", "L"]
        expect(station["side-at-left"]).to_be_in_viewport()

    def test_camera_zooms_and_pans_by_mouse_and_keyboard(self, station):
        station.open_image(PELVIS)
        fitted, start = measure_display_width(station), station.get_position(SOURCIL)
        station.drag_mouse(400 + 200j, 430 + 220j)
        assert station.get_position(SOURCIL) - start == pytest.approx(30 + 20j, abs=0.1)
        station.page.keyboard.press("ArrowLeft")
        assert (station.get_position(SOURCIL) - start).real > 40

        station.page.mouse.wheel(0, -300)
        station.wait_until(lambda: measure_display_width(station) > 1.3 * fitted)
        station["full-size"].click()
        result = station.download_result()
        right, left = (find_keypoint(result, "sourcil_lateral", side) for side in ("right", "left"))
        stored = complex(right["x"] - left["x"], right["y"] - left["y"])
        assert measure_display_width(station) == pytest.approx(abs(stored), abs=0.1)
        station[SOURCIL].press("+")
        stage = station["stage"].bounding_box()
        stage_centre = complex(stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2)
        assert station.get_position(SOURCIL) == pytest.approx(stage_centre, abs=1)
        station.page.keyboard.press("0")
        assert station.get_position(SOURCIL) == pytest.approx(start, abs=0.1)
        assert not station.has_corrections()

    def test_window_acts_on_stored_values_of_a_refused_image(self, station):
        # Two bands that one step of an 8-bit image would not tell apart, between the extremes.
        bands = np.array([0, 2040, 2052, 4095], np.uint16).repeat(64)[None].repeat(200, axis=0)
        station.choose_files(create_upload(create_dataset(bands, BitsStored=12, HighBit=11)))
        expect(station["message"]).not_to_have_class("news")
        expect(station["fit"]).to_be_enabled()
        expect(station["result"]).to_be_hidden()

        def read_middle_bands():
            row = station.read_pixel_row()
            return np.array([row[len(row) * 3 // 8], row[len(row) * 5 // 8]])

        assert np.ptp(read_middle_bands()) <= 1
        station["contrast"].press("End")
        darker, brighter = read_middle_bands()
        assert brighter - darker >= 8
        station["invert"].click()
        assert np.diff(read_middle_bands()) <= -8
        station["reset-window"].click()
        default = read_middle_bands()
        station.drag_mouse(400 + 300j, 400 + 200j, button="right")
        assert (read_middle_bands() > default + 20).all()

    @chromium_only
    def test_camera_shows_a_rotated_image_upright(self, station):
        station.open_image(create_dataset(np.rot90(load_pixels()), PatientOrientation=None))
        right, left = station.get_position(SOURCIL), station.get_position(OTHER_SOURCIL)
        assert abs((left - right).imag) < 0.2 * (left - right).real
        assert station.get_position("point-iliac_crest-right").imag < right.imag

    def test_dropped_file_that_is_no_image_shows_the_refusal(self, station):
        dropped = station.page.evaluate_handle(
            "() => { const t = new DataTransfer(); t.items.add(new File(['hi'], 'a')); return t; }"
        )
        station["stage"].dispatch_event("drop", {"dataTransfer": dropped})
        expect(station["message-text"]).to_contain_text("not DICOM")
        expect(station["retry"]).to_be_hidden()

    @chromium_only
    def test_api_docs_need_no_internet(self, new_station, service):
        page = new_station().page
        page.goto(f"{service.url}/docs")
        expect(page.get_by_text("/v1/long-leg/measure")).to_be_visible()


class TestOptions:
    def test_age_and_side_apply_and_keep_a_correction(self, station):
        station.open_image(create_dataset(path=ULTRASOUND, PatientAge=None, PatientBirthDate=None))
        station.correct_handle("point-labrum-left", 12)
        beta = station.read_number("beta-left")
        station["age-unit"].select_option("months")
        station.submit_text("age", "six")
        expect(station["message"]).to_contain_text("must be a number")
        # The age is submitted by leaving its field, and the side follows before that is measured.
        station["age"].fill("2,5")
        station["side"].focus()
        station["side"].select_option("right")
        station["sex"].select_option("male")
        expect(station["point-labrum-right"]).to_have_class("reader")
        station.wait_for_values()
        assert station.read_number("beta-right") == beta
        image = station.download_result()["image"]
        assert (image["age"]["days"], image["side_source"]) == ([76, 76], "caller")
        assert image["sex"] == "male"
        assert [station[name].input_value() for name in ("age", "age-unit")] == ["76", "days"]
        expect(station["message"]).to_be_hidden()

    @chromium_only
    def test_swap_keeps_a_correction_and_reaches_every_tab(self, station):
        station.open_image(create_dataset(PatientOrientation=None))
        expect(station["side-at-left"]).to_have_text("R assumed")
        station.correct_handle(SOURCIL, -15)
        station.select_tab("Pelvic positioning")
        rotation = station.read_number("rotation-null")
        station.select_tab("AP pelvis")
        corrected, position = station.read_number(CENTRE_EDGE), station.get_position(SOURCIL)
        station["swap"].click()
        expect(station["side-at-left"]).to_have_text("L")
        station.wait_for_values()
        assert station.read_number("centre_edge-left") == pytest.approx(corrected, abs=0.2)
        assert station.get_position(OTHER_SOURCIL) == pytest.approx(position, abs=1)
        station.select_tab("Pelvic positioning")
        assert station.read_number("rotation-null") == -rotation
        expect(station["notes"]).to_contain_text("exchanged")

    def test_scale_is_typed_or_drawn(self, station):
        no_scale = dict.fromkeys(("PixelSpacing", "ImagerPixelSpacing"))
        station.open_image(create_dataset(**no_scale))
        diameter = "femoral_head_diameter-right"
        expect(station[diameter]).to_contain_text("no scale")
        station.submit_text("scale", "0,5")
        expect(station[diameter]).to_contain_text("mm")
        at_half = station.read_number(diameter)

        station["full-size"].click()
        station["draw-length"].click()
        station.drag_mouse(300 + 200j, 500 + 200j)
        station["ruler-1"].press("Shift+ArrowLeft")
        station.submit_text("length", "114")
        expect(station["scale"]).to_have_value("0.6")
        assert station.read_number(diameter) == pytest.approx(at_half * 1.2, abs=0.2)

        station.submit_text("scale", "0.61,0.6")
        assert station.download_result()["image"]["spacing_mm"] == [0.61, 0.6]
        station["undo"].click()
        station.submit_text("scale", "500")
        expect(station["message"]).to_contain_text("Nothing was changed")
        expect(station["scale"]).to_have_value("0.6")

    @chromium_only
    def test_distorted_image_is_measured_with_square_pixels(self, station):
        refusal = {"code": "distorted", "detail": "The image looks stretched."}
        station.page.route("**/v1/auto?*", lambda r: r.fulfill(status=422, json=refusal), times=1)
        pixels = cv2.normalize(load_pixels(), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
        station.choose_files(create_upload(cv2.imencode(".webp", pixels)[1].tobytes(), "a.webp"))
        station["square-pixels"].click()
        station.wait_for_values()
        station.submit_text("ball", "25,4")
        result = station.download_result()
        assert result["options"] == {"pixel_aspect": 1, "ball_diameter_mm": 25.4}
        assert result["image"]["spacing_mm"] is None

    @chromium_only
    def test_each_hip_of_a_loop_has_its_own_frame(self, station):
        frames = [draw_caption(caption) for caption in ["RIGHT HIP"] * 2 + ["LEFT HIP"] * 2]
        station.open_image(create_loop(*frames, Laterality=None, ImageLaterality=None))
        station.select_tab("right")
        station.correct_handle("point-labrum-right", 12)
        right_hip, right_frame = station.read_column("right"), station["frame"].input_value()
        station.select_tab("left")
        other_frame = 5 - int(station["frame"].input_value())
        station["frame"].fill(str(other_frame))
        station["use-frame"].click()
        assert station.download_result()["image"]["frame"] == other_frame
        station.submit_text("age", "0.25")
        assert station.download_result()["image"]["frame"] == other_frame
        station.select_tab("right")
        expect(station["frame"]).to_have_value(right_frame)
        assert station.has_corrections() and station.read_column("right")[:2] == right_hip[:2]

    def test_arrow_keys_open_no_sample_and_a_route_lasts_for_one_image(self, station):
        urls = []
        station.page.on("request", lambda request: urls.append(request.url))
        station["route"].select_option("hip-ultrasound")
        station.open_image(ULTRASOUND)
        station.open_image(PELVIS)
        expect(station["route"]).to_have_value("auto")
        expect(station["notes"]).not_to_contain_text("gave no result")
        for key in ("ArrowDown", "ArrowDown", "Enter"):
            station["sample"].press(key)
        station.wait_for_image(station["sample"].locator("option").nth(2).text_content())
        assert sum("/samples/" in url for url in urls) == 1

    @chromium_only
    def test_loop_is_browsed_and_measured_on_another_frame(self, station):
        still = load_pixels(ULTRASOUND)
        station.open_image(create_loop(np.zeros_like(still), still, np.roll(still, 30, axis=1)))
        chosen = int(station["frame"].input_value())
        station.correct_handle("point-labrum-left", 12)
        shown = station.read_pixel_row()

        station["frame"].press("ArrowRight" if chosen == 1 else "ArrowLeft")
        expect(station["standing"]).to_have_text(f"Of frame {chosen}")
        expect(station["point-labrum-left"]).to_have_count(0)
        expect(station["save-json"]).to_be_disabled()
        assert station.read_pixel_row() != shown
        station["use-frame"].click()
        expect(station["question"]).to_contain_text("do not fit")
        station["yes"].click()
        assert station.download_result()["image"]["frame"] == 3 - chosen
        assert not station.has_corrections()
        station["best-frame"].click()
        expect(station["frame"]).to_have_value(str(chosen))


class TestCorrections:
    def test_drag_updates_values_of_its_hip_only(self, station):
        station.open_image(PELVIS)
        measured, other_hip = station.read_number(CENTRE_EDGE), station.read_column("left")
        other_notes = station.page.locator("#notes li", has_text="Left").all_inner_texts()
        station.drag_handle(SOURCIL, -20, release=False)
        station.wait_until(lambda: station.read_number(CENTRE_EDGE) > measured + 10)
        expect(station[CENTRE_EDGE]).not_to_have_class(STALE)
        live = station.read_number(CENTRE_EDGE)
        station.page.mouse.up()
        station.wait_for_values()
        assert station.read_number(CENTRE_EDGE) == live
        expect(station[CENTRE_EDGE]).to_contain_text("†")
        assert station.read_column("left") == other_hip and " to " in other_hip[0]
        assert station.page.locator("#notes li", has_text="Left").all_inner_texts() == other_notes

    @chromium_only
    def test_head_moves_as_a_group_and_each_step_is_undone(self, station):
        station.open_image(PELVIS)
        circle = [f"point-femoral_head_{part}-right" for part in ("medial", "superior", "lateral")]
        steps = [(station.read_number(CENTRE_EDGE), station.get_position(CENTRE))]
        for point in circle:
            station.correct_handle(point, 8)
            steps.append((station.read_number(CENTRE_EDGE), station.get_position(CENTRE)))
        assert steps[-1][1] - steps[0][1] == pytest.approx(8, abs=3)
        assert steps[-1][0] > steps[0][0] + 3

        rim = station.get_position(circle[0])
        station.correct_handle(CENTRE, 10j)
        assert station.get_position(circle[0]) - rim == pytest.approx(10j, abs=0.5)
        for step in reversed(steps):
            station.page.keyboard.press("Control+z")
            assert (station.read_number(CENTRE_EDGE), station.get_position(CENTRE)) == step
        assert not station.has_corrections()
        station["redo"].click()
        assert station.read_number(CENTRE_EDGE) == steps[1][0]

    def test_click_right_drag_and_drag_off_the_image_correct_nothing(self, station):
        station.open_image(PELVIS)
        before, position = station.read_column("right"), station.get_position(SOURCIL)
        station.drag_handle(SOURCIL, 1 + 1j)
        expect(station[SOURCIL]).to_be_focused()
        station.drag_handle(SOURCIL, 30, button="right")
        station.drag_mouse(position, complex(5, position.imag))
        station.drag_handle(SOURCIL, 30, release=False)
        station.page.keyboard.press("Escape")
        station.page.mouse.up()
        assert not station.has_corrections()
        assert (station.read_column("right"), station.get_position(SOURCIL)) == (before, position)

    @chromium_only
    def test_blurred_ankle_is_measured_once_both_keypoints_are_placed(self, station):
        pixels = load_pixels(LEGS)
        plafond = [k for k in load_truth(LEGS).keypoints if k.name.startswith("plafond")]
        ends = {k.name: complex(k.x, k.y) for k in plafond if k.side == "right"}
        middle = sum(ends.values()) / 2
        x, y = round(middle.real), round(middle.imag)
        ankle = np.s_[y - 70 : y + 70, max(x - 70, 0) : x + 70]
        pixels[ankle] = cv2.GaussianBlur(pixels[ankle], (0, 0), 30)
        station.open_image(create_dataset(pixels, LEGS))
        model = station.download_result()
        pair = ("femoral_head_centre", "femoral_notch")
        shown = [station.get_position(f"point-{name}-left") for name in pair]
        stored = [
            complex(k["x"], k["y"]) for k in (find_keypoint(model, name, "left") for name in pair)
        ]

        for name, end in ends.items():
            target = shown[0] + (end - stored[0]) * (shown[1] - shown[0]) / (stored[1] - stored[0])
            station.set_keypoint(name, "right", target)
        assert 75 < station.read_number("ldta-right") < 105

    def test_missing_keypoint_is_placed_by_mouse_or_keyboard(self, station, service):
        response = service.post(
            "/v1/auto?drawing=true&overlay_size=256", PELVIS.read_bytes()
        ).json()
        result = response["results"][0]
        withheld, absent = (
            find_keypoint(result, "sourcil_lateral", side) for side in ("right", "left")
        )
        result["keypoints"] = [k for k in result["keypoints"] if k not in (withheld, absent)]
        result["withheld"] = [withheld]
        result["predicted"] |= {"keypoints": result["keypoints"], "withheld": [withheld]}
        station.page.route("**/v1/auto?*", lambda route: route.fulfill(json=response))
        station.open_image(PELVIS)
        expect(station[SOURCIL]).to_have_class("withheld")

        expect(station["missing-count"]).to_have_text("1 withheld")
        station["place-other"].press("Enter")
        for key in ("ArrowLeft", "ArrowLeft", "Enter"):
            station.page.keyboard.press(key)
        expect(station[SOURCIL]).to_be_focused()
        placed = find_keypoint(station.download_result(), "sourcil_lateral", "right")
        assert placed["source"] == "reader" and 3 < withheld["x"] - placed["x"] < 12
        expect(station["missing-count"]).to_have_text("Missing")

        station["undo"].click()
        station["fit"].click()
        station["other-point"].select_option("left sourcil lateral")
        station["place-other"].click()
        station.page.mouse.click(630, 340)
        expect(station[OTHER_SOURCIL]).to_have_class("reader")
        assert station.get_position(OTHER_SOURCIL) == pytest.approx(630 + 340j, abs=0.1)

    def test_nudge_keeps_the_score_and_a_contour_is_reshaped(self, station):
        station["route"].select_option("perthes")
        station.open_image(CHILD)
        model = station.download_result()
        scores = [station.read_number(f"perthes-{side}") for side in ("right", "left")]
        station["point-physis_medial-right"].press("ArrowUp")
        expect(station["standing"]).to_have_text("corrected")
        nudged = station.download_result()
        physis = find_keypoint(nudged, "physis_medial", "right")
        [before, after] = [
            next(c["points"] for c in result["contours"] if c["side"] == "right")
            for result in (model, nudged)
        ]
        assert [physis["x"], physis["y"]] in after and [physis["x"], physis["y"]] not in before
        assert [station.read_number(f"perthes-{side}") for side in ("right", "left")] == scores

        contour, index = "outline-proximal_femur-right", "epiphyseal_index-right"
        flat = station.read_number(index)
        for _ in range(4):
            station[contour].press("PageUp")
        station.correct_handle(contour, -12j)
        pulled = station.read_number(index)
        station[contour].press("Shift+ArrowUp")
        station.wait_for_values()
        assert flat < pulled < station.read_number(index)
        assert find_keypoint(station.download_result(), "physis_medial", "right") == physis

    @chromium_only
    def test_tabs_share_keypoints_and_open_their_saved_results_together(self, station):
        rim, migration = "point-acetabulum_lateral-right", "migration_percentage-right"
        station.open_image(CHILD)
        model_value = station.read_number(migration)
        station.correct_handle(rim, 15)
        corrected_value, position = station.read_number(migration), station.get_position(rim)
        assert corrected_value > model_value + 5
        first_file = station.download_file("save-json")
        station.select_tab("Child's hip")
        expect(station[rim]).to_have_class("reader")
        assert station.get_position(rim) == pytest.approx(position, abs=0.01)
        assert station.read_number(migration) == pytest.approx(corrected_value, abs=3)
        station["confirm"].click()
        expect(station["standing"]).to_have_text("corrected, confirmed")
        second_file = station.download_file("save-json")
        assert [name for name, _ in (first_file, second_file)] == [
            f"{CHILD.name}.{route}.corrected.json" for route in ("child-pelvis", "perthes")
        ]

        station["revert"].click()
        assert not station.has_corrections()
        for (name, content), status in zip(
            (second_file, first_file), ("corrected, confirmed", "corrected"), strict=True
        ):
            station.choose_files(create_upload(content, name))
            expect(station["standing"]).to_have_text(status)
        assert station.read_number(migration) == corrected_value
        station.select_tab("Child's hip")
        expect(station["standing"]).to_have_text("corrected, confirmed")

        station.submit_text("age", "0.5")
        station["yes"].click()
        expect(station["tabs"]).not_to_contain_text("Child's hip")
        station["undo"].click()
        expect(station["standing"]).to_have_text("corrected, confirmed")

    @chromium_only
    def test_keypoints_of_any_route_are_set_with_no_page_code(self, station):
        station.open_image(SAMPLES / "pelvis-xray.replaced-hip.dcm")
        for name, side, position in (
            ("cup_rim_lateral", "right", 200 + 330j),
            ("cup_rim_medial", "right", 260 + 390j),
        ):
            station.set_keypoint(name, side, position)
        assert station.read_number("cup_inclination-right") == pytest.approx(45, abs=8)
        station["revert"].click()
        station.select_tab("Pelvic positioning")
        for side, direction, width in (("right", -1, 60), ("left", 1, 40)):
            medial = 420 + direction * 30 + 470j
            station.set_keypoint("obturator_medial", side, medial)
            station.set_keypoint("obturator_lateral", side, medial + direction * width)
        assert station.read_number("obturator_ratio-null") == pytest.approx(1.5, abs=0.02)

    @chromium_only
    def test_refused_image_is_annotated_manually(self, station):
        station.choose_files(create_upload(create_refused_image()))
        station["manual-route"].select_option("pelvis-xray")
        station.submit_text("age", "40")
        station["annotate"].click()
        for name, side, position in (
            ("sourcil_lateral", "right", 250 + 300j),
            ("femoral_head_centre", "right", 270 + 340j),
            ("teardrop", "right", 330 + 380j),
            ("teardrop", "left", 520 + 380j),
        ):
            station.set_keypoint(name, side, position)
        assert station.read_number(CENTRE_EDGE) == pytest.approx(26.6, abs=0.3)
        expect(station["prompt"]).to_contain_text("Click or tap the left")
        result = station.download_result()
        assert "annotated_manually" in [warning["code"] for warning in result["warnings"]]
        assert result["options"] == {"age_months": 480} and len(result["keypoints"]) == 4
        station["swap"].click()
        expect(station["centre_edge-left"]).to_contain_text("26.")

    @chromium_only
    def test_panes_of_a_split_screen_are_corrected_separately(self, station):
        screen = np.hstack([load_pixels(ULTRASOUND)] * 2)
        station.open_image(cv2.imencode(".png", screen)[1].tobytes(), "split.png")
        first_half = station.read_column("null")
        expect(station["save-dicom"]).to_be_disabled()
        station.select_tab("pane 2")
        station.correct_handle("point-labrum-null", 12)
        name, saved = station.download_file("save-json")
        assert name == "split.png.hip-ultrasound.pane-2.corrected.json"
        assert find_keypoint(json.loads(saved), "labrum", None)["x"] > screen.shape[1] / 2
        station.select_tab("pane 1")
        assert station.read_column("null") == first_half and not station.has_corrections()

    @chromium_only
    def test_axis_deviation_and_its_interval_have_one_sign(self, station):
        station.open_image(LEGS)
        for side in ("right", "left"):
            cell = station[f"mechanical_axis_deviation-{side}"].inner_text()
            value, low, high = map(float, re.findall(r"-?\d+\.\d", cell))
            assert low <= value <= high


@chromium_only
class TestTouch:
    """Playwright can put two fingers down in Chromium only."""

    @pytest.fixture
    def tablet(self, new_station, service):
        station = new_station(TABLET, has_touch=True)
        station.page.goto(service.url)
        session = station.page.context.new_cdp_session(station.page)

        def touch(kind, *fingers):
            points = [{"id": i, "x": at.real, "y": at.imag} for i, at in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

        return station.open_image(PELVIS), touch

    def test_pinch_zooms_and_pans_even_from_a_keypoint(self, tablet):
        station, touch = tablet
        fitted, values, point = (
            measure_display_width(station),
            station.read_column("right"),
            station.get_position(SOURCIL),
        )
        touch("touchStart", point)
        touch("touchMove", point - 20)
        touch("touchStart", point - 20, point + 80)
        touch("touchMove", point - 70, point + 130)
        station.wait_until(
            lambda: measure_display_width(station) == pytest.approx(2 * fitted, rel=0.02)
        )
        zoomed = station.get_position(SOURCIL)
        touch("touchMove", point - 70 - 60j, point + 130 - 60j)
        touch("touchEnd")
        station.wait_until(
            lambda: station.get_position(SOURCIL) == pytest.approx(zoomed - 60j, abs=2)
        )
        assert not station.has_corrections() and station.read_column("right") == values

    def test_touch_drags_the_nearest_keypoint(self, tablet):
        station, touch = tablet
        point = station.get_position(SOURCIL)
        touch("touchStart", point - 12)
        touch("touchMove", point - 37)
        touch("touchEnd")
        expect(station["standing"]).to_have_text("corrected")
        assert station.get_position(SOURCIL) == pytest.approx(point - 25, abs=1)
        for action in ("undo", "confirm", "save-dicom"):
            expect(station[action]).to_be_in_viewport(ratio=0.99)


@chromium_only
def test_portrait_tablet_shows_the_table_beside_many_withheld_keypoints(new_station, service):
    response = service.post("/v1/auto?drawing=true&overlay_size=256", PELVIS.read_bytes()).json()
    result = response["results"][0]
    result["withheld"], result["keypoints"] = result["keypoints"][:12], result["keypoints"][12:]
    station = new_station(TABLET, has_touch=True)
    station.page.goto(service.url)
    station.page.route("**/v1/auto?*", lambda route: route.fulfill(json=response))
    station.open_image(PELVIS)
    expect(station["missing-count"]).to_have_text("12 withheld")
    for element_id in ("place-other", CENTRE_EDGE, "confirm"):
        expect(station[element_id]).to_be_in_viewport(ratio=0.99)


class TestUnsavedAndStaleState:
    @chromium_only
    def test_corrections_outlast_tabs_and_routes_and_leaving_asks(self, station):
        station.open_image(PELVIS)
        station.correct_handle(SOURCIL, -20)
        corrected = station.read_column("right")
        for tab in ("Pelvic positioning", "AP pelvis", "AP pelvis"):
            station.select_tab(tab)
        assert station.read_column("right") == corrected
        station["route"].select_option("pelvis-xray")
        expect(station["tabs"]).to_be_hidden()
        station.wait_for_values()
        assert station.read_column("right") == corrected

        station["route"].select_option("pelvis-tilt")
        station["no"].click()
        expect(station["route"]).to_have_value("pelvis-xray")
        station.choose_files(create_upload(ULTRASOUND))
        station["no"].click()
        assert station.read_column("right") == corrected

        asks_before_leaving = (
            "() => !dispatchEvent(new Event('beforeunload', { cancelable: true }))"
        )
        assert station.page.evaluate(asks_before_leaving)
        station.download_file("save-json")
        assert not station.page.evaluate(asks_before_leaving)

    @chromium_only
    def test_saved_result_opens_on_its_own_image_only(self, station):
        station.open_image(PELVIS)
        station.submit_text("scale", "0.55")
        station.wait_for_values()
        station.correct_handle(SOURCIL, -20)
        station["confirm"].click()
        expect(station["standing"]).to_have_text("corrected, confirmed")
        table = station["values"].inner_text()
        name, saved = station.download_file("save-json")

        station.page.reload()
        station.choose_files(create_upload(saved, name), create_upload(PELVIS))
        expect(station["standing"]).to_have_text("corrected, confirmed")
        expect(station["scale"]).to_have_value("0.55")
        assert station["values"].inner_text() == table

        station.open_image(create_dataset(PatientID="another"))
        station.choose_files(create_upload(saved, name))
        expect(station["message"]).to_contain_text("another image")
        assert not station.has_corrections()
        station.choose_files(create_upload(b"[1, 2", "notes.json"))
        expect(station["message"]).to_contain_text("notes.json is not a result")

    @chromium_only
    def test_slow_or_failed_response_leaves_no_old_value_current(self, station):
        station.open_image(PELVIS)
        measured = station.read_number(CENTRE_EDGE)
        with station.delay_requests(MEASURE), station.delay_requests(REPORT):
            station.drag_handle(SOURCIL, -10)
            expect(station[CENTRE_EDGE]).to_have_class(STALE)
            expect(station["save-json"]).to_be_disabled()
            station.drag_handle(SOURCIL, -10)
        station.wait_for_values()
        assert (
            station.read_number(CENTRE_EDGE)
            == station.download_result()["angles"][0]["value"]
            > measured + 10
        )

        station.drag_handle(SOURCIL, -6, release=False)
        expect(station[CENTRE_EDGE]).not_to_have_class(STALE)
        with station.delay_requests(MEASURE):
            station.page.mouse.move(100, 300)
            expect(station[CENTRE_EDGE]).to_have_class(STALE)
        station.page.keyboard.press("Escape")
        station.page.mouse.up()

        with station.fail_requests(MEASURE), station.fail_requests(REPORT):
            station.drag_handle(SOURCIL, -10)
            expect(station["message"]).to_contain_text("cannot be reached")
            expect(station[CENTRE_EDGE]).to_have_text("–")
            expect(station["save-dicom"]).to_be_disabled()
        station["retry"].click()
        station.wait_for_values()
        assert station.read_number(CENTRE_EDGE) > measured + 20
        expect(station["message"]).to_be_hidden()

    @chromium_only
    def test_page_recovers_from_a_failed_start_and_ignores_a_late_sample(
        self, new_station, service
    ):
        station = new_station()
        with station.fail_requests("**/v1/models"):
            station.page.goto(service.url)
            expect(station["message"]).to_contain_text("cannot be reached")
        expect(station["message"]).to_be_hidden()
        late = station.page.expect_event("requestfinished", lambda r: "/samples/" in r.url)
        with late, station.delay_requests("**/samples/*"):
            station["sample"].select_option(ULTRASOUND.name)
            station.open_image(PELVIS)
        assert station.download_result()["analysis"] == "pelvis-xray"
        expect(station["study"]).to_contain_text(PELVIS.name)

    def test_hanging_request_shows_busy_then_times_out_and_is_retried(self, station):
        station.open_image(PELVIS)
        measured = station.read_number(CENTRE_EDGE)
        # Shortens the page's timeout for the one request that never gets a response.
        station.page.evaluate(
            """() => {
                const original = setTimeout;
                window.setTimeout = (callback, ms) => {
                    if (ms < 60_000) return original(callback, ms);
                    Object.assign(window, { setTimeout: original, expireRequest: callback });
                };
            }"""
        )
        station.page.route(REPORT, lambda route: None, times=1)
        station.drag_handle(SOURCIL, -20)
        expect(station["busy"]).to_be_visible()
        station.page.evaluate("expireRequest()")
        expect(station["message"]).to_contain_text("did not respond")
        expect(station["busy"]).to_be_hidden()
        station["retry"].click()
        station.wait_for_values()
        assert station.read_number(CENTRE_EDGE) > measured + 10
        expect(station["message"]).to_be_hidden()


class TestDownloads:
    def test_downloads_hold_the_correction_and_their_images_name(self, station):
        station.open_image(create_dataset(PatientID="first"), "first.dcm")
        model_overlay = station.download_file("save-picture")[1]
        station["reader"].fill("Ana Núñez")
        station.correct_handle(SOURCIL, -20)
        value, stem = station.read_number(CENTRE_EDGE), "first.dcm.pelvis-xray.corrected"

        name, overlay = station.download_file("save-picture")
        assert name == f"{stem}.png" and overlay != model_overlay
        assert Image.open(BytesIO(overlay)).height > 1000
        station["show-text"].click()
        expect(station["text"]).to_have_value(re.compile(rf"Centre-edge {value:.1f}"))
        assert "Ana Núñez" in station.download_file("save-text")[1].decode()
        station.page.keyboard.press("Escape")
        name, saved = station.download_file("save-json")
        assert (name, json.loads(saved)["reader"]) == (f"{stem}.json", "Ana Núñez")

        with station.delay_requests(REPORT):
            station["save-dicom"].click()
            station.open_image(ULTRASOUND)
        files = station.collect_downloads(3)
        objects = {name: pydicom.dcmread(BytesIO(data)) for name, data in files.items()}
        assert {name: (o.PatientID, o.Modality) for name, o in objects.items()} == {
            f"{stem}.{kind}.dcm": ("first", modality)
            for kind, modality in (("sc", "OT"), ("sr", "SR"), ("pr", "PR"))
        }
