"""The torch side of the CBOW classifier."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from embedgrid.models.base import Training
from embedgrid.runtime.progress import progress


class Network(nn.Module):
    """The embedding table is `fixed` x `projection` + `table`; each start uses some of the three."""

    def __init__(
        self, words: int, dim: int, classes: int, start: str, pretrained: np.ndarray | None, seed: int
    ) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)

        def uniform(bound: float, *shape: int) -> Tensor:
            return torch.empty(shape).uniform_(-bound, bound, generator=generator)

        first = uniform(0.1, words, dim) if pretrained is None else torch.from_numpy(pretrained)
        dim = first.shape[1]
        learns_table = start in ("random", "tuned")
        self.register_buffer("fixed", None if learns_table else first)
        self.projection = nn.Parameter(torch.eye(dim)) if "projected" in start else None
        self.table = nn.Parameter(first if learns_table else first * 0) if learns_table or "residual" in start else None
        self.weights = nn.Parameter(uniform(dim**-0.5, dim, classes))
        self.intercepts = nn.Parameter(torch.zeros(classes))

    def forward(self, shares: csr_array) -> Tensor:
        means = self._combined(lambda table: _SparseProduct.apply(shares, table))
        return torch.addmm(self.intercepts, means, self.weights)

    def arrays(self) -> list[np.ndarray]:
        """The embedding table, and the linear layer's weights and intercepts."""
        return [
            each.detach().cpu().numpy() for each in (self._combined(lambda table: table), self.weights, self.intercepts)
        ]

    def _combined(self, rows_of: Any) -> Tensor:
        if self.fixed is None:
            return rows_of(self.table)
        rows = rows_of(self.fixed) if self.projection is None else rows_of(self.fixed) @ self.projection
        return rows if self.table is None else rows + rows_of(self.table)


class _SparseProduct(torch.autograd.Function):
    """A batch's word shares times a table. The gradient is the same product transposed, which is several times
    faster than EmbeddingBag's own backward pass, and repeatable on a GPU."""

    @staticmethod
    def forward(context: Any, shares: csr_array, table: Tensor) -> Tensor:
        context.shares = shares
        return _product(shares, table)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, _product(context.shares.tocsc(), gradient.contiguous())


def _product(compressed: Any, table: Tensor) -> Tensor:
    parts = (compressed.indices, compressed.indptr, compressed.data)
    indices, offsets, weights = (torch.from_numpy(part).to(table.device) for part in parts)
    return functional.embedding_bag(
        indices, table.detach(), offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def train(
    network: Network, shares: csr_array, training: Training, epochs: int, batch_size: int, learning_rate: float
) -> dict[str, list[float]]:
    """Fit in place, and return each epoch's mean loss and accuracy on its batches."""
    network.to(training.device)
    optimiser = torch.optim.AdamW(network.parameters(), lr=learning_rate, fused=True)
    shuffler = np.random.default_rng(training.seed)
    history: dict[str, list[float]] = {"loss": [], "accuracy": []}
    row_weights = training.row_weights() / training.row_weights().mean()
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # A step is too small to share.
    try:
        for _ in progress(range(epochs), "epochs"):
            order = shuffler.permutation(shares.shape[0])
            labels = torch.from_numpy(training.labels[order]).long().to(training.device)
            weights = torch.from_numpy(row_weights[order]).to(training.device)
            seen = []
            for start in range(0, len(order), batch_size):
                scores = network(shares[order[start : start + batch_size]])
                optimiser.zero_grad()
                losses = functional.cross_entropy(scores, labels[start : start + batch_size], reduction="none")
                (losses * weights[start : start + batch_size]).mean().backward()
                optimiser.step()
                seen.append(scores.detach())
            scores = torch.cat(seen)
            history["loss"].append(functional.cross_entropy(scores, labels).item())
            history["accuracy"].append((scores.argmax(dim=1) == labels).float().mean().item())
    finally:
        torch.set_num_threads(threads)
    return history
