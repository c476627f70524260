"""`orthoserve review`, in a browser."""

import shutil
from urllib.parse import urlsplit

from playwright.sync_api import expect
from station import CENTRE_EDGE, SOURCIL, chromium_only

from batches import (
    MARKUP_NAME,
    create_refused_image,
    read_rows_by_side,
    run_batch,
    run_review_command,
    write_export,
)
from orthoserve.batch.decisions import read_decisions
from sample_images import PELVIS


def open_entry(station, name):
    station.select_worklist_item(name)
    station.wait_for_image(name)


@chromium_only
def test_review_by_two_readers_outlasts_a_crash(new_station, tmp_path):
    export = write_export(tmp_path / "export")
    out, station = run_batch(export, tmp_path / "out"), new_station()

    with run_review_command(out, tmp_path / "first.log") as (process, first_url):
        station.page.goto(first_url)
        expect(station["progress"]).to_have_text("0 of 3 done")
        assert "#" not in station.page.url
        open_entry(station, "A/IM1")
        station.drag_handle(SOURCIL, -20)
        expect(station["reader"]).to_be_focused()
        assert not station.has_corrections()
        station.submit_text("reader", "Ana")
        station.wait_for_values()
        station.correct_handle(SOURCIL, -20)
        corrected_value = station.read_number(CENTRE_EDGE)
        station.correct_handle(SOURCIL, -10)
        expect(station["standing"]).to_have_text("corrected, saved")

        process.kill()
        process.wait()
        station["confirm-next"].click()
        expect(station["standing"]).to_have_text("Not saved")
        expect(station["study"]).to_contain_text("A/IM1")

    port = urlsplit(first_url).port
    with run_review_command(out, tmp_path / "second.log", "--port", port) as (_, url):
        station["confirm-next"].click()
        expect(station["message"]).to_contain_text("Open the address that the new review printed")
        expect(station["message"]).to_contain_text("This review has ended")
        expect(station["key"]).to_be_hidden()

        station, stale_window = new_station(), new_station()
        for window in (stale_window, station):
            window.page.goto(url)
            window.submit_text("reader", "Ana")
            expect(window["worklist-items"]).to_contain_text("unfinished")
            open_entry(window, "A/IM1")
        station["undo"].click()
        station.wait_until(lambda: station.read_number(CENTRE_EDGE) == corrected_value)
        expect(station["standing"]).to_have_text("corrected, saved")
        stale_window["confirm-next"].click()
        expect(stale_window["message"]).to_contain_text("another window")
        stale_window["retry"].click()
        expect(stale_window["standing"]).to_have_text("corrected, saved")
        assert stale_window.read_number(CENTRE_EDGE) == corrected_value
        stale_window.page.close()

        # An age that is typed, and then left, is saved like a correction.
        open_entry(station, "A/IM2")
        station["age-unit"].select_option("weeks")
        station["age"].fill("6")
        open_entry(station, "A/IM1")
        for done_count in (1, 2, 3):
            caption = station["study"].inner_text()
            station["confirm-next"].click()
            expect(station["progress"]).to_have_text(f"{done_count} of 3 done")
            if done_count < 3:
                expect(station["study"]).not_to_have_text(caption, use_inner_text=True)
        expect(station["message"]).to_contain_text("Every image is done")

        shutil.copy(PELVIS, export / "late")
        (export / "refused").write_bytes(create_refused_image())
        run_batch(export, out)
        expect(station["progress"]).to_have_text("3 of 5 done")
        expect(station["worklist-items"]).to_contain_text("Refused: wrong anatomy")
        station.select_worklist_item("refused")
        station["annotate"].click()
        station.page.mouse.click(400, 300)
        expect(station["standing"]).to_contain_text("saved")
        expect(station["progress"]).to_have_text("4 of 5 done")

        open_entry(station, "A/IM1")
        station.submit_text("reader", "Ben")
        expect(station["progress"]).to_have_text("0 of 5 done")
        assert not station.has_corrections()
        station.page.keyboard.press("Control+Enter")
        expect(station["progress"]).to_have_text("1 of 5 done")

    decisions = read_decisions(out)
    assert sorted((d.reader, d.file, d.verdict) for d in decisions) == [
        ("Ana", MARKUP_NAME, "confirmed"),
        ("Ana", "A/IM1", "corrected"),
        ("Ana", "A/IM2", "confirmed"),
        ("Ana", "refused", "corrected"),
        ("Ben", "A/IM1", "confirmed"),
    ]
    assert [d.options for d in decisions if d.file == "A/IM2"] == [{"age_days": 42}]
    row = read_rows_by_side(out, "A/IM1", "pelvis-xray")["right"]
    assert row["reader"] == "Ben" and "centre_edge" in row["readers_disagree"]
