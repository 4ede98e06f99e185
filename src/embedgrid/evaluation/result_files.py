"""A result as a folder: result.json, and the out-of-fold predictions in validation.npz."""

import zipfile
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from embedgrid.corpora.roles import Column
from embedgrid.evaluation.results import Costs, Parts, Result, Validation
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import read_json, write_json
from embedgrid.tasks.many_labels import ManyLabels
from embedgrid.tasks.one_label import OneLabel

RESULT_FORMAT = 2
RESULT_FILE = "result.json"
SKIPPED_FILE = "skipped.txt"  # In place of a result: why the candidate does not suit the data.
_VALIDATION_FILE = "validation.npz"
_AS_THEY_ARE = (
    *("dataset", "metric", "fold_scores", "test_rows", "device", "chosen", "history", "coverage", "pca_search"),
    *("outside_classes", "fingerprint", "data_fingerprint", "folds_fingerprint", "config"),
)
_TASKS = {"one_label": OneLabel, "many_labels": ManyLabels}
_ADDED_IN_FORMAT_2 = {"task": "one_label", "label_type": "string", "columns": [{}]}


def save_result(result: Result, folder: Path) -> None:
    # Like `np.savez_compressed`, whose level of compression takes several times as long.
    with zipfile.ZipFile(folder / _VALIDATION_FILE, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in Validation.NAMES:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, result.validation.read(name))
    write_json(folder / RESULT_FILE, result_json(result))


def result_json(result: Result) -> dict[str, Any]:
    return {
        "format": RESULT_FORMAT,
        "candidate": result.name,
        **asdict(result.parts),
        **result.scores_by_name(),
        **asdict(result.costs),
        "task": next(name for name, kind in _TASKS.items() if isinstance(result.task, kind)),
        **asdict(result.task),
        "columns": [asdict(column) for column in result.columns],
        **{name: getattr(result, name) for name in _AS_THEY_ARE},
    }


def load_result(folder: Path) -> Result:
    """The arrays are read only when they are asked for."""
    try:
        stored = read_json(folder / RESULT_FILE)
        if stored["format"] <= RESULT_FORMAT:
            return _from_json(_ADDED_IN_FORMAT_2 | stored, folder)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} holds no readable {RESULT_FILE}. Run that candidate again.") from error
    raise InputError(
        f"{folder} has result format {stored['format']}, and this embedgrid reads up to {RESULT_FORMAT}. "
        "Upgrade embedgrid."
    )


def _from_json(stored: dict[str, Any], folder: Path) -> Result:
    def part(kind: Any) -> Any:
        return kind(**{field.name: stored[field.name] for field in fields(kind)})

    return Result(
        name=stored["candidate"],
        parts=part(Parts),
        task=part(_TASKS[stored["task"]]),
        test_scores={metric: stored[f"test_{metric}"] for metric in stored["fold_scores"]},
        columns=[Column(**column) for column in stored["columns"]],
        costs=part(Costs),
        validation=Validation(partial(_read_array, folder / _VALIDATION_FILE, stored["format"])),
        folder=folder,
        **{name: stored[name] for name in _AS_THEY_ARE if name in stored},
    )


def _read_array(path: Path, result_format: int, name: str) -> np.ndarray:
    if name == "predicted" and result_format == 1:
        return _read_array(path, result_format, "scores").argmax(axis=1)
    try:
        with path.open("rb") as file:
            return np.load(file, allow_pickle=False)[name]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is missing or damaged. Delete its folder and run again.") from error
