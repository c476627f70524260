"""The landmark network: ResNet-18 through its third stage under a small feature pyramid.

The wide one has timm's parameter names, so that timm's ImageNet weights load. The bundled packs
hold the narrow one, which starts from a wide one's channels (see `transfer`).
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from orthoserve_export.net import (
    Batch,
    Net,
    build_convolution,
    compute_masked_mean,
    download_timm_weights,
    use_mixed_precision,
)
from orthoserve_export.network_config import FOREIGN_OBJECT, NetworkConfig

STRIDE = 4
VALUE_SCALE = 10
PEAK_RADIUS = 2.9
"""In heat-map cells: the radius around a keypoint within which heat counts as its peak."""
VOTE_RADIUS = 3.2
"""The distance, in cells, at which a cell's vote has a weight of 1/e."""
RIDGE_RADIUS = 12
"""A second peak more cells away than this is another structure, and is ignored."""
TARGET_SIGMA, LOSS_RADIUS = 0.8, 6
CONTEXT_WIDTH = 128
ExtraLosses = Callable[[dict[str, Tensor], Batch], dict[str, Tensor]]
"""From differentiable `points` and `values`, and the logits of `flags` and `masks`, to losses."""


class HeadOutputs(NamedTuple):
    """`heat`, `votes` and `log_error` are by keypoint and flattened cell; the rest are by image."""

    heat: Tensor
    votes: Tensor
    log_error: Tensor
    visible: Tensor
    flags: Tensor
    values: Tensor
    """Each value, and the log of its expected error."""
    masks: Tensor
    """Logits, one for each cell."""

    def select_cells(self, cells: Tensor) -> HeadOutputs:
        """Return the outputs at `cells`, which holds indices for each keypoint."""
        return self._replace(
            heat=self.heat.gather(-1, cells),
            votes=self.votes.gather(-1, cells.unsqueeze(2).expand(-1, -1, 2, -1)),
            log_error=self.log_error.gather(-1, cells),
        )


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = (
            build_convolution(inputs, outputs, 1, stride)[:2] if stride > 1 else nn.Identity()
        )

    def forward(self, x: Tensor) -> Tensor:
        residual = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_()))
        return (residual + self.downsample(x)).relu_()


