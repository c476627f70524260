"""Metal in a left femur: prosthetic stems, and the screws, plates and nails that fix a fracture.

Positions are in millimetres from the native head's centre, as `MetalCanvas` takes them.
"""

import numpy as np

from orthoserve_training.anatomy.mesh import normalise_vectors
from orthoserve_training.simulation.cups import CEMENT, COBALT_CHROME, TITANIUM
from orthoserve_training.simulation.metal import MetalCanvas

STEM_DESIGNS: dict[str, dict[str, float]] = {
    "train": {
        "tapered_wedge": 3,
        "collared": 2,
        "cemented": 2.5,
        "winged": 1,
        "sleeved": 0.7,
        "short": 1,
        "fenestrated": 0.7,
    },
    "validation": {"cylindrical": 1},
    "test": {"conical": 1, "cemented_collared": 1},
}
"""The relative frequency of each design, by the one split that it appears in."""


def _get_shaft_axes(shaft: np.ndarray, tilt_degrees: float = 0.0) -> np.ndarray:
    """Return the lateral and the distal unit vector of the shaft, as rows."""
    distal = (
        normalise_vectors(shaft[1] - shaft[0]) @ [1, 1j] * np.exp(1j * np.radians(tilt_degrees))
    )
    return np.array([[distal.imag, -distal.real], [distal.real, distal.imag]])


def add_stem(
    canvas: MetalCanvas, head: np.ndarray, shaft: np.ndarray, design: str, rng: np.random.Generator
) -> np.ndarray:
    """Draw a stem in the canal through `shaft`, with its neck to `head`.

    Returns the unit vector from the head's centre along the neck.
    """
    axes = _get_shaft_axes(shaft, rng.normal(0, 1.2))
    offset, height = axes @ (shaft[0] - head)
    angle = np.radians(180 - rng.normal(131, 5))
    origin = shaft[0] + axes[1] * (max(offset, 25) / np.tan(angle) - height)
    head = axes @ (head - origin)
    up_neck = normalise_vectors(head)
    below_neck = np.array([up_neck[1], -up_neck[0]])
    base = up_neck * min(rng.uniform(12, 24), float(np.linalg.norm(head)) - 20)

    is_cemented = design.startswith("cemented")
    coefficient = rng.uniform(*(COBALT_CHROME if is_cemented or rng.random() < 0.3 else TITANIUM))
    girth = rng.uniform(0.75, 1.25) * (0.8 if is_cemented else 1)
    length = rng.uniform(60, 85) if design == "short" else rng.uniform(100, 170)
    waist, tip = girth * 7.5, girth * (6.5 if design == "cylindrical" else rng.uniform(2.5, 5))
    calcar = base + below_neck * rng.uniform(9, 16) * (0.75 if design == "conical" else 1)
    shoulder = np.array([girth * rng.uniform(6, 13), base[1] - rng.uniform(0, 12)])
    shoulder += {"winged": [7, -3], "short": [-6, 4]}.get(design, [0, 0])
    bend = np.array([-waist - rng.uniform(0, 6), rng.uniform(8, 22)])
    t = np.linspace(0, 1, 8)[:, None]
    medial_edge = (1 - t) ** 2 * calcar + 2 * t * (1 - t) * bend + t**2 * [-waist, 0.5 * length]
    neck_radius = rng.uniform(5, 7.5)
    body = np.array(
        [
            base - below_neck * (neck_radius + rng.uniform(1, 5)),
            *medial_edge,
            [-tip, length - 4],
            [0, length],
            [tip, length - 4],
            [waist, 0.5 * length],
            shoulder + [rng.uniform(0, 3), rng.uniform(2, 14)],
            shoulder,
        ]
    )

    def to_canvas(points: np.ndarray | list[np.ndarray] | list[list[float]]) -> np.ndarray:
        return origin + np.asarray(points) @ axes

    holes = [(np.array([rng.normal(-3, 3), shoulder[1] + 9]), 1.6)] * int(rng.random() < 0.5)
    if design == "fenestrated":
        holes += [(np.array([-4 + 0.1 * y, y]), 3.5) for y in (4, 8, 12, 26, 30, 34)]
    hole_centres = tuple((to_canvas(centre), radius) for centre, radius in holes)
    canvas.add_polygon(to_canvas(body), coefficient, rng.uniform(9, 16), hole_centres)
    neck = to_canvas([head, (head + base) / 2, base - 3 * up_neck])
    canvas.add_rod(neck, neck_radius * rng.uniform([1, 0.8, 1], [1, 1.15, 1.7]), coefficient)
    if design in ("collared", "cemented_collared", "fenestrated"):
        collar = [base - below_neck * 6, calcar + below_neck * rng.uniform(4, 10)]
        canvas.add_rod(to_canvas(collar), [3.5, 1.5], 2 * coefficient)
    if design == "sleeved":
        top = calcar[1] + 6
        sleeve = [[calcar[0] - 3, top], [-waist - 1, top + 42], [waist + 1, top + 42], [11, top]]
        canvas.add_polygon(to_canvas(sleeve), coefficient, 16)
    if is_cemented:
        mantle = body * [1.25, 1.08] + np.sign(body) * [2, 0] + rng.normal(0, 1, body.shape)
        canvas.add_polygon(to_canvas(mantle), rng.uniform(*CEMENT), 14)
    for level in rng.uniform(0, 70, rng.integers(1, 3) * (rng.random() < 0.12)):
        cable = [[-20, level + rng.normal(0, 3)], [0, level + 3], [19, level], [-20, level]]
        canvas.add_wire(to_canvas(cable), 1.4, 1.5)
    return -up_neck @ axes


