"""One upright, exposed and labelled picture of a `LabelledImage`, at the detector's resolution."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from orthoserve.detection.schema import (
    DETECTOR_CLASSES,
    DETECTOR_KEYPOINTS,
    DETECTOR_MASKS,
    INPUT_SHAPE,
)
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import normalise
from orthoserve.imaging.image import GreyImage, draw_polygon_mask
from orthoserve_training.dataset import Sample
from orthoserve_training.detector.sources import RIM_DISTANCE_MM, LabelledImage
from orthoserve_training.sampling import UNKNOWN, threshold_label
from orthoserve_training.simulation.exposure import (
    add_folds,
    augment_intensities,
    degrade_image,
    normalise_contrast,
    simulate_exposure,
)
from orthoserve_training.simulation.foreign_objects import add_foreign_objects
from orthoserve_training.simulation.long_film import add_long_film_marks
from orthoserve_training.simulation.view import BODY_DOWNSAMPLING, View

HEADS, KNEES, ANKLES = (
    2 * DETECTOR_KEYPOINTS.index(name) + np.arange(2)
    for name in ("femoral_head_centre", "knee", "ankle")
)
FLIP_ORDER = np.arange(2 * len(DETECTOR_KEYPOINTS)).reshape(-1, 2)[:, ::-1].ravel()
MIN_DISC_RADIUS = 2.5
"""In input pixels. The masks are predicted at a stride of 4."""
JOINT_DISC_MM = 20


class Disc(NamedTuple):
    """One object in a mask."""

    mask: str
    centre: np.ndarray
    radius: float
    label: float = 1


@dataclass(frozen=True)
class Scene:
    pixels: np.ndarray
    points: np.ndarray
    """NaN where unknown or outside the field."""
    visible: np.ndarray
    classes: dict[str, float]
    discs: list[Disc]
    known_masks: frozenset[str]
    """Those in which `discs` holds every object."""
    pixel_mm: np.ndarray
    """Along x and y."""

    @property
    def size(self) -> np.ndarray:
        return np.array(self.pixels.shape[::-1])

    def mirror(self) -> Scene:
        scene = self.transform(self.pixels[:, ::-1], np.diag([-1, 1]), [self.size[0] - 1, 0])
        return replace(scene, points=scene.points[FLIP_ORDER], visible=self.visible[FLIP_ORDER])

    def rotate(self, quarter_turns: int) -> Scene:
        """Rotate anticlockwise, as `Crop.rotate` does."""
        if quarter_turns == 0:
            return self
        linear = np.array([[0, 1], [-1, 0]])
        scene = self.transform(np.rot90(self.pixels), linear, [0, self.size[0] - 1])
        return scene.rotate(quarter_turns - 1)

    def transform(self, pixels: np.ndarray, linear: np.ndarray, offset: list[int]) -> Scene:
        """Return a scene of `pixels`, with the labels moved by an affine map."""
        discs = [disc._replace(centre=linear @ disc.centre + offset) for disc in self.discs]
        return replace(self, pixels=pixels, points=self.points @ linear.T + offset, discs=discs)

    def add_classes(self, **classes: float) -> Scene:
        return replace(self, classes=self.classes | classes)

    def remove_positions(self) -> Scene:
        points, visible = self.points * UNKNOWN, self.visible * UNKNOWN
        return replace(self, points=points, visible=visible, discs=[], known_masks=frozenset())

    def to_sample(self, inverted: bool = False, coverage: np.ndarray | None = None) -> Sample:
        """Return it centred in the input, with its edges replicated as in the service."""
        spare = np.array(INPUT_SHAPE) - self.pixels.shape
        (top, left), (bottom, right) = spare // 2, spare - spare // 2
        pixels: np.ndarray = np.ascontiguousarray(
            -self.pixels if inverted else self.pixels, np.float32
        )
        pixels = cv2.copyMakeBorder(pixels, top, bottom, left, right, cv2.BORDER_REPLICATE)
        if coverage is None:
            coverage = np.pad(np.ones(self.pixels.shape, bool), ((top, bottom), (left, right)))
        masks = np.zeros((len(DETECTOR_MASKS), *INPUT_SHAPE), np.float32)
        masks[[name not in self.known_masks for name in DETECTOR_MASKS]] = UNKNOWN
        for name, centre, radius, label in self.discs:
            _draw_disc(masks[DETECTOR_MASKS.index(name)], centre + [left, top], radius, label)
        flags = np.array([self.classes.get(name, UNKNOWN) for name in DETECTOR_CLASSES], float)
        points = self.points + np.array([left, top])
        return Sample(normalise(pixels, coverage), points, self.visible, flags, masks=masks)


def get_leg_joints(labelled: LabelledImage) -> np.ndarray:
    """Return the positions of each leg's hip, knee and ankle."""
    return labelled.keypoints[[HEADS, KNEES, ANKLES]].transpose(1, 0, 2)


