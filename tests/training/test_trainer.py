"""The data loader and the trainer, on a tiny network and synthetic discs."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from orthoserve_export.net import compute_masked_mean
from orthoserve_export.network_config import NARROW_LANDMARK_NET, NetworkConfig
from orthoserve_export.weights import load_network, read_provenance, read_tensors
from orthoserve_training import dataset, optimiser, trainer
from orthoserve_training.dataset import BatchDataset, Sample, Source, draw_samples, load_batches
from orthoserve_training.parallel import map_in_processes
from orthoserve_training.trainer import TrainingConfig, TrainingRun, train_model

CONFIG = NetworkConfig("disc", (64, 64), ("centre",), ("bright",), architecture=NARROW_LANDMARK_NET)
GRID = np.stack(np.meshgrid(np.arange(64), np.arange(64)), axis=-1)


def make_disc(offset, rng):
    """A disc whose label lies `offset` pixels to the right of its centre."""
    centre = rng.uniform(16, 48, 2)
    disc = np.exp(-((GRID - centre) ** 2).sum(axis=-1) / 40).astype(np.float32)
    return Sample(np.stack([disc, -disc]), (centre + [offset, 0])[None], np.ones(1))


def create_run(directory, offsets=(0,), validation_offsets=(), network=CONFIG, **changes):
    config = TrainingConfig(**{"steps": 4, "batch_size": 4, "learning_rate": 4e-3} | changes)
    sources, validation = (
        [Source("discs", 1, o, make_disc)] for o in (offsets, validation_offsets)
    )
    return TrainingRun(network, config, sources, validation, directory / "disc.safetensors")


@pytest.mark.parametrize("shared_bytes", [0, np.inf])
def test_load_batches_gives_same_samples_with_0_and_2_workers(monkeypatch, shared_bytes):
    monkeypatch.setattr(dataset, "MIN_SHARED_MEMORY_BYTES", shared_bytes)
    pair = Source("pairs", 1, [1, 2], lambda offset, rng: [make_disc(offset, rng)] * 2, [1, 3])
    batches = BatchDataset([Source("discs", 2, [0], make_disc), pair], CONFIG, 5, seed=3)
    serial, parallel, reseeded = (
        torch.cat([b.points for b in load_batches(d, range(6), count, torch.device("cpu"))])
        for d, count in ((batches, 0), (batches, 2), (replace(batches, seed=4), 0))
    )
    assert serial.shape == (30, 1, 2)
    assert torch.equal(serial, parallel) and not torch.equal(serial, reseeded)


def test_draw_samples_mixes_sources_and_records_by_weight():
    def make_sample(record, _):
        return Sample(np.full(1, record))

    sources = [
        Source("one", 1, [0], make_sample),
        Source("two", 3, [1, 2], make_sample, record_weights=[2, 1]),
        Source("empty", 9, [], make_sample),
    ]
    counts = np.bincount([sample.image[0] for sample in draw_samples(sources, 2000)])
    assert counts / 2000 == pytest.approx([0.25, 0.5, 0.25], abs=0.03)


def test_draw_samples_raises_when_a_source_keeps_failing():
    with pytest.raises(ValueError, match="'broken' made an image with non-finite pixels"):
        draw_samples([Source("broken", 1, [0], lambda *_: Sample(np.full(1, np.nan)))], 2)


def test_map_in_processes_keeps_order_and_takes_a_closure():
    offset = 5
    assert map_in_processes(lambda n: n + offset, range(7), 2) == list(range(5, 12))


def test_train_model_learns_and_keeps_best_validation_weights(tmp_path, monkeypatch):
    run = create_run(tmp_path, validation_offsets=[0], steps=80, validation_interval=20)
    validate, losses = trainer._Trainer._validate, iter([9, 5, 4, 1, 2])
    monkeypatch.setattr(
        trainer._Trainer, "_validate", lambda *a: validate(*a) and {"scripted": next(losses)}
    )
    state = train_model(run)
    assert (state.step, read_provenance(run.weights_path)["best_step"]) == (80, 60)
    [checkpoint] = tmp_path.glob("*.pt")
    assert not torch.equal(*(read_tensors(p)["maps.bias"] for p in (checkpoint, run.weights_path)))
    sample = make_disc(0, np.random.default_rng(9))
    points = load_network(CONFIG, run.weights_path)(torch.from_numpy(sample.image[None]))["points"]
    assert points[0].detach().numpy() == pytest.approx(sample.points, abs=2)


def test_train_model_resumes_exactly_and_only_on_same_data(tmp_path, monkeypatch):
    uninterrupted = create_run(tmp_path / "a", validation_interval=2)
    train_model(uninterrupted)
    steps, take_step = [], trainer._Trainer._take_step

    def interrupt_third_step(self, batch):
        steps.append(self.state.step)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return take_step(self, batch)

    monkeypatch.setattr(trainer._Trainer, "_take_step", interrupt_third_step)
    run = create_run(tmp_path / "b", validation_interval=2)
    with pytest.raises(KeyboardInterrupt):
        train_model(run)
    train_model(run)
    train_model(run)
    assert steps == [0, 1, 2, 2, 3]
    assert run.weights_path.read_bytes() == uninterrupted.weights_path.read_bytes()
    train_model(create_run(tmp_path / "b", offsets=[0, 1], validation_interval=2))
    assert steps[5:] == [0, 1, 2, 3]


def test_train_model_anneals_by_its_deadline(tmp_path, monkeypatch):
    clock, rates = iter(range(1000)), []
    monkeypatch.setattr(trainer, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    monkeypatch.setattr(optimiser, "WARM_UP_STEPS", 1)
    monkeypatch.setattr(torch.optim.AdamW, "step", lambda o: rates.append(o.param_groups[0]["lr"]))
    state = train_model(replace(create_run(tmp_path, steps=10**6, echo_count=2), deadline=10))
    assert (state.step, state.progress) == (10, 1)
    assert rates[0] == 4e-3 and rates[-1] == pytest.approx(4e-3 / 6)


def test_train_model_adds_outputs_to_parent_and_applies_extra_losses(tmp_path):
    def compute_height_loss(outputs, batch):
        error = (outputs["points"][:, 1, 1] - batch.targets["y"].nan_to_num()).abs()
        return {"height": compute_masked_mean(error, batch.targets["y"].isfinite())}

    def make_sample(_, rng):
        disc = make_disc(0, rng)
        return Sample(disc.image, targets={"y": disc.points[0, 1]})

    parent = create_run(tmp_path / "parent")
    train_model(parent)
    run = create_run(
        tmp_path,
        network=replace(CONFIG, points=("new", "centre", "copy")),
        steps=1,
        learning_rate=0,
        parent=parent.weights_path,
        renamed_outputs={"copy": "centre"},
        extra_losses=compute_height_loss,
        distil_parent=True,
    )
    state = train_model(replace(run, sources=[Source("heights", 1, [0], make_sample)]))
    inherited, kernel = (read_tensors(r.weights_path)["maps.weight"] for r in (parent, run))
    assert torch.equal(kernel[4:], inherited.repeat(2, 1, 1, 1))
    assert state.history[0]["losses"]["height"] > 0


def test_optimiser_steps_alike_with_and_without_native_bfloat16(monkeypatch):
    def train_kernels(is_native):
        monkeypatch.setattr(optimiser, "has_bfloat16", lambda _: is_native)
        torch.manual_seed(0)
        hidden = [torch.nn.Conv2d(4, 4, 3, bias=False), torch.nn.Conv2d(4, 8, 1, bias=False)]
        network = torch.nn.Sequential(torch.nn.Conv2d(8, 4, 1), *hidden)
        network.to(memory_format=torch.channels_last)
        muon = optimiser.Optimiser(network, "muon", "constant", 0.1)
        for step in range(100, 103):
            for parameter in network.parameters():
                parameter.grad = torch.randn_like(parameter) / 10
            assert muon.step(step, 0)
        return torch.cat([layer.weight.detach().flatten() for layer in hidden])

    assert torch.allclose(train_kernels(True), train_kernels(False), atol=0.005)


def test_train_model_changes_only_trainable_modules(tmp_path):
    parent = create_run(tmp_path / "parent")
    train_model(parent)
    run = create_run(tmp_path, parent=parent.weights_path, trainable_modules=("merge.2", "maps"))
    train_model(run)
    before, after = (read_tensors(r.weights_path) for r in (parent, run))
    changed = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"merge", "maps"}
