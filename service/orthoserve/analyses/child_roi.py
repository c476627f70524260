"""The region of interest (ROI) of the children's network. Training crops its samples with it too.

Lengths are in radii of the cartilaginous femoral head, which a child's radiograph does not show.
"""

from typing import NamedTuple

import numpy as np

from orthoserve.imaging.crop import Crop

FEMUR_SHAPE = (192, 160)
CROP_HEIGHT = 6.8
RADII_RIM_TO_RIM = 8.6
INFANT_HIP_SCALE = 0.87
"""An infant's ossified hip is this much smaller than its rim-to-rim distance implies."""
RADII_ROOF_AND_METAPHYSIS = 3.4
"""The roof's length plus the metaphysis's width."""


class HipAnchors(NamedTuple):
    """The four keypoints that every child's hip has, however young or displaced."""

    triradiate: np.ndarray
    acetabulum_lateral: np.ndarray
    metaphysis_medial: np.ndarray
    metaphysis_lateral: np.ndarray

    @classmethod
    def from_rim_and_head(
        cls, rim: np.ndarray, head: np.ndarray, radius: float, axes: np.ndarray
    ) -> HipAnchors:
        """Return the typical anchors for an acetabular `rim` and a `head` centre of `radius`."""
        offsets = radius * np.array([[-1.6, 0.45], [-0.85, 0.4], [0.9, 0.15]]) @ axes
        return cls(rim + offsets[0], rim, head + offsets[1], head + offsets[2])

    @classmethod
    def from_h_point(
        cls, triradiate: np.ndarray, rim: np.ndarray, h_point: np.ndarray, axes: np.ndarray
    ) -> HipAnchors:
        """Return anchors with a metaphysis of an infant's typical width, centred on `h_point`."""
        half_width = 0.46 * np.linalg.norm(rim - triradiate) * axes[0]
        return cls(triradiate, rim, h_point - half_width, h_point + half_width)

    @property
    def radius(self) -> float:
        """The head radius that the anchors imply, in image coordinates."""
        roof = np.linalg.norm(self.acetabulum_lateral - self.triradiate)
        metaphysis = np.linalg.norm(self.metaphysis_lateral - self.metaphysis_medial)
        # An abducted femur foreshortens its metaphysis.
        return max(float(roof + max(metaphysis, 0.75 * roof)) / RADII_ROOF_AND_METAPHYSIS, 1.0)

    def compute_roi(self, axes: np.ndarray) -> Crop:
        """Return a crop that shows a left hip, from above the roof to below the lesser trochanter.

        `axes` are those of `compute_hip_axes`. The crop widens to hold a dislocated femur.
        """
        radius = self.radius
        triradiate, rim, medial, lateral = np.array(self) @ axes.T / radius
        h_point = (medial + lateral) / 2
        left, right = triradiate[0] - 1.2, h_point[0] + 2.7
        top = min(rim[1] - 1.0, h_point[1] - 1.9)
        rows, columns = FEMUR_SHAPE
        pixel_size = max(CROP_HEIGHT / rows, (right - left) / columns)
        centre = np.array([left + pixel_size * columns / 2, top + pixel_size * rows / 2]) * radius
        column_step, row_step = axes * pixel_size * radius
        return Crop(centre @ axes, column_step, row_step, FEMUR_SHAPE)


def compute_hip_axes(down: np.ndarray, image_side: int) -> np.ndarray:
    """Return the lateral and the inferior unit vector, as rows.

    `down` points to the feet. `image_side` is 0 for the upright image's left hip, 1 for its right.
    """
    down = down / np.linalg.norm(down)
    to_right = np.array([down[1], -down[0]])
    return np.array([to_right if image_side else -to_right, down])
