"""Cells of any type as text, and the fields nested inside them."""

import json
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

# The keys that lead to a field, from the outside in.
KeyPath = tuple[str, ...]

_DEEPEST_FIELD = 8


def as_text(value: Any) -> str:
    """A cell as a person would type it. Only a true null is empty: NA and None are words."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    if isinstance(value, timedelta):
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{'-' if value < timedelta() else ''}{hours}{str(rest).removeprefix('0')}"
    return str(value)


def as_series(values: list[Any]) -> pl.Series:
    cells = [value if type(value) is str else as_text(value) for value in values]
    try:
        return pl.Series(cells, dtype=pl.String)
    except UnicodeEncodeError:
        # JSON can hold half of an emoji, where an exporter has cut a text short.
        return pl.Series([cell.encode(errors="replace").decode() for cell in cells], dtype=pl.String)


def built_in(value: Any) -> Any:
    """The built-in value for one of NumPy's, Arrow's or pandas'."""
    if type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and value != value):
        return None
    if isinstance(value, tuple | set):
        return list(value)
    if isinstance(value, np.floating):
        return built_in(float(str(value)))
    if hasattr(value, "as_py"):
        return value.as_py()
    return value.tolist() if hasattr(value, "tolist") else value


def field_paths(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    """The path of each plain value inside `value`. The items of a list share its path."""
    if len(path) > _DEEPEST_FIELD:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from field_paths(inner, (*path, str(key)))
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for item in value:
            yield from field_paths(item, path)
    elif value is not None and value != []:
        yield path


def value_at(value: Any, path: KeyPath) -> Any:
    """The value at `path`. Below a list of objects, it is the list of the values that they have there."""
    if not path:
        return value
    if isinstance(value, dict):
        return value_at(value.get(path[0]), path[1:])
    if not isinstance(value, list):
        return None
    found = [value_at(item, path) for item in value if isinstance(item, dict)]
    return [inner for item in found if item is not None for inner in (item if isinstance(item, list) else [item])]
