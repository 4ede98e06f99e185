"""Embedding source: GloVe (Pennington et al. 2014), fitted by alternating least squares.

The loss is the sum of f(X) (word . context + word bias + context bias - log X)^2 over the co-occurrence counts X, with
f(X) = min(X / x_max, 1)^0.75. With one side fixed, each word of the other is a small ridge regression. Solving those
exactly takes a few sweeps of matrix products, where the paper's AdaGrad would need a loop over pairs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from embedgrid.runtime.progress import progress
from embedgrid.runtime.settings import require_positive
from embedgrid.runtime.threads import map_in_threads, one_blas_thread
from embedgrid.text.tokens import Tokens
from embedgrid.vectors.table import WordVectors
from embedgrid.vectors.training.local import LocalSource

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WEIGHT_POWER = 0.75
_VALUES_PER_BATCH = 1 << 20
_BIAS_RIDGE = 1e-4  # Only keeps a word without neighbours solvable.


@dataclass(frozen=True)
class LocalGlove(LocalSource):
    window: int = 30
    max_words: int = 30_000
    x_max: float = 10.0
    ridge: float = 0.3

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive("x_max", self.x_max)
        require_positive("ridge", self.ridge)

    def _train(self, tokens: Tokens, ids: np.ndarray, counts: np.ndarray, seed: int) -> WordVectors:
        from embedgrid.vectors.training.cooccurrence import count_cooccurrences

        pairs = count_cooccurrences(tokens, ids, self.window)
        # The last column holds the biases.
        sides = [np.random.default_rng(seed).normal(0, 0.1, (len(ids), self.dim + 1)).astype(np.float32)]
        with one_blas_thread():
            for _ in progress(range(2 * self.epochs), "Training GloVe"):
                sides = [sides[-1], self._fit_side(pairs, sides[-1])]
        return WordVectors([tokens.words[id_] for id_ in ids], (sides[0] + sides[1])[:, :-1])

    def _fit_side(self, pairs: "csr_array", other: np.ndarray) -> np.ndarray:
        """The best vectors and biases for one side, given the `other`. Symmetric counts serve both sides."""
        inputs = other.copy()
        inputs[:, -1] = 1
        penalty = np.diag([*[self.ridge] * self.dim, _BIAS_RIDGE]).astype(np.float32)
        lengths = np.diff(pairs.indptr)
        fitted = np.zeros_like(other)

        def fit(words: np.ndarray) -> None:
            steps = np.arange(lengths[words].max())
            is_real = steps < lengths[words, None]
            places = np.where(is_real, pairs.indptr[words, None] + steps, 0)
            counts, contexts = pairs.data[places], pairs.indices[places]
            roots = np.minimum(counts / self.x_max, 1) ** (_WEIGHT_POWER / 2) * is_real
            design = inputs.take(contexts, axis=0)
            design *= roots[..., None]
            targets = (np.log(counts) - other[contexts, -1]) * roots
            normal = design.mT @ design + penalty
            fitted[words] = np.linalg.solve(normal, design.mT @ targets[..., None])[..., 0]

        list(map_in_threads(fit, _batches_of_like_length(lengths, self.dim)))
        return fitted


def _batches_of_like_length(lengths: np.ndarray, dim: int) -> Iterator[np.ndarray]:
    words = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    while len(words):
        size = max(1, _VALUES_PER_BATCH // (dim * max(int(lengths[words[0]]), dim)))
        yield words[:size]
        words = words[size:]
