"""Raw text to document vectors. Each side starts with the same table in memory.

The peers are given the words' frequencies for SIF; embedgrid counts them on the clock.
"""

import numpy as np

from benchmarks.sides import loops
from benchmarks.sides.plain_words import spaced, words_of
from benchmarks.sides.task import Outputs, Task

_SIF_A = 1e-3


def embedgrid(task: Task, weighting: str, compared: int | None = None) -> Outputs:
    """With `compared`, the output is that of the first texts alone, as a loop on that sample gives it."""
    from embedgrid import EmbeddingVectorizer
    from embedgrid.vectors.table import WordVectors

    texts, vectorizer = task.texts(), EmbeddingVectorizer(WordVectors(*task.table()), weighting)
    vectorizer.fit(["builds the table's index, as loading a stored table or a peer's would"])
    with task.timed():
        rows = vectorizer.fit_transform(texts)
    return {"rows": vectorizer.fit_transform(texts[:compared]) if compared else rows}


def fse(task: Task, weighting: str, cores: int) -> Outputs:
    from fse import SIF, Average, IndexedList

    texts, (words, matrix), shares = task.texts(), task.table(), task.word_shares()
    # fse takes its frequencies from the table, so one more row stands for all the words that have no vector.
    vectors = loops.keyed_vectors([*words, " "], np.vstack([matrix, matrix[:1]]))
    vectors.expandos["count"] = (np.append(shares, 1 - shares.sum()) * 1e9).astype(np.int64)
    model = SIF(vectors, alpha=_SIF_A, workers=cores) if weighting == "sif" else Average(vectors, workers=cores)
    with task.timed():
        model.train(IndexedList([words_of(text) for text in texts]))
    return {"rows": model.sv.vectors}


def model2vec(task: Task, weighting: str) -> Outputs:
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models, pre_tokenizers

    texts, (words, matrix) = task.texts(), task.table()
    if weighting == "sif":
        matrix *= (_SIF_A / (_SIF_A + task.word_shares()))[:, None]
    tokenizer = Tokenizer(models.WordLevel({word: row for row, word in enumerate([*words, "[UNK]"])}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    model = StaticModel(np.vstack([matrix, matrix[:1]]), tokenizer, normalize=False, max_length=None)
    model.encode(["builds the backend"])
    with task.timed():
        rows = model.encode([spaced(text) for text in texts])
        if weighting == "sif":
            rows = loops.without_common_direction(rows)
    return {"rows": rows}


def tutorial(task: Task, sample: int) -> Outputs:
    texts, vectors = task.texts(), loops.keyed_vectors(*task.table())
    with task.timed(scale=len(texts) / sample):
        rows = loops.tutorial_tfidf(texts[:sample], vectors)
    return {"rows": rows}
