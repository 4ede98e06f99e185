"""Labels from a fitted `word_ngrams+svm`: TF-IDF of words and word pairs, and a linear SVM. Fitting is not timed."""

from functools import partial
from statistics import median
from timeit import timeit
from typing import Any

import numpy as np

from benchmarks.sides.ngrams import tfidf_vectorizer
from benchmarks.sides.task import Outputs, Task

_COST = 0.4
SINGLE_TEXTS = 500


def embedgrid(task: Task) -> Outputs:
    from embedgrid import load_model
    from embedgrid.corpora.roles import Column
    from embedgrid.features.ngrams import Ngrams
    from embedgrid.inference.text_model import TextModel
    from embedgrid.models.base import Training
    from embedgrid.models.candidate import Candidate
    from embedgrid.models.svm import Svm
    from embedgrid.runtime.folders import remove
    from embedgrid.storage.files import pack, write_files
    from embedgrid.tasks.one_label import OneLabel
    from embedgrid.text.columns import text_column
    from embedgrid.text.inputs import Inputs
    from embedgrid.text.regex_tokenizer import RegexTokenizer

    features = Ngrams(ngram_range=(1, 2), weighting="tfidf", sublinear_tf=True, min_df=2)
    candidate = Candidate.on_text(RegexTokenizer(), features, Svm(C=_COST))
    candidate, encoded = candidate.indexed(Inputs.of({"text": text_column(task.texts())}))
    labels, two_classes = task.labels(), OneLabel(["0", "1"])
    fitted = candidate.fitted(encoded, Training(labels, two_classes, np.arange(len(labels)))).compacted()
    remove(task.folder / "model")
    write_files(pack(TextModel(two_classes, [Column()], [fitted], two_classes.plain_decision())), task.folder / "model")
    return _predict(task, load_model(task.folder / "model"))


def scikit_learn(task: Task) -> Outputs:
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline = make_pipeline(tfidf_vectorizer(sublinear_tf=True, min_df=2), LinearSVC(C=_COST, random_state=0))
    return _predict(task, pipeline.fit(task.texts(), task.labels()))


def _predict(task: Task, model: Any) -> Outputs:
    texts = task.texts("test")
    with task.timed():
        predicted = model.predict(texts)
    single = median(timeit(partial(model.predict, [text]), number=1) for text in texts[:SINGLE_TEXTS])
    return {"accuracy": task.accuracy(predicted.astype(int)), "single_seconds": single}
