"""Small labelled sets, laid out as a site would, made from the bundled samples."""

import cv2
import numpy as np
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from orthoserve.cli.main import app
from orthoserve.engine import measure_marks
from sample_images import create_dataset, load_pixels, load_truth


def run_command(*arguments):
    """Return the command's output. Its exceptions are raised."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def run_training(route, data, directory, *options, steps=2, batch_size=2):
    """Train briefly, and return the directory of packs, which lies under `directory`."""
    paths = ("--data", data, "--out", directory / "packs", "--runs", directory / "runs")
    run_command(
        "train", route, *paths, "--steps", steps, "--batch", batch_size, "--workers", 0, *options
    )
    return directory / "packs"


def read_report_tables(report):
    """Return, by heading, each row by its first cell, as a dictionary by column."""
    tables = {}
    for table in BeautifulSoup(report.read_text("utf-8"), "html.parser")("table"):
        header, *rows = ([cell.text for cell in row(["th", "td"])] for row in table("tr"))
        tables[table.find_previous("h2").text] = {
            r[0]: dict(zip(header, r, strict=True)) for r in rows
        }
    return tables


def move_rims_outward(marks):
    for keypoint in marks.keypoints:
        if keypoint.name == "sourcil_lateral":
            keypoint.x += 6 if keypoint.side == "left" else -6


def write_site(
    directory,
    route,
    samples,
    count,
    seed=0,
    relabel=lambda marks: None,
    alter=lambda pixels: pixels,
):
    """Write `count` patients: a sample rotated, stretched and toned, with its result beside it."""
    directory.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    for index in range(count):
        sample = samples[index % len(samples)]
        pixels, marks = alter(load_pixels(sample)), load_truth(sample)
        relabel(marks)
        rows, columns = pixels.shape
        matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.uniform(-3, 3), 0.94)
        matrix[0] *= rng.uniform(0.97, 1.03)
        matrix[:, 2] += rng.uniform(-0.02, 0.02, 2) * (columns, rows)
        warped = cv2.warpAffine(pixels, matrix, (columns, rows), borderMode=cv2.BORDER_REPLICATE)
        toned = (warped / pixels.max()) ** rng.uniform(0.8, 1.25) * pixels.max()
        for keypoint in marks.keypoints:
            keypoint.x, keypoint.y = matrix @ [keypoint.x, keypoint.y, 1]
        for contour in marks.contours:
            contour.points = list(map(tuple, contour.points @ matrix[:, :2].T + matrix[:, 2]))
        path, patient_id = directory / f"{index:02}.dcm", f"Secret{seed}-{index}"
        create_dataset(toned.astype(pixels.dtype), sample, PatientID=patient_id).save_as(path)
        path.with_suffix(".dcm.json").write_text(measure_marks(route, marks).model_dump_json())
    return directory
