"""`orthoserve bundled covered`: does a pack withhold what it cannot see?"""

from pathlib import Path
from typing import Annotated

import typer

from orthoserve.cli.common import ModelsOption, console, load_settings, make_option
from orthoserve.errors import SetupError

Images = Annotated[
    list[Path],
    typer.Argument(help="PNG or JPEG images that training never saw.", exists=True, dir_okay=False),
]
Size = Annotated[
    float,
    make_option(
        "size",
        "An object's typical width, as a fraction of the landmarks' span.",
        min=0.01,
        max=0.5,
    ),
]


def covered(
    route: Annotated[str, typer.Argument(help="The route to test.")],
    images: Images,
    models: ModelsOption = None,
    copies: Annotated[int, make_option("copies", "Covered copies of each image.", min=1)] = 3,
    size: Size = 0.06,
) -> None:
    """Put objects on and beside the landmarks of real images, and count the wrong values."""
    import cv2
    import numpy as np

    from orthoserve.pipeline import Engine
    from orthoserve_training.metrics.tables import format_fraction
    from orthoserve_training.metrics.values import count_outcomes
    from orthoserve_training.occlusion_evaluation import evaluate_occlusion, summarise_occlusion

    def read_pixels(path: Path) -> np.ndarray:
        pixels = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        if pixels is None:
            raise SetupError(f"{path} is not a PNG or JPEG image.")
        return pixels

    engine = Engine(load_settings(models=models), routes=[route])
    records = evaluate_occlusion(engine, route, map(read_pixels, images), copies, size)
    for title, outcomes in summarise_occlusion(records):
        console.print(f"{title}: {format_fraction(count_outcomes(outcomes))}")
