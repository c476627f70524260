"""Training samples for the joint network. Its real images are of single joints."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from orthoserve.analyses.long_leg import roi
from orthoserve.analyses.long_leg.roi import (
    JOINT_SHAPE,
    JOINTS,
    KEYPOINTS,
    KEYPOINTS_BY_JOINT,
    Limb,
)
from orthoserve.detection.schema import STRETCH_CLASSES
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve_training.augmented_crop import AugmentedCrop
from orthoserve_training.dataset import Sample, Source
from orthoserve_training.leg.real_joints import FEMUR_MM, JointLabel, list_real_joints
from orthoserve_training.public_images import PublicImage
from orthoserve_training.sampling import UNKNOWN, jitter_crop
from orthoserve_training.simulation.exposure import normalise_contrast, simulate_exposure
from orthoserve_training.simulation.foreign_objects import add_fixation
from orthoserve_training.simulation.long_film import add_harmless_artefacts, add_long_film_marks
from orthoserve_training.simulation.view import View

SIMULATED_WEIGHTS = {"hip": 0.14, "knee": 0.28, "ankle": 0.27}
REAL_WEIGHTS = {"hip": 0.07, "knee": 0.12, "ankle": 0.09}
OTHER_ANATOMY_WEIGHT = 0.03
COARSEST_MM = 2.0
COLLIMATED, STRETCHED, ERASED, MIRRORED, OCCLUDED = 0.11, 0.1, 0.02, 0.05, 0.32
"""The probability of each augmentation."""
MISSED = {"hip": 0.1, "knee": 0.02, "ankle": 0.03}
"""The fraction of each joint's crops that do not contain it."""
WITH_FIXATION = {"hip": 0, "knee": 0.03, "ankle": 0.1}
NO_JOINT = [0.0 if flag in JOINTS else UNKNOWN for flag in roi.JOINT_FLAGS + STRETCH_CLASSES]
LEG_PARTS = ("leg", "hip", "pelvis", "knee", "ankle", "thigh", "foot", "fracatlas", "abdomen")


def build_sources(view_directory: Path, images: list[PublicImage]) -> list[Source]:
    """Return a source for each joint of the views and of `images`, and one of other anatomy."""
    paths = sorted(view_directory.glob("*.json"))
    simulated = [label for path in paths for label in list_simulated_joints(path)]
    real = list_real_joints(images)
    others = [image for image in images if not any(part in image.name for part in LEG_PARTS)]
    groups = (("simulated", simulated, SIMULATED_WEIGHTS), ("real", real, REAL_WEIGHTS))
    return [
        Source(f"{origin} {joint}s", weight, [j for j in labels if j.joint == joint], make_sample)
        for origin, labels, weights in groups
        for joint, weight in weights.items()
    ] + [Source("other anatomy", OTHER_ANATOMY_WEIGHT, others, _sample_other_anatomy)]


def compute_joint_centres(view: View) -> np.ndarray:
    """Return the centres of the view's joints, indexed by side, joint and axis."""
    centres = [
        view.points[joint] if joint in view.points else roi.compute_joint_centre(joint, view.points)
        for joint in JOINTS
    ]
    return np.stack(centres, axis=1)


def list_simulated_joints(path: Path) -> list[JointLabel]:
    """Return the joints that lie inside the view at `path`."""
    view = View.load(path)
    implants = {"hip": view.facts.get("implant"), "knee": view.facts.get("knee_implant")}
    image = GreyImage(view.bone)
    return [
        JointLabel(
            path,
            joint,
            Limb(centres, bool(side)).build_roi(joint),
            {name: view.points[name][side] for name in KEYPOINTS_BY_JOINT[joint]},
            (implants.get(joint) or (0, 0))[side],
            view.facts["immature"][0],
        )
        for side, centres in enumerate(compute_joint_centres(view))
        for joint, margin in zip(JOINTS, image.compute_margin(centres), strict=True)
        if margin > 50 / view.pixel_mm and KEYPOINTS_BY_JOINT[joint][-1] in view.points
    ]


