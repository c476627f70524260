"""Recovers a PyTorch network from a graph of pack format 1, which stored no parameter names.

That export folded each batch norm into its convolution, and only node names identify the layers.
"""

import re
from itertools import pairwise
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from orthoserve.errors import SetupError
from orthoserve_export.net import Net
from orthoserve_export.network_config import NetworkConfig
from orthoserve_export.transfer import KERNEL_RMS


@torch.no_grad()
def recover_network(config: NetworkConfig, graph_path: Path, images: Tensor) -> Net:
    """Return the function of the graph, with batch norms that have the statistics of `images`.

    On such images, the function is then the same in training mode.
    """
    network = config.build().eval()
    modules = dict(network.named_modules())
    state: dict[str, torch.Tensor] = {}
    for layer, (kernel, bias) in _read_layers(graph_path).items():
        if isinstance(modules.get(norm := _get_norm_name(layer)), nn.BatchNorm2d):
            scale = (kernel.square().mean((1, 2, 3)).sqrt() / KERNEL_RMS).clamp(min=1e-4)
            state |= {
                f"{layer}.weight": kernel / scale[:, None, None, None],
                f"{norm}.weight": scale,
                f"{norm}.bias": bias,
                f"{norm}.running_mean": torch.zeros_like(scale),
                f"{norm}.running_var": torch.ones_like(scale),
                f"{norm}.num_batches_tracked": torch.tensor(0),
            }
        else:
            state |= {f"{layer}.weight": kernel, f"{layer}.bias": bias}
    try:
        network.load_state_dict(state, strict=True)
    except RuntimeError as error:
        raise SetupError(
            f"The {config.name} network in {graph_path} does not load: {error}"
        ) from None
    _estimate_statistics(network, images)
    return network


def _read_layers(graph_path: Path) -> dict[str, list[Tensor]]:
    """Return the kernel and the bias of each convolution and dense layer, by its PyTorch name."""
    graph = onnx.load(graph_path).graph
    tensors = {t.name: torch.tensor(numpy_helper.to_array(t)).float() for t in graph.initializer}
    layers = {}
    for node in graph.node:
        if node.op_type in ("Cast", "Identity") and node.input[0] in tensors:
            tensors[node.output[0]] = tensors[node.input[0]]
        elif node.op_type in ("Conv", "Gemm"):
            layers[_get_module_name(node.name)] = [tensors[name] for name in node.input[1:]]
    return layers


def _get_module_name(node_name: str) -> str:
    """`/layer2/layer2.0/downsample/downsample.0/Conv` gives `layer2.0.downsample.0`."""
    scopes = node_name.strip("/").split("/")
    return ".".join(outer for outer, inner in pairwise(scopes) if not inner.startswith(f"{outer}."))


def _get_norm_name(layer: str) -> str:
    """`bn2` follows `conv2`, and item 1 of a sequence follows item 0."""
    parent, dot, name = layer.rpartition(".")
    return parent + dot + (str(int(name) + 1) if name.isdigit() else re.sub("^conv", "bn", name))


def _estimate_statistics(network: Net, images: Tensor) -> None:
    """Give each batch norm the statistics of its input, without changing its output."""

    def set_statistics(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
        variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
        norm.running_mean, norm.running_var = mean, variance
        norm.bias.add_(norm.weight * mean)
        norm.weight.mul_((variance + norm.eps).sqrt())

    norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm2d)]
    hooks = [norm.register_forward_pre_hook(set_statistics) for norm in norms]
    network(images)
    for hook in hooks:
        hook.remove()
