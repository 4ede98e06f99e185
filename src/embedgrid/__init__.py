"""Which cheap text classifier should I use on this data, and how sure can I be?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from embedgrid.api import compare
    from embedgrid.estimators.cbow import CbowClassifier
    from embedgrid.estimators.embedding import EmbeddingVectorizer
    from embedgrid.estimators.nbsvm import NbSvmClassifier
    from embedgrid.estimators.ngrams import NgramVectorizer
    from embedgrid.estimators.sentences import SentenceVectorizer
    from embedgrid.estimators.text_classifier import TextClassifier
    from embedgrid.evaluation.saved_models import evaluate
    from embedgrid.inference.saving import load_model
    from embedgrid.runtime.errors import InputError
    from embedgrid.vectors.loading import load_vectors

__all__ = [
    "CbowClassifier",
    "EmbeddingVectorizer",
    "InputError",
    "NbSvmClassifier",
    "NgramVectorizer",
    "SentenceVectorizer",
    "TextClassifier",
    "compare",
    "evaluate",
    "load_model",
    "load_vectors",
]

# Names are imported on first use, because the command line passes through this file too.
_MODULES = {
    "CbowClassifier": "estimators.cbow",
    "EmbeddingVectorizer": "estimators.embedding",
    "InputError": "runtime.errors",
    "NbSvmClassifier": "estimators.nbsvm",
    "NgramVectorizer": "estimators.ngrams",
    "SentenceVectorizer": "estimators.sentences",
    "TextClassifier": "estimators.text_classifier",
    "compare": "api",
    "evaluate": "evaluation.saved_models",
    "load_model": "inference.saving",
    "load_vectors": "vectors.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'embedgrid' has no attribute {name!r}")
    return getattr(import_module(f"embedgrid.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
