"""JSON Lines and JSON. An array is streamed item by item, like the lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from embedgrid.corpora.formats.decoding import TextStream
from embedgrid.corpora.formats.records import Record, Records, keys_of
from embedgrid.runtime.errors import InputError

_BETWEEN_VALUES = re.compile(r"[\s,]*")
# A value cut off by the end of the buffer fails this close to that end, unless it is a string.
_LONGEST_TOKEN = 16


class JsonRecord(Record):
    """A record that remembers how it was written, so that it can be written back digit for digit."""

    __slots__ = ("source",)
    source: str


def read_json(text: TextStream) -> Records:
    rows = (_record(text.name, value, source) for value, source in _values(text))
    first = list(islice(rows, 2))
    if len(first) == 1 and not text.start.lstrip().startswith("["):
        first = _unwrapped(first[0])
    return Records(text.name, chain(first, rows), None, [text.encoding, "JSON"])


def _record(name: str, value: Any, source: str) -> Record:
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        raise InputError(f'{name} holds {source[:30]!r} as a row: write rows as {{"text": "...", "label": "..."}}.')
    record = JsonRecord(value)
    record.source = source
    return record


def _unwrapped(document: Record) -> list[Record]:
    """The rows of a file that is one object: a list of records under a key, or the layouts that pandas writes."""
    values = list(document.values())
    tables = [
        value for value in values if isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    ]
    if len(tables) > 1:
        raise InputError(f"The JSON object holds {len(tables)} lists of rows: save each as a file of its own.")
    if tables and "text" not in document:
        return tables[0]
    if all(isinstance(value, list) for value in values):
        if {"columns", "data"} <= document.keys() and all(isinstance(row, list) for row in document["data"]):
            return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
        if len(set(map(len, values))) == 1:
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        inner = keys_of(values)
        if all(key.isdigit() for key in inner):
            return [{column: cells.get(row) for column, cells in document.items()} for row in inner]
        return values
    return [document]


def _values(text: TextStream) -> Iterator[tuple[Any, str]]:
    """Each top-level value, or each item of a top-level array, with its source text."""
    decode = json.JSONDecoder().raw_decode
    blocks = text.blocks()
    buffer, position, lines_before, in_array = "", 0, 0, False

    def read_more() -> bool:
        nonlocal buffer, position, lines_before
        # Doubling keeps the time linear when one value spans many blocks.
        more = "".join(islice(blocks, 1 + ((len(buffer) - position) >> 20)))
        if more:
            lines_before += buffer.count("\n", 0, position)
            buffer, position = buffer[position:] + more, 0
        return bool(more)

    while position < len(buffer) or read_more():
        if (gap := _BETWEEN_VALUES.match(buffer, position)) and gap.end() > position:
            position = gap.end()
        elif buffer[position] == ("]" if in_array else "["):
            in_array, position = not in_array, position + 1
        else:
            try:
                value, end = decode(buffer, position)
            except json.JSONDecodeError as error:
                if (error.msg.startswith("Unterminated") or error.pos > len(buffer) - _LONGEST_TOKEN) and read_more():
                    continue
                raise InputError(
                    f"Line {lines_before + error.lineno} of {text.name} is not valid JSON ({error.msg}, "
                    f"at {buffer[error.pos : error.pos + 20]!r}): correct or remove it."
                ) from None
            except (RecursionError, ValueError):
                raise InputError(f"{text.name} has JSON nested too deeply or an endless number: remove it.") from None
            yield value, buffer[position:end]
            position = end
    if in_array:
        raise InputError(f"{text.name} ends before its closing ]: the file was cut short, so export it again.")
