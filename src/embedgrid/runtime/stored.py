"""Fitted components as JSON plus arrays, so that storing them needs no pickle."""

import dataclasses
import importlib
import re
from typing import Any

import numpy as np

# The only names that a stored file can ask for.
_KIND = re.compile(r"(text|features|models)\.[a-z_]+\.[A-Za-z]+")


@dataclasses.dataclass(eq=False)
class Stored:
    """A dataclass whose fields are plain values, arrays, other `Stored` objects, or lists and dicts of those."""


def learned() -> Any:
    """A field that fitting fills in, and that is therefore not a setting."""
    return dataclasses.field(default=None, init=False, repr=False)


def flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    """A JSON value for `value`, which refers by position to the arrays that this adds to `arrays`."""
    if isinstance(value, Stored):
        kind = f"{type(value).__module__}.{type(value).__name__}".removeprefix("embedgrid.")
        fields = {field.name: flatten(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
        return {"kind": kind, "fields": fields}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, dict):
        return {"dict": {key: flatten(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [item if isinstance(item, str) else flatten(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def restore(value: Any, arrays: list[np.ndarray]) -> Any:
    """The inverse of `flatten`."""
    if isinstance(value, list):
        return [item if isinstance(item, str) else restore(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return arrays[value["array"]]
    if "dict" in value:
        return {key: restore(item, arrays) for key, item in value["dict"].items()}
    kind = _stored_class(value["kind"])
    fields = {name: restore(item, arrays) for name, item in value["fields"].items()}
    learned_names = [field.name for field in dataclasses.fields(kind) if not field.init]
    state = {name: fields.pop(name) for name in learned_names}
    component = kind(**fields)
    vars(component).update(state)
    return component


def _stored_class(name: str) -> type[Stored]:
    module, _, attribute = name.rpartition(".")
    kind = getattr(importlib.import_module(f"embedgrid.{module}"), attribute) if _KIND.fullmatch(name) else None
    if not (isinstance(kind, type) and issubclass(kind, Stored)):
        raise ValueError(f"{name!r} is not a part of a model")
    return kind
