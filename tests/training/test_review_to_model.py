"""From a site's labels, through training, to a pack that is served and agrees better."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest

from batches import launch_review, run_batch
from orthoserve import Engine
from orthoserve.batch.decisions import read_decisions
from orthoserve.samples import SAMPLES
from orthoserve.settings import Settings
from orthoserve_training.evaluation import evaluate_records, pair_values, try_analyse
from orthoserve_training.hospital.intake import open_manifest
from sample_images import LEGS, PELVIS, create_dataset, load_pixels, to_bytes
from sites import read_report_tables, run_command, run_training, write_site

ROUTE, IMAGE_COUNT, OUTWARD_PIXELS = "pelvis-xray", 12, 6
CHILD_PELVIS = SAMPLES / "child-pelvis.dislocated-infant.dcm"
UNSEEN = SAMPLES / "pelvis-xray.replaced-hip.dcm"


def move_rims_in_review(results):
    with launch_review(results) as review:
        for entry in review.list_images()["images"]:
            window = review.open_image(entry["name"], "Dr Secret")
            for side, sign in (("right", -1), ("left", 1)):
                window.move_keypoint("sourcil_lateral", side, sign * OUTWARD_PIXELS)
            window.confirm().raise_for_status()


def compute_centre_edge_error(engine, decisions):
    errors = [
        abs(m.value - decision.get("centre_edge", m.side).value)
        for decision in decisions
        for m in engine.analyse(ROUTE, Path(decision.film), overlay="none").angles
        if m.name == "centre_edge"
    ]
    return np.mean(errors)


def find_rim(result):
    [rim] = [(k.x, k.y) for k in result.keypoints if k.name == "sourcil_lateral"]
    return np.array(rim)


def test_train_learns_a_readers_corrections_and_keeps_the_rest(tmp_path, engine):
    images = write_site(
        tmp_path / "images", ROUTE, [PELVIS, SAMPLES / "pelvis-xray.dislocation.dcm"], IMAGE_COUNT
    )
    for path in images.glob("*.json"):
        path.unlink()
    move_rims_in_review(results := run_batch(images, tmp_path / "results", ROUTE))
    packs = run_training(ROUTE, results, tmp_path, "--rate", 8e-4, steps=50, batch_size=4)

    trained_on = (packs / ROUTE / "trained_on.txt").read_text().split()
    held_out = [d for d in read_decisions(results) if d.image.sha256 not in trained_on]
    assert len(held_out) == IMAGE_COUNT // 4
    tuned = Engine(Settings(models=packs), routes=[ROUTE])
    before, after = (compute_centre_edge_error(e, held_out) for e in (engine, tuned))
    assert after < before / 2
    old, new = (e.analyse(ROUTE, UNSEEN, overlay="none") for e in (engine, tuned))
    assert new.flags == old.flags
    pixels = load_pixels(UNSEEN)
    cv2.circle(
        pixels, find_rim(new).round().astype(int).tolist(), 14, int(pixels.max()), cv2.FILLED
    )
    covered = tuned.analyse(ROUTE, to_bytes(create_dataset(pixels, UNSEEN)), overlay="none")
    assert "sourcil_lateral_hidden" in [flag.name for flag in covered.flags]

    card = (packs / ROUTE / "CARD.md").read_text("utf-8")
    row = re.search(r"\| Centre-edge \(deg\) \|(.*)", card)[1].split("|")
    assert [float(cell) for cell in row[2:4]] == pytest.approx([before, after], abs=0.05)
    regressions = card.partition("**These got worse:**")[2].partition("## ")[0]
    assert ", confirmed: the mean error rose from 0.00" in regressions
    assert "Centre-edge" not in regressions
    assert not any(b"secret" in path.read_bytes().lower() for path in (packs / ROUTE).iterdir())

    run_command(
        "evaluate", ROUTE, "--data", results, "--models", packs, "--out", tmp_path / "r.html"
    )
    assert "9 images are left out" in (tmp_path / "r.html").read_text("utf-8")
    error = read_report_tables(tmp_path / "r.html")["Measurements"]["Centre-edge (deg)"]["MAE"]
    assert float(error.split()[0]) == pytest.approx(after, abs=0.05)


def add_grid_lines(pixels):
    """Return `pixels` under strong vertical stripes, as a misaligned anti-scatter grid gives."""
    stripes = 0.6 + 0.4 * np.sin(np.linspace(0, 150, pixels.shape[1]))
    return (pixels * stripes).astype(pixels.dtype)


def test_train_makes_a_pack_that_measures_images_which_the_bundled_one_refuses(tmp_path, engine):
    route = "child-pelvis"
    data = write_site(tmp_path / "data", route, [CHILD_PELVIS], 8, alter=add_grid_lines)
    unseen = write_site(tmp_path / "unseen", route, [CHILD_PELVIS], 3, seed=1, alter=add_grid_lines)
    records = open_manifest(engine, route, unseen).records
    assert all(record.result is None for record in evaluate_records(engine, route, records))
    packs = run_training(route, data, tmp_path, "--rate", 2e-3, steps=50, batch_size=4)

    tuned = Engine(Settings(models=packs), routes=[route])
    errors = pair_values(evaluate_records(tuned, route, records), "acetabular_index").errors
    assert len(errors) == 6 and abs(errors).mean() < 4
    assert "images that its parent refuses" in (packs / route / "CARD.md").read_text("utf-8")
    assert try_analyse(tuned, route, CHILD_PELVIS) and not try_analyse(tuned, route, LEGS)
