"""Training opens the packs, label files and checkpoints that 0.1.0 and 0.2.0 wrote."""

import json
import shutil
from pathlib import Path

import onnx
import pytest
import torch

from orthoserve import Engine
from orthoserve.analyses.registry import ANALYSES
from orthoserve.errors import SetupError
from orthoserve.runtime.pack import find_pack, read_pack
from orthoserve.samples import SAMPLES
from orthoserve.settings import Settings
from orthoserve_export.network_config import NetworkConfig, read_released_configs
from orthoserve_export.pack_reader import read_network
from orthoserve_training.hospital.checkpoints import cut_parity_images
from orthoserve_training.hospital.formats import read_manifest
from sample_images import LEGS
from sites import run_command, run_training, write_site

HERE = Path(__file__).parent
COMMITS = {"5dc4de0": "", "2f11648": "_0_2_0"}
"""The suffix of each release's files."""
TOLERANCES = {"deg": 1.5, "%": 4, "1": 0.15}
"""Another detector gives the same networks slightly different ROIs."""


def check_released_values(models, release, commit, route):
    """Check that the pack under `models` gives what `commit` gave on its sample."""
    sample = json.loads((HERE / f"sample_values{COMMITS[commit]}.json").read_text())[route]
    engine = Engine(Settings(models=models), routes=[route])
    result = engine.analyse(route, release / "samples" / sample["film"], overlay="none")
    assert result.model.version == "site-1"
    for name, side, value in sample["values"]:
        # These come from the bundled forest and `femur` network, which no checkpoint replaces.
        if name not in ("perthes", "neck_shaft"):
            actual = result.get(name, side)
            assert actual.value == pytest.approx(value, abs=TOLERANCES[actual.unit]), actual


def save_released_checkpoint(tensors, path):
    torch.save({"state_dict": tensors, "optimisers": [], "step": 300, "validation": []}, path)
    return path


@pytest.mark.parametrize("commit", COMMITS)
def test_train_starts_from_a_format_1_pack(extract_release, tmp_path, commit):
    route, release = "long-leg", extract_release(commit)
    parent = read_pack(shutil.copytree(release / route, tmp_path / "old" / route), route)
    data = write_site(tmp_path / "data", route, [LEGS], 4)
    packs = run_training(route, data, tmp_path, "--models", tmp_path / "old", steps=1)
    check_released_values(packs, release, commit, route)
    assert parent.model.sha256 in (packs / route / "CARD.md").read_text("utf-8")


def test_train_adds_a_labelled_keypoint_that_a_released_pack_lacks(extract_release, tmp_path):
    route, release = "child-pelvis", extract_release("2f11648")
    parent = read_pack(shutil.copytree(release / route, tmp_path / "old" / route), route)
    data = write_site(tmp_path / "data", route, [SAMPLES / f"{route}.dislocated-infant.dcm"], 4)
    packs = run_training(route, data, tmp_path, "--models", tmp_path / "old", steps=1)
    old, new = (p.manifest.networks["femur"] for p in (parent, read_pack(packs / route, route)))
    assert new.points == [*old.points, "h_point"]


def test_read_network_recovers_format_1_weights_for_either_mode(extract_release, tmp_path):
    route, release = "hip-ultrasound", extract_release("2f11648")
    engine = Engine(Settings(models=release), routes=[route])
    pack, served = engine.packs[route].pack, engine.packs[route].networks["hip"]
    images = cut_parity_images(engine, route, NetworkConfig.from_spec("hip", served.spec))
    network = read_network(pack, "hip", torch.from_numpy(images))
    expected = served.run(images)[served.outputs.index("flags")]
    for set_mode in (network.eval, network.train):
        flags = set_mode()(torch.from_numpy(images))["flags"].detach().numpy()
        assert flags == pytest.approx(expected, abs=0.05)

    damaged = read_pack(shutil.copytree(pack.directory, tmp_path / route), route)
    model = onnx.load(damaged.get_path("hip.onnx"), load_external_data=False)
    next(node for node in model.graph.node if node.name == "/maps/Conv").name = "/other/Conv"
    onnx.save(model, damaged.get_path("hip.onnx"))
    with pytest.raises(SetupError, match="maps.weight"):
        read_network(damaged, "hip", torch.from_numpy(images))


@pytest.mark.parametrize(
    ("commit", "moved"),
    [("5dc4de0", ("sourcil_lateral", "left")), ("2f11648", ("sourcil_medial", "right"))],
)
def test_read_manifest_takes_labels_from_a_released_result(
    extract_release, tmp_path, commit, moved
):
    for sample in (extract_release(commit) / "samples").glob("pelvis-xray*.dcm"):
        shutil.copy(sample, tmp_path)
    (tmp_path / "a.dcm").touch()
    path = shutil.copy(HERE / f"corrected_result{COMMITS[commit]}.json", tmp_path / "a.dcm.json")
    keypoints = json.loads(path.read_text())["keypoints"]
    [record], _ = read_manifest(tmp_path, "pelvis-xray")
    expected = {
        (k["name"], k["side"]): [k["x"], k["y"]] for k in keypoints if k.get("source") != "model"
    }
    assert {key: xy.tolist() for key, xy in record.keypoints.items()} == expected
    assert record.keypoints.keys() - record.confirmed == {moved}


def test_export_takes_the_tensors_of_a_0_1_0_checkpoint(tmp_path):
    torch.manual_seed(0)
    route, shapes = "hip-ultrasound", json.loads((HERE / "checkpoint_shapes.json").read_text())
    tensors = {
        name: torch.randn(shape) / 50 if len(shape) > 1 else torch.rand(shape) / 2 + 0.5
        for name, shape in shapes.items()
    }
    run_command(
        "export", route, save_released_checkpoint(tensors, tmp_path / "hip.pt"), "--out", tmp_path
    )
    pack = read_pack(tmp_path / route, route)
    assert torch.equal(read_network(pack, "hip", None).maps.weight, tensors["maps.weight"])
    assert "occlusion" not in pack.manifest.capabilities


@pytest.mark.parametrize(
    ("commit", "route"),
    [
        *(("5dc4de0", route) for route in ("pelvis-xray", "pelvis-tilt", "perthes")),
        *(("2f11648", route) for route in ("pelvis-xray", "child-pelvis", "long-leg")),
    ],
)
def test_export_of_released_checkpoints_gives_the_released_values(
    extract_release, tmp_path, commit, route
):
    pack, checkpoints = read_pack(extract_release(commit) / route, route), []
    for name, spec in pack.manifest.networks.items():
        torch.manual_seed(0)
        tensors = read_network(pack, name, torch.randn(2, 2, *spec.shape)).state_dict()
        checkpoints.append(save_released_checkpoint(tensors, tmp_path / f"{name}.pt"))
    run_command("export", route, *checkpoints, "--out", tmp_path)
    check_released_values(tmp_path, extract_release(commit), commit, route)


@pytest.mark.parametrize("route", ANALYSES)
def test_bundled_networks_keep_the_output_order_of_released_ones_of_their_size(route):
    """`export` can tell two configurations apart only by the shapes of their tensors."""

    def list_outputs(config):
        return [config.points, config.flags, config.values, config.masks]

    specs = read_pack(find_pack(route, None), route).manifest.networks
    for released in read_released_configs(route):
        if released.name in specs:
            bundled = NetworkConfig.from_spec(released.name, specs[released.name])
            sizes = [[c.architecture, *map(len, list_outputs(c))] for c in (released, bundled)]
            assert sizes[0] != sizes[1] or list_outputs(released) == list_outputs(bundled)
