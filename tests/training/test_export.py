import argparse
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from orthoserve import Engine
from orthoserve.errors import SetupError
from orthoserve.settings import Settings
from orthoserve_export import checks, transfer
from orthoserve_export.landmark_net import HeadOutputs, LandmarkNet
from orthoserve_export.network_config import FOREIGN_OBJECT, NARROW_LANDMARK_NET, NetworkConfig
from orthoserve_export.pack_reader import read_network
from orthoserve_training.hospital.checkpoints import cut_parity_images
from sample_images import ULTRASOUND
from sites import run_command

ROUTE = "hip-ultrasound"


@pytest.fixture(scope="module")
def images(engine):
    spec = engine.packs[ROUTE].networks["hip"].spec
    return cut_parity_images(engine, ROUTE, NetworkConfig.from_spec("hip", spec))


@pytest.fixture(scope="module")
def tensors(engine, images):
    return read_network(engine.packs[ROUTE].pack, "hip", torch.from_numpy(images)).state_dict()


def test_read_network_returns_the_exported_parameters_by_name(tmp_path, engine, tensors, images):
    torch.save(tensors, tmp_path / "hip.pt")
    run_command("export", ROUTE, tmp_path / "hip.pt", "--out", tmp_path)
    exported = Engine(Settings(models=tmp_path), routes=[ROUTE]).packs[ROUTE]
    network = read_network(exported.pack, "hip", None)
    assert all(torch.equal(tensor, tensors[name]) for name, tensor in network.named_parameters())
    served = dict(
        zip(exported.networks["hip"].outputs, exported.networks["hip"].run(images), strict=True)
    )
    assert network(torch.from_numpy(images))["flags"].detach().numpy() == pytest.approx(
        served["flags"], abs=1e-3
    )


def decode_two_peaks(cells_apart, lead):
    network = LandmarkNet(NetworkConfig("ridge", (128, 128), ("point",)))
    first, second = (
        -network.compute_squared_distances(torch.tensor([[[21.5 + 4 * x, 61.5]]])) / 2
        for x in (0, cells_apart)
    )
    heat = torch.logaddexp(first + lead, second)
    network.run_heads = lambda _: HeadOutputs(
        heat, network.cells[None, None], *[torch.zeros(1)] * 5
    )
    return network(None)["points"][0, 0, 0].item()


def test_landmark_net_keypoint_does_not_jump_at_a_near_tie():
    assert decode_two_peaks(3, 0.01) == pytest.approx(decode_two_peaks(3, -0.01), abs=0.3)


def test_landmark_net_ignores_a_distant_second_peak():
    assert decode_two_peaks(20, 0.01) == pytest.approx(21.5, abs=0.01)


@pytest.mark.parametrize(
    ("name", "precision", "wrap"),
    [
        ("hip.pt", "full", lambda t: t),
        ("hip-best.pth", "half", lambda t: {"model": {f"module.{k}": v for k, v in t.items()}}),
        (
            "last.ckpt",
            "half",
            lambda t: {"epoch": 3, "state_dict": {f"model.{k}": v for k, v in t.items()}},
        ),
        ("hip.safetensors", "half", None),
    ],
)
def test_export_turns_a_checkpoint_into_a_pack(tmp_path, engine, tensors, name, precision, wrap):
    path = tmp_path / name
    torch.save(wrap(tensors), path) if wrap else save_file(tensors, path)
    run_command(
        "export",
        ROUTE,
        path if name.startswith("hip") else f"hip={path}",
        "--out",
        tmp_path,
        "--precision",
        precision,
    )
    exported, bundled = (
        e.analyse(ROUTE, ULTRASOUND).get("alpha", "left")
        for e in (Engine(Settings(models=tmp_path), routes=[ROUTE]), engine)
    )
    assert exported.value == pytest.approx(bundled.value, abs=0.15)
    # Nothing is known of the checkpoint's errors.
    assert exported.interval is None
    bytes_per_weight = (tmp_path / ROUTE / "hip.safetensors").stat().st_size / sum(
        tensor.numel() for tensor in tensors.values()
    )
    assert round(bytes_per_weight) == {"full": 4, "half": 2}[precision]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: {k: v for k, v in t.items() if k != "maps.bias"}, r"1 missing \(maps.bias\)"),
        (lambda t: t | {"maps.bias": torch.zeros(3)}, r"maps.bias is \(3,\), not \(3\d,\)"),
        (lambda t: t | {"extra.weight": torch.zeros(3)}, "1 unexpected"),
        (lambda t: t | {"maps.bias": t["maps.bias"] * torch.nan}, "not finite"),
        (lambda t: {"state_dict": t, "options": argparse.Namespace()}, "Python objects"),
        (lambda t: [1, 2], "no state dict"),
    ],
)
def test_export_names_why_a_checkpoint_does_not_fit(tmp_path, tensors, change, cause):
    torch.save(change(dict(tensors)), tmp_path / "hip.pt")
    with pytest.raises(SetupError, match=cause):
        run_command("export", ROUTE, tmp_path / "hip.pt", "--out", tmp_path / "packs")
    assert not (tmp_path / "packs").exists()


def test_export_failure_leaves_the_earlier_pack_intact(tmp_path, tensors, monkeypatch):
    torch.save(tensors, tmp_path / "hip.pt")
    command, packs = ("export", ROUTE, tmp_path / "hip.pt", "--out"), tmp_path / "packs"
    run_command(*command, packs)
    before = {path: path.read_bytes() for path in packs.rglob("*.*")}
    monkeypatch.setitem(checks.TOLERANCES, "points", 1e-9)
    with pytest.raises(SetupError, match="ONNX and PyTorch disagree on hip.onnx: points"):
        run_command(*command, packs, "--precision", "half")
    assert {path: path.read_bytes() for path in packs.rglob("*.*")} == before


def test_initialise_from_parent_starts_a_narrow_network_near_its_wide_parent():
    torch.manual_seed(0)
    wide = NetworkConfig("hip", (64, 64), ("a", "b"), ("x", "y"))
    images = torch.nn.functional.interpolate(torch.randn(32, 2, 4, 4), (64, 64), mode="bicubic")
    parent = wide.build().eval()
    config = replace(
        wide, points=("b", "new"), masks=(FOREIGN_OBJECT,), architecture=NARROW_LANDMARK_NET
    )
    child = transfer.initialise_from_parent(parent, config, images)
    with torch.no_grad():
        heats = child.run_heads(images).heat[:, 0], parent.run_heads(images).heat[:, 1]
        assert child(images)["masks"].max() < 0.1
    assert np.corrcoef(*(heat.flatten() for heat in heats))[0, 1] > 0.8
    sizes = [sum(p.numel() for p in network.parameters()) for network in (child, parent)]
    assert sizes[0] < 0.4 * sizes[1]
