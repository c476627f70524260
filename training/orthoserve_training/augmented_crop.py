"""A joint's crop under augmentation: occlusion, degradation and collimation."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from orthoserve.imaging.grey import normalise
from orthoserve_training.dataset import Sample
from orthoserve_training.sampling import UNKNOWN, threshold_label
from orthoserve_training.simulation.exposure import add_folds, augment_intensities, degrade_image
from orthoserve_training.simulation.foreign_objects import add_foreign_objects

OCCLUSION_PROBABILITY, DEGRADATION_PROBABILITY = 0.42, 0.1
MIN_VISIBLE_MARGIN = 3
"""In pixels from the edge of the crop or of the exposed field."""


@dataclass
class AugmentedCrop:
    image: np.ndarray
    inside_mask: np.ndarray
    occlusion_mask: np.ndarray
    points: np.ndarray
    """In pixels. A covered keypoint keeps its label, so that the network learns its error there."""
    margins: np.ndarray
    """Each keypoint's distance inside that edge."""
    is_degraded: bool = False

    @classmethod
    def from_pixels(
        cls, image: np.ndarray, inside_mask: np.ndarray, points: np.ndarray
    ) -> AugmentedCrop:
        centre = np.array(image.shape[::-1]) / 2
        margins = (centre - abs(points - centre)).min(axis=1)
        return cls(image, inside_mask, np.zeros_like(image), points, margins)

    def occlude_and_degrade(
        self,
        pixel_mm: float,
        rng: np.random.Generator,
        max_pixel_mm: float,
        targets: np.ndarray,
        occlusion_probability: float = OCCLUSION_PROBABILITY,
        degradation_probability: float = DEGRADATION_PROBABILITY,
    ) -> None:
        """Add foreign objects, mostly near `targets`, and then vary the tone, blur and noise."""
        self.is_degraded = bool(rng.random() < degradation_probability)

        def post_process(image: np.ndarray) -> np.ndarray:
            image = augment_intensities(image, pixel_mm, rng, max_pixel_mm)
            return degrade_image(image, pixel_mm, rng) if self.is_degraded else image

        add_folds(self.image, pixel_mm, rng, 0.2)
        self.image, covered = add_foreign_objects(
            self.image, pixel_mm, rng, targets, post_process, occlusion_probability
        )
        self.occlusion_mask = np.maximum(self.occlusion_mask, covered)

    def erase_anatomy(self, pixel_mm: float, rng: np.random.Generator) -> None:
        """Blur the image until no joint is left, whatever the limb's outline suggests."""
        side = round(rng.uniform(15, 50) / pixel_mm)
        self.image = cv2.blur(cv2.blur(self.image, (side, side)), (side, side))
        self.occlusion_mask[:] = UNKNOWN

    def apply_collimation(self, rng: np.random.Generator) -> None:
        """End the image, or its exposed field, beside the joint or through it."""
        angle = np.radians(90 * rng.integers(4) + rng.normal(0, 3))
        outward, centre = np.array([np.cos(angle), np.sin(angle)]), len(self.image) / 2
        edge_distance = centre * rng.uniform(0.15, 1)
        offsets = np.arange(len(self.image)) - centre
        beyond = offsets * outward[0] + offsets[:, None] * outward[1] > edge_distance
        self.image[beyond] = rng.choice([0, 1.05, rng.uniform(0, 1)], p=[0.45, 0.4, 0.15])
        self.inside_mask[beyond] = rng.random() < 0.6
        self.occlusion_mask[beyond] = 0
        self.margins = np.minimum(self.margins, edge_distance - (self.points - centre) @ outward)

    def to_sample(self, flags: Sequence[float]) -> Sample:
        visible = np.array(
            [threshold_label(margin, no=0, yes=MIN_VISIBLE_MARGIN) for margin in self.margins]
        )
        return Sample(
            normalise(self.image, self.inside_mask),
            np.where(visible[:, None] == 1, self.points, UNKNOWN),
            visible,
            np.array(flags, float),
            masks=(self.occlusion_mask * self.inside_mask)[None],
        )
