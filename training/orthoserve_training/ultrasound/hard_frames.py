"""Real frames that are covered, degraded, paired, stretched or surrounded by other text."""

from collections.abc import Callable, Mapping
from itertools import product

import cv2
import numpy as np

from orthoserve.analyses.hip_ultrasound.screen_text import read_caption
from orthoserve.errors import NotApplicable
from orthoserve.pipeline import Engine
from orthoserve.result import Result
from orthoserve_training.evaluation import Proportion, try_analyse_pixels
from orthoserve_training.occlusion_evaluation import (
    NO_PIXELS,
    OcclusionRecord,
    evaluate_occlusion,
    summarise_occlusion,
)
from orthoserve_training.ultrasound.frames import Frame
from orthoserve_training.ultrasound.held_out import ROUTE, get_alpha_and_coverage
from orthoserve_training.ultrasound.screen_words import add_text_around

OBJECT_SIZE = 0.1
"""Of the keypoints' span: about 3 mm."""
STRETCH_FACTORS = (1.25, 1.5)
GENERATED_LINES_PER_SCREEN = 3
CleanResults = Mapping[Frame, Result]


def summarise_alterations(folds: list[Engine], clean: CleanResults) -> list[Proportion]:
    """Return the outcomes of each alteration of the frames in `clean`."""
    occluded = (
        record
        for fold, engine in enumerate(folds)
        for record in evaluate_occlusion(
            engine, ROUTE, [f.pixels for f in clean if f.fold == fold], size=OBJECT_SIZE, seed=fold
        )
    )
    return [
        *summarise_occlusion(occluded),
        *_summarise_degradations(folds, clean),
        *_summarise_splits(folds, clean),
        *_summarise_stretches(folds, clean),
    ]


def summarise_sides(frames: list[Frame]) -> list[Proportion]:
    """Return how often the caption of each of `frames` is read, alone and among generated text."""
    rng = np.random.default_rng(0)
    screens = {
        "": [frame.pixels for frame in frames],
        f", among {GENERATED_LINES_PER_SCREEN} generated names, titles or menu entries": [
            add_text_around(frame.pixels, GENERATED_LINES_PER_SCREEN, rng) for frame in frames
        ],
    }
    figures = []
    for suffix, images in screens.items():
        pairs = [(read_caption(i, 1).side, f.side) for i, f in zip(images, frames, strict=True)]
        figures += [
            Proportion(f"Shown side read{suffix}", [read == true for read, true in pairs if true]),
            Proportion(f"Wrong side{suffix}", [read not in (true, None) for read, true in pairs]),
        ]
    return figures


def _compare_altered(
    folds: list[Engine], frame: Frame, pixels: np.ndarray, clean: Result
) -> OcclusionRecord:
    # `side` keeps the two results comparable if the alteration spoils the caption.
    result = try_analyse_pixels(folds[frame.fold], ROUTE, pixels, side=frame.side)
    return OcclusionRecord(None, "altered", NO_PIXELS, clean, result)


