"""Document vectors as tutorials compute them: a Python loop over every token. `vectors` is gensim's KeyedVectors."""

from collections import Counter
from typing import Any

import numpy as np

from benchmarks.sides.plain_words import words_of


def keyed_vectors(words: list[str], matrix: np.ndarray) -> Any:
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(words, matrix)
    return vectors


def inverse_document_frequencies(texts: list[list[str]]) -> dict[str, float]:
    frequencies = Counter(word for words in texts for word in set(words))
    return {word: np.log((1 + len(texts)) / (1 + count)) + 1 for word, count in frequencies.items()}


def without_common_direction(rows: np.ndarray) -> np.ndarray:
    direction = np.linalg.eigh(rows.T @ rows)[1][:, -1]
    return rows - np.outer(rows @ direction, direction)


def tutorial_tfidf(texts: list[str], vectors: Any) -> np.ndarray:
    """The popular form, in which each token is counted in its text anew. This is our `tfidf_per_token`."""
    tokenised = [words_of(text) for text in texts]
    idf = inverse_document_frequencies(tokenised)
    rows = np.zeros((len(texts), vectors.vector_size))
    for row, words in zip(rows, tokenised, strict=True):
        known = [word for word in words if word in vectors]
        for word in known:
            row += words.count(word) / len(words) * idf[word] * vectors[word] / len(known)
    return rows


def pooled(texts: list[str], vectors: Any, weighting: str) -> np.ndarray:
    """Our `mean`, `tfidf` or `sif`, with one look-up for each token's weight."""
    tokenised = [words_of(text) for text in texts]
    weights = {}
    if weighting == "tfidf":
        weights = inverse_document_frequencies(tokenised)
    if weighting == "sif":
        counts = Counter(word for words in tokenised for word in words)
        total = counts.total()
        weights = {word: 1e-3 / (1e-3 + count / total) for word, count in counts.items()}
    rows = np.zeros((len(texts), vectors.vector_size), np.float32)
    for row, words in zip(rows, tokenised, strict=True):
        known = [word for word in words if word in vectors]
        for word in known:
            row += weights[word] * vectors[word] if weights else vectors[word]
        row /= (sum(weights[word] for word in known) if weighting == "tfidf" else len(known)) or 1
    return without_common_direction(rows) if weighting == "sif" else rows
