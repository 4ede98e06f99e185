"""word2vec's binary rows: a word, a space, little-endian floats, and sometimes a newline."""

from collections.abc import Iterator
from typing import IO

import numpy as np

from embedgrid.vectors.formats.rows import BLOCK_BYTES, MAX_WORD_BYTES, Block, FormatError, decode_word
from embedgrid.vectors.table import FLOAT


def read_binary(stream: IO[bytes], dim: int) -> Iterator[Block]:
    row_bytes = dim * FLOAT.itemsize
    rows, rest = 0, b""
    while fresh := stream.read(BLOCK_BYTES):
        data, start = rest + fresh, 0
        words: list[str] = []
        values = bytearray()
        while 0 <= (space := data.find(b" ", start)) < len(data) - row_bytes:
            words.append(decode_word(data[start:space].lstrip(b"\n")))
            start = space + 1 + row_bytes
            values += data[space + 1 : start]
        yield words, np.frombuffer(values, FLOAT).reshape(-1, dim)
        rows, rest = rows + len(words), data[start:]
        if len(rest) > MAX_WORD_BYTES + row_bytes:
            raise FormatError(f"row {rows + 1:,} has a word of more than {MAX_WORD_BYTES:,} bytes")
    if rest.strip():
        raise FormatError(f"it ends in the middle of row {rows + 1:,}")
