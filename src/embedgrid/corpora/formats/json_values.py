"""JSON Lines and JSON. An array is streamed item by item, like the lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from embedgrid.corpora.formats.decoding import TextStream
from embedgrid.corpora.formats.json_layouts import rows_of_object
from embedgrid.corpora.formats.records import Record, Records
from embedgrid.runtime.errors import InputError

_BETWEEN_VALUES = re.compile(r"[\s,]*")
# A value cut off by the end of the buffer fails this close to that end, unless it is a string.
_LONGEST_TOKEN = 16


class JsonRecord(Record):
    """A record that remembers how it was written, so that it can be written back digit for digit."""

    __slots__ = ("source",)
    source: str


def read_json(text: TextStream, is_lines: bool) -> Records:
    """Unless `is_lines`, a file that is one object may hold the whole table."""
    notes = [text.encoding, "JSON"]
    rows = ((line, _record(text.name, value, source)) for line, value, source in _values(text))
    if text.start.lstrip().startswith("["):
        return Records(text.name, enumerate((row for _, row in rows), 1), None, notes, "record")
    first = list(islice(rows, 2))
    if len(first) == 1 and not is_lines:
        return Records(text.name, enumerate(rows_of_object(text.name, first[0][1]), 1), None, notes, "record")
    return Records(text.name, chain(first, rows), None, notes, "line")


def _record(name: str, value: Any, source: str) -> Record:
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        raise InputError(f'{name} holds {source[:30]!r} as a row: write rows as {{"text": "...", "label": "..."}}.')
    record = JsonRecord(value)
    record.source = source
    return record


def _values(text: TextStream) -> Iterator[tuple[int, Any, str]]:
    """Each top-level value, or each item of a top-level array, with its line and its source text."""
    decode = json.JSONDecoder().raw_decode
    blocks = text.blocks()
    buffer, position, line, in_array = "", 0, 1, False

    def read_more() -> bool:
        nonlocal buffer, position
        # Doubling keeps the time linear when one value spans many blocks.
        more = "".join(islice(blocks, 1 + ((len(buffer) - position) >> 20)))
        if more:
            buffer, position = buffer[position:] + more, 0
        return bool(more)

    while position < len(buffer) or read_more():
        if (gap := _BETWEEN_VALUES.match(buffer, position)) and gap.end() > position:
            line += gap[0].count("\n")
            position = gap.end()
        elif buffer[position] == ("]" if in_array else "["):
            in_array, position = not in_array, position + 1
        else:
            try:
                value, end = decode(buffer, position)
            except json.JSONDecodeError as error:
                if (error.msg.startswith("Unterminated") or error.pos > len(buffer) - _LONGEST_TOKEN) and read_more():
                    continue
                line += buffer.count("\n", position, error.pos)
                raise InputError(
                    f"Line {line} of {text.name} is not valid JSON ({error.msg}, "
                    f"at {buffer[error.pos : error.pos + 20]!r}): correct or remove it."
                ) from None
            except (RecursionError, ValueError):
                raise InputError(f"{text.name} has JSON nested too deeply or an endless number: remove it.") from None
            yield line, value, buffer[position:end]
            line += buffer.count("\n", position, end)
            position = end
    if in_array:
        raise InputError(f"{text.name} ends before its closing ]: the file was cut short, so export it again.")
