"""A pack: a directory of ONNX files, described and hashed in `pack.json`."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt

from orthoserve.errors import SetupError
from orthoserve.imaging.grey import NORMALISATION
from orthoserve.result import Evidence, IntervalCalibration, Model
from orthoserve.runtime.format_1 import upgrade_manifest

FORMAT_VERSION = 2
LANDMARK_NET = "landmark-net"
PAPERS_ARCHITECTURES = ("keypoint-rcnn", "unet", "vgg16", "vb-net")
FOREIGN_OBJECT = "foreign_object"
OCCLUSION = "occlusion"
"""The capability of detecting that a foreign object covers a keypoint."""
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class Refinement(BaseModel):
    """The parameters of `refine_keypoints` for one network. Lengths are in its input pixels."""

    augmentations: list[tuple[PositiveFloat, float]] = Field([(0.95, 3), (1.06, -3)], min_length=1)
    """The scale and rotation, in degrees, of each pass that is averaged."""
    max_single_pass_error: float = 0
    """The first pass stands if no keypoint's predicted error exceeds this."""
    max_shift: float = 9
    max_scale_change: float = 0.12
    """An ROI fits if recentring would move and scale it by less than these."""
    max_passes: PositiveInt = 2
    typical_error: PositiveFloat | None = None
    """Larger predicted errors are underestimates, and are scaled by their ratio to this."""
    peak_exponent: float = 0
    """Errors are divided by the peak fraction to this power: a broad peak is less certain."""
    degraded_factor: float = 1
    covered_factor: float = 1
    """Errors are scaled by these on a degraded image, and where any keypoint is covered."""
    occlusion_threshold: float = 0.5
    """The probability from which a pixel of the mask counts as a foreign object."""
    occlusion_distance: float = 4
    """A keypoint this near a foreign object is covered: it is predicted on the object's edge."""


class NetworkSpec(BaseModel):
    architecture: str = LANDMARK_NET
    graphs: dict[str, FileName]
    """By precision: `full`, and `half` for a GPU."""
    weights: FileName
    parameters: FileName | None = None
    """A safetensors file, for a network whose graph does not hold its parameters by name."""
    source_pack: FileName | None = None
    """The pack whose directory holds the files of a network that several packs share."""
    shape: tuple[int, int]
    normalisation: str = NORMALISATION
    points: list[str]
    flip_pairs: list[tuple[str, str]] = []
    """The keypoints that exchange names when the image is mirrored."""
    flags: list[str]
    values: list[str] = []
    masks: list[str] = []
    batchable: bool = True
    """Whether each image's outputs are independent of the others in its batch."""
    refinement: Refinement = Refinement()

    @cached_property
    def flip_indices(self) -> tuple[int, ...]:
        partners = dict(self.flip_pairs) | {second: first for first, second in self.flip_pairs}
        return tuple(self.points.index(partners.get(name, name)) for name in self.points)

    @property
    def is_paper_architecture(self) -> bool:
        return self.architecture in PAPERS_ARCHITECTURES

    @property
    def files(self) -> list[str]:
        return [name for name in (self.weights, self.parameters, *self.graphs.values()) if name]

    def has_output(self, name: str) -> bool:
        return any(name in names for names in (self.points, self.flags, self.values, self.masks))


class ClassifierSpec(BaseModel):
    """An appearance model and its random forest, as one ONNX graph."""

    graph: FileName = "classifier.onnx"
    features: Literal["shape", "texture", "appearance"]
    mean_shape: list[tuple[float, float]]
    threshold: float
    trained_on: Literal["simulation", "site"]


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    route: str
    version: str
    licence: str
    evidence: Evidence
    networks: dict[str, NetworkSpec]
    classifier: ClassifierSpec | None = None
    capabilities: list[str] = []
    calibration: dict[str, IntervalCalibration] = {}
    """By quantity."""
    thresholds: dict[str, float] = {}
    """Every threshold that was fitted to these weights."""
    training: dict[str, Any] = {}
    """How the pack was made. The service does not read it."""
    sha256: dict[FileName, str]

    @property
    def files(self) -> list[str]:
        names = [name for network in self.networks.values() for name in network.files]
        return [*names, self.classifier.graph] if self.classifier else names


@dataclass(frozen=True)
class Pack:
    directory: Path
    manifest: Manifest
    model: Model
    shared_directories: dict[str, Path] = field(default_factory=dict)
    """By file name, for the files of a network that has a `source_pack`."""

    def get_path(self, file_name: str) -> Path:
        return self.shared_directories.get(file_name, self.directory) / file_name


def compute_file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find_pack(route: str, models: Path | None) -> Path:
    """Return the directory named `route` under `models`, or else the bundled one."""
    if models and (models / route).is_dir():
        return models / route
    return Path(str(resources.files("orthoserve_models"))) / route


def read_pack(directory: Path, route: str) -> Pack:
    """Return the pack in `directory`, in format 2, after checking every file's hash."""
    try:
        manifest = read_manifest_file(directory / "pack.json")
        if manifest.route != route:
            raise ValueError(f"it is for {manifest.route}, not {route}")
        shared_directories: dict[str, Path] = {}
        for spec in manifest.networks.values():
            if spec.normalisation != NORMALISATION:
                raise ValueError(f"its normalisation, {spec.normalisation}, is unknown")
            if spec.source_pack:
                source = _find_shared_network(spec, manifest, directory)
                shared_directories |= dict.fromkeys(spec.files, source)
        digest = compute_file_sha256(directory / "pack.json")
        model = Model(
            name=route, version=manifest.version, sha256=digest, evidence=manifest.evidence
        )
        pack = Pack(directory, manifest, model, shared_directories)
        for name in manifest.files:
            if compute_file_sha256(pack.get_path(name)) != manifest.sha256.get(name):
                raise ValueError(f"{name} does not match its SHA-256 in pack.json")
    except (OSError, ValueError) as error:
        raise SetupError(f"The pack in {directory} cannot be used: {error}") from None
    return pack


def _find_shared_network(spec: NetworkSpec, manifest: Manifest, directory: Path) -> Path:
    """Return the directory of `spec.source_pack`, beside `directory` or bundled, by its hash."""
    assert spec.source_pack
    for candidate in (directory.parent / spec.source_pack, find_pack(spec.source_pack, None)):
        weights = candidate / spec.weights
        if weights.is_file() and compute_file_sha256(weights) == manifest.sha256.get(spec.weights):
            return candidate
    raise ValueError(f"it needs the {spec.source_pack} pack that it was exported with, beside it")


def read_manifest_file(path: Path) -> Manifest:
    stored = json.loads(path.read_bytes())
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if version not in (1, FORMAT_VERSION):
        raise ValueError(f"its format version is {version}, and this release reads 1 and 2")
    return Manifest.model_validate(upgrade_manifest(stored) if version == 1 else stored)
