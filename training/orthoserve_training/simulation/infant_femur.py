"""An infant's left femur, which has hardly any neck: no warp of an adult's looks like it."""

from dataclasses import dataclass

import numpy as np

from orthoserve_training.anatomy.mesh import Mesh, compute_smoothstep
from orthoserve_training.simulation.shapes import build_tube

DEPTHS = np.concatenate([[0, 0.02, 0.05], np.arange(0.1, 3, 0.08), np.arange(3, 15, 0.5)])
"""Of the cross-sections below the growth plate. All lengths are in radii of the head."""


@dataclass(frozen=True)
class InfantShaft:
    """On the axes lateral, up the shaft, and back, from the middle of the growth plate."""

    mesh: Mesh
    cortex: np.ndarray
    half_width: float
    """Of the growth plate."""

    @classmethod
    def sample(cls, rng: np.random.Generator, years: float) -> InfantShaft:
        half_width = rng.normal(0.76 + 0.02 * years, 0.06)
        # External rotation foreshortens the neck and shows the lesser trochanter.
        internal_rotation = rng.uniform(0.3, 1.25)
        lateral_extent = half_width + internal_rotation * (0.75 + 0.17 * years)
        level = rng.normal(0.85 + 0.15 * years, 0.1)
        shaft_width = rng.normal(1.28 - 0.08 * years, 0.09)
        outer = lateral_extent - rng.uniform(0.15, 0.4)
        inner = outer - shaft_width
        shoulder = (half_width + lateral_extent) / 2 + rng.normal(0.1 - 0.08 * years, 0.05)
        lateral = np.interp(
            DEPTHS,
            (0, level / 2, level, level + 0.4, level + 1.8, 9, 15),
            (
                half_width,
                shoulder,
                lateral_extent,
                (lateral_extent + outer) / 2,
                outer,
                outer,
                outer + 0.7,
            ),
        )
        waist = max(-half_width + rng.uniform(0.15, 0.35), inner - 0.55)
        medial = np.interp(
            DEPTHS,
            (0, 0.15, 0.6, 1.5, 2.7, 9, 15),
            (-half_width, -half_width, waist, (waist + inner) / 2, inner, inner, inner - 0.7),
        )
        lesser_trochanter = np.exp(-(((DEPTHS - level - 0.6) / 0.35) ** 2))
        medial -= lesser_trochanter * rng.uniform(0, 0.22) * (1.25 - internal_rotation)
        thickness = np.interp(DEPTHS, (0, 1.2, 3), (half_width, 0.9, shaft_width / 2))

        rod = build_tube(np.outer(DEPTHS, [0, -1, 0]), np.ones(len(DEPTHS)))
        x, y, z = rod.vertices.T
        middle, half, deep = (
            np.interp(-y, DEPTHS, line)
            for line in ((lateral + medial) / 2, (lateral - medial) / 2, thickness)
        )
        x, z = middle + x * half, z * deep
        slope, arch = rng.normal(0.08, 0.1), rng.uniform(0.03, 0.32)
        top = slope * x - arch * np.minimum(x**2 + z**2, 0.8)
        vertices = np.column_stack([x, y + top * compute_smoothstep(-y, 1.5, 0), z])
        cortex = 0.01 + rng.uniform(0.08, 0.17) * compute_smoothstep(-y, 0.4, 3.5)
        return cls(
            rod.replace_vertices(rod.diffuse_values(vertices, 2)).orient_faces(), cortex, half_width
        )
