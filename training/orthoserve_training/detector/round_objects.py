"""Drawn calibration balls, and the round objects that must not be taken for one."""

import cv2
import numpy as np

LOOKALIKES = ("button", "snap", "ring", "prosthesis", "shield", "oval", "polygon")


def draw_round_object(
    pixels: np.ndarray,
    object_type: str,
    centre: np.ndarray,
    radii: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Draw a `ball` or one of `LOOKALIKES` on `pixels` (about 0 to 1), with `radii` in x and y."""
    low = np.clip(centre - 5 * radii, 0, np.array(pixels.shape[::-1]) - 1).astype(int)
    high = np.maximum(centre + 5 * radii + 2, low + 1).astype(int)
    region = pixels[low[1] : high[1], low[0] : high[0]]
    rows, columns = np.indices(region.shape, np.float32)
    offset = (columns + low[0] - centre[0]) / radii[0] + 1j * (rows + low[1] - centre[1]) / radii[1]
    offset = (offset * np.exp(2j * np.pi * rng.random())).astype(np.complex64)
    opacity = _compute_opacity(object_type, offset, float(radii.min()), rng)
    opacity = cv2.GaussianBlur(opacity.astype(np.float32), (0, 0), rng.uniform(0.2, 0.8))
    background = float((region * opacity).sum() / (opacity.sum() + 1e-6))
    level = rng.uniform(min(background + 0.25, 1.05), 1.3)
    if rng.random() < 0.2:
        region += opacity * np.float32(max(level - background, 0.2))
    else:
        region += opacity * (np.float32(level) - region)


def _compute_opacity(
    object_type: str, offset: np.ndarray, radius: float, rng: np.random.Generator
) -> np.ndarray:
    """`offset` is each pixel's complex position in radii, and `radius` is in pixels."""

    def fill_within(distance: np.ndarray, limit: float) -> np.ndarray:
        return np.clip((limit - distance) * radius + 0.5, 0, 1)

    distance, angle = abs(offset), np.angle(offset)
    disc = fill_within(distance, 1)
    stalk = (offset.real > 0) * 1.0
    match object_type:
        case "ball":
            chord = np.sqrt(np.maximum(1 - distance**2, 0.02))
            ball = disc * (1 - np.exp(-chord * np.exp(rng.uniform(0.3, 4))))
            holder = fill_within(abs(offset.imag), rng.uniform(0.1, 0.6)) * stalk
            holder = np.maximum(holder, fill_within(distance, rng.uniform(0.8, 1.5)))
            return np.maximum(ball, holder * rng.uniform(0, 0.25) * (rng.random() < 0.35))
        case "button":
            count = rng.choice([2, 4])
            holes = rng.uniform(0.25, 0.4) * np.exp(2j * np.pi * np.arange(count) / count)
            nearest = abs(offset[..., None] - holes).min(axis=-1)
            return disc * (1 - fill_within(nearest, rng.uniform(0.08, 0.18)))
        case "snap":
            grooves = fill_within(abs(distance - rng.uniform(0, 0.7)), rng.uniform(0.08, 0.25))
            return disc * (1 - grooves * rng.uniform(0.3, 1))
        case "ring":
            return disc - fill_within(distance, rng.uniform(0.2, 0.9)) * rng.uniform(0.5, 1)
        case "prosthesis":
            width = rng.uniform(0.25, 0.5) + np.maximum(offset.real - 2, 0) * rng.uniform(0.1, 0.5)
            neck = fill_within(abs(offset.imag) - width, 0) * stalk
            cup = fill_within(distance, rng.uniform(1.3, 1.9)) * (offset.real < rng.uniform(0, 0.4))
            return np.maximum(np.maximum(disc, neck), cup * rng.choice([0, rng.uniform(0.3, 1)]))
        case "shield":
            return fill_within(distance / (1 + rng.uniform(0.1, 0.3) * np.cos(3 * angle)), 1)
        case "oval":
            return fill_within(np.hypot(offset.real / rng.uniform(1.25, 2), offset.imag), 1)
        case _:
            sector = 2 * np.pi / rng.integers(3, 7)
            return fill_within(distance * np.cos(angle % sector - sector / 2), 0.85)
