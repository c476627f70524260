"""Turns a labelled hip into an augmented training sample for the children's network."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from orthoserve.analyses.child_pelvis.scheme import KEYPOINTS
from orthoserve.analyses.child_roi import CROP_HEIGHT, FEMUR_SHAPE
from orthoserve.analyses.perthes import scheme
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import normalise
from orthoserve.imaging.image import GreyImage, draw_polygon_mask
from orthoserve_training.child_pelvis.labelled_hips import (
    MISSING_POINT,
    ROOF_KEYPOINTS,
    LabelledHip,
)
from orthoserve_training.child_pelvis.network import FEMUR, KEYPOINT_INDEX
from orthoserve_training.child_pelvis.warps import Flattening, warp_elastically
from orthoserve_training.dataset import Sample
from orthoserve_training.sampling import UNKNOWN, jitter_crop
from orthoserve_training.simulation.exposure import (
    add_folds,
    augment_intensities,
    degrade_image,
    normalise_contrast,
    simulate_exposure,
)
from orthoserve_training.simulation.foreign_objects import add_foreign_objects
from orthoserve_training.simulation.shapes import generate_noise
from orthoserve_training.simulation.view import View

PIXEL_MM = 24 * CROP_HEIGHT / FEMUR_SHAPE[0]
"""For an adult's head radius: objects and noise are sized as if every child were an adult."""
KEYPOINT_ROWS = [KEYPOINT_INDEX[name] for name in KEYPOINTS]
INDEX_AND_IHDI_ROWS = [KEYPOINT_INDEX[name] for name in (*ROOF_KEYPOINTS, "h_point")]
POINT_WEIGHTS = np.full(len(FEMUR.points), 0.25, np.float32)
"""The contour's 58 points would otherwise outweigh the few that define the angles."""
POINT_WEIGHTS[scheme.EPIPHYSIS] = 0.55
POINT_WEIGHTS[[*KEYPOINT_ROWS, *scheme.ANCHORS.values()]] = 1
POINT_WEIGHTS[INDEX_AND_IHDI_ROWS] = 2.5
JITTER = {(3, 0.05, 4): 0.55, (9, 0.13, 7): 0.37, (22, 0.28, 9): 0.08}
"""Shift in pixels, log scale and degrees, of a recentred, a detected and a poorly detected ROI."""


def make_sample(hip: LabelledHip, rng: np.random.Generator) -> Sample:
    """Return `hip` with random geometry, foreign objects, intensities and collimation."""
    crop = jitter_crop(hip.crop, rng, *list(JITTER)[rng.choice(3, p=list(JITTER.values()))])
    crop = replace(crop, down=crop.down * np.exp(rng.normal(0, 0.04)))
    is_mirrored = bool(hip.keypoints) and rng.random() < 0.03
    crop = crop.mirror() if is_mirrored else crop
    pixels, points, classes = _sample_pixels(hip, crop, rng)
    pixels, occlusion = _occlude_and_augment(hip, crop, pixels, points, rng)
    image = GreyImage(hip.image.bone) if isinstance(hip.image, View) else hip.image
    inside_mask = image.compute_coverage_mask(crop)
    exposed_mask = _collimate(pixels, inside_mask, points, rng)

    visible = _label_visibility(points, exposed_mask)
    if is_mirrored:
        visible[:] = UNKNOWN
    points[visible != 1] = UNKNOWN
    if hip.keypoints:
        classes |= {"hip": UNKNOWN if is_mirrored else 1, "mirrored": float(is_mirrored)}
    weights = POINT_WEIGHTS.copy()
    weights[INDEX_AND_IHDI_ROWS] *= hip.roof_weight
    return Sample(
        normalise(pixels, inside_mask),
        points,
        visible,
        np.array([classes.get(name, UNKNOWN) for name in FEMUR.flags]),
        masks=(occlusion * exposed_mask)[None],
        point_weights=weights,
        targets={"roof_weight": np.array(hip.roof_weight)},
    )


