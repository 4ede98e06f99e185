"""One small candidate of every family, for the properties that all of them must have."""

import numpy as np
from studies import TOPICS, tickets

from embedgrid.corpora.copies import copy_groups
from embedgrid.corpora.splits import assign_folds
from embedgrid.evaluation.cross_validation import cross_validate, cross_validate_blend
from embedgrid.features.embedding import PooledVectors
from embedgrid.features.first_tokens import FirstTokens
from embedgrid.features.ngrams import Ngrams
from embedgrid.features.weightings import PowerMean, Sif, Tfidf, Usif
from embedgrid.features.word_table import WordTable
from embedgrid.models.base import Training
from embedgrid.models.candidate import Candidate
from embedgrid.models.cbow import Cbow
from embedgrid.models.logistic import Logistic
from embedgrid.models.majority import Majority
from embedgrid.models.naive_bayes import ComplementNaiveBayes, NaiveBayes
from embedgrid.models.nbsvm import NbSvm
from embedgrid.models.pca_logistic import PcaLogistic
from embedgrid.models.svm import Svm
from embedgrid.models.text_model import TextModel
from embedgrid.models.xgboost import XGBoost
from embedgrid.text.columns import text_column
from embedgrid.text.documents import Documents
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
    "cbow": lambda: (FirstTokens(), Cbow(min_steps=60)),
}
SINGLES = list(_PARTS)
FAMILIES = [*SINGLES, "blend"]


def candidate(family):
    return Candidate(RegexTokenizer(punctuation=True), *_PARTS[family]())


def prepared(texts, labels, folds=3):
    column = text_column(texts)
    classes, numbers = np.unique(labels, return_inverse=True)
    training = Training(numbers, len(classes), copy_groups(column))
    documents = Documents(column, RegexTokenizer(punctuation=True))
    return documents, training, assign_folds(numbers, training.groups, folds, 0)


def validate(family, texts, labels):
    """The model fitted on everything, and the out-of-fold log-probabilities."""
    documents, training, folds = prepared(texts, labels)
    names = ["naive_bayes", "svm", "nbsvm"] if family == "blend" else [family]
    members = [cross_validate(candidate(name), documents, training, folds) for name in names]
    model = TextModel(sorted(set(labels)), [member.fitted for member in members])
    if family != "blend":
        return model, members[0].scores
    blend = cross_validate_blend([member.scores for member in members], training, folds)
    model.blend = blend.fitted
    return model, blend.scores
