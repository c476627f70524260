from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from outcomes import SAMPLE_PATHS, analyse_sample, edit_results

from orthoserve.options import Options
from orthoserve.outputs.graphics import merge_graphics
from orthoserve.outputs.overlay import render_overlay
from orthoserve.outputs.overlay.canvas import OverlayCanvas
from orthoserve.outputs.overlay.layout import InsetPlacement, compute_layout
from orthoserve.outputs.overlay.text import measure_text_width, wrap_text
from orthoserve.result import Caution, Inset
from sample_images import CHILD


@pytest.mark.parametrize("path", SAMPLE_PATHS, ids=lambda path: path.stem)
def test_overlay_matrix_maps_each_keypoint_to_its_dot(engine, path):
    outcomes = [replace(outcome, options=Options()) for outcome in analyse_sample(engine, path)]
    canvas = OverlayCanvas(outcomes)
    assert max(canvas.pixels.shape) == outcomes[0].analysis.overlay_size
    points = np.array([(k.x, k.y, 1) for k in outcomes[0].result.keypoints]) @ canvas.matrix.T
    columns, rows = points.round().astype(int).T
    # A neighbouring dot's black outline can cover a centre.
    assert (canvas.pixels[rows, columns] == 255).all(axis=1).mean() >= 0.8


@pytest.mark.parametrize(
    ("width", "height", "inset_size", "rows"),
    [
        (1200, 900, 200, [500, 500]),
        (600, 400, 260, [200, 200]),
        (700, 1000, 450, [300]),
        (900, 3000, 350, [200, 200, 1500, 1500, 2850, 2850]),
        (400, 3000, 350, [200, 400, 2950]),
    ],
)
def test_compute_layout_enlarges_each_inset_without_overlap(width, height, inset_size, rows):
    inset = Inset(centre=(0, 0), size=inset_size, outward=(1, 0))
    is_paired = len(rows) % 2 == 0
    placements = [
        InsetPlacement(inset, row, is_paired and i % 2 == 1) for i, row in enumerate(rows)
    ]
    layout = compute_layout(width, height, placements)
    squares = [square for _, square in layout.insets]
    assert len(squares) == len(rows) and min(s.size for s in squares) >= 1.6 * inset_size
    boxes = [(s.left, s.top, s.left + s.size, s.top + s.size) for s in squares]
    left, top = layout.image_left, layout.image_top
    boxes.append((left, top, left + width, top + height))
    assert np.min(boxes) >= 0
    assert (np.max(boxes, axis=0)[2:] <= np.array([layout.width, layout.height]) + 1e-6).all()
    for first, second in combinations(np.array(boxes), 2):
        assert (np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])).min() < 1e-6


def test_merge_graphics_holds_every_route_and_labels_each_hip_once(engine):
    outcomes = analyse_sample(engine, CHILD)[:2]
    [graphics] = merge_graphics(outcomes)
    assert all(
        s.points in [m.points for m in graphics.strokes]
        for o in outcomes
        for s in o.drawing.strokes
    )
    assert sorted(caption.text[0] for caption in graphics.captions) == ["L", "R"]
    assert len(graphics.insets) == 2


@pytest.mark.parametrize(
    ("side_source", "is_swapped", "warning", "expected"),
    [
        ("dicom", False, None, "L"),
        ("marker", False, "side_conflict", "L"),
        ("assumed", False, None, "Left?"),
        ("marker", True, None, "Left (exchanged)"),
        ("caller", False, None, "Left (as given)"),
        ("dicom", False, "side_conflict", "Left (disputed)"),
    ],
)
def test_merge_graphics_prints_no_bare_letter_that_a_marker_could_contradict(
    pelvis, side_source, is_swapped, warning, expected
):
    def edit(result):
        result.image.side_source, result.image.sides_swapped = side_source, is_swapped
        result.warnings = [Caution(code=warning, message="")] if warning else []

    [graphics] = merge_graphics(edit_results(pelvis[:1], edit))
    assert expected in [caption.text for caption in graphics.captions]


def test_render_overlay_shows_two_frames_side_by_side(ultrasound):
    other_frame = edit_results(ultrasound, lambda result: setattr(result.image, "frame", 1))
    single, both = render_overlay(*ultrasound), render_overlay(*ultrasound, *other_frame)
    assert both.shape[1] / both.shape[0] > 1.3 * single.shape[1] / single.shape[0]


def test_wrap_text_keeps_every_word_within_the_width():
    text = "Right hip abnormal: Centre-edge 14.0°, Tönnis 18.7°, Sharp 49.6° (dysplastic). " * 4
    lines = wrap_text(text, 15, 400)
    assert " ".join(lines) == text.strip() and len(lines) > 3
    assert max(measure_text_width(line, 15) for line in lines) < 420
