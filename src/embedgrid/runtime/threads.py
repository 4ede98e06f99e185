"""Work shared out over the cores that this process may use."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from threading import current_thread
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER_NAME = "embedgrid-worker"


def thread_count() -> int:
    """The cores open to this process, or OMP_NUM_THREADS, which joblib, Ray and Slurm users set for each job."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdigit() and int(limit) > 0:
        return int(limit)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item], most: int | None = None) -> Iterator[Result]:
    """Yield results in order. A call from inside a worker runs serially, as the cores are taken already."""
    items = list(items)
    workers = min(len(items), most or len(items))
    if workers < 2 or thread_count() == 1 or current_thread().name.startswith(_WORKER_NAME):
        yield from map(work, items)
        return
    let_ctrl_c_end_waits()
    pool = ThreadPoolExecutor(min(workers, thread_count()), thread_name_prefix=_WORKER_NAME)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def let_ctrl_c_end_waits() -> None:
    """Importing Polars makes a blocked wait resume after Ctrl-C, which would then go unheard."""
    if hasattr(signal, "siginterrupt"):
        signal.siginterrupt(signal.SIGINT, True)


def one_blas_thread() -> AbstractContextManager[object]:
    """Our own threads have the cores, and BLAS rounds differently with each number of threads."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")
