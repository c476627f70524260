"""Initialises a landmark network from a trained parent, pruning one that is wider."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import torch
from torch import Tensor, nn
from torch.nn import functional

from orthoserve_export.landmark_net import LandmarkNet, NarrowLandmarkNet
from orthoserve_export.network_config import NARROW_LANDMARK_NET, NetworkConfig

STEM_STEPS, STEM_BATCH_SIZE, STEM_LEARNING_RATE = 150, 4, 0.02
KERNEL_RMS = 0.04
RIDGE_PENALTY = 0.05
"""The L2 penalty on a refitted kernel, relative to its inputs' mean energy."""
MAX_PATCHES = 8000
EMPTY_MASK_LOGIT = -4.0


def initialise_from_parent(
    parent: LandmarkNet,
    config: NetworkConfig,
    images: Tensor,
    renamed_outputs: Mapping[str, str] = {},
) -> LandmarkNet:
    """Return `config`'s network with the trunk of `parent`, and its outputs of the same names.

    `images` have the new shape. `renamed_outputs` gives the parent's name of a new output.
    """
    network = type(parent)(replace(config, architecture=parent.config.architecture))
    _copy_parameters(network, parent, renamed_outputs)
    if config.architecture == parent.config.architecture:
        return network
    return _prune_network(network, images)


@torch.no_grad()
def _copy_parameters(
    network: LandmarkNet, parent: LandmarkNet, renamed_outputs: Mapping[str, str]
) -> None:
    state, parent_state = network.state_dict(), parent.state_dict()
    state["maps.bias"][4 * network.points :] = EMPTY_MASK_LOGIT
    rows, parent_rows = _name_head_rows(network.config), _name_head_rows(parent.config)
    for name in state.keys() & parent_state.keys():
        head = name.rpartition(".")[0]
        if state[name].shape[1:] != parent_state[name].shape[1:]:
            continue
        if head not in rows:
            state[name].copy_(parent_state[name])
            continue
        for row, (output, component) in enumerate(rows[head]):
            # A parent that already has the output is a later generation than the renamed one.
            for candidate in (renamed_outputs.get(output), output):
                if (candidate, component) in parent_rows[head]:
                    parent_row = parent_rows[head].index((str(candidate), component))
                    state[name][row] = parent_state[name][parent_row]


def _name_head_rows(config: NetworkConfig) -> dict[str, list[tuple[str, object]]]:
    """Return, for each last layer, the output and the component that each row predicts."""
    return {
        "maps": [*product(config.points, range(4)), *product(config.masks, ["mask"])],
        "whole.2": [*product(config.points, ["visible"]), *product(config.flags, ["flag"])],
        "regress.2": [*product(config.values, range(2))],
    }


def _prune_network(wide: LandmarkNet, images: Tensor) -> NarrowLandmarkNet:
    """Return a narrow network with the same outputs, from each layer's most active channels.

    Layer by layer, the kept kernels are refitted on `images` (32 will do) to make up for the
    channels that were dropped before them.
    """
    narrow = NarrowLandmarkNet(replace(wide.config, architecture=NARROW_LANDMARK_NET))
    outputs = _record_activations(wide.eval(), images)
    kept = _select_channels(outputs, narrow)
    with torch.no_grad():
        stem_features = wide.run_stem(images)[:, kept["layer1.0.bn2"]]
    _distil_stem(narrow.stem, images, stem_features)
    narrow.whole.load_state_dict(wide.whole.state_dict())
    if wide.config.values:
        narrow.regress.load_state_dict(wide.regress.state_dict())
    targets = {name: output[:, kept[name]] for name, output in outputs.items()}
    _refit_layers(narrow.eval(), images, targets)
    return narrow


@torch.no_grad()
def _record_activations(wide: LandmarkNet, images: Tensor) -> dict[str, Tensor]:
    """Return the output of each batch norm after the stem, and of the heat maps."""
    outputs: dict[str, Tensor] = {}
    hooks = [
        module.register_forward_hook(lambda _, __, out, n=name: outputs.update({n: out.clone()}))
        for name, module in wide.named_modules()
        if (isinstance(module, nn.BatchNorm2d) and name != "bn1") or name == "maps"
    ]
    wide.run_heads(images)
    for hook in hooks:
        hook.remove()
    return outputs


