"""Training samples for the `pose` network: the level pelvis, simulated or real."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from orthoserve.analyses.pelvis_tilt.scheme import KEYPOINTS, OBTURATOR
from orthoserve.detection.pelvis import build_pelvis_crop
from orthoserve.imaging.image import GreyImage, draw_polygon_mask
from orthoserve.result import SIDES
from orthoserve_training.augmented_crop import AugmentedCrop
from orthoserve_training.child_pelvis import recipe as child_pelvis
from orthoserve_training.child_pelvis.infants import AV_DDH, MTDDH, Infant, read_infants
from orthoserve_training.child_pelvis.real_children import SQUASHED, read_labelled_children
from orthoserve_training.dataset import Sample, Source
from orthoserve_training.manifest import LabelledRoi, Record, Split
from orthoserve_training.public_images import read_public_images
from orthoserve_training.recipe import Recipe, Workspace
from orthoserve_training.sampling import UNKNOWN, jitter_crop
from orthoserve_training.simulation.exposure import normalise_contrast, simulate_exposure
from orthoserve_training.simulation.view import View
from orthoserve_training.tilt.labels import derive_labels, label_obturator
from orthoserve_training.tilt.network import PAIRED_KEYPOINTS, POSE

PIXEL_MM = 1.7
"""For an adult's pelvis: objects and noise are sized as if every patient were an adult."""
INFERIOR_KEYPOINTS = ("teardrop", "ischial_tuberosity", "pubis", *OBTURATOR)
MISSING_PAIR = np.full((2, 2), UNKNOWN)
POINT_WEIGHTS = np.repeat([4.0 if name in OBTURATOR else 1.0 for name in PAIRED_KEYPOINTS], 2)


@dataclass(frozen=True)
class LabelledPelvis:
    image: View | GreyImage
    pairs: dict[str, np.ndarray]
    """By keypoint name: the right and the left position, as rows."""
    pose: tuple[float, float] = (UNKNOWN, UNKNOWN)


def make_sample(pelvis: LabelledPelvis, rng: np.random.Generator) -> Sample:
    """Return `pelvis`, randomly cropped, mirrored, occluded and toned."""
    spread = float(rng.choice([0.5, 1]))
    crop = jitter_crop(build_pelvis_crop(pelvis.pairs), rng, 5 * spread, 0.07 * spread, 3 * spread)
    pairs = np.array([pelvis.pairs.get(name, MISSING_PAIR) for name in PAIRED_KEYPOINTS])
    tilt, rotation = pelvis.pose
    if rng.random() < 0.5:
        crop, pairs, rotation = crop.mirror(), pairs[:, ::-1], -rotation
    points, source = crop.map_from_image(pairs.reshape(-1, 2)), pelvis.image
    if isinstance(source, View):
        pixels, image = simulate_exposure(source, crop, rng), GreyImage(source.bone)
    else:
        pixels, image = normalise_contrast(source.sample_crop(crop)), source
    augmented = AugmentedCrop.from_pixels(pixels, image.compute_coverage_mask(crop), points)
    image_margins = image.compute_margin(pairs.reshape(-1, 2)) / crop.pixel_size
    augmented.margins = np.minimum(augmented.margins, image_margins)
    if isinstance(source, View) and "shield" in source.facts:
        shield = crop.map_from_image(np.reshape(source.facts["shield"], (-1, 2)))
        augmented.occlusion_mask += draw_polygon_mask(shield, POSE.shape)
    augmented.occlude_and_degrade(PIXEL_MM, rng, 2.0, points, 0.25, 0.05)
    if isinstance(source, GreyImage):
        # Nobody outlined a real image's own objects, so only its labelled keypoints are clear.
        is_unknown = augmented.occlusion_mask == 0
        for x, y in points[augmented.margins > 3].astype(int):
            is_unknown[y - 3 : y + 5, x - 3 : x + 5] = False
        augmented.occlusion_mask[is_unknown] = UNKNOWN
    if rng.random() < 0.25:
        _collimate(augmented, rng)
    return augmented.to_sample([])._replace(
        values=np.array([tilt, rotation]), point_weights=POINT_WEIGHTS
    )


