"""A word and its numbers on each line: GloVe, and after their header word2vec text and fastText .vec."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile
from typing import IO

import numpy as np

from embedgrid.runtime.threads import thread_count
from embedgrid.vectors.formats.rows import BLOCK_BYTES, Block, FormatError, decode_word

MAX_LINE_BYTES = 1 << 20

_NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_MAX_THREADS = 8


def count_numbers(line: bytes) -> int:
    """How many numbers close the line, leaving one field for the word."""
    return len(list(takewhile(_is_float, line.split()[:0:-1])))


def read_text(stream: IO[bytes], dim: int, first_line: int) -> Iterator[Block]:
    line, row = first_line, 1
    for text, parsing in _parse_ahead(stream, dim):
        block = parsing.result()
        words, matrix = block or _parse_by_line(text, dim, line, row)
        line += len(words) if block else text.count(b"\n")
        row += len(words)
        yield words, matrix


def _parse_ahead(stream: IO[bytes], dim: int) -> Iterator[tuple[bytes, Future[Block | None]]]:
    """Keeps a few blocks in the works, so that parsing overlaps with unpacking and writing."""
    threads = min(thread_count(), _MAX_THREADS)
    pending: deque[tuple[bytes, Future[Block | None]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for text in _whole_lines(stream):
            pending.append((text, pool.submit(_parse_regular, text, dim)))
            if len(pending) > threads:
                yield pending.popleft()
        yield from pending


def _whole_lines(stream: IO[bytes]) -> Iterator[bytes]:
    while text := stream.read(BLOCK_BYTES):
        rest = stream.readline(MAX_LINE_BYTES)
        if len(rest) == MAX_LINE_BYTES:
            raise FormatError(f"it has a line of more than {MAX_LINE_BYTES:,} bytes")
        yield text + rest


def _parse_regular(text: bytes, dim: int) -> Block | None:
    """The fast path, for lines that all hold a word and `dim` numbers between single spaces. Else None."""
    import polars as pl

    lines_at_most = len(text) // (2 * dim)
    # Polars would drop a word's byte order mark, and fill short lines with `dim` nulls each.
    if text.startswith(codecs.BOM_UTF8) or np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")) > lines_at_most:
        return None
    schema = {"word": pl.String} | dict.fromkeys(map(str, range(dim)), pl.Float32)
    if text[: text.find(b"\n")].endswith((b" ", b" \r")):
        schema["surplus"] = pl.Float32
    try:
        frame = pl.read_csv(text, has_header=False, separator=" ", quote_char=None, schema=schema)
    except (pl.exceptions.PolarsError, OSError):
        return None
    if frame["word"].has_nulls() or frame["word"].str.contains("\t").any():
        return None
    if "surplus" in schema and frame["surplus"].count():
        return None
    matrix = frame[:, 1 : dim + 1].to_numpy(order="c")
    return (frame["word"].to_list(), matrix) if np.isfinite(matrix).all() else None


def _parse_by_line(text: bytes, dim: int, first_line: int, first_row: int) -> Block:
    """Splits from the right and at ASCII white space only, as words may hold spaces of any kind."""
    words: list[str] = []
    values = bytearray()
    with np.errstate(over="ignore"):
        for number, line in enumerate(text.split(b"\n"), first_line):
            if not line.strip():
                continue
            word, *fields = line.rsplit(None, dim)
            if len(fields) == dim - 1 and line.startswith(b" "):
                word, fields = b"", [word, *fields]
            try:
                vector = _parse_numbers(word, fields, dim, line)
            except FormatError as error:
                raise FormatError(f"row {first_row + len(words):,} (line {number:,}) {error}") from None
            words.append(decode_word(word.strip()))
            values += vector.data
    return words, np.frombuffer(values, np.float32).reshape(-1, dim)


def _parse_numbers(word: bytes, fields: list[bytes], dim: int, line: bytes) -> np.ndarray:
    if b"\r" in word:
        raise FormatError("ends with a carriage return, and lines must end with LF or CRLF")
    numeric = [bool(_NUMBER.fullmatch(part)) for part in word.split()[1:]]
    if sum(numeric) >= max(dim - 1, 2) and not numeric[-1]:
        raise FormatError("holds more than one row")
    if len(fields) < dim or any(numeric[-1:]):
        raise FormatError(f"has {count_numbers(line):,} numbers instead of {dim:,}")
    try:
        return np.array(list(map(float, fields)), np.float32)
    except ValueError:
        culprit = next(field for field in fields if not _is_float(field))
        raise FormatError(f"has {decode_word(culprit[:30])!r} where one of its {dim:,} numbers belongs") from None


def _is_float(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
