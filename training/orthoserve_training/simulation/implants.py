"""Hip implants, projected onto an image in which the hip is a left one."""

from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np

from orthoserve.analyses.pelvis_xray.roi import CUP_RIM
from orthoserve_training.anatomy.mesh import normalise_vectors
from orthoserve_training.simulation import cups, stems
from orthoserve_training.simulation.metal import MetalCanvas

ImplantType = Literal["total", "hemiarthroplasty", "resurfacing", "fixation"]
REPLACEMENTS: dict[ImplantType, float] = {
    "total": 0.68,
    "hemiarthroplasty": 0.24,
    "resurfacing": 0.08,
}
HEAD_RADIUS_MM = 24
"""Implants are sized as if the native head had this radius."""
BONE_COEFFICIENT = 0.04
"""A typical attenuation coefficient of dense bone, per millimetre."""


@dataclass(frozen=True)
class Implant:
    transmittance: np.ndarray
    keypoints: dict[str, np.ndarray] = field(default_factory=dict)
    """In pixels: the prosthetic head's centre, and the cup's rim where it is radiopaque."""

    def convert_to_bone(self, rng: np.random.Generator) -> np.ndarray:
        """Return the millimetres of dense bone that attenuate as much, given random scatter."""
        scatter = np.float32(10 ** rng.uniform(-2.5, -0.5))
        return np.log((1 + scatter) / (self.transmittance + scatter)) / np.float32(BONE_COEFFICIENT)

    def blend_onto(self, image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return a processed `image` (about 0 to 1) with the metal on it.

        Scatter sets how soon metal saturates; processing sets its brightness, halo and clipping.
        """
        scatter = np.float32(10 ** rng.uniform(-1.5, 0.7))
        opacity = np.log((1 + scatter) / (self.transmittance + scatter)) / np.log(1 + 1 / scatter)
        level = np.float32(np.exp(rng.uniform(0, 0.9)))
        added = (level - image) * opacity
        if rng.random() < 0.5:
            width = 2 * int(rng.uniform(1, 12)) + 1
            added += np.float32(rng.uniform(0, 0.5)) * (added - cv2.blur(added, (width, width)))
        return np.clip((image + added) / level, 0, min(rng.uniform(0.85, 1.6), 1.1))


def choose_by_weight[T](weights: dict[T, float], rng: np.random.Generator) -> T:
    frequencies = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(weights), p=frequencies / frequencies.sum())]


def project_implant(
    implant_type: ImplantType,
    femur: dict[str, np.ndarray],
    shape: tuple[int, ...],
    rng: np.random.Generator,
    split: str = "train",
) -> Implant:
    """Return a random implant of one of `split`'s designs, on an image of `shape`.

    `femur` holds the native femur's keypoints in pixels: the head's centre and superior point, the
    neck's centre and both points of the shaft.
    """
    centre = femur["femoral_head_centre"]
    pixel_mm = HEAD_RADIUS_MM / float(np.linalg.norm(femur["femoral_head_superior"] - centre))
    names = ("femoral_neck_centre", "shaft_proximal", "shaft_distal")
    neck, *shaft = ((femur[name] - centre) * pixel_mm for name in names)

    # Only the window that can hold metal is supersampled.
    low = np.clip(centre + np.array([-80, -85]) / pixel_mm, 0, np.array(shape[::-1]) - 1).astype(
        int
    )
    high = np.clip(centre + np.array([200, 290]) / pixel_mm, low + 1, shape[::-1]).astype(int)
    canvas = MetalCanvas(tuple((high - low)[::-1].tolist()), centre - low, pixel_mm)
    keypoints = {}
    if implant_type == "fixation":
        stems.add_fixation(canvas, neck, np.array(shaft), rng)
    elif implant_type == "resurfacing":
        keypoints = _add_resurfacing(canvas, neck, rng)
    else:
        keypoints = _add_arthroplasty(canvas, implant_type == "total", np.array(shaft), rng, split)
    transmittance = np.ones(shape, np.float32)
    transmittance[low[1] : high[1], low[0] : high[0]] = canvas.compute_transmittance()
    return Implant(transmittance, {n: centre + p[:2] / pixel_mm for n, p in keypoints.items()})


def _add_arthroplasty(
    canvas: MetalCanvas, has_cup: bool, shaft: np.ndarray, rng: np.random.Generator, split: str
) -> dict[str, np.ndarray]:
    rim = None
    if has_cup:
        cup = cups.sample_cup(HEAD_RADIUS_MM, rng)
        design = choose_by_weight(cups.CUP_DESIGNS[split], rng)
        rim, cavity_radius = cups.add_cup(canvas, cup, design, rng)
        head, radius, coefficient = cups.sample_head(cup, cavity_radius, rng)
    else:
        head, radius = np.zeros(3), HEAD_RADIUS_MM + rng.uniform(-0.5, 2.5)
        coefficient = rng.uniform(*cups.COBALT_CHROME)
        if rng.random() < 0.6:
            cups.add_bipolar_shell(canvas, radius, rng)
            radius = rng.uniform(11, 15)
    design = choose_by_weight(stems.STEM_DESIGNS[split], rng)
    neck = stems.add_stem(canvas, head[:2], shaft, design, rng)
    opening = normalise_vectors(np.append(neck, rng.normal(0.2, 0.2)))
    canvas.add_shell(head, radius, coefficient, opening, radius * rng.uniform(0.55, 0.9))
    return {"femoral_head_centre": head} | (
        {} if rim is None else dict(zip(CUP_RIM, rim, strict=True))
    )


def _add_resurfacing(
    canvas: MetalCanvas, neck: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Draw a thin cobalt-chrome cup, and a cap with a short peg on the native head."""
    radius, wall = HEAD_RADIUS_MM + rng.uniform(-0.5, 2), rng.uniform(3, 4.5)
    cup = cups.Cup(np.zeros(3), radius + wall, cups.sample_cup(radius, rng).axes)
    coefficient, rim = rng.uniform(*cups.COBALT_CHROME), -rng.uniform(0, 4)
    canvas.add_shell(cup.centre, cup.radius, coefficient, cup.opening, rim, wall)
    axis = normalise_vectors(
        np.append(normalise_vectors(neck), 0) + rng.normal([-0.1, 0.1, 0.2], 0.1)
    )
    canvas.add_shell(cup.centre, radius, coefficient, axis, radius * rng.uniform(0.35, 0.55), 4)
    canvas.add_rod(np.outer([-20, rng.uniform(35, 60)], axis), [4.5, 2.2], coefficient)
    keypoints = cup.get_rim_keypoints(float(np.sqrt(cup.radius**2 - rim**2)), rim)
    return {"femoral_head_centre": cup.centre} | dict(zip(CUP_RIM, keypoints, strict=True))
