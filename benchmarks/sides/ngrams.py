"""Raw text to a TF-IDF matrix of words and word pairs."""

from typing import Any

import numpy as np

from benchmarks.sides.plain_words import words_of
from benchmarks.sides.task import Outputs, Task


def embedgrid(task: Task) -> Outputs:
    from embedgrid import NgramVectorizer

    return _matrix(task, NgramVectorizer((1, 2)))


def scikit_learn(task: Task) -> Outputs:
    return _matrix(task, tfidf_vectorizer())


def tfidf_vectorizer(**settings: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(
        ngram_range=(1, 2), tokenizer=words_of, token_pattern=None, lowercase=False, dtype=np.float32, **settings
    )


def _matrix(task: Task, vectorizer: Any) -> Outputs:
    texts = task.texts()
    with task.timed():
        matrix = vectorizer.fit_transform(texts)
    matrix.sort_indices()
    return {"shape": matrix.shape, "offsets": matrix.indptr, "columns": matrix.indices, "values": matrix.data}