def _sample_pixels(
    hip: LabelledHip, crop: Crop, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, dict[str, float]]:
    """Return the warped pixels of `crop`, the network's keypoints in it, and its classes."""

    def map_keypoints(names: tuple[str, ...]) -> np.ndarray:
        return crop.map_from_image(np.array([hip.keypoints.get(n, MISSING_POINT) for n in names]))

    points, classes = map_keypoints(FEMUR.points), dict(hip.classes)
    if isinstance(hip.image, View):
        return simulate_exposure(hip.image, crop, rng), points, classes
    pixels, head = normalise_contrast(hip.image.sample_crop(crop)), map_keypoints(Flattening.POINTS)
    is_head_in_crop = ((head > 0) & (head < min(crop.shape))).all()
    if is_head_in_crop and classes.get("infant") == 0 and rng.random() < 0.35:
        flattening = Flattening.from_keypoints(
            dict(zip(Flattening.POINTS, head, strict=True)),
            rng.uniform(0.1, 0.6),
            rng.uniform(0.2, 1.2),
        )
        pixels, points = flattening.warp_image(pixels), flattening.warp_points(points)
        points[KEYPOINT_INDEX["femoral_head_centre"]] = UNKNOWN
        classes["round"] = 0 if flattening.loss > 0.3 else UNKNOWN
    if rng.random() < 0.7:
        pixels, points = warp_elastically(pixels, points, rng, rng.uniform(0.5, 3))
    if rng.random() < 0.35:
        # The public images are reduced and compressed; a full-size one gives a sharper crop.
        blurred = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.6, 2.5))
        pixels = pixels + np.float32(rng.uniform(0.3, 1.5)) * (pixels - blurred)
    return pixels, points, classes


