"""The continuous bag of words: a linear layer on the mean of learned word embeddings."""

from copy import copy
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Self

import numpy as np

from embedgrid.features.base import Features, Matrix
from embedgrid.features.first_tokens import FirstTokens
from embedgrid.models.base import Model, Training
from embedgrid.models.planes import Plane, rounded
from embedgrid.runtime.devices import torch_device
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import require_choice, require_count, require_positive
from embedgrid.storage.components import learned

STARTS = ("random", "frozen", "tuned", "projected", "residual", "projected_residual")


@dataclass(eq=False)
class Cbow(Model):
    """Training needs torch; prediction does not. Small data gets more epochs, until they make `min_steps` steps."""

    libraries = ("torch",)
    uses_device = True
    takes_many_columns = False

    dim: int = 32
    epochs: int = 5
    min_steps: int = 300
    batch_size: int = 128
    learning_rate: float = 0.01
    start: str = "random"
    table_: np.ndarray = learned()
    plane_: Plane = learned()
    history_: dict[str, list[float]] = learned()

    def __post_init__(self) -> None:
        for name in ("dim", "epochs", "batch_size"):
            require_count(name, getattr(self, name))
        require_count("min_steps", self.min_steps, 0)
        require_positive("learning_rate", self.learning_rate)
        require_choice("start", self.start, STARTS)

    def check(self, features: Features) -> None:
        if not isinstance(features, FirstTokens):
            raise InputError("cbow learns its own embeddings from tokens; use features=first_tokens")
        if self.start != "random" and features.vectors is None:
            raise InputError(f"start={self.start} needs word vectors; choose an embedding, or use start=random")
        if self.start == "random" and features.vectors is not None:
            raise InputError(f"start=random ignores the embedding; set start to one of: {', '.join(STARTS[1:])}")

    def pick_device(self, wanted: str) -> str:
        return torch_device(wanted)

    def fit(self, matrix: Matrix, training: Training) -> None:
        if find_spec("torch") is None:
            raise InputError("cbow trains with torch, which is missing (Intel Macs have none); use another model")
        from embedgrid.models.cbow_network import Network, train

        assert isinstance(training.features, FirstTokens)
        vectors, words = training.features.vectors, training.features.vocabulary_.words
        pretrained = None if vectors is None else vectors.lookup(words)[0]
        network = Network(len(words), self.dim, training.classes, self.start, pretrained, training.seed)
        batches = -(-matrix.shape[0] // self.batch_size)
        epochs = max(self.epochs, -(-self.min_steps // batches))
        self.history_ = train(network, matrix, training, epochs, self.batch_size, self.learning_rate)
        self.table_, weights, intercepts = network.arrays()
        self.plane_ = Plane(weights, intercepts)

    def scores(self, matrix: Matrix) -> np.ndarray:
        return self.plane_.scores(matrix @ self.table_)

    def compacted(self) -> Self:
        compact = copy(self)
        compact.table_ = rounded(self.table_)
        return compact

    def notes(self) -> dict[str, Any]:
        return {"history": self.history_}
