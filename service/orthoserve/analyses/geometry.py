"""Plane geometry on points and directions held as complex numbers, x + iy."""

import math


class Unmeasurable(Exception):
    """Raised inside a formula with the reason that its measurement is null."""


def get_direction(start: complex, end: complex) -> complex:
    """Return the unit vector from `start` to `end`. Raises `Unmeasurable` if they coincide."""
    if abs(end - start) < 1e-6:
        raise Unmeasurable("coincident_points")
    return (end - start) / abs(end - start)


def get_angle_degrees(vector: complex) -> float:
    """Return the angle of `vector` from the x axis towards the y axis, from -180 to 180."""
    return math.degrees(math.atan2(vector.imag, vector.real))


def get_signed_angle(start: complex, end: complex) -> float:
    """Return the rotation in degrees from `start` to `end`, positive from x towards y."""
    return get_angle_degrees(end / start)


def get_angle_between(first: complex, second: complex) -> float:
    """Return the angle between the directions `first` and `second`, from 0 to 180 degrees."""
    return abs(get_signed_angle(first, second))


def project_onto(vector: complex, along: complex) -> float:
    """Return the component of `vector` in the unit direction `along`."""
    return (vector / along).real


def get_distance_from_line(point: complex, through: complex, along: complex) -> float:
    """Return the signed distance of `point` from a line; positive on the side of i * `along`."""
    return ((point - through) / along).imag


def fit_circle(a: complex, b: complex, c: complex) -> tuple[complex, float]:
    """Return the centre and radius of the circle through `a`, `b` and `c`."""
    if abs((get_direction(a, c) / get_direction(a, b)).imag) < 1e-3:
        raise Unmeasurable("points_in_line")
    ratio = (c - a) / (b - a)
    centre = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
    return centre, abs(centre - a)
