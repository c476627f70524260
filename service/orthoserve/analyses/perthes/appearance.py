"""The features of the appearance model: a hip's shape without pose, and texture without shape."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from orthoserve.analyses.perthes import scheme
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage

MeanShape = tuple[tuple[float, float], ...]


class FeatureLayout(NamedTuple):
    """How a classifier takes a contour. All but `shape_points` index the points that it selects."""

    shape_points: slice
    head_points: slice
    """The epiphysis and its growth plate, on which shapes are aligned."""
    texture_points: slice
    grid_size: int
    uses_ranks: bool


LAYOUTS = {
    # The texture includes the top of the neck, against which a necrotic epiphysis looks dense.
    len(scheme.POINTS[scheme.HEAD_AND_NECK]): FeatureLayout(
        scheme.HEAD_AND_NECK, slice(1, -1), slice(None), grid_size=24, uses_ranks=True
    ),
    len(scheme.POINTS): FeatureLayout(
        slice(None), scheme.HEAD, scheme.HEAD, grid_size=30, uses_ranks=False
    ),
}
"""By the point count of the classifier's mean shape."""


def get_head_points(shape: np.ndarray) -> np.ndarray:
    return shape[LAYOUTS[len(shape)].head_points]


def align_shape(shape: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Return `shape` under the similarity transform that best fits its head to that of `mean`."""
    source, target = ((s - get_head_points(s).mean(axis=0)) @ [1, 1j] for s in (shape, mean))
    source_head, target_head = get_head_points(source), get_head_points(target)
    fitted = source * np.vdot(source_head, target_head) / np.vdot(source_head, source_head)
    return np.column_stack([fitted.real, fitted.imag])


@lru_cache(maxsize=4)
def compute_warp_weights(mean: MeanShape) -> np.ndarray:
    """Return the thin-plate matrix from a shape's control points to its texture's positions."""
    layout = LAYOUTS[len(mean)]
    controls = np.array(mean)[layout.texture_points]
    low, high = controls.min(axis=0), controls.max(axis=0)
    axes = np.linspace(low, high, layout.grid_size + 2)[1:-1].T
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    polygon = controls.astype(np.float32)
    inside = grid[[cv2.pointPolygonTest(polygon, point, False) > 0 for point in grid.tolist()]]

    def evaluate_basis(points: np.ndarray) -> np.ndarray:
        squared = ((points[:, None] - controls) ** 2).sum(axis=-1) / np.sum((high - low) ** 2)
        return np.column_stack([squared * np.log(squared + 1e-12), np.ones(len(points)), points])

    basis = evaluate_basis(controls)
    basis[:, :-3] += 1e-3 * np.eye(len(controls))
    system = np.vstack([basis, np.hstack([basis[:, -3:].T, np.zeros((3, 3))])])
    return (evaluate_basis(inside) @ np.linalg.inv(system))[:, : len(controls)]


def sample_hip_pixels(image: GreyImage, crop: Crop) -> np.ndarray:
    """Return the smoothed pixels of `crop`, with bone bright."""
    pixels = cv2.GaussianBlur(image.sample_crop(crop), (0, 0), 0.8)
    return -pixels if image.inverted else pixels


def extract_features(pixels: np.ndarray, contour: np.ndarray, mean: MeanShape) -> np.ndarray:
    """Return the aligned shape, then the texture. `contour` has all 58 points, on `pixels`."""
    layout = LAYOUTS[len(mean)]
    shape = contour[layout.shape_points]
    positions = (compute_warp_weights(mean) @ shape[layout.texture_points]).astype(np.float32)
    intensities = cv2.remap(
        pixels, positions[None], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )[0]
    if layout.uses_ranks:
        intensities = _rank_intensities(intensities)
    texture = (intensities - intensities.mean()) / max(float(intensities.std()), 1e-6)
    return np.concatenate([align_shape(shape, np.array(mean)).ravel(), texture], dtype=np.float32)


def _rank_intensities(intensities: np.ndarray) -> np.ndarray:
    """Return ranks, which no tone curve changes. Equal `intensities` share their mean rank."""
    ordered = np.sort(intensities)
    return (ordered.searchsorted(intensities) + ordered.searchsorted(intensities, "right")) / 2
