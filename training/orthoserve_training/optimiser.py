"""PyTorch's optimisers and learning-rate schedules, as one object for the trainer."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import ReduceLROnPlateau

from orthoserve_export.net import has_bfloat16

OptimiserName = Literal["muon", "adam", "sgd"]
ScheduleName = Literal["linear", "constant", "plateau"]
MOMENTUM, WEIGHT_DECAY, MAX_GRADIENT_NORM = 0.9, 0.05, 10
WARM_UP_STEPS = 40
DECAY_FRACTION = 0.6
"""The last part of a run, over which a `linear` schedule falls to zero."""


class Optimiser:
    """`muon` gives the hidden convolutions to Muon, which needs far fewer steps than AdamW."""

    def __init__(
        self, network: nn.Module, name: OptimiserName, schedule: ScheduleName, learning_rate: float
    ) -> None:
        self._parameters = [p for p in network.parameters() if p.requires_grad]
        self._schedule, self._peak_rate = schedule, learning_rate
        # The first convolution and the heads, which have a bias, are not hidden layers.
        convolutions = [m for m in network.modules() if isinstance(m, nn.Conv2d)][1:]
        kernels = [m.weight for m in convolutions if m.bias is None and name == "muon"]
        kernels = [kernel for kernel in kernels if kernel.requires_grad]
        others = [p for p in self._parameters if all(p is not kernel for kernel in kernels)]
        self._optimisers: list[torch.optim.Optimizer] = [
            torch.optim.SGD(others, learning_rate, MOMENTUM, weight_decay=1e-4)
            if name == "sgd"
            else torch.optim.AdamW(others, learning_rate, weight_decay=0, fused=True)
        ]
        self._matrices = [(kernel, _view_as_matrix(kernel.detach())) for kernel in kernels]
        if kernels:
            muon = torch.optim.Muon if has_bfloat16(kernels[0].device) else Float32Muon
            self._optimisers.append(
                muon(
                    [matrix for _, matrix in self._matrices],
                    weight_decay=WEIGHT_DECAY,
                    momentum=MOMENTUM,
                    adjust_lr_fn="match_rms_adamw",
                )
            )
        self._plateau = ReduceLROnPlateau(self._optimisers[0], factor=0.2, patience=2, threshold=0)

    def step(self, step: int, progress: float) -> Tensor:
        """Apply the gradients at `progress`, from 0 to 1. Return whether they were all finite.

        A non-finite gradient is zeroed on the device, since testing it would synchronise.
        """
        norm = nn.utils.clip_grad_norm_(self._parameters, MAX_GRADIENT_NORM)
        for parameter in self._parameters:
            if parameter.grad is not None:
                parameter.grad.nan_to_num_(0, 0, 0)
        for kernel, matrix in self._matrices:
            matrix.grad = None if kernel.grad is None else _view_as_matrix(kernel.grad)
        decay = (1 - progress) / DECAY_FRACTION if self._schedule == "linear" else 1
        rate = self._peak_rate * min((step + 1) / WARM_UP_STEPS, 1, decay)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.step()
        return norm.isfinite()

    def report_validation_loss(self, loss: float) -> None:
        """A `plateau` schedule divides the rate by 5 after three checks with no lower loss."""
        if self._schedule == "plateau":
            self._optimisers[0].param_groups[0]["lr"] = self._peak_rate
            self._plateau.step(loss)
            self._peak_rate = float(self._plateau.get_last_lr()[0])

    def state_dict(self) -> dict[str, Any]:
        return {
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            "plateau": self._plateau.state_dict(),
            "peak_rate": self._peak_rate,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        self._plateau.load_state_dict(state["plateau"])
        self._peak_rate = state["peak_rate"]


class Float32Muon(torch.optim.Muon):
    """PyTorch's Muon always iterates in bfloat16, which many CPUs emulate 25 times slower."""

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        [group] = self.param_groups
        linear, cubic, quintic = group["ns_coefficients"]
        for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
            momentum = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            is_tall = len(update) > update.shape[1]
            update = (update.T if is_tall else update) / update.norm().clamp(min=group["eps"])
            for _ in range(group["ns_steps"]):
                gram = update @ update.T
                polynomial = gram.addmm(gram, gram, beta=cubic, alpha=quintic)
                update = update.addmm(polynomial, update, beta=linear)
            step_size = group["lr"] * 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * WEIGHT_DECAY)
            matrix.sub_(update.T if is_tall else update, alpha=step_size)


def _view_as_matrix(kernel: Tensor) -> Tensor:
    """Return a channels-last kernel as the 2-D view that Muon requires, sharing its memory."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
