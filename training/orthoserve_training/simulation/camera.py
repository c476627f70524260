"""A point source and a detector: the path length of each ray through a solid."""

from dataclasses import dataclass

import cv2
import numba
import numpy as np


@dataclass(frozen=True)
class Camera:
    """Rays run along z from a source `distance` before the plane z = 0, where `pixel_mm` holds."""

    corner: tuple[float, float]
    shape: tuple[int, int]
    pixel_mm: float
    distance: float = 1000.0
    aim: tuple[float, float] = (0.0, 0.0)

    def project_points(self, points: np.ndarray) -> np.ndarray:
        scale = self.distance / self.pixel_mm / (self.distance + points[..., 2])
        centre = (np.array(self.aim) - self.corner) / self.pixel_mm
        return np.stack([(points[..., i] - self.aim[i]) * scale + centre[i] for i in (0, 1)], -1)

    def create_image(self) -> np.ndarray:
        return np.zeros(self.shape, np.float32)

    def get_neighbourhood(
        self, centre: np.ndarray, radius: float
    ) -> tuple[tuple[slice, slice], np.ndarray]:
        """Return the slices within four radii of `centre`, and their offsets from it in radii."""
        low = np.maximum(centre - 4 * radius, 0).astype(int)
        high = np.minimum(centre + 4 * radius, self.shape[::-1]).astype(int)
        x, y = ((np.arange(low[i], high[i]) - centre[i]).astype(np.float32) for i in (0, 1))
        crop = (slice(low[1], high[1]), slice(low[0], high[0]))
        return crop, np.stack(np.meshgrid(x, y), axis=-1) / np.float32(radius)

    def project_thickness(self, vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
        """Return the path length in millimetres through a closed mesh: exit minus entry depths."""
        image = self.create_image()
        _sum_signed_depths(image, self.project_points(vertices), vertices[:, 2].copy(), faces)
        return image

    def project_layer(
        self, vertices: np.ndarray, normals: np.ndarray, faces: np.ndarray, depth_mm: np.ndarray
    ) -> np.ndarray:
        """Return the path length through a surface layer, `depth_mm` deep at each vertex."""
        depth_mm = depth_mm * (depth_mm > 0.02)
        part = faces[(depth_mm > 0)[faces].any(axis=1)]
        inner_vertices = vertices - normals * depth_mm[:, None]
        return self.project_thickness(vertices, part) - self.project_thickness(inner_vertices, part)

    def splat_voxels(self, points: np.ndarray, volume: np.ndarray) -> np.ndarray:
        """Return the path length through voxels of about a millimetre, each of `volume`."""
        image = self.create_image()
        _sum_bilinear(image, self.project_points(points), volume / self.pixel_mm**2)
        return cv2.GaussianBlur(image, (0, 0), 0.6 / self.pixel_mm)


@numba.njit(cache=True)
def _sum_signed_depths(
    image: np.ndarray, pixels: np.ndarray, depth: np.ndarray, faces: np.ndarray
) -> None:
    rows, columns = image.shape
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        # The odd offsets keep pixel centres off the edges of axis-aligned shapes.
        ax, bx, cx = pixels[a, 0] + 1.3e-4, pixels[b, 0] + 1.3e-4, pixels[c, 0] + 1.3e-4
        ay, by, cy = pixels[a, 1] + 0.7e-4, pixels[b, 1] + 0.7e-4, pixels[c, 1] + 0.7e-4
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if area == 0:
            continue
        sign, scale = np.sign(area), 1 / area
        left, right = max(int(np.ceil(min(ax, bx, cx))), 0), int(np.floor(max(ax, bx, cx)))
        top, bottom = max(int(np.ceil(min(ay, by, cy))), 0), int(np.floor(max(ay, by, cy)))
        for y in range(top, min(bottom + 1, rows)):
            for x in range(left, min(right + 1, columns)):
                u = ((bx - x) * (cy - y) - (by - y) * (cx - x)) * scale
                v = ((cx - x) * (ay - y) - (cy - y) * (ax - x)) * scale
                if u >= 0 and v >= 0 and u + v <= 1:
                    image[y, x] += sign * (u * depth[a] + v * depth[b] + (1 - u - v) * depth[c])


@numba.njit(cache=True)
def _sum_bilinear(image: np.ndarray, pixels: np.ndarray, weights: np.ndarray) -> None:
    rows, columns = image.shape
    for i in range(len(weights)):
        x, y = pixels[i, 0], pixels[i, 1]
        if 0 <= x < columns - 1 and 0 <= y < rows - 1:
            column, row = int(x), int(y)
            u, v = x - column, y - row
            image[row, column] += weights[i] * (1 - u) * (1 - v)
            image[row, column + 1] += weights[i] * u * (1 - v)
            image[row + 1, column] += weights[i] * (1 - u) * v
            image[row + 1, column + 1] += weights[i] * u * v
