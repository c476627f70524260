"""The augmented samples of the route's three networks, and the sources that mix them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from orthoserve.analyses.pelvis_xray import roi
from orthoserve_training.augmented_crop import AugmentedCrop
from orthoserve_training.dataset import Sample, Source
from orthoserve_training.manifest import Split
from orthoserve_training.pelvis.hips import Hip
from orthoserve_training.pelvis.real_hips import HipState, RealHip, read_real_hips
from orthoserve_training.public_images import PublicImage, read_public_images
from orthoserve_training.recipe import Recipe, Workspace
from orthoserve_training.sampling import UNKNOWN, jitter_crop
from orthoserve_training.simulation.exposure import normalise_contrast
from orthoserve_training.simulation.view import View

MakeSample = Callable[[Hip, np.random.Generator], Sample]
NOWHERE = np.full(2, UNKNOWN)
SHAFT_ROWS = (30, 87)
"""The shaft's keypoints are where its axis crosses these rows of the ROI, so that their
predicted errors describe the axis. The second moves up to stay inside the exposed field."""
MIN_DISTAL_ROW, EDGE_MARGIN = 46, 4


def make_hip_sample(hip: Hip, rng: np.random.Generator) -> Sample:
    crop = jitter_crop(
        roi.get_hip_roi(hip.frame, hip.keypoints), rng, float(rng.choice([3, 8])), 0.09, 4.5
    )
    pixels, keypoints = hip.render_crop(crop, rng)
    is_real = not isinstance(hip.source, View)
    absent = (*roi.SOCKET[1:], *roi.HEAD_AND_NECK[1:]) if hip.is_replaced else ()
    unlabelled: tuple[str, ...] = roi.HEAD_AND_NECK if hip.state == "misshapen" else ()
    if is_real and hip.state != "native" and not hip.needs_metal:
        unlabelled = roi.HIP_KEYPOINTS[1:]
    points = np.array(
        [NOWHERE if n in (*absent, *unlabelled) else keypoints[n] for n in roi.HIP_KEYPOINTS]
    )
    augmented = AugmentedCrop.from_pixels(pixels, hip.get_coverage_mask(crop), points)
    # The angles depend on the first four keypoints, so objects aim at those more often.
    targets = np.vstack([points, points[:4], points[:1]])
    rates = (0.25, 0.1) if hip.is_replaced else (0.38, 0.17)
    augmented.occlude_and_degrade(
        hip.get_pixel_mm(crop), rng, 1.1 if is_real else 1.5, targets, *rates
    )
    if rng.random() < 0.12:
        augmented.apply_collimation(rng)
    has_metal = hip.state not in ("native", "misshapen")
    flags = {
        "hip": 1,
        "implant": has_metal,
        "misshapen": UNKNOWN
        if hip.state == "fixation" and not hip.needs_metal
        else hip.state == "misshapen",
        "spoilt": augmented.is_degraded,
    }
    sample = augmented.to_sample([flags[name] for name in roi.HIP_FLAGS])
    sample.visible[np.isin(roi.HIP_KEYPOINTS, absent)] = 0
    return sample


def make_implant_sample(hip: Hip, rng: np.random.Generator) -> Sample:
    crop = roi.get_implant_roi(hip.frame, hip.keypoints[roi.HEAD_CENTRE])
    crop = jitter_crop(crop, rng, float(rng.choice([2, 5])), 0.09, 6)
    pixels, keypoints = hip.render_crop(crop, rng)
    is_labelled = hip.needs_metal or isinstance(hip.source, View)
    points = np.array(
        [keypoints.get(name, NOWHERE) if is_labelled else NOWHERE for name in roi.IMPLANT_KEYPOINTS]
    )
    augmented = AugmentedCrop.from_pixels(pixels, hip.get_coverage_mask(crop), points)
    augmented.occlude_and_degrade(hip.get_pixel_mm(crop), rng, 1.4, points, 0.15, 0.05)
    if rng.random() < 0.04:
        augmented.apply_collimation(rng)
    sample = augmented.to_sample([hip.is_replaced, hip.state in ("total", "resurfacing")])
    if is_labelled and roi.CUP_RIM[0] not in keypoints:
        sample.visible[1:] = 0
    return sample


def make_background_sample(source: PublicImage, rng: np.random.Generator) -> Sample:
    """Return a sample of other anatomy, on which only the `hip` flag is labelled."""
    crop = jitter_crop(source.image.get_full_crop(roi.HIP_SHAPE).scale(0.25), rng, 100, 0.3, 90)
    points = np.full((len(roi.HIP_KEYPOINTS), 2), UNKNOWN)
    pixels = normalise_contrast(source.image.sample_crop(crop))
    augmented = AugmentedCrop.from_pixels(pixels, source.image.compute_coverage_mask(crop), points)
    augmented.occlude_and_degrade(0.6, rng, 1.1, points)
    return augmented.to_sample([0 if name == "hip" else UNKNOWN for name in roi.HIP_FLAGS])


def make_femur_sample(hip: Hip, rng: np.random.Generator) -> Sample:
    crop = jitter_crop(
        roi.get_femur_roi(hip.frame, hip.keypoints[roi.HEAD_CENTRE]), rng, 3, 0.09, 6
    )
    pixels, keypoints = hip.render_crop(crop, rng)
    inside = hip.get_coverage_mask(crop)
    rows, columns = np.indices(crop.shape)
    last_row = rng.uniform(36, 96) if rng.random() < 0.65 else np.inf
    if not isinstance(hip.source, View) and roi.SHAFT[1] in keypoints:
        last_row = min(last_row, keypoints[roi.SHAFT[1]][1] + 8)
    is_cut = rows > last_row + rng.normal(0, 0.08) * (columns - 32)
    if rng.random() < 0.12:
        is_cut |= columns > rng.uniform(42, 64) + rng.normal(0, 0.08) * (rows - 48)
    points = np.array([keypoints.get("lesser_trochanter", NOWHERE), NOWHERE, NOWHERE])
    if roi.SHAFT[0] in keypoints:
        points[1:] = _place_on_shaft(np.array([keypoints[n] for n in roi.SHAFT]), inside & ~is_cut)
    augmented = AugmentedCrop.from_pixels(pixels, inside, points)
    augmented.occlude_and_degrade(hip.get_pixel_mm(crop), rng, 2, points, 0.3, 0.08)
    augmented.image[is_cut] = rng.choice([0, 1.05, rng.uniform(0, 1)], p=[0.4, 0.4, 0.2])
    augmented.occlusion_mask[is_cut] = 0
    is_exposed = inside & ~is_cut
    augmented.inside_mask[is_cut] &= rng.random() < 0.5
    for index, (x, y) in enumerate(points):
        if augmented.margins[index] > 0 and not is_exposed[min(int(y) + 2, len(rows) - 1), int(x)]:
            augmented.margins[index] = -1
    return augmented.to_sample([])


def _place_on_shaft(axis: np.ndarray, is_exposed: np.ndarray) -> np.ndarray:
    """Return the two keypoints on the line through `axis`, as `SHAFT_ROWS` describes."""
    rows = np.arange(len(is_exposed))
    columns = axis[0, 0] + (rows - axis[0, 1]) * np.divide(*(axis[1] - axis[0]))
    indices = columns.round().astype(int)
    is_shown = is_exposed[rows, indices.clip(0, is_exposed.shape[1] - 1)]
    is_shown &= (indices >= 0) & (indices < is_exposed.shape[1])
    proximal, distal = SHAFT_ROWS
    end = proximal + int(np.append(is_shown[proximal:], False).argmin()) - EDGE_MARGIN
    distal = min(distal, end) if end >= MIN_DISTAL_ROW else distal
    return np.column_stack([columns, rows])[[proximal, distal]]


def _add_random_implant(hip: Hip, rng: np.random.Generator) -> Hip:
    """A simulated femur takes a stem only if it is resected; a real one has its neck dimmed."""
    if hip.needs_metal or (not isinstance(hip.source, View) and rng.random() < 0.8):
        return hip.add_stemmed_implant(rng)
    offset = np.linalg.norm(hip.keypoints[roi.HEAD_CENTRE] - hip.keypoints["teardrop"])
    is_seated = offset < 0.28 * hip.frame.rim_distance
    return hip.add_implant("resurfacing" if is_seated and rng.random() < 0.5 else "fixation")


def _list_sources(
    make_sample: MakeSample, views: Path, real_hips: list[RealHip], split: Split, metal: float
) -> list[Source]:
    """Return the sources of `split`, of which the fraction `metal` have a drawn implant."""
    has_metal = split != "train"
    groups: dict[str, list[tuple[Path, int]]] = {"native": [], "misshapen": [], "implant": []}
    for path in sorted(views.glob("*.json")):
        facts = View.load(path).facts
        for index in (0, 1):
            group = next(
                (name for name in ("implant", "misshapen") if facts[name][index]), "native"
            )
            groups[group].append((path, index))

    def make_simulated(
        draws_metal: bool, record: tuple[Path, int], rng: np.random.Generator
    ) -> Sample:
        hip = Hip.from_view(*record, has_metal)
        return make_sample(_add_random_implant(hip, rng) if draws_metal else hip, rng)

    def make_real(draws_metal: bool, record: RealHip, rng: np.random.Generator) -> Sample:
        hip = Hip.from_real(record)
        return make_sample(_add_random_implant(hip, rng) if draws_metal else hip, rng)

    real = {state: [hip for hip in real_hips if hip.state == state] for state in get_args(HipState)}
    plain, native = 1 - metal, groups["native"]
    return [
        Source(
            "simulated", 0.6 * plain, native + groups["misshapen"], partial(make_simulated, False)
        ),
        Source("real", 0.38 * plain, real["native"], partial(make_real, False)),
        Source("real, misshapen", 0.02 * plain, real["misshapen"], partial(make_real, False)),
        Source(
            "simulated, resected",
            0.5 * metal,
            groups["implant"],
            partial(make_simulated, not has_metal),
        ),
        Source("simulated with metal", 0.07 * metal, native, partial(make_simulated, True)),
        Source("real with metal", 0.41 * metal, real["native"], partial(make_real, True)),
        Source(
            "real implants",
            0.02 * metal,
            real["total"] + real["fixation"],
            partial(make_real, False),
        ),
    ]


def get_hip_sources(recipe: Recipe, workspace: Workspace, split: Split) -> list[Source]:
    views, real_hips = recipe.render_views(workspace, split), read_real_hips(workspace.data, split)
    others = [
        each for each in read_public_images(workspace.data, split) if each.category == "other"
    ]
    return [
        *_list_sources(make_hip_sample, views, real_hips, split, metal=0.2),
        Source("other anatomy", 0.015, others, make_background_sample),
    ]


def get_implant_sources(recipe: Recipe, workspace: Workspace, split: Split) -> list[Source]:
    views, real_hips = recipe.render_views(workspace, split), read_real_hips(workspace.data, split)
    return _list_sources(make_implant_sample, views, real_hips, split, metal=0.97)


def get_femur_sources(recipe: Recipe, workspace: Workspace, split: Split) -> list[Source]:
    real_hips = [
        hip
        for hip in read_real_hips(workspace.data, split)
        if hip.keypoints.keys() & roi.FEMUR_KEYPOINTS
    ]
    views = recipe.render_views(workspace, split)
    return _list_sources(make_femur_sample, views, real_hips, split, metal=0.25)