def _get_residual_group(name: str) -> str:
    """Layers whose outputs are added together must keep the same channels."""
    stage = name.split(".")[0]
    if stage in ("lateral", "merge"):
        return "pyramid"
    return stage if name.endswith(("bn2", "downsample.1")) else name


def _select_channels(outputs: dict[str, Tensor], narrow: nn.Module) -> dict[str, Tensor]:
    strength: dict[str, Tensor] = {}
    for name, output in outputs.items():
        group = _get_residual_group(name)
        strength[group] = output.relu().std((0, 2, 3)) + strength.get(group, 0)
    widths = {name: len(narrow.get_parameter(f"{name}.bias")) for name in outputs}
    return {
        name: strength[_get_residual_group(name)].topk(width).indices.sort().values
        for name, width in widths.items()
    }


def _distil_stem(stem: nn.Module, images: Tensor, features: Tensor) -> None:
    """The two stems differ in architecture, so the narrow one is trained to imitate the wide."""
    optimiser = torch.optim.Adam(stem.parameters(), STEM_LEARNING_RATE)
    for _ in range(STEM_STEPS):
        indices = torch.randint(len(images), (STEM_BATCH_SIZE,))
        optimiser.zero_grad()
        functional.mse_loss(stem(images[indices]), features[indices]).backward()
        optimiser.step()


@torch.no_grad()
def _refit_layers(narrow: NarrowLandmarkNet, images: Tensor, targets: dict[str, Tensor]) -> None:
    """In one pass, so that each layer is fitted to what the refitted ones before it give."""
    modules = list(narrow.named_modules())
    hooks = []
    for (_, previous), (name, module) in zip(modules, modules[1:], strict=False):
        if name not in targets:
            continue
        convolution, norm = (module, None) if name == "maps" else (previous, module)
        hooks.append(
            convolution.register_forward_pre_hook(
                lambda layer, inputs, n=norm, t=targets[name]: _refit_convolution(
                    layer, n, inputs[0], t
                )
            )
        )
    narrow.run_heads(images)
    for hook in hooks:
        hook.remove()


def _refit_convolution(
    convolution: nn.Conv2d, norm: nn.BatchNorm2d | None, inputs: Tensor, target: Tensor
) -> None:
    """Fit `convolution` and `norm` by ridge regression from patches of `inputs` to `target`."""
    count = max(MAX_PATCHES // target[0, 0].numel(), 8)
    side = convolution.kernel_size[0]
    patches = functional.unfold(inputs[:count], side, padding=side // 2, stride=convolution.stride)
    x, y = (tensor.flatten(2).transpose(1, 2).flatten(0, 1) for tensor in (patches, target[:count]))
    x_mean, y_mean = x.mean(dim=0), y.mean(dim=0)
    x = x - x_mean
    gram = x.T @ x
    gram.diagonal().add_(RIDGE_PENALTY * gram.diagonal().mean() + 1e-6)
    kernel = torch.linalg.solve(gram, x.T @ (y - y_mean)).T
    if norm is None:
        convolution.weight.copy_(kernel.reshape_as(convolution.weight))
        convolution.get_parameter("bias").copy_(y_mean - kernel @ x_mean)
        return
    # The batch norm carries the scale, and the kernel gets the size that the rates are chosen for.
    scale = (kernel.square().mean(dim=1).sqrt() / KERNEL_RMS).clamp(min=1e-4)
    kernel = kernel / scale[:, None]
    convolution.weight.copy_(kernel.reshape_as(convolution.weight))
    variance = (x @ kernel.T).var(dim=0)
    norm.running_mean, norm.running_var = kernel @ x_mean, variance
    norm.weight.copy_(scale * (variance + norm.eps).sqrt())
    norm.bias.copy_(y_mean)