def expose_scene(
    labelled: LabelledImage,
    crop: Crop,
    field: np.ndarray,
    rng: np.random.Generator,
    real_pelvis: LabelledImage | None = None,
) -> Scene:
    """Return `crop` of `labelled`, exposed within the four corners of `field`.

    `real_pelvis` replaces the pelvis of simulated legs.
    """
    pixel_mm = labelled.pixel_mm * np.linalg.norm([crop.right, crop.down], axis=1)
    mm, points = float(np.sqrt(pixel_mm.prod())), crop.map_from_image(labelled.keypoints)

    def augment_pixels(pixels: np.ndarray) -> np.ndarray:
        pixels = augment_intensities(pixels, mm, rng, 1.5 if mm < 2.5 else 1.2 * mm)
        return degrade_image(pixels, mm, rng) if rng.random() < 0.06 else pixels

    pixels = _sample_pixels(labelled, crop, rng, real_pelvis)
    add_folds(pixels, mm, rng, 0.4)
    pixels, objects = add_foreign_objects(pixels, mm, rng, points, augment_pixels, 0.18)
    is_exposed = draw_polygon_mask(crop.map_from_image(field), crop.shape)
    is_exposed &= labelled.image.compute_coverage_mask(crop)
    pixels[~is_exposed] = rng.choice([0, 1.05, rng.uniform(0, 0.5)], p=[0.55, 0.2, 0.25])

    def measure_margins_mm(image_points: np.ndarray) -> np.ndarray:
        edges = np.roll(field, -1, axis=0) - field
        inward = edges[:, ::-1] * [-1, 1] / np.linalg.norm(edges, axis=1, keepdims=True)
        in_field = ((image_points[:, None] - field) * inward).sum(axis=-1).min(axis=1)
        in_image = np.minimum(in_field, labelled.image.compute_margin(image_points))
        mapped = crop.map_from_image(image_points)
        in_crop = np.minimum(mapped, np.array(crop.shape[::-1]) - 1 - mapped).min(axis=1)
        return np.minimum(in_image * labelled.pixel_mm, in_crop * mm)

    margins = measure_margins_mm(labelled.keypoints)
    visible = np.array([threshold_label(margin, no=0.5, yes=4) for margin in margins])
    discs, known_masks = _label_joint_discs(labelled, points, margins, pixel_mm[1])
    for _, x, y, height in labelled.markers or ():
        position, height_mm = np.array([[x, y]]), height * labelled.pixel_mm
        label = threshold_label(measure_margins_mm(position)[0] / height_mm, no=-0.4, yes=0.3)
        centre = crop.map_from_image(position)[0]
        discs.append(Disc("marker", centre, 0.6 * height_mm / pixel_mm[1], label))
    # The foreign objects include unlabelled letters and balls.
    if not objects.any():
        known_masks |= {"ball"} if labelled.markers is None else {"ball", "marker"}
    points[visible != 1] = UNKNOWN
    classes = _label_hip_count(margins) | labelled.classes
    return Scene(pixels, points, visible, classes, discs, frozenset(known_masks), pixel_mm)


def _label_joint_discs(
    labelled: LabelledImage, points: np.ndarray, margins_mm: np.ndarray, pixel_mm: float
) -> tuple[list[Disc], set[str]]:
    """Return the discs of the hips, knees and implants, and the masks that they fill."""
    discs, known_masks = [], set() if labelled.implants is None else {"implant"}
    for mask, name, rows in (("hip", "femoral_head_centre", HEADS), ("knee", "knee", KNEES)):
        implants = (labelled.implants or {}).get(name, [0, 0])
        for row, has_implant in zip(rows, implants, strict=True):
            if np.isfinite(margins_mm[row]):
                label = threshold_label(margins_mm[row], no=-5, yes=12)
                for disc_mask in [mask, "implant"] if has_implant else [mask]:
                    discs.append(
                        Disc(disc_mask, points[row].copy(), JOINT_DISC_MM / pixel_mm, label)
                    )
    hip_count = np.isfinite(margins_mm[HEADS]).sum()
    if hip_count == 2 or (hip_count and labelled.classes.get("one_hip")):
        known_masks |= {"hip", "knee"}
    return discs, known_masks


