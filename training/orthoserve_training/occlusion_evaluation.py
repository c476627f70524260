"""Robustness tests that need no truth: a real image, altered, against the same image untouched."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from orthoserve.pipeline import Engine
from orthoserve.result import Measurement, Result
from orthoserve_training.evaluation import Proportion, find_measurement, try_analyse_pixels
from orthoserve_training.occluders import APPEARANCES, composite_object, draw_object_mask
from orthoserve_training.simulation.exposure import degrade_image

MAX_CHANGE = {"deg": 3.0, "%": 6.0}
MAX_HKA_CHANGE = 1.5
DEFAULT_SIZE = 0.06
"""An object's width as a fraction of the landmarks' span: about 25 mm on an adult's pelvis."""
SIZE_RANGE = (0.5, 1.7)
CLEARANCE = 0.6
"""In default widths: the minimum distance of a distant object from every landmark."""
NO_PIXELS = np.zeros(0)


class OcclusionRecord(NamedTuple):
    landmark: str | None
    """None if the object is clear of every landmark."""
    appearance: str
    pixels: np.ndarray
    clean: Result
    result: Result | None

    def _pair_measurements(self) -> Iterator[tuple[Measurement, Measurement | None]]:
        for clean in self.clean.measurements:
            if clean.value is not None and clean.unit in MAX_CHANGE:
                yield clean, find_measurement(self.result, clean.name, clean.side)

    @property
    def wrong(self) -> list[Measurement]:
        return [m for clean, m in self._pair_measurements() if m and is_wrong(m, clean)]

    @property
    def kept(self) -> list[bool]:
        """For each of the clean image's values, whether it is still given."""
        return [m is not None and m.value is not None for _, m in self._pair_measurements()]

    @property
    def held(self) -> list[bool]:
        """For each value that is still given, whether its interval contains the clean one."""
        return [_is_in_interval(m, c) for c, m in self._pair_measurements() if m and m.interval]

    @property
    def reports_occlusion(self) -> bool:
        return any(f.name.endswith("_hidden") for f in self.result.flags) if self.result else False


def is_wrong(predicted: Measurement, clean: Measurement) -> bool:
    """Return whether `predicted` moved past the limit, with `clean` outside its interval."""
    if predicted.value is None or clean.value is None:
        return False
    limit = MAX_HKA_CHANGE if predicted.name == "hka" else MAX_CHANGE[predicted.unit]
    return abs(predicted.value - clean.value) > limit and not _is_in_interval(predicted, clean)


def _is_in_interval(predicted: Measurement, clean: Measurement) -> bool:
    if predicted.interval is None or clean.value is None:
        return False
    return predicted.interval[0] <= clean.value <= predicted.interval[1]


def evaluate_occlusion(
    engine: Engine,
    route: str,
    images: Iterable[np.ndarray],
    copies: int = 3,
    size: float = DEFAULT_SIZE,
    options: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Iterator[OcclusionRecord]:
    """For each measured 8-bit image, yield `copies` with a landmark covered and one without."""
    for index, pixels in enumerate(images):
        clean = try_analyse_pixels(engine, route, pixels, **options or {})
        if clean is None or not any(m.value is not None for m in clean.measurements):
            continue
        rng, landmarks = np.random.default_rng([seed, index]), _list_landmarks(clean)
        all_points = np.vstack([points for _, points in landmarks])
        default_width = size * float(np.linalg.norm(np.ptp(all_points, axis=0)))
        for copy in range(copies + 1):
            width = default_width * np.exp(rng.uniform(*np.log(SIZE_RANGE)))
            appearance, name = str(rng.choice(APPEARANCES)), None
            if copy < copies:
                name, points = landmarks[rng.integers(len(landmarks))]
                mask = draw_object_mask(rng.choice(points), width, pixels.shape, rng)
            else:
                mask = _draw_distant_object(all_points, width, default_width, pixels.shape, rng)
            altered = composite_object(pixels, mask, appearance)
            result = try_analyse_pixels(engine, route, altered, **options or {})
            yield OcclusionRecord(name, appearance, altered, clean, result)


def summarise_occlusion(records: Iterable[OcclusionRecord]) -> list[Proportion]:
    records = [record._replace(pixels=NO_PIXELS) for record in records]
    covered = [record for record in records if record.landmark]
    return [
        Proportion("Landmark covered, wrong value", [bool(r.wrong) for r in covered]),
        Proportion("Landmark covered, flagged as hidden", [r.reports_occlusion for r in covered]),
        Proportion("Landmark covered, image refused", [r.result is None for r in covered]),
        Proportion("Landmark covered, values still given", [k for r in covered for k in r.kept]),
        Proportion(
            "Object clear of the landmarks, every value given and right",
            [all(r.kept) and not r.wrong for r in records if not r.landmark],
        ),
    ]


def summarise_degradation(
    engine: Engine, route: str, images: Iterable[np.ndarray], pixel_mm: float
) -> list[Proportion]:
    """Apply the same test to one copy of each image under heavy noise, blur or saturation."""
    records = []
    for index, pixels in enumerate(images):
        if clean := try_analyse_pixels(engine, route, pixels):
            image = degrade_image(pixels / np.float32(255), pixel_mm, np.random.default_rng(index))
            result = try_analyse_pixels(engine, route, (255 * image).clip(0, 255).astype(np.uint8))
            records.append(OcclusionRecord(None, "degraded", NO_PIXELS, clean, result))
    return [
        Proportion("Degraded image, wrong value", [bool(r.wrong) for r in records]),
        Proportion("Degraded image, values still given", [k for r in records for k in r.kept]),
        Proportion(
            "Degraded image, intervals that contain the clean value",
            [is_held for record in records for is_held in record.held],
        ),
    ]


def _list_landmarks(result: Result) -> list[tuple[str, np.ndarray]]:
    keypoints = [(k.name, np.array([[k.x, k.y]])) for k in result.keypoints]
    return keypoints + [(c.name, np.array(c.points)) for c in result.contours]


def _draw_distant_object(
    points: np.ndarray,
    width: float,
    default_width: float,
    shape: tuple[int, ...],
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the mask of an object that is on the image and near `points`, but clear of each."""
    spread, last_pixel = default_width, np.array(shape[::-1]) - 1
    while True:
        position = np.clip(rng.choice(points) + rng.normal(0, spread, 2), 0, last_pixel)
        mask = draw_object_mask(position, width, shape, rng)
        covered = np.argwhere(mask > 0.1)[::3, ::-1]
        distances = np.linalg.norm(covered[:, None] - points, axis=-1)
        if distances.min(initial=np.inf) > CLEARANCE * default_width:
            return mask
        spread, width = spread * 1.05, width * 0.99
