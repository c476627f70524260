import shutil

import pytest

from orthoserve.errors import SetupError
from orthoserve_training import fingerprint
from orthoserve_training.simulation.pelvis_view import render_pelvis


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the simulator that can be edited."""
    copy = tmp_path / fingerprint.PACKAGE.name
    for part in ("anatomy", "simulation"):
        shutil.copytree(fingerprint.PACKAGE / part, copy / part)
    monkeypatch.setattr(fingerprint, "PACKAGE", copy)
    return copy


@pytest.fixture
def views(tmp_path, package):
    fingerprint.check_views(tmp_path, render_pelvis)
    (tmp_path / "00000.json").touch()
    return tmp_path


def append_text(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


def test_check_views_refuses_another_simulator_until_accepted(package, views):
    append_text(package / "simulation/camera.py", "DISTANCE = 1\n")
    with pytest.raises(SetupError, match="simulator has changed"):
        fingerprint.check_views(views, render_pelvis)
    (views / fingerprint.FINGERPRINT_FILE).write_text("")
    fingerprint.check_views(views, render_pelvis)


def test_check_views_ignores_comments_and_code_that_renders_nothing(package, views):
    append_text(package / "simulation/camera.py", "# A remark.\n")
    append_text(package / "simulation/foreign_objects.py", "SHARE = 1\n")
    fingerprint.check_views(views, render_pelvis)
    (views / fingerprint.FINGERPRINT_FILE).unlink()
    with pytest.raises(SetupError, match="simulator has changed"):
        fingerprint.check_views(views, render_pelvis)
