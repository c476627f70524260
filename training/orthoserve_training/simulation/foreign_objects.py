"""Objects on the patient and graphics on the image, with their occlusion mask.

A replaced joint is part of the patient, and is no foreign object.
"""

import string
from collections.abc import Callable

import cv2
import numpy as np

from orthoserve_training.simulation.shapes import generate_noise

ObjectDrawer = Callable[[np.ndarray, np.ndarray, float, np.random.Generator], None]
"""Draws one object in 255 on a layer: at a point, with a scale in pixels per millimetre."""
PostProcessor = Callable[[np.ndarray], np.ndarray]

KEYPOINT_OVERLAP_PROBABILITY = 0.6
FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_COMPLEX)
LETTERS = list(string.ascii_uppercase + string.digits + "RL.:-")
SUBPIXEL_BITS = 3


def add_foreign_objects(
    image: np.ndarray,
    pixel_mm: float,
    rng: np.random.Generator,
    landmarks: np.ndarray,
    post_process: PostProcessor = lambda image: image,
    probability: float = 0.45,
    graphic_fraction: float = 0.3,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the post-processed `image` and its occlusion mask, from 0 to 1.

    `image` is float32 from about 0 to 1. With `probability` it gets objects, most of them on or
    beside one of `landmarks` (pixels; NaN is skipped). `post_process` adds tone and noise. It is
    applied to objects on the patient, but not to the `graphic_fraction` that are graphics.
    """
    mask = np.zeros(image.shape, np.float32)
    count = 1 + rng.poisson(0.6) if rng.random() < probability else 0
    graphic_count = rng.binomial(count, graphic_fraction)
    landmarks = landmarks[np.isfinite(landmarks).all(axis=1)]
    for _ in range(count - graphic_count):
        layer = _draw_object(image.shape, pixel_mm, rng, landmarks, RADIOPAQUE_OBJECTS)
        layer = cv2.GaussianBlur(layer, (0, 0), max(rng.uniform(0.1, 1.0) / pixel_mm, 0.3))
        image, mask = _blend_radiopaque(image, layer, rng), np.maximum(mask, layer)
    image = post_process(image)
    for _ in range(graphic_count):
        layer = _draw_object(image.shape, pixel_mm, rng, landmarks, GRAPHIC_OBJECTS)
        image, mask = _blend_graphic(image, layer, rng), np.maximum(mask, layer)
    return image, mask


def add_fixation(
    image: np.ndarray, pixel_mm: float, rng: np.random.Generator, joint: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return `image` with screws, often from a plate, near `joint`, and their mask."""
    contour = np.zeros(image.shape, np.uint8)
    side = rng.choice([-1, 1])
    head = joint + np.array([side * rng.uniform(18, 38), rng.normal(-8, 8)]) / pixel_mm
    if rng.random() < 0.6:
        plate = head + np.array([[rng.normal(0, 3), -70], [0, rng.uniform(5, 30)]]) / pixel_mm
        _draw_polyline(contour, plate, rng.uniform(3, 9) / pixel_mm)
    for screw in range(rng.integers(1, 4)):
        start = head - [0, screw * rng.uniform(8, 16) / pixel_mm]
        run = np.array([-side, rng.normal(0, 0.2)]) * rng.uniform(20, 55) / pixel_mm
        _draw_polyline(contour, np.array([start, start + run]), rng.uniform(1.5, 4) / pixel_mm)
    layer = cv2.GaussianBlur(
        contour * np.float32(1 / 255), (0, 0), rng.uniform(0.3, 0.9) / pixel_mm
    )
    return image + layer * np.float32(rng.uniform(0.15, 0.8)), layer


def _draw_object(
    shape: tuple[int, ...],
    pixel_mm: float,
    rng: np.random.Generator,
    landmarks: np.ndarray,
    drawers: dict[ObjectDrawer, float],
) -> np.ndarray:
    if len(landmarks) and rng.random() < KEYPOINT_OVERLAP_PROBABILITY:
        position = (
            landmarks[rng.integers(len(landmarks))]
            + rng.normal(0, rng.choice([2, 8]), 2) / pixel_mm
        )
    else:
        position = rng.uniform(0, shape[::-1])
    layer = np.zeros(shape, np.uint8)
    list(drawers)[rng.choice(len(drawers), p=list(drawers.values()))](
        layer, position, 1 / pixel_mm, rng
    )
    return layer * np.float32(1 / 255)


def _blend_radiopaque(image: np.ndarray, layer: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return `image` with `layer` as saturated metal, a low-contrast shield or a thin object."""
    selector = rng.random()
    if selector < 0.3:
        return image + layer * np.float32(rng.uniform(0.15, 0.8))
    if selector < 0.65:
        level, opacity = rng.uniform(0.9, 1.5), float(rng.choice([1, rng.uniform(0.6, 1)]))
    else:
        background = float((image * layer).sum() / (layer.sum() + 1e-6))
        level, opacity = background + rng.uniform(0.05, 0.35), rng.uniform(0.7, 1)
    # Scatter reaches the detector behind lead, so a shield is shaded and grainy.
    shade = rng.uniform(0, 0.06) * generate_noise(rng, image.shape, len(image) / 3)
    grain = rng.uniform(0, 0.04) * rng.random() * generate_noise(rng, image.shape, 1)
    return image + (layer * opacity * (level + shade + grain - image)).astype(np.float32)


def _blend_graphic(image: np.ndarray, layer: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    level = rng.choice([0, 1.1, rng.uniform(0, 1)], p=[0.45, 0.3, 0.25])
    opacity = 1 if rng.random() < 0.8 else rng.uniform(0.5, 1)
    return image + layer * np.float32(opacity) * (np.float32(level) - image)


def _sample_direction(rng: np.random.Generator) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def _sample_log_uniform(rng: np.random.Generator, minimum: float, maximum: float) -> float:
    return float(np.exp(rng.uniform(np.log(minimum), np.log(maximum))))


def _convert_to_fixed_point(points: np.ndarray) -> np.ndarray:
    return np.round(np.asarray(points) * 2**SUBPIXEL_BITS).astype(np.int32)


def _fill_polygon(layer: np.ndarray, corners: np.ndarray) -> None:
    cv2.fillPoly(layer, [_convert_to_fixed_point(corners)], 255, cv2.LINE_AA, SUBPIXEL_BITS)


def _draw_polyline(layer: np.ndarray, path: np.ndarray, width: float) -> None:
    thickness = max(round(width), 1)
    cv2.polylines(
        layer, [_convert_to_fixed_point(path)], False, 255, thickness, cv2.LINE_AA, SUBPIXEL_BITS
    )


def _sample_oval(
    position: np.ndarray, radius: float, rng: np.random.Generator, lobes: float = 0
) -> np.ndarray:
    """Return a contour, circular half the time; `lobes` is its radial variation, in radii."""
    angles = np.linspace(0, 2 * np.pi, 48)
    waves = sum(rng.normal(0, lobes) * np.cos(n * angles + rng.uniform(0, 7)) for n in (2, 3, 4))
    along = _sample_direction(rng)
    across = np.array([-along[1], along[0]]) * (1 if rng.random() < 0.5 else rng.uniform(0.5, 1))
    ring = np.outer(np.cos(angles), along) + np.outer(np.sin(angles), across)
    return position + radius * np.exp(waves)[:, None] * ring


def _draw_ball(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    _fill_polygon(
        layer, _sample_oval(position, _sample_log_uniform(rng, 3, 20) * pixels_per_mm, rng)
    )


def _draw_ring(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    _draw_polyline(
        layer,
        _sample_oval(position, _sample_log_uniform(rng, 4, 18) * pixels_per_mm, rng),
        _sample_log_uniform(rng, 0.7, 4) * pixels_per_mm,
    )


def _draw_shield(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    radius = _sample_log_uniform(rng, 16, 55) * pixels_per_mm
    centre = position + _sample_direction(rng) * radius * rng.uniform(0, 1.1)
    _fill_polygon(layer, _sample_oval(centre, radius, rng, lobes=float(rng.choice([0, 0.12]))))


def _draw_plate(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    corners = _sample_oval(
        position, _sample_log_uniform(rng, 5, 45) * pixels_per_mm, rng, lobes=0.1
    )
    _fill_polygon(layer, corners[np.linspace(0, 47, rng.integers(4, 8)).astype(int)])


def _draw_patch(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    half = _sample_log_uniform(rng, 4, 30) * pixels_per_mm * np.exp(rng.normal(0, 0.35, 2))
    along = np.array([1.0, 0]) if rng.random() < 0.5 else _sample_direction(rng)
    axes = np.array([along, [-along[1], along[0]]])
    _fill_polygon(layer, position + half * [[-1, -1], [1, -1], [1, 1], [-1, 1]] @ axes)


def _draw_clip(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    """Draw a short bar with up to two bends."""
    path = rng.normal(0, _sample_log_uniform(rng, 3, 12) * pixels_per_mm, (rng.integers(2, 5), 2))
    _draw_polyline(
        layer,
        position + path - path[:2].mean(axis=0),
        _sample_log_uniform(rng, 1.2, 7) * pixels_per_mm,
    )


def _draw_line(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    """Draw a straight line, or a curved lead or catheter."""
    along, extent = (
        _sample_direction(rng),
        np.linspace(-rng.random(), rng.random() + 0.1, 12)[:, None],
    )
    bend = _sample_direction(rng) * rng.choice([0, 0, 0.5])
    _draw_polyline(
        layer,
        position + 110 * pixels_per_mm * (extent * along + extent**2 * bend),
        _sample_log_uniform(rng, 0.6, 5) * pixels_per_mm,
    )


def _draw_arrow(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    shaft = _sample_direction(rng) * _sample_log_uniform(rng, 12, 45) * pixels_per_mm
    barb = np.array([-shaft[1], shaft[0]]) * rng.uniform(0.1, 0.25)
    _draw_polyline(
        layer,
        np.array([position + 0.2 * shaft, position + shaft]),
        _sample_log_uniform(rng, 0.8, 4) * pixels_per_mm,
    )
    _fill_polygon(
        layer, np.array([position, position + 0.4 * shaft + barb, position + 0.4 * shaft - barb])
    )


def _draw_text(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    text, font = "".join(rng.choice(LETTERS, rng.integers(1, 9))), int(rng.choice(FONTS))
    height = max(_sample_log_uniform(rng, 4, 18) * pixels_per_mm, 5)
    thickness = max(round(height * rng.uniform(0.06, 0.2)), 1)
    scale = cv2.getFontScaleFromHeight(font, round(height), thickness)
    (width, _), _ = cv2.getTextSize(text, font, scale, thickness)
    corner = (round(position[0] - width * rng.random()), round(position[1] + height / 2))
    text_layer = np.zeros_like(layer)
    cv2.putText(text_layer, text, corner, font, scale, 255, thickness, cv2.LINE_AA)
    # Half the crops are cut mirrored from their image.
    mirror = np.array([[rng.choice([-1.0, 1.0]), 0, 0], [0, 1, 0]])
    mirror[0, 2] = round(position[0]) * (1 - mirror[0, 0])
    layer[:] = cv2.warpAffine(text_layer, mirror, layer.shape[::-1])


def _draw_hand(
    layer: np.ndarray, position: np.ndarray, pixels_per_mm: float, rng: np.random.Generator
) -> None:
    """Draw the bones of a few fingers, with their tips near `position`."""
    back = _sample_direction(rng)
    sideways = np.array([-back[1], back[0]])
    for finger in range(-1, rng.integers(1, 4)):
        joint = position + pixels_per_mm * (finger * 19 * sideways + rng.normal(0, 6) * back)
        along = back - 0.1 * finger * sideways
        for length, width in ((15, 6), (22, 8), (38, 9), (60, 8)):
            bone = np.array([joint, joint + (length - width) * pixels_per_mm * along])
            _draw_polyline(layer, bone, width * pixels_per_mm)
            joint = joint + (length + 1.5) * pixels_per_mm * along


RADIOPAQUE_OBJECTS: dict[ObjectDrawer, float] = {
    _draw_ball: 0.22,
    _draw_shield: 0.24,
    _draw_plate: 0.1,
    _draw_patch: 0.07,
    _draw_clip: 0.12,
    _draw_ring: 0.06,
    _draw_line: 0.08,
    _draw_text: 0.06,
    _draw_hand: 0.05,
}
GRAPHIC_OBJECTS: dict[ObjectDrawer, float] = {
    _draw_patch: 0.22,
    _draw_ball: 0.14,
    _draw_plate: 0.08,
    _draw_shield: 0.04,
    _draw_text: 0.18,
    _draw_line: 0.2,
    _draw_arrow: 0.1,
    _draw_ring: 0.04,
}
