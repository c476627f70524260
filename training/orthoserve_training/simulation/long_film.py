"""What a long cassette adds to an image: seams, grids, rulers, shields, feet and the floor."""

import cv2
import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve_training.simulation.exposure import normalise_contrast

GRID_MM = 50


def add_long_film_marks(
    image: np.ndarray,
    crop: Crop,
    mm_per_unit: float,
    joints: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Draw on `image` in place, and return the mask of a shield.

    `joints` holds the hip, knee and ankle of each side, in the coordinates that `crop` maps to.
    """
    rows, columns = image.shape
    matrix = (crop.matrix * mm_per_unit).astype(np.float32)
    across, along = np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None]
    x, y = (row[0] * across + row[1] * along + row[2] for row in matrix)
    mm, (hips, knees, ankles) = (
        crop.pixel_size * mm_per_unit,
        np.moveaxis(joints * mm_per_unit, 1, 0),
    )

    def draw_line(distance: np.ndarray, width: float) -> np.ndarray:
        return np.clip((width + mm - 2 * abs(distance)) / (2 * mm), 0, min(width / mm, 1))

    def wrap_randomly(position: np.ndarray, period: float) -> np.ndarray:
        periods = position / period + rng.random()
        return (periods - np.round(periods)) * period

    if rng.random() < 0.45:
        from_seam = wrap_randomly(y, rng.uniform(330, 430))
        image += from_seam * np.float32(rng.normal(0, 0.12) / 400) + rng.normal(
            0.05, 0.1
        ) * draw_line(from_seam - 170, rng.uniform(1, 25))
    if rng.random() < 0.3:
        wires = np.maximum(
            draw_line(wrap_randomly(x, GRID_MM), 0.7), draw_line(wrap_randomly(y, GRID_MM), 0.7)
        )
        image += rng.uniform(0.1, 0.5) * wires
    if rng.random() < 0.4:
        ruler = knees[:, 0].mean() + rng.normal(0, 25) * rng.choice([1, 1, 4])
        image += (
            rng.uniform(0.2, 0.7) * draw_line(wrap_randomly(y, 10), 1.5) * draw_line(x - ruler, 8)
        )
        digits = (
            cv2.resize(rng.random((rows // 2, columns // 2), np.float32), (columns, rows)) > 0.55
        )
        image += (
            rng.uniform(0.2, 0.7)
            * draw_line(wrap_randomly(y, 20), 13)
            * draw_line(x - ruler - 12, 9)
            * digits
        )
    shield_mask = np.zeros_like(image)
    if rng.random() < 0.25:
        centre = hips.mean(axis=0) + rng.normal([0, 25], [12, 35])
        shield = draw_line(np.hypot(x - centre[0], y - centre[1]), rng.uniform(45, 95))
        image += shield * (rng.uniform(0.7, 1.1) - image)
        shield_mask = np.maximum(shield_mask, shield)
    for knee, ankle in zip(knees, ankles, strict=True):
        nearest = np.linalg.norm([knee, ankle] - crop.centre * mm_per_unit, axis=1).min()
        if nearest > mm * max(rows, columns):
            continue
        # The foot, end on, is thicker than the shin and reaches up to the joint.
        heel, slope = ankle + rng.normal([0, 52], [6, 9]), rng.normal(0, 0.35)
        foot = np.hypot(
            (x - heel[0] - slope * (y - heel[1])) / rng.uniform(28, 45), (y - heel[1]) / 50
        )
        image += (
            rng.uniform(0, 0.7) * np.clip((1.1 - foot) * rng.uniform(1, 3), 0, 1) * (1.1 - image)
        )
        for joint, spread, probability in ((ankle, 25, 0.07), (knee, 35, 0.03)):
            for _ in range(rng.integers(1, 7) if rng.random() < probability else 0):
                # Screws and plates are part of the patient, so they are not in the mask.
                middle, angle = joint + rng.normal(0, spread, 2) * [0.6, 1], rng.uniform(0, np.pi)
                u, v = x - middle[0], y - middle[1]
                along, across = (
                    u * np.cos(angle) + v * np.sin(angle),
                    v * np.cos(angle) - u * np.sin(angle),
                )
                metal = draw_line(along, rng.uniform(15, 70)) * draw_line(across, rng.uniform(2, 6))
                image += metal * rng.uniform(0.5, 1.6)
    if rng.random() < 0.7:
        thickness = rng.uniform(5, 90)
        floor = ankles[:, 1].max() + rng.uniform(60, 100) + thickness / 2
        image += rng.uniform(0.2, 0.9) * draw_line(y - floor, thickness)
    np.maximum(image, 0, out=image)
    return shield_mask


def add_harmless_artefacts(
    image: np.ndarray, mm: float, rng: np.random.Generator, is_hip: bool
) -> np.ndarray:
    """Return a joint's crop with a skin fold, a grid or equalisation: none is an occlusion."""
    rows, columns = image.shape
    x, y = np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None]
    if is_hip and rng.random() < 0.45:
        across = x - rng.uniform(0, columns)
        edge = rng.uniform(0.3, 0.9) * rows + across * (
            rng.normal(-0.3, 0.4) - rng.uniform(0, 0.003) * across
        )
        depth = np.maximum(edge - y, 0) * mm
        image = image + rng.uniform(0.1, 0.45) * np.minimum(np.sqrt(depth / rng.uniform(1, 25)), 1)
    if rng.random() < 0.2:
        slope, width, strength = rng.normal(0, 0.04), rng.uniform(0.5, 1.3), rng.uniform(0.1, 0.5)
        for position in (x + slope * y, y - slope * x):
            periods = position * mm / GRID_MM + rng.random()
            from_wire = (periods - np.round(periods)) * GRID_MM
            image = image + strength * rng.uniform(0.4, 1) * np.exp(-((from_wire / width) ** 2))
    if rng.random() < 0.35:
        tiles = (int(rng.integers(1, 4)), int(rng.integers(1, 4)))
        equaliser = cv2.createCLAHE(rng.uniform(1.5, 5), tiles)
        image = (
            equaliser.apply((np.clip(normalise_contrast(image), 0, 1) * 255).astype(np.uint8)) / 255
        )
    return image.astype(np.float32)
