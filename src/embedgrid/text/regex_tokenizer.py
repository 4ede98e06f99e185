"""The default tokenizer: words in any script."""

from dataclasses import dataclass
from functools import cache

import polars as pl

from embedgrid.runtime.settings import require_choice
from embedgrid.text.tokenizer import Numbered, Tokenizer, split_by_piece

# These scripts put no spaces between words, so each character is a token and n-grams recover the words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"[\w--[{_UNSPACED}]]+|[{_UNSPACED}]\p{{M}}*"
_MARK = r"[^\w\s]"


@dataclass
class RegexTokenizer(Tokenizer):
    """Runs of letters, digits and combining marks. With `punctuation`, every other sign is a token of its own."""

    lowercase: bool = True
    punctuation: bool = False

    def __post_init__(self) -> None:
        require_choice("lowercase", self.lowercase, (True, False))
        require_choice("punctuation", self.punctuation, (True, False))

    def split(self, texts: pl.Series) -> Numbered:
        words = _words_expression(self.lowercase, self.punctuation)
        unbroken = texts.str.replace_all(r"<br ?/?>", " ")
        return split_by_piece(unbroken, lambda pieces: pieces.to_frame("piece").select(words).to_series())


@cache
def _words_expression(lowercase: bool, punctuation: bool) -> pl.Expr:
    piece = pl.col("piece").str.normalize("NFC")
    piece = piece.str.to_lowercase() if lowercase else piece
    return piece.str.extract_all(f"{_WORD}|{_MARK}" if punctuation else _WORD)
