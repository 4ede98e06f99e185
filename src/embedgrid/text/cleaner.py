"""The stop-word and punctuation cleaner of the CBOW recipe."""

from dataclasses import dataclass

import polars as pl

from embedgrid.text.nltk_data import with_nltk_data
from embedgrid.text.tokenizer import PieceTokenizer


@dataclass
class Cleaner(PieceTokenizer):
    """Lower case; drop stop words (NLTK's English list unless given); delete ASCII punctuation."""

    stop_words: list[str] | None = None

    def __post_init__(self) -> None:
        # The list differs between downloads, so it becomes a setting and travels with the model.
        if self.stop_words is None:
            from nltk.corpus import stopwords

            self.stop_words = with_nltk_data("corpora/stopwords", lambda: stopwords.words("english"))

    def words_of(self, texts: pl.Series) -> pl.Series:
        word = pl.element()
        words = texts.str.to_lowercase().str.extract_all(r"\S+").list.filter(~word.is_in(self.stop_words or []))
        return words.list.eval(word.str.replace_all(r"[[:punct:]]", "")).list.filter(word != "")
