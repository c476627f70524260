import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from orthoserve import Engine
from orthoserve.cli.check_gpu import compare_engines
from orthoserve.errors import SetupError
from orthoserve.runtime import cores, cuda_errors, network
from orthoserve.runtime.batching import Batcher
from orthoserve.runtime.hardware import count_usable_cores, has_cuda_device
from orthoserve.runtime.pack import find_pack, read_pack
from orthoserve.settings import Settings
from running import wait_until
from sample_images import CHILD, LEGS, PELVIS

ROUTE = "pelvis-xray"
without_gpu = pytest.mark.skipif(has_cuda_device(), reason="this machine has a GPU")


@pytest.fixture
def pack(tmp_path):
    return shutil.copytree(find_pack(ROUTE, None), tmp_path / ROUTE)


def test_read_pack_refuses_a_changed_file(pack):
    with open(pack / "hip.safetensors", "r+b") as weights:
        weights.write(b"changed")
    with pytest.raises(SetupError, match="hip.safetensors does not match"):
        Engine(Settings(models=pack.parent))


def test_read_pack_refuses_an_unknown_format(pack):
    manifest = json.loads((pack / "pack.json").read_text())
    (pack / "pack.json").write_text(json.dumps(manifest | {"format_version": 3}))
    with pytest.raises(SetupError, match="format version is 3"):
        Engine(Settings(models=pack.parent))


def test_engine_refuses_a_models_directory_without_packs(pack):
    with pytest.raises(SetupError, match="no directory named after a route"):
        Engine(Settings(models=pack))


@without_gpu
def test_engine_refuses_cuda_without_a_gpu():
    with pytest.raises(SetupError, match="no NVIDIA driver"):
        Engine(Settings(device="cuda"))


@without_gpu
@pytest.mark.filterwarnings("ignore")
def test_load_pack_detects_a_silent_cpu_fallback(monkeypatch, caplog):
    monkeypatch.setattr(network, "has_cuda_device", lambda: True)
    with pytest.raises(SetupError, match="CUDA cannot run"):
        Engine(Settings(device="cuda"))
    assert Engine(Settings(device="auto")).packs[ROUTE].provider == network.CPU
    assert "Using the CPU" in caplog.text


@pytest.mark.skipif(not cuda_errors.onnxruntime.cuda_version, reason="a CPU build")
@pytest.mark.parametrize(
    ("driver", "has_libraries", "error", "cause"),
    [
        (11, True, "ran on the CPU", "driver supports CUDA 11"),
        (99, False, "ran on the CPU", "install the `cuda` extra"),
        (99, True, "CUDA failure 2: out of memory", "too little free memory"),
        (99, True, "no kernel image is available", "generation of GPU"),
        (99, True, "something new", "something new"),
    ],
)
def test_diagnose_cuda_error_names_the_cause(monkeypatch, driver, has_libraries, error, cause):
    monkeypatch.setattr(cuda_errors, "get_driver_cuda_version", lambda: driver)
    monkeypatch.setattr(cuda_errors, "_can_load", lambda _: has_libraries)
    assert cause in cuda_errors.diagnose_cuda_error(RuntimeError(error))


@pytest.mark.parametrize(
    ("changes", "sizes"),
    [
        ({"batchable": True}, [3]),
        ({"batchable": False}, [1, 1, 1]),
    ],
)
def test_network_runs_an_unbatchable_graph_one_image_at_a_time(monkeypatch, changes, sizes):
    pack, batch_sizes, run = (
        read_pack(find_pack(ROUTE, None), ROUTE),
        [],
        network.Network._run_batch,
    )
    spec = pack.manifest.networks["hip"] = pack.manifest.networks["hip"].model_copy(update=changes)

    def count_and_run(self, images):
        batch_sizes.append(len(images))
        return run(self, images)

    monkeypatch.setattr(network.Network, "_run_batch", count_and_run)
    hip = network.Network(pack, "hip", network.CPU, "full", 1)
    outputs = hip.run(np.zeros((3, 2, *spec.shape), np.float32))
    assert batch_sizes == sizes and {len(output) for output in outputs} == {3}


def test_compare_engines_passes_half_precision_and_fails_wrong_outputs():
    engine, other = (Engine(Settings(precision="full"), routes=[ROUTE]) for _ in range(2))
    loaded = other.packs[ROUTE]
    for name in loaded.networks:
        loaded.networks[name] = network.Network(loaded.pack, name, network.CPU, "half", 2)
        loaded.networks[name].run = Batcher(loaded.networks[name].run)
    assert compare_engines(engine, other, {PELVIS: ROUTE})
    run = loaded.networks["hip"].run
    loaded.networks["hip"].run = lambda images: run(np.roll(images, 2, axis=-1))
    assert not compare_engines(engine, other, {PELVIS: ROUTE})


def test_batcher_joins_waiting_callers_in_one_padded_run():
    release, sizes = threading.Event(), []

    def run(images):
        sizes.append(len(images))
        release.wait(30)
        return [images * 2]

    batcher = Batcher(run)
    with ThreadPoolExecutor(4) as callers:
        first = callers.submit(batcher, np.ones((1, 3), np.float32))
        wait_until(lambda: sizes)
        later = [callers.submit(batcher, np.full((2, 3), n, np.float32)) for n in range(3)]
        wait_until(lambda: len(batcher._waiting) == 3)
        release.set()
    assert sizes == [1, 8]
    assert first.result()[0].tolist() == [[2, 2, 2]]
    assert [answer.result()[0].tolist() for answer in later] == [
        [[2 * n] * 3] * 2 for n in range(3)
    ]


def test_count_usable_cores_respects_the_cgroup_quota(tmp_path):
    unlimited = count_usable_cores(tmp_path)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert count_usable_cores(tmp_path) == unlimited
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert count_usable_cores(tmp_path) == 1


def test_choose_thread_count_uses_only_free_cores(monkeypatch):
    monkeypatch.setattr(cores, "_CORES", 4)

    def beside_one_more():
        with cores.track_active_thread():
            return cores.choose_thread_count(4), cores.choose_thread_count(2)

    with cores.track_active_thread(), cores.track_active_thread(), ThreadPoolExecutor(1) as other:
        assert cores.choose_thread_count(4) == 4
        assert other.submit(beside_one_more).result() == (1, 2)
        assert cores.choose_thread_count(4) == 4


@pytest.mark.parametrize("film", [PELVIS, LEGS, CHILD])
def test_keypoints_do_not_depend_on_the_thread_count(film):
    one, several = (Engine(Settings(threads=n)).auto(film, overlay="none") for n in (1, 2))
    assert [(r.keypoints, r.measurements) for r in one] == [
        (r.keypoints, r.measurements) for r in several
    ]
