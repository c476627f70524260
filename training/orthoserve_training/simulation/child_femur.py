"""A child's left femur: a shaft that ends at the growth plate, and an epiphysis floating on it."""

from dataclasses import replace

import numpy as np
from skimage.measure import find_contours

from orthoserve.analyses.perthes import scheme
from orthoserve_training.anatomy.mesh import (
    Mesh,
    compute_gaussian,
    compute_smoothstep,
    normalise_vectors,
)
from orthoserve_training.anatomy.ossification import compute_immaturity
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.hip_labels import find_extreme_point
from orthoserve_training.simulation.infant_femur import InfantShaft
from orthoserve_training.simulation.perthes import Perthes
from orthoserve_training.simulation.posed_femur import SHAFT_LEVELS, PosedFemur
from orthoserve_training.simulation.shapes import (
    RandomField,
    build_ellipsoid,
    generate_noise,
    resample_polyline,
)

YEARS = (0.25, 0.5, 1, 2, 4, 7, 12)
HALF_WIDTH = (0.12, 0.28, 0.43, 0.6, 0.77, 0.9, 1.0)
TOP = (0.05, 0.2, 0.32, 0.44, 0.58, 0.75, 0.92)
PLATE = (-0.5, -0.48, -0.46, -0.42, -0.32, -0.2, -0.1)
"""The epiphysis, and the level of the shaft's end, in radii of the cartilaginous head."""
CONTOUR_LENGTH = 4.0
"""The contour ends this many radii below the head's centre."""
EDGE_MM = 3.0
MIN_ROUND_YEARS, MAX_ROUND_LOSS = 4.0, 0.25
"""A younger or a flatter epiphysis fits no circle."""
MISSING_POINT = np.full(2, np.nan)


