"""A child process for work that needs its own libraries, or whose crash must not be ours."""

import os
import signal
import sys
import time
from contextlib import suppress
from threading import Thread
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

# After Ctrl-C or kill -9, the processes that free our semaphores would report each as a leak.
_QUIET_CLEANUP = "ignore:resource_tracker"
_SECONDS_BETWEEN_CHECKS = 0.2


def child_process(**variables: str) -> "ProcessPoolExecutor":
    """An executor of one process, which ends if this one does. Stop it with `shutdown(kill_workers=True)`."""
    from loky import ProcessPoolExecutor

    filters = os.environ.get("PYTHONWARNINGS", "")
    if _QUIET_CLEANUP not in filters:
        os.environ["PYTHONWARNINGS"] = f"{filters},{_QUIET_CLEANUP}".lstrip(",")
    # A study's own files must not stand in for the modules that Python starts with.
    environment = {"PYTHONSAFEPATH": "1", **variables}
    return ProcessPoolExecutor(1, initializer=_set_up, initargs=(os.getpid(),), env=environment)


def _set_up(parent_id: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C too, and ends this process.
    sys.stdout = sys.stderr  # Standard output is for the parent's results.
    Thread(target=_end_with_parent, args=(parent_id,), daemon=True).start()


def _end_with_parent(parent_id: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_SECONDS_BETWEEN_CHECKS)
    os._exit(1)