class LandmarkNet(Net):
    TRUNK_WIDTH, PYRAMID_WIDTH = 64, 48
    cells: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        shape, points, flags = config.shape, len(config.points), len(config.flags)
        first, pyramid = self.TRUNK_WIDTH, self.PYRAMID_WIDTH
        second, third = 2 * first, 4 * first
        self.build_stem()
        self.layer1 = nn.Sequential(_Block(first, first), _Block(first, first))
        self.layer2 = nn.Sequential(_Block(first, second), _Block(second, second))
        self.layer3 = nn.Sequential(_Block(second, third), _Block(third, third))
        self.context = nn.Sequential(
            build_convolution(third, CONTEXT_WIDTH, stride=2),
            build_convolution(CONTEXT_WIDTH, CONTEXT_WIDTH),
        )
        self.lateral = nn.ModuleList(
            build_convolution(width, pyramid, 1) for width in (CONTEXT_WIDTH, third, second, first)
        )
        self.merge = nn.ModuleList(build_convolution(pyramid, pyramid) for _ in range(3))
        self.maps = nn.Conv2d(pyramid, 4 * points + len(config.masks), 1)
        self.whole = nn.Sequential(
            nn.Linear(2 * CONTEXT_WIDTH, 128), nn.ReLU(), nn.Linear(128, points + flags)
        )
        self.points = points
        if config.values:
            # Pooling would lose where things are, which is all that a pose is.
            self.layout = build_convolution(pyramid, 16, stride=2)
            cells_seen = 16 * (shape[0] // 32) * (shape[1] // 32)
            self.regress = nn.Sequential(
                nn.Linear(cells_seen, 64), nn.SiLU(), nn.Linear(64, 2 * len(config.values))
            )
        rows, columns = (torch.arange(side // STRIDE) * float(STRIDE) for side in shape)
        cells = torch.stack(torch.meshgrid(columns, rows, indexing="xy")).flatten(1)
        self.register_buffer("cells", cells + (STRIDE - 1) / 2, persistent=False)

    def build_stem(self) -> None:
        self.conv1 = nn.Conv2d(2, self.TRUNK_WIDTH, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(self.TRUNK_WIDTH)

    def run_stem(self, image: Tensor) -> Tensor:
        return functional.max_pool2d(self.bn1(self.conv1(image)), 3, 2, 1).relu()

    def run_heads(self, image: Tensor) -> HeadOutputs:
        features = [self.layer1(self.run_stem(image))]
        for stage in (self.layer2, self.layer3, self.context):
            features.insert(0, stage(features[0]))
        x, *finer = (lateral(f) for lateral, f in zip(self.lateral, features, strict=True))
        pyramid = []
        for merge, skip in zip(self.merge, finer, strict=True):
            x = merge(functional.interpolate(x, scale_factor=2.0) + skip)
            pyramid.append(x)
        values = self.layout(pyramid[0]).flatten(1) if self.config.values else x[:, :0]
        with torch.autocast(image.device.type, enabled=False):
            context = features[0].float()
            whole = self.whole(torch.cat([context.mean((2, 3)), context.amax((2, 3))], dim=1))
            if self.config.values:
                values = self.regress(values.float()).reshape(-1, len(self.config.values), 2)
            maps, masks = self.maps(x.float()), x[:, :0]
            if self.config.masks:
                maps, masks = maps[:, : 4 * self.points], maps[:, 4 * self.points :]
            maps = maps.reshape(-1, self.points, 4, self.cells.shape[1])
        votes = self.cells + STRIDE * maps[:, :, 1:3]
        visible, flags = whole[:, : self.points], whole[:, self.points :]
        return HeadOutputs(maps[:, :, 0], votes, maps[:, :, 3], visible, flags, values, masks)

    def compute_squared_distances(self, points: Tensor) -> Tensor:
        offsets = (self.cells - points.unsqueeze(-1)) / STRIDE
        return (offsets * offsets).sum(dim=2)

    def find_peak(self, heat: Tensor) -> Tensor:
        """Return the weighted mean around the maximum, which alone would jump along a ridge."""
        hottest = self.cells.T[heat.argmax(dim=-1)]
        on_ridge = self.compute_squared_distances(hottest) < RIDGE_RADIUS**2
        return (2 * heat).masked_fill(~on_ridge, -1e4).softmax(dim=-1) @ self.cells.T

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        return self.decode_heads(self.run_heads(image))

    def decode_heads(self, maps: HeadOutputs) -> dict[str, Tensor]:
        squared = self.compute_squared_distances(self.find_peak(maps.heat))
        point, log_error = _aggregate_votes(maps, squared)
        fraction = (maps.heat.softmax(dim=-1) * (squared < PEAK_RADIUS**2)).sum(dim=-1)
        outputs = {
            "points": point,
            "errors": log_error.exp(),
            "peak_shares": fraction,
            "visible": maps.visible.sigmoid(),
            "flags": maps.flags.sigmoid(),
        }
        if self.config.values:
            outputs["values"] = VALUE_SCALE * maps.values[..., 0]
            outputs["value_errors"] = maps.values[..., 1].exp()
        if self.config.masks:
            outputs["masks"] = _upsample_logits(maps.masks).sigmoid()
        return outputs

    def get_neighbour_cells(self, points: Tensor) -> Tensor:
        """Return the indices of a square of cells around each of `points`, inside the map."""
        rows, columns = (side // STRIDE for side in self.config.shape)
        radius = min(LOSS_RADIUS, (min(rows, columns) - 1) // 2)
        steps = torch.arange(-radius, radius + 1, device=points.device)
        column, row = (points / STRIDE).long().unbind(dim=-1)
        column, row = (
            column.clamp(radius, columns - 1 - radius),
            row.clamp(radius, rows - 1 - radius),
        )
        return (row * columns + column).unsqueeze(-1) + (steps[:, None] * columns + steps).flatten()

    def compute_losses(
        self, batch: Batch, extra_losses: ExtraLosses | None = None
    ) -> dict[str, Tensor]:
        with use_mixed_precision(batch.image):
            maps = self.run_heads(batch.image)
        is_known, targets = batch.points.isfinite().all(dim=-1), batch.points.nan_to_num()
        if extra_losses:
            targets = torch.where(is_known[..., None], targets, self.find_peak(maps.heat.detach()))
        weights = is_known * batch.point_weights.nan_to_num(1)
        points, losses = self._compute_keypoint_losses(maps, targets, weights)
        flag_weight = max(3, 0.6 * len(self.config.flags))
        losses["visible"] = _compute_binary_loss(maps.visible, batch.visible)
        losses["flags"] = flag_weight * _compute_binary_loss(maps.flags, batch.flags)
        outputs = {"points": points, "flags": maps.flags, "masks": maps.masks}
        if self.config.values:
            outputs["values"] = VALUE_SCALE * maps.values[..., 0]
            is_known = batch.values.isfinite()
            error = (outputs["values"] - batch.values.nan_to_num()).abs()
            likelihood = _compute_laplace_nll(error, maps.values[..., 1])
            losses["values"] = compute_masked_mean(error, is_known)
            losses["spread"] += 0.2 * compute_masked_mean(likelihood, is_known)
        # Indexing with a list would copy it to the device, which synchronises.
        if anatomy := [i for i, name in enumerate(self.config.masks) if name != FOREIGN_OBJECT]:
            logits, masks = (
                torch.stack([tensor[:, i] for i in anatomy], dim=1)
                for tensor in (maps.masks, batch.masks)
            )
            losses["masks"] = _compute_anatomy_loss(logits, masks)
        if FOREIGN_OBJECT in self.config.masks:
            index = self.config.masks.index(FOREIGN_OBJECT)
            losses["objects"] = _compute_occlusion_loss(maps.masks[:, index], batch.masks[:, index])
        return losses | (extra_losses(outputs, batch) if extra_losses else {})

    def _compute_keypoint_losses(
        self, maps: HeadOutputs, targets: Tensor, weights: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the keypoints that the cells around `targets` vote for, and their losses."""
        # Distant cells have no target and no vote, so they are left out of the computation.
        cells = self.get_neighbour_cells(targets)
        near = maps.select_cells(cells)
        squared = ((self.cells.T[cells] - targets.unsqueeze(2)) / STRIDE).square().sum(dim=-1)
        target_heat = (-squared / (2 * TARGET_SIGMA**2)).softmax(dim=-1)
        log_heat = near.heat - maps.heat.logsumexp(dim=-1, keepdim=True)
        heat = functional.kl_div(log_heat, target_heat, reduction="none")
        votes = ((near.votes - targets.unsqueeze(-1)).abs().sum(dim=2) * target_heat).sum(dim=-1)
        points, log_error = _aggregate_votes(near, squared)
        error = ((points - targets).square().sum(dim=-1) + 0.01).sqrt()
        return points, {
            "heat": compute_masked_mean(heat.sum(dim=-1), weights),
            "votes": 0.15 * compute_masked_mean(votes, weights),
            "pixels": 0.5 * compute_masked_mean(error, weights),
            "spread": 0.2 * compute_masked_mean(_compute_laplace_nll(error, log_error), weights),
        }

    def load_imagenet(self) -> None:
        weights = download_timm_weights("resnet18.a1_in1k")
        grey = weights["conv1.weight"].sum(1, keepdim=True)
        self.load_state_dict(weights | {"conv1.weight": grey.repeat(1, 2, 1, 1) / 2}, strict=False)


class NarrowLandmarkNet(LandmarkNet):
    """Half the trunk's width, behind a stem of two small convolutions: a quarter of the work."""

    TRUNK_WIDTH, PYRAMID_WIDTH = 32, 32

    def build_stem(self) -> None:
        self.stem = nn.Sequential(
            build_convolution(2, self.TRUNK_WIDTH // 2, stride=2),
            build_convolution(self.TRUNK_WIDTH // 2, self.TRUNK_WIDTH, stride=2),
        )

    def run_stem(self, image: Tensor) -> Tensor:
        return self.stem(image)

    def load_imagenet(self) -> None:
        """No weights of this width are published."""


def _aggregate_votes(maps: HeadOutputs, squared_cells: Tensor) -> tuple[Tensor, Tensor]:
    """Return each keypoint and its expected log error, from the cells that are near it."""
    weights = (maps.heat - (squared_cells / VOTE_RADIUS**2).square()).softmax(dim=-1)
    point = (maps.votes * weights.unsqueeze(2)).sum(dim=-1)
    return point, (maps.log_error * weights.detach()).sum(dim=-1)


def _upsample_logits(logits: Tensor) -> Tensor:
    return functional.interpolate(logits, scale_factor=float(STRIDE), mode="bilinear")


def _compute_anatomy_loss(logits: Tensor, masks: Tensor) -> Tensor:
    """Return Dice and cross-entropy at full resolution, since contours are measured."""
    logits = _upsample_logits(logits)
    is_known, truth, probabilities = (
        masks.isfinite().all((2, 3)),
        masks.nan_to_num(),
        logits.sigmoid(),
    )
    dice = (
        2 * (probabilities * truth).sum((2, 3)) / (probabilities + truth).sum((2, 3)).clamp(min=1)
    )
    return 2 * compute_masked_mean(1 - dice, is_known) + 8 * _compute_binary_loss(logits, masks)


def _compute_occlusion_loss(logits: Tensor, masks: Tensor) -> Tensor:
    """Return the loss by cell. Dice is by image, so that a small object counts as a large one."""
    covered = functional.avg_pool2d(masks, STRIDE)
    truth, probabilities = covered.nan_to_num(), logits.sigmoid() * covered.isfinite()
    overlap, squares = (
        (probabilities * truth).sum((1, 2)),
        (probabilities.square() + truth.square()).sum((1, 2)),
    )
    dice = 2 * overlap / squares.clamp(min=1)
    return compute_masked_mean(1 - dice, truth.sum((1, 2)) > 1) + 8 * _compute_binary_loss(
        logits, covered
    )


def _compute_laplace_nll(error: Tensor, log_expected: Tensor) -> Tensor:
    return error.detach() / log_expected.exp() + log_expected


def _compute_binary_loss(logits: Tensor, truth: Tensor) -> Tensor:
    smoothed = truth.nan_to_num() * 0.99 + 0.005
    loss = functional.binary_cross_entropy_with_logits(logits, smoothed, reduction="none")
    return compute_masked_mean(loss, truth.isfinite())
