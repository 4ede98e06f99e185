"""Which processor a library will train on."""

import ctypes
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from embedgrid.runtime.errors import InputError

DEVICES = ("auto", "cpu", "cuda")

_TORCH_TRIAL = "import torch; ones = torch.ones(2, 2, device='cuda'); (ones @ ones).sum().item()"
_TRIAL_SECONDS = 300


def pick_device(wanted: str, library: str, has_cuda: bool) -> str:
    if wanted == "cuda" and not has_cuda:
        raise InputError(
            f"device is cuda, but {library} finds no CUDA device here that it can use; use device=cpu or device=auto"
        )
    return "cuda" if has_cuda and wanted != "cpu" else "cpu"


def tried_device(wanted: str, library: str, trial: str) -> str:
    """`trial` is a program that fails unless the library can compute on the GPU."""
    return pick_device(wanted, library, wanted != "cpu" and has_gpu_driver() and _succeeds(trial))


def torch_device(wanted: str) -> str:
    return tried_device(wanted, "torch", _TORCH_TRIAL)


def has_gpu_driver() -> bool:
    """Without one, no library need be imported to learn that there is no GPU."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # AMD's driver. torch calls those cards `cuda` too.
    return True


@cache
def _succeeds(trial: str) -> bool:
    """In a process of its own: on a card that a library was not built for, it can abort rather than raise."""
    command = [sys.executable, "-P", "-c", trial]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TRIAL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0
