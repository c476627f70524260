import numpy as np
import pytest

from orthoserve.result import Measurement
from orthoserve_training.occluders import draw_object_mask
from orthoserve_training.occlusion_evaluation import is_wrong
from orthoserve_training.simulation.foreign_objects import add_foreign_objects


def test_add_foreign_objects_masks_every_changed_pixel():
    pixels, covered_count = np.full((96, 96), 0.5, np.float32), 0
    for seed in range(150):
        rng = np.random.default_rng(seed)
        image, mask = add_foreign_objects(pixels, 1, rng, np.array([[40.0, 50]]), probability=1)
        assert (image[mask == 0] == 0.5).all()
        covered_count += mask[50, 40] > 0.5
    assert 40 < covered_count < 120
    assert (pixels == 0.5).all()


def test_draw_object_mask_covers_its_landmark():
    for seed in range(40):
        mask = draw_object_mask(np.array([70, 30]), 40, (80, 120), np.random.default_rng(seed))
        assert mask[30, 70] > 0.9


@pytest.mark.parametrize(
    ("name", "value", "interval", "wrong"),
    [
        ("sharp", 42, (41, 43), False),
        ("sharp", 44, (43, 45), True),
        ("sharp", 44, (39, 49), False),
        ("sharp", None, None, False),
        ("hka", 42, (41, 43), True),
    ],
)
def test_is_wrong_needs_a_large_change_and_an_interval_that_misses(name, value, interval, wrong):
    clean = Measurement(name=name, side=None, value=40, unit="deg")
    assert is_wrong(clean.model_copy(update={"value": value, "interval": interval}), clean) == wrong
