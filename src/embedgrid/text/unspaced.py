"""Words in scripts that put no spaces between them, found with the help of a table that lists them."""

from collections.abc import Callable
from itertools import compress

import numpy as np
import polars as pl

from embedgrid.text.regex_tokenizer import UNSPACED
from embedgrid.text.tokens import Tokens

_LONGEST_WORD = 16  # In tokens: a character with its marks.
_FIRST_UNSPACED = "\u0e00"  # Thai.


def joined_words(tokens: Tokens, holds: Callable[[list[str]], np.ndarray]) -> Tokens:
    """Join runs of single characters, from the left, into the longest words that a table `holds`."""
    if not tokens.words or tokens.words[-1] < _FIRST_UNSPACED:
        return tokens
    is_character = pl.Series(tokens.words).str.contains(rf"^[{UNSPACED}]\p{{M}}*$").to_numpy()
    if not is_character.any():
        return tokens
    words = np.array(tokens.words, dtype=object)
    lengths = np.ones(len(tokens.ids), np.int64)
    spelled: dict[int, str] = {}
    may_follow = np.append(is_character[tokens.ids], False)
    starts = np.flatnonzero(may_follow)
    may_follow[tokens.offsets] = False
    runs = words[tokens.ids[starts]]
    for length in range(2, _LONGEST_WORD + 1):
        goes_on = may_follow[starts + length - 1]
        starts = starts[goes_on]
        runs = runs[goes_on] + words[tokens.ids[starts + length - 1]]
        forms = runs.tolist()
        is_word = holds(forms)
        lengths[starts[is_word]] = length
        spelled |= dict(zip(starts[is_word].tolist(), compress(forms, is_word.tolist()), strict=True))
    if not spelled:
        return tokens

    items, is_kept, end = words[tokens.ids], np.ones(len(tokens.ids), bool), 0
    for start in sorted(spelled):
        if start >= end:
            end = start + lengths[start]
            items[start], is_kept[start + 1 : end] = spelled[start], False
    kept = pl.Series(items[is_kept].tolist(), dtype=pl.String)
    ids = (kept.rank("dense") - 1).to_numpy().astype(np.int32)
    return Tokens(ids, np.flatnonzero(is_kept).searchsorted(tokens.offsets), kept.unique().sort().to_list())
