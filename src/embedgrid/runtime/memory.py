"""Giving memory back between the stages that share a process."""

import ctypes
import platform


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, so one stage's leftovers would add to the next one's peak."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
