"""What each candidate and each metric is, in a few words."""

from embedgrid.evaluation.members import members_of
from embedgrid.evaluation.results import BLEND, Result
from embedgrid.evaluation.wording import listed

METRIC_MEANINGS = {
    "macro_f1": "Macro-F1 falls with each miss and each false alarm, and counts rare labels as much as common ones.",
    "micro_f1": "Micro-F1 falls with each missed tag and each wrong one, whichever tag it is.",
    "accuracy": "Accuracy is the share of texts that get the right label.",
    "balanced_accuracy": "Balanced accuracy is the share of each class that is found, averaged over the classes.",
}

# By the name of their file in conf/. A user's own files go by their names.
_MODELS = {
    "cbow": "a small neural network",
    "complement_nb": "complement Naive Bayes",
    "logistic": "logistic regression",
    "naive_bayes": "Naive Bayes",
    "nbsvm": "a Naive Bayes-weighted SVM",
    "pca_logistic": "PCA and logistic regression",
    "ridge": "kernel ridge",
    "svm": "a linear SVM",
    "xgboost": "boosted trees",
}
_FEATURES = {
    "binary_ngrams": "short phrases",
    "char_ngrams": "runs of letters",
    "counts": "word counts",
    "e5_base": "a larger pretrained English encoder",
    "e5_small": "a small pretrained English encoder",
    "embedding": "averaged word vectors",
    "first_tokens": "word vectors that it learns",
    "log_tfidf": "weighted word counts",
    "minilm": "a small pretrained English encoder",
    "minilm_short": "a small pretrained English encoder, for the start of each text",
    "model2vec": "pretrained token vectors",
    "mpnet": "a larger pretrained English encoder",
    "multilingual": "a pretrained multilingual encoder",
    "multilingual_whole": "a pretrained multilingual encoder",
    "sentence_transformer": "a pretrained encoder",
    "text": "the texts",
    "tfidf": "weighted word counts",
    "word_ngrams": "words and word pairs",
}


def describe(result: Result) -> str:
    model, features = result.parts.model or "a model", result.parts.features or "text"
    if result.is_majority:
        return f"always the {'commonest class' if result.task.is_exclusive else 'same tags'}: the score to beat"
    if model == BLEND:
        return _describe_blend(result)
    return f"{_MODELS.get(model, model)} on {_FEATURES.get(features, features)}"


def _describe_blend(result: Result) -> str:
    kept = members_of(result)
    if len(kept) == 1:
        return f"{kept[0]} alone, as the other members added nothing"
    return f"a weighted vote of {listed(kept or ['several candidates'])}"
