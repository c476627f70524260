from dataclasses import replace

import numpy as np
import pytest

from orthoserve.analyses.laterality import ScreenText, resolve_laterality
from orthoserve.detection.detector import detect_joints
from orthoserve.detection.types import ImageSide, Marker
from orthoserve.engine import decode_initial_image
from orthoserve.options import Options
from sample_images import LEGS, create_dataset, load_pixels

STANDARD, REVERSED = ("right", "left"), ("left", "right")
NO_TAGS = {"PatientOrientation": None, "ImageLaterality": None, "Laterality": None}
STANDARD_COSINES, MIRRORED_COSINES = [1, 0, 0, 0, 0, -1], [-1, 0, 0, 0, 0, -1]


@pytest.fixture(scope="module")
def create_detection(engine):
    """Return a factory of the pelvis sample's detection, with other markers, tags or options.

    A marker is a letter and its distance to the right of the midline, in femoral head radii.
    """
    image_file = engine.read_file(create_dataset(**NO_TAGS), Options())
    image = decode_initial_image(image_file, Options())
    detection = detect_joints(image_file, image, Options(), engine.packs, True, False)
    left, right = detection.hips

    def create(markers=(), limb=None, options={}, **tags):  # noqa: B006
        return replace(
            detection,
            image_file=engine.read_file(create_dataset(**NO_TAGS | tags), Options()),
            options=Options(**options),
            joints=detection.joints if limb is None else (detection.hips[limb],),
            markers=tuple(
                Marker(letter, (left.centre + right.centre) / 2 + [offset * left.radius, 0])
                for letter, offset in markers
            ),
        )

    return create


def summarise(laterality):
    return laterality.sides, laterality.source, {warning.code for warning in laterality.warnings}


@pytest.mark.parametrize(
    ("markers", "sides", "source", "codes"),
    [
        ([], STANDARD, "assumed", {"side_assumed"}),
        ([("R", -7)], STANDARD, "marker", set()),
        ([("R", -7), ("L", 7)], STANDARD, "marker", set()),
        ([("R", 7)], REVERSED, "marker", {"side_conflict", "sides_swapped"}),
        ([("L", -7)], REVERSED, "marker", {"side_conflict", "sides_swapped"}),
        ([("D", -7)], STANDARD, "marker", set()),
        *(([(letter, 7)], STANDARD, "marker", set()) for letter in "GEIS"),
        ([("R", -7), ("S", -7)], STANDARD, "marker", set()),
        ([("R", 7), ("L", 6)], STANDARD, "assumed", {"side_conflict", "side_assumed"}),
        ([("R", 0.5)], STANDARD, "assumed", {"side_assumed"}),
    ],
)
def test_resolve_laterality_reads_marker_position(create_detection, markers, sides, source, codes):
    assert summarise(resolve_laterality(create_detection(markers))) == (sides, source, codes)


@pytest.mark.parametrize(
    ("tags", "sides", "source", "codes"),
    [
        ({"PatientOrientation": ["L", "F"]}, STANDARD, "dicom", set()),
        ({"PatientOrientation": ["R", "F"]}, REVERSED, "dicom", {"sides_swapped"}),
        ({"ImageOrientationPatient": STANDARD_COSINES}, STANDARD, "dicom", set()),
        ({"ImageOrientationPatient": MIRRORED_COSINES}, REVERSED, "dicom", {"sides_swapped"}),
        ({"ImageOrientationPatient": [1, 0, 0, 0, 1, 0]}, STANDARD, "assumed", {"side_assumed"}),
        ({"ImageOrientationPatient": [0] * 6}, STANDARD, "assumed", {"side_assumed"}),
        (
            {"ImageOrientationPatient": [-1, 0, 0, 0, 0, 1]},
            *(STANDARD, "assumed", {"orientation_conflict", "side_assumed"}),
        ),
        (
            {"PatientOrientation": ["L", "F"], "ImageOrientationPatient": MIRRORED_COSINES},
            *(STANDARD, "dicom", {"side_conflict"}),
        ),
        ({"Laterality": "L"}, STANDARD, "assumed", {"side_assumed"}),
    ],
)
def test_resolve_laterality_reads_orientation_tags(create_detection, tags, sides, source, codes):
    assert summarise(resolve_laterality(create_detection(**tags))) == (sides, source, codes)


