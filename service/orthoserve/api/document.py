"""Writes openapi.yaml, and the example results in it: python -m orthoserve.api.document PATH."""

import sys
from pathlib import Path

import yaml

from orthoserve.pipeline import Engine
from orthoserve.samples import list_samples
from orthoserve.settings import Settings


def write_examples(directory: Path) -> None:
    engine = Engine()
    for route, path in {route: path for path, route in reversed(list_samples().items())}.items():
        result = engine.analyse(route, path)
        assert result.overlay
        result.overlay.data = result.overlay.data[:24]
        (directory / f"{route}.json").write_text(result.model_dump_json() + "\n")


def render_openapi_yaml() -> str:
    # The endpoints read their examples on import.
    from orthoserve.api.app import create_app

    document = create_app(Settings()).openapi()
    return yaml.safe_dump(
        document, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
    )


if __name__ == "__main__":
    write_examples(Path(__file__).with_name("examples"))
    Path(sys.argv[1]).write_text(render_openapi_yaml(), "utf-8")
