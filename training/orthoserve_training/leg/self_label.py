"""Knees and ankles of real short images, labelled where augmented passes agree."""

import json
from pathlib import Path

import numpy as np

from orthoserve.analyses.long_leg import roi
from orthoserve.analyses.long_leg.roi import KEYPOINTS, KEYPOINTS_BY_JOINT
from orthoserve.detection.schema import INPUT_SHAPE, compute_input_pixel_sizes
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.pipeline import Engine
from orthoserve.result import SIDES
from orthoserve.runtime.network import Network
from orthoserve_training.leg.real_joints import DOWN, FEMUR_MM, JOINTS_FILE
from orthoserve_training.public_images import read_public_images
from orthoserve_training.sampling import predict_consensus
from orthoserve_training.simulation.leg_labels import fit_lower_edge

CASSETTE_MM = 430
LONG_IMAGE_MM = np.array([400, 1100])
WIDTHS = {"knee": ("tibial_plateau", 0.17), "ankle": ("plafond", 0.07)}
"""The joint line that gives the scale, and its typical length in femur lengths."""
MAX_SPREAD = 0.004
MIN_PROBABILITY = 0.9


def write_labels(engine: Engine, data: Path) -> None:
    """Write JOINTS_FILE for the training images under `data`, with the packs of `engine`."""
    networks = engine.packs["survey"].networks | engine.packs["long-leg"].networks
    rng, lines = np.random.default_rng(0), []
    for image in read_public_images(data, "train"):
        if "leg_frontal" in image.name and (labels := _label_image(image.image, networks, rng)):
            lines.append(f"{json.dumps(image.name)}: {json.dumps(labels)}")
    JOINTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _label_image(
    image: GreyImage, networks: dict[str, Network], rng: np.random.Generator
) -> list[dict[str, object]]:
    pixel_mm = CASSETTE_MM / image.size.max()
    right, down = np.diag(compute_input_pixel_sizes(LONG_IMAGE_MM / pixel_mm))
    detected = networks["survey"].predict_mirrored(
        image, Crop(image.centre, right, down, INPUT_SHAPE)
    )
    labels = []
    for joint in WIDTHS:
        pair = [detected.names.index(f"{joint}.{side}") for side in SIDES]
        centre = detected.points[pair][
            np.argmax(detected.visible[pair] * detected.peak_fractions[pair])
        ]
        if detected.visible[pair].sum() > 0.3:
            labels.append(
                _label_joint(image, networks["joint"], joint, centre, FEMUR_MM / pixel_mm, rng)
            )
    return [label for label in labels if label]


def _label_joint(
    image: GreyImage,
    network: Network,
    joint: str,
    centre: np.ndarray,
    femur_length: float,
    rng: np.random.Generator,
) -> dict[str, object]:
    """Return the label of the `joint` near `centre`, or {} if the network is not confident."""
    line, fraction = WIDTHS[joint]
    predictions = network.predict(
        image, [roi.build_joint_roi(joint, centre, DOWN, femur_length, s) for s in (False, True)]
    )
    mirrored = [prediction.flags["mirrored"] for prediction in predictions]
    side = bool(np.argmin(mirrored))
    if predictions[side].flags[joint] < 0.5 or max(mirrored) - min(mirrored) < 0.6:
        return {}
    points = predictions[side].named_points
    width = np.linalg.norm(points[f"{line}_lateral"] - points[f"{line}_medial"])
    femur_length = float(np.sqrt(femur_length * width / fraction))
    crop = roi.build_joint_roi(
        joint, roi.compute_joint_centre(joint, points), DOWN, femur_length, side
    )
    prediction, spread = predict_consensus(network, image, crop, rng)
    indices = [KEYPOINTS.index(name) for name in KEYPOINTS_BY_JOINT[joint]]
    if (
        prediction.flags[joint] < MIN_PROBABILITY
        or prediction.flags["implant"] > 1 - MIN_PROBABILITY
        or spread[indices].max() > MAX_SPREAD * femur_length
    ):
        return {}
    keypoints = prediction.points[indices]
    if joint == "ankle":
        keypoints = fit_lower_edge(image.pixels, keypoints, FEMUR_MM / femur_length, search_mm=4)
    return {
        "joint": joint,
        "lateral_on_right": side,
        "femur_length": round(femur_length),
        "immaturity": round(prediction.flags["immature"], 2),
        "points": dict(zip(KEYPOINTS_BY_JOINT[joint], keypoints.round(1).tolist(), strict=True)),
    }
