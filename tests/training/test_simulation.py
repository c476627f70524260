from dataclasses import replace

import cv2
import numpy as np
import pytest

from orthoserve.analyses.pelvis_xray.roi import CUP_RIM
from orthoserve.engine import measure_marks
from orthoserve.result import Keypoint, Marks
from orthoserve_training.anatomy.library import load_library
from orthoserve_training.anatomy.sources import HELD_OUT
from orthoserve_training.public_images import read_public_images
from orthoserve_training.simulation.camera import Camera
from orthoserve_training.simulation.cups import CUP_DESIGNS, Cup
from orthoserve_training.simulation.hip_labels import find_sourcil_ends
from orthoserve_training.simulation.implants import project_implant
from orthoserve_training.simulation.legs_view import render_legs
from orthoserve_training.simulation.metal import MetalCanvas
from orthoserve_training.simulation.pelvis_view import MEASURABLE, render_pelvis
from orthoserve_training.simulation.posed_view import Patient, Simulator
from orthoserve_training.simulation.radiograph import simulate_radiograph
from orthoserve_training.simulation.shapes import build_ellipsoid, build_tube
from orthoserve_training.simulation.stems import STEM_DESIGNS
from phantom import SOCKET, SOCKET_RADIUS, phantom_library
from sample_images import PUBLIC_DATA, needs_public_data


def test_camera_rays_cross_the_true_thickness_of_a_solid():
    camera = Camera((-50, -50), (101, 101), 1, distance=1e6)
    for solid in (
        build_ellipsoid(np.zeros(3), 20),
        build_tube(np.array([[0, -30.0, 0], [0, 30, 0]]), [20, 20]),
    ):
        thickness = camera.project_thickness(solid.vertices, solid.faces)
        assert thickness[50, [50, 62, 80]] == pytest.approx([40, 32, 0], abs=0.5)


def test_prepare_pelvis_finds_the_socket():
    socket = phantom_library().pelvises[0].sockets[1]
    assert socket.centre == pytest.approx(SOCKET, abs=1.5)
    assert socket.radius == pytest.approx(SOCKET_RADIUS, abs=1)


def test_render_pelvis_dysplasia_moves_the_true_angles():
    def compute_mean_angles(dysplastic):
        angles = []
        for seed in range(4):
            rng = np.random.default_rng(seed)
            view = render_pelvis(
                phantom_library(), replace(MEASURABLE, dysplastic=dysplastic), rng, 1.0
            )
            truth = measure_marks("pelvis-xray", simulate_radiograph(view, "pelvis-xray", rng)[1])
            angles += [
                [truth.get(n, side).value for n in ("centre_edge", "tonnis", "sharp")]
                for side in ("right", "left")
            ]
        return np.mean(angles, axis=0)

    assert list((compute_mean_angles(1) - compute_mean_angles(0)) * [-1, 1, 1] > 5) == [True] * 3


def test_simulator_pose_has_the_documented_signs():
    def locate_symphysis(*pose):
        patient = Patient(4, pose, population=MEASURABLE)
        points = Simulator(phantom_library()).render(patient, np.random.default_rng(0), 1.5).points
        right, left = points["teardrop"]
        return *(points["pubis"].mean(axis=0) - (right + left) / 2), right[1] - left[1]

    neutral = np.array(locate_symphysis(0, 0, 0))
    # Anterior tilt drops the symphysis, a turn to the left carries it there, and the left rises.
    for pose, index in (((10, 0, 0), 1), ((0, 10, 0), 0), ((0, 0, 5), 2)):
        assert (locate_symphysis(*pose) - neutral)[index] > 2


def test_splits_share_no_subject_and_held_out_images_have_no_labels():
    assert not HELD_OUT["test"] & HELD_OUT["validation"]
    for split in ("validation", "test"):
        images = read_public_images(PUBLIC_DATA, split)
        assert images and not any(image.points for image in images)


@needs_public_data
def test_render_legs_gives_human_angles():
    library = load_library(PUBLIC_DATA, "test")
    angles = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        truth = measure_marks(
            "long-leg", simulate_radiograph(render_legs(library, rng, 1.0), "long-leg", rng)[1]
        )
        angles += [
            [truth.get(n, side).value for n in ("mldfa", "mpta", "ldta", "jlca")]
            for side in ("right", "left")
        ]
    assert np.median(angles, axis=0) == pytest.approx([88, 87, 89, 1], abs=5)


def test_find_sourcil_ends_stays_on_the_line_where_the_wall_shadow_is_longer():
    centre, radius = np.array([100.0, 100]), 50
    plate = np.zeros((200, 200), np.float32)
    cv2.ellipse(plate, (100, 100), (radius, radius), 0, 215, 300, 0.45, -1)
    cv2.ellipse(plate, (100, 100), (radius + 5, radius + 5), 0, 240, 300, 0.45, -1)
    cv2.ellipse(plate, (100, 100), (radius + 4, radius + 4), 0, 240, 300, 1, 3)
    _, medial = find_sourcil_ends(cv2.GaussianBlur(plate, (0, 0), 1), centre, radius)
    assert np.linalg.norm(medial - centre) == pytest.approx(radius + 4, abs=2)
    assert np.degrees(np.arctan2(*(medial - centre)[::-1])) == pytest.approx(-120, abs=4)


FEMUR = {
    "femoral_head_centre": np.array([100.0, 100]),
    "femoral_head_superior": np.array([100.0, 52]),
    "femoral_neck_centre": np.array([145.0, 140]),
    "shaft_proximal": np.array([185.0, 280]),
    "shaft_distal": np.array([182.0, 370]),
}


@pytest.mark.parametrize(("inclination", "version"), [(30, 5), (45, 20), (65, 40)])
def test_cup_keypoints_give_its_angles_and_lie_on_its_silhouette(inclination, version):
    cup = Cup.orient(np.zeros(3), 26, inclination, version)
    canvas = MetalCanvas((80, 80), np.array([40.0, 40]), pixel_mm=1)
    canvas.add_shell(cup.centre, cup.radius, 2, cup.opening, rim=0)
    rim = cup.get_rim_keypoints(cup.radius, 0)
    keypoints = [
        Keypoint(name=name, side="left", x=x, y=y)
        for name, (x, y) in zip(CUP_RIM, rim, strict=True)
    ]
    result = measure_marks("pelvis-xray", Marks(keypoints=keypoints))
    assert result.get("cup_inclination", "left").value == inclination
    assert result.get("cup_anteversion", "left").value == version
    area = (1 - canvas.compute_transmittance()).sum()
    expected = np.pi * 26**2 * (1 + np.sin(np.radians(version))) / 2
    assert area == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_project_implant_labels_a_rim_only_on_a_cup(split):
    rng = np.random.default_rng(0)
    for implant_type in ("total", "hemiarthroplasty", "resurfacing", "fixation"):
        implants = [project_implant(implant_type, FEMUR, (240, 240), rng, split) for _ in range(6)]
        assert all(implant.transmittance.min() < 0.5 for implant in implants)
        has_rim = any(CUP_RIM[0] in implant.keypoints for implant in implants)
        assert has_rim == (implant_type in ("total", "resurfacing"))


@pytest.mark.parametrize("designs", [CUP_DESIGNS, STEM_DESIGNS])
def test_implant_designs_belong_to_one_split(designs):
    names = [name for split in designs.values() for name in split]
    assert len(names) == len(set(names))
