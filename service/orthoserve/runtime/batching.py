"""Joins the inputs of concurrent callers into one run. A single caller never waits."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

Run = Callable[[np.ndarray], list[np.ndarray]]
Waiting = tuple[np.ndarray, Future[list[np.ndarray]]]
BATCH_SIZES = (1, 2, 4, 8, 16, 32)
"""Batches are padded to these, so that cuDNN plans each shape once, during warm-up."""


class Batcher:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._running = threading.Lock()
        self._waiting: deque[Waiting] = deque()

    def __call__(self, images: np.ndarray) -> list[np.ndarray]:
        future: Future[list[np.ndarray]] = Future()
        self._waiting.append((images, future))
        with self._running:
            while not future.done():
                self._run_waiting()
        return future.result()

    def _run_waiting(self) -> None:
        batch: list[Waiting] = []
        count = 0
        while self._waiting and (not batch or count + len(self._waiting[0][0]) <= BATCH_SIZES[-1]):
            batch.append(self._waiting.popleft())
            count += len(batch[-1][0])
        size = next((size for size in BATCH_SIZES if size >= count), count)
        padding = np.zeros((size - count, *batch[0][0].shape[1:]), np.float32)
        try:
            outputs = self._run(np.concatenate([images for images, _ in batch] + [padding]))
        except Exception as error:
            for _, future in batch:
                future.set_exception(error)
            return
        start = 0
        for images, future in batch:
            future.set_result([output[start : start + len(images)] for output in outputs])
            start += len(images)
