import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import normalise
from orthoserve.imaging.image import GreyImage


@given(
    st.floats(0.5, 9),
    st.floats(-180, 180),
    st.booleans(),
    st.floats(0.7, 1.4),
    st.sampled_from([1, 2]),
)
def test_sample_crop_preserves_positions(step, degrees, mirrored, aspect, supersample):
    spot, (rows, columns) = np.array([301.3, 250.8]), np.indices((501, 603))
    blob = np.exp(-((columns - spot[0]) ** 2 + (rows - spot[1]) ** 2) / (2 * (2 * step + 1) ** 2))
    image = GreyImage((blob * 60000).astype(np.uint16), (1, aspect))
    crop = (
        Crop.create_upright(spot * image.pitch, step, (48, 56))
        .shift(np.array([3.3, -2.1]))
        .rotate(degrees)
    )
    crop = crop.mirror() if mirrored else crop
    seen = image.sample_crop(crop, supersample)
    centroid = np.average(np.indices(seen.shape)[::-1].reshape(2, -1), axis=1, weights=seen.ravel())
    assert crop.map_to_image(centroid) / image.pitch == pytest.approx(spot, abs=0.05 * step + 0.02)


def test_normalise_ignores_scale_and_offset_and_negates_under_inversion():
    grey = np.random.default_rng(0).random((64, 64), np.float32)
    on_film = np.ones(grey.shape, bool)
    plain = normalise(grey, on_film)
    assert normalise(900 * grey - 40, on_film) == pytest.approx(plain, abs=1e-3)
    assert normalise(-grey, on_film) == pytest.approx(-plain, abs=1e-3)
    assert np.isfinite(normalise(grey * 0, on_film)).all()
