"""The U-Net with one convolution a level, from 128 x 128 down to 4 x 4."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from orthoserve_export.net import Batch, Net, build_convolution, compute_masked_mean
from orthoserve_export.network_config import NetworkConfig

WIDTHS = (16, 32, 64, 128, 256, 512)


class UNet(Net):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.down = nn.ModuleList(build_convolution(*pair) for pair in pairwise((1, *WIDTHS)))
        levels = list(pairwise(WIDTHS[::-1]))
        self.enlarge = nn.ModuleList(nn.ConvTranspose2d(*pair, 2, 2) for pair in levels)
        self.up = nn.ModuleList(build_convolution(2 * width, width) for _, width in levels)
        self.classes = nn.Conv2d(WIDTHS[0], 1 + len(config.masks), 1)
        # Silent features must mean background, or a small class falls silent and is never learned.
        nn.init.constant_(self.classes.bias[1:], -3)  # type: ignore[index]

    def _compute_logits(self, image: Tensor) -> Tensor:
        skips = [self.down[0](image[:, :1])]
        for level in list(self.down)[1:]:
            skips.append(level(functional.max_pool2d(skips[-1], 2)))
        x = skips.pop()
        for enlarge, level in zip(self.enlarge, self.up, strict=True):
            x = level(torch.cat([enlarge(x), skips.pop()], dim=1))
        return self.classes(x)

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        return {"masks": self._compute_logits(image).softmax(dim=1)[:, 1:]}

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        masks = batch.masks.nan_to_num()
        truth = torch.cat([(1 - masks.sum(dim=1, keepdim=True)).clamp(min=0), masks], dim=1)
        entropy = functional.cross_entropy(
            self._compute_logits(batch.image), truth, reduction="none"
        )
        return {"cross-entropy": compute_masked_mean(entropy, batch.masks.isfinite().any(dim=1))}
