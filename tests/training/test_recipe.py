"""The bundled path at a tiny size: train, export, calibrate and serve."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from fastapi.testclient import TestClient

from orthoserve.api.app import create_app
from orthoserve.engine import measure_marks
from orthoserve.errors import SetupError
from orthoserve.runtime.pack import find_pack, read_pack
from orthoserve.settings import Settings
from orthoserve_export.network_config import NetworkConfig
from orthoserve_export.pack_writer import stage_pack
from orthoserve_training.dataset import Sample, Source
from orthoserve_training.evaluation import (
    EvaluationRecord,
    EvaluationSet,
    create_engine,
    pair_values,
    try_analyse_pixels,
)
from orthoserve_training.hospital.checkpoints import cut_parity_images
from orthoserve_training.pelvis.recipe import RECIPE as PELVIS_RECIPE
from orthoserve_training.recipe import NetworkRecipe, Recipe, Workspace
from orthoserve_training.trainer import TrainingConfig
from orthoserve_training.ultrasound.held_out import build_true_marks
from orthoserve_training.ultrasound.speckle import simulate_frame
from phantom import phantom_library
from sample_images import ULTRASOUND

ROUTE = "hip-ultrasound"
BUNDLED = read_pack(find_pack(ROUTE, None), ROUTE)
HIP = NetworkConfig.from_spec("hip", BUNDLED.manifest.networks["hip"])


def test_recipe_trains_folds_calibrates_on_them_and_is_served(tmp_path, engine):
    rngs, folds = map(np.random.default_rng, range(12)), []
    frames = [simulate_frame(rng, "coronal", alpha=58, radius=60) for rng in rngs]
    image = cut_parity_images(engine, ROUTE, HIP)[0]

    def get_sources(_, workspace, split):
        folds.extend([workspace.fold] * (split == "train"))
        return [Source("sample", 1, [image], lambda image, _: Sample(image))]

    def evaluate_frames(engine, *_):
        truths = [measure_marks(ROUTE, build_true_marks(frame)) for frame in frames]
        results = [try_analyse_pixels(engine, ROUTE, frame.pixels) for frame in frames]
        records = [EvaluationRecord(*pair, {}) for pair in zip(results, truths, strict=True)]
        return [EvaluationSet("Frames", "simulation", records)]

    training = TrainingConfig(2, 2, 1e-4, parent=(ROUTE, "hip"), freeze_batch_norm=True)
    recipe = Recipe(
        route=ROUTE,
        networks=[NetworkRecipe(HIP, training, get_sources)],
        fold_count=1,
        thresholds={"added": 0.25},
        intervals=["alpha"],
        pooled_intervals=True,
        evaluate_calibration=evaluate_frames,
    )
    workspace, packs = Workspace(tmp_path, tmp_path / "runs"), tmp_path / "packs"
    recipe.train(workspace)
    assert folds == [0, None]
    recipe.export(workspace, packs / ROUTE, "7")

    [subset] = evaluate_frames(create_engine(recipe.get_fold_pack(workspace.runs, 0)))
    pairs = pair_values(subset.records, "alpha")
    # Of a dozen truths, the farthest lies on its conformal interval's rounded end.
    overshoot = np.maximum(pairs.low - pairs.true, pairs.true - pairs.high)
    assert np.nanmax(overshoot) == pytest.approx(0, abs=0.25)
    manifest = read_pack(packs / ROUTE, ROUTE).manifest
    assert manifest.thresholds == BUNDLED.manifest.thresholds | {"added": 0.25}
    assert BUNDLED.model.sha256 in manifest.training["hip"]["parent"]
    with TestClient(create_app(Settings(models=packs))) as client:
        result = client.post(f"/v1/{ROUTE}", content=ULTRASOUND.read_bytes()).json()
    assert (result["model"]["version"], result["model"]["evidence"]) == ("7", "simulation")
    assert [m["name"] for m in result["angles"] if m["interval"]] == ["alpha"]

    del frames[2:]
    with pytest.raises(SetupError, match="Too few images were measured to calibrate alpha"):
        replace(recipe, fold_count=0).export(workspace, packs / ROUTE, "8")
    assert read_pack(packs / ROUTE, ROUTE).model.version == "7"


def test_recipe_refers_to_a_shared_network_and_a_site_copy_is_self_contained(tmp_path):
    recipe = Recipe(route="perthes", shared_networks={"femur": "child-pelvis"})
    recipe.export(Workspace(tmp_path, tmp_path), tmp_path / "a/perthes", "2")
    pack = read_pack(tmp_path / "a/perthes", "perthes")
    weights = pack.manifest.networks["femur"].weights
    assert [path.name for path in pack.directory.iterdir()] == ["pack.json"]
    assert pack.get_path(weights) == find_pack("child-pelvis", None) / weights
    with stage_pack(tmp_path / "b/perthes", pack):
        pass
    assert read_pack(tmp_path / "b/perthes", "perthes").get_path(weights).is_relative_to(tmp_path)


def test_render_views_gives_same_views_with_0_and_2_workers(tmp_path):
    recipe = replace(PELVIS_RECIPE, view_counts={"train": 9})
    serial, parallel = (
        recipe.render_views(
            Workspace(tmp_path, tmp_path / str(count), worker_count=count, max_view_count=3),
            "train",
            phantom_library(),
        )
        for count in (0, 2)
    )
    assert len(list(serial.glob("*.json"))) == 3
    assert all(
        path.read_bytes() == (parallel / path.name).read_bytes() for path in serial.iterdir()
    )


def test_stage_pack_lies_beside_the_packs_that_it_will_be_served_with(tmp_path):
    for models, route in (("out", "pelvis-tilt"), ("given", "pelvis-tilt"), ("given", "perthes")):
        shutil.copytree(find_pack(route, None), tmp_path / models / route)
        (tmp_path / models / route / "CARD.md").write_text(models)
    with stage_pack(tmp_path / "out" / ROUTE, BUNDLED, tmp_path / "given") as staged:
        cards = {card.parent.name: card.read_text() for card in staged.parent.glob("*/CARD.md")}
    assert cards == {"pelvis-tilt": "out", "perthes": "given"}
