"""What the trainer and the exporter need from any network."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn


class Batch(NamedTuple):
    """NaN marks an unknown label."""

    image: Tensor
    points: Tensor
    visible: Tensor
    flags: Tensor
    values: Tensor
    masks: Tensor
    point_weights: Tensor
    groups: Tensor
    """Equal for the samples that were made together, from one record."""
    targets: dict[str, Tensor]
    """For a recipe's extra loss terms."""

    def map_tensors(self, function: Callable[[Any], Any]) -> Batch:
        *tensors, _ = self
        mapped = {name: function(tensor) for name, tensor in self.targets.items()}
        return Batch(*map(function, tensors), targets=mapped)  # type: ignore[misc]


class Net(nn.Module):
    """`forward` returns the runtime's outputs by name, leaving out those that it lacks."""

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        raise NotImplementedError

    def load_imagenet(self) -> None:
        """Networks that their paper trains from scratch have nothing to load."""


def has_bfloat16(device: torch.device) -> bool:
    """Return whether `device` has it natively. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def use_mixed_precision(like: Tensor, enabled: bool = True) -> torch.autocast:
    enabled = enabled and has_bfloat16(like.device)
    return torch.autocast(like.device.type, torch.bfloat16, enabled=enabled)


def compute_masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """Return the mean of `values` weighted by `mask`, or 0 where that is empty."""
    return (values * mask).sum() / mask.sum().clamp(min=1)


def build_convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def expand_to_rgb(image: Tensor) -> Tensor:
    """Return the brightness channel three times, as an ImageNet network takes it."""
    return image[:, :1].expand(-1, 3, -1, -1)


def compute_focal_loss(probabilities: Tensor, truth: Tensor) -> Tensor:
    """Return the summed focal loss, with a gamma of 2."""
    true_probability = (truth * probabilities + (1 - truth) * (1 - probabilities)).clamp(min=1e-9)
    return -((1 - true_probability).square() * true_probability.log()).sum()


def download_timm_weights(name: str) -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    return load_file(hf_hub_download(f"timm/{name}", "model.safetensors"))
