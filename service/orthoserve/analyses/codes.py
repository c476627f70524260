"""The codes that a result can carry, each with its meaning. The manual's list is made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Codes:
    """`<name>` in a code stands for a keypoint or a contour, and `<value>` for a quantity."""

    warnings: Mapping[str, str] = field(default_factory=dict)
    flags: Mapping[str, str] = field(default_factory=dict)
    """Any of them can be a value's reason too."""
    reasons: Mapping[str, str] = field(default_factory=dict)


EVERY_ROUTE = Codes(
    warnings={
        "annotated_manually": "The model refused the image: every keypoint is a reader's",
        "borderline": "An interval spans a threshold, or a score lies near one",
        "implausible_spacing": "The scale gives an impossible size, so millimetres are withheld",
        "inverted_greys": "Bone is dark on the image, and no tag says so",
        "occlusion_not_detected": "The pack cannot detect that a keypoint is covered",
        "orientation_conflict": "PatientOrientation does not fit the anatomy: sides are assumed",
        "side_assumed": "Nothing names the sides, so the usual display convention is assumed",
        "side_conflict": "The caller, a marker, a tag, the screen or the anatomy disagree",
        "sides_swapped": "The patient's right is on the upright image's right",
    },
    flags={
        "<name>_hidden": "An object covers it",
        "<name>_outside_image": "It is outside the image",
        "<name>_uncertain": "Its predicted error is too large",
        "<value>_uncertain": "Its interval would be too wide to be of use",
    },
    reasons={
        "<name>_missing": "It was not sent to `/measure`, or not placed by the reader",
        "coincident_points": "Two keypoints that must give a direction coincide",
        "frog_leg_view": "It needs the femur in neutral position",
        "implausible_landmarks": "The keypoints give a value that no patient has",
        "implausible_spacing": "The scale gives no human size",
        "model_not_run": "Only a model can give it, and none ran",
        "no_pixel_spacing": "Millimetres need a scale",
        "not_in_pack": "The pack has no output for it",
        "points_in_line": "Three keypoints that must give a circle are collinear",
        "single_hip": "It needs both hips",
    },
)
