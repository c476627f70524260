"""Draws the manual's pictures on the simulated samples: an overlay, and each route's landmarks."""

from pathlib import Path

import cv2
import numpy as np

from orthoserve import Engine
from orthoserve.analyses.drawing_builder import BLUE, WHITE, YELLOW
from orthoserve.engine import Outcome
from orthoserve.imaging.crop import Crop
from orthoserve.options import Options
from orthoserve.outputs.overlay import render_overlay
from orthoserve.outputs.overlay.pane import Pane
from orthoserve.outputs.overlay.text import draw_text, measure_text_width
from orthoserve.result import Keypoint, Stroke
from orthoserve.samples import SAMPLES, list_samples

DOCS = Path(__file__).parents[1] / "docs"
PANE, LABELS, TEXT_SIZE = 520, 230, 17
LARGEST_GAP = 0.15
"""Points further apart than this share of a long film's length are of different joints."""


def group_by_joint(outcome: Outcome) -> list[list[Keypoint]]:
    """One side's keypoints from the top down, split where a long film shows another joint."""
    result = outcome.result
    side = result.keypoints[0].side
    points = sorted((k for k in result.keypoints if k.side == side), key=lambda k: k.y)
    if result.image.rows < 2 * result.image.columns:
        return [points]
    groups = [[points[0]]]
    for above, point in zip(points, points[1:], strict=False):
        if point.y - above.y > LARGEST_GAP * result.image.rows:
            groups.append([])
        groups[-1].append(point)
    return groups


def draw_labelled_keypoints(outcome: Outcome, points: list[Keypoint], height: int) -> np.ndarray:
    """The points on a close view, each with a line to its name in the nearer margin."""
    image, side = outcome.image, points[0].side
    contours = [c.points for c in outcome.result.contours if c.side == side]
    spread = np.vstack([[(k.x, k.y) for k in points], *contours]) * image.pitch
    extent = np.maximum(1.25 * np.ptp(spread, axis=0), 0.07 * image.size.max())
    centre = (spread.min(axis=0) + spread.max(axis=0)) / 2
    crop = Crop.create_upright(centre, float(max(extent / (PANE, height))), (height, PANE))
    canvas = np.full((height, PANE + 2 * LABELS, 3), 22, np.uint8)
    pane = Pane(canvas[:, LABELS:-LABELS], image, crop)
    pane.draw_image(outcome.annotation.inverted, [])
    pane.draw_annotations(
        [Stroke(points=one, colour=BLUE, dashed=True) for one in contours], points, 1.2
    )
    places = pane.transform_points([(k.x, k.y) for k in points]) + [LABELS, 0]
    is_left = places[:, 0] < np.median(places[:, 0])
    for on_left in (True, False):
        y = 0.0
        for index in np.flatnonzero(is_left == on_left):
            name, y = points[index].name, max(places[index, 1], y + 1.5 * TEXT_SIZE)
            edge = LABELS if on_left else LABELS + PANE
            ends = np.array([places[index], (edge, y)]).round().astype(int).tolist()
            cv2.line(canvas, ends[0], ends[1], YELLOW[::-1], 1, cv2.LINE_AA)
            x = edge - 8 - measure_text_width(name, TEXT_SIZE) if on_left else edge + 8
            draw_text(canvas, name, x, y + TEXT_SIZE / 3, TEXT_SIZE, WHITE)
    return canvas


def save_image(path: Path, picture: np.ndarray) -> None:
    cv2.imwrite(str(path), picture, [cv2.IMWRITE_JPEG_QUALITY, 82])


def main() -> None:
    engine, options = Engine(), Options(overlay="none")
    pelvis = SAMPLES / "pelvis-xray.dysplasia.dcm"
    samples = {route: path for path, route in list_samples().items()} | {"pelvis-xray": pelvis}
    for route, path in samples.items():
        [outcome] = engine.run(route, path, options).outcomes
        groups = group_by_joint(outcome)
        height = 680 if len(groups) == 1 else 300
        save_image(
            DOCS / f"routes/{route}.jpg",
            np.vstack([draw_labelled_keypoints(outcome, g, height) for g in groups]),
        )
        if path == pelvis:
            save_image(DOCS / "overlay.jpg", render_overlay(outcome))


if __name__ == "__main__":
    main()
