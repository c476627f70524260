"""A scanner's screen: text, rulers and a grey bar around one frame, or around two."""

from dataclasses import replace

import cv2
import numpy as np

from orthoserve_training.ultrasound.frames import Frame

WORDS = ("RT HIP", "LEFT", "Coronal", "Trans", "FLEX", "L12-5", "MI 0.6", "Gn 54", "4.0cm", "a 61")


def compose_screen(frame: Frame, rng: np.random.Generator) -> Frame:
    rows, columns = frame.pixels.shape
    is_cropped = rng.random() < 0.25
    margins = rng.uniform(0, 0.9 if rng.random() < 0.25 else 0.3, (2, 2))
    if is_cropped:
        margins[:] = 0
    (left, top), (right, bottom) = (margins * [columns, rows]).astype(int)
    tissue = frame.pixels
    if frame.view == "other" and rng.random() < 0.6:
        tissue = _mask_to_sector(tissue, rng)
    background = int(rng.choice([0, 0, 0, int(rng.integers(60))]))
    screen = cv2.copyMakeBorder(
        tissue, top, bottom, left, right, cv2.BORDER_CONSTANT, value=background
    )
    for _ in range(rng.poisson(1 if is_cropped else 7)):
        _draw_word(screen, rng)
    if rng.random() < 0.6:
        x = int(rng.choice([left + 2, left + columns - 8, left + columns + 6]))
        _draw_ruler(screen[top : top + rows, x : x + 4], rng)
    if not is_cropped and rng.random() < 0.6:
        _draw_grey_bar(screen, rng)
    offset = np.array([left, top])
    hip = frame.contours.transform_points(lambda points: points + offset)
    return replace(frame, pixels=screen, tissue_box=frame.tissue_box + offset, contours=hip)


def _mask_to_sector(tissue: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    rows, columns = tissue.shape
    fan, half = np.zeros_like(tissue), rng.uniform(25, 45)
    cv2.ellipse(fan, (columns // 2, -rows // 6), (rows, rows), 90, -half, half, 1, -1)
    return tissue * fan


def _draw_word(screen: np.ndarray, rng: np.random.Generator) -> None:
    """Words such as `Trans` fall at random, so that the network cannot learn to read the view."""
    height, width = screen.shape
    position = rng.integers((width, height))
    if rng.random() < 0.8:
        axis = rng.integers(2)
        position[axis] = rng.choice([0.03, 0.9]) * screen.shape[1 - axis]
    size = rng.uniform(0.7, 1.6) * height / 900
    word, intensity = str(rng.choice(WORDS)), int(rng.integers(150, 256))
    cv2.putText(screen, word, tuple(position.tolist()), cv2.FONT_HERSHEY_SIMPLEX, size, intensity)


def _draw_ruler(strip: np.ndarray, rng: np.random.Generator) -> None:
    strip[:: int(rng.integers(8, 40))] = 220
    if rng.random() < 0.5:
        strip[:, :1] = 180


def _draw_grey_bar(screen: np.ndarray, rng: np.random.Generator) -> None:
    columns = slice(-8, -2) if rng.random() < 0.5 else slice(2, 8)
    bar = screen[len(screen) // 8 : len(screen) // 2, columns]
    bar[:] = np.linspace(255, 0, len(bar))[:, None]


def compose_split_screen(
    first: Frame, second: Frame, stacked: bool, rng: np.random.Generator
) -> np.ndarray:
    """Return two screens joined, or `first` and `second` on one screen, with a gap or none."""
    is_one_screen = rng.random() < 0.55
    panes = []
    for frame in (first, second):
        pixels = (
            _crop_around_joint(frame, rng) if is_one_screen else compose_screen(frame, rng).pixels
        )
        pixels = pixels[:, ::-1] if rng.random() < 0.2 else pixels
        panes.append(pixels.T if stacked else pixels)
    rows = len(panes[0])
    scale = rows / len(panes[1])
    panes[1] = cv2.resize(panes[1], (round(panes[1].shape[1] * scale), rows))
    gap_width = 0 if rng.random() < 0.45 else int(rng.integers(1, rows // 8))
    gap = np.full((rows, gap_width), rng.choice([0, 0, 128, 255]), np.uint8)
    joined = np.hstack([panes[0], gap, panes[1]])
    joined = np.ascontiguousarray(joined.T if stacked else joined)
    return compose_screen(replace(first, pixels=joined), rng).pixels if is_one_screen else joined


def _crop_around_joint(frame: Frame, rng: np.random.Generator) -> np.ndarray:
    """Return the columns of `frame` around the joint, as a dual display shows them."""
    hip = frame.contours
    left = hip.roof[0, 0] - rng.uniform(0.9, 3) * hip.radius
    right = hip.centre[0] + rng.uniform(1.05, 3) * hip.radius
    return frame.pixels[:, max(int(left), 0) : int(right)]
