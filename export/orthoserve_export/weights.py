"""Files of weights by parameter name: safetensors that are written, and any that are read."""

import json
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from orthoserve.errors import SetupError
from orthoserve_export.net import Net
from orthoserve_export.network_config import NetworkConfig

WeightPrecision = Literal["full", "half"]
SAFETENSORS = ".safetensors"
STATE_DICT_KEYS = ("state_dict", "model_state_dict", "model", "net", "network")
PREFIXES = ("module.", "_orig_mod.", "model.", "net.")
HEATMAP_KERNEL = "maps.weight"
"""It keeps full precision, since keypoint positions are read from its output."""


def write_weights(
    path: Path,
    tensors: Mapping[str, Tensor],
    config: NetworkConfig,
    precision: WeightPrecision,
    provenance: Mapping[str, Any] | None = None,
) -> None:
    """Write a state dict with its `config`, atomically. `half` applies to convolution kernels."""
    stored = {
        name: (
            tensor.half()
            if precision == "half" and tensor.ndim == 4 and name != HEATMAP_KERNEL
            else tensor
        ).contiguous()
        for name, tensor in tensors.items()
        if "num_batches" not in name
    }
    # One key, because several are written in a random order and would change the file's hash.
    metadata = {"orthoserve": json.dumps({"network": asdict(config), "training": provenance or {}})}
    (temporary := path.with_suffix(".partial")).write_bytes(save(stored, metadata))
    temporary.replace(path)


def read_config(path: Path) -> NetworkConfig | None:
    """Return the configuration that `write_weights` stored, or None for any other checkpoint."""
    stored = _read_metadata(path).get("network")
    return TypeAdapter(NetworkConfig).validate_python(stored) if stored else None


def find_config(candidates: Sequence[NetworkConfig], checkpoint: Path) -> NetworkConfig:
    """Return the configuration that `checkpoint` states, or else the candidate that it fits.

    If it fits none, the first is returned, against which `load_network` names the differences.
    """
    if stated := read_config(checkpoint):
        return replace(stated, name=candidates[0].name)
    shapes = {name: tensor.shape for name, tensor in read_tensors(checkpoint).items()}

    def fits(config: NetworkConfig) -> bool:
        tensors = config.build().named_parameters()
        return all(shapes.get(name) == tensor.shape for name, tensor in tensors)

    return next(filter(fits, candidates), candidates[0])


def read_provenance(path: Path) -> dict[str, Any]:
    return _read_metadata(path).get("training", {})


def _read_metadata(path: Path) -> dict[str, Any]:
    if path.suffix.lower() != SAFETENSORS:
        return {}
    try:
        with safe_open(path, "pt") as file:
            return json.loads((file.metadata() or {}).get("orthoserve", "{}"))
    except (OSError, SafetensorError) as error:
        raise SetupError(f"{path} cannot be read as a checkpoint: {error}") from None


def load_network(config: NetworkConfig, checkpoint: Path) -> Net:
    """Return `config`'s network in evaluation mode, with exactly the tensors of `checkpoint`."""
    network, actual = config.build(), read_tensors(checkpoint)
    expected = {k: v for k, v in network.state_dict().items() if "num_batches" not in k}
    problems = {
        "missing": [name for name in expected if name not in actual],
        "misshapen": [
            f"{name} is {tuple(actual[name].shape)}, not {tuple(tensor.shape)}"
            for name, tensor in expected.items()
            if name in actual and actual[name].shape != tensor.shape
        ],
        "not finite": [n for n in expected if n in actual and not actual[n].isfinite().all()],
        # Ignoring these would serve a different network from the one that was trained.
        "unexpected": [n for n in actual if n not in expected and "num_batches" not in n],
    }
    if messages := [
        f"{len(names)} {problem} ({_abbreviate_names(names)})"
        for problem, names in problems.items()
        if names
    ]:
        raise SetupError(
            f"{checkpoint} does not fit the {config.name} network ({config.architecture}). "
            f"Tensors: {', '.join(messages)}."
        )
    network.load_state_dict(actual, strict=False)
    return network.eval()


def _abbreviate_names(names: list[str]) -> str:
    return "; ".join(names if len(names) <= 3 else [*names[:3], "..."])


def read_tensors(checkpoint: Path) -> dict[str, Tensor]:
    """Return the state dict, unwrapped from a training framework's. No code is unpickled."""
    try:
        if checkpoint.suffix.lower() == SAFETENSORS:
            saved: Any = load_file(checkpoint)
        else:
            saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise SetupError(
            f"{checkpoint} is damaged, or holds Python objects, which are not loaded because they "
            "can run code. Save the weights alone: torch.save(model.state_dict(), path)."
        ) from None
    except (OSError, RuntimeError, EOFError, KeyError, IndexError, SafetensorError) as error:
        raise SetupError(f"{checkpoint} cannot be read as a checkpoint: {error}") from None
    while isinstance(saved, dict) and (
        key := next((key for key in STATE_DICT_KEYS if isinstance(saved.get(key), dict)), None)
    ):
        saved = saved[key]
    pairs = saved.items() if isinstance(saved, dict) else ()
    tensors = {str(name): value for name, value in pairs if isinstance(value, Tensor)}
    if not tensors:
        raise SetupError(f"{checkpoint} holds no state dict.")
    while prefix := next((p for p in PREFIXES if all(n.startswith(p) for n in tensors)), None):
        tensors = {name.removeprefix(prefix): value for name, value in tensors.items()}
    return tensors
