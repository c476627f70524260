"""Side markers and calibration balls: the detector's candidates, classified on enlarged crops."""

import numpy as np

from orthoserve.detection.ball import measure_ball
from orthoserve.detection.blobs import Blob, find_blobs
from orthoserve.detection.orientation import OrientedImage
from orthoserve.detection.schema import LETTERS, MARKER_CLASSES, MARKER_CROP_RADII, MARKER_SHAPE
from orthoserve.detection.types import Ball, Joint, Marker
from orthoserve.imaging.crop import Crop
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Prediction

MAX_CANDIDATES = 4
"""Of each mask. It bounds the time that an image full of text takes."""


def find_markers(oriented: OrientedImage, pack: LoadedPack) -> tuple[Marker, ...]:
    """Return the side letters on the image. A pack without a `marker` network gives none."""
    return tuple(
        Marker(letter, blob.centre)
        for letter, blob in classify_candidates(oriented, pack, "marker")
        if letter in LETTERS
        # The network's false positives are R and L, which it saw most often.
        and blob.probability > pack.thresholds["marker" if letter in "RL" else "rare_marker"]
    )


def find_ball(oriented: OrientedImage, pack: LoadedPack, joints: tuple[Joint, ...]) -> Ball | None:
    """Return the calibration ball, or None if there is none or there are two of unequal size."""
    balls = [
        ball
        for name, blob in classify_candidates(oriented, pack, "ball")
        if name == "ball" and blob.probability > pack.thresholds["ball"]
        if (ball := measure_ball(oriented, blob, joints))
    ]
    is_consistent = all(abs(ball.diameter / balls[0].diameter - 1) < 0.1 for ball in balls)
    return balls[0] if balls and is_consistent else None


def classify_candidates(
    oriented: OrientedImage, pack: LoadedPack, mask_name: str
) -> list[tuple[str, Blob]]:
    """Return the likeliest of `MARKER_CLASSES` for each disc of the mask, and the refined disc.

    An uncertain candidate is classified again on a crop that is centred on it and fits its size.
    """
    blobs = find_blobs(oriented.prediction, mask_name, pack.thresholds["candidate"])[
        :MAX_CANDIDATES
    ]
    if not blobs or "marker" not in pack.networks:
        return []

    def classify_blobs(blobs: list[Blob]) -> list[tuple[str, Blob]]:
        crops = [build_marker_crop(blob.centre, blob.radius, oriented.upright) for blob in blobs]
        predictions = pack.networks["marker"].predict(oriented.image, crops)
        return [_decode_prediction(prediction) for prediction in predictions]

    margin = pack.thresholds["uncertain"]
    return [
        classify_blobs([blob])[0] if margin < blob.probability < 1 - margin else (name, blob)
        for name, blob in classify_blobs(blobs)
    ]


def build_marker_crop(centre: np.ndarray, radius: float, upright: Crop) -> Crop:
    """Return the `marker` network's crop for a disc, with the axes of `upright`."""
    scale = MARKER_CROP_RADII * radius / MARKER_SHAPE[0] / upright.pixel_size
    return Crop(centre, upright.right * scale, upright.down * scale, MARKER_SHAPE)


def _decode_prediction(prediction: Prediction) -> tuple[str, Blob]:
    name = max(MARKER_CLASSES, key=prediction.flags.__getitem__)
    centre, edge = prediction.points
    radius = max(float(np.linalg.norm(edge - centre)), prediction.crop.pixel_size)
    return name, Blob(centre, radius, prediction.flags[name])
