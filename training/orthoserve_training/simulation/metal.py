"""Projection of metal parts. Positions are millimetres: x lateral, y inferior, z along the ray."""

import cv2
import numba
import numpy as np

SUPERSAMPLING = 2
SUBPIXEL_BITS = 4
NO_HOLES = np.zeros((0, 3))


class MetalCanvas:
    """Accumulates the attenuation (coefficient times path length) of parts over an image."""

    def __init__(self, shape: tuple[int, ...], origin: np.ndarray, pixel_mm: float) -> None:
        """`origin` is the pixel of the position (0, 0)."""
        self._shape = shape
        self._scale = SUPERSAMPLING / pixel_mm
        self._origin = (origin + 0.5) * SUPERSAMPLING - 0.5
        self._attenuation = np.zeros([side * SUPERSAMPLING for side in shape], np.float32)

    def compute_transmittance(self) -> np.ndarray:
        """Return the fraction of the beam that passes each pixel."""
        return cv2.resize(
            cv2.exp(-self._attenuation), self._shape[::-1], interpolation=cv2.INTER_AREA
        )

    def add_shell(
        self,
        centre: np.ndarray,
        radius: float,
        coefficient: float,
        opening: np.ndarray,
        rim: float,
        wall: float = np.inf,
        holes: np.ndarray = NO_HOLES,
        cavity_shift: float = 0.0,
    ) -> None:
        """Add a sphere that is cut `rim` beyond its centre, across the unit vector `opening`.

        It is hollow where `wall` is under `radius`; `cavity_shift` moves the cavity towards the
        opening. `holes` holds the unit direction of each screw hole from the centre.
        """
        scale = self._scale
        _add_shell(
            self._attenuation,
            centre[:2] * scale + self._origin,
            float(radius * scale),
            float(max(radius - wall, 0) * scale),
            opening * float(cavity_shift * scale),
            opening,
            float(rim * scale),
            np.ascontiguousarray(holes),
            float(coefficient / scale),
        )

    def add_polygon(
        self,
        corners: np.ndarray,
        coefficient: float,
        depth: float,
        holes: tuple[tuple[np.ndarray, float], ...] = (),
    ) -> None:
        """Add a part `depth` thick with rounded edges; each hole is a centre and a radius."""
        pixels = corners * self._scale + self._origin
        size = np.array(self._attenuation.shape[::-1])
        low = np.clip(pixels.min(axis=0) - 2, 0, size).astype(int)
        high = np.clip(pixels.max(axis=0) + 3, 0, size).astype(int)
        if (high <= low).any():
            return
        mask = np.zeros((high - low)[::-1], np.uint8)
        fixed_point = np.round((pixels - low) * 2**SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(mask, [fixed_point], 1, shift=SUBPIXEL_BITS)
        for centre, radius in holes:
            x, y = (centre * self._scale + self._origin - low).astype(int).tolist()
            cv2.circle(mask, (x, y), round(radius * self._scale), 0, -1)
        inset = cv2.distanceTransform(mask, cv2.DIST_L2, 3) * np.float32(2 / self._scale / depth)
        inset = np.minimum(inset, 1)
        thickness = np.sqrt(inset * (2 - inset)) * np.float32(depth * coefficient)
        self._attenuation[low[1] : high[1], low[0] : high[0]] += thickness

    def add_rod(
        self, path: np.ndarray, radii: np.ndarray | list[float] | float, coefficient: float
    ) -> None:
        """Add a round rod along `path`, with one radius or one for each of its points."""
        along = np.gradient(path[:, :2], axis=0) @ [1, 1j]
        across = 1j * along / np.maximum(abs(along), 1e-9) * radii
        offsets = np.column_stack([across.real, across.imag])
        corners = np.vstack([path[:, :2] + offsets, (path[:, :2] - offsets)[::-1]])
        self.add_polygon(corners, coefficient, 2 * float(np.mean(radii)))

    def add_screw(
        self,
        start: np.ndarray,
        tip: np.ndarray,
        radius: float,
        coefficient: float,
        threaded_fraction: float = 1.0,
    ) -> None:
        """Add a screw whose head is at `start` and whose thread has the outer `radius`."""
        length = float(np.linalg.norm((tip - start)[:2]))
        distances = np.linspace(0, length, max(int(length / (0.25 * radius + 0.6)), 3))
        is_crest = (np.arange(len(distances)) % 2 == 1) & (
            distances >= length * (1 - threaded_fraction)
        )
        radii = radius * np.where(distances < 3, 1.25, np.where(is_crest, 1, 0.6))
        radii[-1] *= 0.4
        self.add_rod(
            start + np.outer(distances / max(length, 1e-6), tip - start), radii, coefficient
        )

    def add_wire(self, path: np.ndarray, diameter: float, attenuation: float) -> None:
        """Add a wire that may cross itself."""
        pixels = path[:, :2] * self._scale + self._origin
        mask = np.zeros(self._attenuation.shape, np.uint8)
        fixed_point = np.round(pixels * 2**SUBPIXEL_BITS).astype(np.int32)
        width = max(round(diameter * self._scale), 1)
        cv2.polylines(mask, [fixed_point], False, 1, width, shift=SUBPIXEL_BITS)
        self._attenuation[mask.view(bool)] += np.float32(attenuation)


@numba.njit(cache=True)
def _add_shell(
    image: np.ndarray,
    centre: np.ndarray,
    radius: float,
    cavity_radius: float,
    cavity_centre: np.ndarray,
    opening: np.ndarray,
    rim: float,
    holes: np.ndarray,
    coefficient: float,
) -> None:
    """Add the exact path length of each ray through the near and the far wall, in pixels."""
    hole_cosine = 0.992
    slope = opening[2] if abs(opening[2]) > 1e-4 else 1e-4
    top, left = max(int(centre[1] - radius), 0), max(int(centre[0] - radius), 0)
    for row in range(top, min(int(centre[1] + radius) + 2, image.shape[0])):
        for column in range(left, min(int(centre[0] + radius) + 2, image.shape[1])):
            x, y = column - centre[0], row - centre[1]
            outer = radius**2 - x * x - y * y
            if outer <= 0:
                continue
            near, far = -np.sqrt(outer), np.sqrt(outer)
            plane = (rim - x * opening[0] - y * opening[1]) / slope
            near, far = (near, min(far, plane)) if slope > 0 else (max(near, plane), far)
            squared = cavity_radius**2 - (x - cavity_centre[0]) ** 2 - (y - cavity_centre[1]) ** 2
            inner = np.sqrt(max(squared, 0.0))
            for start, end in (
                (near, min(far, cavity_centre[2] - inner)),
                (max(near, cavity_centre[2] + inner), far),
            ):
                length, z = end - start, (start + end) / 2
                if length <= 0:
                    continue
                limit = hole_cosine * np.sqrt(x * x + y * y + z * z)
                for hole in range(len(holes)):
                    if x * holes[hole, 0] + y * holes[hole, 1] + z * holes[hole, 2] > limit:
                        length = max(length - 1.3 * (radius - cavity_radius), 0.0)
                image[row, column] += coefficient * length
