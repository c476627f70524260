"""Knee replacements. Metal stops every ray, so only its contour matters, and it is drawn flat."""

import cv2
import numpy as np

from orthoserve_training.anatomy.mesh import compute_smoothstep, normalise_vectors
from orthoserve_training.simulation.camera import Camera


class _Frame:
    """On a joint line: x runs from -1 at its medial end to 1 at its lateral end, and y down."""

    def __init__(self, lateral: np.ndarray, medial: np.ndarray, half_width: float) -> None:
        across = normalise_vectors(lateral - medial)
        self.origin = (lateral + medial) / 2
        self.axes = np.array([across, [-across[1], across[0]]]) * half_width

    def to_pixels(self, *points: tuple[float, float]) -> np.ndarray:
        return self.origin + np.array(points) @ self.axes

    def to_local(self, pixels: np.ndarray) -> np.ndarray:
        return np.moveaxis((pixels - self.origin) @ np.linalg.inv(self.axes), -1, 0)


def _round_corners(corners: list[tuple[float, float]]) -> list[tuple[float, float]]:
    points = np.array(corners)
    for _ in range(3):
        following = np.roll(points, -1, axis=0)
        points = (
            np.stack([3 * points + following, points + 3 * following], axis=1).reshape(-1, 2) / 4
        )
    return [(x, y) for x, y in points]


def replace_knee(
    bone: np.ndarray,
    points: dict[str, np.ndarray],
    total: bool,
    camera: Camera,
    rng: np.random.Generator,
) -> None:
    """Resect `bone`, add the metal and move `points` onto it, all in place."""
    plateau = points["tibial_plateau_lateral"], points["tibial_plateau_medial"]
    condyles = points["femoral_condyle_lateral"], points["femoral_condyle_medial"]
    half = float(np.linalg.norm(plateau[0] - plateau[1])) / 2
    femur, tibia = _Frame(*condyles, half * rng.uniform(0.9, 1.04)), _Frame(*plateau, half)
    side = int(rng.choice([-1, 1], p=[0.85, 0.15]))
    cut, thickness, half_width = (
        rng.uniform(0.02, 0.2),
        rng.uniform(0.07, 0.18),
        rng.uniform(0.95, 1.08),
    )
    if total:
        # The components bear on one spacer, so they are nearly parallel.
        gap = np.linalg.norm(tibia.origin - femur.origin) / half
        rotation, shift = rng.normal(0, 0.012), rng.normal(0, 0.03)
        ends = femur.to_pixels((1 + shift, gap + rotation), (-1 + shift, gap - rotation))
        tibia = _Frame(ends[0], ends[1], half)
        solids = [
            femur.to_pixels(*_draw_femoral_contour(rng)),
            *_draw_tray(tibia, cut, thickness, half_width, rng),
        ]
        lateral, medial = femur.to_pixels((0.6, 0), (-0.6, 0))
        tray = tibia.to_pixels((half_width, cut), (-half_width, cut))
        points |= {
            "femoral_condyle_lateral": lateral,
            "femoral_condyle_medial": medial,
            "femoral_notch": (lateral + medial) / 2,
            "tibial_plateau_lateral": tray[0],
            "tibial_plateau_medial": tray[1],
            "tibial_spine": tray.mean(axis=0),
        }
    else:
        name = "lateral" if side > 0 else "medial"
        x, top = femur.to_local(points[f"femoral_condyle_{name}"])[0], rng.uniform(0.65, 0.95)
        runner = [(x - 0.27, 0), (x + 0.27, 0), (x + 0.27, -top), (x - 0.27, -top)]
        corners = [
            (0.25, cut),
            (half_width, cut),
            (half_width, cut + thickness),
            (0.25, cut + thickness),
        ]
        keel = [(0.45, cut), (0.53, cut), (0.53, cut + 0.35), (0.45, cut + 0.35)]
        solids = [femur.to_pixels(*_round_corners(runner))]
        solids += [tibia.to_pixels(*((side * x, y) for x, y in part)) for part in (corners, keel)]
        points[f"tibial_plateau_{name}"] = tibia.to_pixels((side * half_width, cut))[0]

    crop, offset = camera.get_neighbourhood(tibia.origin, half)
    pixels = tibia.origin + offset * half
    (x, y), (_, above) = tibia.to_local(pixels), femur.to_local(pixels)
    spacer = (
        compute_smoothstep(y, cut + 0.03, cut)
        * compute_smoothstep(above, -0.3, -0.22)
        * (abs(x) < 1.3)
    )
    bone[crop] *= 1 - spacer * (1 if total else side * x > 0.25)
    metal = np.zeros(offset.shape[:2], np.uint8)
    for solid in solids:
        inside = np.round((solid - pixels[0, 0]) * 16).astype(np.int32)
        cv2.fillPoly(metal, [inside], 255, cv2.LINE_AA, 4)
    bone[crop] += metal * np.float32(rng.uniform(35, 150) / 255)


def _draw_femoral_contour(rng: np.random.Generator) -> list[tuple[float, float]]:
    notch = float(rng.choice([rng.uniform(0.04, 0.2), rng.uniform(0.2, 0.55)]))
    box = rng.uniform(0.2, 0.3)
    shoulder, flange = rng.uniform(0.9, 1.2), rng.uniform(1.25, 1.75)
    half = [
        (box, -notch),
        (box, -0.02),
        (0.5, 0),
        (0.7, 0),
        (1, -0.04),
        (1, -0.4),
        (0.97, -shoulder),
    ]
    top = [(0.65, -shoulder), (0.55, -flange), (0, -flange + rng.uniform(-0.1, 0.1))]
    top += [(-0.4, -flange + 0.2), (-0.6, -shoulder)]
    return _round_corners(half + top + [(-x, y) for x, y in half[::-1]])


def _draw_tray(
    tibia: _Frame, cut: float, thickness: float, half_width: float, rng: np.random.Generator
) -> list[np.ndarray]:
    stem, wings = rng.uniform(0.12, 0.22), float(rng.choice([0.2, rng.uniform(0.4, 0.7)]))
    end = cut + rng.choice([rng.uniform(0.8, 1.4), rng.uniform(2, 3.2)], p=[0.85, 0.15])
    keel = [(wings, cut + thickness), (stem, cut + 0.75), (stem * 0.8, end)]
    return [
        tibia.to_pixels(
            (-half_width, cut),
            (half_width, cut),
            (half_width, cut + thickness),
            (-half_width, cut + thickness),
        ),
        tibia.to_pixels(*keel, *((-x, y) for x, y in keel[::-1])),
    ]
