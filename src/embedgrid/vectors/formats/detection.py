"""Choosing the reader from a file's content, as names such as .bin and .gz say little."""

import codecs
import re
from io import BufferedReader
from pathlib import Path

from embedgrid.vectors.formats.fasttext import is_fasttext, read_fasttext
from embedgrid.vectors.formats.rows import FormatError, Rows, check_dim
from embedgrid.vectors.formats.text import MAX_LINE_BYTES, count_numbers, read_text
from embedgrid.vectors.formats.word2vec import read_binary
from embedgrid.vectors.table import FLOAT

_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*\n")
_PRINTABLE = re.compile(rb"[\s!-~]*")


def read_rows(stream: BufferedReader, folder: Path) -> Rows:
    """`folder` is the table being built, for a reader that has more than rows to keep."""
    head = stream.read(MAX_LINE_BYTES)
    if not head:
        raise FormatError("it is empty")
    if is_fasttext(head):
        stream.seek(0)
        return read_fasttext(stream, folder)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise FormatError("it is UTF-16 text, and vector files must be UTF-8")
    start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    header = _HEADER.match(head, start)
    if header:
        start = header.end()
    stream.seek(start)
    body = head[start:].lstrip()
    numbers = count_numbers(body.partition(b"\n")[0])
    if not header and not numbers:
        raise FormatError("row 1 is not a word followed by numbers, with spaces between them")
    declared, dim = map(int, header.groups()) if header else (None, numbers)
    check_dim(dim)
    first_vector = body.partition(b" ")[2][: dim * FLOAT.itemsize]
    if numbers >= min(dim, 2) or _PRINTABLE.fullmatch(first_vector):
        return Rows(dim, read_text(stream, dim, first_line=head.count(b"\n", 0, start) + 1), declared)
    return Rows(dim, read_binary(stream, dim), declared)
