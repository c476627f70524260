"""The checks that a graph passes before it goes into a pack."""

from pathlib import Path

import numpy as np
import onnxruntime
import torch

from orthoserve.errors import SetupError
from orthoserve_export.net import Net

TOLERANCES = {"points": 0.1, "values": 0.1, "visible": 0.02, "flags": 0.02, "masks": 0.02}
"""In pixels of the network's input, in degrees, and in probability."""
PARITY_QUANTILES = {"points": 0.9, "masks": 0.999}
"""Rounding can move a near-tie to the next cell, or shift a mask's edge slightly."""
BATCH_TOLERANCE = 1e-3


def check_parity(network: Net, graph: Path, images: np.ndarray) -> None:
    session = _create_session(graph)
    differences: dict[str, list[np.ndarray]] = {}
    for image in images[:, None]:
        with torch.no_grad():
            expected = network(torch.from_numpy(image))
        for name, actual in _run_session(session, image).items():
            differences.setdefault(name, []).append(actual - expected[name].numpy())
    for name in (name for name in TOLERANCES if name in differences):
        difference = (
            np.linalg.norm(differences[name], axis=-1)
            if name == "points"
            else np.abs(differences[name])
        )
        quantile = np.quantile(difference, PARITY_QUANTILES.get(name, 1)) if difference.size else 0
        if not quantile <= TOLERANCES[name]:
            raise SetupError(
                f"ONNX and PyTorch disagree on {graph.name}: "
                f"{name} by {quantile:.3f}, and the limit is {TOLERANCES[name]}."
            )


def has_independent_rows(graph: Path, images: np.ndarray) -> bool:
    """Return whether different images get in one batch, in either order, what each gets alone.

    Tracing can fix the batch size at one, and one patient's image would then move another's points.
    """
    session = _create_session(graph)
    distinct_images = np.stack([images[0], -images[-1][:, ::-1], np.zeros_like(images[0])])
    unbatched = [_run_session(session, image[None]) for image in distinct_images]
    for order in ([0, 1, 2], [1, 0]):
        try:
            batched = _run_session(session, distinct_images[order])
        # ONNX Runtime's errors share no base class.
        except Exception:
            return False
        for name, actual in batched.items():
            expected = np.concatenate([unbatched[row][name] for row in order])
            if actual.shape != expected.shape:
                return False
            if not np.allclose(actual, expected, BATCH_TOLERANCE, BATCH_TOLERANCE):
                return False
    return True


def _create_session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _run_session(
    session: onnxruntime.InferenceSession, images: np.ndarray
) -> dict[str, np.ndarray]:
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, {"image": images}), strict=True))
