"""`train`, `simulate` and `tune-ddh` on a site's own data."""

import nibabel
import numpy as np
import pytest
import trimesh
from fastapi.testclient import TestClient
from PIL import Image

from orthoserve import Engine
from orthoserve.analyses.registry import ANALYSES
from orthoserve.api.app import create_app
from orthoserve.engine import measure_marks
from orthoserve.errors import SetupError
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Thresholds
from orthoserve.result import Keypoint, Marks
from orthoserve.runtime.pack import (
    FOREIGN_OBJECT,
    PAPERS_ARCHITECTURES,
    compute_file_sha256,
    read_pack,
)
from orthoserve.samples import list_samples
from orthoserve.settings import Settings
from orthoserve_export.network_config import NetworkConfig
from orthoserve_training import trainer
from orthoserve_training.anatomy.sources import LPS, RAS
from orthoserve_training.evaluation import evaluate_records
from orthoserve_training.hospital.ddh_grid import DiagnosedHips, search_rules
from orthoserve_training.hospital.intake import open_manifest
from orthoserve_training.hospital.patches import cut_patch
from orthoserve_training.hospital.pseudo_labels import prepare_image
from orthoserve_training.manifest import LabelledRoi, Record
from orthoserve_training.truth import measure_truth
from orthoserve_training.ultrasound.held_out import build_true_marks
from orthoserve_training.ultrasound.speckle import simulate_frame
from phantom import hip_bone, phantom_library
from sample_images import CHILD, INFANT, PELVIS, load_truth
from sites import run_command, run_training, write_site

IMAGE_COUNT = 4
SAMPLES = {route: path for path, route in list_samples().items()} | {"pelvis-xray": PELVIS}


def write_masked_frame(directory, name, frame, layout=np.asarray):
    masks = frame.contours.render_masks(frame.pixels.shape) > 0.5
    classes = (masks * np.arange(1, 4)[:, None, None]).max(axis=0).astype(np.uint8)
    for suffix, pixels in ((".png", frame.pixels), ("_mask.png", classes)):
        Image.fromarray(np.ascontiguousarray(layout(pixels))).save(directory / f"{name}{suffix}")


def write_tiny_site(directory, route):
    if route == "hip-ultrasound":
        directory.mkdir()
        for seed in range(IMAGE_COUNT):
            rng = np.random.default_rng(seed)
            write_masked_frame(
                directory, seed, simulate_frame(rng, "coronal", alpha=50 + 2 * seed, radius=60)
            )
        return directory
    write_site(directory, route, [SAMPLES[route]], IMAGE_COUNT)
    if route == "pelvis-tilt":
        rows = "".join(f"{index:02}.dcm,8,-9\n" for index in range(IMAGE_COUNT))
        (directory / "poses.csv").write_text("file,tilt,rotation\n" + rows)
    return directory


@pytest.mark.parametrize(
    ("route", "recipe"),
    [
        *((route, "bundled") for route in ANALYSES),
        ("hip-ultrasound", "paper"),
        ("long-leg", "paper"),
        pytest.param("pelvis-xray", "paper", marks=pytest.mark.recipes),
        pytest.param("pelvis-tilt", "paper", marks=pytest.mark.recipes),
    ],
)
def test_train_makes_a_pack_that_answers_over_http(tmp_path, engine, route, recipe):
    data = write_tiny_site(tmp_path / "data", route)
    options = ("--recipe", recipe, "--scale", 0.15, "--pack-version", "ours")
    packs = run_training(route, data, tmp_path, *options)
    manifest = read_pack(packs / route, route).manifest
    assert manifest.sha256 != engine.packs[route].pack.manifest.sha256
    specs = manifest.networks.values()
    assert any(s.architecture in PAPERS_ARCHITECTURES for s in specs) == (recipe == "paper")
    assert all(s.batchable is not (s.architecture == "keypoint-rcnn") for s in specs)
    assert ("pelvis" in manifest.networks) == ((route, recipe) == ("pelvis-xray", "bundled"))
    card = (packs / route / "CARD.md").read_text("utf-8")
    assert "No measurement has an interval" in card
    assert "nan" not in card and "were calibrated" not in card
    assert not any(b"secret" in path.read_bytes().lower() for path in (packs / route).iterdir())
    with TestClient(create_app(Settings(models=packs))) as client:
        response = client.post(f"/v1/{route}", content=SAMPLES[route].read_bytes())
    assert response.status_code == 200
    assert response.json()["model"]["version"] == "ours"


