"""Training samples: real frames, warped ones and simulated ones, as screens or as ROIs."""

from collections import Counter
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from orthoserve.analyses.hip_ultrasound import roi
from orthoserve.analyses.hip_ultrasound.roi import (
    FLAGS,
    KEYPOINTS,
    LAYOUTS,
    MASKS,
    PLANE_CRITERIA,
    SHAPE,
)
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import normalise
from orthoserve.imaging.image import GreyImage
from orthoserve_training.dataset import Sample, Source
from orthoserve_training.parallel import map_in_processes
from orthoserve_training.public_images import PublicImage
from orthoserve_training.sampling import UNKNOWN, jitter_crop, threshold_label
from orthoserve_training.simulation.shapes import generate_noise
from orthoserve_training.ultrasound import markings
from orthoserve_training.ultrasound.contours import HipContours
from orthoserve_training.ultrasound.frames import Frame
from orthoserve_training.ultrasound.screen import compose_screen, compose_split_screen
from orthoserve_training.ultrasound.speckle import simulate_frame
from orthoserve_training.ultrasound.warp import Deformation, degrade_plane, warp_frame

RADIUS = 42
"""Frames are shrunk to a head of this many pixels, about what the joint's crop holds."""
LAYOUT_PROBABILITIES = (0.44, 0.06, 0.04, 0.06, 0.16, 0.1, 0.04, 0.1)
SIMULATED_FRAME_COUNT, WARPS_PER_FRAME = 3000, 30
"""A frame costs more to make than to train on, so each is made once and cached."""
RADIOGRAPH_WEIGHT, SIMULATED_WEIGHT, REAL_WEIGHT = 0.06, 0.23, 0.71
SPLIT_SCREEN, FULL_SCREEN, WARPED, STRETCHED = 0.06, 0.3, 0.74, 0.2
"""The probability of each augmentation."""
STRETCH_FACTORS = (1.22, 1.6)


def build_sources(frames: list[Frame], radiographs: list[PublicImage]) -> list[Source]:
    """Return the sources of simulated frames, of the real `frames` and of `radiographs`."""
    repeats = Counter((frame.infant, frame.view) for frame in frames)
    # An infant's frames are near repeats. Those with no side name no infant, so are not counted.
    weights = [repeats[f.infant, f.view] ** -0.4 * (1 if f.side else 0.5) for f in frames]
    tissues = [_crop_tissue(frame) for frame in frames]

    def sample_frame(frame: Frame, rng: np.random.Generator) -> Sample:
        choice = rng.random()
        if choice < SPLIT_SCREEN and frame.view != "other":
            others = [frame, _get_simulated_frame(int(rng.integers(SIMULATED_FRAME_COUNT)))]
            others += [tissues[i] for i in rng.integers(len(tissues) or 1, size=4) if tissues]
            return _sample_split_screen(frame, others[rng.integers(len(others))], rng)
        return _sample_single_frame(frame, rng, is_full_screen=choice < SPLIT_SCREEN + FULL_SCREEN)

    def sample_real_frame(frame: Frame, rng: np.random.Generator) -> Sample:
        if frame.plane == (1, 1, 1) and rng.random() < WARPED:
            frame = _get_warped_frame(frame, int(rng.integers(WARPS_PER_FRAME)))
        return sample_frame(frame, rng)

    return [
        Source(
            "simulated frames",
            SIMULATED_WEIGHT if frames else SIMULATED_WEIGHT + REAL_WEIGHT,
            range(SIMULATED_FRAME_COUNT),
            lambda index, rng: sample_frame(_get_simulated_frame(index), rng),
        ),
        Source("real frames", REAL_WEIGHT, tissues, sample_real_frame, weights),
        Source("radiographs", RADIOGRAPH_WEIGHT, radiographs, _sample_radiograph),
    ]


def fill_caches(frames: list[Frame], worker_count: int) -> None:
    """Make the simulated frames and the warps of `frames` now, for all workers to share."""
    keys: list[tuple[Frame | None, int]] = [(None, i) for i in range(SIMULATED_FRAME_COUNT)]
    for frame in frames:
        if frame.plane == (1, 1, 1):
            keys += [(_crop_tissue(frame), index) for index in range(WARPS_PER_FRAME)]
    missing = [key for key in keys if key not in _frame_cache]
    made = map_in_processes(lambda i: _make_frame(*missing[i]), range(len(missing)), worker_count)
    _frame_cache.update(zip(missing, made, strict=True))


_frame_cache: dict[tuple[Frame | None, int], Frame] = {}


def _get_simulated_frame(index: int) -> Frame:
    return _get_warped_frame(None, index)


