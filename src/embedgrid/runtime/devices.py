"""Which processor a library will train on."""

from embedgrid.runtime.errors import InputError

DEVICES = ("auto", "cpu", "cuda")


def pick_device(wanted: str, library: str, has_cuda: bool) -> str:
    if wanted == "cuda" and not has_cuda:
        raise InputError(f"device is cuda, but {library} finds no CUDA device here; use device=cpu or device=auto")
    return "cuda" if has_cuda and wanted != "cpu" else "cpu"


def torch_device(wanted: str) -> str:
    import torch

    return pick_device(wanted, "torch", torch.cuda.is_available())
