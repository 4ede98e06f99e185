"""The CBOW classifier, as a scikit-learn estimator."""

from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from embedgrid.estimators.base import Classifier
from embedgrid.estimators.embedding import SharesVectors
from embedgrid.features.first_tokens import FirstTokens
from embedgrid.models.cbow import Cbow
from embedgrid.runtime.devices import DEVICES
from embedgrid.runtime.settings import require_choice
from embedgrid.text.tokenizer import Tokenizer
from embedgrid.vectors.loading import load_vectors


class CbowClassifier(SharesVectors, Classifier):
    """A linear layer on the mean of learned word embeddings, from texts to labels.

    With `vectors`, `start` says how the embeddings begin from them: "frozen", "tuned", "projected", "residual" or
    "projected_residual". `history_` holds each epoch's loss and accuracy.
    """

    def __init__(
        self,
        *,
        dim: int = Cbow.dim,
        epochs: int = Cbow.epochs,
        min_steps: int = Cbow.min_steps,
        batch_size: int = Cbow.batch_size,
        learning_rate: float = Cbow.learning_rate,
        max_words: int = FirstTokens.max_words,
        max_tokens: int = FirstTokens.max_tokens,
        vectors: Any = None,
        start: str = Cbow.start,
        tokenizer: str | Tokenizer = "words",
        device: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.dim = dim
        self.epochs = epochs
        self.min_steps = min_steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.max_words = max_words
        self.max_tokens = max_tokens
        self.vectors = vectors
        self.start = start
        self.tokenizer = tokenizer
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        require_choice("device", self.device, DEVICES)
        model = Cbow(self.dim, self.epochs, self.min_steps, self.batch_size, self.learning_rate, self.start)
        features = FirstTokens(
            self.max_words, self.max_tokens, None if self.vectors is None else load_vectors(self.vectors)
        )
        self._fit_on_texts(X, y, sample_weight, features, model, device=self.device)
        self.history_ = self.model_.members[0].model.notes()["history"]
        return self

    def neighbours(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The words whose learned embeddings are nearest to this one's, with their cosines."""
        check_is_fitted(self)
        return self.model_.neighbours(word, count)
