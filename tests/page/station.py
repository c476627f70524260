"""A page object: the page as a reader handles it."""

import json
import re
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sample_images import to_bytes

expect.set_options(timeout=30_000)
REPORT, MEASURE = re.compile(r"/report"), re.compile(r"/measure")
SOURCIL, CENTRE_EDGE = "point-sourcil_lateral-right", "centre_edge-right"
TABLET = {"width": 820, "height": 1180}
chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
"""For a test of the page's logic, which does not depend on the browser."""


def create_upload(source, name=None):
    if isinstance(source, Path):
        return create_upload(source.read_bytes(), name or source.name)
    data = source if isinstance(source, bytes) else to_bytes(source)
    return {"name": name or "image.dcm", "mimeType": "application/octet-stream", "buffer": data}


def find_keypoint(result, name, side):
    [keypoint] = [k for k in result["keypoints"] if (k["name"], k["side"]) == (name, side)]
    return keypoint


class Station:
    """Positions are complex numbers, in the window's pixels."""

    def __init__(self, page, download_directory):
        self.page, self._download_directory, self._downloads = page, download_directory, []
        page.on("download", lambda download: self._downloads.append(download))

    def __getitem__(self, element_id):
        return self.page.locator(f"#{element_id}")

    def choose_files(self, *uploads):
        self["file"].set_input_files(list(uploads))

    def open_image(self, source, name=None):
        upload = create_upload(source, name)
        self.choose_files(upload)
        self.wait_for_image(upload["name"])
        return self

    def select_worklist_item(self, text):
        self.page.locator("#worklist-items button", has_text=text).click()

    def select_tab(self, text):
        self.page.locator("#tabs button", has_text=text).click()

    def wait_for_image(self, name):
        expect(self["study"]).to_contain_text(name)
        self.wait_for_values()
        expect(self["fit"]).to_be_enabled()

    def wait_for_values(self):
        """A result can be exported only while its values are current."""
        expect(self["save-json"]).to_be_enabled()

    def read_number(self, cell_id):
        return float(re.match(r"[-−]?[\d.]+", self[cell_id].inner_text())[0].replace("−", "-"))

    def read_column(self, side):
        return self.page.locator(f"#values td[id$=-{side}]").all_inner_texts()

    def get_position(self, handle_id):
        x, y = self[handle_id].evaluate(
            """circle => {
                const stage = circle.ownerSVGElement.getBoundingClientRect();
                return [stage.x + circle.cx.baseVal.value, stage.y + circle.cy.baseVal.value];
            }"""
        )
        return complex(x, y)

    def drag_mouse(self, start, end, button="left", release=True):
        self.page.mouse.move(round(start.real), round(start.imag))
        self.page.mouse.down(button=button)
        self.page.mouse.move(round(end.real), round(end.imag), steps=2)
        if release:
            self.page.mouse.up(button=button)

    def drag_handle(self, handle_id, offset, **options):
        start = self.get_position(handle_id)
        self.drag_mouse(start, start + offset, **options)

    def correct_handle(self, handle_id, offset):
        self.drag_handle(handle_id, offset)
        expect(self[handle_id]).to_have_class(re.compile("reader|vertex"))
        self.wait_for_values()

    def set_keypoint(self, name, side, position):
        """Drag the keypoint to `position`, or place it there if the model gave none."""
        handle_id = f"point-{name}-{side}"
        if self[handle_id].count():
            start = self.get_position(handle_id)
            self.drag_mouse(start, start + 40, release=False)
            self.page.mouse.move(round(position.real), round(position.imag))
            self.page.mouse.up()
        else:
            self["other-point"].select_option(f"{side} {name.replace('_', ' ')}")
            self["place-other"].click()
            self.page.mouse.click(round(position.real), round(position.imag))
        expect(self[handle_id]).to_have_class("reader")
        self.wait_for_values()

    def has_corrections(self):
        self.wait_for_values()
        return self.page.locator("circle.reader").count() > 0

    def submit_text(self, field_id, text):
        self[field_id].fill(text)
        self[field_id].press("Enter")

    def collect_downloads(self, count):
        """Return the next `count` files that the browser saves, by name."""
        if self.page.context.browser.browser_type.name == "chromium":
            self.wait_until(lambda: len(self._downloads) == count)
            paths = {download.suggested_filename: download.path() for download in self._downloads}
            self._downloads.clear()
        else:
            # Firefox tells Playwright nothing of a download that a script made, but saves it.
            self.wait_until(lambda: len(self._list_complete_files()) == count)
            paths = {path.name: path for path in self._list_complete_files()}
        files = {name: path.read_bytes() for name, path in paths.items()}
        for path in paths.values():
            path.unlink()
        return files

    def _list_complete_files(self):
        with suppress(FileNotFoundError):
            paths = list(self._download_directory.iterdir())
            if all(path.suffix != ".part" and path.stat().st_size for path in paths):
                return paths
        return []

    def download_file(self, button_id):
        self[button_id].click()
        return self.collect_downloads(1).popitem()

    def download_result(self):
        return json.loads(self.download_file("save-json")[1])

    def read_pixel_row(self):
        """Return the painted intensities along the stage's middle row."""
        return self["pixels"].evaluate(
            """async canvas => {
                await new Promise(requestAnimationFrame);
                const { width, height } = canvas;
                const row = canvas.getContext("2d").getImageData(0, height / 2, width, 1);
                return [...row.data.filter((_, i) => i % 4 === 0 && row.data[i + 3] === 255)];
            }"""
        )

    def wait_until(self, condition):
        for _ in range(600):
            if condition():
                return
            self.page.wait_for_timeout(50)
        raise TimeoutError("The condition did not hold within 30 s.")

    @contextmanager
    def delay_requests(self, url):
        """Matching requests reach the service only once the block ends."""
        delayed, has_ended = [], False
        self.page.route(url, lambda r: r.continue_() if has_ended else delayed.append(r))
        yield delayed
        has_ended = True
        for route in delayed:
            route.continue_()

    @contextmanager
    def fail_requests(self, url):
        self.page.route(url, lambda route: route.abort())
        yield
        self.page.unroute(url)
