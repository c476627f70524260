"""Fills the unknown labels of a batch with the predictions of the network's parent."""

from collections.abc import Collection
from copy import deepcopy

import torch
from torch import Tensor

from orthoserve_export.landmark_net import LandmarkNet
from orthoserve_export.net import Batch, use_mixed_precision

MIN_VISIBILITY, MIN_PEAK_FRACTION = 0.8, 0.7
"""A less confident keypoint of the parent is no label."""


class Teacher:
    """A frozen copy of a network as it was before training."""

    def __init__(self, network: LandmarkNet, inherited_outputs: Collection[str]) -> None:
        self._network = deepcopy(network).eval().requires_grad_(False)
        self._is_inherited = {
            field: torch.tensor(
                [name in inherited_outputs for name in getattr(network.config, field)],
                dtype=torch.bool,
                device=network.cells.device,
            )
            for field in ("points", "flags", "values", "masks")
        }

    @torch.no_grad()
    def fill_labels(self, batch: Batch) -> Batch:
        with use_mixed_precision(batch.image):
            maps = self._network.run_heads(batch.image)
        outputs, is_inherited = self._network.decode_heads(maps), self._is_inherited
        is_confident = (
            (outputs["visible"] > MIN_VISIBILITY)
            & (outputs["peak_shares"] > MIN_PEAK_FRACTION)
            & (batch.visible != 0)
        )
        usable = {
            "points": (is_inherited["points"] & is_confident)[..., None],
            "visible": is_inherited["points"],
            "flags": is_inherited["flags"],
            "values": is_inherited["values"],
            "masks": is_inherited["masks"][:, None, None],
        }
        filled: dict[str, Tensor] = {}
        for field in usable.keys() & outputs.keys():
            labels = getattr(batch, field)
            filled[field] = torch.where(labels.isnan() & usable[field], outputs[field], labels)
        return batch._replace(**filled)  # type: ignore[arg-type]
