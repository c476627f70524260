"""A child's socket and where the head lies in it: healthy, dysplastic, subluxated or dislocated.

Everything is for a left hip, in radii of the socket from its centre: x lateral and y down.
"""

from dataclasses import dataclass

import numpy as np

from orthoserve_training.anatomy.mesh import compute_smoothstep

ROOF_MEDIAL, ROOF_LATERAL, RIM_LEVEL = -0.45, 1.0, -1.1
DISLOCATION_PATH = ((0, 0.35, 0.65, 1), (0.1, 0.9, 1.45, 1.75), (0, 0.12, 0.65, 2.0))
"""A displaced head's path: the fraction of it travelled, the shift outward and the rise."""


@dataclass(frozen=True)
class ChildHip:
    roof_rise: float
    """How far the rim is lifted, which steepens the roof."""
    roof_sag: float
    """Positive fills in the roof's hollow, as in a socket that the head does not press on."""
    wall_flare: float
    """The outward slope of the ilium above the rim. Much of it blunts the rim."""
    notch: float
    """The depth of a step in the roof, 0 where there is none."""
    notch_position: float
    displacement: float
    """0 in the socket, up to 1 high on the wing."""
    relative_maturity: float
    """Its maturity over the child's: a displaced head ossifies late."""

    @classmethod
    def sample(cls, rng: np.random.Generator, immaturity: float, dysplastic: bool) -> ChildHip:
        # Older children are seldom left dislocated: their heads are mostly subluxated.
        travelled = rng.random() ** (2.2 - 1.2 * immaturity)
        displacement = travelled if dysplastic and rng.random() < 0.7 else 0.0
        severity = rng.uniform(0.2, 0.75) + 0.35 * displacement if dysplastic else 0.0
        is_notched = rng.random() < (0.45 if dysplastic else 0.08)
        return cls(
            roof_rise=rng.normal(-0.08, 0.07)
            + rng.uniform(0.05, 0.35) * immaturity
            + 0.6 * severity,
            roof_sag=rng.uniform(0, 0.13) * immaturity + rng.uniform(0, 0.14) * severity,
            wall_flare=rng.uniform(0.05, 0.45) + rng.uniform(0, 0.4) * immaturity + 0.15 * severity,
            notch=rng.uniform(0.1, 0.25) if is_notched else 0.0,
            notch_position=rng.uniform(0.55, 0.8),
            displacement=displacement,
            relative_maturity=1 - rng.uniform(0.1, 0.6) * severity * immaturity**0.5,
        )

    def sample_head_shift(self, rng: np.random.Generator) -> np.ndarray:
        if not self.displacement:
            return np.zeros(3)
        stops, *path = DISLOCATION_PATH
        outward, rise = (np.interp(self.displacement, stops, axis) for axis in path)
        scatter = rng.normal(0, 0.12, 3) * self.displacement
        return np.array([outward, -rise, 0.4 * rise]) + scatter

    def compute_ilium_shift(self, offset: np.ndarray) -> np.ndarray:
        """Return the displacement of pelvic vertices at `offset`; zero for pubis and ischium."""
        x, y, _ = offset.T
        along = np.clip((x - ROOF_MEDIAL) / (ROOF_LATERAL - ROOF_MEDIAL), 0, 1.3)
        over_socket = compute_smoothstep(y, -0.15, -0.5) * compute_smoothstep(y, -4.5, -1.2)
        near_roof = compute_smoothstep(y, -0.15, -0.5) * compute_smoothstep(y, -2.2, -1.2)
        hollow = np.sin(np.pi * np.minimum(along, 1))
        beyond_notch = compute_smoothstep(x, self.notch_position - 0.04, self.notch_position + 0.12)
        above_rim = np.clip(RIM_LEVEL - y, 0, 1.1) * compute_smoothstep(y, -5.5, -2.2)
        shift = np.zeros_like(offset)
        shift[:, 0] = self.wall_flare * above_rim * compute_smoothstep(x, -0.8, 0.8)
        shift[:, 0] -= 0.25 * max(self.roof_rise, 0) * along * near_roof
        shift[:, 1] = (self.roof_sag * hollow - self.notch * beyond_notch) * near_roof
        shift[:, 1] -= self.roof_rise * along * over_socket
        return shift

    def compute_roof_density(self, offset: np.ndarray) -> np.ndarray:
        """Return 1 at each `offset` where the roof has its dense line, which ends at a notch."""
        if not self.notch:
            return np.ones(len(offset))
        return compute_smoothstep(
            offset[:, 0], self.notch_position + 0.04, self.notch_position - 0.04
        )
