"""The one way to map work over threads or a Dask cluster. Kernels, OpenCV and Pillow all release the GIL."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

from livefuse.errors import InputError, LivefuseError, missing_extra

Item = TypeVar("Item")
Result = TypeVar("Result")
Reporter = Callable[[Iterable[Any], str, int], Iterable[Any]]  # results, what they are, how many

_BATCHES = 200  # tasks for a cluster: enough to balance the load, and few enough for its scheduler

reporter: ContextVar[Reporter] = ContextVar("reporter", default=lambda results, _label, _total: results)
_cluster: ContextVar[Any] = ContextVar("cluster", default=None)
_this_thread = threading.local()


def thread_count() -> int:
    """`LIVEFUSE_THREADS`, or else the cores that this process may use."""
    setting = os.environ.get("LIVEFUSE_THREADS")
    if not setting:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"LIVEFUSE_THREADS must be a whole number from 1, not {setting!r}")
    return int(setting)


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item], job: str | None = None) -> list[Result]:
    """Apply `function` to every item, keeping their order. An error or Ctrl-C cancels the work not yet begun.

    A named `job` is a long one: it reports its progress, and runs on the cluster if there is one.
    """
    work = list(items)
    if job is None:
        return list(_on_threads(function, work))
    results = _on_threads(function, work) if _cluster.get() is None else _on_cluster(function, work)
    return list(reporter.get()(results, job, len(work)))


def reported(items: Sequence[Item], job: str) -> Iterable[Item]:
    """The items of a long loop, with its progress reported."""
    return reporter.get()(items, job, len(items))


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Within this block, long jobs run on the Dask scheduler at that address. Its workers must see the same files."""
    if scheduler is None:
        yield
        return
    with missing_extra("cluster"):
        from distributed import Client
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise LivefuseError(f"{scheduler}: no Dask scheduler answers there") from error
    token = _cluster.set(client)
    try:
        yield
    finally:
        _cluster.reset(token)
        client.close()  # type: ignore[no-untyped-call]


def _on_threads(function: Callable[[Item], Result], work: Sequence[Item]) -> Iterator[Result]:
    # Work that is itself on a worker stays there: waiting for the pool from inside it could wait for ever.
    if len(work) < 2 or thread_count() < 2 or getattr(_this_thread, "is_worker", False):
        return map(function, work)
    return _pool(thread_count(), os.getpid()).map(function, work)


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "livefuse", _become_worker)


def _become_worker() -> None:
    _this_thread.is_worker = True


def _on_cluster(function: Callable[[Item], Result], work: Sequence[Item]) -> Iterator[Result]:
    from dask import delayed  # type: ignore[attr-defined]

    size = len(work) // _BATCHES + 1
    # As a task of its own, the function and all it holds is sent once, and survives the loss of a worker.
    shared = delayed(partial(_identity, function), pure=False)()
    tasks = [
        delayed(partial(_run, work[start : start + size]), pure=False)(shared) for start in range(0, len(work), size)
    ]
    for future in _cluster.get().compute(tasks):
        yield from future.result()


def _identity(value: Result) -> Result:
    return value


def _run(batch: Sequence[Item], function: Callable[[Item], Result]) -> list[Result]:
    _become_worker()
    return [function(item) for item in batch]
