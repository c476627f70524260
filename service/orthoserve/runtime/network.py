"""A pack's networks as ONNX Runtime sessions, on CUDA or the CPU."""

import logging
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import batched

import numpy as np
import onnxruntime

from orthoserve.errors import SetupError
from orthoserve.imaging.crop import Crop
from orthoserve.imaging.grey import normalise
from orthoserve.imaging.image import GreyImage
from orthoserve.runtime.batching import BATCH_SIZES, Batcher, Run
from orthoserve.runtime.cores import choose_thread_count
from orthoserve.runtime.cuda_errors import CUDA, diagnose_cuda_error
from orthoserve.runtime.hardware import has_cuda_device
from orthoserve.runtime.pack import Pack
from orthoserve.runtime.prediction import Prediction
from orthoserve.settings import Device, Precision

log = logging.getLogger(__name__)
CPU = "CPUExecutionProvider"
CUDA_TUNING = {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}
"""TF32 would silently make full precision as coarse as half."""


def create_session_options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    # The pool of a session that has finished would otherwise spin against the next one.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def _get_providers(session: onnxruntime.InferenceSession) -> set[str]:
    """Return the providers of the convolutions: ONNX Runtime silently falls back to the CPU."""
    return {
        part.ep_name
        for part in session.get_provider_graph_assignment_info()
        if any("Conv" in node.op_type for node in part.get_nodes())
    }


class Network:
    """One network of a pack. Its sessions are created on first use."""

    def __init__(self, pack: Pack, name: str, provider: str, precision: str, threads: int) -> None:
        self.name, self.spec = name, pack.manifest.networks[name]
        self._graph = pack.get_path(self.spec.graphs.get(precision, self.spec.graphs["full"]))
        self._weights_hash = pack.manifest.sha256[self.spec.weights]
        self._provider, self._threads = provider, threads
        self._sessions: dict[int, onnxruntime.InferenceSession] = {}
        """By thread count."""
        self._sessions_lock = threading.Lock()
        self.run: Run = self._run_batch
        if not self.spec.batchable:
            self.run = self._run_unbatched
        elif provider == CUDA:
            self.run = Batcher(self._run_batch)

    def _get_session(self, threads: int) -> onnxruntime.InferenceSession:
        with self._sessions_lock:
            if threads not in self._sessions:
                self._sessions[threads] = self._open_session(threads)
            return self._sessions[threads]

    def _get_thread_count(self) -> int:
        # A second session of a paper's network would take hundreds of megabytes.
        has_one_session = self._provider == CUDA or self.spec.is_paper_architecture
        return self._threads if has_one_session else choose_thread_count(self._threads)

    def _open_session(self, threads: int) -> onnxruntime.InferenceSession:
        options = create_session_options(threads)
        options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
        tuning = CUDA_TUNING if self._provider == CUDA else {}
        session = onnxruntime.InferenceSession(self._graph, options, [(self._provider, tuning)])
        session.disable_fallback()
        if (providers := _get_providers(session)) != {self._provider}:
            raise SetupError(
                f"The {self.name} network runs on {sorted(providers)}, not {self._provider}."
            )
        return session

    @cached_property
    def outputs(self) -> list[str]:
        return [output.name for output in self._get_session(self._get_thread_count()).get_outputs()]

    def warm_up(self) -> None:
        for size in BATCH_SIZES if isinstance(self.run, Batcher) else (1,):
            self.run(np.zeros((size, 2, *self.spec.shape), np.float32))

    def predict(self, image: GreyImage, crops: list[Crop]) -> list[Prediction]:
        """Return one prediction for each of `crops`, from one batched forward pass.

        Predictions are cached on `image`, so routes that share a network share its passes.
        """
        crops = [crop.resize(self.spec.shape) for crop in crops]
        keys = [(self._weights_hash, image.inverted, crop.matrix.tobytes()) for crop in crops]
        pending = {k: crop for k, crop in zip(keys, crops, strict=True) if k not in image.cache}
        if pending:
            batch = np.stack(
                [
                    normalise(image.sample_crop(crop), image.compute_coverage_mask(crop))
                    for crop in pending.values()
                ]
            )
            outputs = self.run(-batch if image.inverted else batch)
            for (key, crop), *row in zip(pending.items(), *outputs, strict=True):
                named_outputs = dict(zip(self.outputs, row, strict=True))
                image.cache[key] = Prediction.from_outputs(self.spec, crop, named_outputs)
        return [image.cache[key] for key in keys]

    def predict_mirrored(self, image: GreyImage, crop: Crop) -> Prediction:
        """Return the mean of `crop` and its mirror image, which is invariant to mirroring."""
        unmirrored, mirrored = self.predict(image, [crop, crop.mirror()])
        return Prediction.compute_mean([unmirrored, mirrored.swap_sides()])

    def predict_augmented(self, image: GreyImage, crops: list[Crop]) -> list[Prediction]:
        """Return, for each of `crops`, the mean over `spec.refinement.augmentations`."""
        augmentations = self.spec.refinement.augmentations
        variants = [c.scale(scale).rotate(angle) for c in crops for scale, angle in augmentations]
        passes = batched(self.predict(image, variants), len(augmentations), strict=True)
        return [Prediction.compute_mean(list(group)) for group in passes]

    def _run_batch(self, images: np.ndarray) -> list[np.ndarray]:
        return self._get_session(self._get_thread_count()).run(None, {"image": images})

    def _run_unbatched(self, images: np.ndarray) -> list[np.ndarray]:
        outputs = [self._run_batch(image[None]) for image in images]
        return [np.concatenate(rows) for rows in zip(*outputs, strict=True)]


