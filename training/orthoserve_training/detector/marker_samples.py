"""The marker network's samples: enlarged crops of letters, balls and what resembles them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from orthoserve.detection.schema import MARKER_CLASSES, MARKER_CROP_RADII, MARKER_SHAPE
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import normalise
from orthoserve_training.dataset import Sample, Source
from orthoserve_training.detector import lettering
from orthoserve_training.detector.round_objects import LOOKALIKES, draw_round_object
from orthoserve_training.detector.sources import LabelledImage
from orthoserve_training.sampling import UNKNOWN

SIDE = MARKER_SHAPE[0]
NO_POSITION = np.full(2, UNKNOWN)
Generator = np.random.Generator


@dataclass(frozen=True)
class MarkerData:
    backgrounds: list[LabelledImage]
    """Radiographs all of whose markers are labelled."""
    wrists: list[LabelledImage]
    """Crops of real lead and digital markers."""
    glyphs: dict[str, list[np.ndarray]]

    def list_sources(self) -> list[Source]:
        marked = [labelled for labelled in self.backgrounds if labelled.markers]

        def create_text_source(name: str, weight: float, sample: Callable) -> Source:
            make_sample = partial(_make_text_sample, lettering.LetteringPool(sample, 4000))
            return Source(name, weight, self.backgrounds, make_sample)

        sample_marker = partial(lettering.sample_marker, real_glyphs=self.glyphs)
        return [
            create_text_source("drawn markers", 0.34, sample_marker),
            create_text_source("other tokens", 0.13, lettering.sample_other_token),
            create_text_source("embedded letters", 0.1, lettering.sample_embedded_letter),
            Source("pelvis markers", 0.08, marked, _make_real_marker),
            Source("wrist markers", 0.07, self.wrists, _make_real_marker),
            Source("round objects", 0.14, self.backgrounds, _make_round_object),
            Source("corners and lines", 0.06, self.backgrounds, _make_corner),
            Source("small print", 0.06, self.backgrounds, _make_small_print),
            Source("backgrounds", 0.1, self.backgrounds, _make_salient_background),
        ]


def extract_glyph(labelled: LabelledImage) -> np.ndarray:
    """Return the opacities of the real marker in `labelled`, as `lettering.render_text` would."""
    assert labelled.markers
    _, x, y, height = labelled.markers[0]
    shape = (lettering.CAP_HEIGHT + 2, lettering.CAP_HEIGHT)
    crop = Crop.create_upright(np.array([x, y]), height / lettering.CAP_HEIGHT, shape)
    pixels = labelled.image.sample_crop(crop)
    low, high = np.quantile(pixels, [0.45, 0.95])
    return (255 * np.clip((pixels - low) / max(high - low, 1), 0, 1)).astype(np.uint8)


def _sample_disc(rng: Generator, min_radius: float = 4) -> tuple[np.ndarray, float]:
    """Return an object's centre and radius in the crop, with the detector's errors."""
    radius = SIDE / MARKER_CROP_RADII * np.exp(rng.normal(-0.08, 0.3))
    offset = np.clip(rng.normal(0, rng.choice([1.5, 5]), 2), -11, 11)
    return (SIDE - 1) / 2 + offset, float(np.clip(radius, min_radius, 22))


def _sample_background(labelled: LabelledImage, rng: Generator) -> np.ndarray:
    return _crop_background(labelled, rng, None)[0]


def _crop_background(
    labelled: LabelledImage, rng: Generator, centre: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels and coverage of a crop about `centre`, or anywhere, without a marker."""
    size = labelled.image.size
    for _ in range(10):
        side = size.max() * np.exp(rng.uniform(np.log(0.06), np.log(0.3)))
        position = rng.uniform(0, size) if centre is None else centre + rng.normal(0, side / 25, 2)
        markers = labelled.markers or []
        if all(abs(position - [x, y]).max() > 0.6 * side + h for _, x, y, h in markers):
            crop = Crop.create_upright(position, side / SIDE, MARKER_SHAPE)
            pixels = labelled.image.sample_crop(crop, supersample=1) / np.float32(255)
            return pixels, labelled.image.compute_coverage_mask(crop)
    return np.zeros(MARKER_SHAPE, np.float32), np.ones(MARKER_SHAPE, bool)


def _make_text_sample(
    pool: lettering.LetteringPool, labelled: LabelledImage, rng: Generator
) -> Sample:
    pixels, token = _sample_background(labelled, rng), pool.choose_lettering(rng)
    centre, radius = _sample_disc(rng)
    height = max(radius / token.radius, 6.5)
    lettering.draw_lettering(pixels, token, centre, np.full(2, height), rng)
    radius = token.radius * height
    return _finish_sample(pixels, token.letter, centre, radius, rng, height)


def _make_real_marker(labelled: LabelledImage, rng: Generator) -> Sample:
    assert labelled.markers
    letter, x, y, height = labelled.markers[0]
    centre, radius = _sample_disc(rng)
    crop = Crop.create_upright(np.array([x, y]), 0.6 * height / radius, MARKER_SHAPE)
    quarter_turns = rng.choice(4, p=[0.7, 0.1, 0.1, 0.1]) * (letter in "RL")
    crop = crop.rotate(rng.normal(0, 6) + 90 * quarter_turns)
    crop = (crop.mirror() if rng.random() < 0.5 else crop).shift((SIDE - 1) / 2 - centre)
    pixels = labelled.image.sample_crop(crop) / np.float32(255)
    coverage = labelled.image.compute_coverage_mask(crop)
    return _finish_sample(pixels, letter, centre, radius, rng, radius / 0.6, coverage)


