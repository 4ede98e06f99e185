"""What the report shows about a winner: its telling words, its confident mistakes and its learning curve."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from embedgrid.features.frequencies import document_frequencies
from embedgrid.models.base import Training
from embedgrid.models.candidate import Candidate
from embedgrid.models.metrics import score
from embedgrid.models.text_model import TextModel
from embedgrid.runtime.progress import progress
from embedgrid.runtime.threads import map_in_threads, one_blas_thread
from embedgrid.text.documents import Documents

_WORDS_TRIED = 5_000
_WORDS_SHOWN = 12
_MISTAKES_SHOWN = 20
_MAX_SAMPLE_ROWS = 40_000
_ENOUGH_HELD_OUT, _MAX_HELD_OUT = 500, 10_000


def explain(
    model: TextModel, texts: pl.Series, training: Training, folds: np.ndarray, scores: np.ndarray
) -> dict[str, Any]:
    """`scores` are the model's out-of-fold log-probabilities for `texts`."""
    return {
        "telling_words": _telling_words(model, texts, training),
        "mistakes": _mistakes(model.classes, texts, training.labels, scores),
        "learning_curve": _learning_curve(model, texts, training, folds, scores),
    }


def _telling_words(model: TextModel, texts: pl.Series, training: Training) -> dict[str, list[str]]:
    """The common words that, alone, move the model most towards a class. This works for any kind of model."""
    rows = np.random.default_rng(training.seed).permutation(len(texts))[:_MAX_SAMPLE_ROWS]
    documents = Documents(texts[rows], model.members[0].tokenizer)
    frequencies = document_frequencies(documents.counts, None)
    common = np.argsort(-frequencies, kind="stable")[:_WORDS_TRIED]
    words = np.array(documents.tokens.words, dtype=object)[common]
    alone, nothing = np.split(model.log_probabilities([*words, ""]), [-1])
    pull = alone - nothing
    pull -= pull.mean(axis=1, keepdims=True)
    telling = {}
    for number, label in enumerate(model.classes):
        inside = document_frequencies(documents.counts, np.flatnonzero(training.labels[rows] == number))[common]
        # A word that few of the class's texts use tells little, however hard it pulls.
        strength = pull[:, number] * np.log1p(inside) ** 0.5
        best = np.argsort(-strength, kind="stable")[:_WORDS_SHOWN]
        telling[label] = words[best[strength[best] > 1e-9]].tolist()
    return telling


def _mistakes(classes: list[str], texts: pl.Series, labels: np.ndarray, scores: np.ndarray) -> list[dict[str, Any]]:
    called, sureness = scores.argmax(axis=1), scores.max(axis=1)
    wrong = np.flatnonzero(called != labels)
    return [
        {
            "row": row,
            "text": texts[row],
            "label": classes[labels[row]],
            "predicted": classes[called[row]],
            "confidence": float(np.exp(sureness[row])),
        }
        for row in wrong[np.argsort(-sureness[wrong], kind="stable")[:_MISTAKES_SHOWN]].tolist()
    ]


def _learning_curve(
    model: TextModel, texts: pl.Series, training: Training, folds: np.ndarray, scores: np.ndarray
) -> list[dict[str, float]]:
    """Refit on an eighth, a quarter and half of a fold's training rows. The stored scores give the last point."""
    shuffled = np.random.default_rng(training.seed).permutation(len(folds))
    used = range(min(folds.max() + 1, -(-_ENOUGH_HELD_OUT // np.count_nonzero(folds == 0))))
    splits = [(shuffled[folds[shuffled] != fold], shuffled[folds[shuffled] == fold][:_MAX_HELD_OUT]) for fold in used]
    full = min(len(rest) for rest, _ in splits)
    largest = min(full // 2, _MAX_SAMPLE_ROWS)
    sizes = [size for size in (largest // 4, largest // 2, largest) if size >= max(2 * training.classes, 20)]
    rows = np.unique(np.concatenate([part for rest, held in splits for part in (rest[:largest], held)]))
    documents = Documents(texts[rows], model.members[0].tokenizer)
    jobs = [(rows.searchsorted(rest[:size]), rows.searchsorted(held)) for size in sizes for rest, held in splits]
    by_member = [_refitted_scores(member, documents, training.of_rows(rows), jobs) for member in model.members]
    refitted = [
        model.blend.log_probabilities(list(each)) if model.blend else each[0] for each in zip(*by_member, strict=True)
    ]
    every = [*refitted, *(scores[held] for _, held in splits)]
    marks = [
        score(training.metric, training.labels[held], each.argmax(axis=1))
        for each, (_, held) in zip(every, splits * (len(sizes) + 1), strict=True)
    ]
    means = np.reshape(marks, (-1, len(splits))).mean(axis=1)
    return [{"rows": size, "score": float(mean)} for size, mean in zip([*sizes, full], means, strict=True)]


def _refitted_scores(
    member: Candidate, documents: Documents, training: Training, jobs: list[tuple[np.ndarray, np.ndarray]]
) -> list[np.ndarray]:
    candidate = replace(member, features=copy(member.features))
    encoded = candidate.features.index(documents)

    def refit(job: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        return candidate.fitted(encoded, training, job[0]).log_probabilities(encoded, job[1])

    with one_blas_thread():
        return list(progress(map_in_threads(refit, jobs), "learning curve", total=len(jobs)))
