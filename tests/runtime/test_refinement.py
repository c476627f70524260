from types import SimpleNamespace

import numpy as np
import pytest

from orthoserve.imaging.crop import Crop
from orthoserve.runtime.network import Network
from orthoserve.runtime.pack import NetworkSpec, Refinement
from orthoserve.runtime.prediction import Prediction
from orthoserve.runtime.refinement import refine_keypoints

SHAPE, TRUTH = (64, 64), np.array([100.0, 100.0])


def create_network(error=1.0, degraded=0.0, **refinement):
    """Return a network that finds TRUTH in any crop, and records the crops in `passes`."""
    spec = NetworkSpec(
        graphs={},
        weights="none",
        shape=SHAPE,
        points=["rim"],
        flags=["spoilt"],
        refinement=Refinement(**refinement),
    )
    network = SimpleNamespace(spec=spec, passes=[])

    def predict(image, crops, *_):
        network.passes += crops
        outputs = {"errors": np.array([error]), "flags": [degraded]}
        return [
            Prediction.from_outputs(spec, c, outputs | {"points": c.map_from_image(TRUTH[None])})
            for c in crops
        ]

    network.predict = predict
    network.predict_augmented = lambda *args: Network.predict_augmented(network, *args)
    return network


def refine(network, offset=0):
    def recentre(_, prediction):
        return Crop.create_upright(prediction.points[0], 1, SHAPE)

    crop = Crop.create_upright(TRUTH + offset, 1, SHAPE)
    return refine_keypoints(network, None, [crop], recentre)[0]


@pytest.mark.parametrize(
    ("error", "offset", "pass_count"), [(1, 0, 1), (3, 0, 3), (1, 20, 3)], ids=str
)
def test_refine_keypoints_repeats_only_an_uncertain_or_off_centre_pass(error, offset, pass_count):
    network = create_network(error, max_single_pass_error=2)
    prediction = refine(network, offset)
    assert len(network.passes) == pass_count
    assert prediction.crop.centre == pytest.approx(TRUTH)


def test_refine_keypoints_widens_errors_on_a_degraded_image():
    clean, degraded = (
        refine(create_network(degraded=probability, degraded_factor=2.5)) for probability in (0, 1)
    )
    assert degraded.errors == pytest.approx(2.5 * clean.errors)
