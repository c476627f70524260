"""The public skeletons and CT volumes, and the one split of their subjects."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from scipy import ndimage

from orthoserve_training.anatomy.mesh import Mesh, extract_mesh, merge_meshes

HELD_OUT = {
    "validation": {"z019", "z061", "MC22", *(f"ABD_LYMPH_0{n}" for n in (11, 22, 33, 44, 55))},
    "test": {
        *("z023", "z036", "z042", "z056", "z027", "LHDL_CT"),
        *(f"ABD_LYMPH_0{n}" for n in (10, 15, 25, 31, 37, 43, 49, 63)),
    },
}

# Rows are our axes (left, feet, back) in each scanner's frame.
LPS = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
RAS = np.array([[-1.0, 0, 0], [0, 0, -1], [0, -1, 0]])

UNUSABLE_LIBHIP_SUBJECTS = ("m08", "m10")
"""The first may be a held-out I-STAR subject, and the second's right side is truncated."""


@dataclass(frozen=True)
class PointCloud:
    """CT voxels as points; `density` is each one's volume of dense bone in cubic millimetres."""

    points: np.ndarray
    density: np.ndarray


@dataclass
class Subject:
    """`bones` may hold `pelvis`, and `femur`, `tibia`, `patella`, `foot` with `_l` or `_r`."""

    name: str
    bones: dict[str, Mesh]
    voxels: dict[str, PointCloud] = field(default_factory=dict)


def get_split(subject_name: str) -> str:
    return next((split for split, names in HELD_OUT.items() if subject_name in names), "train")


def list_subject_readers(data: Path) -> dict[str, Callable[[], Subject]]:
    """Return, by subject name, a function that reads the subject. No file is opened yet."""
    bones = data / "bones"
    readers: dict[str, Callable[[], Subject]] = {}
    for path in sorted(bones.glob("vsd/pelvis_femur/*.npz")):
        whole_leg = bones / "vsd/whole_leg" / path.name
        source = (whole_leg, LPS) if whole_leg.exists() else (path, RAS)
        readers[path.stem] = partial(_read_meshes, *source)
    for path in sorted(bones.glob("istar/*.npz")):
        readers[path.stem] = partial(_read_meshes, path, LPS)
    for name in ("ICL_MRI", "JIA_MRI", "LHDL_CT", "MC22", "TLEM2_MRI", "TLEM2_CT"):
        axes = RAS if name == "ICL_MRI" else LPS
        readers[name] = partial(_read_meshes, bones / f"staple/{name}.npz", axes)
    for path in sorted(data.glob("ct/pelvref*_seg.nii.gz")):
        readers[path.name.removesuffix("_seg.nii.gz")] = partial(_read_ct, path)
    for path in sorted(bones.glob("libhip/*.npz")):
        if path.stem not in UNUSABLE_LIBHIP_SUBJECTS:
            readers[path.stem] = partial(_read_meshes, path, LPS)
    return readers


def parse_bone_name(key: str) -> str:
    key = key.lower()
    if any(word in key for word in ("hip", "sacrum", "pelvis")):
        return "pelvis"
    part, side = key.rsplit("_", 1)
    return f"{part if part in ('femur', 'tibia', 'fibula', 'patella', 'talus') else 'foot'}_{side}"


def _read_meshes(path: Path, axes: np.ndarray) -> Subject:
    parts: dict[str, list[Mesh]] = {}
    with np.load(path) as stored:
        for key in [key.removesuffix(".faces") for key in stored if key.endswith(".faces")]:
            vertices, faces = stored[f"{key}.vertices"], stored[f"{key}.faces"].astype(np.int64)
            mesh = Mesh(vertices @ axes.T, faces).repair_surface()
            is_coarse = "Hip" in key and len(vertices) <= 5000
            mesh = mesh.subdivide_faces() if is_coarse else mesh.smooth_surface(2)
            parts.setdefault(parse_bone_name(key), []).append(mesh)
    return Subject(path.stem, {name: merge_meshes(meshes) for name, meshes in parts.items()})


def _read_ct(segmentation: Path) -> Subject:
    name = segmentation.name.removesuffix("_seg.nii.gz")
    image: Any = nibabel.load(segmentation)
    labels, voxel_mm = np.asarray(image.dataobj), np.array(image.header.get_zooms(), float)
    masks = {"pelvis": np.isin(labels, (1, 3)), "spine": labels == 4}
    hips = extract_mesh(labels == 1, voxel_mm)
    pelvis = merge_meshes([hips, extract_mesh(labels == 3, voxel_mm)])
    subject = Subject(name, {"pelvis": pelvis.replace_vertices(pelvis.vertices @ LPS.T)})
    volume = segmentation.with_name(f"{name}.nii.gz")
    if volume.exists():
        ct: Any = nibabel.load(volume)
        hounsfield = np.asarray(ct.dataobj, np.float32)
        for part, mask in masks.items():
            subject.voxels[part] = _build_point_cloud(hounsfield, mask, voxel_mm)
    return subject


def _build_point_cloud(
    hounsfield: np.ndarray, mask: np.ndarray, voxel_mm: np.ndarray
) -> PointCloud:
    """Return the bone within `mask`, resampled to voxels of one millimetre."""
    [box] = ndimage.find_objects(mask.view(np.uint8))
    box = tuple(slice(max(axis.start - 2, 0), axis.stop + 2) for axis in box)
    bone = np.maximum(hounsfield[box] - 40, 0) * ndimage.binary_dilation(mask[box]) / 1200
    shape = (bone.shape * voxel_mm).astype(int)
    density = ndimage.affine_transform(bone, 1 / voxel_mm, output_shape=shape, order=1)
    is_bone = density > 0.01
    points = np.argwhere(is_bone) + [axis.start for axis in box] * voxel_mm
    return PointCloud((points @ LPS.T).astype(np.float32), density[is_bone])
