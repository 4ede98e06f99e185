"""Embedding sources: word2vec and fastText, trained by gensim."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from embedgrid.runtime.progress import progress
from embedgrid.runtime.settings import require_count, require_positive
from embedgrid.text.tokens import Tokens
from embedgrid.vectors.loading import load_vectors
from embedgrid.vectors.subwords import MAX_NGRAM_LENGTH
from embedgrid.vectors.table import WordVectors
from embedgrid.vectors.training.local import LocalSource

_LONGEST_SENTENCE = 10_000  # gensim ignores the rest.
# A small corpus gets more passes, until the model has seen about this many tokens.
_ENOUGH_TOKENS = 2_000_000
_MOST_ADDED_EPOCHS = 100
_NO_THINNING = 0.99  # From 1 on, gensim would read `sample` as a count.


@dataclass(frozen=True)
class LocalWord2Vec(LocalSource):
    negative: int = 3
    sample: float = 1e-4
    learning_rate: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("negative", self.negative, most=1000)
        require_positive("sample", self.sample, most=0.5)  # From 1, gensim reads it as a count.
        require_positive("learning_rate", self.learning_rate, most=1)

    def _train(self, tokens: Tokens, ids: np.ndarray, counts: np.ndarray, seed: int) -> WordVectors:
        shortfall = max(_ENOUGH_TOKENS / len(tokens.ids), 1)
        epochs = max(self.epochs, min(int(shortfall), _MOST_ADDED_EPOCHS))
        model = self._new_model(
            sg=1,
            vector_size=self.dim,
            window=self.window,
            negative=self.negative,
            # Thinning is for frequent words, and in a small corpus every word is above a fixed share.
            sample=min(self.sample * shortfall**0.5, _NO_THINNING),
            alpha=self.learning_rate,
            min_count=1,
            seed=seed % 2**32,
            workers=1,  # Several workers race, and no two runs would agree.
        )
        model.build_vocab_from_freq({tokens.words[id_]: int(count) for id_, count in zip(ids, counts, strict=True)})
        with progress(None, "Training vectors", total=epochs * len(tokens), unit="text") as bar:
            model.train(_Sentences(tokens, seed, bar), total_words=len(tokens.ids), epochs=epochs)
        return load_vectors(model.wv)

    def _new_model(self, **options: Any) -> Any:
        from gensim.models import Word2Vec

        return Word2Vec(**options)


@dataclass(frozen=True)
class LocalFastText(LocalWord2Vec):
    min_ngram: int = 4
    max_ngram: int = 5
    buckets: int = 50_000

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("min_ngram", self.min_ngram, most=MAX_NGRAM_LENGTH)
        require_count("max_ngram", self.max_ngram, self.min_ngram, MAX_NGRAM_LENGTH)
        require_count("buckets", self.buckets, most=10_000_000)

    def _new_model(self, **options: Any) -> Any:
        from gensim.models import FastText

        return FastText(min_n=self.min_ngram, max_n=self.max_ngram, bucket=self.buckets, **options)


class _Sentences:
    """The texts as lists of words, made one at a time, in a new order on each pass as corpora come sorted by label."""

    def __init__(self, tokens: Tokens, seed: int, bar: Any) -> None:
        self._tokens = tokens
        self._words = np.array(tokens.words, dtype=object)
        self._random = np.random.default_rng(seed)
        self._bar = bar

    def __iter__(self) -> Iterator[list[str]]:
        for text in self._random.permutation(len(self._tokens)):
            first, last = self._tokens.offsets[text : text + 2]
            for start, stop in pairwise([*range(first, last, _LONGEST_SENTENCE), last]):
                yield self._words[self._tokens.ids[start:stop]].tolist()
            self._bar.update()
