"""The steps that all tokenizers share: from a column of texts to `Tokens`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from embedgrid.runtime.stored import Stored
from embedgrid.runtime.threads import map_in_threads
from embedgrid.text.blocks import offsets_of, row_blocks
from embedgrid.text.tokens import Tokens

_BLOCK_BYTES = 9_000_000


class Numbered(NamedTuple):
    """Lists of strings as ids into their distinct strings, which are in no special order."""

    ids: np.ndarray
    offsets: np.ndarray
    strings: pa.Array


@dataclass
class Tokenizer(Stored):
    threaded: ClassVar[bool] = True

    def __call__(self, texts: pl.Series) -> Tokens:
        """Tokenise strings. Lists of tokens are taken as they are."""
        if texts.dtype != pl.String:
            return _joined([numbered(texts.to_arrow())])
        return _joined(self.split_all(texts))

    def split_all(self, texts: pl.Series) -> list[Numbered]:
        if len(texts) == 1:
            return [self.split(texts)]
        blocks = row_blocks(offsets_of(texts.str.len_bytes().to_numpy()), _BLOCK_BYTES)
        return list(map_in_threads(lambda rows: self.split(texts[rows]), blocks))

    def split(self, texts: pl.Series) -> Numbered:
        raise NotImplementedError


def numbered(lists: pa.Array) -> Numbered:
    encoded = lists.flatten().dictionary_encode()
    offsets = lists.offsets.to_numpy().astype(np.int64)
    return Numbered(encoded.indices.to_numpy(), offsets - offsets[0], encoded.dictionary)


def split_by_piece(texts: pl.Series, words_of: Callable[[pl.Series], pl.Series]) -> Numbered:
    """Cut texts at spaces, which is cheap, and run the costly `words_of` once for each distinct piece."""
    pieces = numbered(pc.ascii_split_whitespace(texts.to_arrow()))
    words = numbered(words_of(pl.Series(pieces.strings)).to_arrow())
    in_order = pa.LargeListArray.from_arrays(words.offsets, words.ids).take(pieces.ids)
    return Numbered(in_order.values.to_numpy(), in_order.offsets.to_numpy()[pieces.offsets], words.strings)


def _joined(blocks: list[Numbered]) -> Tokens:
    distinct = pa.concat_arrays([block.strings for block in blocks]).dictionary_encode()
    order = pc.array_sort_indices(distinct.dictionary)
    rank = np.empty(len(order), np.int32)
    rank[order.to_numpy()] = np.arange(len(order))
    new_ids = rank[distinct.indices.to_numpy()]
    offsets = offsets_of(np.concatenate([np.diff(block.offsets) for block in blocks]))
    ids = np.empty(offsets[-1], np.int32)
    token = string = 0
    for block in blocks:
        new_ids[string:].take(block.ids, out=ids[token : token + len(block.ids)], mode="clip")
        token, string = token + len(block.ids), string + len(block.strings)
    return Tokens(ids, offsets, distinct.dictionary.take(order).to_pylist())
