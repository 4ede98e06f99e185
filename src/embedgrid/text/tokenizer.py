"""The steps that all tokenizers share: from a column of texts to `Tokens`."""

from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from typing import ClassVar

import numpy as np
import polars as pl

from embedgrid.runtime.threads import map_in_threads
from embedgrid.storage.components import Stored
from embedgrid.text.blocks import offsets_of, row_blocks
from embedgrid.text.tokens import Tokens

_BLOCK_BYTES = 4_200_000
# Up to here, the fixed cost of Arrow's calls outweighs their speed.
_FEW_TEXTS = 4
# An exported model does without Arrow, as it takes 150 MB.
_HAS_ARROW = find_spec("pyarrow") is not None


@dataclass
class Tokenizer(Stored):
    threaded: ClassVar[bool] = True

    def __call__(self, texts: pl.Series) -> Tokens:
        """Tokenise strings. Lists of tokens are taken as they are."""
        return self.tokenise(texts) if texts.dtype == pl.String else _from_column(texts)

    def tokenise(self, texts: pl.Series) -> Tokens:
        raise NotImplementedError


@dataclass
class PieceTokenizer(Tokenizer):
    """A tokenizer that never looks across a space, so its costly rules can run once for each distinct piece."""

    def words_of(self, texts: pl.Series) -> pl.Series:
        """The list of tokens in each text or piece."""
        raise NotImplementedError

    def words_of_few(self, texts: pl.Series) -> list[list[str]]:
        return self.words_of(texts).to_list()

    def before_cutting(self, texts: pl.Series) -> pl.Series:
        """Apply any rule of `words_of` that does look across a space."""
        return texts

    def tokenise(self, texts: pl.Series) -> Tokens:
        if len(texts) <= _FEW_TEXTS:
            return _from_lists(self.words_of_few(texts))
        if not _HAS_ARROW:
            return _from_column(self.words_of(texts))
        from embedgrid.text.pieces import by_piece, joined

        blocks = text_blocks(texts, _BLOCK_BYTES)
        return joined(map_in_threads(lambda block: by_piece(self.before_cutting(block), self.words_of), blocks))


def text_blocks(texts: pl.Series, size: int) -> list[pl.Series]:
    return [texts[rows] for rows in row_blocks(offsets_of(texts.str.len_bytes().to_numpy()), size)]


def _from_column(lists: pl.Series) -> Tokens:
    tokens = lists.explode().drop_nulls()
    words = tokens.unique().sort()
    ids = tokens.cast(pl.Enum(words)).to_physical().to_numpy()
    return Tokens(ids.astype(np.int32), offsets_of(lists.list.len().to_numpy().astype(np.int64)), words.to_list())


def _from_lists(lists: list[list[str]]) -> Tokens:
    words = sorted(set().union(*lists))
    ids = map(dict(zip(words, range(len(words)), strict=True)).get, chain.from_iterable(lists))
    return Tokens(np.fromiter(ids, np.int32), offsets_of(np.fromiter(map(len, lists), np.int64)), words)
