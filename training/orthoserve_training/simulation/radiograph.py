"""A view as a DICOM radiograph, with its true keypoints."""

import numpy as np
from pydicom import Dataset, uid

from orthoserve.analyses.child_pelvis.scheme import NOT_OSSIFIED
from orthoserve.analyses.pelvis_xray.roi import SHAFT
from orthoserve.analyses.perthes import scheme
from orthoserve.analyses.registry import ANALYSES
from orthoserve.imaging.crop import Crop
from orthoserve.result import SIDES, Contour, Flag, Keypoint, Marks
from orthoserve_training.simulation.exposure import (
    add_clutter,
    augment_intensities,
    simulate_exposure,
)
from orthoserve_training.simulation.view import View

MAX_PIXEL_MM = 1.0
SHAFT_SHOWN_MM = (15, 85)
"""How far an adult's pelvis is exposed below its lesser trochanters and tuberosities."""
ALIASES = {"acetabulum_lateral": "sourcil_lateral"} | {
    name: scheme.POINTS[index] for name, index in scheme.ANCHORS.items()
}
CHILD_ALIASES = {
    "acetabulum_lateral": "sourcil_lateral",
    "metaphysis_medial": ALIASES["physis_medial"],
    "metaphysis_lateral": ALIASES["physis_lateral"],
    "femoral_head_centre": "epiphysis_centre",
}


def get_child_keypoints(view: View) -> dict[str, np.ndarray]:
    """Return the keypoints of `view` as `child-pelvis` names them, with the bony head."""
    return view.points | {new: view.points[old] for new, old in CHILD_ALIASES.items()}


def _list_implant_flags(view: View) -> list[Flag]:
    flags = []
    facts = (view.facts[name] for name in ("implant", "replaced", "cup"))
    for side, has_metal, is_replaced, has_cup in zip(SIDES, *facts, strict=True):
        if has_metal:
            flags.append(Flag(name="implant" if is_replaced else "fixation", side=side))
        if is_replaced and not has_cup:
            flags.append(Flag(name="hemiarthroplasty", side=side))
    return flags


def simulate_radiograph(
    view: View, route: str, rng: np.random.Generator, clean: bool = False
) -> tuple[Dataset, Marks]:
    """Return the radiograph of `view` for `route`, and its true marks.

    Unless `clean`, the tone curve, sharpness and clutter are random.
    """
    aliased = view.points | {
        new: view.points[old] for new, old in ALIASES.items() if old in view.points
    }
    aliased |= get_child_keypoints(view) if route == "child-pelvis" else {}
    points = {name: pair for name, pair in aliased.items() if name in ANALYSES[route].keypoints}
    enclosed = points if route == "long-leg" else aliased
    if route == "pelvis-xray":
        enclosed = {name: pair for name, pair in points.items() if name not in SHAFT}
    positions = np.vstack(list(enclosed.values()))
    positions = positions[np.isfinite(positions).all(axis=1)]
    is_long = np.ptp(positions[:, 1]) * view.pixel_mm > 500
    margins = (rng.uniform([35, 12], [60, 35], (2, 2)) + [0, 55 * is_long]) / view.pixel_mm
    if route == "pelvis-xray":
        margins[1, 1] = rng.uniform(*SHAFT_SHOWN_MM) / view.pixel_mm
    low = np.maximum(positions.min(axis=0) - margins[0], 0)
    high = np.minimum(positions.max(axis=0) + margins[1], view.bone.shape[::-1])
    columns, rows = (high - low).astype(int)
    crop = Crop.create_upright((low + high) / 2, 1, (rows, columns))
    image = simulate_exposure(view, crop, rng)
    if not clean:
        add_clutter(image, view.pixel_mm, rng, 1)
        image = augment_intensities(image, view.pixel_mm, rng, MAX_PIXEL_MM)
    keypoints = [
        Keypoint(name=name, side=side, x=x, y=y)
        for name, pair in points.items()
        for side, (x, y) in zip(SIDES, crop.map_from_image(pair), strict=True)
        if np.isfinite(x)
    ]
    spacing = round(view.pixel_mm * view.facts.get("size", [1])[0], 4)
    dataset = build_dicom((image * 3700).astype(np.uint16), spacing, str(rng.integers(1 << 62)))
    marks = Marks(keypoints=keypoints, spacing_mm=(spacing, spacing))
    for years in view.facts.get("years", ()):
        marks.age_days = int(365.25 * years)
        is_newborn = marks.age_days < 100
        dataset.PatientAge = f"{marks.age_days:03}D" if is_newborn else f"{int(12 * years):03}M"
    if route == "pelvis-xray":
        marks.flags += _list_implant_flags(view)
    if route == "child-pelvis":
        for side, point in zip(SIDES, aliased["epiphysis_medial"], strict=True):
            if np.isnan(point).any():
                marks.flags.append(Flag(name=NOT_OSSIFIED, side=side))
    if route == "perthes":
        contours = crop.map_from_image(
            np.stack([view.points[name] for name in scheme.POINTS], axis=1)
        )
        for side, contour, stage in zip(SIDES, contours, view.facts["perthes"], strict=True):
            if np.isnan(contour).any():
                continue
            marks.contours.append(
                Contour(name="proximal_femur", side=side, points=contour.round(2).tolist())
            )
            marks.flags.append(Flag(name="suspected" if stage else "not_suspected", side=side))
    return dataset, marks


def build_dicom(pixels: np.ndarray, pixel_mm: float, seed: str) -> Dataset:
    image = Dataset()
    image.SOPClassUID = uid.ComputedRadiographyImageStorage
    for keyword in ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID"):
        setattr(image, keyword, uid.generate_uid(entropy_srcs=[seed, keyword]))
    image.Modality = "CR"
    image.ImageType = ["DERIVED", "SECONDARY"]
    image.PatientName, image.PatientID = "Simulated^Film", "SIMULATED"
    image.ImageComments = "Simulated radiograph. CC BY-NC-SA 4.0."
    image.PatientOrientation = ["L", "F"]
    image.ViewPosition = "AP"
    image.PixelSpacing = [pixel_mm, pixel_mm]
    image.PixelSpacingCalibrationType = "GEOMETRY"
    image.PixelSpacingCalibrationDescription = "In the plane of the hips"
    image.set_pixel_data(
        pixels, "MONOCHROME2", min(8 * pixels.itemsize, 12), generate_instance_uid=False
    )
    return image
