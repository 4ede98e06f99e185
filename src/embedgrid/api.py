"""`embedgrid.compare`: the command of that name, for Python."""

import os
from pathlib import Path
from typing import Any

from embedgrid.corpora.column_settings import Names
from embedgrid.corpora.frames import read_frame
from embedgrid.corpora.settings import flags_written_as
from embedgrid.corpora.table import Table
from embedgrid.runtime.errors import InputError
from embedgrid.study.in_memory import run_in_memory
from embedgrid.study.outcome import Study


def compare(
    data: Any,
    *,
    text: Names = None,
    label: Names = None,
    group: str | None = None,
    test: Any = None,
    multi_label: bool | str | None = None,
    with_columns: Names = None,
    time: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    plan: str | None = None,
    metric: str | None = None,
    folds: int | None = None,
    seed: int | None = None,
    device: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Study:
    """Compare classifiers on labelled texts, and return the leaderboard, the best model and a report.

    `data` and `test` are both paths, or both tables: pandas, Polars, Arrow or datasets. With `out`, the study is also
    saved in that folder, as the command would save it. docs/library.md describes the other arguments.
    """
    is_path = isinstance(data, str | os.PathLike)
    if test is not None and isinstance(test, str | os.PathLike) != is_path:
        raise InputError("data and test must both be paths, or both be tables")
    columns = _given(text=_listed(text), label=_listed(label), with_columns=_listed(with_columns), group=group)
    columns |= _given(multi_label=multi_label, time=time, dates=dates, decimal=decimal)
    changes = _given(metric=metric, folds=folds, seed=seed, device=device)
    reading = _given(encoding=encoding, header_row=header_row, test=_absolute(test) if is_path and test else None)
    with flags_written_as("{}="):
        if out is not None:
            from embedgrid.pipeline.dvc.saved_study import compare_in_folder

            source = Path(_absolute(data)) if is_path else (data, test)
            return compare_in_folder(source, columns | reading, plan, changes, Path(_absolute(out)))
        if is_path:
            rows, name = Table(_absolute(data), **columns, **reading).read(), Path(data).stem
        else:
            rows, name = read_frame(data, test=test, **columns), "data"
        return run_in_memory(rows, name, plan or "auto", changes)


def _given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _listed(names: Any) -> Any:
    """A study's settings are YAML, which has lists, but no tuples and no pandas indexes."""
    return names.tolist() if hasattr(names, "tolist") else list(names) if isinstance(names, tuple) else names


def _absolute(path: Any) -> str:
    return str(Path(path).expanduser().absolute())
