"""Fitted components as a JSON tree plus arrays, so that storing them needs no pickle."""

import dataclasses
import json
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np

from embedgrid.runtime.errors import InputError
from embedgrid.storage.allowed import Allowed, class_path, require_allowed
from embedgrid.storage.components import Stored
from embedgrid.storage.ids import CLASS_BY_ID, ID_BY_CLASS, OUTSIDE, PACKAGE
from embedgrid.storage.packing import packed, unpacked

_MANY_WORDS = 5_000  # A longer list is stored as an array, which can be compressed.


def flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    """A JSON value for `value`, which refers by position to the arrays that this adds to `arrays`."""
    if isinstance(value, Stored):
        value.before_storing()
        path = class_path(type(value))
        fields = {field.name: flatten(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
        return {"kind": ID_BY_CLASS.get(path, OUTSIDE + path), "fields": fields}
    if isinstance(value, np.ndarray):
        content, description = packed(value) or (value, None)
        arrays.append(content)
        return {"array": len(arrays) - 1} | ({"packed": description} if description else {})
    if isinstance(value, dict):
        return {"dict": {key: flatten(item, arrays) for key, item in value.items()}}
    if isinstance(value, list) and len(value) > _MANY_WORDS and set(map(type, value)) == {str}:
        return {"words": flatten(np.frombuffer(json.dumps(value, separators=(",", ":")).encode(), np.uint8), arrays)}
    if isinstance(value, list | tuple):
        return [item if isinstance(item, str) else flatten(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def restore(value: Any, arrays: list[np.ndarray], allow: Allowed) -> Any:
    """The inverse of `flatten`."""
    if isinstance(value, list):
        return [item if isinstance(item, str) else restore(item, arrays, allow) for item in value]
    if not isinstance(value, dict):
        return value
    if "words" in value:
        return json.loads(restore(value["words"], arrays, allow).tobytes())
    if "packed" in value:
        return unpacked(arrays[value["array"]], **value["packed"])
    if "array" in value:
        return arrays[value["array"]]
    if "dict" in value:
        return {key: restore(item, arrays, allow) for key, item in value["dict"].items()}
    kind = _stored_class(value["kind"], allow)
    fields = {name: restore(item, arrays, allow) for name, item in value["fields"].items()}
    state = {field.name: fields.pop(field.name) for field in dataclasses.fields(kind) if not field.init}
    component = kind(**fields)
    vars(component).update(state)
    component.restored(allow)
    return component


def kinds_in(value: Any) -> Iterator[str]:
    """The id of every component in a flattened value."""
    if isinstance(value, dict):
        if "kind" in value:
            yield value["kind"]
        value = list((value.get("fields") or value.get("dict") or {}).values())
    for item in value if isinstance(value, list) else ():
        yield from kinds_in(item)


def _stored_class(name: str, allow: Allowed) -> type[Stored]:
    if name in CLASS_BY_ID:
        path = f"{PACKAGE}.{CLASS_BY_ID[name]}"
    elif name.startswith(OUTSIDE):
        path = name.removeprefix(OUTSIDE)
        require_allowed([path], allow)
    else:
        raise InputError(f"{name!r} is not a part of a model that this embedgrid knows; upgrade embedgrid")
    module, _, attribute = path.rpartition(".")
    kind = getattr(import_module(module), attribute)
    if not (isinstance(kind, type) and issubclass(kind, Stored)):
        raise ValueError(f"{name!r} is not a part of a model")
    return kind
