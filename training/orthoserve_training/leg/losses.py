"""The loss on the slopes of the joint lines."""

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from orthoserve.analyses.long_leg.roi import KEYPOINTS
from orthoserve_export.net import Batch, compute_masked_mean

LINE_WEIGHTS = {"femoral_condyle": 0.15, "tibial_plateau": 0.25, "plafond": 0.15}
"""Per degree."""


def compute_slope_loss(outputs: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
    """Return the error of each labelled joint line's slope.

    The keypoint loss is dominated by where a line ends, which no angle depends on.
    """
    total = outputs["points"].new_zeros(())
    for line, weight in LINE_WEIGHTS.items():
        lateral, medial = (KEYPOINTS.index(f"{line}_{end}") for end in ("lateral", "medial"))
        predicted = outputs["points"][:, lateral] - outputs["points"][:, medial]
        expected = batch.points[:, lateral] - batch.points[:, medial]
        is_labelled, expected = expected.isfinite().all(dim=-1), expected.nan_to_num(1)
        cross = predicted[:, 0] * expected[:, 1] - predicted[:, 1] * expected[:, 0]
        degrees = torch.rad2deg(cross / expected.square().sum(dim=-1).clamp(min=1))
        errors = smooth_l1_loss(degrees, torch.zeros_like(degrees), reduction="none", beta=0.2)
        total = total + weight * compute_masked_mean(errors, is_labelled)
    return {"slopes": total}