@dataclass(frozen=True)
class LoadedPack:
    pack: Pack
    networks: dict[str, Network]
    provider: str
    precision: str
    classifier: onnxruntime.InferenceSession | None
    threads: int

    @property
    def has_paper_networks(self) -> bool:
        return any(network.spec.is_paper_architecture for network in self.networks.values())

    @property
    def thresholds(self) -> dict[str, float]:
        return self.pack.manifest.thresholds

    @property
    def capabilities(self) -> list[str]:
        return self.pack.manifest.capabilities

    def warm_up(self) -> None:
        """Run every network once, so that a broken one fails at start-up."""
        for network in self.networks.values():
            network.warm_up()

    def require_outputs(self, network: str, outputs: Iterable[str]) -> None:
        """Raise `SetupError` unless the pack has `network` and that has each of `outputs`."""
        prefix = f"The pack in {self.pack.directory} cannot be used"
        if network not in self.networks:
            raise SetupError(f"{prefix}: it has no `{network}` network.")
        spec = self.networks[network].spec
        if missing := [name for name in outputs if not spec.has_output(name)]:
            raise SetupError(f"{prefix}: its `{network}` network lacks {', '.join(missing[:5])}.")


def load_pack(pack: Pack, device: Device, precision: Precision, threads: int) -> LoadedPack:
    def load_on_provider(provider: str, precision: str) -> LoadedPack:
        names = pack.manifest.networks
        if not any(precision in spec.graphs for spec in names.values()):
            precision = "full"
        networks = {name: Network(pack, name, provider, precision, threads) for name in names}
        classifier = pack.manifest.classifier and onnxruntime.InferenceSession(
            pack.directory / pack.manifest.classifier.graph, create_session_options(1), [CPU]
        )
        served = LoadedPack(pack, networks, provider, precision, classifier, threads)
        if provider == CUDA:
            served.warm_up()
        return served

    if device != "cpu" and has_cuda_device():
        try:
            onnxruntime.preload_dlls()
            return load_on_provider(CUDA, "half" if precision == "half" else "full")
        # ONNX Runtime's errors share no base class.
        except Exception as error:
            problem = f"CUDA cannot run {pack.model.name}: {diagnose_cuda_error(error)}"
            if device == "cuda":
                raise SetupError(problem) from None
            log.warning("%s Using the CPU.", problem)
    elif device == "cuda":
        raise SetupError(
            "The device is `cuda`, but no NVIDIA driver reports a GPU. "
            "A container gets one only through the NVIDIA Container Toolkit."
        )
    return load_on_provider(CPU, "full")
