"""Bring a stored tree up to date before any component is built from it."""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]

# Format 1 stored each component under its module's path.
_FORMAT_1_IDS = {
    "features.embedding.PooledVectors": "pooled_vectors.v1",
    "features.first_tokens.FirstTokens": "first_tokens.v1",
    "features.ngrams.Ngrams": "ngrams.v1",
    "features.sentences.StaticEncoder": "static_encoder.v1",
    "features.sentences.Transformer": "transformer.v1",
    "features.weightings.Mean": "mean.v1",
    "features.weightings.PowerMean": "power_mean.v1",
    "features.weightings.Sif": "sif.v1",
    "features.weightings.Tfidf": "tfidf.v1",
    "features.weightings.TfidfPerToken": "tfidf_per_token.v1",
    "features.weightings.Usif": "usif.v1",
    "features.word_table.WordTable": "word_table.v1",
    "models.blend.Blend": "blend.v1",
    "models.calibration.Calibration": "calibration.v1",
    "models.candidate.Candidate": "candidate.v1",
    "models.cbow.Cbow": "cbow.v1",
    "models.linear.Plane": "plane.v1",
    "models.logistic.Logistic": "logistic.v1",
    "models.majority.Majority": "majority.v1",
    "models.naive_bayes.ComplementNaiveBayes": "complement_naive_bayes.v1",
    "models.naive_bayes.NaiveBayes": "naive_bayes.v1",
    "models.nbsvm.NbSvm": "nbsvm.v1",
    "models.nbsvm.NormalisedPlane": "normalised_plane.v1",
    "models.pca_logistic.PcaLogistic": "pca_logistic.v1",
    "models.svm.Svm": "svm.v1",
    "models.text_model.TextModel": "text_model.v1",
    "models.xgboost.XGBoost": "xgboost.v1",
    "text.cleaner.Cleaner": "cleaner.v1",
    "text.ngrams.NgramIndex": "ngram_index.v1",
    "text.nltk_tokenizer.NltkTokenizer": "nltk_tokenizer.v1",
    "text.regex_tokenizer.RegexTokenizer": "regex_tokenizer.v1",
    "text.vocabulary.Vocabulary": "vocabulary.v1",
}


def migrated(tree: Any) -> Any:
    """The tree with every component at its current version. Inner components are migrated first."""
    if isinstance(tree, list):
        return [item if isinstance(item, str) else migrated(item) for item in tree]
    if not isinstance(tree, dict) or "kind" not in tree:
        return tree
    node = _node(_FORMAT_1_IDS.get(tree["kind"]) or tree["kind"], **tree["fields"])
    node["fields"] = {name: migrated(value) for name, value in node["fields"].items()}
    while node["kind"] in _STEPS:
        node = _STEPS[node["kind"]](node["fields"])
    return node


def _node(kind: str, /, **fields: Any) -> Fields:
    return {"kind": kind, "fields": fields}


def _candidate(fields: Fields) -> Fields:
    text = _node(
        "column_features.v1", key="text", features=fields["features"], tokenizer=fields["tokenizer"], weight=1.0
    )
    return _node("candidate.v2", columns=[text], model=fields["model"], calibration=None)


def _text_model(fields: Fields) -> Fields:
    """Format 1 folded its class weights into the probabilities, so its decision is the likeliest class."""
    return _node(
        "text_model.v2",
        task=_node("one_label.v1", classes=fields["classes"], label_type="string"),
        columns=[_node("column.v1", key="text", name=fields["text_column"], role="text")],
        members=fields["members"],
        decision=_node("best_class.v1", offsets=None, class_balance=0.0),
        blend=fields["blend"],
    )


_STEPS: dict[str, Callable[[Fields], Fields]] = {
    "candidate.v1": _candidate,
    # A model keeps the tokenizing that it was trained with.
    "pooled_vectors.v1": lambda fields: _node("pooled_vectors.v2", **fields, join_characters=False),
    "regex_tokenizer.v1": lambda fields: _node("regex_tokenizer.v2", **fields, fold_forms=False),
    "text_model.v1": _text_model,
}
