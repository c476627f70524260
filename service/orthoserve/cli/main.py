"""`orthoserve`. Each command imports what it needs when it runs, so that --help is quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from orthoserve import __version__
from orthoserve.cli.analyse import analyse, demo
from orthoserve.cli.check_gpu import check_gpu
from orthoserve.cli.common import (
    DeviceOption,
    ModelsOption,
    PrecisionOption,
    error_console,
    load_settings,
    make_option,
)
from orthoserve.cli.review import review
from orthoserve.errors import Refusal, SetupError
from orthoserve.options import format_validation_errors
from orthoserve.result import NOTICE
from orthoserve_training import bundled_commands
from orthoserve_training.hospital.commands import COMMANDS

app = typer.Typer(
    help=f"Measure hip and leg images. {NOTICE}",
    no_args_is_help=True,
    add_completion=False,
    # Rich tracebacks can print local variables, and those hold images.
    pretty_exceptions_enable=False,
)


def _show_version(requested: bool) -> None:
    if requested:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print it.")
    ] = False,
) -> None:
    pass


@app.command()
def serve(
    host: Annotated[
        str | None, make_option("host", "Default: 127.0.0.1. Others need API keys.")
    ] = None,
    port: Annotated[int | None, make_option("port", "Default: 8000.")] = None,
    device: DeviceOption = None,
    precision: PrecisionOption = None,
    models: ModelsOption = None,
    workers: Annotated[int | None, make_option("workers", "Server processes. Default: 1.")] = None,
    no_auth: Annotated[
        bool | None, make_option("no-auth", "Listen on a network with no keys.")
    ] = None,
    tls_certificate: Annotated[Path | None, make_option("tls-certificate", "A PEM file.")] = None,
    tls_key: Annotated[Path | None, make_option("tls-key", "A PEM file.")] = None,
    dicom_port: Annotated[int | None, make_option("dicom-port", "For C-ECHO and C-STORE.")] = None,
    ae_title: Annotated[str | None, make_option("ae-title", "Default: ORTHOSERVE.")] = None,
) -> None:
    """Run the HTTP service."""
    settings = load_settings(**locals())
    from orthoserve.api import server

    server.serve(settings)


for _command in (analyse, review, demo, check_gpu):
    app.command()(_command)
for _training_command in COMMANDS:
    app.command(rich_help_panel="With the train extra")(_training_command)
app.add_typer(bundled_commands.app, name="bundled", rich_help_panel="With the train extra")


def main() -> None:
    try:
        app()
    except ValidationError as error:
        problem = f"A setting is wrong. {format_validation_errors(error.errors())}"
    except (SetupError, Refusal, OSError) as error:
        problem = str(error)
    error_console.print(problem)
    sys.exit(2)
