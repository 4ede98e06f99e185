"""The files that make a saved model's folder an MLflow model."""

from __future__ import annotations

import json
import platform
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from embedgrid.corpora.roles import TEXT, Column
from embedgrid.inference.mlflow_loader import input_names
from embedgrid.runtime.folders import replacing
from embedgrid.tracking.model_environment import CODE, REQUIREMENTS, model_environment

if TYPE_CHECKING:
    from embedgrid.tasks.task import Task

_MLFLOW_FILES = ("MLmodel", "python_env.yaml", "conda.yaml", REQUIREMENTS, CODE)
_OUTPUT_TYPES = {"string": "string", "integer": "long", "boolean": "boolean"}
_PARAMS = {
    "probabilities": ("boolean", False),
    "precision": ("double", 0.0),
    "top": ("long", 0),
    "explain": ("boolean", False),
}


def write_mlflow_files(folder: Path, task: Task, columns: Sequence[Column]) -> None:
    """Write MLflow's documented files by hand: importing MLflow is slow, and its writer needs an empty folder."""
    python, environment = platform.python_version(), model_environment(folder)
    flavor = {
        **environment.flavor,
        "python_version": python,
        "env": {"virtualenv": "python_env.yaml", "conda": "conda.yaml"},
    }
    documents = {
        "MLmodel": {
            "flavors": {"python_function": flavor},
            "signature": {part: json.dumps(schema) for part, schema in _signature(task, columns).items()},
            "metadata": {"classes": task.typed_classes(), "embedgrid_version": version("embedgrid")},
            "mlflow_version": version("mlflow"),
        },
        "python_env.yaml": {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]},
        "conda.yaml": {
            "channels": ["conda-forge"],
            "dependencies": [f"python={python}", "pip", {"pip": ["-r requirements.txt"]}],
        },
    }
    files = environment.files | {name: yaml.safe_dump(document).encode() for name, document in documents.items()}
    for name, content in files.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            with replacing(folder / name) as draft:
                draft.write_bytes(content)


def model_files(folder: Path) -> list[Path]:
    """The model's own files. Whatever else a user keeps in the folder must not be uploaded with them."""
    from embedgrid.storage.files import is_model_file

    return [path for path in sorted(folder.iterdir()) if path.name in _MLFLOW_FILES or is_model_file(path.name)]


def _signature(task: Task, columns: Sequence[Column]) -> dict[str, list[dict[str, Any]]]:
    label = {"type": _OUTPUT_TYPES[task.label_type]}
    prediction = label if task.is_exclusive else {"type": "array", "items": label}
    return {
        # Without a name, MLflow would pass on a table's first column, whatever it holds. A number or a category may
        # come as an integer, a float or a string, between which MLflow refuses to convert.
        "inputs": [
            {"type": "string" if column.role == TEXT else "any", "name": name, "required": True}
            for name, column in zip(input_names(columns), columns, strict=True)
        ],
        "outputs": [prediction | {"name": "prediction", "required": False}],
        "params": [
            {"name": name, "type": kind, "default": default, "shape": None} for name, (kind, default) in _PARAMS.items()
        ],
    }
