"""A batch of texts, with the forms of it that features ask for, each computed once."""

from collections.abc import Callable
from functools import cached_property

import polars as pl
from scipy.sparse import csr_array

from embedgrid.text.counting import count_columns
from embedgrid.text.tokens import Tokens


class Documents:
    """Texts and the tokenizer for them."""

    def __init__(self, texts: pl.Series, tokenizer: Callable[[pl.Series], Tokens]) -> None:
        self.texts = texts
        self._tokenizer = tokenizer

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def tokens(self) -> Tokens:
        return self._tokenizer(self.texts)

    @cached_property
    def counts(self) -> csr_array:
        return count_words(self.tokens)


def count_words(tokens: Tokens) -> csr_array:
    """How often each text has each of `tokens.words`."""
    return count_columns(tokens.offsets, len(tokens.words), lambda span, _: [tokens.ids[span]])
