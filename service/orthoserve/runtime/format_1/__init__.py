"""Adapts the manifests of pack format 1, which 0.1.0 and 0.2.0 wrote, to format 2.

Format 1 left its thresholds in the code. They are now in `<pack>.json` beside this module, as a
list of entries. An entry applies if its `if_output` is null or is an output of the pack, which is
how the two generations of format 1 differ.
"""

import json
from pathlib import Path
from typing import Any

UNBATCHABLE_ARCHITECTURES = ("keypoint-rcnn", "unet", "vgg16", "vb-net")
OUTPUT_TYPES = ("points", "flags", "values", "masks")


def upgrade_manifest(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the format 2 manifest for `stored`, the parsed `pack.json` of format 1."""
    try:
        return _upgrade(stored)
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"pack.json is malformed ({error!r})") from None


def _upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    networks = {name: _upgrade_network(spec) for name, spec in stored["networks"].items()}
    outputs = {
        name for spec in networks.values() for key in OUTPUT_TYPES for name in spec.get(key, ())
    }
    capabilities = ["occlusion"] if "foreign_object" in outputs else []
    thresholds: dict[str, float] = {}
    for entry in _load_entries(stored["route"]):
        if entry.get("if_output") in (None, *outputs):
            thresholds |= entry.get("thresholds", {})
            capabilities += entry.get("capabilities", [])
            for name, refinement in entry.get("refinement", {}).items():
                if name in networks:
                    networks[name]["refinement"] |= refinement
    return stored | {
        "format_version": 2,
        "networks": networks,
        "capabilities": capabilities,
        "thresholds": thresholds,
        "calibration": {
            name: {"scale": scale, "evidence": stored["evidence"]}
            for name, scale in stored["interval_scales"].items()
        },
    }


def _upgrade_network(spec: dict[str, Any]) -> dict[str, Any]:
    stems = [name.removesuffix(".right") for name in spec["points"] if name.endswith(".right")]
    batchable = spec.get("batchable")
    if batchable is None:
        batchable = spec.get("architecture") not in UNBATCHABLE_ARCHITECTURES
    return spec | {
        "flip_pairs": [(f"{stem}.right", f"{stem}.left") for stem in stems],
        "batchable": batchable,
        "refinement": {},
    }


def _load_entries(pack_name: str) -> list[dict[str, Any]]:
    paths = {path.stem: path for path in Path(__file__).parent.glob("*.json")}
    return json.loads(paths[pack_name].read_bytes()) if pack_name in paths else []
