"""The network's passes on one pane: find its layout, cut the joint's ROI, and check the view."""

import numpy as np

from orthoserve.analyses.hip_ultrasound import roi
from orthoserve.analyses.hip_ultrasound.roi import HEAD, LAYOUTS, PLANE_CRITERIA, SPLITS
from orthoserve.analyses.hip_ultrasound.shadows import find_shadowed_keypoints
from orthoserve.errors import NotApplicable
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Prediction
from orthoserve.runtime.refinement import refine_keypoints

NOT_A_HIP = ("wrong_anatomy", "This is not a coronal ultrasound of an infant's hip.")
TRANSVERSE = ("wrong_view", "This is a transverse view; the measurements need a coronal one.")
SEVERAL_PANES = ("several_images", "The screen holds several pictures, which cannot be separated.")
MIN_HEAD_PIXELS = 30
BONE_KEYPOINTS = ("baseline_cranial", "baseline_caudal", "roof_tangent")


class Inspector:
    """The pack's network, with the thresholds that were fitted to it."""

    def __init__(self, pack: LoadedPack) -> None:
        self._network, self.thresholds = pack.networks["hip"], pack.thresholds

    def predict_screen(self, image: GreyImage, crop: Crop | None = None) -> Prediction:
        """Return one pass on `crop`, by default the whole of `image` as it is stored."""
        return self._network.predict(image, [crop or image.get_full_crop(roi.SHAPE)])[0]

    def predict_hip(self, image: GreyImage) -> Prediction:
        """Return the prediction for the coronal hip on `image`, or raise NotApplicable."""
        flags = self.predict_screen(image).flags
        if max(flags.get(split, 0) for split in SPLITS) > self.thresholds["split"]:
            raise NotApplicable(*SEVERAL_PANES)
        screen = self._predict_upright(image)
        if _get_hip_probability(screen) < self.thresholds["hip_candidate"]:
            raise NotApplicable(*NOT_A_HIP)

        def recentre(_: int, prediction: Prediction) -> Crop:
            return roi.build_joint_roi(screen.crop, prediction.points)

        names = (*roi.KEYPOINTS, "coronal_hip", "decentred", *PLANE_CRITERIA)
        [joint] = refine_keypoints(self._network, image, [recentre(0, screen)], recentre, names)
        self._check_view(image, screen, joint)
        is_shadowed = find_shadowed_keypoints(joint.points, image, recentre(0, joint))
        return joint._replace(hidden=joint.hidden | is_shadowed)

    def find_head(self, image: GreyImage) -> tuple[np.ndarray, float] | None:
        """Return the centre and radius of a femoral head on `image`, in either view."""
        screen = self._predict_upright(image)
        if _get_hip_probability(screen) < self.thresholds["hip"]:
            return None
        joint = self.predict_screen(image, roi.build_joint_roi(screen.crop, screen.points))
        centre, radius = roi.compute_head_circle(joint.points)
        is_hip = _get_hip_probability(joint) > self.thresholds["hip"] and _is_upright(joint)
        has_peaks = joint.peak_fractions[HEAD].min() > self.thresholds["peak_fraction"]
        is_inside = image.compute_margin(centre) > radius / 2
        return (centre, radius) if is_hip and has_peaks and is_inside else None

    def _predict_upright(self, image: GreyImage) -> Prediction:
        stored = self.predict_screen(image)
        layout = find_layout([stored])
        return (
            self.predict_screen(image, roi.undo_layout(stored.crop, layout)) if layout else stored
        )

    def _check_view(self, image: GreyImage, screen: Prediction, joint: Prediction) -> None:
        def get_probability(flag: str) -> float:
            return (screen.flags[flag] + 2 * joint.flags[flag]) / 3

        if get_probability("transverse") > self.thresholds["transverse"]:
            raise NotApplicable(*TRANSVERSE)
        # A loop gives other anatomy many chances, and a dislocation is typed without angles.
        probability = min(get_probability("coronal_hip"), joint.flags["coronal_hip"])
        bone = [joint.get_landmark(name) for name in BONE_KEYPOINTS]
        peaks = [landmark.peak_fraction for landmark in bone if not landmark.hidden]
        centre, radius = roi.compute_head_circle(joint.points)
        if not (
            probability > self.thresholds["hip"]
            and min(peaks, default=1) > self.thresholds["peak_fraction"]
            # A test pattern under an object can pass for a hip, but has no sharp peak.
            and joint.peak_fractions.mean() > 0.5
            and _is_upright(joint)
            and image.compute_margin(centre) > 0
        ):
            raise NotApplicable(*NOT_A_HIP)
        if (pixel_count := 2 * radius / image.pitch.max()) < MIN_HEAD_PIXELS:
            detail = f"The head is {pixel_count:.0f} pixels wide, and must be {MIN_HEAD_PIXELS}."
            raise NotApplicable("resolution_too_low", detail)


def find_layout(predictions: list[Prediction]) -> int:
    """Return the index in LAYOUTS that those of `predictions` that show a hip agree on."""
    weights = np.array([prediction.flags["coronal_hip"] + 0.01 for prediction in predictions])
    probabilities = np.array([[p.flags[name] for name in LAYOUTS] for p in predictions])
    return int(np.argmax(weights @ probabilities))


def get_plane_score(prediction: Prediction) -> float:
    return min(prediction.flags[criterion] for criterion in PLANE_CRITERIA)


def is_decentred(prediction: Prediction) -> bool:
    return prediction.flags["decentred"] > 0.5


def _get_hip_probability(prediction: Prediction) -> float:
    return prediction.flags["coronal_hip"] + prediction.flags["transverse"]


def _is_upright(prediction: Prediction) -> bool:
    return prediction.flags[LAYOUTS[0]] > 0.5
