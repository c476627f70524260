"""A pelvis and femur made of balls and rods, so that the simulator can be tested with no data."""

from functools import cache

import numpy as np

from orthoserve_training.anatomy.library import Library
from orthoserve_training.anatomy.mesh import extract_mesh, merge_meshes
from orthoserve_training.anatomy.sources import Subject

SOCKET, SOCKET_RADIUS, HEAD_RADIUS = np.array([88.0, 0, 0]), 26, 23


def build_solid(low, high, inside):
    grid = np.stack(
        np.meshgrid(*map(np.arange, low, high, [2] * 3, strict=True), indexing="ij"), axis=-1
    )
    mesh = extract_mesh(inside(grid), np.full(3, 2.0))
    return mesh.replace_vertices(mesh.vertices + low)


def is_in_ellipsoid(grid, centre, radii):
    return np.linalg.norm((grid - centre) / radii, axis=-1) < 1


def is_in_rod(grid, start, end, radius):
    along = np.subtract(end, start)
    fraction = np.clip((grid - start) @ along / (along @ along), 0, 1)
    return is_in_ellipsoid(grid - fraction[..., None] * along, start, radius)


def hip_bone(grid):
    cup = is_in_ellipsoid(grid, SOCKET, 36) & ((grid - SOCKET) @ [0.72, 0.62, -0.3] < -2)
    wing = is_in_ellipsoid(grid, (95, -85, 5), (42, 58, 12)) | is_in_rod(
        grid, (118, -90, -50), (95, -60, 5), 9
    )
    rami = is_in_rod(grid, (62, 0, -20), (10, 22, -50), 9) | is_in_rod(
        grid, (70, 10, 25), (58, 68, 25), 11
    )
    brim = is_in_rod(grid, (85, -40, 10), (10, -95, 70), 12)
    return (cup | wing | rami | brim) & ~is_in_ellipsoid(grid, SOCKET, SOCKET_RADIUS)


def is_in_femur(grid):
    shaft = is_in_rod(grid, (48, 12, 8), (2, 400, 0), 15) | is_in_rod(
        grid, (0, 0, 0), (42, 36, 7), 15
    )
    condyles = is_in_ellipsoid(grid, (22, 410, 5), (16, 22, 28)) | is_in_ellipsoid(
        grid, (-22, 410, 5), (16, 22, 28)
    )
    return is_in_ellipsoid(grid, (0, 0, 0), HEAD_RADIUS) | shaft | condyles


@cache
def phantom_library():
    left = build_solid((-4, -150, -70), (150, 90, 90), hip_bone)
    bones = {
        "pelvis": merge_meshes([left, left.mirror_x()]),
        "femur_l": build_solid((-44, -30, -32), (70, 440, 40), is_in_femur),
    }
    library = Library()
    library.add_subject(Subject("phantom", bones))
    return library