def test_train_resumes_after_an_interruption_and_keeps_earlier_versions(tmp_path, monkeypatch):
    route, steps, take_step = "hip-ultrasound", [], trainer._Trainer._take_step
    data = write_tiny_site(tmp_path / "data", route)

    def interrupt_second_step(self, batch):
        steps.append(self.state.step)
        if len(steps) == 2:
            raise KeyboardInterrupt
        return take_step(self, batch)

    monkeypatch.setattr(trainer._Trainer, "_take_step", interrupt_second_step)
    monkeypatch.setattr(trainer, "LOG_INTERVAL_SECONDS", 0)
    assert not run_training(route, data, tmp_path).exists()
    packs = run_training(route, data, tmp_path)
    first = read_pack(packs / route, route).model
    assert steps == [0, 1, 1]

    run_training(route, data, tmp_path, steps=1)
    assert (first.version, read_pack(packs / route, route).model.version) == ("site-1", "site-2")
    assert read_pack(packs / "versions/site-1" / route, route).model == first
    rows = "".join(f"{name},test\n" for name in list_trained_images(packs / route, data))
    (data / "splits.csv").write_text("file,split\n" + rows)
    with pytest.raises(SetupError, match="trained on all of these patients"):
        run_command(
            "evaluate", route, "--data", data, "--models", packs, "--out", tmp_path / "r.html"
        )


def list_trained_images(pack, data):
    listed = (pack / "trained_on.txt").read_text().split()
    return [path.stem for path in data.glob("?.png") if compute_file_sha256(path) in listed]


def test_prepare_image_moves_predicted_keypoints_to_give_a_labelled_angle(engine):
    route, key = "child-pelvis", ("acetabular_index", "left")
    predicted = engine.analyse(route, INFANT, overlay="none")
    target = predicted.get(*key).value + 6
    record = prepare_image(engine, route, Record(INFANT, values={key: target})).record
    keypoints = [Keypoint(name=n, side=s, x=x, y=y) for (n, s), (x, y) in record.keypoints.items()]
    fitted = measure_marks(route, Marks(keypoints=keypoints))
    assert fitted.get(*key).value == pytest.approx(target, abs=0.3)
    assert fitted.get(key[0], "right").value == pytest.approx(
        predicted.get(key[0], "right").value, abs=1
    )


def test_patch_samples_keep_showing_foreign_objects_with_their_mask():
    config = NetworkConfig("hip", (64, 64), ("rim",), masks=(FOREIGN_OBJECT,))
    image = GreyImage(np.tile(np.linspace(0, 255, 80), (80, 1)).astype(np.uint8))
    patch = cut_patch(
        image, LabelledRoi(image.get_full_crop(config.shape), {"rim": image.centre}), config.shape
    )
    samples = [patch.make_sample(config, np.random.default_rng(seed)) for seed in range(40)]
    assert 10 <= sum((sample.masks > 0.5).any() for sample in samples) <= 30
    assert all(np.isfinite(sample.points).all() for sample in samples)
    assert patch.make_sample(config, None).points[0] == pytest.approx([31.5, 31.5])