def test_resolve_laterality_ranks_caller_over_marker_over_tag(create_detection):
    tag = {"PatientOrientation": ["R", "F"]}
    by_marker = resolve_laterality(create_detection([("R", -7)], **tag))
    assert summarise(by_marker) == (STANDARD, "marker", {"side_conflict"})
    by_caller = resolve_laterality(create_detection([("R", -7)], None, {"swap_sides": True}, **tag))
    assert summarise(by_caller) == (REVERSED, "caller", {"side_conflict", "sides_swapped"})


@pytest.mark.parametrize(
    ("arguments", "side", "source", "has_conflict"),
    [
        ({}, "right", "assumed", False),
        ({"markers": [("R", -7)]}, "right", "marker", False),
        ({"markers": [("R", -1)]}, "right", "marker", False),
        ({"markers": [("L", -7)]}, "left", "marker", True),
        ({"markers": [("L", 6)]}, "right", "assumed", False),
        ({"markers": [("S", -7)]}, "right", "assumed", False),
        ({"markers": [("R", -7)], "Laterality": "L"}, "right", "marker", True),
        ({"markers": [("R", -7)], "options": {"side": "left"}}, "left", "caller", True),
        ({"ImageLaterality": "U", "Laterality": "R"}, "right", "dicom", False),
        ({"ImageLaterality": "B", "Laterality": "L"}, "right", "assumed", False),
        ({"ImageLaterality": "L"}, "left", "dicom", True),
    ],
)
def test_resolve_laterality_names_single_limb(
    create_detection, arguments, side, source, has_conflict
):
    limb = ImageSide.LEFT
    laterality = resolve_laterality(create_detection(limb=limb, **arguments), limb)
    assert (laterality.side, laterality.sides[limb], laterality.source) == (side, side, source)
    assert ("side_conflict" in summarise(laterality)[2]) == has_conflict


@pytest.mark.parametrize(
    ("screen", "options", "side", "source"),
    [
        (ScreenText(None), {}, "left", "dicom"),
        (ScreenText(None, is_one_of_several=True), {}, None, "unknown"),
        (ScreenText("right", is_one_of_several=True), {}, "right", "screen_text"),
        (ScreenText(None, is_one_of_several=True), {"side": "right"}, None, "unknown"),
        (ScreenText(None, True, is_selected=True), {"side": "right"}, "right", "caller"),
    ],
)
def test_resolve_laterality_never_names_two_panes_by_one_tag(
    create_detection, screen, options, side, source
):
    detection = create_detection(options=options, Laterality="L")
    laterality = resolve_laterality(detection, screen=screen)
    assert (laterality.side, laterality.source) == (side, source)


def test_analyse_keeps_disease_on_its_hip_with_mirrored_direction_cosines(engine):
    expected = engine.analyse("pelvis-xray", create_dataset(), overlay="none")
    mirrored = create_dataset(
        load_pixels()[:, ::-1], ImageOrientationPatient=MIRRORED_COSINES, **NO_TAGS
    )
    result = engine.analyse("pelvis-xray", mirrored, overlay="none")
    for side in STANDARD:
        value = expected.get("centre_edge", side).value
        assert result.get("centre_edge", side).value == pytest.approx(value, abs=1.5)


def test_analyse_names_leg_by_laterality_beside_unpaired_image_laterality(engine):
    right_leg = np.hsplit(load_pixels(LEGS), [load_pixels(LEGS).shape[1] // 2])[0]
    dataset = create_dataset(
        right_leg, LEGS, **NO_TAGS | {"ImageLaterality": "U", "Laterality": "R"}
    )
    result = engine.analyse("long-leg", dataset, overlay="none")
    assert result.image.side_source == "dicom"
    assert result.get("hka", "right").value is not None
