"""A grey image from which crops are sampled without a full-size copy."""

import copy
from typing import Any

import cv2
import numpy as np

from orthoserve.dicom.image_file import ImageFile
from orthoserve.imaging.crop import Crop


class GreyImage:
    """Image coordinates are square: stored (x, y) times `pitch`, the size of one pixel."""

    def __init__(
        self,
        pixels: np.ndarray,
        pitch: tuple[float, float] = (1.0, 1.0),
        shape: tuple[int, int] | None = None,
        inverted: bool = False,
    ) -> None:
        """`shape` is the stored one, where a wavelet decoder has already halved `pixels`."""
        shape = shape or (pixels.shape[0], pixels.shape[1])
        self.pitch = np.array(pitch)
        self.size = np.array(shape[::-1]) * self.pitch
        self.centre = (self.size - self.pitch) / 2
        self._base_level = round(np.log2(shape[0] / len(pixels)))
        self._pyramid = [pixels]
        self.inverted = inverted
        """Whether bone is dark in `pixels`."""
        self.cache: dict[object, Any] = {}
        """Forward passes on this image, by network and crop."""

    def with_polarity(self, inverted: bool) -> GreyImage:
        """Return an image that shares these pixels and has the polarity `inverted`."""
        image = copy.copy(self)
        image.inverted = inverted
        return image

    @classmethod
    def decode_frame(
        cls, image_file: ImageFile, frame: int, min_size: int | None = None
    ) -> GreyImage:
        """Decode `frame`; if that is quicker, reduced to a long side of at least `min_size`."""
        halvings = (
            int(np.log2(max(image_file.rows, image_file.columns, min_size) / min_size))
            if min_size
            else 0
        )
        return cls(
            image_file.read_frame(frame, halvings),
            (1.0, image_file.scale.aspect),
            (image_file.rows, image_file.columns),
            image_file.inverted,
        )

    @property
    def pixels(self) -> np.ndarray:
        """As decoded, which may be halved."""
        return self._pyramid[0]

    def ensure_resolution(self, image_file: ImageFile, frame: int, min_size: int) -> GreyImage:
        """Return this image or, if it was reduced below `min_size`, `frame` decoded again."""
        is_sufficient = not self._base_level or max(self._pyramid[0].shape) >= min_size
        if is_sufficient:
            return self
        return GreyImage.decode_frame(image_file, frame, min_size).with_polarity(self.inverted)

    def get_full_crop(self, shape: tuple[int, int], sideways: bool = False) -> Crop:
        pixel_size = float(max(self.size / (shape if sideways else shape[::-1])))
        return Crop.create_upright(self.centre, pixel_size, shape).rotate(90 * sideways)

    def fit_crop(self, upright: Crop, shape: tuple[int, int]) -> Crop:
        """Return the crop of `shape` that just holds the image, oriented like `upright`."""
        axes = np.array([upright.right, upright.down]) / upright.pixel_size
        right, down = axes * max(abs(axes @ self.size) / shape[::-1])
        return Crop(self.centre, right, down, shape)

    def compute_margin(self, points: np.ndarray) -> np.ndarray:
        """Return the distance of each of `points` from the nearest edge; negative outside."""
        return np.min(self.size / 2 - abs(points - self.centre), axis=-1)

    def compute_coverage_mask(self, crop: Crop) -> np.ndarray:
        corners = self.centre + self.size / 2 * [[-1, -1], [1, -1], [1, 1], [-1, 1]]
        return draw_polygon_mask(crop.map_from_image(corners), crop.shape)

    def sample_crop(self, crop: Crop, supersample: int = 2, exact: bool = True) -> np.ndarray:
        """Return `crop`'s pixels as float32, or as stored if not `exact`. Edges are replicated."""
        level = int(np.log2(max(crop.pixel_size / self.pitch.max(), 1)))
        level = min(max(level - self._base_level, 0), int(np.log2(min(self._pyramid[0].shape))))
        pixels, shrink = self._get_pyramid_level(level), 2 ** (level + self._base_level)
        matrix = crop.matrix / self.pitch[:, None]
        # A wavelet's sample lies on the first pixel of its block, and an average in the middle.
        matrix[:, 2] -= (shrink - 2**self._base_level) / 2 + matrix[:, :2].sum(axis=1) * (
            1 - 1 / supersample
        ) / 2
        matrix[:, :2] /= supersample
        matrix /= shrink
        rows, columns = crop.shape[0] * supersample, crop.shape[1] * supersample

        # Only the region under the crop becomes float.
        corners = matrix @ [[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]]
        last = np.array(pixels.shape[::-1]) - 1
        low = np.clip(corners.min(axis=1) - 1, 0, last).astype(int)
        high = np.clip(corners.max(axis=1) + 2, 0, last).astype(int) + 1
        matrix[:, 2] -= low
        region = pixels[low[1] : high[1], low[0] : high[0]]
        supersampled = cv2.warpAffine(
            region.astype(np.float32) if exact else region,
            matrix,
            (columns, rows),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        if supersample == 1:
            return supersampled
        return cv2.resize(supersampled, crop.shape[::-1], interpolation=cv2.INTER_AREA)

    def _get_pyramid_level(self, level: int) -> np.ndarray:
        while len(self._pyramid) <= level:
            last = self._pyramid[-1]
            rows, columns = last.shape[0] // 2, last.shape[1] // 2
            even = last[: rows * 2, : columns * 2]
            self._pyramid.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        return self._pyramid[level]


def draw_polygon_mask(corners: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape, np.uint8)
    cv2.fillConvexPoly(mask, np.round(corners * 16).astype(np.int32), 1, shift=4)
    return mask.view(bool)
