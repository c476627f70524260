"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from orthoserve.settings import Device, Precision, Settings

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
error_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def make_option(name: str, help_text: str, **kwargs: Any) -> Any:
    """Return the option `--name`, which the variable `ORTHOSERVE_NAME` also sets."""
    variable = f"ORTHOSERVE_{name.upper().replace('-', '_')}"
    return typer.Option(f"--{name}", help=help_text, envvar=variable, **kwargs)


ModelsOption = Annotated[
    Path | None,
    make_option(
        "models",
        "A directory of packs that replace the bundled ones.",
        exists=True,
        file_okay=False,
    ),
]
DeviceOption = Annotated[
    Device | None, make_option("device", "Where the networks run. Default: auto.")
]
PrecisionOption = Annotated[
    Precision | None,
    make_option("precision", "Default: auto, which is full. half applies to CUDA alone."),
]


def load_settings(**given: Any) -> Settings:
    return Settings(**{name: value for name, value in given.items() if value is not None})


def escape_unprintable(text: object) -> str:
    """Return `text` with control characters escaped, so a file name cannot drive the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))
