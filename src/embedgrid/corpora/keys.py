"""Keys: 64-bit hashes of a text's content, the same on every machine and whatever the other rows are."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
import xxhash

_BATCH_BYTES = 500_000
_ASCII_WORDS = bytes(
    code if code >= 128 else ord(chr(code).lower() if chr(code) in string.ascii_letters else " ") for code in range(256)
)
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff][\x80-\xff ]*")
_UNSPACED_ALPHABETS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_UNSPACED_SYLLABLES = ("CJK", "HIRAGANA", "KATAKANA")
# Variation selectors only choose how an emoji is drawn. The dot is left over from a Turkish capital I.
_IGNORED_MARKS = {*range(0xFE00, 0xFE10), 0x0307}


class _Words(dict[int, str]):
    """A `str.translate` table that keeps letters, and breaks up the scripts that are written without spaces."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, name = unicodedata.category(character), unicodedata.name(character, "")
        if code in _IGNORED_MARKS:
            self[code] = ""
        elif not category.startswith(("L", "Mn", "Mc")):  # Marks stay: in Hindi or Thai they are the vowels.
            self[code] = " "
        elif name.startswith(_UNSPACED_SYLLABLES):
            self[code] = f" {character} "
        elif name.startswith(_UNSPACED_ALPHABETS) and category.startswith("M"):
            self[code] = f"{character} "  # Marks come about once in a word.
        else:
            self[code] = character
        return self[code]


_WORDS = _Words()


def batches(texts: pl.Series) -> Iterator[list[str]]:
    """The texts in lists that are small enough for the processor's cache."""
    sizes = texts.str.len_bytes().to_numpy().astype(np.int64) + 50  # Short texts take room too.
    starts = np.flatnonzero(np.diff(np.cumsum(sizes) // _BATCH_BYTES, prepend=-1))
    for start, end in zip(starts, [*starts[1:], len(texts)], strict=False):
        yield texts[int(start) : int(end)].to_list()


def plain_words(text: str) -> bytes:
    """The text in lower case, with spaces in place of everything but letters."""
    # One pass over the bytes settles ASCII, many times faster than a regular expression.
    words = text.encode().translate(_ASCII_WORDS)
    if words.isascii():
        return words
    return _NON_ASCII_RUN.sub(lambda run: fold_case(run[0].decode()).translate(_WORDS).encode(), words)


def fold_case(text: str) -> str:
    # Through upper case, so that Turkish dotless i meets its capital.
    return unicodedata.normalize("NFKD", text).upper().casefold()


def letter_key(text: str, words: bytes) -> int:
    """Equal for texts that differ only in case, digits, punctuation and spacing, and 0 for a blank text."""
    letters = words.translate(None, b" ") or _stand_in_for_letters(text)
    return xxhash.xxh3_64_intdigest(letters) if letters else 0


def letter_keys(texts: pl.Series) -> np.ndarray:
    keys = (letter_key(text, plain_words(text)) for batch in batches(texts) for text in batch)
    return np.fromiter(keys, np.uint64, len(texts))


def exact_keys(texts: Iterable[str]) -> np.ndarray:
    return np.fromiter((xxhash.xxh3_64_intdigest(text.encode()) for text in texts), np.uint64)


def scramble(keys: np.ndarray) -> np.ndarray:
    """The SplitMix64 finaliser: unsigned keys that are alike become unrelated, and no two become equal."""
    keys = (keys ^ (keys >> 30)) * 0xBF58476D1CE4E5B9
    keys = (keys ^ (keys >> 27)) * 0x94D049BB133111EB
    return keys ^ (keys >> 31)


def _stand_in_for_letters(text: str) -> bytes:
    """What tells texts without letters apart: their emoji, or else their digits, or else their punctuation."""
    for categories in (("So",), ("N",), ("P", "S")):
        if kept := "".join(c for c in fold_case(text) if unicodedata.category(c).startswith(categories)):
            return kept.encode()
    return b""
