"""The bearing of a replaced left hip: cups, bipolar shells and prosthetic heads.

Positions are in millimetres from the native head's centre, as `MetalCanvas` takes them.
"""

from dataclasses import dataclass

import numpy as np

from orthoserve_training.simulation.metal import MetalCanvas

TITANIUM, COBALT_CHROME, CERAMIC, CEMENT = (0.12, 0.45), (0.5, 1.1), (0.05, 0.3), (0.012, 0.05)
"""Ranges of the attenuation coefficient, per millimetre."""
HEAD_RADII = (11.1, 14, 14, 16, 16, 18, 18, 20)

CUP_DESIGNS: dict[str, dict[str, float]] = {
    "train": {
        "hemispherical": 4,
        "low_profile": 2,
        "multi_hole": 1,
        "ceramic_liner": 1.5,
        "dual_mobility": 1,
        "threaded": 0.7,
        "solid": 1.5,
        "cemented_ring": 1.6,
        "cemented_ring_and_arc": 0.8,
        "cemented_unmarked": 0.7,
    },
    "validation": {"finned": 3, "thick_pole": 3, "cemented_tagged_ring": 1},
    "test": {"spiked": 2, "flared_rim": 2, "locking_ring": 2, "cemented_double_ring": 1.5},
}
"""The relative frequency of each design, by the one split that it appears in."""


@dataclass(frozen=True)
class Cup:
    centre: np.ndarray
    radius: float
    axes: np.ndarray
    """Rows: the rim's long axis (lateral), its short axis (inferior), and the opening."""

    @classmethod
    def orient(cls, centre: np.ndarray, radius: float, inclination: float, version: float) -> Cup:
        """Return a cup at the radiographic `inclination` and `version`, in degrees."""
        i, v = np.radians([inclination, version])
        long_axis = np.array([np.cos(i), -np.sin(i), 0])
        opening = np.array([np.sin(i) * np.cos(v), np.cos(i) * np.cos(v), np.sin(v)])
        short_axis = np.array([np.sin(i) * np.sin(v), np.cos(i) * np.sin(v), -np.cos(v)])
        return cls(centre, radius, np.array([long_axis, short_axis, opening]))

    @property
    def opening(self) -> np.ndarray:
        return self.axes[2]

    def get_direction(self, latitude: float, longitude: float) -> np.ndarray:
        """Return the unit vector at these degrees from the equator and from the lateral end."""
        up, around = np.radians([latitude, longitude])
        return [np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), -np.sin(up)] @ self.axes

    def get_ring(self, radius: float, level: float, degrees: np.ndarray) -> np.ndarray:
        """Return points of the circle that lies `level` beyond the centre."""
        angles = np.radians(degrees)
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) @ self.axes[:2]
        return self.centre + radius * ring + level * self.opening

    def get_rim_keypoints(self, radius: float, level: float) -> np.ndarray:
        """Return the lateral, medial and inferior vertices of that circle's projected ellipse."""
        return self.get_ring(radius, level, np.array([0, 180, 90]))[:, :2]


FULL_CIRCLE = np.linspace(0, 360, 49)


def sample_cup(radius: float, rng: np.random.Generator) -> Cup:
    """Return a cup that is reamed into the socket of a native head of `radius`."""
    centre = np.array([rng.normal(-2, 2.2), rng.normal(-1, 2.2), 0])
    inclination = float(np.clip(rng.normal(44, 10), 12, 80))
    version = float(min(abs(rng.normal(18, 12)), 52))
    return Cup.orient(centre, radius + rng.uniform(2, 7), inclination, version)


def add_cup(
    canvas: MetalCanvas, cup: Cup, design: str, rng: np.random.Generator
) -> tuple[np.ndarray | None, float]:
    """Draw a cup. Return its rim's keypoints (None without a marker) and its cavity's radius."""
    if design.startswith("cemented"):
        return _add_cemented_cup(canvas, cup, design, rng), cup.radius - 9
    radius, opening = cup.radius, cup.opening
    is_opaque = design in ("solid", "dual_mobility")
    coefficient = rng.uniform(*(COBALT_CHROME if is_opaque else TITANIUM))
    wall = rng.uniform(2.5, 6.5)
    rim = -radius * (rng.uniform(0.08, 0.25) if design == "low_profile" else rng.uniform(0, 0.06))
    holes = _sample_holes(cup, design, rng)
    cavity_shift = rng.uniform(1.5, 3) if design == "thick_pole" else rng.uniform(0, 1)
    canvas.add_shell(cup.centre, radius, coefficient, opening, rim, wall, holes, cavity_shift)
    for hole in holes[1 : 1 + rng.choice(4, p=[0.4, 0.25, 0.25, 0.1])]:
        start = cup.centre + hole * (radius - wall / 2)
        tip = start + (hole + rng.normal(0, 0.12, 3)) * rng.uniform(18, 40)
        canvas.add_screw(start, tip, rng.uniform(2.5, 3.5), rng.uniform(*TITANIUM))
    if design == "ceramic_liner":
        liner = rng.uniform(*CERAMIC) if rng.random() < 0.7 else rng.uniform(*COBALT_CHROME)
        canvas.add_shell(cup.centre, radius - wall, liner, opening, rim, rng.uniform(3, 6))
    rim_radius = float(np.sqrt(radius**2 - rim**2))
    if design not in ("flared_rim", "threaded") and rng.random() < 0.4:
        lip = min(wall, 4.5)
        ring = cup.get_ring(rim_radius - lip / 2, rim, FULL_CIRCLE)
        canvas.add_wire(ring, lip, 1.5 * lip * coefficient)
    if design == "flared_rim":
        rim_radius += rng.uniform(0.8, 1.5)
        for level in (-0.8, -2.2):
            canvas.add_wire(cup.get_ring(rim_radius - 0.8, rim + level, FULL_CIRCLE), 1.6, 1.2)
    if design == "locking_ring":
        canvas.add_wire(cup.get_ring(radius - wall - 0.5, rim - 2, FULL_CIRCLE[3:]), 1.3, 0.9)
    if design == "threaded":
        for level in np.arange(rim - 2, -0.75 * radius, -rng.uniform(3.5, 5)):
            crest = np.sqrt(radius**2 - level**2) + 1.3
            canvas.add_wire(cup.get_ring(crest, level, FULL_CIRCLE), 1.0, 2 * coefficient)
    if design in ("spiked", "finned"):
        count, latitude, length = (3, 55, 7) if design == "spiked" else (8, 15, 3)
        for longitude in np.arange(count) * 360 / count + rng.uniform(0, 360):
            base = cup.centre + cup.get_direction(latitude, longitude) * (radius - 1)
            canvas.add_rod(np.array([base, base - opening * (length + 3)]), [2, 0.5], coefficient)
    return cup.get_rim_keypoints(rim_radius, rim), radius - wall - 2.5