def _occlude_and_augment(
    hip: LabelledHip, crop: Crop, pixels: np.ndarray, points: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return `pixels` with foreign objects, a tone curve and noise, and the occlusion mask."""
    occlusion, is_real = np.zeros(FEMUR_SHAPE, np.float32), isinstance(hip.image, GreyImage)
    if isinstance(hip.image, View) and "shield" in hip.image.facts:
        shield = crop.map_from_image(np.reshape(hip.image.facts["shield"], (-1, 2)))
        occlusion += draw_polygon_mask(shield, FEMUR_SHAPE)
    h_point = points[KEYPOINT_INDEX["h_point"]]
    if rng.random() < 0.03 and np.isfinite(h_point).all():
        pins = _draw_pins(h_point, rng)
        pixels = pixels + pins * np.float32(rng.uniform(0.4, 1))
        occlusion = np.maximum(occlusion, pins)
    if rng.random() < 0.05:
        pixels = _add_cast(pixels, rng)
    add_folds(pixels, PIXEL_MM, rng, 0.3)
    # Relative to a small child's hip, every object is larger.
    pixels, objects = add_foreign_objects(
        pixels,
        PIXEL_MM * rng.uniform(0.55, 1.1),
        rng,
        points[[*KEYPOINT_ROWS, *scheme.EPIPHYSIS[5::5]]],
        partial(augment_pixels, rng=rng, is_real=is_real),
        probability=0.32,
    )
    occlusion = np.maximum(occlusion, objects)
    if is_real:
        occlusion[(occlusion == 0) & ~_find_known_clear_pixels(hip, points)] = UNKNOWN
    return pixels, occlusion


def _find_known_clear_pixels(hip: LabelledHip, points: np.ndarray) -> np.ndarray:
    """Return where a real image has no object of its own, since nobody outlined those."""
    is_clear = np.zeros(FEMUR_SHAPE, np.uint8)
    if not hip.has_unlabelled_shield:
        # Side markers and buttons lie lateral to the hip.
        is_clear[:, : int(0.72 * FEMUR_SHAPE[1])] = 1
    for x, y in points[KEYPOINT_ROWS]:
        if np.isfinite(x):
            cv2.circle(is_clear, (round(x), round(y)), 6, 1, cv2.FILLED)
    return is_clear.view(bool)


def augment_pixels(pixels: np.ndarray, rng: np.random.Generator, is_real: bool) -> np.ndarray:
    """Return `pixels` with a random tone curve, resolution and noise; some heavily degraded."""
    coarsest_mm = rng.choice([0.9, 1.2, 2.2], p=[0.45, 0.4, 0.15]) if is_real else 1.9
    pixels = augment_intensities(pixels, PIXEL_MM, rng, float(coarsest_mm))
    is_degraded = rng.random() < (0.08 if is_real else 0.14)
    return degrade_image(pixels, PIXEL_MM, rng) if is_degraded else pixels


def _add_cast(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return `pixels` under a cast: less contrast, and the weave of a few layers of bandage."""
    y, x = np.indices(pixels.shape, np.float32)
    weave = 0.7 * generate_noise(rng, pixels.shape, rng.uniform(1.2, 3))
    for angle in rng.uniform(0, np.pi, 3):
        period = rng.uniform(2.5, 7)
        weave += 0.4 * np.sin((x * np.cos(angle) + y * np.sin(angle)) * 2 * np.pi / period)
    layers = generate_noise(rng, pixels.shape, rng.uniform(20, 60))
    return normalise_contrast(pixels + rng.uniform(0.03, 0.14) * weave + 0.08 * layers)


def _draw_pins(h_point: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a mask of screws along the neck towards `h_point`, some with a plate on the shaft."""
    entry = h_point + rng.normal([52, 72], 8)
    tip = entry + (h_point - entry) * rng.uniform(0.7, 1.2)
    layer, width = np.zeros(FEMUR_SHAPE, np.uint8), int(rng.integers(2, 9))
    for offset in rng.normal(0, 5, (rng.integers(1, 4), 2)):
        ends = (np.array([entry, tip]) + offset).astype(np.int32)
        cv2.polylines(layer, [ends], False, 255, width, cv2.LINE_AA)
    if rng.random() < 0.4:
        plate = np.array([entry, entry + [-5, 120]], np.int32)
        cv2.polylines(layer, [plate], False, 255, 8, cv2.LINE_AA)
    return layer * np.float32(1 / 255)


def _collimate(
    pixels: np.ndarray, inside_mask: np.ndarray, points: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Crop or collimate some samples near the hip, in place. Return the mask of exposed pixels."""
    exposed_mask, anchors = inside_mask.copy(), points[INDEX_AND_IHDI_ROWS]
    if rng.random() > 0.22 or not np.isfinite(anchors).all():
        return exposed_mask
    (left, top), (right, bottom) = anchors.min(axis=0), anchors.max(axis=0)
    edges = [bottom + rng.uniform(-4, 100), right + rng.uniform(-4, 80)]
    edges += [left - rng.uniform(-8, 35), top - rng.uniform(-8, 30)]
    inferior, lateral, medial, superior = (max(int(edge), 0) for edge in edges)
    regions = (np.s_[inferior:, :], np.s_[:, lateral:], np.s_[:, :medial], np.s_[:superior, :])
    intensity, is_inside = rng.choice([0, 1.05, rng.random()]), rng.random() < 0.5
    for region, probability in zip(regions, (0.8, 0.3, 0.2, 0.15), strict=True):
        if rng.random() < probability:
            pixels[region], exposed_mask[region] = intensity, False
            inside_mask[region] &= is_inside
    return exposed_mask


def _label_visibility(points: np.ndarray, exposed_mask: np.ndarray) -> np.ndarray:
    """Return 1 for `points` inside `exposed_mask`, 0 outside, NaN at its edge or if unlabelled."""
    padded = np.pad(exposed_mask, 1).astype(np.uint8)
    depths = cv2.distanceTransform(padded, cv2.DIST_C, 3)
    positions = np.clip(np.nan_to_num(points).round() + 1, 0, np.array(padded.shape[::-1]) - 1)
    columns, rows = positions.astype(int).T
    depth = np.where(np.isfinite(points).all(axis=1), depths[rows, columns], UNKNOWN)
    return np.select([depth > 2, depth < 0.5], [1.0, 0.0], UNKNOWN)
