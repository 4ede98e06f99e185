"""Near-copies: texts that are equal once case, digits, punctuation and spacing are ignored."""

import string
import unicodedata

import numpy as np
import polars as pl
import xxhash

_ASCII_NON_LETTERS = bytes(code for code in range(128) if chr(code) not in string.ascii_letters)
_ASCII_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_BATCH_ROWS = 10_000


class _Keep(dict[int, int | None]):
    """A `str.translate` table that keeps the characters of some Unicode categories."""

    def __init__(self, *categories: str) -> None:
        self.categories = categories

    def __missing__(self, code: int) -> int | None:
        # Variation selectors count as marks, but only choose how an emoji is drawn.
        keep = unicodedata.category(chr(code)).startswith(self.categories) and not 0xFE00 <= code <= 0xFE0F
        self[code] = code if keep else None
        return self[code]


# Marks stay: in Hindi or Thai they are the vowels.
_LETTERS = _Keep("L", "Mn", "Mc")
# What tells texts without letters apart: their emoji, or else their digits, or else their punctuation.
_LETTER_SUBSTITUTES = (_Keep("So"), _Keep("N"), _Keep("P", "S"))


def copy_groups(texts: pl.Series) -> np.ndarray:
    """Number the texts so that near-copies share a number. A blank text is a copy of nothing."""
    keys = np.fromiter(
        (_key(text) for start in range(0, len(texts), _BATCH_ROWS) for text in texts.slice(start, _BATCH_ROWS)),
        np.uint64,
        len(texts),
    )
    blank = np.flatnonzero(keys == 0)
    keys[blank] = blank
    return renumber(keys)


def join_groups(groups: np.ndarray, owners: pl.Series) -> np.ndarray:
    """Merge the groups that share an owner, such as a customer. A row with no owner joins nothing."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    owned = owners.is_not_null().to_numpy()
    owner_nodes = len(groups) + owners.drop_nulls().rank("dense").to_numpy().astype(np.int64)
    nodes = 2 * len(groups) + 1
    links = coo_array((np.ones(len(owner_nodes), bool), (groups[owned], owner_nodes)), shape=(nodes, nodes))
    return renumber(connected_components(links, directed=False)[1][groups])


def renumber(groups: np.ndarray) -> np.ndarray:
    """Number groups from 0 in order of appearance, so that the numbers depend on no row outside them."""
    _, first_rows, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_rows))[inverse].astype(np.int64)


def _key(text: str) -> int:
    # One pass over the bytes settles ASCII text, many times faster than a regular expression.
    essence = text.encode().translate(_ASCII_LOWER, _ASCII_NON_LETTERS)
    if not essence.isascii():
        essence = _fold_case(essence.decode()).translate(_LETTERS).encode()
    if not essence:
        essence = next(filter(None, map(_fold_case(text).translate, _LETTER_SUBSTITUTES)), "").encode()
    return xxhash.xxh3_64_intdigest(essence) if essence else 0


def _fold_case(text: str) -> str:
    # Through upper case, so that Turkish dotless i meets its capital; the dotted capital folds to two characters.
    return unicodedata.normalize("NFKD", text).upper().casefold().replace("i\u0307", "i")
