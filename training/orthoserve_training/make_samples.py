"""Renders the bundled samples and the tests' images, from test skeletons.

Run from the repository: python -m orthoserve_training.make_samples DATA
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from pydicom import Dataset, uid

from orthoserve.engine import measure_marks
from orthoserve.result import SIDES, Findings, Marks
from orthoserve.samples import SAMPLES
from orthoserve_training.anatomy.library import Library, load_library
from orthoserve_training.simulation.legs_view import render_legs
from orthoserve_training.simulation.pelvis_view import MEASURABLE, render_pelvis
from orthoserve_training.simulation.posed_view import Patient, Simulator
from orthoserve_training.simulation.radiograph import build_dicom, simulate_radiograph
from orthoserve_training.simulation.view import View
from orthoserve_training.ultrasound.held_out import build_true_marks
from orthoserve_training.ultrasound.speckle import simulate_frame

TEST_IMAGE_DIRECTORY = Path("tests/films")


def write_first_match(
    path: Path,
    render: Callable[[np.random.Generator], View],
    expected: Callable[[View, Findings], bool],
) -> None:
    """Write the image of the first seed whose truth is `expected`. No model affects the choice."""
    route = path.name.partition(".")[0]
    for seed in count():
        rng = np.random.default_rng([len(path.name), seed])
        view = render(rng)
        image, truth = simulate_radiograph(view, route, rng, clean=True)
        if expected(view, measure_marks(route, truth)):
            _save_sample(path, image, truth)
            return


def _save_sample(path: Path, image: Dataset, truth: Marks) -> None:
    image.compress(uid.JPEGLSLossless, generate_instance_uid=False)
    image.save_as(path, enforce_file_format=True)
    if path.parent == SAMPLES:
        text = truth.model_dump_json(exclude_defaults=True)
        (TEST_IMAGE_DIRECTORY / f"{path.stem}.json").write_text(text + "\n")


def make_samples(library: Library) -> None:
    subset = replace(
        library, pelvises=[p for p in library.pelvises if p.subject in ("z023", "z042")]
    )
    adult = partial(render_pelvis, subset, MEASURABLE)

    def hips(truth: Findings, name: str) -> list[str | None]:
        return [truth.get(name, side).label for side in ("right", "left")]

    write_first_match(
        SAMPLES / "pelvis-xray.dysplasia.dcm",
        adult,
        lambda _, truth: (
            hips(truth, "crowe") == ["I", None]
            and 5 < (truth.get("centre_edge", "right").value or 0) < 15
            and truth.get("ddh", "left").value == 0
            and not truth.warnings
        ),
    )
    write_first_match(
        SAMPLES / "pelvis-xray.dislocation.dcm",
        adult,
        lambda _, truth: hips(truth, "crowe") == [None, "IV"],
    )
    make_replaced_hip_sample(subset)
    frog_leg = replace(MEASURABLE, frog_leg=1, dysplastic=0)
    write_first_match(
        TEST_IMAGE_DIRECTORY / "pelvis-xray.frog-leg.dcm",
        partial(render_pelvis, subset, frog_leg, pixel_mm=1.0),
        lambda *_: True,
    )
    write_first_match(
        SAMPLES / "long-leg.varus-and-replaced-knee.dcm",
        partial(render_legs, subset),
        lambda view, truth: (
            view.facts["knee_implant"] == [0, 1]
            and view.facts["implant"] == [0, 0]
            and -14 < (truth.get("hka", "right").value or 0) < -5
            and abs(truth.get("hka", "left").value or 0) < 4
        ),
    )
    _make_posed_samples(Simulator(subset))
    _make_dislocated_infant(Simulator(subset))
    _make_ultrasound_sample(SAMPLES / "hip-ultrasound.shallow-roof.dcm")


def make_replaced_hip_sample(library: Library) -> None:
    population = replace(
        MEASURABLE, dysplastic=0, damage=(0.5, 0.5, 0, 0, 0), implant_designs="test"
    )
    write_first_match(
        SAMPLES / "pelvis-xray.replaced-hip.dcm",
        partial(render_pelvis, library, population),
        lambda view, truth: (
            view.facts["implant"] == [1, 0]
            and 15 < (truth.get("cup_anteversion", "right").value or 0) < 30
        ),
    )


def _make_posed_samples(simulator: Simulator) -> None:
    healthy = replace(MEASURABLE, dysplastic=0)
    write_first_match(
        SAMPLES / "perthes.fragmentation.dcm",
        partial(simulator.render, Patient(7, (3, 0, 0), (True, False), healthy), pixel_mm=0.6),
        lambda view, _: view.facts["perthes"] == [3, 0],
    )
    write_first_match(
        SAMPLES / "pelvis-tilt.turned-infant.dcm",
        partial(simulator.render, Patient(1, (8, -9, 2), population=healthy), pixel_mm=0.7),
        lambda *_: True,
    )
    for name, patient in (
        ("pelvis-xray.child", Patient(8, (3, 0, 0), population=healthy)),
        ("pelvis-xray.square", Patient(None, (0, 0, 0), population=healthy)),
        ("pelvis-xray.turned", Patient(None, (0, 10, 0), population=healthy)),
        ("perthes.frog-leg", Patient(6, (0, 0, 0), population=replace(healthy, frog_leg=1))),
    ):
        write_first_match(
            TEST_IMAGE_DIRECTORY / f"{name}.dcm",
            partial(simulator.render, patient, pixel_mm=0.9),
            lambda *_: True,
        )


def _make_dislocated_infant(simulator: Simulator) -> None:
    patient = Patient(0.9, (2, 0, 0), population=replace(MEASURABLE, dysplastic=0.5))
    write_first_match(
        SAMPLES / "child-pelvis.dislocated-infant.dcm",
        partial(simulator.render, patient, pixel_mm=0.6),
        lambda view, truth: (
            view.facts["displacement"][0] == 0
            and [truth.get("ihdi", side).label for side in SIDES] == ["I", "III"]
            and [truth.get("acetabular_index", side).label for side in SIDES] == [None, "steep"]
            and truth.get("migration_percentage", "left").value == 100
            and truth.get("migration_percentage", "right").label == "not_subluxated"
        ),
    )


def _make_ultrasound_sample(path: Path) -> None:
    rng, radius = np.random.default_rng(3), 110
    frame = simulate_frame(rng, "coronal", alpha=53, radius=radius)
    image = build_dicom(frame.pixels, 1, path.name)
    for keyword in (
        "PatientOrientation",
        "ViewPosition",
        "PixelSpacing",
        "PixelSpacingCalibrationType",
        "PixelSpacingCalibrationDescription",
    ):
        delattr(image, keyword)
    image.SOPClassUID, image.Modality, image.Laterality, image.PatientAge = (
        uid.UltrasoundImageStorage,
        "US",
        "L",
        "007W",
    )
    image.ImageComments = "Simulated ultrasound. CC BY-NC-SA 4.0."
    region = Dataset()
    region.RegionSpatialFormat = region.RegionDataType = 1
    region.RegionFlags = region.RegionLocationMinX0 = region.RegionLocationMinY0 = 0
    region.RegionLocationMaxX1, region.RegionLocationMaxY1 = image.Columns - 1, image.Rows - 1
    region.PhysicalUnitsXDirection = region.PhysicalUnitsYDirection = 3
    region.PhysicalDeltaX = region.PhysicalDeltaY = 0.8 / radius
    image.SequenceOfUltrasoundRegions = [region]
    _save_sample(path, image, build_true_marks(frame))


if __name__ == "__main__":
    make_samples(load_library(Path(sys.argv[1]), "test"))
