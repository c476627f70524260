"""One view of the image inside the overlay: the whole image, or an enlarged joint."""

import math
from itertools import accumulate, product

import cv2
import numpy as np

from orthoserve.analyses.drawing_builder import WHITE
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import compute_intensity_range
from orthoserve.imaging.image import GreyImage
from orthoserve.outputs.overlay.text import BOLD, draw_text, measure_text_width
from orthoserve.result import Keypoint, Stroke

BLACK, SHADOW = (0, 0, 0), (70, 70, 70)
READER_KEYPOINT_BGR = (0, 159, 230)
SUBPIXEL_BITS = 4
WINDOW_SAMPLE_COUNT = 2000


class Pane:
    """Draws `crop` of `image` into `pixels`, which is a BGR view of the overlay."""

    def __init__(self, pixels: np.ndarray, image: GreyImage, crop: Crop) -> None:
        self.pixels, self.image, self.crop = pixels, image, crop
        self.matrix = cv2.invertAffineTransform(crop.matrix) * [*image.pitch, 1]

    def transform_points(self, points: list[tuple[float, float]]) -> np.ndarray:
        """Return `points`, which are in stored pixels, in the pane's pixels."""
        return np.array(points).reshape(-1, 2) @ self.matrix[:, :2].T + self.matrix[:, 2]

    def draw_image(self, inverted: bool, keypoints: list[Keypoint]) -> None:
        """Draw the image, windowed on the box around `keypoints` so as to exclude its borders."""
        intensities = window_region = self.image.sample_crop(self.crop, supersample=1, exact=False)
        if len(keypoints) > 3:
            points = self.transform_points([(k.x, k.y) for k in keypoints]).clip(0).astype(int)
            (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
            window_region = intensities[top : bottom + 1, left : right + 1]
        stride = max(math.isqrt(window_region.size // WINDOW_SAMPLE_COUNT), 1)
        dark, bright = compute_intensity_range(window_region[::stride, ::stride], 0.005)
        dark, bright = (bright, dark) if inverted else (dark, bright)
        gain = 200 / (bright - dark)
        windowed = cv2.addWeighted(
            intensities, gain, intensities, 0, 15 - dark * gain, dtype=cv2.CV_8U
        )
        if self.image.compute_margin(self.crop.centre) < self.crop.pixel_size * (
            min(self.crop.shape) / 2 - 2
        ):
            windowed *= self.image.compute_coverage_mask(self.crop)
        cv2.cvtColor(windowed, cv2.COLOR_GRAY2BGR, dst=self.pixels)

    def draw_annotations(
        self, strokes: list[Stroke], keypoints: list[Keypoint], unit: float
    ) -> None:
        """Draw those `strokes` and `keypoints` that are in view. `unit` scales their widths."""
        if strokes:
            self._draw_strokes(strokes, unit)
        centres = self.transform_points([(k.x, k.y) for k in keypoints])
        fixed_centres = _to_fixed_point(centres).tolist()
        for index in np.flatnonzero(self._intersects(centres, centres)):
            fill = READER_KEYPOINT_BGR if keypoints[index].source == "reader" else WHITE
            for radius, colour in ((4.6, BLACK), (3.2, fill)):
                size = round(radius * unit * 2**SUBPIXEL_BITS)
                cv2.circle(
                    self.pixels, fixed_centres[index], size, colour, -1, cv2.LINE_AA, SUBPIXEL_BITS
                )

    def draw_caption(self, text: str, centre: np.ndarray, size: int) -> None:
        """Draw `text` at `centre`, in the pane's pixels, moved into view.

        It has an outline instead of a background, which could hide the image's own side marker.
        """
        width = measure_text_width(text, size, BOLD)
        half_size = np.array([width / 2 + size / 4, size * 0.62])
        x, y = np.clip(centre, half_size, self.crop.shape[::-1] - half_size).tolist()
        x, baseline, outline = x - width / 2, y + size * 0.36, max(round(size / 18), 1)
        for dx, dy in product((-outline, outline), repeat=2):
            draw_text(self.pixels, text, x + dx, baseline + dy, size, BLACK, BOLD)
        draw_text(self.pixels, text, x, baseline, size, WHITE, BOLD)

    def _intersects(self, minima: np.ndarray, maxima: np.ndarray) -> np.ndarray:
        """Return whether each bounding box overlaps the pane."""
        return ((maxima >= 0) & (minima <= self.crop.shape[::-1])).all(axis=1)

    def _draw_strokes(self, strokes: list[Stroke], unit: float) -> None:
        points = self.transform_points([point for stroke in strokes for point in stroke.points])
        offsets = [0, *accumulate(len(stroke.points) for stroke in strokes)]
        minima, maxima = (f.reduceat(points, offsets[:-1]) for f in (np.minimum, np.maximum))
        for index in np.flatnonzero(self._intersects(minima, maxima)):
            stroke, path = strokes[index], points[offsets[index] : offsets[index + 1]]
            segments = _split_into_dashes(path, 7 * unit) if stroke.dashed else path[None]
            width = max(round(unit * (1 if stroke.dashed else 2.3)), 1)
            # A dark edge keeps a pale line visible on bone.
            edge = [] if stroke.dashed else [(SHADOW, width + 1)]
            polylines = list(_to_fixed_point(segments))
            for colour, thickness in (*edge, (stroke.colour[::-1], width)):
                cv2.polylines(
                    self.pixels, polylines, False, colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS
                )


def _to_fixed_point(points: np.ndarray) -> np.ndarray:
    return np.rint(points * 2**SUBPIXEL_BITS).astype(np.int32)


def _split_into_dashes(path: np.ndarray, dash_length: float) -> np.ndarray:
    """Return the end points of each dash along `path`, as an array of N x 2 x 2."""
    distances = np.zeros(len(path))
    np.cumsum(np.hypot(*(path[1:] - path[:-1]).T), out=distances[1:])
    interval_count = 2 * int(distances[-1] / dash_length / 2) + 1
    ends = np.arange(interval_count + 1) * (distances[-1] / interval_count)
    return np.array([np.interp(ends, distances, axis) for axis in path.T]).T.reshape(-1, 2, 2)
