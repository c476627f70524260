"""The simulated images that come with the models."""

from importlib import resources
from pathlib import Path

SAMPLES = Path(str(resources.files("orthoserve_models"))) / "samples"


def list_samples() -> dict[Path, str]:
    """Return the route of each sample, by its path: `<route>.<description>.dcm`."""
    return {path: path.name.partition(".")[0] for path in sorted(SAMPLES.glob("*.dcm"))}
