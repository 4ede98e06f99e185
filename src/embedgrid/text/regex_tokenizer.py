"""The default tokenizer: words in any script."""

import re
from dataclasses import dataclass
from functools import cache

import polars as pl

from embedgrid.runtime.settings import require_choice
from embedgrid.text.tokenizer import PieceTokenizer

# These scripts put no spaces between words, so each character is a token and n-grams recover the words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"[\w--[{UNSPACED}]]+|[{UNSPACED}]\p{{M}}*"
_LINE_BREAK = r"<br ?/?>"
_MARK = r"[^\w\s]"


@dataclass
class RegexTokenizer(PieceTokenizer):
    """Runs of letters, digits and combining marks. With `punctuation`, every other sign is a token of its own.

    With `fold_forms`, full-width letters and ligatures are plain letters, and Turkish İ is an i in lower case.
    """

    lowercase: bool = True
    punctuation: bool = False
    fold_forms: bool = True

    def __post_init__(self) -> None:
        for name in ("lowercase", "punctuation", "fold_forms"):
            require_choice(name, getattr(self, name), (True, False))

    def words_of(self, texts: pl.Series) -> pl.Series:
        expression = _words_expression(self.lowercase, self.punctuation, self.fold_forms)
        return texts.to_frame("text").select(expression).to_series()

    def words_of_few(self, texts: pl.Series) -> list[list[str]]:
        """A call to Polars takes longer than all the rest of a short text's prediction, and ASCII does not need it."""
        strings = texts.to_list()
        if not all(map(str.isascii, strings)):
            return super().words_of_few(texts)
        pattern = re.compile(rf"\w+|{_MARK}" if self.punctuation else r"\w+", re.ASCII)
        unbroken = (re.sub(_LINE_BREAK, " ", text) for text in strings)
        return [pattern.findall(text.lower() if self.lowercase else text) for text in unbroken]

    def before_cutting(self, texts: pl.Series) -> pl.Series:
        return texts.str.replace_all(_LINE_BREAK, " ")


@cache
def _words_expression(lowercase: bool, punctuation: bool, fold_forms: bool) -> pl.Expr:
    text = pl.col("text").str.replace_all(_LINE_BREAK, " ")
    normalised = text.str.normalize("NFKC" if fold_forms else "NFC")
    if fold_forms:
        # Folding splits the vowel am of Thai and Lao in two, and word tables spell it as one character.
        normalised = normalised.str.replace_many(["\u0e4d\u0e32", "\u0ecd\u0eb2"], ["\u0e33", "\u0eb3"])
    if fold_forms and lowercase:
        # Lowering İ leaves its dot behind, as a combining mark on the i.
        normalised = normalised.str.replace_all("İ|i\u0307", "i")
    # Normalising is slow, and cannot change ASCII.
    is_ascii = pl.col("text").str.len_bytes() == pl.col("text").str.len_chars()
    text = pl.when(is_ascii).then(text).otherwise(normalised)
    text = text.str.to_lowercase() if lowercase else text
    return text.str.extract_all(f"{_WORD}|{_MARK}" if punctuation else _WORD)
