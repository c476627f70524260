"""Rewrites the real images' labels with a pack's consensus, starting from the current labels."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from orthoserve.analyses.pelvis_xray import roi
from orthoserve.detection.pelvis import build_pelvis_crop, get_keypoint_pairs
from orthoserve.pipeline import Engine
from orthoserve.runtime.network import Network
from orthoserve_training.pelvis.real_hips import RealHip, read_real_hips, write_real_hips
from orthoserve_training.pelvis.tracing import trace_medial_sourcil, trace_shaft
from orthoserve_training.public_images import POINTS_FILE, PublicImage, read_public_images
from orthoserve_training.sampling import predict_consensus

OUTSIDE_IMAGE = -9999
MAX_SPREAD = 0.006
"""The passes' median distance from their median, as a fraction of the rim distance."""


def write_labels(engine: Engine, data: Path) -> None:
    networks = engine.packs["pelvis-tilt"].networks | engine.packs["pelvis-xray"].networks
    rng = np.random.default_rng(0)
    hips = [*read_real_hips(data, "train"), *read_real_hips(data, "validation")]
    write_real_hips(
        [label_femur(label_hip(hip, networks["hip"], rng), networks["femur"], rng) for hip in hips]
    )
    lines = []
    for source in read_public_images(data, "train"):
        if source.points:
            pairs = _label_pelvis(source, networks["pose"], rng)
            listed = json.dumps({name: pair.round(1).tolist() for name, pair in pairs.items()})
            lines.append(f"{json.dumps(source.name)}: {listed.replace('NaN', 'null')}")
    POINTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def label_hip(hip: RealHip, network: Network, rng: np.random.Generator) -> RealHip:
    """Return a native hip with new keypoints, the medial sourcil traced onto its dense line."""
    if hip.state != "native":
        return hip
    image = hip.source.image
    prediction, _ = predict_consensus(
        network, image, roi.get_hip_roi(hip.frame, hip.keypoints), rng
    )
    keypoints = {name: prediction.named_points[name] for name in (*roi.SOCKET, *roi.HEAD_AND_NECK)}
    keypoints["sourcil_medial"] = trace_medial_sourcil(image, hip.frame, keypoints)
    return replace(hip, keypoints=hip.keypoints | keypoints)


def label_femur(hip: RealHip, network: Network, rng: np.random.Generator) -> RealHip:
    """Return `hip` with its shaft traced, and its lesser trochanter if the passes agree on it."""
    image, head = hip.source.image, hip.keypoints[roi.HEAD_CENTRE]
    prediction, spreads = predict_consensus(network, image, roi.get_femur_roi(hip.frame, head), rng)
    keypoints = {n: point for n, point in hip.keypoints.items() if n not in roi.FEMUR_KEYPOINTS}
    if hip.state != "misshapen":
        trochanter = prediction.get_landmark("lesser_trochanter")
        spread = spreads[prediction.names.index("lesser_trochanter")]
        if trochanter.visible > 0.9 and spread < MAX_SPREAD * hip.frame.rim_distance:
            keypoints["lesser_trochanter"] = trochanter.point
        shaft = np.array([prediction.named_points[name] for name in roi.SHAFT])
        if (traced := trace_shaft(image, hip.frame, head, shaft)) is not None:
            keypoints |= zip(roi.SHAFT, traced, strict=True)
    return replace(hip, keypoints=keypoints)


def _label_pelvis(
    source: PublicImage, network: Network, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Return the pelvis's labels with new extremes: NaN where the passes disagree."""
    crop = build_pelvis_crop(source.points)
    prediction, spreads = predict_consensus(network, source.image, crop, rng, both_ways=True)
    rim_distance = roi.get_pelvis_frame(source.points, 0).rim_distance
    prediction.points[(spreads > 2 * MAX_SPREAD * rim_distance) | (prediction.visible < 0.8)] = (
        np.nan
    )
    prediction.points[prediction.visible < 0.25] = OUTSIDE_IMAGE
    pairs = get_keypoint_pairs(prediction)
    return source.points | {name: pairs[name] for name in (*roi.PELVIS_EXTREMES, *roi.SHAFT)}
