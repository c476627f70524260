"""The sub-pixel diameter of a calibration ball, from a circle fitted to its edge."""

import cv2
import numpy as np

from orthoserve.detection.blobs import Blob
from orthoserve.detection.orientation import OrientedImage
from orthoserve.detection.types import Ball, Joint, Maturity
from orthoserve.imaging.crop import Crop

RAY_COUNT = 72
CROP_RADIUS = 48
"""The ball is resampled to this radius, in pixels."""
SEARCH_RANGE = (0.7, 1.35)
"""Where each ray looks for the edge, in estimated radii."""
EDGE_TOLERANCE, MIN_INLIER_FRACTION = 0.04, 0.7
"""A ball's edge lies within this many radii of its circle, on this fraction of the rays."""
DIAMETER_RANGE = {
    Maturity.MATURE: (0.75, 1.9),
    Maturity.CHILD: (0.9, 3.5),
    Maturity.INFANT: (1.5, 5.0),
}
"""A ball of 25 to 30 mm, in femoral head radii. Buttons are smaller, and shields larger."""


def measure_ball(oriented: OrientedImage, blob: Blob, joints: tuple[Joint, ...]) -> Ball | None:
    """Return the ball at `blob`, unless it is not round, lies in a joint or has another size."""
    side = 2 * round(CROP_RADIUS * SEARCH_RANGE[1]) + 7
    crop = Crop.create_upright(blob.centre, blob.radius / CROP_RADIUS, (side, side))
    pixels = oriented.image.sample_crop(crop)
    circle = fit_circle(_trace_edge(-pixels if oriented.image.inverted else pixels))
    if circle is None:
        return None
    ball = Ball(crop.map_to_image(circle[0]), 2 * circle[1] * crop.pixel_size)
    low, high = DIAMETER_RANGE[joints[0].maturity]
    is_in_joint = any(np.linalg.norm(ball.centre - j.centre) < j.radius for j in joints)
    return ball if low < ball.diameter / joints[0].radius < high and not is_in_joint else None


def fit_circle(points: np.ndarray) -> tuple[np.ndarray, float] | None:
    """Return the centre and radius of the circle through most of `points`, or None."""
    design = np.column_stack([2 * points, np.ones(len(points))])
    squares, is_inlier = (points**2).sum(axis=1), np.ones(len(points), bool)
    for _ in range(4):
        solution = np.linalg.lstsq(design[is_inlier], squares[is_inlier])[0]
        distances = np.linalg.norm(points - solution[:2], axis=1)
        radius = float(np.median(distances[is_inlier]))
        residuals = abs(distances - radius)
        is_inlier = residuals <= np.quantile(residuals, MIN_INLIER_FRACTION)
    return (solution[:2], radius) if residuals[is_inlier].max() < EDGE_TOLERANCE * radius else None


def _trace_edge(pixels: np.ndarray) -> np.ndarray:
    """Return the position of the steepest fall in `pixels` along each ray from their centre."""
    centre = (len(pixels) - 1) / 2
    angles = np.linspace(0, 2 * np.pi, RAY_COUNT, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    radii = np.arange(SEARCH_RANGE[0] * CROP_RADIUS, SEARCH_RANGE[1] * CROP_RADIUS, 0.5)
    positions = (centre + directions[:, None] * radii[:, None]).astype(np.float32)
    profiles = cv2.remap(pixels, positions[..., 0], positions[..., 1], cv2.INTER_LINEAR)
    falls = -np.gradient(cv2.GaussianBlur(profiles, (7, 1), 1.2), axis=1)
    # The centroid of the top of the peak has no bias towards the sampling grid.
    is_near = abs(radii - radii[falls.argmax(axis=1), None]) < 0.1 * CROP_RADIUS
    weights = np.maximum(falls - 0.6 * falls.max(axis=1, keepdims=True), 0) * is_near + 1e-12
    return centre + directions * (weights @ radii / weights.sum(axis=1))[:, None]
