"""A site's own CT volumes or bone meshes -> labelled images that `train` and `evaluate` read."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import trimesh
from pydicom import Dataset, uid

from orthoserve.analyses.registry import ANALYSES
from orthoserve.detection.types import Region
from orthoserve.errors import SetupError
from orthoserve.imaging.image import GreyImage
from orthoserve.result import Findings, Marks
from orthoserve_training.anatomy.library import Library
from orthoserve_training.anatomy.mesh import Mesh, merge_meshes
from orthoserve_training.anatomy.sources import LPS, RAS, Subject, parse_bone_name
from orthoserve_training.commands import load_recipe
from orthoserve_training.evaluation import POSE, get_simulated_truth
from orthoserve_training.recipe import Recipe
from orthoserve_training.simulation.exposure import simulate_exposure
from orthoserve_training.simulation.posed_view import Simulator
from orthoserve_training.simulation.radiograph import build_dicom, simulate_radiograph
from orthoserve_training.simulation.ray_cast import Volume

log = logging.getLogger(__name__)
MESH_SUFFIXES = (".stl", ".ply", ".obj")
IMAGES_PER_SUBJECT = 40
POSES = np.array(list(product(range(-12, 13, 3), repeat=2)), float)
"""The tilt paper's tilts and rotations, in degrees."""
LabelledImage = tuple[Dataset, Findings]


def simulate_set(route: str, source: Path, out: Path, count: int | None, axes: str) -> int:
    """Each subject gets its own directory and PatientID, with no trace of its name."""
    recipe, analysis = load_recipe(route), ANALYSES[route]
    if recipe.render is None:
        raise SetupError(f"The images of {route} are not simulated from CT or meshes.")
    if out.exists() and any(out.iterdir()):
        raise SetupError(f"{out} is not empty.")
    volumes = [path for path in sorted(source.glob("*.nii*")) if "_seg.nii" not in path.name]
    if volumes and not analysis.quantities_by_name.keys() >= set(POSE):
        raise SetupError(
            "CT gives a true pose but no landmarks, so it is for pelvis-tilt. Give meshes."
        )
    libraries = _load_libraries(
        source, {"lps": LPS, "ras": RAS}[axes], Region.LEGS in analysis.accepts.regions
    )
    subjects = [
        *(_render_ct_images(route, path, count) for path in volumes),
        *(
            _render_mesh_images(recipe, library, seed, count or IMAGES_PER_SUBJECT)
            for seed, library in enumerate(libraries)
        ),
    ]
    if not subjects:
        raise SetupError(f"{source} holds no NIfTI volume and no directory with a pelvis mesh.")
    written = 0
    for number, images in enumerate(subjects, 1):
        name = f"subject-{number:03}"
        for index, (image, truth) in enumerate(images):
            path = out / name / f"{index:03}.dcm"
            path.parent.mkdir(parents=True, exist_ok=True)
            image.PatientID = f"SIMULATED-{number:03}"
            image.compress(uid.JPEGLSLossless, generate_instance_uid=False)
            image.save_as(path, enforce_file_format=True)
            path.with_suffix(".dcm.json").write_text(truth.model_dump_json())
            written += 1
        log.info("subject %d of %d", number, len(subjects))
    return written


def _render_ct_images(route: str, path: Path, count: int | None) -> Iterator[LabelledImage]:
    """Yield an image at each of the 81 `POSES`, or at `count` of them."""
    mask = path.with_name(path.name.replace(".nii", "_seg.nii"))
    if not mask.exists():
        raise SetupError(f"{path.name} needs {mask.name} beside it, with 1 on the hip bones.")
    volume, rng = Volume.read_ct(path, mask), np.random.default_rng(0)
    for tilt, rotation in rng.permutation(POSES)[:count]:
        view = volume.render_view(tilt, rotation)
        pixels = (
            simulate_exposure(view, GreyImage(view.bone).get_full_crop(view.bone.shape), rng) * 3700
        )
        image = build_dicom(pixels.astype(np.uint16), view.pixel_mm, uid.generate_uid())
        yield image, get_simulated_truth(route, Marks(keypoints=[]), view)


def _load_libraries(source: Path, axes: np.ndarray, needs_shanks: bool) -> list[Library]:
    """Return a library for each pelvis. A subject with no leg uses the others'."""
    libraries = []
    for directory in sorted(path for path in source.iterdir() if path.is_dir()):
        parts: dict[str, list[Mesh]] = {}
        try:
            for path in sorted(p for p in directory.iterdir() if p.suffix.lower() in MESH_SUFFIXES):
                loaded = trimesh.load_mesh(path)
                mesh = Mesh(
                    np.asarray(loaded.vertices) @ axes.T, np.asarray(loaded.faces)
                ).repair_surface()
                parts.setdefault(parse_bone_name(path.stem), []).append(mesh.smooth_surface(2))
            libraries.append(library := Library())
            library.add_subject(
                Subject(
                    directory.name, {name: merge_meshes(meshes) for name, meshes in parts.items()}
                )
            )
        except (ValueError, IndexError) as error:
            raise SetupError(
                f"The meshes in {directory} could not be set up ({error}). They must be whole "
                "adult bones in millimetres, in the stated frame, named as in "
                "`pelvis.stl` and `femur_l.stl`."
            ) from None
    femora, shanks = (
        [bone for library in libraries for bone in getattr(library, bone_type)]
        for bone_type in ("femora", "shanks")
    )
    if any(library.pelvises for library in libraries) and not (
        femora and (shanks or not needs_shanks)
    ):
        raise SetupError("At least one subject needs a whole femur, and for long-leg a tibia too.")
    return [
        replace(library, femora=library.femora or femora, shanks=library.shanks or shanks)
        for library in libraries
        if library.pelvises
    ]


def _render_mesh_images(
    recipe: Recipe, library: Library, seed: int, count: int
) -> Iterator[LabelledImage]:
    assert recipe.render
    route, simulator = recipe.route, Simulator(library)
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        view = recipe.render(simulator, "test", rng)
        while not recipe.accepts_view(view):
            view = recipe.render(simulator, "test", rng)
        image, marks = simulate_radiograph(view, route, rng)
        image.SOPInstanceUID = uid.generate_uid()
        yield image, get_simulated_truth(route, marks, view)
