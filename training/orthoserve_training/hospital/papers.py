"""The papers' networks, their settings, and the ROIs that each route's `paper.py` gives them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from orthoserve.analyses.hip_ultrasound.roi import CONTOURS
from orthoserve.analyses.long_leg.paper import ROI_SCALE
from orthoserve.analyses.long_leg.roi import CENTRE_KEYPOINTS, KEYPOINTS_BY_JOINT
from orthoserve.analyses.pelvis_xray.roi import PAPER_KEYPOINTS
from orthoserve.detection.orientation import build_upright_crop
from orthoserve.imaging.image import GreyImage
from orthoserve.result import SIDES
from orthoserve_export.network_config import NetworkConfig
from orthoserve_training.manifest import LabelledRoi
from orthoserve_training.trainer import TrainingConfig

RoiAdapter = Callable[[list[LabelledRoi], GreyImage, NetworkConfig], list[LabelledRoi]]
SQUARE_FRACTION, MIN_SQUARE_PIXELS = 0.02, 2
"""Half the side of the square that stands for a keypoint in a mask: in input widths, and least."""
UNIT_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


@dataclass(frozen=True)
class PaperNetwork:
    config: NetworkConfig
    epochs: int
    training: TrainingConfig
    """Its steps follow from the epochs."""
    adapt_rois: RoiAdapter = lambda rois, image, config: rois
    """Derives its own ROIs from those of the route's network."""
    is_cascade_stage: bool = False
    """It is one stage of its paper's method, and cannot be served alone."""

    def scale_input(self, scale: float) -> PaperNetwork:
        if scale == 1:
            return self
        rows, columns = (max(round(side * scale / 32), 2) * 32 for side in self.config.shape)
        return replace(self, config=replace(self.config, shape=(rows, columns)))


def _frame_whole_image(
    rois: list[LabelledRoi], image: GreyImage, config: NetworkConfig
) -> list[LabelledRoi]:
    """Return the upright image. `.right` names a keypoint of the limb on its left."""
    if not rois:
        return []
    down = rois[0].crop.down
    crop = image.fit_crop(build_upright_crop(image, np.array([down[1], -down[0]])), config.shape)
    keypoints = {
        # Every ROI shows its limb as a left one, with lateral to the right.
        f"{name}.{SIDES[bool(roi.crop.right @ crop.right > 0)]}": xy
        for roi in rois
        for name, xy in (*roi.keypoints.items(), *_compute_joint_centres(roi).items())
    }
    return [_add_squares(LabelledRoi(crop, keypoints), config)]


def _frame_joint(
    joint: str, rois: list[LabelledRoi], _: GreyImage, config: NetworkConfig
) -> list[LabelledRoi]:
    def is_of_joint(roi: LabelledRoi) -> bool:
        centre = _compute_joint_centres(roi).get(joint, np.inf)
        return bool(
            np.linalg.norm(centre - roi.crop.centre) < roi.crop.pixel_size * roi.crop.shape[0] / 2
        )

    scaled = (roi._replace(crop=roi.crop.scale(ROI_SCALE)) for roi in rois if is_of_joint(roi))
    return [_add_squares(roi, config) for roi in scaled]


def _compute_joint_centres(roi: LabelledRoi) -> dict[str, np.ndarray]:
    return {
        joint: np.mean([roi.keypoints[name] for name in names], axis=0)
        for joint, names in CENTRE_KEYPOINTS.items()
        if set(names) <= roi.keypoints.keys()
    }


def _add_squares(roi: LabelledRoi, config: NetworkConfig) -> LabelledRoi:
    """VB-Net segments a square on each keypoint."""
    half_side = max(SQUARE_FRACTION * config.shape[1], MIN_SQUARE_PIXELS)
    square = UNIT_SQUARE * half_side * roi.crop.resize(config.shape).pixel_size
    names = roi.keypoints.keys() & config.masks
    return roi._replace(polygons={name: [roi.keypoints[name] + square] for name in sorted(names)})


def _add_sides(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{name}.{side}" for name in names for side in SIDES)


def _configure_vgg(value: str, batch_size: int, rate: float) -> PaperNetwork:
    config = NetworkConfig(f"vgg-{value}", (224, 224), values=(value,), architecture="vgg16")
    training = TrainingConfig(0, batch_size, rate, optimiser="adam", schedule="plateau")
    return PaperNetwork(config, 50, training)


def _configure_vb_net(joint: str | None, shape: tuple[int, int]) -> PaperNetwork:
    """With no `joint`, the coarse stage, which finds the centre of each."""
    masks = KEYPOINTS_BY_JOINT[joint] if joint else _add_sides(tuple(KEYPOINTS_BY_JOINT))
    name = f"fine-{joint}" if joint else "coarse"
    return PaperNetwork(
        NetworkConfig(name, shape, masks=masks, architecture="vb-net"),
        200,
        TrainingConfig(0, 2, 1e-4, optimiser="adam", schedule="constant"),
        partial(_frame_joint, joint) if joint else _frame_whole_image,
        is_cascade_stage=True,
    )


RCNN = PaperNetwork(
    NetworkConfig("rcnn", (800, 960), _add_sides(PAPER_KEYPOINTS), architecture="keypoint-rcnn"),
    15,
    TrainingConfig(0, 4, 5e-3, optimiser="sgd", schedule="plateau"),
    _frame_whole_image,
)
UNET = PaperNetwork(
    NetworkConfig("unet", (128, 128), masks=CONTOURS, architecture="unet"),
    50,
    TrainingConfig(0, 4, 1e-3, optimiser="adam", schedule="constant"),
)
PAPERS = {
    "pelvis-xray": [RCNN],
    "hip-ultrasound": [UNET],
    "pelvis-tilt": [_configure_vgg("tilt", 4, 1e-3), _configure_vgg("rotation", 8, 2e-3)],
    "long-leg": [
        _configure_vb_net(None, (1200, 400)),
        _configure_vb_net("hip", (720, 720)),
        _configure_vb_net("knee", (512, 512)),
        _configure_vb_net("ankle", (416, 416)),
    ],
}


def get_paper_networks(route: str, scale: float = 1) -> list[PaperNetwork]:
    return [paper.scale_input(scale) for paper in PAPERS.get(route, [])]