def _get_warped_frame(frame: Frame | None, index: int) -> Frame:
    if (frame, index) not in _frame_cache:
        _frame_cache[frame, index] = _make_frame(frame, index)
    return _frame_cache[frame, index]


def _make_frame(original: Frame | None, index: int) -> Frame:
    """Return warp number `index` of `original` or, if that is None, a simulated frame."""
    if original is None:
        return simulate_frame(np.random.default_rng([0, index]))
    rng = np.random.default_rng([index, *original.name.encode()])
    if index % 6 == 0:
        return degrade_plane(original, rng)
    return warp_frame(original, Deformation.draw(rng))


def _sample_split_screen(first: Frame, second: Frame, rng: np.random.Generator) -> Sample:
    is_stacked = rng.random() < 0.45
    image = GreyImage(compose_split_screen(first, second, is_stacked, rng))
    crop = jitter_crop(image.get_full_crop(SHAPE), rng, 2, 0.03, 0)
    is_rotated = rng.random() < 0.25
    if is_rotated:
        crop = crop.rotate(float(rng.choice([-90, 90])))
    sample = _build_unlabelled_sample(
        _augment_intensities(_sample_pixels(image, crop), rng), image.compute_coverage_mask(crop)
    )
    if second.view != "other":
        _set_flags(sample, side_by_side=is_stacked == is_rotated, stacked=is_stacked != is_rotated)
    return sample


@cache
def _crop_tissue(frame: Frame) -> Frame:
    """Return the part of the screen that shows tissue, scaled to a head of RADIUS."""
    pixel_size = frame.contours.radius / RADIUS
    columns, rows = (np.ptp(frame.tissue_box, axis=0) / pixel_size).astype(int)
    crop = Crop.create_upright(frame.tissue_box.mean(axis=0), pixel_size, (rows, columns))
    pixels = GreyImage(frame.pixels).sample_crop(crop).astype(np.uint8)
    return replace(
        frame,
        pixels=pixels,
        tissue_box=crop.map_from_image(frame.tissue_box),
        contours=frame.contours.transform_points(crop.map_from_image),
    )


def _sample_radiograph(radiograph: PublicImage, rng: np.random.Generator) -> Sample:
    """Return the whole image or an ROI's worth of it, in any layout, labelled as no hip."""
    image = radiograph.image
    crop = jitter_crop(image.get_full_crop(SHAPE), rng, 5, 0.2, 0)
    if rng.random() < 0.5:
        crop = crop.shift(rng.normal(0, 25, 2)).scale(rng.uniform(0.2, 0.7))
    crop = roi.apply_layout(crop, int(rng.choice(8, p=LAYOUT_PROBABILITIES)))
    sample = _build_unlabelled_sample(
        _augment_intensities(_sample_pixels(image, crop), rng), image.compute_coverage_mask(crop)
    )
    _set_flags(sample, coronal_hip=0, transverse=0, side_by_side=0, stacked=0)
    return sample


def _sample_single_frame(frame: Frame, rng: np.random.Generator, is_full_screen: bool) -> Sample:
    if is_full_screen:
        frame = compose_screen(frame, rng)
    image = GreyImage(frame.pixels)
    if is_full_screen:
        crop = jitter_crop(image.get_full_crop(SHAPE), rng, 3, 0.04, 3)
    else:
        crop = jitter_crop(
            roi.build_joint_roi(image.get_full_crop(SHAPE), frame.contours.get_keypoints()),
            rng,
            5,
            0.08,
            4,
        )
    direction = int(rng.choice([-1, 1])) if rng.random() < STRETCHED else 0
    crop = _stretch_crop(crop, rng, direction)
    layout = (
        int(rng.choice(8, p=LAYOUT_PROBABILITIES)) if is_full_screen or rng.random() < 0.04 else 0
    )
    crop = roi.apply_layout(crop, layout)

    pixels, is_inside = _sample_pixels(image, crop), image.compute_coverage_mask(crop)
    if not is_full_screen and rng.random() < 0.7:
        # A black screen lies around the tissue.
        pixels, is_inside = pixels * is_inside, np.ones_like(is_inside)
    hip = frame.contours.transform_points(crop.map_from_image)
    pixels, objects = _add_markings(_augment_intensities(pixels, rng), hip, rng, is_full_screen)
    sample = _build_unlabelled_sample(pixels, is_inside)
    _set_flags(sample, coronal_hip=frame.view == "coronal", transverse=frame.view == "transverse")
    _set_flags(sample, side_by_side=0, stacked=0)
    if not is_full_screen:
        sample.masks[-1] = objects
    if frame.view == "other":
        return sample
    _set_flags(sample, **{name: index == layout for index, name in enumerate(LAYOUTS)})
    if layout:
        return sample
    if frame.view == "transverse":
        # Its keypoints only position the ROI.
        sample.points[roi.HEAD] = hip.get_keypoints()[roi.HEAD]
        return sample
    _label_hip(sample, hip, frame.plane)
    if not is_full_screen:
        _set_flags(sample, stretched_tall=direction < 0, stretched_wide=direction > 0)
        sample.masks[:-1] = hip.render_masks(SHAPE, upsampling=2)
    return sample


