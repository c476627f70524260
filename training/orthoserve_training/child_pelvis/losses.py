"""The extra loss of the children's network."""

import torch
from torch import Tensor
from torch.nn import functional

from orthoserve_export.net import Batch
from orthoserve_training.child_pelvis.network import KEYPOINT_INDEX

ROOF_ANGLE_WEIGHT = 0.3


def _compute_roof_angle(points: Tensor) -> Tensor:
    roof = points[:, KEYPOINT_INDEX["acetabulum_lateral"]] - points[:, KEYPOINT_INDEX["triradiate"]]
    # The clamp bounds the gradient where the two keypoints coincide.
    return torch.rad2deg(torch.atan2(-roof[:, 1], roof[:, 0].clamp(min=5)))


def compute_roof_loss(outputs: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
    """Return the smooth L1 error of the roof's angle in degrees, which the index is made of."""
    target = _compute_roof_angle(batch.points)
    weights = batch.targets["roof_weight"].reshape(-1) * target.isfinite()
    angle = _compute_roof_angle(outputs["points"].float())
    errors = functional.smooth_l1_loss(angle, target.nan_to_num(), reduction="none")
    return {"roof": ROOF_ANGLE_WEIGHT * (errors * weights).sum() / weights.sum().clamp(min=1)}