def _sample_holes(cup: Cup, design: str, rng: np.random.Generator) -> np.ndarray:
    """Return the apical hole's direction, then those of the screw holes."""
    if design in ("dual_mobility", "threaded") or rng.random() < 0.2:
        return np.zeros((0, 3))
    start = rng.normal(-45, 25)
    angles = [(90, 0), *((rng.uniform(42, 60), start + 45 * i) for i in range(rng.integers(4)))]
    if design == "multi_hole":
        angles += [(rng.uniform(22, 50), start + 130 + 35 * i) for i in range(7)]
    return np.array([cup.get_direction(*pair) for pair in angles])


def _add_cemented_cup(
    canvas: MetalCanvas, cup: Cup, design: str, rng: np.random.Generator
) -> np.ndarray | None:
    """Draw the cement around a radiolucent polyethylene cup, and the cup's marker wires."""
    radius, coefficient = cup.radius - rng.uniform(2, 4), rng.uniform(*CEMENT)
    mantle, lean = rng.uniform(3, 7), Cup.orient(cup.centre, 0, *rng.normal([45, 15], 8))
    canvas.add_shell(
        cup.centre, radius + mantle, coefficient, lean.opening, rng.normal(-2, 2), mantle
    )
    for _ in range(rng.integers(3, 10)):
        direction = cup.get_direction(rng.uniform(0, 80), rng.normal(0, 80))
        plug = cup.centre + direction * (radius + mantle)
        canvas.add_shell(plug, rng.uniform(3, 8), coefficient, cup.opening, rng.uniform(0, 8))
    if design == "cemented_unmarked":
        return None
    level, diameter, attenuation = -rng.uniform(0.5, 4), rng.uniform(0.6, 1.3), rng.uniform(0.5, 2)
    arc = np.linspace(0, rng.choice([360, 345]), 49) + rng.uniform(0, 360)
    canvas.add_wire(cup.get_ring(radius, level, arc), diameter, attenuation)
    if design == "cemented_double_ring":
        ring = cup.get_ring(0.55 * radius, -0.83 * radius, FULL_CIRCLE)
        canvas.add_wire(ring, diameter, attenuation)
    if design == "cemented_tagged_ring":
        [tag] = cup.get_ring(radius, level, arc[:1])
        canvas.add_wire(np.array([tag, tag - 6 * cup.opening]), 1.5 * diameter, attenuation)
    if design == "cemented_ring_and_arc":
        longitude = rng.normal(0, 20)
        meridian = np.array([cup.get_direction(up, longitude) for up in np.linspace(5, 175, 24)])
        canvas.add_wire(cup.centre + radius * meridian, diameter, attenuation)
    return cup.get_rim_keypoints(radius, level)


def sample_head(
    cup: Cup, cavity_radius: float, rng: np.random.Generator
) -> tuple[np.ndarray, float, float]:
    """Return the centre, radius and coefficient of a head in `cup`, sometimes with liner wear."""
    radius = min(float(rng.choice(HEAD_RADII)) * rng.uniform(0.95, 1.1), max(cavity_radius, 11))
    wear = np.array([rng.normal(0, 0.5), -1, 0]) * rng.uniform(0, 3) * (rng.random() < 0.3)
    material = CERAMIC if rng.random() < 0.3 else COBALT_CHROME
    return cup.centre + cup.opening * rng.uniform(0, 4.5) + wear, radius, rng.uniform(*material)


def add_bipolar_shell(canvas: MetalCanvas, radius: float, rng: np.random.Generator) -> None:
    """Draw the mobile shell of a bipolar hemiarthroplasty, which is more than a hemisphere."""
    shell = Cup.orient(np.zeros(3), radius, rng.normal(52, 18), rng.normal(8, 16))
    rim, wall = radius * rng.uniform(0.22, 0.62), rng.uniform(1.5, 5)
    canvas.add_shell(shell.centre, radius, rng.uniform(0.2, 1), shell.opening, rim, wall)
    if rng.random() < 0.3:
        canvas.add_wire(shell.get_ring(0.65 * radius, rim - 3, FULL_CIRCLE[3:]), 1.2, 1)
