"""The forward pass on the whole image, repeated if the image is rotated or inverted."""

from typing import NamedTuple

import numpy as np

from orthoserve.detection.schema import (
    ANATOMY_CLASSES,
    INPUT_SHAPE,
    ROTATION_CLASSES,
    build_input_crop,
    is_narrow,
)
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Prediction


class OrientedImage(NamedTuple):
    image: GreyImage
    """With its detected polarity."""
    upright: Crop
    prediction: Prediction
    """Of the whole image, with bone bright."""


def orient_image(image: GreyImage, pack: LoadedPack) -> OrientedImage:
    """Return the orientation and polarity of `image`. An upright one costs one pass."""
    network, crop = pack.networks["survey"], build_input_crop(image)
    [prediction] = network.predict(image, [crop])
    probabilities, quarter_turns = prediction.flags, 0
    if max(probabilities[name] for name in ANATOMY_CLASSES) > pack.thresholds["uncertain"]:
        quarter_turns = int(np.argmax([probabilities[name] for name in ROTATION_CLASSES]))
        is_inverted = probabilities["inverted"] > 0.5
        # A narrow image is input in portrait, whatever its anatomy.
        should_rotate = quarter_turns == 2 if is_narrow(image.size) else quarter_turns != 0
        if is_inverted or should_rotate:
            image = image.with_polarity(image.inverted != is_inverted)
            corrected_crop = crop.rotate(-90 * quarter_turns * should_rotate)
            [prediction] = network.predict(image, [corrected_crop])
    upright = build_upright_crop(image, crop.rotate(-90 * quarter_turns).right)
    return OrientedImage(image, upright, prediction)


def build_upright_crop(image: GreyImage, rightward: np.ndarray) -> Crop:
    """Return the whole image, rotated by the multiple of 90 degrees nearest to `rightward`."""
    quarter_turns = round(np.degrees(np.arctan2(rightward[1], rightward[0])) / 90)
    return image.get_full_crop(INPUT_SHAPE).rotate(90 * quarter_turns)
