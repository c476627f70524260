"""One hip as the samples see it, from a simulated view or a real image, with a drawn implant."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from orthoserve.analyses.pelvis_xray import roi
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve_training.pelvis.real_hips import RealHip
from orthoserve_training.simulation.exposure import normalise_contrast, simulate_exposure
from orthoserve_training.simulation.implants import (
    REPLACEMENTS,
    ImplantType,
    choose_by_weight,
    project_implant,
)
from orthoserve_training.simulation.posed_femur import build_resection_mask
from orthoserve_training.simulation.view import View

HipState = Literal["native", "misshapen"] | ImplantType
STEMMED = {name: weight for name, weight in REPLACEMENTS.items() if name != "resurfacing"}
TYPICAL_SHAFT_MM = np.array([[40.0, 88], [38, 130]])
"""From the head's centre, for drawing a stem into a real femur whose shaft is not labelled."""


@dataclass(frozen=True)
class Hip:
    source: View | GreyImage
    frame: roi.HipFrame
    keypoints: dict[str, np.ndarray]
    """Those that are labelled, on the source."""
    state: HipState
    needs_metal: bool = False
    """The implant of `state` is not on the source, and is drawn anew for each sample."""

    @classmethod
    def from_view(cls, path: Path, index: int, has_metal: bool) -> Hip:
        """`has_metal` is false for a view whose replaced hips are only resected."""
        view = View.load(path)
        facts = {
            name: view.facts[name][index] for name in ("implant", "replaced", "cup", "misshapen")
        }
        state: HipState = "misshapen" if facts["misshapen"] else "native"
        if facts["implant"]:
            state = (
                "total" if facts["cup"] else "hemiarthroplasty" if facts["replaced"] else "fixation"
            )
        keypoints = {
            n: pair[index] for n, pair in view.points.items() if np.isfinite(pair[index, 0])
        }
        frame = roi.get_pelvis_frame(view.points, index)
        return cls(view, frame, keypoints, state, bool(facts["implant"]) and not has_metal)

    @classmethod
    def from_real(cls, hip: RealHip) -> Hip:
        return cls(hip.source.image, hip.frame, hip.keypoints, hip.state)

    @property
    def is_replaced(self) -> bool:
        return self.state in REPLACEMENTS

    def add_implant(self, implant_type: ImplantType) -> Hip:
        return replace(self, state=implant_type, needs_metal=True)

    def add_stemmed_implant(self, rng: np.random.Generator) -> Hip:
        return self.add_implant(choose_by_weight(STEMMED, rng))

    def get_pixel_mm(self, crop: Crop) -> float:
        return crop.pixel_size * roi.RIM_DISTANCE_MM / self.frame.rim_distance

    def get_coverage_mask(self, crop: Crop) -> np.ndarray:
        source = self.source
        image = GreyImage(source.bone) if isinstance(source, View) else source
        return image.compute_coverage_mask(crop)

    def render_crop(
        self, crop: Crop, rng: np.random.Generator
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return the pixels of `crop`, about 0 to 1, and the keypoints on them."""
        positions = crop.map_from_image(np.array(list(self.keypoints.values())))
        keypoints, source = dict(zip(self.keypoints, positions, strict=True)), self.source
        implant = None
        if self.needs_metal:
            shaft = keypoints[roi.HEAD_CENTRE] + TYPICAL_SHAFT_MM / self.get_pixel_mm(crop)
            femur = dict(zip(roi.SHAFT, shaft, strict=True)) | keypoints
            assert self.state != "native" and self.state != "misshapen"
            implant = project_implant(self.state, femur, crop.shape, rng)
        labels = keypoints | (implant.keypoints if implant else {})
        if isinstance(source, View) and implant and rng.random() < 0.4:
            return simulate_exposure(source, crop, rng, implant.convert_to_bone(rng)), labels
        if isinstance(source, View):
            pixels = simulate_exposure(source, crop, rng)
        else:
            pixels = normalise_contrast(source.sample_crop(crop))
            if implant and self.state in STEMMED:
                pixels = _erase_neck(pixels, keypoints, rng)
        return implant.blend_onto(pixels, rng) if implant else pixels, labels


def _erase_neck(
    pixels: np.ndarray, keypoints: dict[str, np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """Return a real image with its head and neck dimmed to the level of their surroundings."""
    centre = keypoints[roi.HEAD_CENTRE]
    radius = float(np.linalg.norm(keypoints["femoral_head_superior"] - centre))
    offsets = (np.indices(pixels.shape[::-1], np.float32).T - centre.astype(np.float32)) / radius
    neck = keypoints["femoral_neck_centre"] - centre
    mask = build_resection_mask(offsets, neck, np.array([0.7, 2.4]), rng) * (offsets @ neck > 0)
    width = 2 * int(radius / 6) + 1
    mask = cv2.blur((mask * (abs(offsets).max(axis=-1) < 1.6)).astype(np.float32), (width, width))
    background = cv2.blur(
        cv2.erode(pixels, np.ones((2 * width, 2 * width))), (2 * width, 2 * width)
    )
    return pixels + mask * (background - pixels)