def _label_hip(sample: Sample, hip: HipContours, plane: tuple[float, ...]) -> None:
    points = hip.get_keypoints()
    margin = (SHAPE[0] / 2 - abs(points - SHAPE[0] / 2)).min(axis=1)
    visible = np.array([threshold_label(value, no=0, yes=2) for value in margin])
    sample.visible[:], sample.points[visible == 1] = visible, points[visible == 1]
    _set_flags(sample, **dict(zip(PLANE_CRITERIA, plane, strict=True)))
    if plane[PLANE_CRITERIA.index("straight_ilium")] == 1:
        _set_flags(sample, decentred=threshold_label(-hip.coverage, no=-32, yes=-20))


def _stretch_crop(crop: Crop, rng: np.random.Generator, direction: int) -> Crop:
    """Return `crop` stretched: `direction` is 1 for wide, -1 for tall and 0 for nearly square."""
    log_ratio = rng.normal(0, 0.035)
    if direction:
        log_ratio = direction * rng.triangular(*np.log(STRETCH_FACTORS)[[0, 0, 1]])
    right, down = crop.right * np.exp(-0.6 * log_ratio), crop.down * np.exp(0.4 * log_ratio)
    return replace(crop, right=right, down=down)


def _sample_pixels(image: GreyImage, crop: Crop) -> np.ndarray:
    is_shrunk = crop.pixel_size > 1.3
    return image.sample_crop(crop, supersample=2 if is_shrunk else 1, exact=False) / np.float32(255)


def _augment_intensities(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return `image` with another gain, gamma, blur and speckle."""
    image = image * np.exp(
        rng.uniform(0, 0.3) * generate_noise(rng, image.shape, rng.uniform(30, 90))
    )
    gamma = np.float32(np.exp(rng.normal(0, 0.3)))
    image = np.maximum(image - rng.uniform(-0.05, 0.08), 0) ** gamma
    if rng.random() < 0.35:
        blur = rng.uniform(0.3, [1.8, 0.9]) * (2 if rng.random() < 0.1 else 1)
        image = cv2.GaussianBlur(image, (0, 0), sigmaX=blur[0], sigmaY=blur[1])
    if rng.random() < 0.5:
        rows, columns = image.shape
        grain = cv2.resize(
            generate_noise(rng, (rows, columns // 2), rng.uniform(1, 2)), (columns, rows)
        )
        image = image * (1 + rng.uniform(0, 0.22) * grain)
    if rng.random() < 0.08:
        image = image + rng.uniform(0.02, 0.15) * generate_noise(
            rng, image.shape, rng.uniform(1, 2.5)
        )
    ceiling = rng.uniform(0.3, 0.7) if rng.random() < 0.06 else rng.uniform(0.75, 1.3)
    return np.clip(image, 0, ceiling).astype(np.float32)


def _add_markings(
    image: np.ndarray, hip: HipContours, rng: np.random.Generator, is_full_screen: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return `image` with shadows, lines or objects, and the mask of what occludes the tissue."""
    if rng.random() < 0.06:
        image = markings.cast_shadow(image, hip, rng)
    if rng.random() < 0.16:
        image = markings.draw_fine_lines(image, hip, rng)
    if rng.random() < (0.15 if is_full_screen else 0.33):
        return markings.add_occlusion(image, hip, rng)
    return image, np.zeros_like(image)


def _build_unlabelled_sample(pixels: np.ndarray, is_inside: np.ndarray) -> Sample:
    return Sample(
        normalise(pixels.astype(np.float32), is_inside),
        np.full((len(KEYPOINTS), 2), UNKNOWN),
        np.full(len(KEYPOINTS), UNKNOWN),
        np.full(len(FLAGS), UNKNOWN),
        masks=np.full((len(MASKS), *SHAPE), UNKNOWN, np.float32),
    )


def _set_flags(sample: Sample, **targets: float) -> None:
    for name, target in targets.items():
        sample.flags[FLAGS.index(name)] = target
