"""A network's input shape, output names and architecture, from which it is built."""

import json
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from pydantic import TypeAdapter

from orthoserve.errors import SetupError
from orthoserve.runtime.pack import FOREIGN_OBJECT as FOREIGN_OBJECT
from orthoserve.runtime.pack import LANDMARK_NET, NetworkSpec
from orthoserve_export.net import Net

NARROW_LANDMARK_NET = "narrow-landmark-net"
ARCHITECTURES = {
    LANDMARK_NET: "landmark_net:LandmarkNet",
    NARROW_LANDMARK_NET: "landmark_net:NarrowLandmarkNet",
    "keypoint-rcnn": "papers.keypoint_rcnn:KeypointRcnn",
    "unet": "papers.unet:UNet",
    "vgg16": "papers.vgg:VggRegressor",
    "vb-net": "papers.vb_net:VbNet",
}


@dataclass(frozen=True)
class NetworkConfig:
    name: str
    shape: tuple[int, int]
    points: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    masks: tuple[str, ...] = ()
    architecture: str = LANDMARK_NET

    @classmethod
    def from_spec(cls, name: str, spec: NetworkSpec) -> NetworkConfig:
        names = (spec.points, spec.flags, spec.values, spec.masks)
        points, flags, values, masks = map(tuple, names)
        return cls(name, spec.shape, points, flags, values, masks, spec.architecture)

    @property
    def is_landmark_net(self) -> bool:
        """True for either width, and false for a paper's network."""
        return self.architecture in (LANDMARK_NET, NARROW_LANDMARK_NET)

    @property
    def output_names(self) -> tuple[str, ...]:
        return (*self.points, *self.flags, *self.values, *self.masks)

    @property
    def spec(self) -> NetworkSpec:
        graphs = {"full": f"{self.name}.onnx", "half": f"{self.name}.half.onnx"}
        return NetworkSpec(
            architecture=self.architecture,
            graphs=graphs,
            weights=f"{self.name}.safetensors",
            shape=self.shape,
            points=list(self.points),
            flip_pairs=[
                (name, partner)
                for name in self.points
                if name.endswith(".right")
                and (partner := f"{name.rpartition('.')[0]}.left") in self.points
            ],
            flags=list(self.flags),
            values=list(self.values),
            masks=list(self.masks),
        )

    def build(self) -> Net:
        module, name = ARCHITECTURES[self.architecture].split(":")
        try:
            return getattr(import_module(f"orthoserve_export.{module}"), name)(self)
        except ModuleNotFoundError as error:
            raise SetupError(
                f"{self.architecture} needs {error.name}: pip install '.[train,recipes]'."
            ) from None


def read_released_configs(route: str) -> list[NetworkConfig]:
    """Return the networks of 0.2.0 and 0.1.0, whose checkpoints do not name their outputs."""
    routes = json.loads(Path(__file__).with_name("released_networks.json").read_bytes())
    return TypeAdapter(list[NetworkConfig]).validate_python(routes.get(route, []))