def make_sample(label: JointLabel, rng: np.random.Generator) -> Sample:
    """Return an augmented crop of the joint in `label`."""
    joint = label.joint
    is_mirrored = joint != "hip" and rng.random() < MIRRORED
    is_missed, is_erased = rng.random() < MISSED[joint], rng.random() < ERASED
    crop, stretch_classes = _stretch_randomly(
        label.crop.mirror() if is_mirrored else label.crop, rng
    )
    crop = jitter_crop(crop, rng, float(rng.choice([3, 9])), 0.08, 4)
    positions = [label.keypoints.get(name, (UNKNOWN, UNKNOWN)) for name in KEYPOINTS]
    targets = points = crop.map_from_image(np.array(positions))
    if is_missed:
        # Objects still fall where the joint was, as when a shield is taken for a femoral head.
        crop = crop.shift(_draw_offset_from(joint, rng))
    if is_missed or is_mirrored or is_erased:
        points = np.full_like(points, UNKNOWN)

    pixel_mm = FEMUR_MM * roi.ROI_SIZES[joint] / JOINT_SHAPE[0]
    augmented = _expose_joint(label, crop, points, rng)
    augmented.image = add_harmless_artefacts(augmented.image, pixel_mm, rng, joint == "hip")
    if rng.random() < WITH_FIXATION[joint] and not is_missed:
        # Screws are part of the patient: the network learns to place the joint beside them.
        augmented.image, _ = add_fixation(augmented.image, pixel_mm, rng, np.nanmean(targets, 0))
    if is_erased:
        augmented.erase_anatomy(pixel_mm, rng)
    # A standing hip lies behind the most soft tissue, and is often faint and noisy.
    noise_level = rng.uniform(0, 0.09 if joint == "hip" else 0.04) * (rng.random() < 0.5)
    augmented.image += noise_level * rng.standard_normal(JOINT_SHAPE, np.float32)
    coarsest_mm = COARSEST_MM if rng.random() < 0.6 else pixel_mm
    augmented.occlude_and_degrade(
        pixel_mm, rng, coarsest_mm, targets, 0.7 if is_missed else OCCLUDED
    )
    if rng.random() < COLLIMATED:
        augmented.apply_collimation(rng)
    if is_missed or is_erased:
        return augmented.to_sample(NO_JOINT)
    is_joint = [joint == name for name in JOINTS]
    return augmented.to_sample(
        [*is_joint, label.implant, label.immature, is_mirrored, *stretch_classes]
    )


def _expose_joint(
    label: JointLabel, crop: Crop, points: np.ndarray, rng: np.random.Generator
) -> AugmentedCrop:
    if isinstance(label.source, PublicImage):
        return _crop_real_image(label.source.image, crop, points)
    view = View.load(label.source)
    augmented = AugmentedCrop.from_pixels(
        simulate_exposure(view, crop, rng), GreyImage(view.bone).compute_coverage_mask(crop), points
    )
    augmented.occlusion_mask = add_long_film_marks(
        augmented.image, crop, view.pixel_mm, compute_joint_centres(view), rng
    )
    return augmented


def _crop_real_image(image: GreyImage, crop: Crop, points: np.ndarray) -> AugmentedCrop:
    pixels = normalise_contrast(image.sample_crop(crop))
    return AugmentedCrop.from_pixels(pixels, image.compute_coverage_mask(crop), points)


def _stretch_randomly(crop: Crop, rng: np.random.Generator) -> tuple[Crop, tuple[bool, bool]]:
    """Return `crop`, sometimes with another aspect ratio, and its labels for STRETCH_CLASSES."""
    if rng.random() > STRETCHED:
        return replace(crop, right=crop.right * np.exp(rng.normal(0, 0.03))), (False, False)
    is_tall = bool(rng.random() < 0.5)
    factor = np.exp(rng.uniform(0.18, 0.36) * (1 if is_tall else -1))
    return replace(crop, right=crop.right * factor), (is_tall, not is_tall)


def _draw_offset_from(joint: str, rng: np.random.Generator) -> np.ndarray:
    """Return a shift in crop pixels: along a shaft or, from a hip, to the middle of the pelvis."""
    if joint == "hip" and rng.random() < 0.6:
        return np.array([-rng.uniform(105, 150), rng.normal(10, 25)])
    direction = {"hip": 1, "knee": int(rng.choice([-1, 1])), "ankle": -1}[joint]
    return np.array([0, direction * rng.uniform(130, 260)])


def _sample_other_anatomy(other: PublicImage, rng: np.random.Generator) -> Sample:
    crop = jitter_crop(other.image.get_full_crop(JOINT_SHAPE).scale(0.3), rng, 70, 0.35, 15)
    no_points = np.full((len(KEYPOINTS), 2), UNKNOWN)
    augmented = _crop_real_image(other.image, crop, no_points)
    augmented.occlude_and_degrade(0.7, rng, COARSEST_MM, no_points)
    # These images carry markers and leads of their own, which nothing labels.
    augmented.occlusion_mask[augmented.occlusion_mask == 0] = UNKNOWN
    return augmented.to_sample(NO_JOINT)
