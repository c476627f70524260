"""Draws a dial of the pose, and the lines by which a reader can check it."""

import math
from contextlib import suppress

from orthoserve.analyses.drawing_builder import (
    BLUE,
    GREEN,
    GREY,
    PINK,
    WHITE,
    YELLOW,
    DrawingBuilder,
)
from orthoserve.analyses.geometry import Unmeasurable
from orthoserve.analyses.pelvic_axes import HipAxes, select_reference_landmark
from orthoserve.analyses.pelvis_tilt.quantities import OBTURATOR_RATIO
from orthoserve.analyses.pelvis_tilt.scheme import OBTURATOR
from orthoserve.analyses.points import Points
from orthoserve.result import SIDES, Drawing, Findings

DIAL_DEGREES = 25


def draw(points: Points, findings: Findings) -> Drawing:
    builder = DrawingBuilder(points)
    if findings.get(OBTURATOR_RATIO.name).value is not None:
        for side in SIDES:
            builder.add_line(GREEN, *(points.get_keypoint(name, side) for name in OBTURATOR))
    with suppress(Unmeasurable):
        right, left = (
            points.get_keypoint(select_reference_landmark(points), side) for side in SIDES
        )
        width, middle = abs(left - right), (left + right) / 2
        leftward, up = HipAxes(points, "left").axes
        builder.add_line(
            YELLOW, right - 0.7 * width * leftward, left + 0.7 * width * leftward, dashed=True
        )
        for side, outward in zip(SIDES, (-leftward, leftward), strict=True):
            builder.add_caption(side[0].upper(), middle + (1.4 * outward + 0.4 * up) * width)
        _draw_dial(
            builder,
            points,
            findings,
            middle + 0.85 * width * up,
            0.4 * width * leftward,
            0.4 * width * up,
        )

        # Rotation moves the symphysis off the wings' midline; tilt moves it down or up.
        symphysis = sum(points.get_keypoint("pubis", side) for side in SIDES) / 2
        builder.add_line(PINK, symphysis, symphysis - ((symphysis - middle) / up).real * up)
        wings = sum(points.get_keypoint("iliac_wing", side) for side in SIDES) / 2
        base = wings + ((symphysis - wings) / up).real * up
        builder.add_line(BLUE, base + 0.3 * width * up, base - 0.25 * width * up, dashed=True)
        builder.add_line(BLUE, base, symphysis)
    return builder.drawing


def _draw_dial(
    builder: DrawingBuilder,
    points: Points,
    findings: Findings,
    centre: complex,
    leftward: complex,
    up: complex,
) -> None:
    """Add a dial on which the pelvis's front points to a cross whose arms are the intervals."""

    def map_pose(rotation: float, tilt: float) -> complex:
        return centre + (rotation * leftward - tilt * up) / DIAL_DEGREES

    limit = points.thresholds.positioning_limit
    builder.add_circle(WHITE, centre, abs(up))
    builder.add_line(GREY, centre - leftward, centre + leftward, dashed=True)
    builder.add_line(GREY, centre - up, centre + up, dashed=True)
    if points.has_flag("mature_skeleton", None):
        for edge in (-limit, limit):
            half_chord = math.sqrt(DIAL_DEGREES**2 - min(limit, DIAL_DEGREES) ** 2)
            builder.add_line(GREEN, map_pose(edge, -half_chord), map_pose(edge, half_chord))
    else:
        builder.add_circle(GREEN, centre, abs(up) * limit / DIAL_DEGREES)
    tilt, rotation = findings.get("tilt"), findings.get("rotation")
    if tilt.value is not None and rotation.value is not None:
        builder.add_line(WHITE, centre, map_pose(rotation.value, tilt.value))
        if tilt.interval and rotation.interval:
            builder.add_line(PINK, *(map_pose(rotation.value, end) for end in tilt.interval))
            builder.add_line(BLUE, *(map_pose(end, tilt.value) for end in rotation.interval))
