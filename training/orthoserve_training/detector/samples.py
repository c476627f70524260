"""The detector's samples: whole images of every type that the service is sent, and hip ROIs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from orthoserve.detection import schema
from orthoserve.detection.hips import build_hip_crop
from orthoserve.detection.pelvis import RADII_RIM_TO_RIM, build_pelvis_crop
from orthoserve.detection.schema import INPUT_SHAPE
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import draw_polygon_mask
from orthoserve_training.dataset import Sample, Source
from orthoserve_training.detector import fields, lettering
from orthoserve_training.detector.round_objects import LOOKALIKES, draw_round_object
from orthoserve_training.detector.scenes import HEADS, Disc, Scene, expose_scene, get_leg_joints
from orthoserve_training.detector.sources import LabelledImage, load_view
from orthoserve_training.sampling import (
    UNKNOWN,
    choose_from_pools,
    get_box_corners,
    jitter_crop,
    threshold_label,
)

LOG_STRETCH_RANGE = (0.17, 0.42)
MIN_SCENE_SIZE = 16
Generator = np.random.Generator
Item = LabelledImage | Path


class Exposure(NamedTuple):
    """An image, its exposed field, the edges of its canvas, and the classes that they imply."""

    labelled: LabelledImage
    field: np.ndarray
    edges: np.ndarray
    classes: dict[str, float]
    real_pelvis: LabelledImage | None = None

    @property
    def size(self) -> np.ndarray:
        return np.ptp(self.edges, axis=0)


@dataclass(frozen=True)
class DetectorData:
    """The images of one split. Simulated views are loaded when they are drawn."""

    infants: list[LabelledImage]
    children: list[LabelledImage]
    adults: list[LabelledImage]
    single_hips: list[LabelledImage]
    short_legs: list[LabelledImage]
    others: list[LabelledImage]
    child_views: list[Path]
    adult_views: list[Path]
    lateral_views: list[Path]
    leg_views: list[Path]
    tokens: lettering.LetteringPool

    def list_sources(self) -> list[Source]:
        def create_source(
            name: str, weight: float, records: list, expose: Callable[..., Exposure]
        ) -> Source:
            def make_samples(item: Item, rng: Generator) -> list[Sample]:
                return self._make_whole_samples(expose(_load_item(item), rng), rng)

            return Source(name, weight, records, make_samples)

        pelvises: dict[str, tuple[float, list]] = {
            "infants": (0.13, self.infants),
            "children": (0.045, self.children),
            "adults": (0.12, self.adults),
            "simulated children": (0.085, self.child_views),
            "simulated adults": (0.06, self.adult_views),
        }
        return [
            *(create_source(name, *pool, _expose_pelvis) for name, pool in pelvises.items()),
            create_source("single hips", 0.055, self.single_hips, _expose_original),
            create_source("simulated laterals", 0.025, self.lateral_views, _expose_pelvis),
            create_source("simulated legs", 0.14, self.leg_views, self._expose_legs),
            create_source("knees and ankles", 0.015, self.short_legs, _expose_short_leg),
            create_source("other anatomy", 0.075, self.others, _expose_other),
            Source("pairs of legs", 0.075, self.leg_views, self._make_leg_pair),
            Source("pairs of pelvises", 0.06, [None], self._make_pelvis_pair),
            Source("pelvis ROIs", 0.13, [None], self._make_roi_samples),
            Source("single hip ROIs", 0.03, self.single_hips, self._make_single_hip_roi),
            Source("other ROIs", 0.03, self.others, self._make_other_roi),
        ]

    def _choose_pelvis(self, rng: Generator) -> LabelledImage:
        pools: list[tuple[float, Sequence[Item]]] = [(0.1, self.children), (0.28, self.adults)]
        pools += [(0.17, self.child_views), (0.14, self.adult_views), (0.03, self.lateral_views)]
        item = choose_from_pools(rng, *pools)
        return _load_item(item or _choose_item(self.infants, rng))

    def _expose_legs(
        self, labelled: LabelledImage, rng: Generator, sides: list[int] | None = None
    ) -> Exposure:
        """With `sides`, those legs are whole and have no border beside them."""
        joints = get_leg_joints(labelled)
        shown = joints[sides or [[0, 1], [0, 1], [0], [1]][rng.integers(4)]]
        field = fields.sample_leg_field(shown, labelled.pixel_mm, rng, may_truncate=not sides)
        top, bottom = joints[0, ::2, 1]
        fraction = (min(bottom, field[1, 1]) - max(top, field[0, 1])) / (bottom - top)
        classes = {"long_film": threshold_label(fraction, no=0.6, yes=0.74)}
        edges = field if sides else fields.add_border(field, rng, max_canvas=0.45)
        if rng.random() < 0.3:
            edges = edges + fields.OUTWARD * [0, rng.uniform(0, 0.18) * (bottom - top)]
        pelvis = choose_from_pools(rng, (0.45, self.adults))
        if (
            pelvis
            and np.isfinite(pelvis.keypoints[HEADS]).all()
            and pelvis.classes.get("frog_leg") == 0
        ):
            return Exposure(replace(labelled, implants=None), field, edges, classes, pelvis)
        return Exposure(labelled, field, edges, classes)

    def _make_whole_samples(self, exposure: Exposure, rng: Generator) -> list[Sample]:
        """Return two samples of one exposure, which is the expensive step."""
        stretch, classes = _sample_stretch(exposure.labelled, rng, 0.14)
        size = exposure.size * [1, stretch]
        pixel_sizes = schema.compute_input_pixel_sizes(size) / [1, stretch]
        scene = _render_exposure(exposure, pixel_sizes, rng, may_slant=True)
        scene, samples = scene.add_classes(several=0, **classes), []
        if exposure.classes.get("one_hip") == 0:
            scene.visible[:6] = 0
            scene = replace(scene, known_masks=scene.known_masks | {"hip"})
        for variant in (scene, scene.mirror()):
            variant = self._add_overlays(variant, rng)
            quarter_turns, inverted = _sample_quarter_turns(size, rng), rng.random() < 0.08
            if exposure.classes.get("one_hip") != 0:
                variant = _label_orientation(variant, quarter_turns, inverted)
            samples.append(variant.rotate(quarter_turns).to_sample(inverted))
        return samples

    def _add_overlays(self, scene: Scene, rng: Generator) -> Scene:
        """Return `scene` with drawn markers, captions, calibration balls and their lookalikes."""
        pixels, discs = scene.pixels.astype(np.float32, order="C"), list(scene.discs)
        aspect = scene.pixel_mm[1] / scene.pixel_mm

        def sample_position(radius: float) -> np.ndarray | None:
            position = rng.uniform(0.02, 0.98, 2) * (scene.size - 1)
            if rng.random() < 0.5:
                position[0] = (scene.size[0] - 1) * abs(rng.integers(2) - rng.uniform(0.02, 0.2))
            is_free = all(np.hypot(*(position - d.centre)) > radius + d.radius + 5 for d in discs)
            return position if is_free else None

        if rng.random() < 0.15:
            depth = round(rng.uniform(0.03, 0.16) * len(pixels)) + 2
            top = len(pixels) - depth if rng.random() < 0.75 else 0
            if all(abs(d.centre[1] - top - depth / 2) > depth / 2 + d.radius + 3 for d in discs):
                lettering.draw_caption(pixels[top : top + depth], rng.uniform(2, 5), rng)
        for _ in range(rng.choice([0, 1, 2], p=[0.35, 0.5, 0.15])):
            height = np.exp(rng.uniform(np.log(2.6), np.log(18)))
            height *= np.sqrt(scene.size.min() / INPUT_SHAPE[0]) if height > 5 else 1
            token = self.tokens.choose_lettering(rng)
            height /= max(token.radius / 1.2, 1) if height > 7 else 1
            if (position := sample_position(token.radius * height)) is not None:
                lettering.draw_lettering(pixels, token, position, height * aspect, rng)
                # A token is too small to read here, so any is a candidate.
                discs.append(Disc("marker", position, token.radius * height))
        for _ in range(rng.choice([0, 1, 2], p=[0.55, 0.35, 0.1])):
            object_type = "ball" if rng.random() < 0.6 else str(rng.choice(LOOKALIKES))
            diameter_mm = rng.uniform(22, 42) * (
                rng.uniform(1, 2.4) if scene.classes.get("immature") == 1 else 1
            )
            radius = diameter_mm / 2 / scene.pixel_mm[1]
            radius *= 1 if object_type == "ball" else np.exp(rng.normal(0, 0.5))
            if (position := sample_position(radius)) is not None:
                draw_round_object(pixels, object_type, position, radius * aspect, rng)
                if object_type in ("ball", "button", "snap"):
                    label = 1 if object_type == "ball" else UNKNOWN
                    discs.append(Disc("ball", position, radius, label))
        return replace(scene, pixels=pixels, discs=discs)

    def _make_leg_pair(self, path: Path, rng: Generator) -> list[Sample]:
        right, left, both = [0], [1], [0, 1]
        choices = [(right, left), (left, right), (left, left), (both, both), (both, left)]
        sides = choices[rng.choice(len(choices), p=[0.7, 0.05, 0.07, 0.09, 0.09])]
        paths = [path, _choose_item(self.leg_views, rng)]
        exposures = [
            self._expose_legs(load_view(path), rng, side)
            for path, side in zip(paths, sides, strict=True)
        ]
        return self._make_pair_samples(exposures, 0, rng)

    def _make_pelvis_pair(self, _: None, rng: Generator) -> list[Sample]:
        """Return two pictures in one image, of which at least one shows a hip."""
        if rng.random() < 0.25:
            halves = [_expose_half_pelvis(self._choose_pelvis(rng), side, rng) for side in (0, 1)]
            return self._make_pair_samples(halves, 0, rng)

        def expose_hips() -> Exposure:
            if hip := choose_from_pools(rng, (0.15, self.single_hips)):
                return _expose_original(hip, rng)
            return _expose_pelvis(self._choose_pelvis(rng), rng)

        first, draw = expose_hips(), rng.random()
        second = first if draw < 0.2 else expose_hips()
        if draw > 0.85:
            second = _expose_other(_choose_item(self.others, rng), rng)
        exposures = [first, second] if rng.random() < 0.5 else [second, first]
        return self._make_pair_samples(exposures, int(rng.random() < 0.38), rng)

    def _make_pair_samples(
        self, exposures: list[Exposure], axis: int, rng: Generator
    ) -> list[Sample]:
        """Join `exposures` side by side (`axis` 0) at one height, or stacked at one width."""
        scales = [rng.choice([1, 1, 1, rng.uniform(0.8, 1)]) / e.size[1 - axis] for e in exposures]
        size = np.ones(2)
        size[axis] = sum(e.size[axis] * scale for e, scale in zip(exposures, scales, strict=True))
        pixel_sizes = schema.compute_input_pixel_sizes(size) * 1.03
        scenes = [
            _render_exposure(exposure, pixel_sizes / scale, rng, may_slant=False)
            for exposure, scale in zip(exposures, scales, strict=True)
        ]
        scene = _join_scenes(scenes, axis, rng)
        return [
            self._add_overlays(variant, rng)
            .rotate(_sample_quarter_turns(size, rng))
            .to_sample(rng.random() < 0.04)
            for variant in (scene, scene.mirror())
        ]

    def _make_roi_samples(self, _: None, rng: Generator) -> list[Sample]:
        """Return the ROI of a pelvis or of one of its hips, as a second pass crops it."""
        labelled = self._choose_pelvis(rng)
        field = fields.sample_pelvis_field(labelled, rng, 0.05)
        crop, side = build_pelvis_crop(labelled.points), rng.integers(2)
        head = labelled.points["femoral_head_centre"][side]
        if rng.random() < 0.25 and np.isfinite(head).all():
            radius = labelled.rim_distance / RADII_RIM_TO_RIM
            crop = build_hip_crop(head, radius, labelled.image.get_full_crop(INPUT_SHAPE))
            midline = labelled.points["sourcil_lateral"][:, 0].mean()
            field[1 - side, 0] = midline + rng.normal(0, 0.12) * labelled.rim_distance
        elif labelled.is_real and rng.random() < 0.5:
            field = fields.sample_original_field(labelled, rng)
        return self._crop_samples(labelled, crop, field, rng, {}, stretch_probability=0.3)

    def _make_single_hip_roi(self, labelled: LabelledImage, rng: Generator) -> list[Sample]:
        heads = labelled.keypoints[HEADS]
        heads = heads[np.isfinite(heads).all(axis=1)]
        if len(heads) != 1:
            return []
        crop = build_hip_crop(
            heads[0], 22 / labelled.pixel_mm, labelled.image.get_full_crop(INPUT_SHAPE)
        )
        return self._crop_samples(
            labelled, crop, fields.sample_original_field(labelled, rng), rng, {}
        )

    def _make_other_roi(self, labelled: LabelledImage, rng: Generator) -> list[Sample]:
        """Return what a second pass sees when the first took other anatomy for a hip."""
        crop = labelled.image.get_full_crop(INPUT_SHAPE).scale(rng.uniform(0.35, 1.1))
        crop, field = jitter_crop(crop, rng, 25, 0, 8), fields.sample_original_field(labelled, rng)
        return self._crop_samples(labelled, crop, field, rng, {"both_hips": 0, "one_hip": 0})

    def _crop_samples(
        self,
        labelled: LabelledImage,
        crop: Crop,
        field: np.ndarray,
        rng: Generator,
        classes: dict[str, float],
        stretch_probability: float = 0.15,
    ) -> list[Sample]:
        stretch, stretch_classes = _sample_stretch(labelled, rng, stretch_probability)
        crop = jitter_crop(crop, rng, 5, 0.1, 3)
        crop, angle = replace(crop, down=crop.down / stretch), rng.normal(0, 4)
        angle = rng.uniform(-45, 45) if rng.random() < 0.08 else angle
        centre = field.mean(axis=0)
        scene = expose_scene(labelled, crop, _rotate_box(field, centre, angle), rng)
        edges = _rotate_box(fields.add_border(field, rng), centre, angle)
        coverage = draw_polygon_mask(crop.map_from_image(edges), INPUT_SHAPE)
        scene, samples = scene.add_classes(**stretch_classes, **classes), []
        for variant, mask in ((scene, coverage), (scene.mirror(), coverage[:, ::-1])):
            variant = self._add_overlays(variant, rng)
            # The first pass may have mistaken the orientation or the polarity.
            quarter_turns, inverted = 2 * (rng.random() < 0.015), rng.random() < 0.015
            if labelled.points:
                variant = _label_orientation(variant, quarter_turns, inverted)
            sample = variant.rotate(quarter_turns).to_sample(
                inverted, np.rot90(mask, quarter_turns)
            )
            samples.append(sample)
        return samples


def _load_item(item: Item) -> LabelledImage:
    return load_view(item) if isinstance(item, Path) else item


def _choose_item[T](items: list[T], rng: Generator) -> T:
    return items[rng.integers(len(items))]


def _expose_pelvis(labelled: LabelledImage, rng: Generator) -> Exposure:
    is_infant = labelled.classes.get("under_five") == 1
    if rng.random() < (0.04 if is_infant else 0.16):
        field = fields.sample_close_hip_field(labelled, rng)
    elif labelled.is_real and rng.random() < (0.65 if is_infant else 0.4):
        field = fields.sample_original_field(labelled, rng)
    else:
        field = fields.sample_pelvis_field(labelled, rng, 0.12 if is_infant else 0.3)
    return Exposure(labelled, field, fields.add_border(field, rng), {"long_film": 0})


def _expose_original(labelled: LabelledImage, rng: Generator) -> Exposure:
    field = fields.sample_original_field(labelled, rng)
    # Most single hips are radiographed without the whole femur.
    heads = labelled.keypoints[HEADS, 1]
    if np.isfinite(heads).any() and rng.random() < 0.6:
        field[1, 1] = min(field[1, 1], np.nanmax(heads) + rng.uniform(90, 250) / labelled.pixel_mm)
    return Exposure(labelled, field, fields.add_border(field, rng, 0.5), {"long_film": 0})


def _expose_other(labelled: LabelledImage, rng: Generator) -> Exposure:
    classes = {"both_hips": 0.0, "one_hip": 0, "long_film": 0}
    return _expose_original(labelled, rng)._replace(classes=classes)


def _expose_short_leg(labelled: LabelledImage, rng: Generator) -> Exposure:
    """Return a real knee or ankle, at the size that it has on a long-leg image."""
    field = fields.sample_original_field(labelled, rng)
    size = rng.uniform([330, 950], [450, 1300]) / labelled.pixel_mm
    centre = field.mean(axis=0) - [0, rng.uniform(0, 0.3) * size[1]]
    return Exposure(labelled, field, centre + fields.OUTWARD * size / 2, {"both_hips": 0})


def _expose_half_pelvis(labelled: LabelledImage, side: int, rng: Generator) -> Exposure:
    field = fields.sample_pelvis_field(labelled, rng, 0)
    midline = labelled.points["sourcil_lateral"][:, 0].mean()
    field[1 - side, 0] = midline + rng.normal(0, 0.08) * labelled.rim_distance
    return Exposure(labelled, field, field, {})


def _sample_stretch(
    labelled: LabelledImage, rng: Generator, probability: float
) -> tuple[float, dict[str, float]]:
    """Return the factor by which to stretch the height, and the stretch classes."""
    log_factor = rng.normal(0, 0.02)
    if rng.random() < probability:
        log_factor = rng.uniform(*LOG_STRETCH_RANGE) * rng.choice([-1, 1])
    labels = (float(sign * log_factor >= LOG_STRETCH_RANGE[0]) for sign in (1, -1))
    is_known = labelled.has_true_shape and "sourcil_lateral" in labelled.points
    classes = dict(zip(schema.STRETCH_CLASSES, labels, strict=True)) if is_known else {}
    return float(np.exp(log_factor)), classes


def _render_exposure(
    exposure: Exposure, pixel_sizes: np.ndarray, rng: Generator, may_slant: bool
) -> Scene:
    """Rotate the patient slightly in the field or, if `may_slant`, sometimes the field a lot."""
    labelled, field, edges, classes, real_pelvis = exposure
    size = np.clip(exposure.size / pixel_sizes, MIN_SCENE_SIZE, INPUT_SHAPE[0])
    columns, rows = size.round().astype(int)
    is_leg = "knee" in labelled.points or "ankle" in labelled.points
    angle = rng.normal(0, 1.5 if is_leg else 4)
    corners = _rotate_box(field, edges.mean(axis=0), angle)
    if may_slant and rng.random() < 0.1 and pixel_sizes.max() < 1.5 * pixel_sizes.min():
        angle, corners = rng.choice([-1, 1]) * rng.uniform(12, 52), get_box_corners(field)
        pixel_sizes = pixel_sizes * rng.uniform(1, 1 + 0.4 * np.sin(np.radians(abs(2 * angle))))
    axes = Crop.create_upright(edges.mean(axis=0), 1, (1, 1)).rotate(angle)
    crop = Crop(
        axes.centre, axes.right * pixel_sizes[0], axes.down * pixel_sizes[1], (rows, columns)
    )
    return expose_scene(labelled, crop, corners, rng, real_pelvis).add_classes(**classes)


def _rotate_box(box: np.ndarray, pivot: np.ndarray, degrees: float) -> np.ndarray:
    """Return the corners of `box`, rotated about `pivot` as a crop rotated by `degrees` is."""
    axes = Crop.create_upright(pivot, 1, (1, 1)).rotate(degrees)
    return axes.map_to_image(get_box_corners(box) - pivot)


def _join_scenes(scenes: list[Scene], axis: int, rng: Generator) -> Scene:
    first, second = (scene.pixels.T if axis else scene.pixels for scene in scenes)
    if rng.random() < 0.7:
        # Two images from one device have the same intensity distribution.
        levels = np.linspace(0, 1, 17)
        quantiles = (np.quantile(pixels[::3, ::3], levels) for pixels in (second, first))
        second = np.interp(second, *quantiles)
    gap = int(rng.choice([0, 0, 0, 0, 1, 2, 4, 6]))
    shape = max(len(first), len(second)), first.shape[1] + gap + second.shape[1]
    canvas, discs = np.full(shape, rng.choice([0, 0, 1.05, 0.3]), np.float32), []
    for scene, pixels, left in zip(scenes, (first, second), (0, first.shape[1] + gap), strict=True):
        top = (shape[0] - len(pixels)) // int(rng.choice([2, shape[0]]))
        canvas[top : top + len(pixels), left : left + pixels.shape[1]] = pixels
        discs += scene.transform(pixels, np.eye(2), [top, left] if axis else [left, top]).discs
    classes = {"several": 1.0}
    if any(scene.classes.get("both_hips") == 1 for scene in scenes):
        classes["both_hips"] = 1
    return replace(
        scenes[0].remove_positions(),
        pixels=(canvas.T if axis else canvas)[: INPUT_SHAPE[0], : INPUT_SHAPE[1]],
        classes=classes,
        discs=discs,
        known_masks=scenes[0].known_masks & scenes[1].known_masks,
    )


def _sample_quarter_turns(size: np.ndarray, rng: Generator) -> int:
    """A narrow image is always input in portrait."""
    if size[1] > schema.NARROW_ASPECT * size[0]:
        return 2 * (rng.random() < 0.1)
    if size[0] > schema.NARROW_ASPECT * size[1]:
        return int(rng.choice([1, 1, 3]))
    return int(rng.choice(4, p=[0.79, 0.075, 0.06, 0.075]))


def _label_orientation(scene: Scene, quarter_turns: int, inverted: bool) -> Scene:
    """Positions are not learned on an inverted image, whose pass the service repeats."""
    classes = {name: float(i == quarter_turns) for i, name in enumerate(schema.ROTATION_CLASSES)}
    scene = scene.add_classes(inverted=inverted, **classes)
    return scene.remove_positions() if inverted else scene
