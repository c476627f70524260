"""Pack -> PyTorch, so that training can start from the weights that are served."""

from torch import Tensor

from orthoserve.runtime.pack import Pack
from orthoserve_export.format_1 import recover_network
from orthoserve_export.net import Net
from orthoserve_export.network_config import NetworkConfig
from orthoserve_export.weights import SAFETENSORS, load_network


def read_network(pack: Pack, name: str, images: Tensor) -> Net:
    """Return the network `name` of `pack`, in evaluation mode.

    Weights that format 1 stored have no batch-norm statistics, which are then taken from `images`.
    """
    spec = pack.manifest.networks[name]
    config = NetworkConfig.from_spec(name, spec)
    if spec.weights.endswith(SAFETENSORS):
        return load_network(config, pack.get_path(spec.weights))
    return recover_network(config, pack.get_path(spec.graphs["full"]), images)
