"""fastText's .bin models: settings, a dictionary, and a matrix of word rows followed by n-gram buckets."""

import struct
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

import numpy as np

from embedgrid.runtime.progress import progress
from embedgrid.vectors.formats.rows import BLOCK_BYTES, MAX_WORD_BYTES, Block, FormatError, Rows, check_dim, decode_word
from embedgrid.vectors.subwords import MAX_NGRAM_LENGTH, Subwords
from embedgrid.vectors.table import BUCKETS_FILE, FLOAT, map_array

_MAGIC = struct.pack("<i", 793712314)
_NEWEST_VERSION = 12
_WORDS_PER_BLOCK = 2048


def is_fasttext(head: bytes) -> bool:
    """Models from before 2017 have no magic number; they open with two small integers."""
    return head.startswith(_MAGIC) or head[2:4] == head[6:8] == b"\0\0"


def read_fasttext(stream: BufferedReader, folder: Path) -> Rows:
    """Writes the buckets to `folder`, since every word's vector is made from them."""
    has_magic = stream.peek(4).startswith(_MAGIC)
    if has_magic and (version := _unpack(stream, "<4xi")[0]) > _NEWEST_VERSION:
        raise FormatError(f"it is a fastText model of version {version}, and {_NEWEST_VERSION} is the newest known")
    dim, buckets, shortest, longest = _unpack(stream, "<i28x3i12x")
    entries, word_count = _unpack(stream, "<2i12x")
    check_dim(dim)
    if not 0 <= word_count <= entries or buckets < 0 or not 0 <= longest <= MAX_NGRAM_LENGTH:
        raise FormatError("its fastText header is damaged")
    is_pruned = has_magic and _unpack(stream, "<q")[0] > 0
    words = [_read_entry(stream) for _ in range(entries)][:word_count]  # A classifier's labels come last.
    if is_pruned or (has_magic and _unpack(stream, "?")[0]):
        raise FormatError("it is a quantised fastText model, not the full .bin")
    if _unpack(stream, "<2q") != (word_count + buckets, dim):
        raise FormatError("its matrix does not have the size that its header gives")
    own_file = folder / "own-rows.f32"
    _copy_rows(stream, own_file, range(word_count), dim)
    _copy_rows(stream, folder / BUCKETS_FILE, range(word_count, word_count + buckets), dim)
    subwords = None
    if buckets and longest:
        subwords = Subwords(map_array(folder / BUCKETS_FILE, FLOAT, (buckets, dim)), shortest, longest)
    return Rows(dim, _add_subwords(words, own_file, dim, subwords), word_count, subwords)


def _add_subwords(words: list[str], own_file: Path, dim: int, subwords: Subwords | None) -> Iterator[Block]:
    """A word's vector is the mean of its own row and its n-grams' rows."""
    with own_file.open("rb") as file:
        for start in progress(range(0, len(words), _WORDS_PER_BLOCK), "Adding subwords"):
            some = words[start : start + _WORDS_PER_BLOCK]
            vectors = np.fromfile(file, FLOAT, len(some) * dim).reshape(-1, dim)
            if subwords is not None:
                sums, counts = subwords.sums(some)
                vectors = (vectors + sums) / (counts[:, None] + 1).astype(FLOAT)
            yield some, vectors
    own_file.unlink()


def _read_entry(stream: BufferedReader) -> str:
    word = b""
    while (ahead := stream.peek()) and len(word) <= MAX_WORD_BYTES:
        if (end := ahead.find(b"\0")) >= 0:
            word += stream.read(end)
            _unpack(stream, "10x")  # The terminator, the count and the kind.
            return decode_word(word)
        word += stream.read(len(ahead))
    raise FormatError("its dictionary is cut short or damaged")


def _copy_rows(stream: BufferedReader, target: Path, rows: range, dim: int) -> None:
    row_bytes = dim * FLOAT.itemsize
    step = BLOCK_BYTES // row_bytes
    with target.open("wb") as file:
        for row in rows[::step]:
            wanted = min(step, rows.stop - row) * row_bytes
            data = stream.read(wanted)
            if len(data) < wanted:
                raise FormatError(f"it ends in the middle of row {row + len(data) // row_bytes + 1:,}")
            if not np.isfinite(np.frombuffer(data, FLOAT)).all():
                raise FormatError("its matrix holds a value that is not a finite number")
            file.write(data)


def _unpack(stream: BufferedReader, layout: str) -> tuple[int, ...]:
    try:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))
    except struct.error:
        raise FormatError("it ends before its matrix") from None
