"""One patient's image never moves another's keypoints."""

import json

import numpy as np
import pytest
import torch

from orthoserve.runtime.network import CPU, Network
from orthoserve.runtime.pack import read_pack
from orthoserve_export.net import Net
from orthoserve_export.network_config import NetworkConfig
from orthoserve_export.pack_writer import add_network, stage_pack
from orthoserve_training.recipe import create_empty_manifest

ROUTE = "pelvis-xray"
CONFIG = NetworkConfig("rcnn", (8, 8), ("point",), architecture="keypoint-rcnn")
IMAGES = np.random.default_rng(0).normal(size=(3, 2, 8, 8)).astype(np.float32)
ACROSS_ROWS = {
    "independent": lambda points: points,
    "mixed": lambda points: points + points.mean(dim=0),
    "first only": lambda points: points[:1],
    "one row baked in": lambda points: points.reshape(1, 1, 2),
}


class Tiny(Net):
    def __init__(self, across_rows):
        super().__init__()
        torch.manual_seed(0)
        self.convolution, self.across_rows = torch.nn.Conv2d(2, 2, 8), across_rows

    def forward(self, image):
        return {"points": self.across_rows(self.convolution(image).reshape(-1, 1, 2))}


def export_tiny_pack(directory, row_mixing):
    with stage_pack(directory, create_empty_manifest(ROUTE, "1", "simulation")) as draft:
        add_network(draft, CONFIG, Tiny(ACROSS_ROWS[row_mixing]), IMAGES, "full")
    return read_pack(directory, ROUTE)


def assert_rows_are_independent(pack):
    network = Network(pack, "rcnn", CPU, "full", 1)
    alone = np.concatenate([network.run(image[None])[0] for image in IMAGES])
    assert network.run(IMAGES)[0] == pytest.approx(alone, abs=1e-5)


@pytest.mark.parametrize("row_mixing", ACROSS_ROWS)
def test_add_network_detects_whether_a_graph_may_be_batched(tmp_path, row_mixing):
    pack = export_tiny_pack(tmp_path / ROUTE, row_mixing)
    assert pack.manifest.networks["rcnn"].batchable == (row_mixing == "independent")
    assert_rows_are_independent(pack)


def test_read_pack_does_not_batch_a_format_1_rcnn_that_was_never_checked(tmp_path):
    manifest_path = export_tiny_pack(tmp_path / ROUTE, "mixed").directory / "pack.json"
    manifest = json.loads(manifest_path.read_text()) | {"format_version": 1, "interval_scales": {}}
    del manifest["networks"]["rcnn"]["batchable"]
    manifest_path.write_text(json.dumps(manifest))
    assert_rows_are_independent(read_pack(tmp_path / ROUTE, ROUTE))
