"""The artefacts of long images, drawn on real ones: slipped seams and round shields."""

from collections import defaultdict

import cv2
import numpy as np

from orthoserve.pipeline import Engine
from orthoserve.result import Result
from orthoserve_training.evaluation import Proportion, find_measurement, try_analyse_pixels
from orthoserve_training.occluders import composite_object
from orthoserve_training.occlusion_evaluation import NO_PIXELS, OcclusionRecord

ROUTE = "long-leg"
SLIP_MM, BLEND_MM = (10, 25), 12
SHIELD_RADIUS_MM, SHIELD_OFFSET_MM = (22, 40), (0, 70)


def has_stitching_warning(result: Result | None) -> bool:
    return result is not None and any(w.code == "stitching_error" for w in result.warnings)


def add_seam(pixels: np.ndarray, row: float, slip: float, blend: float = 0) -> np.ndarray:
    """Return `pixels` darker and `slip` columns to the right below `row`, over `blend` rows."""
    below = 0.9 * cv2.warpAffine(pixels, np.array([[1, 0, slip], [0, 1, 0.0]]), pixels.shape[::-1])
    fraction = np.clip((np.arange(len(pixels))[:, None] - row) / max(blend, 1) + 0.5, 0, 1)
    return (pixels * (1 - fraction) + below * fraction).astype(pixels.dtype)


def add_round_shield(pixels: np.ndarray, centre: np.ndarray, radius: float) -> np.ndarray:
    """Return `pixels` with a disc that is barely brighter than the bone."""
    disc = np.zeros(pixels.shape, np.float32)
    cv2.circle(disc, centre.round().astype(int).tolist(), round(radius), 1, -1)
    return composite_object(pixels, cv2.GaussianBlur(disc, (0, 0), 1), "faint")


def summarise_faults(
    engine: Engine, right_legs: list[np.ndarray], pixel_mm: float
) -> list[Proportion]:
    """Return how often seams are reported, and a shield gives a wrong value, on `right_legs`."""
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for index, pixels in enumerate(right_legs):
        clean, rng = try_analyse_pixels(engine, ROUTE, pixels), np.random.default_rng(index)
        hka = find_measurement(clean, "hka", "right")
        if clean is None or hka is None or hka.value is None:
            continue
        positions = {k.name: np.array([k.x, k.y]) for k in clean.keypoints}
        head, ankle = positions["femoral_head_centre"], positions["plafond_medial"]
        seams = {
            "Aligned seam, reported": (0, 0),
            "Seam slipped 10 to 25 mm, reported": (rng.uniform(*SLIP_MM), 0),
            "Seam slipped and blended over 12 mm, reported": (rng.uniform(*SLIP_MM), BLEND_MM),
        }
        for title, (slip, blend) in seams.items():
            row = head[1] + rng.uniform(0.1, 0.9) * (ankle[1] - head[1])
            altered = add_seam(pixels, row, rng.choice([-1, 1]) * slip / pixel_mm, blend / pixel_mm)
            outcomes[title].append(
                has_stitching_warning(try_analyse_pixels(engine, ROUTE, altered))
            )
        offset = np.array([rng.uniform(*SHIELD_OFFSET_MM), rng.normal(0, 15)]) / pixel_mm
        altered = add_round_shield(pixels, head + offset, rng.uniform(*SHIELD_RADIUS_MM) / pixel_mm)
        result = try_analyse_pixels(engine, ROUTE, altered)
        record = OcclusionRecord("hip", "faint", NO_PIXELS, clean, result)
        outcomes["Faint round shield near the head, wrong value"].append(bool(record.wrong))
    return [Proportion(title, outcome) for title, outcome in outcomes.items()]
