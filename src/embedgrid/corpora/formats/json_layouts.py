"""The rows of a JSON file that is one object: a single record, records under a key, or a layout that pandas writes."""

from typing import Any

from embedgrid.corpora.formats.names import TEXT_NAMES, unused, words
from embedgrid.corpora.formats.records import Record, keys_of
from embedgrid.runtime.errors import InputError

_KEYS_OF_ROWS = frozenset({"data", "rows", "records", "items", "examples", "results"})


def rows_of_object(name: str, document: Record) -> list[Record]:
    values = list(document.values())
    if tables := [key for key, value in document.items() if _is_table(value)]:
        return _rows_under_a_key(name, document, tables)
    if values and all(isinstance(value, list) for value in values):
        if {"columns", "data"} <= document.keys() and all(isinstance(row, list) for row in document["data"]):
            return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
        if len(set(map(len, values))) == 1:
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        inner = keys_of(values)
        if all(key.isdigit() for key in inner) or (_names_text(list(document)) and not _names_text(inner)):
            return [{column: cells.get(row) for column, cells in document.items()} for row in inner]
        if any(all(key in row for row in values) for key in inner):
            index = unused("index", set(inner))
            return [{index: key, **row} for key, row in document.items()]
    return [document]


def _rows_under_a_key(name: str, document: Record, tables: list[str]) -> list[Record]:
    """A list of objects is the table, or just a part of one record, such as a message's attachments."""
    strings = {key: value for key, value in document.items() if isinstance(value, str)}
    has_own_text = _names_text(list(strings)) or any(len(value.split()) > 3 for value in strings.values())
    if len(tables) == 1 and "text" not in strings and (tables[0].lower() in _KEYS_OF_ROWS or not has_own_text):
        return list(document[tables[0]])
    if "text" in strings or (_names_text(list(strings)) and not _names_text(keys_of(document[tables[0]]))):
        return [document]
    raise InputError(
        f"Cannot tell whether {name} is one record or holds its rows under {' or '.join(map(repr, tables))}: "
        "save the rows as a JSON array, or as a .jsonl file with one on each line."
    )


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _names_text(keys: list[str]) -> bool:
    return any(words(key)[-1] in TEXT_NAMES for key in keys)
