"""Test objects, of other shapes than training draws, and their compositing onto an image."""

from collections.abc import Callable

import cv2
import numpy as np

SIDE = 128
"""Each shape is drawn on a square of this many pixels, and nearly fills it."""
APPEARANCES = ("white", "black", "see-through", "faint")


def _draw_polygon(angles: np.ndarray, radii: np.ndarray) -> np.ndarray:
    corners = SIDE / 2 * (1 + 0.97 * radii * np.array([np.sin(angles), -np.cos(angles)]))
    return cv2.fillPoly(_create_canvas(), [corners.T.round().astype(np.int32)], 1)


def _create_canvas() -> np.ndarray:
    return np.zeros((SIDE, SIDE), np.uint8)


def draw_star() -> np.ndarray:
    return _draw_polygon(np.arange(10) * np.pi / 5, np.tile([1, 0.5], 5))


def draw_heart() -> np.ndarray:
    shape = cv2.fillPoly(
        _create_canvas(), [np.array([[10, 62], [64, 124], [118, 62], [64, 40]])], 1
    )
    for x in (35, 93):
        cv2.circle(shape, (x, 42), 32, 1, -1)
    return shape


def draw_cross() -> np.ndarray:
    shape = _create_canvas()
    shape[44:84, 2:-2] = shape[2:-2, 44:84] = 1
    return shape


def draw_crescent() -> np.ndarray:
    return cv2.circle(cv2.circle(_create_canvas(), (64, 64), 62, 1, -1), (98, 64), 48, 0, -1)


def draw_button() -> np.ndarray:
    shape = cv2.circle(_create_canvas(), (64, 64), 62, 1, -1)
    for hole in ((46, 46), (46, 82), (82, 46), (82, 82)):
        cv2.circle(shape, hole, 8, 0, -1)
    return shape


def draw_key() -> np.ndarray:
    shape = cv2.circle(cv2.circle(_create_canvas(), (30, 64), 28, 1, -1), (24, 64), 8, 0, -1)
    shape[54:74, 50:126] = shape[74:90, 92:102] = shape[74:94, 112:124] = 1
    return shape


def draw_zip() -> np.ndarray:
    shape = _create_canvas()
    shape[56:72, 2:-2] = 1
    for x in range(2, SIDE - 12, 16):
        shape[44:56, x : x + 8] = shape[72:84, x + 8 : x + 16] = 1
    return shape


SHAPES: tuple[Callable[[], np.ndarray], ...] = (
    draw_star,
    draw_heart,
    draw_cross,
    draw_crescent,
    draw_button,
    draw_key,
    draw_zip,
)


def draw_object_mask(
    point: np.ndarray, size: float, shape: tuple[int, ...], rng: np.random.Generator
) -> np.ndarray:
    """Return the mask, from 0 to 1, of a random object `size` pixels across that covers `point`."""
    silhouette = SHAPES[rng.integers(len(SHAPES))]()
    body = np.argwhere(cv2.erode(silhouette, np.ones((9, 9), np.uint8)))[:, ::-1]
    anchor = body[rng.integers(len(body))].astype(float)
    matrix = cv2.getRotationMatrix2D(tuple(anchor), rng.uniform(0, 360), size / SIDE)
    matrix[:, 2] += point - anchor
    smooth = cv2.GaussianBlur(silhouette.astype(np.float32), (0, 0), 0.4 * SIDE / size)
    return cv2.warpAffine(smooth, matrix, shape[::-1])


def composite_object(pixels: np.ndarray, mask: np.ndarray, appearance: str) -> np.ndarray:
    """Return 8-bit `pixels` with the object of `mask` on them, in one of the `APPEARANCES`."""
    background = float(np.average(pixels, weights=mask + 1e-9))
    intensity = {
        "white": 255,
        "black": 0,
        "see-through": pixels + np.float32(80),
        "faint": 0.15 * pixels + 0.85 * background + 35,
    }[appearance]
    return np.clip(pixels * (1 - mask) + intensity * mask, 0, 255).round().astype(np.uint8)