def add_fixation(
    canvas: MetalCanvas, neck: np.ndarray, shaft: np.ndarray, rng: np.random.Generator
) -> None:
    """Draw cannulated screws, a sliding hip screw, a locking plate or a nail."""
    design = rng.choice(["screws", "sliding_screw", "locking_plate", "nail"])
    axes = _get_shaft_axes(shaft)
    coefficient = rng.uniform(*(TITANIUM if rng.random() < 0.5 else COBALT_CHROME))
    along = normalise_vectors(normalise_vectors(neck) + rng.normal(0, 0.1, 2))
    across, cortex = np.array([-along[1], along[0]]), rng.uniform(15, 21)
    tip = along * rng.uniform(-16, 0) + across * rng.normal(0, 3)
    length = (axes[0] @ (shaft[0] - tip) + cortex) / max(axes[0] @ along, 0.4)
    entry = tip + along * min(length, 115)
    if design in ("screws", "locking_plate"):
        for shift in np.array([-8, 8, 0])[: rng.integers(2, 4)] + rng.normal(0, 1.5):
            start = entry + across * shift * rng.uniform(0.6, 1.3)
            canvas.add_screw(start, tip + across * shift, 3.5, coefficient, rng.uniform(0.15, 0.5))
    else:
        canvas.add_screw(entry, tip, rng.uniform(5, 6.5), coefficient, rng.uniform(0.2, 0.35))
        if rng.random() < 0.4:
            canvas.add_screw(entry - 13 * across, tip - 13 * across, 3.2, coefficient, 0.25)
    if design == "nail":
        top = shaft[0] + axes[1] * (axes[1] @ (entry - shaft[0]) - rng.uniform(45, 65))
        path = top + np.array([[rng.uniform(0, 7), 0], [1, 60], [0, 85], [0, 230]]) @ axes
        canvas.add_rod(path, np.array([8, 7.5, 5.5, 5]) * rng.uniform(0.8, 1.1), coefficient)
    elif design != "screws":
        canvas.add_rod(np.array([entry, entry - 35 * along]), 6, coefficient * rng.integers(2))
        start = shaft[0] + axes[0] * cortex + axes[1] * (axes[1] @ (entry - shaft[0]))
        levels = np.arange(1, rng.integers(3, 7)) * rng.uniform(14, 20)
        plate = np.array([entry - 4 * axes[1], start + 15 * axes[1], start + levels[-1] * axes[1]])
        canvas.add_rod(plate + [[0], [0], [8]] * axes[1], rng.uniform(3, 5), 2 * coefficient)
        for level in levels:
            head = start + level * axes[1]
            canvas.add_screw(head, head + [-38, rng.normal(0, 3)] @ axes, 2.3, coefficient)
