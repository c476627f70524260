"""VB-Net: a V-Net whose wider convolutions are bottlenecks. It segments a square on each point."""

import torch
from torch import Tensor, nn

from orthoserve_export.net import (
    Batch,
    Net,
    build_convolution,
    compute_focal_loss,
    use_mixed_precision,
)
from orthoserve_export.network_config import NetworkConfig

WIDTHS, BLOCKS = (16, 32, 64, 128, 256), (1, 2, 3, 3)


class _Bottlenecks(nn.Module):
    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        narrow = width // 4
        self.blocks = nn.Sequential(
            *(
                nn.Sequential(
                    build_convolution(width, narrow, 1),
                    build_convolution(narrow, narrow),
                    build_convolution(narrow, width, 1),
                )
                for _ in range(count)
            )
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.blocks(x)


class VbNet(Net):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        levels = list(zip(WIDTHS, BLOCKS, strict=False))
        self.first = build_convolution(1, WIDTHS[0])
        self.down = nn.ModuleList(
            nn.Sequential(
                build_convolution(width, 2 * width, stride=2), _Bottlenecks(2 * width, count)
            )
            for width, count in levels
        )
        self.enlarge = nn.ModuleList(
            nn.Sequential(
                nn.ConvTranspose2d(min(4 * width, WIDTHS[-1]), width, 2, 2),
                nn.BatchNorm2d(width),
                nn.ReLU(),
            )
            for width, _ in levels[::-1]
        )
        self.up = nn.ModuleList(_Bottlenecks(2 * width, count) for width, count in levels[::-1])
        self.last = nn.Conv2d(2 * WIDTHS[0], len(config.masks), 1)
        # Nearly every pixel is background, and focal loss learns far sooner if it starts so.
        nn.init.constant_(self.last.bias, -4.6)  # type: ignore[arg-type]

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        with use_mixed_precision(image, self.training):
            skips = [self.first(image[:, :1])]
            for level in self.down:
                skips.append(level(skips[-1]))
            x = skips.pop()
            for enlarge, level in zip(self.enlarge, self.up, strict=True):
                x = level(torch.cat([enlarge(x), skips.pop()], dim=1))
        return {"masks": self.last(x.float()).sigmoid()}

    def compute_losses(self, batch: Batch) -> dict[str, Tensor]:
        known = batch.masks.isfinite().all((2, 3))
        truth = batch.masks[known]
        return {
            "focal": compute_focal_loss(self(batch.image)["masks"][known], truth)
            / truth.sum().clamp(min=1)
        }
