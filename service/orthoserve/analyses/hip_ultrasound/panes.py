"""A split screen's two panes, and the line between them."""

from dataclasses import dataclass, replace

import numpy as np

from orthoserve.analyses.hip_ultrasound.inspection import Inspector
from orthoserve.analyses.hip_ultrasound.roi import SPLITS
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.prediction import Prediction

OVERLAP = 0.04
"""Of the screen: how far each half is searched beyond the middle."""
MAX_DIVIDER_OFFSET = 0.2
SEAM_STEP = 3
"""Across a seam, intensities change this many times more than between other neighbours."""
BLANK_SPREAD = 0.01
"""Of the screen's range of intensities."""


@dataclass(frozen=True)
class Pane:
    """The stored pixels from `start` to `stop` along x (axis 0) or y. By default, all of them."""

    number: int | None = None
    """1 for the left or upper pane, 2 for the other."""
    axis: int = 0
    start: int = 0
    stop: int | None = None

    def crop_screen(self, screen: GreyImage) -> GreyImage:
        if self == WHOLE_SCREEN:
            return screen
        span = slice(self.start, self.stop)
        pixels = screen.pixels[span] if self.axis else screen.pixels[:, span]
        return GreyImage(pixels, (screen.pitch[0], screen.pitch[1]), inverted=screen.inverted)

    def get_origin(self, screen: GreyImage) -> np.ndarray:
        return np.eye(2)[self.axis] * self.start * screen.pitch

    def map_to_screen(self, prediction: Prediction, screen: GreyImage) -> Prediction:
        """Return `prediction` in `screen`'s coordinates, with nothing visible outside the pane."""
        origin, is_inside = (
            self.get_origin(screen),
            self.crop_screen(screen).compute_margin(prediction.points),
        )
        return prediction._replace(
            points=prediction.points + origin,
            visible=prediction.visible * (is_inside > 0),
            crop=replace(prediction.crop, centre=prediction.crop.centre + origin),
        )


WHOLE_SCREEN = Pane()


def find_panes(screen: GreyImage, inspector: Inspector) -> list[Pane]:
    """Return the one or two panes of `screen`.

    If the network does not classify splits, both halves are always searched for a hip.
    """
    flags, thresholds = inspector.predict_screen(screen).flags, inspector.thresholds
    probabilities = [flags.get(split, thresholds["split_candidate"]) for split in SPLITS]
    for axis in sorted((0, 1), key=lambda axis: -probabilities[axis]):
        if probabilities[axis] < thresholds["split_candidate"]:
            break
        between = _find_gap_between_heads(screen, axis, inspector)
        if between is None and probabilities[axis] > thresholds["split"]:
            length = screen.pixels.shape[1 - axis]
            between = length * (0.5 - MAX_DIVIDER_OFFSET), length * (0.5 + MAX_DIVIDER_OFFSET)
        if between is not None:
            divider = _find_divider(screen.pixels if axis else screen.pixels.T, *between)
            return [Pane(1, axis, stop=divider), Pane(2, axis, start=divider)]
    return [WHOLE_SCREEN]


def _find_gap_between_heads(
    screen: GreyImage, axis: int, inspector: Inspector
) -> tuple[float, float] | None:
    """Return the span between the heads in stored pixels along `axis`, if each half has one."""
    length, edges = screen.pixels.shape[1 - axis], []
    halves = (
        (Pane(1, axis, stop=round(length * (0.5 + OVERLAP))), 1),
        (Pane(2, axis, start=round(length * (0.5 - OVERLAP))), -1),
    )
    for half, towards_middle in halves:
        head = inspector.find_head(half.crop_screen(screen))
        if head is None:
            return None
        centre, radius = head
        edge = (centre + half.get_origin(screen))[axis] + towards_middle * radius
        edges.append(float(edge / screen.pitch[axis]))
    return (edges[0], edges[1]) if edges[1] - edges[0] > 2 else None


def _find_divider(lines: np.ndarray, first: float, last: float) -> int:
    """Return the blank row or seam from `first` to `last` that is nearest the middle."""
    start, stop = max(int(first), 1), min(int(last), len(lines) - 1)
    band = lines[start - 1 : stop, ::2].astype(np.float32)
    steps = abs(np.diff(band, axis=0)).mean(axis=1)
    is_seam = steps > SEAM_STEP * np.median(steps)
    is_blank = band[1:].std(axis=1) < BLANK_SPREAD * np.ptp(band)
    rows = np.arange(start, stop)
    candidates = rows[is_seam | is_blank] if (is_seam | is_blank).any() else rows
    return int(candidates[abs(candidates - len(lines) / 2).argmin()])
