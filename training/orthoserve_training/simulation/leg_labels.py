"""Knee and ankle keypoints as a reader places them, in pixels of an image of a left leg."""

import cv2
import numpy as np

from orthoserve_training.anatomy.mesh import normalise_vectors
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.hip_labels import find_extreme_point
from orthoserve_training.simulation.posed_femur import PosedFemur

EDGE_STEP_MM = 0.25
"""The sampling interval of the profiles across a joint line."""


def find_trochanter_tip(femur: PosedFemur, camera: Camera, knee: np.ndarray) -> np.ndarray:
    """Return the most proximal point of the greater trochanter, along the axis from `knee`."""
    offsets = (femur.mesh.vertices - femur.centre) / femur.radius
    trochanter = femur.mesh.vertices[(np.linalg.norm(offsets, axis=1) > 1.75) & (offsets[:, 1] < 2)]
    proximal = normalise_vectors(camera.project_points(femur.centre) - knee)
    return find_extreme_point(camera.project_points(trochanter), proximal, 0.7 / camera.pixel_mm)


def fit_line_ends(points: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Return the lateral and medial end of the least-squares line through `points`."""
    down = np.array([-across[1], across[0]])
    x = points @ across
    ends = np.array([x.max(), x.min()])
    return np.outer(ends, across) + np.outer(
        np.polyval(np.polyfit(x, points @ down, 1), ends), down
    )


def fit_lower_edge(
    pixels: np.ndarray, ends: np.ndarray, pixel_mm: float, search_mm: float
) -> np.ndarray:
    """Return `ends`, moved across their line onto the lower edge of a bright plate in `pixels`.

    The strongest straight edge within `search_mm` of each end selects the structure. The result is
    the least-squares line through that structure's own edge, which undulates.
    """
    along = normalise_vectors(ends[0] - ends[1])
    down = np.array([-along[1], along[0]]) * np.sign(along[0])
    fractions = np.linspace(0.06, 0.94, 32)
    offsets = np.arange(-search_mm - 2, search_mm + 2, EDGE_STEP_MM)
    centres = ends[0] + np.outer(fractions, ends[1] - ends[0])
    grid = (centres + offsets[:, None, None] * down / pixel_mm).astype(np.float32)
    profiles = cv2.remap(pixels.astype(np.float32), grid, None, cv2.INTER_CUBIC)
    edges = -np.gradient(cv2.GaussianBlur(profiles, (0, 0), sigmaX=1, sigmaY=2), axis=0)

    shifts = np.arange(-search_mm, search_mm, EDGE_STEP_MM)
    first, last = (grid.reshape(-1, 1) for grid in np.meshgrid(shifts, shifts))
    lines = first + (last - first) * fractions
    rows = np.round((lines - offsets[0]) / EDGE_STEP_MM).astype(int)
    line = lines[edges[rows, np.arange(len(fractions))].sum(axis=1).argmax()]
    for _ in range(2):
        weights = edges.clip(0) ** 2 * np.exp(-(((offsets[:, None] - line) / 1.5) ** 4)) + 1e-12
        depths = offsets @ weights / weights.sum(axis=0)
        fit = np.polyfit(fractions, depths, 1, w=weights.sum(axis=0) ** 0.15)
        line = np.polyval(fit, fractions)
    return ends + np.outer(np.polyval(fit, [0, 1]), down) / pixel_mm


def find_condyles_and_notch(contour: np.ndarray, across: np.ndarray, pixel_mm: float) -> np.ndarray:
    """Return the lateral condyle, the medial condyle and the notch on the femur's `contour`.

    The first two are where one line touches both condyles. `across` points laterally.
    """
    for _ in range(3):
        down = np.array([-across[1], across[0]])
        x = contour @ across
        x = (x - (x.min() + x.max()) / 2) / (np.ptp(x) / 2)
        lateral, medial = (
            find_extreme_point(contour[s * x > 0.25], down, 0.4 / pixel_mm) for s in (1, -1)
        )
        across = normalise_vectors(lateral - medial)
    x, y = contour @ across, contour @ down
    columns = np.arange(medial @ across, lateral @ across, 0.5 / pixel_mm)
    edge = np.array([y[abs(x - column) < 1 / pixel_mm].max() for column in columns])
    edge_points = np.outer(columns, across) + np.outer(edge, down)
    return np.array([lateral, medial, find_extreme_point(edge_points, -down, 0.9 / pixel_mm)])


def find_plate_ends(
    plate: np.ndarray, centre: np.ndarray, across: np.ndarray, pixel_mm: float
) -> np.ndarray:
    """Return the lateral and medial end of the dense line in `plate`, near `centre`.

    The ends lie on the line's outer stretches, so that a spine or a curled rim does not tilt it.
    """
    down = np.array([-across[1], across[0]])
    x, y = np.arange(-60, 60, 0.25) / pixel_mm, np.arange(-22, 22, 0.25) / pixel_mm
    grid = (centre + x[None, :, None] * across + y[:, None, None] * down).astype(np.float32)
    level = cv2.GaussianBlur(cv2.remap(plate, grid, None, cv2.INTER_LINEAR), (0, 0), 2).clip(0)
    strength = level.sum(axis=0)
    line = np.flatnonzero(strength > 0.45 * np.median(strength[strength > 0.1 * strength.max()]))
    along = (np.arange(len(x)) - line[0]) / (line[-1] - line[0])
    weights = level**4
    heights = [
        np.average(y, weights=weights[:, abs(along - at) < 0.1].sum(axis=1)) for at in (0.87, 0.13)
    ]
    heights = np.mean(heights) + (heights - np.mean(heights)) / 0.74
    return centre + np.outer(x[line[[-1, 0]]], across) + np.outer(heights, down)
