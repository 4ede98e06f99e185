"""A child process for a sweep's work: its death costs one job, and its libraries start with a thread limit."""

import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.processes import child_process
from embedgrid.runtime.threads import let_ctrl_c_end_waits

# Arrow, XGBoost, torch and our own pools follow the first.
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)

# At most one. It is kept between jobs, as its imports cost more than a small job.
_running: dict[tuple[int, str | None], Any] = {}


def in_worker(work: Callable[[], Any], folder: Path, threads: int, library: str | None) -> Any:
    """Call `work` in `folder`. A change of `library` gets a new process: torch and XGBoost clash on macOS."""
    key = (threads, library)
    if key not in _running or not _is_alive(_running[key]):
        stop_worker()
        _running[key] = child_process(**dict.fromkeys(_THREAD_LIMITS, str(threads)))
        # A process of joblib's waits for its children as it ends, so ours must be stopped before that.
        Finalize(None, stop_worker, exitpriority=100)
    let_ctrl_c_end_waits()
    try:
        return _running[key].submit(_call_in, folder, work).result()
    except BrokenExecutor:
        raise InputError("its process crashed or was killed, perhaps for lack of memory; run the sweep again") from None


def stop_worker() -> None:
    while _running:
        _running.popitem()[1].shutdown(kill_workers=True)


def _is_alive(worker: Any) -> bool:
    try:
        return bool(worker.submit(os.getpid).result())
    except BrokenExecutor:
        return False


def _call_in(folder: Path, work: Callable[[], Any]) -> Any:
    os.chdir(folder)
    return work()
