"""Radiographs cast through a CT volume at a known pose, as the tilt paper makes them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from scipy import ndimage

from orthoserve.errors import SetupError
from orthoserve_training.anatomy.mesh import extract_mesh
from orthoserve_training.anatomy.pelvis import (
    compute_neutral_axes,
    compute_neutral_frame,
    find_plane_landmarks,
)
from orthoserve_training.anatomy.sources import RAS, PointCloud
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.shapes import build_rotation
from orthoserve_training.simulation.view import BODY_DOWNSAMPLING, View, quantise_bone

FIELD_MM, PIXEL_MM, BONE_HU = 400, 1.0, 150


@dataclass(frozen=True)
class Volume:
    """A CT in the neutral pose, with its origin midway between the sockets."""

    bone: PointCloud
    soft_tissue: PointCloud

    @classmethod
    def read_ct(cls, ct: Path, mask: Path | None) -> Volume:
        """Read `ct`. `mask` is 1 on the hip bones; without one, it must hold only a pelvis."""
        image: Any = nibabel.as_closest_canonical(nibabel.load(ct))
        hounsfield, voxel_mm = (
            np.asarray(image.dataobj, np.float32),
            np.array(image.header.get_zooms()[:3], float),
        )
        labels: Any = mask and nibabel.as_closest_canonical(nibabel.load(mask))
        pelvis = (
            np.asarray(labels.dataobj) == 1
            if mask
            else ndimage.binary_fill_holes(hounsfield > -100)
        )
        if pelvis.shape != hounsfield.shape or not pelvis.any():
            raise SetupError(f"The mask of {ct.name} must be its size, with 1 on the hip bones.")
        mesh = extract_mesh(pelvis, voxel_mm)
        mesh = mesh.replace_vertices(mesh.vertices @ RAS.T)
        origin, axes, _ = compute_neutral_frame(mesh)
        axes = axes.T @ compute_neutral_axes(
            find_plane_landmarks((mesh.vertices - origin) @ axes.T)
        )

        def cloud(density: np.ndarray, step: float) -> PointCloud:
            resampled = ndimage.affine_transform(
                density,
                step / voxel_mm,
                output_shape=(voxel_mm / step * density.shape).astype(int),
                order=1,
            )
            is_dense = resampled > 0.02
            points = (np.argwhere(is_dense) * step @ RAS.T - origin) @ axes
            return PointCloud(points.astype(np.float32), resampled[is_dense] * step**3)

        bone = (
            np.maximum(hounsfield - 40, 0)
            / 1200
            * ndimage.binary_dilation(hounsfield > BONE_HU, iterations=2)
        )
        return cls(cloud(bone, 1), cloud(np.clip(hounsfield / 1000 + 1, 0, 1), 3))

    def render_view(self, tilt: float, rotation: float) -> View:
        side, rotation_matrix = (
            int(FIELD_MM / PIXEL_MM),
            build_rotation("xy", tilt, -rotation).astype(np.float32),
        )
        camera = Camera((-FIELD_MM / 2, -FIELD_MM * 0.55), (side, side), PIXEL_MM)
        coarse = replace(
            camera, shape=(side // BODY_DOWNSAMPLING,) * 2, pixel_mm=PIXEL_MM * BODY_DOWNSAMPLING
        )
        bone = camera.splat_voxels(self.bone.points @ rotation_matrix, self.bone.density)
        body = ndimage.gaussian_filter(
            coarse.splat_voxels(
                self.soft_tissue.points @ rotation_matrix, self.soft_tissue.density
            ),
            1.5,
        )
        # The exposure needs to know roughly where the bowel is.
        points = {"teardrop": camera.project_points(np.array([[-60.0, 20, 0], [60, 20, 0]]))}
        return View(quantise_bone(bone), body, PIXEL_MM, points, {"pose": [tilt, rotation]})
