"""How much of a corpus a table of vectors knows."""

import numpy as np

from embedgrid.text.tokens import Tokens
from embedgrid.text.unspaced import joined_words
from embedgrid.vectors.table import WordVectors


def coverage(vectors: WordVectors, tokens: Tokens) -> dict[str, float]:
    """The shares of running tokens and of distinct words that have a row in `vectors`."""
    tokens = joined_words(tokens, vectors.holds)
    counts = np.bincount(tokens.ids, minlength=len(tokens.words))
    known = counts[vectors.holds(tokens.words)]
    return {
        "tokens": float(known.sum() / max(counts.sum(), 1)),
        "words": int(np.count_nonzero(known)) / max(int(np.count_nonzero(counts)), 1),
    }
