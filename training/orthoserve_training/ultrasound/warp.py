"""Warps that put disease into real frames: a shallower roof, and a head outside its socket."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from orthoserve_training.anatomy.mesh import compute_gaussian
from orthoserve_training.ultrasound.contours import HipContours
from orthoserve_training.ultrasound.frames import Frame

GRID = 6


@dataclass(frozen=True)
class Deformation:
    roof_deg: float = 0.0
    """Added to alpha."""
    head: tuple[float, float] = (0.0, 0.0)
    """In radii: caudally, and into the socket."""
    labrum_deg: float = 0.0
    wing_deg: float = 0.0

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Deformation:
        roof = rng.uniform(-30, 9)
        out = 0.017 * roof * rng.uniform(0.3, 1.5) + rng.normal(0, 0.14)
        dislocation = rng.uniform(0.3, 0.9)
        if roof < -14 and rng.random() < 0.4:
            out -= dislocation
        caudal = -0.009 * roof * rng.uniform(0.2, 1) + rng.normal(0.03, 0.05)
        return cls(
            roof,
            (caudal + 0.5 * min(out + 0.7, 0), min(out, 0.25)),
            rng.normal(0, 5),
            rng.normal(0, 2.5),
        )


def warp_frame(frame: Frame, deformation: Deformation) -> Frame:
    """Return `frame` with its pixels and its contours moved by one thin-plate spline."""
    hip, radius = frame.contours, frame.contours.radius
    before, after = _compute_control_points(hip, deformation, frame.tissue_box)
    weights = np.linalg.solve(
        _compute_spline_basis(after, after, radius, is_system=True),
        np.vstack([before - after, np.zeros((3, 2))]),
    )

    def map_to_source(points: np.ndarray) -> np.ndarray:
        return points + _compute_spline_basis(points, after, radius) @ weights

    def map_to_destination(points: np.ndarray) -> np.ndarray:
        estimate = points.copy()
        for _ in range(14):
            estimate += 0.75 * (points - map_to_source(estimate))
        return estimate

    rows, columns = frame.pixels.shape
    x, y = (GRID * (np.arange(side // GRID + 1) + 0.5) - 0.5 for side in (columns, rows))
    grid = np.stack(np.meshgrid(x, y), axis=-1)
    shift = (map_to_source(grid.reshape(-1, 2)).reshape(grid.shape) - grid).astype(np.float32)
    shift = cv2.resize(shift, None, fx=GRID, fy=GRID)[:rows, :columns]
    pixels = cv2.remap(
        frame.pixels,
        shift,
        None,
        cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return replace(frame, pixels=pixels, contours=hip.transform_points(map_to_destination))


def _compute_control_points(
    hip: HipContours, deformation: Deformation, image_file: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    radius, corner, centre = hip.radius, hip.roof[0], hip.centre
    push = radius * np.array(deformation.head)

    def rotate_points(points: np.ndarray, centre: np.ndarray, degrees: float) -> np.ndarray:
        rotated = (points - centre) @ [1, 1j] * np.exp(1j * np.radians(degrees))
        return centre + np.stack([rotated.real, rotated.imag], axis=-1)

    wing = np.vstack([hip.wing[[0, 2, 3]], corner])
    ring = hip.head[::4]
    # Where the head touches the roof they cannot part without tearing the image.
    ring = ring[np.linalg.norm(ring[:, None] - hip.roof, axis=-1).min(axis=1) > 0.45 * radius]
    head = np.vstack([centre, ring, centre - [0, 1.5 * radius]])
    labrum = hip.labrum[None][np.isfinite(hip.labrum[:1])]
    (left, top), (right, bottom) = image_file
    edge = np.array(
        [[left, top], [right, top], [left, bottom], [right, bottom], [centre[0], bottom]]
    )
    sideways = np.array([0, 1]) * (edge[:, 1:] == top) * push / 2
    before = np.vstack([wing, hip.roof[1:], head, labrum, edge])
    after = [
        rotate_points(wing, corner, deformation.wing_deg),
        rotate_points(hip.roof[1:], corner, deformation.roof_deg),
        head + push,
        rotate_points(labrum, centre, deformation.labrum_deg + 12 * min(deformation.head[1], 0))
        + push,
        edge + sideways,
    ]
    return before, np.vstack(after)


def _compute_spline_basis(
    points: np.ndarray, knots: np.ndarray, radius: float, is_system: bool = False
) -> np.ndarray:
    """Return the thin-plate basis at `points`; with `is_system`, the matrix that fits it."""
    squared = (abs((points @ [1, 1j])[:, None] - knots @ [1, 1j]) / radius) ** 2
    basis = np.hstack(
        [squared * np.log(squared + 1e-9), np.ones((len(points), 1)), points / radius]
    )
    if not is_system:
        return basis
    basis[:, :-3] += 0.01 * np.eye(len(knots))
    return np.vstack([basis, np.hstack([basis[:, -3:].T, np.zeros((3, 3))])])


def degrade_plane(frame: Frame, rng: np.random.Generator) -> Frame:
    """Return `frame` without its lower limb, its straight ilium or its labrum."""
    hip, removed_index = frame.contours, int(rng.integers(3))
    plane = tuple(0.0 if index == removed_index else seen for index, seen in enumerate(frame.plane))
    if removed_index == 1:
        bent = warp_frame(frame, Deformation(wing_deg=rng.choice([-1, 1]) * rng.uniform(24, 38)))
        return replace(bent, plane=plane)
    position = hip.labrum if removed_index else (2 * hip.roof[2] + hip.roof[1]) / 3
    grid = np.stack(np.meshgrid(*map(np.arange, frame.pixels.shape[::-1])), axis=-1)
    faded = np.minimum(
        2.2 * compute_gaussian(grid, position, hip.radius * (0.2 if removed_index else 0.27)), 1
    )
    # Tissue from inside the head, or from the bone's shadow, replaces it.
    donor = hip.centre if removed_index else position - [0.5 * hip.radius, 0]
    filler = np.roll(frame.pixels, np.round(position - donor).astype(int), axis=(1, 0))
    pixels = (frame.pixels * (1 - faded) + filler * faded).astype(np.uint8)
    hip = (
        replace(hip, labrum=hip.labrum * np.nan)
        if removed_index
        else replace(hip, roof=hip.roof[:2])
    )
    return replace(frame, pixels=pixels, contours=hip, plane=plane)
