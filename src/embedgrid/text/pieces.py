"""Numbering tokens with Arrow, which can cut texts into pieces without copying them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from embedgrid.text.blocks import offsets_of
from embedgrid.text.tokens import Tokens

# Arrow's own allocator holds on to what a block frees, so the next steps would pay for fresh pages.
_POOL = pa.system_memory_pool()


class Numbered(NamedTuple):
    """Lists of strings as ids into their distinct strings, which are in no special order."""

    ids: np.ndarray
    offsets: np.ndarray
    strings: pa.Array


def by_piece(texts: pl.Series, words_of: Callable[[pl.Series], pl.Series]) -> Numbered:
    """The texts' tokens. `words_of` sees each distinct piece once."""
    pieces = numbered(_pieces(texts.to_arrow()))
    words = numbered(words_of(pl.Series(pieces.strings)).to_arrow())
    in_order = pc.take(_lists(words.offsets, _to_arrow(words.ids)), _to_arrow(pieces.ids), memory_pool=_POOL)
    return Numbered(_to_numpy(in_order.values), _to_numpy(in_order.offsets)[pieces.offsets], words.strings)


def _pieces(texts: pa.LargeStringArray) -> pa.LargeListArray:
    """Cut after each run of spaces and line ends. Unlike Arrow's split, this copies no text."""
    _, bounds, content = texts.buffers()
    bounds = np.frombuffer(bounds, np.int64)[texts.offset :][: len(texts) + 1]
    codes = np.frombuffer(content, np.uint8)[: bounds[-1]]
    is_blank = (codes == ord(" ")) | (codes == ord("\n"))
    is_cut = np.zeros(len(codes) + 1, bool)
    np.greater(is_blank[:-1], is_blank[1:], out=is_cut[1:-1])
    is_cut[bounds] = True
    cuts = np.flatnonzero(is_cut)
    pieces = pa.LargeStringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), content)
    return _lists(cuts.searchsorted(bounds), pieces)


def _lists(offsets: np.ndarray, values: pa.Array) -> pa.LargeListArray:
    return pa.LargeListArray.from_arrays(_to_arrow(offsets), values)


# Arrow's own conversions import pandas, which takes longer than a small study's tokenising.
def _to_arrow(numbers: np.ndarray) -> pa.Array:
    return pl.Series(numbers).to_arrow()


def _to_numpy(numbers: pa.Array) -> np.ndarray:
    return np.from_dlpack(numbers)


def numbered(lists: pa.Array) -> Numbered:
    encoded = pc.dictionary_encode(lists.flatten(), memory_pool=_POOL)
    offsets = _to_numpy(lists.offsets).astype(np.int64)
    return Numbered(_to_numpy(encoded.indices), offsets - offsets[0], encoded.dictionary)


def joined(numbered_blocks: Iterable[Numbered]) -> Tokens:
    blocks = list(numbered_blocks)
    distinct = pc.dictionary_encode(pa.concat_arrays([block.strings for block in blocks], _POOL), memory_pool=_POOL)
    order = pc.array_sort_indices(distinct.dictionary)
    rank = np.empty(len(order), np.int32)
    rank[_to_numpy(order)] = np.arange(len(order))
    new_ids = rank[_to_numpy(distinct.indices)]
    offsets = offsets_of(np.concatenate([np.diff(block.offsets) for block in blocks]))
    ids = np.empty(offsets[-1], np.int32)
    token = string = 0
    for block in blocks:
        new_ids[string:].take(block.ids, out=ids[token : token + len(block.ids)], mode="clip")
        token, string = token + len(block.ids), string + len(block.strings)
    return Tokens(ids, offsets, distinct.dictionary.take(order).to_pylist())
