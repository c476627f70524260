"""Keypoints, angles, scores and overlays from hip and leg images. For research use."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime reads this on import; without it, it writes a device id under the home folder.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from orthoserve.errors import Refusal
    from orthoserve.pipeline import Engine, analyse, report
    from orthoserve.result import Result

__version__ = "0.3.0"
__all__ = ["Engine", "Refusal", "Result", "analyse", "report"]
_HOMES = {
    "Engine": "pipeline",
    "analyse": "pipeline",
    "report": "pipeline",
    "Refusal": "errors",
    "Result": "result",
}


def __getattr__(name: str) -> Any:
    # Decoder helpers import this package too, and must not pay for ONNX Runtime.
    if name not in _HOMES:
        raise AttributeError(f"module 'orthoserve' has no attribute {name!r}")
    return getattr(import_module(f"orthoserve.{_HOMES[name]}"), name)
