"""The hips in one pane of a still or a loop, each on its best frame."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from orthoserve.analyses.hip_ultrasound import roi
from orthoserve.analyses.hip_ultrasound.caption import Caption
from orthoserve.analyses.hip_ultrasound.inspection import (
    NOT_A_HIP,
    Inspector,
    find_layout,
    get_plane_score,
    is_decentred,
)
from orthoserve.analyses.hip_ultrasound.panes import Pane
from orthoserve.analyses.hip_ultrasound.screen_text import read_caption
from orthoserve.errors import NotApplicable
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.result import Side
from orthoserve.runtime.prediction import Prediction

SAMPLED_FRAMES = 6
"""The layout and the captions of a loop are read on this many frames, evenly spread."""
PLANE_FRAME_COUNT, DECENTRED_FRAME_COUNT = 5, 3
"""The number of frames of each caption whose ROI is predicted."""
RUN_LENGTH = 8
"""At least one frame in this many is scored, even if none changes."""
THUMBNAIL_SIDE, MIN_CHANGE = 48, 0.06
"""A frame has changed if some pixel of its thumbnail has, by this fraction of its range."""


@dataclass(frozen=True, eq=False)
class HipCandidate:
    frame: int
    pane: Pane
    prediction: Prediction
    """On the whole screen."""
    caption: Caption
    decentred_frames: list[int] = field(default_factory=list)
    other_side: Side | None = None
    """The hip that other frames of the loop show."""


class FrameScore(NamedTuple):
    """The probabilities from one pass on a whole frame."""

    frame: int
    plane: float
    decentred: float


def _sample_frame_indices(count: int) -> list[int]:
    return np.unique(np.linspace(0, count - 1, SAMPLED_FRAMES).astype(int)).tolist()


@dataclass(frozen=True)
class PaneReader:
    pane: Pane
    read_screen: Callable[[int], GreyImage]
    inspector: Inspector
    thread_count: int

    def analyse_frame(self, frame: int, screen: GreyImage) -> HipCandidate:
        """Return the hip in this pane of `screen`, which is frame number `frame`."""
        image = self.pane.crop_screen(screen)
        prediction = self.pane.map_to_screen(self.inspector.predict_hip(image), screen)
        return HipCandidate(frame, self.pane, prediction, self._read_caption(image))

    def analyse_loop(self, frame_count: int) -> list[HipCandidate]:
        """Return the best hip, or the best of each side that the captions name.

        Only the plane decides. The angles are not computed until the frame is chosen.
        """
        samples = {frame: self._read_pane(frame) for frame in _sample_frame_indices(frame_count)}
        predictions = [self.inspector.predict_screen(image) for image in samples.values()]
        scores = self._score_frames(frame_count, predictions)
        captions = {frame: self._read_caption(image) for frame, image in samples.items()}
        hips, refusal = [], NOT_A_HIP
        min_decentred = self.inspector.thresholds["decentred_candidate"]
        for frame in _shortlist_frames(scores, captions, min_decentred):
            try:
                hips.append(self.analyse_frame(frame, self.read_screen(frame)))
            except NotApplicable as error:
                refusal = error.code, str(error)
        if not hips:
            raise NotApplicable(*refusal)
        named = [*captions.values(), *(hip.caption for hip in hips)]
        return _select_best_per_side(hips, {caption.side for caption in named if caption.side})

    def _read_pane(self, frame: int) -> GreyImage:
        return self.pane.crop_screen(self.read_screen(frame))

    def _read_caption(self, image: GreyImage) -> Caption:
        return read_caption(image.pixels, self.thread_count)

    def _score_frames(self, frame_count: int, predictions: list[Prediction]) -> list[FrameScore]:
        upright = roi.undo_layout(predictions[0].crop, find_layout(predictions))

        starts = range(0, frame_count, RUN_LENGTH)
        runs = [range(start, min(start + RUN_LENGTH, frame_count)) for start in starts]
        # One frame is decoded while the network runs on another.
        with ThreadPoolExecutor(2) as pool:
            return list(
                chain.from_iterable(pool.map(partial(self._score_frame_run, upright), runs))
            )

    def _score_frame_run(self, upright: Crop, run: range) -> list[FrameScore]:
        """Return the scores of the frames in `run` that differ from the last one scored."""
        scores, previous_thumbnail = [], None
        for frame in run:
            image = self._read_pane(frame)
            thumbnail = _make_thumbnail(image)
            if previous_thumbnail is not None and _is_unchanged(thumbnail, previous_thumbnail):
                continue
            prediction, previous_thumbnail = (
                self.inspector.predict_screen(image, upright),
                thumbnail,
            )
            is_hip, decentred = prediction.flags["coronal_hip"], prediction.flags["decentred"]
            scores.append(
                FrameScore(frame, is_hip * get_plane_score(prediction), is_hip * decentred)
            )
        return scores


def _make_thumbnail(image: GreyImage) -> np.ndarray:
    step = max(min(image.pixels.shape) // (4 * THUMBNAIL_SIDE), 1)
    sparse = image.pixels[::step, ::step].astype(np.float32)
    return cv2.resize(sparse, (THUMBNAIL_SIDE, THUMBNAIL_SIDE), interpolation=cv2.INTER_AREA)


def _is_unchanged(thumbnail: np.ndarray, before: np.ndarray) -> bool:
    return bool(abs(thumbnail - before).max() <= MIN_CHANGE * np.ptp(before))


def _shortlist_frames(
    scores: list[FrameScore], captions: dict[int, Caption], min_decentred: float
) -> list[int]:
    """Return the best frames of each caption. A frame has that of the nearest in `captions`."""
    by_caption: dict[Caption, list[FrameScore]] = {}
    for score in scores:
        nearest = min(captions, key=lambda frame: abs(frame - score.frame))
        by_caption.setdefault(captions[nearest], []).append(score)
    frames = []
    for group in by_caption.values():
        planes = sorted(group, key=lambda score: -score.plane)[:PLANE_FRAME_COUNT]
        suspects = sorted(group, key=lambda score: -score.decentred)[:DECENTRED_FRAME_COUNT]
        frames += [score.frame for score in planes]
        frames += [score.frame for score in suspects if score.decentred > min_decentred]
    return list(dict.fromkeys(frames))


def rank_candidate(hip: HipCandidate) -> tuple[bool, float]:
    """Return a sort key: whether `hip` can be given a Graf type, and then its plane score."""
    plane, caption = get_plane_score(hip.prediction), hip.caption
    return plane >= 0.5 and not caption.is_stress and not caption.is_transverse, plane


def _select_best_per_side(hips: list[HipCandidate], sides: set[Side]) -> list[HipCandidate]:
    groups = [[hip for hip in hips if hip.caption.side == side] for side in sorted(sides)]
    if len(sides) < 2 or not any(groups):
        groups = [hips]
    chosen = []
    for group in filter(None, groups):
        best = max(group, key=rank_candidate)
        # A frame with no caption may be of either hip, so it warns both.
        related = [hip for hip in hips if hip in group or hip.caption.side is None]
        decentred = sorted(hip.frame for hip in related if is_decentred(hip.prediction))
        other_side = next(iter(sides - {best.caption.side})) if len(sides) == 2 else None
        chosen.append(replace(best, decentred_frames=decentred, other_side=other_side))
    return chosen
