"""Warps of a real child's hip whose effect on its keypoints is known."""

from dataclasses import dataclass

import cv2
import numpy as np

from orthoserve_training.simulation.shapes import generate_noise


@dataclass(frozen=True)
class Flattening:
    """A warp that compresses the epiphysis towards its growth plate, and fades out above it."""

    POINTS = (
        *("metaphysis_medial", "metaphysis_lateral"),
        *("epiphysis_medial", "epiphysis_lateral", "epiphysis_top"),
    )

    origin: np.ndarray
    axes: np.ndarray
    """Along the growth plate and up from it."""
    half_width: float
    height: float
    loss: float
    """As a fraction of `height`."""
    fade_distance: float
    """The distance above the epiphysis at which the warp ends, in multiples of `height`."""

    @classmethod
    def from_keypoints(
        cls, hip: dict[str, np.ndarray], loss: float, fade_distance: float
    ) -> Flattening:
        medial, lateral = hip["metaphysis_medial"], hip["metaphysis_lateral"]
        along = (lateral - medial) / np.linalg.norm(lateral - medial)
        up = np.array([along[1], -along[0]])
        height = (hip["epiphysis_top"] - medial) @ up
        ends = (np.array([hip["epiphysis_medial"], hip["epiphysis_lateral"]]) - medial) @ along
        origin, axes = medial + ends.mean() * along, np.array([along, up * np.sign(height)])
        return cls(origin, axes, np.ptp(ends) / 2, abs(height), loss, fade_distance)

    def warp_points(self, points: np.ndarray, inverse: bool = False) -> np.ndarray:
        across, level = np.moveaxis((points - self.origin) @ self.axes.T, -1, 0)
        outward = abs(across) / self.half_width
        top = self.height * np.sqrt(np.maximum(1 - outward**2 / 1.2, 0.05))
        drop = self.loss * top * np.clip((1.35 - outward) / 0.3, 0, 1)
        peak, end = top - drop if inverse else top, top + self.fade_distance * self.height
        fraction = np.maximum(np.minimum(level / peak, (end - level) / (end - peak)), 0)
        return points + (fraction * drop)[..., None] * self.axes[1] * (1 if inverse else -1)

    def warp_image(self, image: np.ndarray) -> np.ndarray:
        radius = 1.5 * self.half_width + (1 + self.fade_distance) * self.height
        low = np.maximum(self.origin - radius, 0).astype(int)
        high = np.minimum(self.origin + radius, image.shape[::-1]).astype(int)
        grid = np.stack(np.meshgrid(*map(np.arange, low, high, strict=True)), axis=-1)
        sources = self.warp_points(grid, inverse=True).astype(np.float32)
        warped = image.copy()
        warped[low[1] : high[1], low[0] : high[0]] = cv2.remap(
            image, sources, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        return warped


def warp_elastically(
    image: np.ndarray, points: np.ndarray, rng: np.random.Generator, amplitude: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return `image` and `points` under a smooth random warp of about `amplitude` pixels."""
    shift = amplitude * np.stack(
        [generate_noise(rng, image.shape, len(image) / 4) for _ in "xy"], axis=-1
    )
    grid = np.indices(image.shape, np.float32)[::-1].transpose(1, 2, 0)
    warped = cv2.remap(image, grid + shift, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    moved = points
    for _ in range(3):
        positions = np.nan_to_num(moved)[None].astype(np.float32)
        offsets = cv2.remap(
            shift, positions, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        moved = points - offsets[0]
    return warped, moved
