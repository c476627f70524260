"""Simulated frames: a map of echoes, the shadows of its bones, and speckle.

Lengths are in head radii from the corner of the bony roof; x runs caudally and y into the body.
"""

import cv2
import numpy as np

from orthoserve_training.anatomy.mesh import compute_smoothstep, normalise_vectors
from orthoserve_training.simulation.shapes import generate_noise
from orthoserve_training.ultrasound.contours import HipContours, sample_ellipse
from orthoserve_training.ultrasound.frames import Frame

VIEWS = {"coronal": 0.8, "transverse": 0.13, "other": 0.07}


def simulate_frame(
    rng: np.random.Generator, view: str | None = None, alpha: float | None = None, radius: int = 40
) -> Frame:
    """Return a frame with a head of `radius` pixels. A is_given `alpha` has a standard plane."""
    view = view or str(rng.choice(list(VIEWS), p=list(VIEWS.values())))
    plane = (rng.random(3) > 0.07) | (alpha is not None)
    hip = _draw_anatomy(rng, view, alpha, is_straight=plane[1])
    scene = Scene(rng, hip, radius)
    scene.add_muscles()
    if view == "other":
        scene.add_organs()
    else:
        scene.add_joint(has_labrum=plane[2] and view == "coronal")
        scene.add_bones(view, has_limb=plane[0])
    hip = HipContours(
        hip.wing,
        hip.roof[: 2 + plane[0]],
        hip.head,
        hip.labrum if plane[2] else hip.labrum * np.nan,
    )
    pixels = scene.render_image()
    image_file = np.array([[0, 0], pixels.shape[::-1]]) - 0.5
    return Frame(
        pixels, image_file, view, hip.transform_points(scene.to_pixels), tuple(plane.astype(float))
    )


def _get_direction(degrees: float) -> np.ndarray:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def _draw_anatomy(
    rng: np.random.Generator, view: str, alpha: float | None, is_straight: bool
) -> HipContours:
    is_given, alpha = alpha is not None, alpha or rng.uniform(28, 78)
    slope = rng.normal(-1.5, 3.5) if is_straight else rng.choice([-1, 1]) * rng.uniform(21, 38)
    limb = _get_direction(alpha) * rng.uniform(0.8, 1.25)
    hollow = limb * rng.uniform(0.45, 0.6) + _get_direction(alpha + 90) * (
        rng.uniform(0, 0.1) if alpha > 42 else -0.02
    )
    coverage = 0.56 + (alpha - 62) * 0.011 + rng.normal(0, 0.01 if is_given else 0.08)
    if alpha < 48 and not is_given and rng.random() < 0.6:
        coverage = rng.uniform(-0.35, 0.25)
    depth = 2 * coverage - 1.07
    # The head rests on the roof's cartilage, and rides up over it when it dislocates.
    gap = 1 + rng.uniform(0.08, 0.3) + 0.006 * max(62 - alpha, 0)
    x = max(
        p[0] + np.sqrt(max(gap**2 - (p[1] - depth) ** 2, 0))
        for p in (np.zeros(2), hollow, limb * 0.9)
    )
    centre = np.array([max(x, 0.8) - rng.uniform(0, 3) * max(0.05 - coverage, 0), depth])
    bearing = rng.normal(218, 7) if coverage > 0.12 else rng.uniform(135, 235)
    labrum = centre + _get_direction(bearing) * rng.uniform(1.05, 1.15)
    labrum[1] = min(labrum[1], -0.3)
    if view == "transverse":
        slope, limb = (
            -rng.uniform(5, 45),
            _get_direction(rng.uniform(50, 90)) * rng.uniform(0.6, 1.1),
        )
        hollow, centre = (
            limb / 2 + [0.08, 0],
            np.array([rng.uniform(0.6, 1.1), rng.uniform(-0.1, 0.4)]),
        )
    length = rng.uniform(1, 2.8)
    along = np.linspace(-length, -0.15, 6)
    wing = np.column_stack(
        [along, along * np.tan(np.radians(slope)) + rng.normal(0, 0.012) * along**2]
    )
    head = sample_ellipse(centre[0], centre[1], rng.normal(0.97, 0.04), 1, rng.normal(0, 20))
    return HipContours(wing, np.array([[0, 0.02], hollow, limb]), head, labrum)


