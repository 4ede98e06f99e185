"""NLTK's `word_tokenize`, with WordNet's noun lemmas."""

from dataclasses import dataclass

import polars as pl
import pyarrow as pa

from embedgrid.runtime.progress import progress
from embedgrid.runtime.settings import require_choice
from embedgrid.runtime.threads import thread_count
from embedgrid.text.nltk_data import with_nltk_data
from embedgrid.text.pieces import Numbered, joined, numbered
from embedgrid.text.tokenizer import Tokenizer, text_blocks
from embedgrid.text.tokens import Tokens

# About as much text as one core tokenises while another process starts.
_BLOCK_BYTES = 2_000_000


@dataclass
class NltkTokenizer(Tokenizer):
    threaded = False

    lowercase: bool = True
    lemmas: bool = True

    def __post_init__(self) -> None:
        require_choice("lowercase", self.lowercase, (True, False))
        require_choice("lemmas", self.lemmas, (True, False))

    def tokenise(self, texts: pl.Series) -> Tokens:
        from joblib import Parallel, delayed

        blocks = text_blocks(texts, _BLOCK_BYTES)
        # NLTK is pure Python, so only processes can share the work.
        workers = Parallel(min(thread_count(), len(blocks)), return_as="generator")
        results = workers(map(delayed(self._split), blocks))
        split = list(progress(results, "tokenising", total=len(blocks)))
        return joined(_lemmatised(split) if self.lemmas else split)

    def _split(self, texts: pl.Series) -> Numbered:
        from nltk import word_tokenize

        with_nltk_data("tokenizers/punkt_tab", lambda: word_tokenize("a"))
        tokens = [word_tokenize(text.lower() if self.lowercase else text) for text in texts]
        return numbered(pa.array(tokens, pa.large_list(pa.large_string())))


def _lemmatised(blocks: list[Numbered]) -> list[Numbered]:
    from nltk.stem import WordNetLemmatizer

    lemmatize = WordNetLemmatizer().lemmatize
    with_nltk_data("corpora/wordnet", lambda: lemmatize("a"))
    words = [block.strings.to_pylist() for block in blocks]
    lemmas = {word: lemmatize(word) for word in set().union(*words)}
    return [
        block._replace(strings=pa.array([lemmas[word] for word in block_words], pa.large_string()))
        for block, block_words in zip(blocks, words, strict=True)
    ]
