import pytest

from orthoserve.api import server
from orthoserve.errors import SetupError
from orthoserve.runtime import hardware
from orthoserve.settings import Settings


def test_serve_runs_one_worker_on_gpu(monkeypatch):
    started = []
    monkeypatch.setattr(hardware, "has_cuda_device", lambda: True)
    monkeypatch.setattr(server, "configure_json_logging", lambda: None)
    monkeypatch.setattr(server.signal, "signal", lambda *_: None)
    monkeypatch.setattr(server, "create_app", lambda settings: settings)
    monkeypatch.setattr(server.uvicorn, "run", lambda app, **rest: started.append((app, rest)))
    server.serve(Settings(workers=4))
    [(settings, options)] = started
    assert settings.workers == 1 and "workers" not in options


@pytest.mark.parametrize(
    ("contents", "problem"),
    [
        (b"\n", "no key"),
        (b"short", "16 characters"),
        ("a-key-0123456789".encode("utf-16"), "UTF-8"),
    ],
)
def test_settings_reject_unusable_key_file(tmp_path, contents, problem):
    (tmp_path / "keys").write_bytes(contents)
    with pytest.raises(SetupError, match=problem):
        Settings(api_keys_file=tmp_path / "keys").check_exposure()
