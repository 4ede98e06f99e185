"""A child process for a sweep's work: its death costs one job, and its libraries start with a thread limit."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

from embedgrid.runtime.errors import InputError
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
_running: dict[tuple[Path, int, str | None], Any] = {}


def in_worker(work: Callable[[], Any], folder: Path, threads: int, library: str | None) -> Any:
    """Call `work` in `folder`. A change of `library` gets a new process: torch and XGBoost clash on macOS."""
    key = (folder, threads, library)
    if key not in _running or _running[key].poll() is not None:
        stop_worker()
        _running[key] = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            cwd=folder,
            env=os.environ | dict.fromkeys(_THREAD_LIMITS, str(threads)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
    worker = _running[key]
    let_ctrl_c_end_waits()
    try:
        pickle.dump(work, worker.stdin)
        worker.stdin.flush()
        return pickle.load(worker.stdout)
    except (EOFError, BrokenPipeError):
        if worker.wait() == -signal.SIGKILL:
            raise InputError("its process was killed, perhaps for lack of memory; run the sweep again") from None
        raise InputError(f"its process ended with status {worker.returncode}; run the sweep again") from None


def stop_worker() -> None:
    while _running:
        with suppress(BrokenPipeError), _running.popitem()[1] as worker:
            worker.kill()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C too, and ends this process.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    requests: SimpleQueue[Callable[[], Any]] = SimpleQueue()

    def listen() -> None:
        try:
            with os.fdopen(0, "rb") as stream, suppress(EOFError):
                while True:
                    requests.put(pickle.load(stream))
        finally:
            os._exit(1)  # However the parent ended, no work goes on without it.

    Thread(target=listen, daemon=True).start()
    while True:
        pickle.dump(requests.get()(), replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
