"""A region of interest, and the affine map between its pixels and the image."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Crop:
    """`right` and `down` are the vectors in the image from one crop pixel to the next."""

    centre: np.ndarray
    right: np.ndarray
    down: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def create_upright(cls, centre: np.ndarray, pixel_size: float, shape: tuple[int, int]) -> Crop:
        return cls(centre, np.array([pixel_size, 0.0]), np.array([0.0, pixel_size]), shape)

    @property
    def pixel_size(self) -> float:
        return float(np.hypot(*self.right))

    @cached_property
    def matrix(self) -> np.ndarray:
        """The 2 x 3 map from crop pixels to the image."""
        axes = np.column_stack([self.right, self.down])
        middle = (np.array(self.shape[::-1]) - 1) / 2
        return np.column_stack([axes, self.centre - axes @ middle])

    def map_to_image(self, points: np.ndarray) -> np.ndarray:
        matrix = self.matrix
        return points @ matrix[:, :2].T + matrix[:, 2]

    def map_from_image(self, points: np.ndarray) -> np.ndarray:
        matrix = self.matrix
        return (points - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T

    def mirror(self) -> Crop:
        return Crop(self.centre, -self.right, self.down, self.shape)

    def rotate(self, degrees: float) -> Crop:
        """Return the crop whose content is rotated anticlockwise by `degrees`."""
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        right, down = cos * self.right + sin * self.down, cos * self.down - sin * self.right
        return Crop(self.centre, right, down, self.shape)

    def scale(self, factor: float) -> Crop:
        return Crop(self.centre, self.right * factor, self.down * factor, self.shape)

    def resize(self, shape: tuple[int, int]) -> Crop:
        """Return the crop of `shape` that spans the same height of the image."""
        factor = self.shape[0] / shape[0]
        return Crop(self.centre, self.right * factor, self.down * factor, shape)

    def shift(self, pixels: np.ndarray) -> Crop:
        centre = self.centre + pixels[0] * self.right + pixels[1] * self.down
        return Crop(centre, self.right, self.down, self.shape)
