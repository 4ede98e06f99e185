"""From texts with several tags to a fitted model. Predicting is not timed."""

from typing import Any

import numpy as np
import polars as pl

from benchmarks.sides.task import Outputs, Task
from embedgrid.tasks.many_labels import ManyLabels


def embedgrid(task: Task, folder: str) -> Outputs:
    import pandas  # noqa: F401  (imports are not timed)

    from embedgrid.features.ngrams import Ngrams
    from embedgrid.models.base import Training
    from embedgrid.models.candidate import Candidate
    from embedgrid.models.svm import Svm
    from embedgrid.text.inputs import Inputs
    from embedgrid.text.regex_tokenizer import RegexTokenizer

    train, test, tags = _splits(folder)
    features = Ngrams(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    training = Training(tags.targets(train["labels"]), tags, np.arange(len(train)))
    with task.timed():
        candidate, encoded = Candidate.on_text(RegexTokenizer(), features, Svm(C=1.0)).indexed(Inputs.of(train))
        fitted = candidate.fitted(encoded, training)
    return _scores(tags, test, fitted.scores(fitted.encode(Inputs.of(test)), tags) > 0)


def scikit_learn(task: Task, folder: str) -> Outputs:
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    from benchmarks.sides.ngrams import tfidf_vectorizer

    train, test, tags = _splits(folder)
    pipeline = make_pipeline(tfidf_vectorizer(sublinear_tf=True, min_df=2), OneVsRestClassifier(LinearSVC()))
    texts, targets = train["text"].to_list(), tags.targets(train["labels"])
    with task.timed():
        pipeline.fit(texts, targets)
    return _scores(tags, test, pipeline.predict(test["text"].to_list()) > 0)


def _splits(folder: str) -> tuple[pl.DataFrame, pl.DataFrame, ManyLabels]:
    tags = pl.col("labels").str.split("|").list.filter(pl.element() != "")
    train, test = (pl.read_parquet(f"{folder}/{split}.parquet").with_columns(tags) for split in ("train", "test"))
    return train, test, ManyLabels.of(train["labels"])


def _scores(tags: ManyLabels, test: pl.DataFrame, predicted: Any) -> Outputs:
    return {metric: tags.score(metric, tags.targets(test["labels"]), predicted) for metric in tags.metrics}
