"""One hip's prediction -> its flags, and which of its keypoints apply or are withheld."""

from typing import NamedTuple

from orthoserve.analyses.pelvis_xray import plausibility
from orthoserve.analyses.pelvis_xray.roi import (
    CUP_RIM,
    HEAD_AND_NECK,
    HEAD_CENTRE,
    HEAD_CIRCLE,
    SOCKET,
)
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.prediction import Prediction

DAMAGED_HIPS = "damaged_hips"
"""The capability of placing keypoints beside screws, and the sourcil beside a misshapen head."""
IMPLANT_CONFIDENCE = "implant_confidence"
"""The pack's threshold: the probability from which the type of an implant counts as known."""
SOURCIL = SOCKET[1:]


class HipClass(NamedTuple):
    flags: tuple[str, ...]
    keypoints: dict[str, str | None]
    """Those of the joint that apply, each with the reason why it is withheld, if it is."""


def is_head_covered(hip: Prediction) -> bool:
    return any(hip.get_landmark(name).hidden for name in (HEAD_CENTRE, *HEAD_CIRCLE))


def has_metal(hip: Prediction) -> bool:
    return hip.flags["implant"] > 0.5


def _get_uncovered_keypoints(prediction: Prediction) -> plausibility.Keypoints:
    points = prediction.named_points
    return {name: points[name] for name in points if not prediction.get_landmark(name).hidden}


def classify_hip(
    hip: Prediction, implant: Prediction | None, rim_distance: float, pack: LoadedPack
) -> HipClass:
    """`implant` is present if the hip has metal, and the pack a network for it."""
    if implant and implant.flags["replaced"] > 1 - pack.thresholds[IMPLANT_CONFIDENCE]:
        return _classify_replacement(implant, rim_distance, pack.thresholds[IMPLANT_CONFIDENCE])
    if has_metal(hip) and not (implant and DAMAGED_HIPS in pack.capabilities):
        return HipClass(("implant",), {"teardrop": None})
    flags, uncovered = ("fixation",) if implant else (), _get_uncovered_keypoints(hip)
    keypoints: dict[str, str | None] = dict.fromkeys((*SOCKET, *HEAD_AND_NECK))
    # The hip network reports no native head where it takes the metal for a prosthesis.
    if implant and min(hip.get_landmark(name).visible for name in keypoints) < 0.5:
        return HipClass(flags, keypoints | dict.fromkeys((*SOURCIL, *HEAD_AND_NECK), "uncertain"))
    has_socket = hip.flags["hip"] > 0.5 and plausibility.is_socket_plausible(
        uncovered, rim_distance
    )
    has_head = hip.flags["misshapen"] <= 0.5 and plausibility.is_head_plausible(
        uncovered, rim_distance
    )
    if has_socket and has_head:
        if plausibility.is_sourcil_inside_head(uncovered):
            keypoints["sourcil_medial"] = "uncertain"
        return HipClass(flags, keypoints)
    # A head that cannot be seen must not be called broken.
    if is_head_covered(hip):
        return HipClass(flags, keypoints | dict.fromkeys((*SOURCIL, *HEAD_AND_NECK), "hidden"))
    keeps_sourcil = has_socket and DAMAGED_HIPS in pack.capabilities
    withheld = HEAD_AND_NECK if keeps_sourcil else (*SOURCIL, *HEAD_AND_NECK)
    return HipClass((*flags, "misshapen"), keypoints | dict.fromkeys(withheld, "uncertain"))


def _classify_replacement(implant: Prediction, rim_distance: float, confidence: float) -> HipClass:
    """A bipolar head resembles a cup, so the rim is given only where the network is confident."""
    is_replaced, cup_probability = implant.flags["replaced"] > confidence, implant.flags["cup"]
    keypoints = {"teardrop": None, HEAD_CENTRE: None if is_replaced else "uncertain"}
    if is_replaced and cup_probability < 1 - confidence:
        return HipClass(("implant", "hemiarthroplasty"), keypoints)
    # The rim of a polyethylene cup without a marker wire is not visible anywhere.
    has_rim = (
        is_replaced
        and cup_probability > confidence
        and max(implant.get_landmark(name).visible for name in CUP_RIM) > confidence
        and plausibility.is_cup_plausible(_get_uncovered_keypoints(implant), rim_distance)
    )
    return HipClass(
        ("implant",), keypoints | dict.fromkeys(CUP_RIM, None if has_rim else "uncertain")
    )
