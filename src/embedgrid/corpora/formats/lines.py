"""Files with one text on each line, alone or with fastText's labels."""

import re

from embedgrid.corpora.formats.decoding import TextStream
from embedgrid.corpora.formats.records import Record, Records

_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
# With a separator right after the label, the line is a row of a CSV file.
_LABELLED_START = re.compile(r"\s*__label__[^\s,;]+[ \t]")


def read_lines(text: TextStream) -> Records:
    rows = ({"text": line.rstrip("\r\n")} for line in text.lines())
    return Records(text.name, enumerate(rows, 1), ["text"], [text.encoding, "one text per line"], "line")


def is_fasttext(text: TextStream) -> bool:
    """fastText takes a label anywhere in a line. People put them at its start or its end."""
    first_line = text.start.lstrip().partition("\n")[0]
    ends_with_label = any(_LABEL.fullmatch(word) for word in first_line.rsplit(maxsplit=1)[-1:])
    return bool(_LABELLED_START.match(first_line)) or ends_with_label


def read_fasttext(text: TextStream) -> Records:
    rows = enumerate(map(_fasttext_record, text.lines()), 1)
    return Records(text.name, rows, ["label", "text"], [text.encoding, "fastText lines"], "line")


def _fasttext_record(line: str) -> Record:
    labels = _LABEL.findall(line)
    return {"label": labels if len(labels) > 1 else "".join(labels), "text": _LABEL.sub("", line).strip()}
