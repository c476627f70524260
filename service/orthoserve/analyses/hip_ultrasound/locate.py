"""Detection -> one annotation for each hip on the screen or in the loop."""

from orthoserve.analyses.hip_ultrasound import messages
from orthoserve.analyses.hip_ultrasound.annotate import annotate_hip, get_stretch_probability
from orthoserve.analyses.hip_ultrasound.cine import HipCandidate, PaneReader, rank_candidate
from orthoserve.analyses.hip_ultrasound.inspection import Inspector
from orthoserve.analyses.hip_ultrasound.panes import WHOLE_SCREEN, find_panes
from orthoserve.analyses.laterality import ScreenText, resolve_laterality
from orthoserve.annotation import Annotation
from orthoserve.detection.stretch import DISTORTED
from orthoserve.detection.types import Detection
from orthoserve.errors import NotApplicable, Unreadable
from orthoserve.imaging.image import GreyImage
from orthoserve.options import Options
from orthoserve.runtime.network import LoadedPack


def locate_keypoints(detection: Detection, pack: LoadedPack) -> list[Annotation]:
    """Return one annotation for each hip that is shown and requested, or raise NotApplicable."""
    hips, other_pane_error = _find_hips(detection, pack)
    annotations = []
    for hip in _select_requested(hips, detection):
        laterality = resolve_laterality(detection, screen=_describe_screen(hip, detection.options))
        annotation = annotate_hip(hip, laterality.side, detection)
        annotation.side_source = laterality.source
        annotation.warnings += laterality.warnings
        annotation.warnings += messages.build_source_warnings(hip, detection, other_pane_error)
        annotations.append(annotation)
    return annotations


def _find_hips(detection: Detection, pack: LoadedPack) -> tuple[list[HipCandidate], str | None]:
    """Return the hips, and the error message of a split screen's pane that has none."""
    image_file, inspector = detection.image_file, Inspector(pack)

    def read_screen(index: int) -> GreyImage:
        is_decoded = index == detection.frame and len(detection.image.pixels) == image_file.rows
        image = detection.image if is_decoded else GreyImage.decode_frame(image_file, index)
        return image.with_polarity(image_file.inverted)

    is_loop = image_file.frames > 1 and detection.options.frame is None
    frame = image_file.frames // 2 if is_loop else detection.frame
    screen = read_screen(frame)
    hips: list[HipCandidate] = []
    # Messages by their code. A stored exception would hold the image in a reference cycle.
    errors: dict[str, str] = {}
    for pane in find_panes(screen, inspector):
        reader = PaneReader(pane, read_screen, inspector, pack.threads)
        try:
            if is_loop:
                pane_hips = reader.analyse_loop(image_file.frames)
            else:
                pane_hips = [reader.analyse_frame(frame, screen)]
            stretch = max(get_stretch_probability(hip, image_file) for hip in pane_hips)
            if stretch > pack.thresholds["stretched"]:
                raise NotApplicable(*DISTORTED)
            hips += pane_hips
        except NotApplicable as error:
            if pane.number and pane.number == detection.options.pane:
                raise
            errors[error.code] = str(error)
    if not hips:
        code = next((code for code in errors if code != "wrong_anatomy"), "wrong_anatomy")
        raise NotApplicable(code, errors[code])
    return hips, next(iter(errors.values()), None)


def _select_requested(hips: list[HipCandidate], detection: Detection) -> list[HipCandidate]:
    options, is_split = detection.options, hips[0].pane != WHOLE_SCREEN
    if options.pane == 2 and not is_split:
        raise Unreadable("no_such_pane", "The screen holds one picture.")
    if is_split and options.pane:
        hips = [hip for hip in hips if hip.pane.number == options.pane]
    captioned = [hip for hip in hips if options.side and hip.caption.side == options.side]
    if options.side and not captioned and any(hip.other_side for hip in hips):
        detail = f"No frame of the {options.side} hip can be measured."
        raise NotApplicable("side_not_measurable", detail)
    hips = captioned or hips
    if not detection.expects_single_result:
        return hips
    is_selected = options.pane or (captioned and len({hip.pane for hip in hips}) == 1)
    if is_split and not is_selected:
        raise NotApplicable(*messages.build_several_images_error(hips, options.side))
    return [max(hips, key=rank_candidate)]


def _describe_screen(hip: HipCandidate, options: Options) -> ScreenText:
    is_one_of_several = bool(hip.other_side) or hip.pane != WHOLE_SCREEN
    return ScreenText(
        hip.caption.side, is_one_of_several, bool(options.pane and not hip.other_side)
    )
