"""Image measurements that correct a network's labels on real hips: the sourcil and the shaft."""

import cv2
import numpy as np
from scipy import ndimage

from orthoserve.analyses.pelvis_xray import roi
from orthoserve.imaging.image import GreyImage

SOURCIL_RADII = np.linspace(1.06, 1.55, 40)
"""Distances from the head's centre, in head radii. Cartilage fills the first 0.06 at least."""
MIN_SOURCIL_CONTRAST = 0.45
"""The fraction of its contrast over the head at which the dense line ends."""
MAX_RETREAT_DEGREES = 18
SHAFT_LEVELS_MM = np.arange(88, 137)
"""Below the head's centre: where the simulator defines the shaft's axis."""
MIN_SHAFT_ROWS, MAX_SHAFT_RESIDUAL_MM = 28, 0.6


def _trace_ridge(response: np.ndarray, step_cost: float) -> np.ndarray:
    """Return the column, for each row, of the connected path with the greatest total `response`."""
    columns = np.arange(response.shape[1])
    penalty = step_cost * (columns[:, None] - columns) ** 2
    total, origins = response[0], []
    for row in response[1:]:
        origins.append((total - penalty).argmax(axis=1))
        total = row + (total - penalty).max(axis=1)
    path = [int(total.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return np.array(path[::-1])


def trace_medial_sourcil(
    image: GreyImage, frame: roi.HipFrame, keypoints: dict[str, np.ndarray]
) -> np.ndarray:
    """Return `sourcil_medial`, moved onto the dense line and back to where that line ends."""
    crop = roi.get_hip_roi(frame, keypoints)
    names = ("sourcil_medial", roi.HEAD_CENTRE, "femoral_head_superior")
    medial, centre, top = crop.map_from_image(np.array([keypoints[name] for name in names]))
    x, y = medial - centre
    angles = np.radians(np.arange(np.degrees(np.arctan2(x, -y)), 15))
    rays = np.column_stack([np.sin(angles), -np.cos(angles)])
    grid = centre + np.linalg.norm(top - centre) * rays[:, None] * SOURCIL_RADII[:, None]
    pixels = image.sample_crop(crop)
    lines = cv2.GaussianBlur(pixels, (0, 0), 1) - cv2.GaussianBlur(pixels, (0, 0), 1, sigmaY=4)
    response = ndimage.map_coordinates(lines, [grid[..., 1], grid[..., 0]], order=1)
    path = _trace_ridge(response / response.max(), step_cost=0.25)
    contrast = ndimage.uniform_filter1d(response[np.arange(len(path)), path], 3)
    is_line = contrast > MIN_SOURCIL_CONTRAST * np.median(contrast[len(path) // 2 :])
    end = min(int(is_line.argmax()), MAX_RETREAT_DEGREES)
    return crop.map_to_image(grid[end, path[end]])


def trace_shaft(
    image: GreyImage, frame: roi.HipFrame, head_centre: np.ndarray, shaft: np.ndarray
) -> np.ndarray | None:
    """Return the ends of the line midway between the cortices, near the two `shaft` points.

    Returns None where too little of the shaft is on the image, or its edges are unclear.
    """
    mm = frame.rim_distance / roi.RIM_DISTANCE_MM
    start, end = (shaft - head_centre) @ frame.axes.T / mm
    guess = start[0] + (SHAFT_LEVELS_MM - start[1]) * (end[0] - start[0]) / (end[1] - start[1])
    offsets = np.arange(-26, 26.1, 0.25)
    x, y = np.broadcast_arrays(guess[:, None] + offsets, SHAFT_LEVELS_MM[:, None])
    grid = head_centre + np.stack([x, y], axis=-1) * mm @ frame.axes
    profiles = ndimage.map_coordinates(image.pixels, [grid[..., 1], grid[..., 0]], float, order=1)
    slopes = ndimage.gaussian_filter(profiles, (1, 3), order=(0, 1))
    slopes /= abs(slopes).max() + 1e-9
    edges, strengths = [], []
    for sign in (-1, 1):
        is_near = sign * offsets > 9
        response = -sign * slopes[:, is_near]
        path = _trace_ridge(response, step_cost=0.05)
        edges.append(offsets[is_near][path])
        strengths.append(response[np.arange(len(path)), path])
    strength = np.minimum(*strengths)
    is_clear = (strength > 0.4 * np.median(strength[:10])) & (image.compute_margin(grid).min(1) > 2)
    count = int(np.append(is_clear, False).argmin())
    if count < MIN_SHAFT_ROWS:
        return None
    levels, middles = SHAFT_LEVELS_MM[:count], (guess + np.mean(edges, axis=0))[:count]
    line = np.polynomial.Polynomial.fit(levels, middles, 1)
    if np.std(middles - line(levels)) > MAX_SHAFT_RESIDUAL_MM:
        return None
    ends = levels[[0, -1]]
    return head_centre + np.column_stack([line(ends), ends]) * mm @ frame.axes
