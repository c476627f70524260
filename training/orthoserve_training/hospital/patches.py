"""The pixels around a labelled ROI, kept in memory in place of a site's whole image."""

from dataclasses import dataclass, replace

import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import normalise
from orthoserve.imaging.image import GreyImage
from orthoserve.result import SIDES
from orthoserve.runtime.pack import FOREIGN_OBJECT
from orthoserve.runtime.prediction import MIRRORED_VALUES
from orthoserve_export.network_config import NetworkConfig
from orthoserve_training.dataset import Sample
from orthoserve_training.manifest import LabelledRoi, Record
from orthoserve_training.sampling import UNKNOWN, jitter_crop
from orthoserve_training.simulation.exposure import augment_intensities, normalise_contrast
from orthoserve_training.simulation.foreign_objects import add_foreign_objects
from orthoserve_training.statistics import rasterise_contour

MARGIN = 1.5
"""A patch's side over its ROI's, which leaves room for augmentation."""
INTENSITY_SCALE = 50_000
JITTERS = ((0.02, 0.05, 3), (0.05, 0.12, 6))
"""Deviations of position (in ROI widths), log scale and degrees: a recentred and a first pass."""
FIRST_PASS_PROBABILITY, INTENSITY_PROBABILITY = 0.25, 0.7
NOMINAL_ROI_MM = 130
"""Foreign objects are sized as on a joint's ROI, since many images have no spacing."""


@dataclass(frozen=True)
class Patch:
    """Labels are by output name, with coordinates in the patch's pixels."""

    shape: tuple[int, int]
    """Of the ROI at its centre."""
    pixels: np.ndarray
    inside_mask: np.ndarray
    keypoints: dict[str, np.ndarray]
    classes: dict[str, float]
    values: dict[str, float]
    polygons: dict[str, list[np.ndarray]]

    def make_sample(self, config: NetworkConfig, rng: np.random.Generator | None) -> Sample:
        """Return a sample for `config`'s outputs, which is augmented if there is an `rng`."""
        patch, shape = GreyImage(self.pixels), self.shape
        crop = Crop.create_upright(patch.centre, 1, shape)
        if rng:
            shift, scale, degrees = JITTERS[rng.random() < FIRST_PASS_PROBABILITY]
            crop = jitter_crop(crop, rng, shift * shape[1], scale, degrees)
        pixels = patch.sample_crop(crop) / INTENSITY_SCALE
        unknown = np.full(2, UNKNOWN)
        points = np.array([self.keypoints.get(name, unknown) for name in config.points])
        points = crop.map_from_image(points.reshape(-1, 2))
        is_inside = _is_inside(points, shape)
        points[~is_inside] = UNKNOWN
        masks = np.full((len(config.masks), *shape), UNKNOWN, np.float32)
        for index, name in enumerate(config.masks):
            if name in self.polygons:
                polygons = map(crop.map_from_image, self.polygons[name])
                masks[index] = np.any([rasterise_contour(p, shape) for p in polygons], axis=0)
        if rng:
            pixels = _augment_pixels(pixels, points, masks, config, rng)
        inside_mask = GreyImage(self.inside_mask).sample_crop(crop, 1) > 0.5
        return Sample(
            normalise(pixels, inside_mask & patch.compute_coverage_mask(crop)),
            points,
            np.where(is_inside, 1, UNKNOWN),
            np.array([self.classes.get(name, UNKNOWN) for name in config.flags], float),
            np.array([self.values.get(name, UNKNOWN) for name in config.values], float),
            masks,
        )

    def has_label(self, name: str) -> bool:
        return any(name in labels for labels in (self.keypoints, self.values, self.polygons))


def _augment_pixels(
    pixels: np.ndarray,
    points: np.ndarray,
    masks: np.ndarray,
    config: NetworkConfig,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return `pixels` with another tone and noise. Objects that are added are marked in `masks`."""

    def vary_intensities(image: np.ndarray) -> np.ndarray:
        is_varied = rng.random() < INTENSITY_PROBABILITY
        return augment_intensities(image, 1, rng, 1.3) if is_varied else image

    if FOREIGN_OBJECT not in config.masks:
        return vary_intensities(pixels)
    # From a site's unobstructed images alone, the network would unlearn foreign objects.
    pixel_mm = NOMINAL_ROI_MM / pixels.shape[1]
    pixels, covered = add_foreign_objects(pixels, pixel_mm, rng, points, vary_intensities)
    np.copyto(masks[config.masks.index(FOREIGN_OBJECT)], covered, where=covered > 0.5)
    return pixels


def _is_inside(points: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    half = np.array(shape[::-1]) / 2
    return (abs(points - half) < half - 1).all(axis=-1)


def cut_patch(
    image: GreyImage, roi: LabelledRoi, shape: tuple[int, int], record: Record | None = None
) -> Patch:
    """Return the patch of `roi` for a network of input `shape`, with `record`'s other labels."""
    crop = roi.crop.resize(shape)
    padded = replace(crop, shape=(round(MARGIN * shape[0]), round(MARGIN * shape[1])))
    pixels = image.sample_crop(padded)
    polygons: dict[str, list[np.ndarray]] = {}
    for (name, _), contour in record.contours.items() if record else ():
        polygons.setdefault(name, []).append(contour)
    return Patch(
        shape,
        (normalise_contrast(-pixels if image.inverted else pixels) * INTENSITY_SCALE).astype(
            np.uint16
        ),
        image.compute_coverage_mask(padded).view(np.uint8),
        {
            name: padded.map_from_image(xy)
            for name, xy in roi.keypoints.items()
            if _is_inside(crop.map_from_image(xy), shape) and image.compute_margin(xy) >= 0
        },
        dict(roi.classes),
        _orient_values(record, crop) if record else {},
        {
            name: list(map(padded.map_from_image, group))
            for name, group in (polygons | dict(roi.polygons)).items()
        },
    )


def _orient_values(record: Record, crop: Crop) -> dict[str, float]:
    """A network's values assume that the patient's right is on the left of its input."""
    values = {name: value for (name, side), value in record.values.items() if side is None}
    right, left = (list(record.get_keypoints(side).values()) for side in SIDES)
    if right and left and (np.mean(left, axis=0) - np.mean(right, axis=0)) @ crop.right < 0:
        values |= {name: -values[name] for name in MIRRORED_VALUES & values.keys()}
    return values
