"""Networks -> pack. A pack appears complete, after ONNX has matched PyTorch, or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from orthoserve.errors import SetupError
from orthoserve.runtime.pack import (
    FOREIGN_OBJECT,
    OCCLUSION,
    Manifest,
    NetworkSpec,
    Pack,
    compute_file_sha256,
    find_pack,
    read_manifest_file,
    read_pack,
)
from orthoserve_export.checks import check_parity, has_independent_rows
from orthoserve_export.graphs import write_graphs
from orthoserve_export.net import Net
from orthoserve_export.network_config import NetworkConfig
from orthoserve_export.weights import WeightPrecision, write_weights

MANIFEST_FILE = "pack.json"


@contextmanager
def stage_pack(
    directory: Path, start: Manifest | Pack, models: Path | None = None, archive: Path | None = None
) -> Iterator[Path]:
    """Yield a directory to build in, which replaces `directory` only if the block succeeds.

    It starts as a self-contained copy of `start`, and lies beside the packs that it will be served
    with: those beside `directory`, else those in `models`. A pack that it replaces is moved to
    `archive`. With no `archive`, that pack is deleted, and other files in its directory are kept.
    """
    is_replacement = (directory / MANIFEST_FILE).exists()
    if directory.exists() and any(directory.iterdir()) and not is_replacement:
        raise SetupError(f"{directory} holds something other than a pack.")
    directory.parent.mkdir(parents=True, exist_ok=True)
    manifest = start if isinstance(start, Manifest) else start.manifest
    with tempfile.TemporaryDirectory(dir=directory.parent, prefix=".") as scratch:
        staged = Path(scratch) / manifest.route
        staged.mkdir()
        for source in filter(None, (models, directory.parent)):
            copy_packs(source, staged.parent, excluded=manifest.route)
        if isinstance(start, Pack):
            for name in manifest.files:
                shutil.copyfile(start.get_path(name), staged / name)
            networks = {name: _unshare(spec) for name, spec in manifest.networks.items()}
            manifest = manifest.model_copy(update={"networks": networks})
        _write_manifest(staged, manifest)
        yield staged
        read_pack(staged, manifest.route)
        if is_replacement and archive:
            archive.parent.mkdir(parents=True, exist_ok=True)
            directory.rename(archive)
        elif directory.exists():
            replaced = _read_manifest(directory).files if is_replacement else []
            for path in directory.iterdir():
                if path.name not in replaced and not (staged / path.name).exists():
                    (shutil.copytree if path.is_dir() else shutil.copy)(path, staged / path.name)
            directory.rename(Path(scratch) / "replaced")
        staged.rename(directory)


def copy_packs(models: Path, destination: Path, excluded: str) -> None:
    """Copy every pack in `models` but the one named `excluded`."""
    for directory in (path.parent for path in models.glob(f"*/{MANIFEST_FILE}")):
        if directory.name != excluded:
            (destination / directory.name).mkdir(parents=True, exist_ok=True)
            for file in filter(Path.is_file, directory.iterdir()):
                shutil.copyfile(file, destination / directory.name / file.name)


def add_network(
    staged: Path,
    config: NetworkConfig,
    network: Net,
    images: np.ndarray,
    precision: WeightPrecision = "half",
    **spec_fields: Any,
) -> None:
    """Export `network` into the pack `staged`, and check its parity on `images`.

    `spec_fields` are those of its `NetworkSpec`. The refinement is by default that of the network
    that it replaces.
    """
    spec, networks = config.spec, _read_manifest(staged).networks
    if replaced := networks.get(config.name):
        spec.refinement = replaced.refinement
        if set(replaced.points) <= set(spec.points):
            spec.flip_pairs = list(dict.fromkeys([*replaced.flip_pairs, *spec.flip_pairs]))
        for name in replaced.files:
            (staged / name).unlink()
    if precision == "full" or not config.is_landmark_net:
        del spec.graphs["half"]
    write_weights(staged / spec.weights, network.cpu().eval().state_dict(), config, precision)
    write_graphs(network, images[0], spec, staged)
    for graph in spec.graphs.values():
        check_parity(network, staged / graph, images)
    spec_fields["batchable"] = has_independent_rows(staged / spec.graphs["full"], images)
    _set_network(staged, config.name, NetworkSpec.model_validate(spec.model_dump() | spec_fields))


def copy_network(staged: Path, name: str, source: Pack, source_name: str) -> None:
    """Give the pack `staged` its own copy, as `name`, of a network of `source`."""
    spec = source.manifest.networks[source_name]
    for file in spec.files:
        shutil.copyfile(source.get_path(file), staged / file)
    _set_network(staged, name, _unshare(spec))


def share_network(staged: Path, name: str, source_pack: str) -> None:
    """Refer to the files of a network of `source_pack`, beside `staged` or else bundled."""
    source = read_pack(find_pack(source_pack, staged.parent), source_pack)
    spec = source.manifest.networks[name].model_copy(update={"source_pack": source_pack})
    _set_network(staged, name, spec)


def update_manifest(staged: Path, **changes: Any) -> None:
    _write_manifest(staged, _read_manifest(staged).model_copy(update=changes))


def _unshare(spec: NetworkSpec) -> NetworkSpec:
    return spec.model_copy(update={"source_pack": None})


def _set_network(staged: Path, name: str, spec: NetworkSpec) -> None:
    manifest = _read_manifest(staged)
    networks = manifest.networks | {name: spec}
    capabilities = set(manifest.capabilities) - {OCCLUSION}
    if any(FOREIGN_OBJECT in network.masks for network in networks.values()):
        capabilities.add(OCCLUSION)
    update_manifest(staged, networks=networks, capabilities=sorted(capabilities))


def _read_manifest(directory: Path) -> Manifest:
    return read_manifest_file(directory / MANIFEST_FILE)


def _write_manifest(staged: Path, manifest: Manifest) -> None:
    directories = {
        name: find_pack(spec.source_pack, staged.parent)
        for spec in manifest.networks.values()
        if spec.source_pack
        for name in spec.files
    }
    hashes = {
        name: compute_file_sha256(directories.get(name, staged) / name)
        for name in sorted(manifest.files)
    }
    text = manifest.model_copy(update={"sha256": hashes}).model_dump_json(indent=2)
    (staged / MANIFEST_FILE).write_text(text + "\n", "utf-8", newline="\n")
