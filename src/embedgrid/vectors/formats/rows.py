"""What the readers share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embedgrid.vectors.subwords import Subwords

BLOCK_BYTES = 1 << 23
MAX_DIM = 16_384
MAX_WORD_BYTES = 1 << 16

Block = tuple[list[str], np.ndarray]


class FormatError(Exception):
    """What is wrong with a file, as a clause. The caller adds the file's name and the fix."""


@dataclass(frozen=True)
class Rows:
    dim: int
    blocks: Iterator[Block]
    declared: int | None = None
    subwords: Subwords | None = None


def decode_word(raw: bytes) -> str:
    """Bytes that are no UTF-8 become escapes, so that different words stay different."""
    return raw.decode("utf-8", "backslashreplace")


def check_dim(dim: int) -> None:
    if not 1 <= dim <= MAX_DIM:
        raise FormatError(f"it has {dim:,} numbers per word, and from 1 to {MAX_DIM:,} are supported")
