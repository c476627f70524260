from pathlib import Path

import numpy as np
import pytest

from orthoserve.analyses.perthes import scheme
from orthoserve_training.child_pelvis.polygons import label_epiphysis, resample_polygon
from orthoserve_training.child_pelvis.sources import get_rois
from orthoserve_training.manifest import Record
from orthoserve_training.tilt.labels import derive_labels


def build_ellipse(x, y, half_width, half_height):
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    return np.column_stack([x + half_width * np.cos(angles), y + half_height * np.sin(angles)])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("lateral", [1, -1])
def test_label_epiphysis_runs_from_medial_over_the_top(order, lateral):
    polygon = resample_polygon(build_ellipse(0, 0, 20, 10)[::order])
    labels = label_epiphysis(polygon, np.array([[lateral, 0.0], [0, 1]]))
    first, top, last = (labels[scheme.POINTS[i]] for i in scheme.EPIPHYSIS[::10])
    assert lateral * first[0] < -18 and lateral * last[0] > 18
    assert top == pytest.approx([0, -10], abs=0.5)
    assert labels["epiphysis_lateral"] == pytest.approx([20 * lateral, 0], abs=0.2)


def test_derive_labels_finds_obturator_keypoints_in_unordered_outlines():
    foramina = [build_ellipse(140, 50, 10, 15), build_ellipse(60, 50, 15, 15)]
    record = derive_labels(Record(Path(), polygons={"obturator_foramen": foramina}))
    assert {key: round(x) for key, (x, _) in record.keypoints.items()} == {
        ("obturator_lateral", "right"): 45,
        ("obturator_medial", "right"): 75,
        ("obturator_medial", "left"): 130,
        ("obturator_lateral", "left"): 150,
    }
    assert record.values["obturator_ratio", None] == pytest.approx(1.5, abs=0.01)


@pytest.mark.parametrize("h_point", [(45, 30), (80, -35)])
@pytest.mark.parametrize("rotation", [1, 1j, -1])
def test_get_rois_shows_each_hip_as_an_upright_left_one(h_point, rotation):
    hip = {"triradiate": (0, 0), "acetabulum_lateral": (45, -25), "h_point": h_point}
    keypoints = {}
    for side, sign in (("right", -1), ("left", 1)):
        for name, (x, y) in hip.items():
            point = complex(sign * (100 + x), y) * rotation
            keypoints[name, side] = np.array([point.real, point.imag])
    rois = get_rois(Record(Path(), keypoints=keypoints))
    assert len(rois) == 2
    for roi in rois:
        points = roi.crop.map_from_image(np.array([roi.keypoints[name] for name in hip]))
        assert ((points > 0) & (points < (160, 192))).all()
        assert np.sign(points[1] - points[0]).tolist() == [1, -1]
