"""The result of joint detection, which every route receives. Positions are image coordinates."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from orthoserve import result
from orthoserve.annotation import Annotation, Estimate, compute_upright_axes
from orthoserve.detection.pelvis import PelvisPredictor
from orthoserve.dicom.image_file import ImageFile
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Options
from orthoserve.result import Caution, ImageView, Model, Side, SideSource
from orthoserve.runtime.prediction import Prediction


class ImageSide(IntEnum):
    """A side of the upright image. For one limb, the side that its lateral aspect faces."""

    LEFT = 0
    RIGHT = 1


class JointType(StrEnum):
    HIP = "hip"
    KNEE = "knee"
    ANKLE = "ankle"


class View(StrEnum):
    AP = "ap"
    FROG_LEG = "frog_leg"
    LATERAL = "lateral"
    """Or oblique: the pelvis itself is rotated."""


class Region(StrEnum):
    """What the joint counts amount to, in order of precedence for an error message."""

    LEGS = "a long stretch of leg"
    PELVIS = "a pelvis with both hips"
    HIP = "one hip"
    ULTRASOUND = "no pelvis, hip or whole leg that can be made out"


class Maturity(StrEnum):
    INFANT = "an infant"
    CHILD = "a child"
    MATURE = "a mature skeleton"


@dataclass(frozen=True)
class Joint:
    type: JointType
    view: View
    image_side: ImageSide
    maturity: Maturity
    centre: np.ndarray
    radius: float
    """The femoral head's radius that the scale of the anatomy implies."""
    roi: Crop
    """A square about `centre`, level with the pelvis or the upright image."""
    keypoints: dict[str, np.ndarray]
    """For a hip, coarse positions of `schema.HIP_KEYPOINTS`."""
    has_implant: bool | None
    """None if the pack does not detect implants."""


class Marker(NamedTuple):
    """A lead or digital side marker."""

    letter: str
    centre: np.ndarray

    @property
    def side(self) -> Side:
        return "right" if self.letter in "RD" else "left"


class Ball(NamedTuple):
    """A calibration ball."""

    centre: np.ndarray
    diameter: float


@dataclass(frozen=True)
class Detection:
    image_file: ImageFile
    options: Options
    image: GreyImage
    """With its detected polarity."""
    upright: Crop
    """The whole image, rotated by a multiple of 90 degrees so that the head is up."""
    joints: tuple[Joint, ...] = ()
    """Within each type, the image's left comes first."""
    markers: tuple[Marker, ...] = ()
    ball: Ball | None = None
    looks_under_five: bool = False
    """From the bones alone, for a child whose age is not stated."""
    is_long_image: bool = False
    """It spans most of a leg, so its rays cross the hips obliquely."""
    is_view_known: bool = False
    """The pack tells a lateral view from an AP one. Otherwise a lateral may pass for AP."""
    may_be_ultrasound: bool = False
    """The header and the requested routes allow it, and no pelvis was detected."""
    error: tuple[str, str] | None = None
    """The code and message of what prevents measuring the image, or its hips."""
    expects_single_result: bool = False
    """The caller takes one result, so a route that could give two must choose or refuse."""
    models: tuple[Model, ...] = ()
    pelvis_predictor: PelvisPredictor | None = None
    """Present with two hips."""

    @property
    def frame(self) -> int:
        return self.options.frame or 0

    @property
    def hips(self) -> tuple[Joint, ...]:
        return tuple(joint for joint in self.joints if joint.type is JointType.HIP)

    @cached_property
    def legs(self) -> dict[ImageSide, np.ndarray]:
        """For each leg with a knee: its hip, knee and ankle as rows, NaN where not detected."""
        centres = {(joint.image_side, joint.type): joint.centre for joint in self.joints}
        missing = np.full(2, np.nan)
        return {
            side: np.array([centres.get((side, joint_type), missing) for joint_type in JointType])
            for side in ImageSide
            if (side, JointType.KNEE) in centres
        }

    @property
    def regions(self) -> frozenset[Region]:
        """A small child's pelvis and legs fit on one image. Its route confirms ultrasound."""
        is_present = {
            Region.LEGS: bool(self.legs),
            Region.PELVIS: len(self.hips) == 2,
            Region.HIP: len(self.hips) == 1 and not self.legs,
            Region.ULTRASOUND: self.may_be_ultrasound,
        }
        return frozenset(region for region in Region if is_present[region])

    @property
    def view(self) -> View | None:
        return self.joints[0].view if self.joints else None

    @property
    def maturity(self) -> Maturity | None:
        return self.joints[0].maturity if self.joints else None

    @property
    def image_view(self) -> ImageView | None:
        """The value of the result's `image.view`."""
        if Region.HIP in self.regions:
            return "single_hip"
        if Region.PELVIS in self.regions:
            return "frog_leg" if self.view is View.FROG_LEG else "ap"
        return None

    @property
    def description(self) -> str:
        """The text that follows "The image shows" in an error message."""
        region = next((region for region in Region if region in self.regions), Region.ULTRASOUND)
        if region in (Region.LEGS, Region.ULTRASOUND):
            return region
        views = {View.FROG_LEG: ", in the frog-leg view", View.LATERAL: ", lateral or oblique"}
        return f"{region} of {self.maturity}{views.get(self.hips[0].view, '')}"

    def predict_pelvis(self, mirrored: bool = False) -> Prediction:
        """Return the `pose` network's prediction on the pelvis ROI. There must be two hips.

        With `mirrored`, it is averaged with that of the mirrored ROI. Routes share the passes.
        """
        assert self.pelvis_predictor
        predictor = self.pelvis_predictor
        return predictor.mirrored_prediction if mirrored else predictor.prediction

    def estimate_pose(self, mirrored: bool = True) -> dict[str, Estimate]:
        """Return tilt and rotation, taking the patient's right to be on the image's left."""
        assert self.pelvis_predictor
        return self.pelvis_predictor.calibrate_pose(self.predict_pelvis(mirrored))

    def create_annotation(self, side_source: SideSource, warnings: list[Caution]) -> Annotation:
        """Return an annotation without keypoints, for a route to fill."""
        ball = None
        if self.ball:
            x, y = self.ball.centre / self.image.pitch
            ball = result.Ball(x=x, y=y, diameter=self.ball.diameter / self.image.pitch[0])
        return Annotation(
            frame=self.frame,
            upright=compute_upright_axes(self.upright),
            inverted=self.image.inverted,
            view=self.image_view,
            ball=ball,
            side_source=side_source,
            warnings=warnings,
        )
