"""Maps a function over items in forked processes, which inherit it, so a closure will do."""

import multiprocessing
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

CAN_FORK = "fork" in multiprocessing.get_all_start_methods()
_task: Callable[[int], Any]
"""Set in each worker."""


def map_in_processes[T, R](
    function: Callable[[T], R], items: Iterable[T], worker_count: int
) -> list[R]:
    """Return `function` of each of `items`, in order. Only the results are pickled.

    With fewer than two workers, or on a platform without `fork`, it runs in this process.
    """
    items = list(items)
    if min(worker_count, len(items)) < 2 or not CAN_FORK:
        return [function(item) for item in items]
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(
        worker_count, context, _set_task, (lambda index: function(items[index]),)
    ) as pool:
        return list(pool.map(_run_task, range(len(items))))


def _set_task(task: Callable[[int], Any]) -> None:
    global _task
    _task = task


def _run_task(index: int) -> Any:
    return _task(index)