class Scene:
    def __init__(self, rng: np.random.Generator, hip: HipContours, radius: int) -> None:
        self.rng, self.hip, self.radius = rng, hip, radius
        self.low = np.array([hip.wing[0, 0], min(hip.centre[1], 0) - rng.uniform(1.5, 2.8)])
        high = np.array([max(hip.centre[0], 0.6) + rng.uniform(1.05, 2.4), rng.uniform(1.9, 3.4)])
        columns, rows = ((high - self.low) * radius).astype(int)
        self.shape = (rows, columns)
        self.x = (np.arange(columns, dtype=np.float32) / radius + np.float32(self.low[0]))[None]
        self.y = (np.arange(rows, dtype=np.float32) / radius + np.float32(self.low[1]))[:, None]
        self.echo = np.zeros(self.shape, np.float32)
        self.bones = np.zeros(self.shape, np.float32)

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        return (points - self.low) * self.radius

    def _render_mask(self, curve: np.ndarray, width: float | None = None) -> np.ndarray:
        """Return the mask of `curve` filled, or as a line of `width`."""
        mask, pixels = (
            np.zeros(self.shape, np.uint8),
            [(self.to_pixels(curve) * 8).astype(np.int32)],
        )
        if width:
            cv2.polylines(mask, pixels, False, 255, max(round(width * self.radius) - 1, 1), shift=3)
        else:
            cv2.fillPoly(mask, pixels, 255, shift=3)
        return cv2.GaussianBlur(mask, (0, 0), self.radius / 40) / np.float32(255)

    def _paint_echo(self, mask: np.ndarray, echo: float | np.ndarray) -> None:
        self.echo += mask * (echo - self.echo)

    def _draw_texture(self, grain: float, depth: float) -> np.ndarray:
        return np.exp(depth * generate_noise(self.rng, self.shape, grain * self.radius))

    def _sample_arc(
        self, centre: np.ndarray, radius: float, start: float, end: float
    ) -> np.ndarray:
        return centre + radius * _get_direction(np.linspace(start, end, 16)).T  # type: ignore[arg-type]

    def add_muscles(self) -> None:
        """Add layers that drape over the head and flatten towards the skin."""
        rng, (x, y) = self.rng, self.hip.centre.astype(np.float32)
        mound = np.exp(-(((self.x - x - rng.uniform(0, 0.6)) / rng.uniform(1.2, 2.2)) ** 2))
        lift = mound * (1 - y) * np.clip((self.y - self.low[1]) / (y - 1 - self.low[1]), 0, 1.1)
        fibres = generate_noise(rng, (160, 14), 1)
        level = (self.y + lift * rng.uniform(0.6, 1) - self.low[1]) * rng.uniform(9, 20) + 5
        across = np.broadcast_to((self.x + 3) * rng.uniform(0.5, 1.6), self.shape)
        layers = cv2.remap(
            fibres, across.astype(np.float32), level.astype(np.float32), cv2.INTER_LINEAR
        )
        fascia = np.maximum(layers - rng.uniform(0, 0.7), 0) * rng.uniform(0.3, 0.7)
        self.echo = (
            rng.uniform(0.12, 0.42) + fascia * compute_smoothstep(self.y, 0.6, -0.2)
        ) * self._draw_texture(0.8, 0.22)

    def add_organs(self) -> None:
        """Add cysts, vessels, bright walls and long bones, but no hip."""
        rng = self.rng
        self._paint_echo(
            compute_smoothstep(self.y, -1, 0) + 0 * self.x,
            rng.uniform(0.15, 0.5) * self._draw_texture(rng.uniform(0.2, 1), 0.4),
        )
        for _ in range(rng.integers(5)):
            (x, y), (first, second) = rng.uniform([-1, -1], [2.5, 2]), rng.uniform(0.2, 1.6, 2)
            organ = sample_ellipse(x, y, first, second, rng.normal(0, 40))
            self._paint_echo(self._render_mask(organ, 0.2), rng.uniform(0.3, 0.9))
            self._paint_echo(self._render_mask(organ), rng.uniform(0, 0.5) ** 2 * 2)
        if rng.random() < 0.3:
            self._add_bone(
                np.column_stack([np.linspace(-3, rng.uniform(0, 4), 5), rng.normal(0.5, 0.1, 5)])
            )

    def add_joint(self, has_labrum: bool) -> None:
        rng, hip, centre = self.rng, self.hip, self.hip.centre
        cartilage, fibrous = rng.uniform(0.02, 0.22), rng.uniform(0.35, 0.8)
        start = np.array([-rng.uniform(0.05, 0.45), -0.1])
        bearing = np.degrees(np.arctan2(*(hip.labrum - centre)[::-1])) % 360
        capsule = np.vstack(
            [
                start,
                self._sample_arc(
                    centre, rng.uniform(1.05, 1.14), max(bearing + 12, 228), rng.uniform(270, 330)
                ),
            ]
        )
        self._paint_echo(
            self._render_mask(np.vstack([capsule, centre, hip.roof[::-1]])),
            cartilage * rng.uniform(0.5, 1.5),
        )
        self._paint_echo(
            self._render_mask(capsule, rng.uniform(0.07, 0.18)),
            fibrous * self._draw_texture(0.4, 0.3),
        )
        floor = self._sample_arc(
            np.array([max(centre[0], 1.1), max(centre[1], -0.1)]),
            1.13,
            rng.uniform(40, 75),
            rng.uniform(105, 145),
        )
        self._paint_echo(
            self._render_mask(floor, rng.uniform(0.1, 0.35)),
            rng.uniform(0.15, 0.75) * self._draw_texture(0.4, 0.3),
        )
        self.deep = floor.mean(axis=0) + [rng.normal(0, 0.15), rng.uniform(0.75, 1.05)]
        if has_labrum:
            self._paint_echo(
                self._render_mask(hip.compute_labrum_contour()), fibrous * rng.uniform(0.85, 1.3)
            )
        sinusoids = generate_noise(rng, (self.shape[0], self.shape[1] // 3), self.radius / 16)
        sinusoids = np.maximum(cv2.resize(sinusoids, self.shape[::-1]) - 1, 0) * rng.uniform(
            0, 0.35
        )
        self._paint_echo(
            self._render_mask(hip.head), cartilage * self._draw_texture(1, 0.25) + sinusoids
        )
        self.cartilage = cartilage

    def add_bones(self, view: str, has_limb: bool) -> None:
        rng, hip, centre = self.rng, self.hip, self.hip.centre
        if view == "transverse":
            bottom = centre + [rng.uniform(-0.1, 0.4), rng.uniform(1.05, 1.3)]
            ischium = bottom + _get_direction(-rng.uniform(35, 70)) * rng.uniform(0.6, 1.1)
            beyond = ischium + _get_direction(rng.uniform(-20, 40)) * rng.uniform(0.1, 0.7)
            self._add_bone(
                np.array([bottom - [rng.uniform(0.1, 0.6), 0.1], bottom, ischium, beyond])
            )
            self._add_bone(hip.wing, rng.uniform(0.2, 0.9))
            self._add_bone(np.vstack([hip.wing[-1], hip.roof]))
            return
        if rng.random() < 0.5:
            # With the leg straight, the femur's bony edge and its trochanter are in the plane.
            edge = centre + [rng.uniform(1.3, 1.9), rng.uniform(-0.2, 0.3)]
            self._paint_echo(
                self._render_mask(sample_ellipse(edge[0] - 0.3, edge[1] - 0.7, 0.9, 0.6)),
                self.cartilage,
            )
            self._add_bone(
                np.vstack(
                    [self._sample_arc(edge, 0.85, rng.uniform(175, 215), 275), edge + [2, -0.7]]
                ),
                rng.uniform(0.4, 0.9),
            )
        if rng.random() < 0.2:
            self._add_bone(
                self._sample_arc(centre + rng.normal(0, 0.1, 2), rng.uniform(0.08, 0.35), 200, 340),
                0.7,
            )
        if rng.random() < 0.8:
            self._add_bone(
                self._sample_arc(self.deep, rng.uniform(0.25, 0.45), 215, 325),
                rng.uniform(0.3, 0.9),
            )
        roof = (
            hip.roof if has_limb else np.array([hip.roof[0], hip.roof[1] * rng.uniform(0.2, 0.7)])
        )
        self._add_bone(np.vstack([hip.wing, roof[:1]]))
        # The roof lies along the beam, so it echoes weakly, apart from its lower limb.
        self._add_bone(roof, rng.uniform(0.3, 0.9))
        if has_limb:
            self._add_bone(
                np.array([roof[2] - 0.2 * normalise_vectors(roof[2] - roof[1]), roof[2]]),
                rng.uniform(0.45, 1),
            )

    def _add_bone(self, curve: np.ndarray, strength: float = 1.0) -> None:
        rng, below = self.rng, np.column_stack([curve[::-1, 0], np.full(len(curve), 9)])
        self.echo *= 1 - self._render_mask(np.vstack([curve, below])) * rng.uniform(0.85, 1)
        line = self._render_mask(curve, rng.uniform(0.09, 0.19)) * self._draw_texture(
            0.35, rng.uniform(0.05, 0.25)
        )
        self.bones = np.maximum(self.bones, line * strength * rng.uniform(0.75, 1.1))

    def render_image(self) -> np.ndarray:
        rng, rows = self.rng, self.shape[0]
        # Bone reverberates under its surface.
        tail = np.exp(-np.arange(self.radius, 0, -1) / (self.radius * rng.uniform(0.1, 0.7)))[
            :, None
        ]
        ringing = cv2.filter2D(self.bones, -1, tail / tail.sum(), anchor=(0, len(tail) - 1))
        echo = np.maximum(self.echo + ringing * rng.uniform(0, 1.2), self.bones)
        echo *= np.linspace(1, rng.uniform(0.45, 1.05), rows, dtype=np.float32)[:, None]
        echo += rng.uniform(0, 0.5) ** 2 * compute_smoothstep(self.y, -1, 1)
        width = self.radius / 40 * rng.uniform(0.6, 2)
        echo = cv2.GaussianBlur(echo.astype(np.float32), (0, 0), sigmaX=width, sigmaY=width / 2)
        grain = cv2.GaussianBlur(
            generate_noise(rng, self.shape, self.radius / 40),
            (0, 0),
            sigmaX=width * 1.2,
            sigmaY=0.5,
        )
        echo += (echo + 0.1) ** 0.5 * grain / grain.std() * rng.uniform(0.02, 0.13)
        return (np.clip(echo, 0, 1) * 255).astype(np.uint8)
