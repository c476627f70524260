"""Worker pools: local processes or threads, or a Ray cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import contextmanager
from typing import NamedTuple

from orthoserve.batch.task import ENGINE_SETTINGS, Task, TaskOutput
from orthoserve.errors import SetupError
from orthoserve.options import MEGABYTE
from orthoserve.runtime.hardware import count_usable_cores, should_use_gpu
from orthoserve.settings import Settings

FILES_PER_PROCESS = 30
"""Fewer do not repay the start of another process."""
MAX_LOCAL_BYTES = 1024 * MEGABYTE
OUTPUT_BYTES_PER_FILE, DICOM_BYTES_PER_FILE = 4 * MEGABYTE, 16 * MEGABYTE
"""The allowance for a file's outputs. A whole leg's picture is the largest DICOM object."""


class WorkerLost(Exception):
    """A worker process died while it had a file."""


class Workers(NamedTuple):
    submit: Callable[[bytes], Future[TaskOutput]]
    worker_count: int
    max_bytes_in_flight: int = MAX_LOCAL_BYTES
    output_bytes_per_file: int = 0
    max_file_bytes: int = sys.maxsize
    crash_errors: tuple[type[Exception], ...] = (BrokenExecutor,)

    def can_hold(self, file_sizes: list[int]) -> bool:
        """Return whether files of `file_sizes`, in bytes, may all be in flight at once."""
        total_bytes = sum(file_sizes) + len(file_sizes) * self.output_bytes_per_file
        return (
            len(file_sizes) <= 2 * self.worker_count + 1 and total_bytes <= self.max_bytes_in_flight
        )

    def wait_for_output(self, future: Future[TaskOutput]) -> TaskOutput:
        try:
            return future.result()
        except self.crash_errors:
            raise WorkerLost from None


@contextmanager
def start_local_workers(task: Task, settings: Settings, file_count: int) -> Iterator[Workers]:
    """Yield a process for each core, or threads for a GPU, which one process owns."""
    cores = count_usable_cores()
    process_count = (
        1 if should_use_gpu(settings.device) else min(cores, file_count // FILES_PER_PROCESS)
    )
    worker_count = process_count if process_count > 1 else max(min(cores, file_count), 1)
    settings_json = (
        _encode_settings(settings, threads=1) if worker_count > 1 else _encode_settings(settings)
    )

    def create_pool() -> Executor:
        if process_count > 1:
            return ProcessPoolExecutor(
                worker_count, multiprocessing.get_context("spawn"), _exit_with_parent
            )
        return ThreadPoolExecutor(worker_count)

    pool = create_pool()

    def submit(data: bytes) -> Future[TaskOutput]:
        nonlocal pool
        try:
            return pool.submit(task, data, settings_json)
        except BrokenExecutor:
            pool.shutdown()
            pool = create_pool()
            return pool.submit(task, data, settings_json)

    try:
        yield Workers(submit, worker_count)
    finally:
        pool.shutdown(cancel_futures=True)


def _encode_settings(settings: Settings, **changes: object) -> str:
    return settings.model_copy(update=changes).model_dump_json(include=ENGINE_SETTINGS)


def _exit_with_parent() -> None:
    """End this worker when its parent ends: it would otherwise outlive a killed job."""

    def wait_for_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait_for_parent, daemon=True).start()


@contextmanager
def start_ray_workers(task: Task, settings: Settings, address: str) -> Iterator[Workers]:
    """Files travel as bytes, so the nodes need Orthoserve but no shared directory."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise SetupError("--ray needs the `ray` extra: pip install '.[ray]'.") from None
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise SetupError(f"Ray cannot be reached at {address}: {error}") from None
    try:
        # Ray starts a process for each core, and only `cuda` asks it for one for each GPU.
        on_gpu = settings.device == "cuda"
        settings_json = _encode_settings(settings, threads=1, device="cuda" if on_gpu else "cpu")
        worker_count = int(ray.cluster_resources().get("GPU" if on_gpu else "CPU", 0))
        if on_gpu and not worker_count:
            raise SetupError("The device is `cuda`, but the Ray cluster has no GPU.")
        remote = ray.remote(
            num_cpus=1, num_gpus=int(on_gpu), max_calls=0, scheduling_strategy="SPREAD"
        )(_run_task)
        # Ray spills a full object store to disk. Any node can get all the files in flight.
        stores = [node["Resources"].get("object_store_memory", 0) for node in ray.nodes()]
        budget_bytes = int(min(filter(None, stores)) / 2)
        yield Workers(
            lambda data: remote.remote(task, data, settings_json).future(),
            max(worker_count, 1),
            max_bytes_in_flight=budget_bytes,
            output_bytes_per_file=OUTPUT_BYTES_PER_FILE + task.dicom * DICOM_BYTES_PER_FILE,
            max_file_bytes=budget_bytes,
            crash_errors=(ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError),
        )
    finally:
        ray.shutdown()


def _run_task(task: Task, data: bytes, settings_json: str) -> TaskOutput:
    return task(data, settings_json)