def _make_round_object(labelled: LabelledImage, rng: Generator) -> Sample:
    pixels = _sample_background(labelled, rng)
    centre, radius = _sample_disc(rng, min_radius=6)
    object_type = "ball" if rng.random() < 0.45 else str(rng.choice(LOOKALIKES))
    draw_round_object(pixels, object_type, centre, radius * rng.normal(1, 0.012, 2), rng)
    name = "ball" if object_type == "ball" else None
    return _finish_sample(pixels, name, centre, radius, rng, radius / 2)


def _make_corner(labelled: LabelledImage, rng: Generator) -> Sample:
    """Return the corner of a frame or a ruler, or a clip: it can resemble an L or an I."""
    pixels, layer = _sample_background(labelled, rng), np.zeros(MARKER_SHAPE, np.uint8)
    corner, direction = _sample_disc(rng)[0] @ [1, 1j], 1j ** rng.integers(4)
    direction *= np.exp(1j * rng.normal(0, 0.1))
    thickness = int(rng.integers(1, 5))
    lengths = [90.0, float(rng.choice([90, rng.uniform(4, 25)]))]
    lengths = [rng.uniform(10, 30), 0] if rng.random() < 0.25 else lengths
    path = corner + direction * np.array([lengths[0], 0, 1j * lengths[1], lengths[0] + 90j])
    path = np.column_stack([path.real, path.imag]).astype(np.int32)
    if rng.random() < 0.25:
        cv2.fillPoly(layer, [path], 255, cv2.LINE_AA)
    else:
        cv2.polylines(layer, [path[:3]], False, 255, thickness, cv2.LINE_AA)
    pixels += layer * np.float32(1 / 255) * (np.float32(rng.choice([0, 1, 1])) - pixels)
    return _finish_sample(pixels, None, NO_POSITION, UNKNOWN, rng, 12)


def _make_salient_background(labelled: LabelledImage, rng: Generator) -> list[Sample]:
    """Return crops of small bright structures: implants, electrodes, buckles and print."""
    crop = labelled.image.get_full_crop((112, 112))
    reduced = labelled.image.sample_crop(crop, supersample=1)
    weights = cv2.morphologyEx(reduced, cv2.MORPH_TOPHAT, np.ones((7, 7), np.uint8)) + 1e-3
    weights = weights.astype(float).ravel() ** 2
    rows, columns = np.divmod(rng.choice(weights.size, 2, p=weights / weights.sum()), 112)
    samples = []
    for centre in crop.map_to_image(np.column_stack([columns, rows])):
        pixels, coverage = _crop_background(labelled, rng, centre)
        samples.append(_finish_sample(pixels, None, NO_POSITION, UNKNOWN, rng, 12, coverage))
    return samples


def _make_small_print(labelled: LabelledImage, rng: Generator) -> Sample:
    """Return a line of text that is too small to read, as viewers print in a corner."""
    pixels, line = _sample_background(labelled, rng), np.zeros(MARKER_SHAPE, np.float32)
    text = " ".join(lettering.sample_word(rng) for _ in range(rng.integers(2, 4)))
    glyphs = lettering.render_text(text, int(rng.integers(len(lettering.load_fonts()))))
    scale = rng.uniform(2.5, 7) / lettering.CAP_HEIGHT
    glyphs = cv2.resize(glyphs, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    glyphs = glyphs[:SIDE, :SIDE][:, :: rng.choice([-1, 1])]
    top, left = ((SIDE - np.array(glyphs.shape)) * rng.uniform(0.3, 0.7, 2)).astype(int)
    line[top : top + len(glyphs), left : left + glyphs.shape[1]] = glyphs / 255
    pixels *= rng.choice([0, 1])
    return _finish_sample(pixels + line * (1 - pixels), None, NO_POSITION, UNKNOWN, rng, 6)


def _finish_sample(
    pixels: np.ndarray,
    name: str | None,
    centre: np.ndarray,
    radius: float,
    rng: Generator,
    detail_size: float,
    coverage: np.ndarray | None = None,
) -> Sample:
    """Degrade `pixels` no further than leaves a detail of `detail_size` pixels legible."""
    pixels = np.clip(pixels, 0, rng.uniform(1, 1.3)) ** np.float32(np.exp(rng.normal(0, 0.25)))
    size = round(SIDE * rng.uniform(6, 30) / detail_size) if detail_size > 6 else SIDE
    if size < SIDE:
        pixels = cv2.resize(pixels, (size, size), interpolation=cv2.INTER_AREA)
    pixels = pixels + rng.standard_normal(pixels.shape, np.float32) * rng.uniform(0, 0.2) ** 2
    pixels = cv2.resize(pixels.astype(np.float32), MARKER_SHAPE)
    if coverage is None:
        coverage = np.ones(MARKER_SHAPE, bool)
        # Markers often lie at the image's edge.
        if rng.random() < 0.2:
            extent = np.nan_to_num(radius, nan=8) + np.nan_to_num(abs(centre - SIDE / 2).max())
            depth = int(rng.uniform(0, max(SIDE / 2 - extent, 0)))
            np.rot90(coverage, rng.integers(4))[:depth] = False
    # A ball is never dark, but a letter is where the image's polarity was corrected.
    if rng.random() < 0.12:
        pixels, name = -pixels, None if name == "ball" else name
    points = np.array([centre, centre + np.array([radius, 0])])
    flags = np.array([name == other for other in MARKER_CLASSES], float)
    return Sample(normalise(pixels, coverage), points, flags=flags)
