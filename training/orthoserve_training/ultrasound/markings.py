"""What lies over the tissue on a scanner's screen, drawn on a sample's pixels (0 to 1).

Fine lines leave the anatomy readable, so the network must see past them. Patches, words, thick
lines and Doppler colour do not, and are its `foreign_object` mask.
"""

import cv2
import numpy as np

from orthoserve_training.simulation.foreign_objects import add_foreign_objects
from orthoserve_training.simulation.shapes import generate_noise
from orthoserve_training.ultrasound.contours import HipContours, sample_ellipse

DOPPLER_INTENSITIES = (0.08, 0.8)
"""The luminance of colour flow, from dark blue to yellow."""
MIN_PATCH_CONTRAST = 0.04
"""Black on black changes nothing, and cannot be learnt."""
SUBPIXEL_BITS = 3


def _to_fixed_point(points: np.ndarray) -> np.ndarray:
    return np.round(points * 2**SUBPIXEL_BITS).astype(np.int32)


def _draw_polyline(layer: np.ndarray, path: np.ndarray, width: int = 1) -> None:
    cv2.polylines(layer, [_to_fixed_point(path)], False, 255, width, cv2.LINE_AA, SUBPIXEL_BITS)


def _get_direction(degrees: float) -> np.ndarray:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def _draw_cross(
    layer: np.ndarray, centre: np.ndarray, arm: float, degrees: float, width: int
) -> None:
    for rotation in (0, 90):
        half_length = arm * _get_direction(degrees + rotation)
        _draw_polyline(layer, np.array([centre - half_length, centre + half_length]), width)


def _sample_near_keypoint(hip: HipContours, rng: np.random.Generator, spread: float) -> np.ndarray:
    points = hip.get_keypoints()
    points = points[np.isfinite(points).all(axis=1)]
    return points[rng.integers(len(points))] + rng.normal(0, spread * hip.radius, 2)


def draw_fine_lines(image: np.ndarray, hip: HipContours, rng: np.random.Generator) -> np.ndarray:
    """Return `image` with a sonographer's lines and calipers, near but not on the true ones."""
    layer, radius = np.zeros(image.shape, np.uint8), hip.radius
    if rng.random() < 0.5:
        for degrees in rng.normal([0, 58, -50], [6, 12, 14]):
            start = hip.roof[0] + rng.normal(0, 0.15 * radius, 2)
            half_length = 2.5 * radius * _get_direction(degrees)
            _draw_polyline(layer, np.array([start - half_length, start + half_length]))
    for _ in range(rng.poisson(1)):
        start = _sample_near_keypoint(hip, rng, 0.15)
        half_length = rng.uniform(0.5, 3) * radius * _get_direction(rng.uniform(0, 180))
        _draw_polyline(layer, np.array([start - half_length, start + half_length]))
    if rng.random() < 0.2:
        x, y = hip.centre + rng.normal(0, 0.1 * radius, 2)
        size = radius * rng.normal(1, 0.1)
        _draw_polyline(layer, sample_ellipse(x, y, size, size))
    if rng.random() < 0.3:
        dashes = generate_noise(rng, image.shape, 2) > 0
        layer *= dashes
    for _ in range(rng.poisson(1)):
        arm = radius * rng.uniform(0.06, 0.16)
        _draw_cross(
            layer, _sample_near_keypoint(hip, rng, 0.15), arm, float(rng.choice([0, 45])), 1
        )
    intensity = 0.0 if rng.random() < 0.1 else rng.uniform(0.55, 1.1)
    return image + layer * np.float32(rng.uniform(0.3, 1) / 255) * (np.float32(intensity) - image)


def cast_shadow(image: np.ndarray, hip: HipContours, rng: np.random.Generator) -> np.ndarray:
    """Return `image` with a dark band along the beam, as under a bubble in the gel."""
    x = _sample_near_keypoint(hip, rng, 0.4)[0]
    across = (np.arange(image.shape[1]) - x) / (hip.radius * rng.uniform(0.1, 0.6))
    band = np.exp(-(abs(across) ** rng.uniform(2, 8)))
    return image * (1 - rng.uniform(0.5, 1) * band).astype(np.float32)


def add_occlusion(
    image: np.ndarray, hip: HipContours, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return `image` with something opaque on it, and the mask of that."""
    choice = rng.random()
    if choice < 0.24:
        return _add_doppler(image, hip, rng)
    if choice < 0.32:
        return _add_bold_caliper(image, hip, rng)
    # The shapes are sized in millimetres for an adult's hip.
    pixel_mm = rng.uniform(25, 50) / hip.radius
    covered, mask = add_foreign_objects(
        image, pixel_mm, rng, hip.get_keypoints(), probability=1, graphic_fraction=1
    )
    if abs(covered - image).sum() < MIN_PATCH_CONTRAST * mask.sum():
        return image, np.zeros_like(image)
    # The gaps between letters hide as much as the letters do.
    return covered, cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))


def _add_bold_caliper(
    image: np.ndarray, hip: HipContours, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    layer, arm = np.zeros(image.shape, np.uint8), hip.radius * rng.uniform(0.13, 0.4)
    _draw_cross(
        layer,
        _sample_near_keypoint(hip, rng, 0.1),
        arm,
        float(rng.choice([0, 45])),
        int(rng.integers(2, 4)),
    )
    mask = layer / np.float32(255)
    return image + mask * (np.float32(rng.uniform(0.6, 1.2)) - image), mask


def _add_doppler(
    image: np.ndarray, hip: HipContours, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return `image` with patches of flow, independent of the echoes, and their mask."""
    x, y = _sample_near_keypoint(hip, rng, float(rng.choice([0.1, 0.8], p=[0.6, 0.4])))
    rows, columns = np.ogrid[: image.shape[0], : image.shape[1]]
    distance = np.hypot(columns - x, rows - y) / (hip.radius * rng.uniform(0.15, 0.6))
    ragged = np.clip(generate_noise(rng, image.shape, hip.radius * rng.uniform(0.08, 0.3)), -2, 1.5)
    mask = distance < 1 + rng.uniform(0.1, 0.6) * ragged
    speed = generate_noise(rng, image.shape, hip.radius * rng.uniform(0.08, 0.5))
    if rng.random() < 0.4:
        speed = np.sign(speed)
    intensities = np.clip(
        rng.uniform(0.15, 0.5) + rng.uniform(0, 0.2) * speed, *DOPPLER_INTENSITIES
    )
    return np.where(mask, intensities, image), mask.astype(np.float32)
