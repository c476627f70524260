import cv2
import numpy as np
import pytest

from orthoserve_training.child_pelvis.warps import Flattening, warp_elastically

HEAD = {
    "metaphysis_medial": np.array([30.0, 80]),
    "metaphysis_lateral": np.array([90.0, 80]),
    "epiphysis_medial": np.array([30.0, 78]),
    "epiphysis_lateral": np.array([90.0, 78]),
    "epiphysis_top": np.array([60.0, 40]),
}


def draw_spot(point):
    image = np.zeros((120, 120), np.float32)
    image[int(point[1]), int(point[0])] = 1
    return cv2.GaussianBlur(image, (0, 0), 1.2)


def find_brightest(image):
    return np.unravel_index(image.argmax(), image.shape)[::-1]


def test_flattening_lowers_the_top_and_keeps_the_growth_plate():
    flattening = Flattening.from_keypoints(HEAD, loss=0.25, fade_distance=0.5)
    moved = flattening.warp_points(np.array([HEAD["epiphysis_top"], HEAD["metaphysis_medial"]]))
    assert moved == pytest.approx(np.array([[60, 50], [30, 80]]))
    assert find_brightest(flattening.warp_image(draw_spot(HEAD["epiphysis_top"]))) == (60, 50)


def test_warp_elastically_moves_keypoints_with_pixels():
    image, [point] = warp_elastically(
        draw_spot((50, 60)), np.array([[50.0, 60]]), np.random.default_rng(1), 4
    )
    assert np.hypot(*(point - (50, 60))) > 2
    assert find_brightest(image) == pytest.approx(point, abs=0.8)
