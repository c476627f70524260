"""`orthoserve review`."""

import logging
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from orthoserve.cli.common import DeviceOption, ModelsOption, console, load_settings


def review(
    results: Annotated[
        Path, typer.Argument(help="The --out directory of `analyse`.", exists=True, file_okay=False)
    ],
    port: Annotated[int, typer.Option(help="Default: any free one.", min=0, max=65535)] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, when run in a terminal.")] = True,
    device: DeviceOption = None,
    models: ModelsOption = None,
) -> None:
    """Confirm or correct a batch's results in the browser. Each decision is saved beside them."""
    from orthoserve.logs import configure_json_logging
    from orthoserve.review.server import ReviewServer

    configure_json_logging()
    # A line for each request would push the address off the screen.
    logging.disable(logging.INFO)
    server = ReviewServer(results, load_settings(device=device, models=models), port)
    console.print(f"Images to review: {server.image_count}. Ctrl+C ends the review. Open:")
    console.print(server.url)
    with closing(server), suppress(KeyboardInterrupt):
        server.run(open_browser=browser and sys.stdout.isatty())
