"""The one policy by which every route turns ROIs into keypoints with predicted errors."""

from collections.abc import Callable, Sequence

import numpy as np

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.network import Network
from orthoserve.runtime.pack import Refinement
from orthoserve.runtime.prediction import Prediction

DEGRADED = "spoilt"
"""The network output for heavy noise, blur or saturation."""
UNDECIDED_PROBABILITIES = (0.25, 0.75)
Recentre = Callable[[int, Prediction], Crop]


def refine_keypoints(
    network: Network,
    image: GreyImage,
    crops: Sequence[Crop],
    recentre: Recentre | None = None,
    names: Sequence[str] | None = None,
    augment_first: bool = False,
) -> list[Prediction]:
    """Return one prediction for each of `crops`, by `network.spec.refinement`.

    The first forward pass stands where its ROI fits and it is confident of the keypoints in
    `names` (default: all). Elsewhere later passes average the augmentations of the ROI that
    `recentre(index, prediction)` returns, until it fits. The spread between the augmentations,
    image quality and occlusion all go into the predicted errors. With `augment_first` the
    first pass is already averaged, and stands wherever its ROI fits.
    """
    config, rois = network.spec.refinement, list(crops)
    predictions = (network.predict_augmented if augment_first else network.predict)(image, rois)
    checks_confidence = not augment_first
    pending = list(range(len(rois)))
    for _ in range(1, config.max_passes):
        fitted = {i: recentre(i, predictions[i]) if recentre else rois[i] for i in pending}
        pending = [
            i
            for i in pending
            if not _is_same_roi(rois[i], fitted[i], config)
            or (checks_confidence and not _is_confident(predictions[i], names, config))
        ]
        checks_confidence = False
        repeated = network.predict_augmented(image, [fitted[i] for i in pending])
        for index, prediction in zip(pending, repeated, strict=True):
            rois[index], predictions[index] = fitted[index], prediction
    return [_scale_errors(prediction, config) for prediction in predictions]


def _is_same_roi(roi: Crop, fitted: Crop, config: Refinement) -> bool:
    shift = np.linalg.norm(fitted.centre - roi.centre) / roi.pixel_size
    scale_change = abs(fitted.pixel_size / roi.pixel_size - 1)
    return bool(shift < config.max_shift and scale_change < config.max_scale_change)


def _is_confident(prediction: Prediction, names: Sequence[str] | None, config: Refinement) -> bool:
    """Whether no flag is undecided and each visible keypoint in `names` has a small error.

    `names` may hold flags too, and then only those flags count.
    """
    names = names or prediction.names
    landmarks = [prediction.get_landmark(name) for name in prediction.names if name in names]
    errors = [mark.error for mark in landmarks if mark.visible > 0.5 and not mark.hidden]
    flags = [p for name, p in prediction.flags.items() if name in names]
    low, high = UNDECIDED_PROBABILITIES
    if any(low < probability < high for probability in flags or prediction.flags.values()):
        return False
    return max(errors, default=0) < config.max_single_pass_error * prediction.crop.pixel_size


def _scale_errors(prediction: Prediction, config: Refinement) -> Prediction:
    """Correct the errors for what a network underestimates: it falls back on mean anatomy there."""
    degraded_probability = prediction.flags.get(DEGRADED, 0)
    factor = np.interp(degraded_probability, UNDECIDED_PROBABILITIES, (1, config.degraded_factor))
    if prediction.hidden.any():
        factor = np.maximum(factor, config.covered_factor)
    if config.typical_error:
        ratios = prediction.errors / (config.typical_error * prediction.crop.pixel_size)
        factor = np.maximum(factor, ratios)
    factor = factor * np.maximum(prediction.peak_fractions, 0.05) ** -config.peak_exponent
    return prediction._replace(errors=prediction.errors * factor)
