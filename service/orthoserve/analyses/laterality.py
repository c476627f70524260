"""The patient's sides, from the caller, side markers, screen text, tags and anatomy."""

from typing import NamedTuple

import numpy as np
from pydicom import Dataset

from orthoserve.detection.types import Detection, ImageSide, Marker
from orthoserve.dicom.tags import Directions, get_numbers, get_text, read_directions
from orthoserve.result import SIDES, Caution, Side, SideSource

Sides = tuple[Side, Side]
"""The patient's sides on the upright image's left and right."""
REVERSED_SIDES: Sides = ("left", "right")
AMBIGUOUS_LETTERS = "EIS"
"""They also stand for erect, inferior, supine and superior, so they never name a single limb."""
MIDLINE_MARGIN, OTHER_LIMB_DISTANCE = 1.5, 5
"""In femoral head radii: a marker this near the midline is on neither side, and one this far
medial to a single limb may belong to the other limb."""
SIDE_ASSUMED = Caution(
    code="side_assumed",
    message="No side marker or tag names the sides, so the standard orientation is assumed.",
)
ORIENTATION_CONFLICT = Caution(
    code="orientation_conflict",
    message="The orientation tag does not fit the anatomy, so it is ignored.",
)
MARKERS_DISAGREE = Caution(
    code="side_conflict", message="The side markers contradict each other, so they are ignored."
)
SIDES_SWAPPED = Caution(code="sides_swapped", message="Right and left are exchanged.")


class Laterality(NamedTuple):
    sides: Sides
    """Indexed by `ImageSide`, for a single limb too."""
    side: Side | None
    """Of the single limb or the ultrasound pane. None for two limbs, or if unknown."""
    source: SideSource
    warnings: list[Caution]


class ScreenText(NamedTuple):
    """What an ultrasound screen says about one of its hips."""

    side: Side | None
    is_one_of_several: bool = False
    """The file holds another pane or the other hip."""
    is_selected: bool = False
    """The caller chose this pane, so the `side` option refers to it."""


class Evidence(NamedTuple):
    sides: Sides
    source: SideSource
    origin: str
    """Its name in a warning."""


def resolve_laterality(
    detection: Detection, limb: ImageSide | None = None, screen: ScreenText | None = None
) -> Laterality:
    """Return the patient's sides, from the highest-ranking evidence.

    Pass `limb` if the image shows one hip or leg, and `screen` for an ultrasound pane. The
    ranking is the caller, a side marker, a laterality tag, screen text, an orientation tag, and
    the standard orientation. Lower-ranking evidence that disagrees gives `side_conflict`.
    """
    if screen:
        return _resolve_pane(detection, screen)
    options = detection.options
    marker_evidence, warnings = _read_markers(detection, limb)
    orientation_evidence, orientation_warnings = _read_orientation_tags(detection)
    evidence = marker_evidence + _read_laterality_tags(detection, limb) + orientation_evidence
    # The anatomy cannot contradict an orientation tag, since a mirrored image looks normal.
    if not orientation_evidence or marker_evidence:
        assumed = REVERSED_SIDES if detection.image_file.mirrored else SIDES
        origin = "the standard orientation" if limb is None else "the anatomy"
        evidence.append(Evidence(assumed, "assumed", origin))
    if options.side and limb is not None:
        evidence.insert(0, Evidence(_assign_side(options.side, limb), "caller", "the caller"))
    elif options.swap_sides:
        swapped = REVERSED_SIDES if evidence[0].sides == SIDES else SIDES
        evidence = [Evidence(swapped, "caller", "the caller"), *marker_evidence]
    sides, source, _ = evidence[0]
    warnings += _describe_conflicts(evidence, limb)
    if source == "assumed":
        warnings += [*orientation_warnings, SIDE_ASSUMED]
    if sides != SIDES or options.swap_sides:
        warnings.append(SIDES_SWAPPED)
    return Laterality(sides, None if limb is None else sides[limb], source, warnings)


def _resolve_pane(detection: Detection, screen: ScreenText) -> Laterality:
    """Ultrasound anatomy names no side. Tags and `side` describe a file, not one of its panes."""
    pane, requested_side = ImageSide.LEFT, detection.options.side
    tags, caller, caption = _read_laterality_tags(detection, pane), [], []
    if requested_side and (screen.is_selected or not screen.is_one_of_several):
        caller = [Evidence(_assign_side(requested_side, pane), "caller", "the caller")]
    if screen.side:
        caption = [Evidence(_assign_side(screen.side, pane), "screen_text", "the screen")]
    if not screen.is_one_of_several:
        evidence = caller + tags + caption
    else:
        evidence = caller + caption + (tags if caller or caption else [])
    if not evidence:
        return Laterality(SIDES, None, "unknown", [])
    sides, source, _ = evidence[0]
    return Laterality(sides, sides[pane], source, _describe_conflicts(evidence, pane))


