"""Perthes disease through its stages: what it does to a hip's shape and to its density."""

from dataclasses import dataclass

import numpy as np

from orthoserve_training.anatomy.mesh import compute_gaussian, compute_smoothstep
from orthoserve_training.simulation.shapes import generate_noise

STAGES = ("healthy", "sclerosis", "subchondral fracture", "fragmentation", "collapse")
HEIGHT_LOST = ((0, 0), (0.08, 0.25), (0.14, 0.35), (0.3, 0.62), (0.3, 0.65))


@dataclass(frozen=True)
class Perthes:
    stage: int
    height_lost: float
    """A fraction of the epiphysis's height."""
    widening: float
    """A fraction of the head's width. The neck widens with it."""
    extrusion: float
    """The head's shift out of the socket, in its radii."""

    @classmethod
    def sample(cls, rng: np.random.Generator, diseased: bool) -> Perthes:
        stage = int(rng.integers(1, len(STAGES))) if diseased else 0
        lost = rng.uniform(*HEIGHT_LOST[stage])
        # Growth stops first; the head spreads only once it has collapsed.
        widening = (0, -0.07, -0.02, 0.07, 0.18)[stage] * rng.uniform(0, 1.8)
        return cls(stage, lost, widening, lost * rng.uniform(0, 0.55))

    def render_density(
        self, position: np.ndarray, radius: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Return the factor on the epiphysis's projected density.

        `position` is each pixel's position in it: -1 to 1 outward, and 0 to 1 from base to top.
        """
        shape = position.shape[:2]
        factor = 1 + rng.uniform(0, 0.06) * generate_noise(rng, shape, radius / 3)
        if not self.stage:
            return factor
        necrosis = compute_gaussian(
            position, np.array([rng.uniform(-0.1, 0.4), 0.6]), rng.uniform(0.5, 1.1)
        )
        factor += necrosis * rng.uniform(
            0.2 if self.stage == 4 else 0.5, 1.3 + 2 * self.height_lost
        )
        if self.stage == 2:
            depth = np.linalg.norm(position, axis=-1) - rng.uniform(0.68, 0.85)
            crescent = np.exp(-((depth / 0.06) ** 2)) * compute_smoothstep(
                position[..., 0], -0.6, 0
            )
            factor *= 1 - crescent * rng.uniform(0.4, 0.85)
        if self.stage >= 3:
            tall = generate_noise(
                rng, (shape[0] // 2 + 1, shape[1]), radius * rng.uniform(0.3, 0.55)
            )
            islands = np.repeat(tall, 2, axis=0)[: shape[0]]
            resorbed = np.maximum(
                compute_smoothstep(abs(islands), 0.3, 0.05), compute_smoothstep(islands, 0.7, 1.2)
            )
            factor *= 1 - resorbed * np.sqrt(necrosis) * rng.uniform(0.6, 1) / (self.stage - 2)
            factor *= 1 + 0.2 * generate_noise(rng, shape, radius / 6).clip(-2, 2)
        return factor
