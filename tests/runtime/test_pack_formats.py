import json
import shutil

import pytest

from orthoserve import Engine
from orthoserve.errors import SetupError
from orthoserve.runtime.format_1 import upgrade_manifest
from orthoserve.runtime.pack import Manifest, find_pack, read_pack
from orthoserve.settings import Settings
from sample_images import PELVIS

ROUTE = "pelvis-xray"


def upgrade(**network):
    spec = {"graphs": {"full": "a.onnx"}, "weights": "a.weights", "shape": [8, 8], "flags": []}
    stored = {
        "format_version": 1,
        "route": "example",
        "version": "1",
        "licence": "",
        "sha256": {},
        "evidence": "simulation",
        "interval_scales": {"angle": 0.8},
        "networks": {"a": spec | {"points": []} | network},
    }
    return Manifest.model_validate(upgrade_manifest(stored))


def write_manifest(directory, manifest):
    directory.mkdir(exist_ok=True)
    (directory / "pack.json").write_text(manifest.model_dump_json())


def test_upgrade_manifest_derives_what_format_1_left_implicit():
    manifest = upgrade(points=["rim.right", "spine", "rim.left"], masks=["foreign_object"])
    assert manifest.networks["a"].flip_indices == (2, 1, 0)
    assert (manifest.capabilities, manifest.calibration["angle"].scale) == (["occlusion"], 0.8)
    assert manifest.networks["a"].batchable
    assert upgrade().capabilities == []
    assert not upgrade(architecture="keypoint-rcnn").networks["a"].batchable


def test_read_pack_names_a_malformed_format_1_manifest(tmp_path):
    (tmp_path / "pack.json").write_text(json.dumps({"format_version": 1, "networks": []}))
    with pytest.raises(SetupError, match="malformed"):
        read_pack(tmp_path, ROUTE)


def test_read_pack_finds_a_shared_network_by_its_hash(tmp_path):
    bundled = read_pack(find_pack(ROUTE, None), ROUTE)
    manifest = bundled.manifest.model_copy(update={"route": "example"}, deep=True)
    for spec in manifest.networks.values():
        spec.source_pack = ROUTE
    write_manifest(tmp_path / "example", manifest)
    (tmp_path / ROUTE).mkdir()
    (tmp_path / ROUTE / "hip.safetensors").write_bytes(b"another pack's weights")
    pack = read_pack(tmp_path / "example", "example")
    assert pack.get_path("hip.safetensors") == bundled.directory / "hip.safetensors"

    manifest.sha256["hip.safetensors"] = "0" * 64
    write_manifest(tmp_path / "example", manifest)
    with pytest.raises(SetupError, match=f"needs the {ROUTE} pack"):
        read_pack(tmp_path / "example", "example")


def test_analyse_warns_when_a_pack_cannot_detect_occlusion(tmp_path, engine):
    directory = shutil.copytree(find_pack(ROUTE, None), tmp_path / ROUTE)
    manifest = read_pack(directory, ROUTE).manifest
    manifest.capabilities.remove("occlusion")
    write_manifest(directory, manifest)
    older_engine = Engine(Settings(models=tmp_path), routes=[ROUTE])
    for serving_engine, expected in ((older_engine, True), (engine, False)):
        result = serving_engine.analyse(ROUTE, PELVIS, overlay="none")
        assert ("occlusion_not_detected" in [w.code for w in result.warnings]) == expected