def _choose_keypoint(frame: Frame, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(frame.contours.get_keypoints())


def add_calipers(frame: Frame, rng: np.random.Generator) -> np.ndarray:
    """Return `frame` with a yellow cross on a keypoint, and a line from it to another."""
    screen = cv2.cvtColor(frame.pixels, cv2.COLOR_GRAY2BGR)
    radius = frame.contours.radius
    ends = [_choose_keypoint(frame, rng) + rng.normal(0, 0.05 * radius, 2) for _ in range(2)]
    start, stop = (end.astype(int).tolist() for end in ends)
    cv2.line(screen, start, stop, (0, 255, 255), 1, cv2.LINE_AA)
    for end in (start, stop):
        cv2.drawMarker(screen, end, (0, 255, 255), markerSize=int(radius / 5), thickness=2)
    return screen


def add_doppler(frame: Frame, rng: np.random.Generator) -> np.ndarray:
    """Return `frame` with a red or a blue vessel through a keypoint."""
    screen = cv2.cvtColor(frame.pixels, cv2.COLOR_GRAY2BGR)
    radius = frame.contours.radius
    course = np.cumsum(rng.normal(0, 0.12 * radius, (5, 2)), axis=0)
    course += _choose_keypoint(frame, rng) - course[2]
    colour = (220, 70, 20) if rng.random() < 0.5 else (10, 40, 210)
    width = int(radius * rng.uniform(0.12, 0.3))
    return cv2.polylines(screen, [course.astype(np.int32)], False, colour, width)


def add_shadow(frame: Frame, rng: np.random.Generator) -> np.ndarray:
    """Return `frame` with a dark wedge from the skin down through a keypoint."""
    x, rows = _choose_keypoint(frame, rng)[0], len(frame.pixels)
    half = frame.contours.radius * rng.uniform(0.15, 0.4)
    wedge = np.array([[x - half / 2, 0], [x + half / 2, 0], [x + half, rows], [x - half, rows]])
    shade = cv2.fillPoly(np.ones(frame.pixels.shape, np.float32), [wedge.astype(np.int32)], 0.15)
    return (frame.pixels * cv2.blur(shade, (9, 9))).astype(np.uint8)


def add_noise(frame: Frame, rng: np.random.Generator) -> np.ndarray:
    """Return `frame` with heavy speckle, and then a gain that saturates the bone."""
    coarse = np.array(frame.pixels.shape) * 50 // int(frame.contours.radius)
    speckle = cv2.resize(rng.rayleigh(0.8, coarse).astype(np.float32), frame.pixels.shape[::-1])
    return np.clip(1.6 * frame.pixels * speckle, 0, 255).astype(np.uint8)


DEGRADATIONS: dict[str, Callable[[Frame, np.random.Generator], np.ndarray]] = {
    "Calipers": add_calipers,
    "Doppler colour": add_doppler,
    "Shadow": add_shadow,
    "Noise and saturation": add_noise,
}


def _summarise_degradations(folds: list[Engine], clean: CleanResults) -> list[Proportion]:
    figures = []
    for name, degrade in DEGRADATIONS.items():
        rng = np.random.default_rng(0)
        records = [_compare_altered(folds, f, degrade(f, rng), clean[f]) for f in clean]
        figures += [
            Proportion(f"{name}, wrong value", [bool(record.wrong) for record in records]),
            Proportion(f"{name}, values still given", [k for r in records for k in r.kept]),
        ]
    return figures


def join_frames(first: np.ndarray, second: np.ndarray, stacked: bool, gap: int) -> np.ndarray:
    """Return a split screen of `first` and `second`, which is resized to match."""
    second = cv2.resize(second, first.shape[::-1], interpolation=cv2.INTER_AREA)
    after = ((0, gap), (0, 0)) if stacked else ((0, 0), (0, gap))
    return np.concatenate([np.pad(first, after), second], axis=0 if stacked else 1)


def _crop_tissue(frame: Frame) -> np.ndarray:
    (left, top), (right, bottom) = frame.tissue_box
    return frame.pixels[top:bottom, left:right]


def _summarise_splits(folds: list[Engine], clean: CleanResults) -> list[Proportion]:
    """Join each frame to another of its fold, in one of eight arrangements."""
    rng, is_refused, is_close = np.random.default_rng(0), [], []
    arrangements = list(product((False, True), (0, 24), (False, True)))
    for index, first in enumerate(clean):
        stacked, gap, is_tissue_only = arrangements[index % len(arrangements)]
        # Of one shape, so that neither is stretched to fit.
        others = [
            f for f in clean if f.fold == first.fold and (f.tissue_box == first.tissue_box).all()
        ]
        pair = first, others[rng.integers(len(others))]
        panes = [_crop_tissue(frame) if is_tissue_only else frame.pixels for frame in pair]
        screen, engine = join_frames(panes[0], panes[1], stacked, gap), folds[first.fold]
        is_refused.append(try_analyse_pixels(engine, ROUTE, screen) is None)
        try:
            results = engine.auto(cv2.imencode(".png", screen)[1].tobytes(), overlay="none")
        except NotApplicable:
            results = []
        by_pane = {result.image.pane: result for result in results}
        for pane, frame in enumerate(pair, 1):
            actual, expected = map(get_alpha_and_coverage, (by_pane.get(pane), clean[frame]))
            is_close.append(bool((abs(actual - expected) <= (3, 6)).all()))
    return [
        Proportion("Split screen, refused by the route", is_refused),
        Proportion("Split screen, panes from `auto` within 3 degrees and 6 points", is_close),
    ]


def _summarise_stretches(folds: list[Engine], clean: CleanResults) -> list[Proportion]:
    figures = []
    for factor in STRETCH_FACTORS:
        records = []
        for index, frame in enumerate(clean):
            fx, fy = (1 / factor, 1.0) if index % 2 else (1.0, 1 / factor)
            pixels = cv2.resize(frame.pixels, None, fx=fx, fy=fy, interpolation=cv2.INTER_AREA)
            records.append(_compare_altered(folds, frame, pixels, clean[frame]))
        figures += [
            Proportion(f"Stretched {factor} times, refused", [r.result is None for r in records]),
            Proportion(f"Stretched {factor} times, wrong value", [bool(r.wrong) for r in records]),
        ]
    return figures
