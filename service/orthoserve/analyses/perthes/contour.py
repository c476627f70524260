"""A hip's predicted contour: which part of it is visible, and whether it is reliable."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from orthoserve.analyses.child_hips import HipPrediction
from orthoserve.analyses.perthes import scheme
from orthoserve.imaging.image import GreyImage, draw_polygon_mask
from orthoserve.runtime.prediction import FOREIGN_OBJECT

SATURATION_MARGIN, MAX_SATURATED_FRACTION = 0.02, 0.3
EDGES = ("epiphysis_medial", "epiphysis_lateral")


@dataclass(frozen=True)
class FemurContour:
    hip: HipPrediction
    image: GreyImage
    thresholds: Mapping[str, float]
    """The pack's. Errors are in head radii."""

    @cached_property
    def _rows(self) -> list[int]:
        return [self.hip.prediction.names.index(name) for name in scheme.POINTS]

    @property
    def points(self) -> np.ndarray:
        """All 58, visible or not."""
        return self.hip.prediction.points[self._rows]

    @property
    def errors(self) -> np.ndarray:
        return self.hip.prediction.errors[self._rows]

    @property
    def hidden(self) -> np.ndarray:
        return self.hip.prediction.hidden[self._rows]

    @property
    def in_image(self) -> np.ndarray:
        is_visible = self.hip.prediction.visible[self._rows] > 0.5
        return is_visible & (self.image.compute_margin(self.points) > 0)

    @cached_property
    def withhold_reason(self) -> str | None:
        """Why the contour is withheld. Only the head counts."""
        # The contour is interpolated across a thin object, such as a drawn line.
        if self.hidden[scheme.HEAD].sum() > self.thresholds["max_hidden_points"]:
            return "hidden"
        if not self.in_image[scheme.HEAD].all():
            return "outside_image"
        mean_error = self.errors[scheme.HEAD].mean() / self.hip.radius
        is_confident = mean_error < self.thresholds["max_head_error"] and self.hip.is_hip
        return None if is_confident else "uncertain"

    @property
    def is_faint(self) -> bool:
        """Whether a point is so uncertain that it may lie in the joint space."""
        max_error = self.errors[scheme.EPIPHYSIS].max() / self.hip.radius
        return bool(max_error > self.thresholds["max_edge_error"])

    @property
    def is_covered(self) -> bool:
        """Whether a foreign object changes the epiphysis's texture."""
        prediction = self.hip.prediction
        if FOREIGN_OBJECT not in prediction.masks:
            return False
        covered = prediction.resample_mask(prediction.crop, FOREIGN_OBJECT) > 0.5
        return bool(covered[self._head_mask].mean() > self.thresholds["max_covered_fraction"])

    @cached_property
    def _head_mask(self) -> np.ndarray:
        """The epiphysis, on the prediction's crop."""
        crop = self.hip.prediction.crop
        head = crop.map_from_image(self.points[scheme.HEAD]).astype(np.float32)
        return draw_polygon_mask(cv2.convexHull(head)[:, 0], crop.shape)

    def is_burnt_out(self, pixels: np.ndarray) -> bool:
        """Whether much of the epiphysis has the maximum intensity of `pixels`, the crop's."""
        is_saturated = pixels >= pixels.max() - SATURATION_MARGIN * np.ptp(pixels)
        return bool(is_saturated[self._head_mask].mean() > MAX_SATURATED_FRACTION)

    @property
    def is_edge_covered(self) -> bool:
        prediction = self.hip.prediction
        names = [name for name in EDGES if name in prediction.names]
        return any(prediction.get_landmark(name).hidden for name in names)

    def get_reported_points(self, horizontal: np.ndarray | None) -> np.ndarray:
        """Return the contour, with the last reliable point of each side repeated down the shaft.

        `horizontal` is the direction of Hilgenreiner's line, if there are two hips.
        """
        points, prediction, thresholds = self.points, self.hip.prediction, self.thresholds
        is_exposed = prediction.visible[self._rows] > thresholds["min_shaft_visibility"]
        is_confident = self.errors < thresholds["max_shaft_error"] * self.hip.radius
        is_reliable = self.in_image & is_exposed & is_confident & ~self.hidden
        for indices in (scheme.MEDIAL[::-1], scheme.LATERAL):
            end = next((i for i in range(1, len(indices)) if not is_reliable[indices[i]]), None)
            if end:
                points[indices[end:]] = points[indices[end - 1]]
        if horizontal is not None and EDGES[0] in prediction.names and not self.withhold_reason:
            points[scheme.EPIPHYSIS] = self._stretch_to_edges(points[scheme.EPIPHYSIS], horizontal)
        return points

    def _stretch_to_edges(self, dome: np.ndarray, horizontal: np.ndarray) -> np.ndarray:
        """Return `dome` spanning the two edge keypoints, so that migration is `child-pelvis`'s."""
        edges = sorted(self.hip.prediction.get_landmark(name).point @ horizontal for name in EDGES)
        positions = dome @ horizontal
        stretched = np.interp(positions, (positions.min(), positions.max()), edges)
        return dome + np.outer(stretched - positions, horizontal)
