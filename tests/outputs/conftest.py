import pytest
from outcomes import SMALL_OVERLAY, analyse_sample

from orthoserve.pipeline import parse_corrections
from sample_images import PELVIS, ULTRASOUND, create_dataset, to_bytes


@pytest.fixture(scope="session")
def pelvis(engine):
    """The outcomes of a pelvis with a dysplastic right hip: the hips, then the positioning."""
    return analyse_sample(engine, PELVIS)


@pytest.fixture(scope="session")
def corrected_pelvis(engine, pelvis):
    """The pelvis-xray outcome after a reader moved the right `sourcil_lateral`."""
    keypoints = pelvis[0].result.keypoints
    edge = next(k for k in keypoints if (k.name, k.side) == ("sourcil_lateral", "right"))
    moved = {"name": edge.name, "side": edge.side, "x": edge.x - 6, "y": edge.y}
    corrections = parse_corrections({"keypoints": [moved], "reader": "Dr Zoë = 李"})
    return engine.run("pelvis-xray", PELVIS, SMALL_OVERLAY, corrections).outcomes


@pytest.fixture(scope="session")
def ultrasound(engine):
    """The outcome of an ultrasound whose side nothing names."""
    data = to_bytes(create_dataset(path=ULTRASOUND, Laterality=None))
    return engine.run("hip-ultrasound", data, SMALL_OVERLAY).outcomes