def _assign_side(side: Side, image_side: int) -> Sides:
    """Return the sides that have `side` on `image_side`."""
    return SIDES if SIDES[image_side] == side else REVERSED_SIDES


def _describe_conflicts(evidence: list[Evidence], limb: ImageSide | None) -> list[Caution]:
    """Return a warning that names the items of `evidence` that contradict its first."""
    sides, _, origin = evidence[0]
    others = " and ".join(dict.fromkeys(item.origin for item in evidence if item.sides != sides))
    subject = "The sides are named" if limb is None else f"The limb is named {sides[limb]}"
    message = f"{subject} by {origin}, against {others}."
    return [Caution(code="side_conflict", message=message)] if others else []


def _read_markers(
    detection: Detection, limb: ImageSide | None
) -> tuple[list[Evidence], list[Caution]]:
    """Return the evidence of the markers, by position and never by which way a letter faces."""
    # Beside an R or L, another letter is a radiographer's initial or a position.
    markers = [marker for marker in detection.markers if marker.letter in "RL"] or [
        marker
        for marker in detection.markers
        if limb is None or marker.letter not in AMBIGUOUS_LETTERS
    ]
    readings = {_interpret_marker(marker, detection, limb) for marker in markers} - {None}
    if len(readings) > 1:
        return [], [MARKERS_DISAGREE]
    return [Evidence(sides, "marker", "the side marker") for sides in readings if sides], []


def _interpret_marker(marker: Marker, detection: Detection, limb: ImageSide | None) -> Sides | None:
    """Return the sides that `marker` implies, or None if its position is ambiguous."""
    joints, upright = detection.joints, detection.upright
    nearest_by_side = {
        joint.image_side: joint
        for joint in sorted(
            joints, key=lambda j: -abs(float((j.centre - marker.centre) @ upright.down))
        )
    }
    right = joints[0].roi.right / joints[0].roi.pixel_size
    references = [joint.centre for side, joint in nearest_by_side.items() if limb in (None, side)]
    offset = (marker.centre - np.mean(references, axis=0)) @ right / joints[0].radius
    if limb is not None:
        medial_offset = -offset if limb is ImageSide.RIGHT else offset
        return _assign_side(marker.side, limb) if medial_offset < OTHER_LIMB_DISTANCE else None
    return _assign_side(marker.side, int(offset > 0)) if abs(offset) > MIDLINE_MARGIN else None


def _read_laterality_tags(detection: Detection, limb: ImageSide | None) -> list[Evidence]:
    """Return the evidence of the tags that say R or L. They can only name a single limb."""
    header = detection.image_file.header
    letters = {tag: get_text(header, tag)[:1].lower() for tag in ("ImageLaterality", "Laterality")}
    if limb is None or letters["ImageLaterality"] == "b":
        return []
    return [
        Evidence(_assign_side(side, limb), "dicom", tag)
        for tag, letter in letters.items()
        for side in SIDES
        if side[0] == letter
    ]


def _read_orientation_tags(detection: Detection) -> tuple[list[Evidence], list[Caution]]:
    """Return the evidence of the tags whose direction of the feet matches the anatomy."""
    header, upright = detection.image_file.header, detection.upright
    tags = {
        "PatientOrientation": read_directions(header),
        "ImageOrientationPatient": _read_direction_cosines(header),
    }
    evidence = [
        Evidence(SIDES if tag.patient_left @ upright.right > 0 else REVERSED_SIDES, "dicom", name)
        for name, tag in tags.items()
        if tag and tag.feet @ upright.down > upright.pixel_size / 2
    ]
    return evidence, [ORIENTATION_CONFLICT] if any(tags.values()) and not evidence else []


def _read_direction_cosines(header: Dataset) -> Directions | None:
    """Return ImageOrientationPatient (PS3.3 C.7.6.2.1.1) if it describes a frontal view."""
    cosines = get_numbers(header, "ImageOrientationPatient")
    if len(cosines) != 6:
        return None
    patient_left, posterior, head = np.reshape(cosines, (2, 3)).T
    is_frontal = np.linalg.norm(posterior) < min(np.linalg.norm([patient_left, head], axis=1))
    return Directions(patient_left, -head) if is_frontal else None