def test_train_refits_the_forest_from_one_label_a_hip(tmp_path, engine):
    data = write_site(tmp_path / "data", "perthes", [CHILD], 16)
    for path in data.glob("*.json"):
        path.unlink()
    # The opposite of the truth, so that only these labels can give the answer.
    rows = "".join(f"{index:02};healthy;Perthes\n" for index in range(16))
    (data / "hips.csv").write_text("File;Right diagnosis;Left diagnosis\n" + rows)
    packs = run_training("perthes", data, tmp_path, "--features", "shape")
    result = Engine(Settings(models=packs), routes=["perthes"]).analyse("perthes", CHILD)
    assert result.get("perthes", "right").value < 0.5 < result.get("perthes", "left").value
    assert "simulated_disease" not in {warning.code for warning in result.warnings}
    assert result.contours == engine.analyse("perthes", CHILD).contours


@pytest.mark.parametrize("layout", [np.asarray, np.fliplr, np.rot90, np.transpose])
def test_open_manifest_derives_graf_keypoints_from_masks_in_any_layout(tmp_path, engine, layout):
    route, frame = (
        "hip-ultrasound",
        simulate_frame(np.random.default_rng(1), "coronal", alpha=58, radius=80),
    )
    write_masked_frame(tmp_path, "a", frame, layout)
    [record], _ = open_manifest(engine, route, tmp_path)
    derived = measure_truth(route, record, record.read_file())
    true = measure_marks(route, build_true_marks(frame))
    for name in ("alpha", "femoral_head_coverage"):
        assert derived.get(name).value == pytest.approx(true.get(name).value, abs=4)


def test_search_rules_finds_a_sites_own_rule():
    angles = np.random.default_rng(0).normal([22, 12, 44], [7, 5, 5], (80, 3))
    hips = DiagnosedHips(angles.tolist(), angles[:, 2] > 47)
    assert hips.score_rule(search_rules(hips)) == 1 > hips.score_rule(Thresholds())
    rule = Thresholds(ddh_points="1,1,1", ddh_threshold=4)
    findings = measure_marks("pelvis-xray", load_truth(PELVIS), thresholds=rule)
    assert findings.get("ddh", "right").label == "absent"


@pytest.mark.parametrize("route", ["pelvis-xray", "child-pelvis"])
def test_simulate_turns_meshes_into_a_labelled_set(tmp_path, engine, route):
    library, directory = phantom_library(), tmp_path / "bones/Secret"
    directory.mkdir(parents=True)
    for name, mesh in (("pelvis", library.pelvises[0].mesh), ("Femur_L", library.femora[0].mesh)):
        trimesh.Trimesh(mesh.vertices @ LPS, mesh.faces).export(directory / f"{name}.stl")
    command = ("simulate", route, "--source", directory.parent, "--out", tmp_path / "set")
    run_command(*command, "--count", 2)
    records = evaluate_records(
        engine, route, open_manifest(engine, route, tmp_path / "set").records
    )
    angle = ANALYSES[route].quantities[0].name
    assert [r.truth.get(angle, "left").value is not None for r in records] == [True, True]
    with pytest.raises(SetupError, match="not empty"):
        run_command(*command)


def test_simulate_turns_ct_into_views_at_known_poses(tmp_path, engine):
    grid = np.stack(np.meshgrid(*[np.arange(-160, 160, 3.0)] * 3, indexing="ij"), axis=-1) @ RAS.T
    grid[..., 0] = abs(grid[..., 0])
    bone, affine = hip_bone(grid), np.diag([3, 3, 3, 1])
    for name, voxels in (("a.nii.gz", 700 * bone), ("a_seg.nii.gz", bone)):
        nibabel.save(nibabel.Nifti1Image(voxels.astype(np.int16), affine), tmp_path / name)
    run_command(
        "simulate", "pelvis-tilt", "--source", tmp_path, "--out", tmp_path / "set", "--count", 3
    )
    records, _ = open_manifest(engine, "pelvis-tilt", tmp_path / "set")
    poses = {tuple(record.values.values()) for record in records}
    assert len(poses) == 3 and all(angle % 3 == 0 for pose in poses for angle in pose)
