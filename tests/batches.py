"""Small batches, their tables, and a client that uses a review as the page does."""

import csv
import json
import shutil
import uuid
from contextlib import closing, contextmanager

import numpy as np
from fastapi.testclient import TestClient

from orthoserve.batch.job import Job
from orthoserve.batch.task import Task
from orthoserve.options import Options
from orthoserve.review.server import ReviewServer
from orthoserve.review.store import DecisionStore
from orthoserve.review.table_writer import TableWriter
from orthoserve.settings import Settings
from running import ORTHOSERVE, run_in_background, wait_until
from sample_images import PELVIS, ULTRASOUND, create_dataset, load_pixels, to_bytes

MARKUP_NAME = "<img src=x onerror=alert(1)>"


def write_export(directory):
    """Write two pelvises, an ultrasound and a stray file."""
    (directory / "A").mkdir(parents=True)
    shutil.copy(PELVIS, directory / "A/IM1")
    shutil.copy(ULTRASOUND, directory / "A/IM2")
    (directory / MARKUP_NAME).write_bytes(to_bytes(create_dataset(np.fliplr(load_pixels()))))
    (directory / "notes.txt").write_text("not an image")
    return directory


def create_refused_image():
    """Return a radiograph of a gradient, which every route refuses as `wrong_anatomy`."""
    pixels = load_pixels()
    gradient = np.linspace(0, pixels.max(), pixels.shape[1]) * np.ones((len(pixels), 1))
    return to_bytes(create_dataset(gradient.astype(pixels.dtype)))


def run_batch(input_path, output_directory, route="auto", **options):
    task = Task(route, Options(**{"overlay": "none"} | options))
    list(Job(task, [input_path], output_directory, Settings()).run(None))
    return output_directory


def read_table(output_directory, name="results.csv"):
    with open(output_directory / name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_rows_by_side(output_directory, file_name, route):
    rows = read_table(output_directory)
    return {row["side"]: row for row in rows if (row["file"], row["route"]) == (file_name, route)}


@contextmanager
def run_review_command(output_directory, log_path, *arguments):
    """Yield the process of `orthoserve review`, and the URL that it printed."""
    command = [*ORTHOSERVE, "review", output_directory, *map(str, arguments)]
    with run_in_background(command, log_path) as process:

        def find_url():
            output = log_path.read_text()
            assert process.poll() is None, output
            return next((word for word in output.split() if "#review=" in word), None)

        yield process, wait_until(find_url)


class ReviewClient:
    """A review in this process. Its tables are written by `write_tables`, not in the background."""

    def __init__(self, server, http):
        self.server, self.http = server, http

    def relaunch(self, directory):
        state = self.server.app.state
        self.directory, state.store = directory, DecisionStore(directory)
        state.table_writer = TableWriter(state.store)
        self.list_images()

    def list_images(self, **query):
        return self.http.get("/review/images", params=query).raise_for_status().json()

    def find_entry(self, name, reader=""):
        [entry] = [e for e in self.list_images(reader=reader)["images"] if e["name"] == name]
        return entry

    def open_image(self, name, reader):
        return ReviewWindow(self.http, self.find_entry(name)["id"], reader)

    def write_tables(self):
        self.server.app.state.table_writer.write_if_changed()
        return self.directory


class ReviewWindow:
    """One opening of an image by one reader."""

    def __init__(self, http, image_id, reader):
        self.http, self.path, self.reader = http, f"/review/images/{image_id}", reader
        self.opened = http.get(self.path, params={"reader": reader}).raise_for_status().json()
        self.document, self.editor = self.opened["current"], uuid.uuid4().hex

    def post_image(self, endpoint, marks=None, **options):
        files = {"file": self.http.get(f"{self.path}/file").raise_for_status().content}
        response = self.http.post(
            f"/v1/{endpoint}",
            params={"overlay": "none"} | options,
            files=files,
            data={"marks": json.dumps(marks)} if marks else None,
        )
        assert response.status_code == 200, response.text
        return response.json()

    def remeasure(self, options=None, **marks):
        """Return the results with `options`, and with `marks` as in `/report`."""
        marks["results"] = self.document["results"]
        return self.post_image("auto/report", marks, **options or {})["results"]

    def move_keypoint(self, name, side, dx):
        keypoints = self.document["results"][0]["keypoints"]
        [keypoint] = [k for k in keypoints if (k["name"], k["side"]) == (name, side)]
        moved = keypoint | {"x": keypoint["x"] + dx, "source": "reader"}
        return self.save(self.remeasure(keypoints=[moved]))

    def confirm(self, index=0):
        results = list(self.document["results"])
        marks = {"results": [results[index]], "confirm": True}
        [results[index]] = self.post_image("auto/report", marks)["results"]
        return self.save(results)

    def save(self, results, **changes):
        step = {"results": results, "number": self.document["number"] + 1} | changes
        self.document = self.document | step
        body = {
            "reader": self.reader,
            "editor": self.editor,
            "base_revision": self.opened["revision"],
            "document": self.document,
        }
        return self.http.post(f"{self.path}/decision", json=body)


@contextmanager
def launch_review(output_directory):
    """Yield a `ReviewClient` on the batch in `output_directory`."""
    server = ReviewServer(output_directory, Settings(dicom_port=0), port=0)
    address, token = server.url.split("/#review=")
    headers = {"Authorization": f"Bearer {token}"}
    with closing(server), TestClient(server.app, base_url=address, headers=headers) as http:
        server.app.state.table_writer.stop()
        client = ReviewClient(server, http)
        client.relaunch(output_directory)
        yield client
        client.write_tables()
