"""One small candidate of every family, for the properties that all of them must have."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.linear_model import RidgeClassifier
from studies import TOPICS, tickets
from tiny_encoder import write_tiny_encoder

from embedgrid.corpora.copies import copy_groups
from embedgrid.corpora.roles import Column
from embedgrid.corpora.splits import assign_folds
from embedgrid.evaluation.cross_validation import cross_validate, cross_validate_blend
from embedgrid.evaluation.folds import Folds
from embedgrid.features.embedding import PooledVectors
from embedgrid.features.encoders import SentenceEncoder
from embedgrid.features.first_tokens import FirstTokens
from embedgrid.features.ngrams import Ngrams
from embedgrid.features.weightings import PowerMean, Sif, Tfidf, Usif
from embedgrid.features.word_table import WordTable
from embedgrid.inference.text_model import TextModel
from embedgrid.models.base import Training
from embedgrid.models.candidate import Candidate
from embedgrid.models.cbow import Cbow
from embedgrid.models.logistic import Logistic
from embedgrid.models.majority import Majority
from embedgrid.models.naive_bayes import ComplementNaiveBayes, NaiveBayes
from embedgrid.models.nbsvm import NbSvm
from embedgrid.models.pca_logistic import PcaLogistic
from embedgrid.models.ridge import Ridge
from embedgrid.models.scikit_learn import ScikitLearn
from embedgrid.models.svm import Svm
from embedgrid.models.xgboost import XGBoost
from embedgrid.tasks.one_label import OneLabel
from embedgrid.text.columns import text_column
from embedgrid.text.inputs import Inputs
from embedgrid.text.regex_tokenizer import RegexTokenizer
from embedgrid.vectors.subwords import Subwords
from embedgrid.vectors.table import WordVectors


def _table():
    words = sorted({word for text in tickets(60)[0] for word in text.split()})
    matrix = np.random.default_rng(0).normal(0, 0.3, (len(words), 8)).astype(np.float32)
    for axis, topic in enumerate(TOPICS.values()):
        matrix[np.isin(words, topic.split()), axis] += 2
    buckets = np.random.default_rng(1).normal(0, 0.1, (16, 8)).astype(np.float32)
    return WordTable.of(WordVectors(words, matrix, Subwords(buckets, 3, 4)))


@cache
def _encoder():
    with TemporaryDirectory() as folder:
        encoder = SentenceEncoder(write_tiny_encoder(Path(folder), " ".join(tickets(300)[0]).split()))
        encoder.fetch()
    return encoder


_TABLE = _table()
_PARTS = {
    "majority": lambda: (Ngrams(weighting="counts"), Majority()),
    "naive_bayes": lambda: (Ngrams(weighting="counts"), NaiveBayes()),
    "complement_nb": lambda: (Ngrams(max_features=60), ComplementNaiveBayes()),
    "svm": lambda: (Ngrams(ngram_range=(1, 2), min_df=2), Svm()),
    "char_svm": lambda: (Ngrams("char_wb", (2, 4), min_df=2), Svm()),
    "nbsvm": lambda: (Ngrams(ngram_range=(1, 3), weighting="binary", min_df=2), NbSvm()),
    "logistic": lambda: (PooledVectors(_TABLE, Usif()), Logistic()),
    "dense_svm": lambda: (PooledVectors(_TABLE, PowerMean()), Svm()),
    "pca_logistic": lambda: (PooledVectors(_TABLE, Tfidf()), PcaLogistic(components=(4,), search_folds=2)),
    "xgboost": lambda: (PooledVectors(_TABLE, Sif()), XGBoost(n_estimators=15, colsample_bytree=0.5)),
    "sparse_xgboost": lambda: (Ngrams(weighting="counts"), XGBoost(n_estimators=30, column_groups=2)),
    "scikit_learn": lambda: (Ngrams(), ScikitLearn.of(RidgeClassifier(solver="lsqr"))),
    "ridge": lambda: (_encoder(), Ridge()),
    "low_rank_ridge": lambda: (PooledVectors(_TABLE, Tfidf()), Ridge(max_landmarks=40)),
    "cbow": lambda: (FirstTokens(), Cbow(min_steps=60)),
}
SINGLES = list(_PARTS)
FAMILIES = [*SINGLES, "blend"]


def candidate(family):
    return Candidate.on_text(RegexTokenizer(punctuation=True), *_PARTS[family]())


def training_of(labels, groups=None, **context):
    """For class numbers, each row a group of its own unless `groups` says otherwise."""
    task = OneLabel([str(number) for number in range(labels.max() + 1)])
    return Training(labels, task, np.arange(len(labels)) if groups is None else groups, **context)


def prepared(texts, labels, folds=3, **context):
    column, task = text_column(texts), OneLabel(sorted(set(map(str, labels))))
    training = Training(task.targets(text_column(list(map(str, labels)))), task, copy_groups(column), **context)
    return Inputs.of({"text": column}), training, Folds(assign_folds(training.labels, training.groups, folds, 0))


def validate(family, texts, labels, **context):
    """The model fitted on everything, and its cross-validation."""
    inputs, training, folds = prepared(texts, labels, **context)
    names = ["naive_bayes", "svm", "nbsvm"] if family == "blend" else [family]
    members = [cross_validate(candidate(name), inputs, training, folds) for name in names]
    validated, (kept, blend) = members[0], ([0], None)
    if family == "blend":
        validated = cross_validate_blend([m.scores for m in members], [m.predicted for m in members], training, folds)
        kept, blend = validated.fitted
    fitted = [members[number].fitted.compacted() for number in kept]
    return TextModel(training.task, [Column()], fitted, validated.decision, blend), validated
