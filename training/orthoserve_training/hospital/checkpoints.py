"""A site's own checkpoints -> a pack."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from orthoserve.errors import SetupError
from orthoserve.pipeline import Engine
from orthoserve.result import Evidence
from orthoserve.runtime.format_1 import upgrade_manifest
from orthoserve.runtime.pack import Manifest, read_pack
from orthoserve.samples import list_samples
from orthoserve_export.network_config import NetworkConfig, read_released_configs
from orthoserve_export.pack_writer import add_network, update_manifest
from orthoserve_export.weights import WeightPrecision, find_config, load_network
from orthoserve_training.hospital.fine_tune import list_pack_targets
from orthoserve_training.hospital.history import find_seen_patients
from orthoserve_training.hospital.papers import get_paper_networks
from orthoserve_training.hospital.patches import cut_patch
from orthoserve_training.hospital.patients import Splits
from orthoserve_training.hospital.pseudo_labels import prepare_image
from orthoserve_training.hospital.site_pack import finish_pack, stage_site_pack
from orthoserve_training.manifest import LabelledRoi, Record


def export_pack(
    engine: Engine,
    route: str,
    checkpoints: list[str],
    out: Path,
    precision: WeightPrecision,
    scale: float,
    records: list[Record],
    version: str | None,
    evidence: Evidence,
) -> None:
    """Each of `checkpoints` is `NETWORK=PATH`, or a path whose name starts with its network's."""
    paths = _match_configs(engine, route, checkpoints, scale)
    networks = {config: load_network(config, path) for config, path in paths.items()}
    specs = engine.packs[route].pack.manifest.networks
    served = {NetworkConfig.from_spec(name, spec) for name, spec in specs.items()}
    seen = find_seen_patients(engine, records)
    unseen = [r for r in records if r.subject not in seen and r.split != "train"]
    evidence = evidence if unseen else engine.packs[route].pack.manifest.evidence
    test = [record for record in unseen if record.split == "test"]
    calibration = [record for record in unseen if record.split != "test"] or test
    with stage_site_pack(engine, route, out, version) as staged:
        for config, network in networks.items():
            add_network(
                staged, config, network, cut_parity_images(engine, route, config), precision
            )
        if (networks.keys() & read_released_configs(route)) - served:
            _restore_released_settings(staged, route)
        notes = [
            f"`{config.name}` ({config.architecture}) was exported in {precision} precision from "
            "a checkpoint whose training images are not known here."
            for config in networks
        ]
        finish_pack(staged, engine, Splits([], [], calibration, test), notes, evidence)


def _restore_released_settings(staged: Path, route: str) -> None:
    """Give an earlier release's networks the thresholds and capabilities that go with them."""
    stored: dict[str, Any] = read_pack(staged, route).manifest.model_dump() | {
        "interval_scales": {}
    }
    released = Manifest.model_validate(upgrade_manifest(stored))
    thresholds = stored["thresholds"] | released.thresholds
    update_manifest(
        staged,
        networks=released.networks,
        capabilities=released.capabilities,
        thresholds=thresholds,
    )


def _match_configs(
    engine: Engine, route: str, checkpoints: list[str], scale: float
) -> dict[NetworkConfig, Path]:
    specs, papers = engine.packs[route].pack.manifest.networks, get_paper_networks(route, scale)
    candidates = [
        *(paper.config for paper in papers),
        *(NetworkConfig.from_spec(name, spec) for name, spec in specs.items()),
        *read_released_configs(route),
    ]
    names = list(dict.fromkeys(config.name for config in candidates))
    paths = dict(_parse_checkpoint(checkpoint, names) for checkpoint in checkpoints)
    if len(paths) < len(checkpoints):
        raise SetupError("Two checkpoints are for the same network.")
    stages = {paper.config.name for paper in papers if paper.is_cascade_stage}
    if stages & paths.keys() and (missing := stages - paths.keys() - specs.keys()):
        raise SetupError(
            f"The paper's networks work together: also give {', '.join(sorted(missing))}."
        )
    return {
        find_config([config for config in candidates if config.name == name], path): path
        for name, path in paths.items()
    }


def _parse_checkpoint(checkpoint: str, networks: list[str]) -> tuple[str, Path]:
    name, _, path = checkpoint.partition("=")
    if name in networks and path:
        return name, Path(path)
    for name in networks:
        if Path(checkpoint).name.lower().startswith(name):
            return name, Path(checkpoint)
    raise SetupError(
        f"Which network is {checkpoint} for? Give it as NETWORK=PATH, with one of "
        f"{', '.join(networks)}."
    )


def cut_parity_images(engine: Engine, route: str, config: NetworkConfig) -> np.ndarray:
    """Return the network's ROIs on a sample image or, if it has none, the whole image."""
    path = next(path for path, sample_route in list_samples().items() if sample_route == route)
    record, image, _ = prepare_image(engine, route, Record(path, metadata={"route": route}))
    targets = [t for t in list_pack_targets(engine, route) if t.config.name == config.name]
    patches = [p for t in targets for p in replace(t, config=config).cut_patches(record, image)]
    whole = cut_patch(image, LabelledRoi(image.get_full_crop(config.shape), {}), config.shape)
    images = [patch.make_sample(config, None).image for patch in patches or [whole]]
    return np.stack(images).astype(np.float32)
