"""Run a command in a process of its own, and measure it."""

import os
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from time import perf_counter

import psutil

ROOT = Path(__file__).resolve().parent.parent
_MEMORY_INTERVAL = 0.1


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_bytes: int  # Resident, summed over the process and its children.
    lines: list[tuple[float, str]]  # What it printed, and when.


def measure(*command: object, folder: Path = ROOT, cache: Path | None = None) -> Measured:
    """`cache` takes the place of the user's cache of vector files."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"}
    if cache:
        environment["EMBEDGRID_CACHE"] = str(cache)
    arguments, finished, start = [str(part) for part in command], Event(), perf_counter()
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "errors": "replace"}
    with psutil.Popen(arguments, cwd=folder, env=environment, **output) as process, ThreadPoolExecutor(1) as watcher:
        peak = watcher.submit(_peak_memory, process, finished)
        try:
            lines = [(perf_counter() - start, line) for line in process.stdout]
            status, seconds = process.wait(), perf_counter() - start
        finally:
            finished.set()
    if status:
        raise RuntimeError(f"`{' '.join(arguments)}` failed:\n{''.join(line for _, line in lines[-25:])}")
    return Measured(seconds, peak.result(), lines)


def _peak_memory(process: psutil.Process, finished: Event) -> int:
    peak, interval = 0, _MEMORY_INTERVAL / 8
    while not finished.wait(interval):
        interval = min(1.5 * interval, _MEMORY_INTERVAL)  # Often at first, for commands that end at once.
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
    return peak
