"""How many cores and how much memory this process may use."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from alignment_engine.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_GIB = 2**30
# Each thread holds its own blocks, and beyond this many they mostly wait for the interpreter.
_MAX_THREADS = 8
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """The least of the CPU affinity, OMP_NUM_THREADS and any threadpoolctl limit."""
    limits = [_MAX_THREADS, *(pool["num_threads"] for pool in _blas().info())]
    limits.append(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    with suppress(KeyError, ValueError):
        limits.append(int(os.environ["OMP_NUM_THREADS"]))
    return max(1, min(limits))


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """`map` over threads, in order, never more than a few items ahead of the reader."""
    if threads < 2:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) >= 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def memory_limit() -> int:
    """The least of the machine's, the container's and the process's limit, in bytes. 8 GiB if unknown."""
    limits = []
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    if sys.platform != "win32":
        import resource

        caps = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
        limits += [cap for cap in caps if cap != resource.RLIM_INFINITY]
    return min(limits, default=8 * _GIB)


def require_memory(needed: float, what: str, advice: str) -> None:
    """Refuse work that would take more than three quarters of the memory."""
    spare = 0.75 * memory_limit()
    if needed > spare:
        raise InputError(
            f"{what} needs about {needed / _GIB:,.1f} GiB of memory, "
            f"and this machine can spare {spare / _GIB:,.1f} GiB. {advice}"
        )
