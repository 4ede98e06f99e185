"""A frozen sentence encoder, as a scikit-learn transformer."""

from os import PathLike, fspath
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from embedgrid.estimators.base import Vectorizer
from embedgrid.features.encoders import SentenceEncoder
from embedgrid.runtime.devices import DEVICES
from embedgrid.runtime.settings import require_choice


class SentenceVectorizer(Vectorizer):
    """A float32 row of length 1 for each text: the encoder's embedding, then its inner layers, both centred.

    `source` is a hub id or a folder. `prefix` goes before each text, such as "query: " for the e5 models. A text is
    cut at `max_tokens`, by default the model's own limit, unless `whole_texts` is true.
    """

    tokenizer = "words"  # Never run: the encoder has its own.

    def __init__(
        self,
        source: str | PathLike[str] = "sentence-transformers/all-MiniLM-L6-v2",
        *,
        revision: str | None = None,
        prefix: str = "",
        max_tokens: int | None = None,
        whole_texts: bool = False,
        device: str = "cpu",
    ) -> None:
        self.source = source
        self.revision = revision
        self.prefix = prefix
        self.max_tokens = max_tokens
        self.whole_texts = whole_texts
        self.device = device

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"sentencevectorizer{column}" for column in range(self.n_features_out_)], dtype=object)

    def _features(self) -> SentenceEncoder:
        require_choice("device", self.device, DEVICES)
        features = SentenceEncoder(fspath(self.source), self.revision, self.prefix, self.max_tokens, self.whole_texts)
        features.device = self.device
        return features