def _label_hip_count(margins_mm: np.ndarray) -> dict[str, float]:
    """A hip counts when its head is inside the field. Near the edge the label is unknown."""
    margins = margins_mm[HEADS] / RIM_DISTANCE_MM
    if np.isnan(margins).any():
        return {}
    both, at_least_one = (threshold_label(m, no=0.02, yes=0.08) for m in np.sort(margins))
    return {"both_hips": both, "one_hip": at_least_one * (1 - both) if at_least_one else 0}


def _sample_pixels(
    labelled: LabelledImage,
    crop: Crop,
    rng: np.random.Generator,
    real_pelvis: LabelledImage | None,
) -> np.ndarray:
    view = labelled.content
    if not isinstance(view, View):
        return normalise_contrast(view.sample_crop(crop))
    pixels = simulate_exposure(view, crop, rng)
    if "knee" not in labelled.points:
        return pixels
    # A wedge filter, or the processing, evens out the thick hip and the thin ankle.
    level = cv2.blur(pixels.max(axis=1, keepdims=True), (1, 53))
    pixels = normalise_contrast(pixels / (level + 0.1) ** np.float32(rng.uniform(0, 1)))
    # On a real long-leg image, soft tissue has more contrast than bone.
    body = GreyImage(view.body, (BODY_DOWNSAMPLING,) * 2).sample_crop(crop, supersample=1)
    tissue = normalise_contrast(np.maximum(body, 0) ** np.float32(rng.uniform(0.3, 0.8)))
    pixels += np.float32(rng.uniform(0, 0.75)) * (tissue - pixels)
    if real_pelvis:
        _blend_real_pelvis(pixels, labelled, crop, real_pelvis, rng)
    add_long_film_marks(pixels, crop, labelled.pixel_mm, get_leg_joints(labelled), rng)
    return pixels


def _blend_real_pelvis(
    pixels: np.ndarray,
    legs: LabelledImage,
    crop: Crop,
    pelvis: LabelledImage,
    rng: np.random.Generator,
) -> None:
    """Blend `pelvis` into `pixels`, aligned by the femoral heads and fading down the thighs."""
    source, target = (one.points["femoral_head_centre"] @ [1, 1j] for one in (legs, pelvis))
    similarity = (target[1] - target[0]) / (source[1] - source[0])
    centre, right, down = np.array([crop.centre, crop.right, crop.down]) @ [1, 1j]
    mapped = np.array([target[0], 0, 0]) + similarity * np.array([centre - source[0], right, down])
    vectors = np.column_stack([mapped.real, mapped.imag])
    real_crop = Crop(vectors[0], vectors[1], vectors[2], crop.shape)
    real = normalise_contrast(pelvis.image.sample_crop(real_crop))
    head_row = crop.map_from_image(legs.points["femoral_head_centre"])[:, 1].mean()
    depth_mm = (np.arange(len(pixels)) - head_row) * abs(down) * legs.pixel_mm
    weights = np.clip((rng.uniform(110, 170) - depth_mm) / 70, 0, 1).astype(np.float32)[:, None]
    coverage = pelvis.image.compute_coverage_mask(real_crop).astype(np.float32)
    weights = weights * np.clip(2 * cv2.blur(coverage, (11, 11)) - 1, 0, 1)
    offset = ((pixels - real) * weights).sum() / (weights.sum() + 1e-6) * rng.uniform(0.3, 1)
    pixels += weights * (np.maximum(real + np.float32(offset), 0) - pixels)


def _draw_disc(mask: np.ndarray, centre: np.ndarray, radius: float, label: float) -> None:
    radius = max(radius, MIN_DISC_RADIUS)
    left, top = np.maximum(centre - radius - 1, 0).astype(int)
    right, bottom = np.maximum(centre + radius + 2, 0).astype(int)
    region = mask[top:bottom, left:right]
    rows, columns = np.indices(region.shape)
    distance = np.hypot(columns + left - centre[0], rows + top - centre[1])
    if label != 0:
        np.copyto(
            region, label * np.clip(radius + 0.5 - distance, 0, 1), where=distance < radius + 0.5
        )
