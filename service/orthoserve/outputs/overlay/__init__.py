"""The impression, the upright image with its lines, and a table, as pixels, JPEG or PNG."""

import numpy as np

from orthoserve.engine import Outcome
from orthoserve.outputs.overlay.canvas import OverlayCanvas
from orthoserve.result import Overlay


def render_overlay(*outcomes: Outcome) -> np.ndarray:
    """Return one annotated BGR picture for `outcomes`, which are all of one image."""
    return OverlayCanvas(outcomes).pixels


def encode_overlay(outcome: Outcome) -> Overlay | None:
    """Return the overlay that `outcome.options` request: the bare image if `drawing` is set."""
    options = outcome.options
    if options.overlay == "none":
        return None
    return OverlayCanvas([outcome], is_annotated=not options.drawing).encode(options.overlay)
