"""Markdown tables, printed a row at a time."""

import platform

import psutil

from embedgrid.runtime.threads import thread_count


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def duration(seconds: float) -> str:
    value, unit = (seconds * 1000, "ms") if seconds < 0.1 else (seconds, "s")
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def gigabytes(size: int) -> str:
    return f"{size / 1e9:.2f} GB"


def machine() -> str:
    memory = psutil.virtual_memory().total / 1e9
    return f"{thread_count()} cores ({platform.machine()}), {memory:.0f} GB, Python {platform.python_version()}"
