"""Unlabelled inputs on which a network must keep its parent's answers while it is fine-tuned.

A site's labelled images show nothing to refuse and few implants, so alone they would teach a
network to accept everything.
"""

from collections.abc import Callable

import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.pipeline import Engine
from orthoserve.samples import list_samples
from orthoserve_export.network_config import NetworkConfig
from orthoserve_training.dataset import Sample, Source
from orthoserve_training.hospital.patches import Patch, cut_patch
from orthoserve_training.hospital.pseudo_labels import prepare_image
from orthoserve_training.manifest import LabelledRoi, Record

REPLAY_WEIGHT = 0.15
"""Of each of the two sources, against 1 for the site's labelled patches."""
REGIONS_PER_SAMPLE, REGION_SCALES = 12, (0.15, 1.2)


def build_replay_sources(
    engine: Engine,
    route: str,
    config: NetworkConfig,
    get_rois: Callable[[Record], list[LabelledRoi]],
    keeps_keypoints: bool = False,
) -> list[Source]:
    """Return the ROIs of `route`'s bundled samples, and random regions of every route's.

    Unless `keeps_keypoints`, they teach no positions, which would oppose the site's conventions.
    """
    rng, roi_patches, region_patches = np.random.default_rng(0), [], []
    for path, sample_route in list_samples().items():
        record = Record(path, metadata={"route": sample_route})
        image = record.read_image()
        crops = [_draw_region(image, config.shape, rng) for _ in range(REGIONS_PER_SAMPLE)]
        region_patches += [cut_patch(image, LabelledRoi(c, {}), config.shape) for c in crops]
        crops = [image.get_full_crop(config.shape)]
        if sample_route == route:
            crops += [roi.crop for roi in get_rois(prepare_image(engine, route, record).record)]
        roi_patches += [cut_patch(image, LabelledRoi(c, {}), config.shape) for c in crops]

    def make_sample(patch: Patch, rng: np.random.Generator) -> Sample:
        weights = np.full(len(config.points), float(keeps_keypoints))
        return patch.make_sample(config, rng)._replace(point_weights=weights)

    return [
        Source("bundled samples", REPLAY_WEIGHT, roi_patches, make_sample),
        Source("regions of bundled samples", REPLAY_WEIGHT, region_patches, make_sample),
    ]


def _draw_region(image: GreyImage, shape: tuple[int, int], rng: np.random.Generator) -> Crop:
    full, scale = image.get_full_crop(shape), rng.uniform(*REGION_SCALES)
    centre = image.centre + image.size * rng.uniform(-0.5, 0.5, 2) * max(1 - scale, 0)
    return Crop(centre, full.right, full.down, shape).scale(scale).rotate(90 * int(rng.integers(4)))
