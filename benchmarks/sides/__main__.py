"""Run one side: `python -m benchmarks.sides MODULE.FUNCTION FOLDER SETTINGS`."""

import json
import sys
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.sides.task import Task

if __name__ == "__main__":
    name, folder, settings = sys.argv[1:]
    module, function = name.split(".")
    task = Task(Path(folder))
    outputs = getattr(import_module(f"benchmarks.sides.{module}"), function)(task, **json.loads(settings))
    np.savez(task.folder / "outputs.npz", **{"seconds": task.seconds, **outputs})
