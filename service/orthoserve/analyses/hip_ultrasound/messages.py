"""The warnings and errors about which frame, pane and side are measured."""

from orthoserve.analyses.hip_ultrasound.cine import HipCandidate
from orthoserve.detection.types import Detection
from orthoserve.result import Caution, Side

PANE_NAMES = (("left-hand", "right-hand"), ("upper", "lower"))
"""Of a split screen's panes, by the axis that divides them."""


def build_source_warnings(
    hip: HipCandidate, detection: Detection, other_pane_error: str | None
) -> list[Caution]:
    """Return the warnings for `hip`. `other_pane_error` is why the other pane has no result."""
    messages, frames = {}, detection.image_file.frames
    if hip.pane.number:
        position = PANE_NAMES[hip.pane.axis][hip.pane.number - 1]
        messages["split_screen"] = f"The screen holds two pictures; this is the {position} one."
    if other_pane_error:
        messages["other_picture_not_measured"] = (
            f"The other one is not measured. {other_pane_error}"
        )
    if frames > 1 and detection.options.frame is None:
        messages["frame_chosen"] = (
            f"Frame {hip.frame} (from 0) of {frames} shows the best plane, and is measured."
        )
    if hip.decentred_frames:
        messages["decentred_frame"] = (
            f"The hip looks decentred in frame {hip.decentred_frames[0]} of the loop."
        )
    if hip.other_side:
        messages["both_hips"] = (
            f"Other frames show the {hip.other_side} hip, which this result leaves out."
        )
        if detection.expects_single_result:
            messages["both_hips"] += f" `side={hip.other_side}` measures it."
    return [Caution(code=code, message=message) for code, message in messages.items()]


def build_several_images_error(hips: list[HipCandidate], side: Side | None) -> tuple[str, str]:
    choices = "`pane=1` (the left-hand or upper one) or `pane=2`"
    sides = [hip.caption.side for hip in hips]
    for named in sides:
        if named and named != side and sides.count(named) == 1:
            choices = f"`side={named}`, {choices}"
    detail = f"The screen holds two pictures. Choose one with {choices}, or send it to `auto`."
    return "several_images", detail