class ChildFemur:
    """Positions are in head radii on the axes lateral, up the epiphysis, and back."""

    def __init__(
        self,
        femur: PosedFemur,
        smooth: Mesh,
        years: float,
        disease: Perthes,
        relative_maturity: float,
        rng: np.random.Generator,
    ) -> None:
        """`relative_maturity` is the epiphysis's maturity over the child's."""
        self.rng, self.disease, self.immaturity = rng, disease, compute_immaturity(years)
        self.years = years = years * np.exp(rng.normal(0, 0.15))
        self.radius = femur.radius
        self.centre = femur.centre + [disease.extrusion * femur.radius, 0, 0]
        shaft = normalise_vectors(femur.canal[0] - femur.canal[1])
        self.down = -shaft
        up = normalise_vectors(
            shaft
            + normalise_vectors(femur.centre - femur.neck)
            * rng.uniform(0.3, 1)
            * (1 - 0.9 * self.immaturity)
        )
        has_neck = years > rng.uniform(1.2, 3) or disease.stage > 0
        up = normalise_vectors(
            (up if has_neck else shaft) * [1, 1, 0.4] + [0, 0, rng.normal(0, 0.12)]
        )
        lateral = normalise_vectors(np.cross([0, 0, 1], up))
        self.axes = np.array([lateral, up, np.cross(up, lateral)])
        self.plate = float(np.interp(years, YEARS, PLATE)) + rng.normal(0, 0.04)
        self.arch = rng.uniform(0.04, 0.2)
        self.base = (
            self.plate + rng.uniform(0.02, 0.1) + rng.uniform(0.08, 0.3) * self.immaturity**2
        )
        self.is_ossified = years * relative_maturity > rng.uniform(0.2, 0.55)
        self.half_width = np.interp(years * relative_maturity, YEARS, HALF_WIDTH)
        self.half_width *= rng.normal(1, 0.04 + 0.08 * self.immaturity**2)
        self.half_width *= 1 + disease.widening
        height = (np.interp(years * relative_maturity, YEARS, TOP) - self.base) * rng.normal(
            1, 0.07
        )
        self.height = max(height, (0.5 + 0.6 * self.immaturity**2) * self.half_width)
        self.height *= 1 - disease.height_lost
        # A flattened head settles into the socket, and the shaft rises with it.
        self.centre = self.centre + up * self.radius * height * disease.height_lost * rng.uniform(
            0.3, 0.9
        )
        self.shift = (
            rng.normal(0.03, 0.03 + 0.06 * self.immaturity**2) + max(disease.widening, 0) / 3
        )
        self.has_neck = has_neck
        self.shaft = (
            self._build_child_shaft(femur, smooth) if has_neck else self._build_infant_shaft(femur)
        )

    def _build_child_shaft(self, femur: PosedFemur, smooth: Mesh) -> PosedFemur:
        local = (femur.mesh.vertices - femur.centre) @ self.axes.T / self.radius
        shaped = self._shape_metaphysis(local, femur.normals @ self.axes.T, smooth)
        self.corner = (0.95 - 0.15 * self.immaturity) * (1 + max(self.disease.widening, 0))
        mesh = femur.mesh.replace_vertices(self._to_world_coordinates(shaped))
        return replace(
            femur.translate_to(self.centre),
            mesh=mesh,
            normals=mesh.normals,
            cortex_mm=femur.cortex_mm * (1 - 0.3 * self.immaturity),
        )

    def _build_infant_shaft(self, femur: PosedFemur) -> PosedFemur:
        shaft = InfantShaft.sample(self.rng, self.years)
        self.corner = shaft.half_width
        local = shaft.mesh.vertices + [0.1, self.plate + 0.04, 0]
        self.corner += 0.1
        mesh = shaft.mesh.replace_vertices(self._to_world_coordinates(local)).orient_faces()
        rings = (mesh.vertices[abs(local[:, 1] + level) < 0.3] for level in SHAFT_LEVELS)
        return replace(
            femur.translate_to(self.centre),
            mesh=mesh,
            normals=mesh.normals,
            cortex_mm=shaft.cortex * self.radius,
            trochanter_indices=np.flatnonzero(abs(local[:, 1] + 2) < 0.3),
            canal=np.array([ring.mean(axis=0) for ring in rings]),
        )

    def _to_world_coordinates(self, local: np.ndarray) -> np.ndarray:
        return local * self.radius @ self.axes + self.centre

    def _shape_metaphysis(self, local: np.ndarray, normals: np.ndarray, smooth: Mesh) -> np.ndarray:
        rng, immaturity = self.rng, self.immaturity
        distance = np.linalg.norm(local, axis=1)
        # A young neck is steep, so the shaft lies low and close under the head.
        below = compute_smoothstep(local[:, 0] - 0.5 * local[:, 1], 0.4, 2.4)
        local[:, 0] -= rng.uniform(0.35, 0.85) * immaturity**0.7 * below
        local[:, 1] -= (
            rng.uniform(0.15, 0.6) - 0.7 * self.disease.height_lost - 0.3 * immaturity**3
        ) * below
        local[:, 1] += self.plate + 0.1
        local[:, ::2] *= (
            1 + max(self.disease.widening, 0) * compute_smoothstep(distance, 2.3, 1.0)
        )[:, None]
        local[:, 2] *= 1 - 0.15 * immaturity * compute_smoothstep(distance, 1.6, 1.0)
        self._taper_medial_edge(local)
        # Neither the head's rim nor the lesser trochanter stands out yet.
        softened = np.maximum(
            compute_smoothstep(distance, 1.9, 1.5),
            compute_smoothstep(local[:, 1], -1.6, -2.4) * min(2.2 * immaturity, 1),
        )
        local += softened[:, None] * (smooth.diffuse_values(local, 70) - local)
        self._taper_medial_edge(local)
        spread = np.minimum(local[:, 0] ** 2 + local[:, 2] ** 2, 1.2)
        ripple = (rng.uniform(0.01, 0.035) + 0.05 * self.disease.height_lost) * RandomField(
            rng, 1.0
        )(local)
        ceiling = self.plate - self.arch * (spread - 0.3) + ripple
        ceiling += compute_smoothstep(local[:, 0], 1.0, 1.7) * compute_smoothstep(
            np.array(self.years), 4, 10
        )
        local[:, 1] = np.minimum(local[:, 1], ceiling)
        # The greater trochanter is cartilage until about four, and then grows outward.
        self.outward = self.axes @ normalise_vectors(
            self.axes[0] * [1, 0, 0] * 0.8 - self.down * 0.6
        )
        extent = local @ self.outward
        self.trochanter = extent.max() - rng.uniform(0.45, 0.65)
        grown = np.interp(self.years, (4.5, 7, 12), (0, 0.6, 0.95))
        local -= np.outer(np.maximum(extent - self.trochanter, 0) * (1 - grown), self.outward)
        self.apex = local[extent > self.trochanter + 0.2].mean(axis=0)
        local += normals * (0.1 * immaturity**0.5 * compute_smoothstep(distance, 1.8, 3))[:, None]
        return smooth.diffuse_values(local, int(4 + 12 * immaturity))

    def _taper_medial_edge(self, local: np.ndarray) -> None:
        """An adult's ball overhangs its neck; a child's neck flares evenly up to the plate."""
        depth = self.plate - local[:, 1]
        levels = np.arange(0, 2.01, 0.1)
        slices = [local[abs(depth - level) < 0.09, 0] for level in levels]
        edge, far = (np.array([end(part) for part in slices]) for end in (np.min, np.max))
        beak = -(self.rng.uniform(0.9, 1.05) - 0.3 * self.immaturity) * (
            1 + max(self.disease.widening, 0)
        )
        hollow = (1 - np.maximum(levels - 0.15, 0) / 1.85) ** self.rng.uniform(1.3, 2.4)
        expected = edge[-1] + (beak - edge[-1]) * hollow
        edge, far, expected = (np.interp(depth, levels, line) for line in (edge, far, expected))
        local[:, 0] += (expected - edge) * np.clip((far - local[:, 0]) / (far - edge), 0, 1) ** 2

    def _build_epiphysis(self) -> Mesh:
        rng, disease = self.rng, self.disease
        ball = build_ellipsoid(np.zeros(3), 1.0)
        x, y, z = ball.vertices.T
        # An infant's is an oval; later it is a cap that follows the plate.
        underside = min(rng.uniform(0.04, 0.22) + 0.45 * self.immaturity**1.5, 0.5)
        rise = np.where(y > 0, y * (1 - underside), y * underside) + underside
        dent = disease.height_lost * rng.uniform(0, 0.9)
        rise *= 1 - dent * compute_gaussian(
            ball.vertices[:, :1], np.array([rng.uniform(-0.1, 0.7)]), 0.45
        )
        rise *= 1 + rng.normal(0.08, 0.08) * x
        rise += (
            (0.008 + 0.14 * disease.height_lost) * RandomField(rng, 1.3)(ball.vertices) * (y > 0)
        )
        x, z = x * self.half_width, z * self.half_width
        level = self.base + rise * self.height - self.arch * (x**2 + z**2 - 0.3) * (1 - rise / 2)
        return ball.replace_vertices(
            self._to_world_coordinates(np.column_stack([x + self.shift, level, z]))
        ).orient_faces()

    def render(
        self, camera: Camera, spongy: float, cortex: float, across: np.ndarray
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return the projection in millimetres of dense bone, and the keypoints.

        `across` is the lateral direction on the image, along Hilgenreiner's line.
        """
        rng, mesh = self.rng, self.shaft.mesh
        spongy *= 1 + rng.uniform(0, 0.6) * self.immaturity
        projection, points = self.shaft.render(camera, spongy, cortex, 0, rng)
        centre, scale = camera.project_points(self.centre), self.radius / camera.pixel_mm
        crop, offset = camera.get_neighbourhood(centre, scale)
        local = offset @ self.axes[:2, :2].T
        x, y = (
            local[..., 0],
            local[..., 1] + self.arch * (np.minimum(local[..., 0] ** 2, 1.2) - 0.3),
        )
        solid = camera.project_thickness(mesh.vertices, mesh.faces)
        calcified = np.exp(
            -(((y - self.plate) / rng.uniform(0.1, 0.25)) ** 2)
        ) * compute_smoothstep(x, 1.5, 0.9)
        projection[crop] += (
            solid[crop] * spongy * calcified * rng.uniform(0, 0.6 + 0.5 * self.immaturity)
        )
        if self.disease.stage >= 3:
            cyst = compute_gaussian(
                local, np.array([rng.uniform(-0.3, 0.7), self.plate - 0.25]), 0.18
            )
            projection[crop] *= 1 - cyst * rng.uniform(0, 0.5)
        if self.years > 4.5:
            gap = (
                local @ self.outward[:2]
                - self.trochanter
                + 0.03 * generate_noise(rng, x.shape, scale / 2)
            )
            projection[crop] *= 1 - np.exp(-((gap / 0.06) ** 2)) * rng.uniform(0.2, 0.75) * (
                x > 1.1
            )
        if 2.8 < self.years < 5.5 and self.has_neck:
            nucleus = build_ellipsoid(
                self._to_world_coordinates(self.apex + 0.33 * self.outward),
                self.radius * 0.06 * self.years,
            )
            projection += spongy * camera.project_thickness(nucleus.vertices, nucleus.faces)
        epiphysis = self._build_epiphysis()
        cap = camera.project_thickness(epiphysis.vertices, epiphysis.faces)
        position = np.stack([(x - self.shift) / self.half_width, (y - self.base) / self.height], -1)
        density = self.disease.render_density(position, scale, rng) * spongy * rng.uniform(0.8, 1.6)
        density *= 1 + 0.7 * self.immaturity**2
        if self.is_ossified:
            rim = np.minimum(cap[crop], 6) * rng.uniform(0, 0.9)
            projection[crop] += (cap[crop] + rim) * density
        dome = _trace_silhouette(cap, camera, centre, scale)
        contour = self._trace_contour(camera, solid, dome)
        if not self.is_ossified:
            contour[scheme.EPIPHYSIS] = MISSING_POINT
        points |= dict(zip(scheme.POINTS, contour, strict=True))
        return projection, points | self._locate_epiphysis_keypoints(
            dome, contour[scheme.EPIPHYSIS], across
        )

    def _locate_epiphysis_keypoints(
        self, silhouette: np.ndarray, top: np.ndarray, across: np.ndarray
    ) -> dict[str, np.ndarray]:
        is_round = self.years > MIN_ROUND_YEARS and self.disease.height_lost < MAX_ROUND_LOSS
        points = {
            "epiphysis_medial": find_extreme_point(silhouette, -across, softness=0.5),
            "epiphysis_lateral": find_extreme_point(silhouette, across, softness=0.5),
            "epiphysis_centre": fit_circle_centre(top[1:-1]) if is_round else MISSING_POINT,
        }
        return points if self.is_ossified else dict.fromkeys(points, MISSING_POINT)

    def _trace_contour(self, camera: Camera, solid: np.ndarray, dome: np.ndarray) -> np.ndarray:
        """Return both silhouettes, cut at the scheme's anchors and resampled between them."""
        centre, scale = camera.project_points(self.centre), self.radius / camera.pixel_mm
        down, lateral, up = (
            normalise_vectors(self.down[:2]),
            normalise_vectors(self.axes[0, :2]),
            normalise_vectors(self.axes[1, :2]),
        )
        silhouette = _trace_silhouette(solid, camera, centre + 1.2 * scale * down, scale)
        level = (silhouette - centre) @ down
        silhouette = np.roll(silhouette, -level.argmax(), axis=0)
        silhouette = silhouette[(silhouette - centre) @ down < CONTOUR_LENGTH * scale]
        x, y = (silhouette - centre) @ lateral / scale, (silhouette - centre) @ up / scale
        medial_end = int(np.argmax(0.5 * y - x - 9 * (y < self.plate - 0.9)))
        lateral_end = int(np.argmin(np.hypot(x - self.corner, (y - self.plate) / 2)))
        first, last = (np.argmax(dome @ (side * lateral - 0.45 * up)) for side in (-1, 1))
        dome = np.roll(dome, -first, axis=0)[: (last - first) % len(dome) + 1]
        parts = (silhouette[: medial_end + 1], dome, silhouette[lateral_end:])
        return np.vstack(
            [resample_polyline(*pair) for pair in zip(parts, scheme.COUNTS, strict=True)]
        )


def fit_circle_centre(arc: np.ndarray) -> np.ndarray:
    design = np.column_stack([2 * arc, np.ones(len(arc))])
    return np.linalg.lstsq(design, (arc**2).sum(axis=1), rcond=None)[0][:2]


def _trace_silhouette(
    thickness: np.ndarray, camera: Camera, centre: np.ndarray, scale: float
) -> np.ndarray:
    """Return the longest edge of `thickness` near `centre`, clockwise on the image."""
    crop, _ = camera.get_neighbourhood(centre, scale)
    near = np.pad(thickness[crop], 1)
    edge = max(
        find_contours(near, min(EDGE_MM, near.max() / 2), positive_orientation="low"), key=len
    )
    return edge[:, ::-1] + [crop[1].start - 1, crop[0].start - 1]
