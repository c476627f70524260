"""A hip on a frame as a few curves, and the masks and Graf keypoints that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from orthoserve.analyses.hip_ultrasound.roi import BASELINE_ENDS
from orthoserve_training.anatomy.mesh import normalise_vectors

ECHO_WIDTH = 0.2
LABRUM_AXES = (0.25, 0.12)
"""Both are in head radii."""
UNIT_CIRCLE = np.exp(2j * np.pi * np.arange(32) / 32)


@dataclass(frozen=True)
class HipContours:
    """Upright: cranial is to the left. The bone's curves run along the middle of its echo."""

    wing: np.ndarray
    roof: np.ndarray
    """The corner, a point in the hollow and the lower limb, as far as they are seen."""
    head: np.ndarray
    labrum: np.ndarray
    """NaN where it is not seen."""

    def transform_points(self, transform: Callable[[np.ndarray], np.ndarray]) -> HipContours:
        parts = (self.wing, self.roof, self.head, self.labrum[None])
        wing, roof, head, labrum = np.split(
            transform(np.vstack(parts)), np.cumsum([*map(len, parts)])[:-1]
        )
        return HipContours(wing, roof, head, labrum[0])

    @cached_property
    def centre(self) -> np.ndarray:
        return self.head.mean(axis=0)

    @cached_property
    def radius(self) -> float:
        return float(np.linalg.norm(self.head - self.centre, axis=1).mean())

    def get_keypoints(self) -> np.ndarray:
        """Return the route's keypoints, on the side of each echo that faces the probe."""
        return self._keypoints.copy()

    @cached_property
    def _keypoints(self) -> np.ndarray:
        radius, corner = self.radius, self.roof[0]
        bone = np.vstack([self.wing, corner])
        ends = np.maximum(corner[0] - radius * np.array(BASELINE_ENDS), bone[0, 0] + 0.1 * radius)
        x = np.linspace(ends[0], ends[1], 9)
        y = np.interp(x, *bone.T) - ECHO_WIDTH * radius / 3
        baseline = (
            np.column_stack([ends, np.polyval(np.polyfit(x, y, 1), ends)])
            if np.ptp(x) > 1
            else np.full((2, 2), np.nan)
        )
        caudal = normalise_vectors(np.nan_to_num(baseline[1] - baseline[0], nan=1e-9) + [1e-6, 0])
        deep = np.array([-caudal[1], caudal[0]])
        depths = (self.head - self.centre) @ deep
        extremes = self.centre + np.outer([depths.min(), depths.max()], deep)
        limb = self.roof[2] if len(self.roof) > 2 else np.full(2, np.nan)
        along = normalise_vectors(np.nan_to_num(limb - corner, nan=1))
        face = np.array([along[1], -along[0]]) * ECHO_WIDTH * radius / 3
        tangent = corner + face
        rim = tangent + 0.1 * radius * along
        return np.vstack([baseline, tangent, limb + face, rim, self.labrum, extremes])

    def compute_labrum_contour(self) -> np.ndarray:
        outward = complex(*normalise_vectors(self.labrum - self.centre))
        # It lies on the head: blunt towards the roof, and tapering towards the capsule.
        shape = LABRUM_AXES[0] * UNIT_CIRCLE.real + 1j * LABRUM_AXES[1] * UNIT_CIRCLE.imag * (
            1 - 0.3 * UNIT_CIRCLE.real
        )
        placed = complex(*self.labrum) + shape * 1j * outward * self.radius
        return np.column_stack([placed.real, placed.imag])

    def render_masks(self, shape: tuple[int, ...], upsampling: int = 3) -> np.ndarray:
        """Return the masks of ilium, head and labrum in `shape`. An absent labrum's is NaN."""
        fine = np.zeros((3, shape[0] * upsampling, shape[1] * upsampling), np.uint8)

        def to_fixed_point(curve: np.ndarray) -> list[np.ndarray]:
            return [np.round(((curve + 0.5) * upsampling - 0.5) * 8).astype(np.int32)]

        width = max(round(ECHO_WIDTH * self.radius * upsampling) - 1, 1)
        cv2.polylines(
            fine[0], to_fixed_point(np.vstack([self.wing, self.roof])), False, 255, width, shift=3
        )
        fine[0, :, : max(round(self.wing[0, 0] * upsampling), 0)] = 0
        cv2.fillPoly(fine[1], to_fixed_point(self.head), 255, shift=3)
        has_labrum = np.isfinite(self.labrum).all()
        if has_labrum:
            cv2.fillPoly(fine[2], to_fixed_point(self.compute_labrum_contour()), 255, shift=3)
        masks = np.array([cv2.resize(m, shape[::-1], interpolation=cv2.INTER_AREA) for m in fine])
        return (
            masks / np.array([255, 255, 255 if has_labrum else np.nan], np.float32)[:, None, None]
        )

    @property
    def coverage(self) -> float:
        cranial, caudal, *_, lateral, medial = self.get_keypoints() @ [1, 1j]
        top, bottom = (((end - cranial) / (caudal - cranial)).imag for end in (lateral, medial))
        return float(100 * bottom / (bottom - top))


def sample_ellipse(
    x: float, y: float, first: float, second: float, degrees: float = 0
) -> np.ndarray:
    ring = (first * UNIT_CIRCLE.real + 1j * second * UNIT_CIRCLE.imag) * np.exp(
        1j * np.radians(degrees)
    )
    return np.column_stack([x + ring.real, y + ring.imag])
