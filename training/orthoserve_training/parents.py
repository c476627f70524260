"""A network's initial weights: a parent's, for the outputs that they share, or ImageNet's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn import functional

from orthoserve.errors import SetupError
from orthoserve.runtime.pack import compute_file_sha256, find_pack, read_pack
from orthoserve_export.landmark_net import LandmarkNet
from orthoserve_export.net import Net
from orthoserve_export.network_config import NetworkConfig
from orthoserve_export.pack_reader import read_network
from orthoserve_export.transfer import initialise_from_parent
from orthoserve_export.weights import load_network, read_config
from orthoserve_training.dataset import Source, draw_images

Parent = tuple[str, str] | Path
"""A pack's name and its network's, or a file of weights."""
STATISTICS_IMAGE_COUNT = 32


class InitialNetwork(NamedTuple):
    network: Net
    inherited_outputs: set[str]
    parent_description: str


def create_network(
    config: NetworkConfig,
    parent: Parent | None,
    sources: Sequence[Source],
    models: Path | None = None,
    renamed_outputs: Mapping[str, str] = {},
) -> InitialNetwork:
    """Build `config` from `parent`. `sources` give the images on which layers are refitted."""
    if parent is None:
        network = config.build()
        network.load_imagenet()
        return InitialNetwork(network, set(), "none")
    images = torch.from_numpy(draw_images(sources, STATISTICS_IMAGE_COUNT))
    if isinstance(parent, Path):
        parent_network = load_network(read_config(parent) or config, parent)
        description = f"{parent.name} (SHA-256 {compute_file_sha256(parent)})"
    else:
        route, name = parent
        pack = read_pack(find_pack(route, models), route)
        resized = functional.interpolate(images, pack.manifest.networks[name].shape)
        parent_network = read_network(pack, name, resized)
        description = f"{name} of {route} {pack.model.version} (SHA-256 {pack.model.sha256})"
    if not isinstance(parent_network, LandmarkNet):
        raise SetupError(f"The parent {description} is not a landmark network.")
    network = initialise_from_parent(parent_network, config, images, renamed_outputs)
    return InitialNetwork(network, set(parent_network.config.output_names), description)
