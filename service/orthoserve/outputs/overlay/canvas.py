"""Composes the overlay: the impression, then the image with its insets, then the table."""

import base64
import math
from collections.abc import Sequence

import cv2
import numpy as np

from orthoserve.engine import Outcome
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.outputs.graphics import FrameGraphics, merge_graphics
from orthoserve.outputs.overlay.layout import InsetPlacement, Square, compute_layout
from orthoserve.outputs.overlay.pane import Pane
from orthoserve.outputs.overlay.table import DESIGN_WIDTH, Banner, Table
from orthoserve.outputs.summary import Summary
from orthoserve.result import Inset, Overlay

MIN_ASPECT_RATIO = 0.62
"""Of the overlay's width to the image's height. The table is unreadable on a narrower one."""
JPEG_QUALITY = 88
CAPTION_SIZE, INSET_CAPTION_SIZE = 25, 20


class OverlayCanvas:
    """The BGR `pixels` of one overlay, and the `matrix` from its first frame's keypoints to them.

    Without `is_annotated` it is the bare upright image.
    """

    def __init__(self, outcomes: Sequence[Outcome], is_annotated: bool = True) -> None:
        summary = Summary(outcomes)
        frames = merge_graphics(summary.main_outcomes)
        first = frames[0].outcome
        self._long_side = first.options.overlay_size or first.analysis.overlay_size
        self._axes = np.array(first.annotation.upright, float)
        width, height = abs(self._axes @ first.image.size).tolist()
        insets = frames[0].insets if is_annotated and len(frames) == 1 else []
        placements = [self._locate_inset(inset, first.image, height) for inset in insets]
        layout = compute_layout(width * len(frames), height, placements)

        total_width, banner_height, table_height = layout.width, 0.0, 0.0
        if is_annotated:
            banner, table = Banner(summary), Table(summary)
            total_width = max(total_width, MIN_ASPECT_RATIO * height)
            banner_height = total_width * banner.height / DESIGN_WIDTH
            table_height = total_width * table.height / DESIGN_WIDTH
        total_height = banner_height + layout.height + table_height
        self._pixel_size = max(total_width, total_height) / self._long_side
        shape = self._to_pixels(total_height) or 1, self._to_pixels(total_width) or 1
        self.pixels = np.zeros((*shape, 3), np.uint8)
        self._origin = (total_width - layout.width) / 2, banner_height
        self._unit = max(self._to_pixels(height) / 2, shape[1]) / DESIGN_WIDTH

        images = [self._load_image(frame.outcome) for frame in frames]
        for index, (frame, image) in enumerate(zip(frames, images, strict=True)):
            left = layout.image_left + index * width
            region, corner = self._get_region(left, layout.image_top, width, height)
            pane = Pane(region, image, self._create_crop(image.centre, self._pixel_size, region))
            pane.draw_image(frame.outcome.annotation.inverted, frame.keypoints)
            if index == 0:
                self.matrix = pane.matrix + np.column_stack([np.zeros((2, 2)), corner])
            if is_annotated:
                # The lines are thinner where insets show the detail.
                pane.draw_annotations(
                    frame.strokes, frame.keypoints, self._unit * (0.7 if insets else 1)
                )
                for caption in frame.captions:
                    centre = pane.transform_points([caption.centre])[0]
                    pane.draw_caption(caption.text, centre, round(CAPTION_SIZE * self._unit))
        for inset, square in layout.insets:
            self._draw_inset(frames[0], images[0], inset, square)
        if is_annotated:
            banner.draw(self.pixels[: self._to_pixels(banner_height)])
            table.draw(self.pixels[self._to_pixels(banner_height + layout.height) :])

    def encode(self, image_format: str) -> Overlay:
        """Return the overlay in `image_format`, which is `jpeg` or `png`."""
        parameters = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY] if image_format == "jpeg" else []
        _, encoded = cv2.imencode(f".{image_format}", self.pixels, parameters)
        return Overlay(
            media_type="image/jpeg" if image_format == "jpeg" else "image/png",
            width=self.pixels.shape[1],
            height=self.pixels.shape[0],
            matrix=(self.matrix.round(6) + 0.0).tolist(),
            data=base64.b64encode(encoded.data).decode(),
        )

    def _load_image(self, outcome: Outcome) -> GreyImage:
        return outcome.image.ensure_resolution(
            outcome.image_file, outcome.annotation.frame, self._long_side
        )

    def _locate_inset(self, inset: Inset, image: GreyImage, height: float) -> InsetPlacement:
        row = self._axes[1] @ (image.pitch * inset.centre - image.centre) + height / 2
        return InsetPlacement(inset, float(row), bool(self._axes[0] @ inset.outward > 0))

    def _to_pixels(self, length: float) -> int:
        return round(length / self._pixel_size)

    def _get_region(
        self, left: float, top: float, width: float, height: float
    ) -> tuple[np.ndarray, tuple[int, int]]:
        """Return a view of `pixels`, at least 1 x 1, and its corner, from layout coordinates."""
        rows, columns = self._to_pixels(height) or 1, self._to_pixels(width) or 1
        x = min(self._to_pixels(self._origin[0] + left), self.pixels.shape[1] - columns)
        y = min(self._to_pixels(self._origin[1] + top), self.pixels.shape[0] - rows)
        return self.pixels[y : y + rows, x : x + columns], (x, y)

    def _create_crop(self, centre: np.ndarray, pixel_size: float, region: np.ndarray) -> Crop:
        right, down = self._axes * pixel_size
        return Crop(centre, right, down, (region.shape[0], region.shape[1]))

    def _draw_inset(
        self, frame: FrameGraphics, image: GreyImage, inset: Inset, square: Square
    ) -> None:
        gap = square.size / 100
        size = square.size - 2 * gap
        region, _ = self._get_region(square.left + gap, square.top + gap, size, size)
        pixel_size = inset.size / square.size * self._pixel_size
        pane = Pane(
            region, image, self._create_crop(image.pitch * inset.centre, pixel_size, region)
        )
        pane.draw_image(frame.outcome.annotation.inverted, [])
        pane.draw_annotations(frame.strokes, frame.keypoints, 0.85 * self._unit)
        # Stacked insets do not lie on their hip's side of the image.
        if frame.captions and len(frame.insets) == 2:
            caption = min(frame.captions, key=lambda c: math.dist(c.centre, inset.centre))
            pane.draw_caption(caption.text, np.zeros(2), round(INSET_CAPTION_SIZE * self._unit))