def _collimate(augmented: AugmentedCrop, rng: np.random.Generator) -> None:
    """Cut off the wings or the thighs, as a tight field does, and keep both hips."""
    rows = POSE.shape[0]
    top, bottom = int(rng.uniform(-0.2, 0.36) * rows), int(rng.uniform(0.68, 1.2) * rows)
    intensity, is_inside = rng.choice([0, 1.05, rng.uniform(0, 0.5)]), rng.random() < 0.5
    for region in (np.s_[: max(top, 0)], np.s_[bottom:]):
        augmented.image[region], augmented.occlusion_mask[region] = intensity, 0
        augmented.inside_mask[region] &= is_inside
    y = augmented.points[:, 1]
    augmented.margins = np.minimum(augmented.margins, np.minimum(y - top, bottom - y))


def _make_simulated_sample(path: Path, rng: np.random.Generator) -> Sample:
    view = View.load(path)
    view = view if OBTURATOR[0] in view.points else label_obturator(view)
    tilt, rotation, _ = view.facts["pose"]
    return make_sample(LabelledPelvis(view, view.points, (tilt, rotation)), rng)


def _get_pairs(hips: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """Return the reported keypoints of the right and the left hip, by the network's names."""
    return {
        output: np.array([hip.get(name, MISSING_PAIR[0]) for hip in hips])
        for name, output in KEYPOINTS.items()
    }


def _make_infant_sample(infant: Infant, rng: np.random.Generator) -> Sample:
    return make_sample(LabelledPelvis(infant.image, _get_pairs(infant.keypoints)), rng)


def _build_infant_source(name: str, weight: float, records: list[Record]) -> Source:
    infants = [Infant(derive_labels(record)) for record in records]
    usable = [infant for infant in infants if infant.has_labels(0) and infant.has_labels(1)]
    return Source(name, weight, usable, _make_infant_sample)


def get_sources(recipe: Recipe, workspace: Workspace, split: Split) -> list[Source]:
    """Return the mixture for `split`. The parent network supplies the missing labels."""
    data = workspace.data
    set_1 = _build_infant_source("mtddh-1", 0.62, read_infants(data, MTDDH, split, label_set=1))
    if split != "train":
        return [set_1]
    images = [i for i in read_public_images(data, split) if not i.name.startswith(SQUASHED)]
    real = [
        LabelledPelvis(image.image, image.points)
        for image in images
        if image.category == "adult" and image.points
    ] + [
        LabelledPelvis(child.public_image.image, {"sourcil_lateral": rims})
        for child in read_labelled_children(images)
        if np.isfinite(rims := child.points["acetabulum_lateral"]).all()
    ]
    own_views, child_views = (
        sorted(owner.render_views(workspace, split).glob("*.json"))
        for owner in (recipe, child_pelvis.RECIPE)
    )
    return [
        set_1,
        _build_infant_source("av-ddh", 0.04, read_infants(data, AV_DDH, split)),
        Source("simulated", 0.16, own_views, _make_simulated_sample),
        Source("simulated children", 0.06, child_views, _make_simulated_sample),
        Source("adults and children", 0.12, real, make_sample),
    ]


def get_rois(record: Record) -> list[LabelledRoi]:
    """Return the pelvis's ROI for a site's `record`, which needs both `acetabulum_lateral`."""
    pairs = _get_pairs([record.get_keypoints(side) for side in SIDES])
    if not np.isfinite(pairs["sourcil_lateral"]).all():
        return []
    # The network's `.right` is the upright image's left, which a mirrored image reverses.
    rims, inferior = pairs["sourcil_lateral"], np.vstack([pairs[n] for n in INFERIOR_KEYPOINTS])
    across, offsets = rims[1] - rims[0], inferior - rims.mean(axis=0)
    if np.nansum(offsets @ [-across[1], across[0]]) < 0:
        pairs = {name: pair[::-1] for name, pair in pairs.items()}
    keypoints = {
        f"{name}.{side}": point
        for name, pair in pairs.items()
        for side, point in zip(SIDES, pair, strict=True)
        if np.isfinite(point).all()
    }
    return [LabelledRoi(build_pelvis_crop(pairs), keypoints)]
