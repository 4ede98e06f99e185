"""Some folds of each cell of a finished study's grid, with 300 trees of depth 5 and otherwise XGBoost's defaults."""

from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.sides import loops, reading
from benchmarks.sides.task import Outputs, Task
from embedgrid import EmbeddingVectorizer, load_vectors
from embedgrid.corpora.corpus import Corpus
from embedgrid.study.dataset import CorpusRows

EMBEDDINGS = ("word2vec", "glove", "fasttext")
WEIGHTINGS = ("mean", "tfidf", "sif")
CELLS = list(product(EMBEDDINGS, WEIGHTINGS))
FOLDS = 10
_TREES: dict[str, Any] = {"n_estimators": 300, "max_depth": 5}


def sampled_folds(cell: int, count: int) -> list[int]:
    """Each cell starts at another fold, so that the cells' differences in accuracy do not share their luck."""
    return [(cell + step) % FOLDS for step in range(count)]


def tutorial(task: Task, files: dict[str, str], folds: int, rows: int, texts: int) -> Outputs:
    """As in the tutorial, a cell's vectors are computed once and not in each fold, and there is no final model."""
    from xgboost import XGBClassifier

    for name, path in files.items():
        reading.gensim(task, path, rows, len(load_vectors(path)), binary=name == "word2vec")
    reading_seconds, fit_seconds, accuracies = task.seconds, 0.0, []
    column = _rows(task).train.column("text")
    labels, fold_of_row = _labels_and_folds(task)
    for cell, (embedding, weighting) in enumerate(CELLS):
        table = load_vectors(_stage(task, "vectors") / embedding)
        vectors, sample = loops.keyed_vectors(table.words, table.matrix), column[:texts].to_list()
        with task.timed(scale=len(column) / len(sample)):
            looped = loops.pooled(sample, vectors, weighting)
        # The trees need every text's vector. Ours stand in for the loop's, once the sample shows them to be equal.
        vectorizer = EmbeddingVectorizer(table, weighting)
        np.testing.assert_allclose(looped, vectorizer.fit_transform(sample), atol=1e-3)
        matrix, before = vectorizer.fit_transform(column), task.seconds
        for fold in sampled_folds(cell, folds):
            held = fold_of_row == fold
            with task.timed(scale=FOLDS / folds):
                model = XGBClassifier(**_TREES).fit(matrix[~held], labels[~held])
                accuracies.append(model.score(matrix[held], labels[held]))
        fit_seconds += task.seconds - before
    return {"accuracies": _by_cell(accuracies), "reading_seconds": reading_seconds, "fit_seconds": fit_seconds}


def embedgrid(task: Task, folds: int) -> Outputs:
    """Fits run side by side, as in the `train` stage. `seconds` is what all the cells' cross-validation would take."""
    from embedgrid.features.embedding import PooledVectors
    from embedgrid.features.weightings import WEIGHTINGS
    from embedgrid.models.base import Training
    from embedgrid.models.candidate import Candidate
    from embedgrid.models.xgboost import XGBoost
    from embedgrid.runtime.threads import map_in_threads, one_blas_thread, thread_count
    from embedgrid.text.regex_tokenizer import RegexTokenizer

    rows = _rows(task)
    labels, fold_of_row = _labels_and_folds(task)
    training = Training(labels, rows.task, np.arange(len(labels)))
    tables = {name: load_vectors(_stage(task, "vectors") / name) for name in EMBEDDINGS}
    features = [PooledVectors(tables[embedding], WEIGHTINGS[weighting]()) for embedding, weighting in CELLS]
    indexed = [Candidate.on_text(RegexTokenizer(), each, XGBoost(**_TREES)).indexed(rows.train) for each in features]

    def fit(job: tuple[int, int]) -> tuple[float, float]:
        cell, is_held = job[0], fold_of_row == job[1]
        (candidate, encoded), start = indexed[cell], perf_counter()
        fitted = candidate.fitted(encoded, training, np.flatnonzero(~is_held))
        called = fitted.scores(encoded, rows.task, np.flatnonzero(is_held)).argmax(axis=1)
        return perf_counter() - start, np.mean(called == labels[is_held])

    jobs = [(cell, fold) for cell in range(len(CELLS)) for fold in sampled_folds(cell, folds)]
    with one_blas_thread():
        seconds, accuracies = zip(*map_in_threads(fit, jobs), strict=True)
    turns = -(-(FOLDS + 1) // thread_count())  # Each cell also fits a final model.
    return {"seconds": _by_cell(list(seconds)).sum() * turns, "accuracies": _by_cell(list(accuracies))}


def _stage(task: Task, kind: str) -> Path:
    return task.folder / "study" / "data" / kind / "imdb"


def _rows(task: Task) -> CorpusRows:
    return CorpusRows(Corpus.load(_stage(task, "corpora")))


def _labels_and_folds(task: Task) -> list[np.ndarray]:
    rows = _rows(task)
    return [rows.task.targets(rows.train.column("label")), np.load(_stage(task, "folds") / "folds.npy")]


def _by_cell(values: list[float]) -> np.ndarray:
    return np.reshape(values, (len(CELLS), -1)).mean(axis=1)
