"""The `imdb_cbow` recipe, from raw training texts to labels for the raw test texts."""

import string
from collections import Counter
from typing import Any, Self

import numpy as np
import torch
import torch._dynamo  # The first optimiser would import it, on the clock.
from torch import nn

from benchmarks.sides.classifying import fit_and_score
from benchmarks.sides.task import Outputs, Task
from embedgrid.text.cleaner import Cleaner

_DIM, _EPOCHS, _BATCH, _RATE, _WORDS, _TOKENS = 16, 15, 128, 1e-3, 10_000, 256
_PADDING, _UNKNOWN = 0, 1
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def embedgrid(task: Task) -> Outputs:
    from embedgrid import CbowClassifier

    sizes: dict[str, Any] = {"dim": _DIM, "max_words": _WORDS, "max_tokens": _TOKENS, "batch_size": _BATCH}
    steps: dict[str, Any] = {"epochs": _EPOCHS, "min_steps": 0, "learning_rate": _RATE}
    return fit_and_score(task, CbowClassifier(**sizes, **steps, tokenizer=Cleaner(), device="cpu"))


def padded_batches(task: Task, threads: int) -> Outputs:
    torch.set_num_threads(threads)
    return fit_and_score(task, _PlainCbow())


class _PlainCbow(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.stop_words = set(Cleaner().stop_words or [])
        self.embedding = nn.Embedding(_WORDS + 1, _DIM, padding_idx=_PADDING)
        nn.init.uniform_(self.embedding.weight[_UNKNOWN:], -0.1, 0.1)
        self.linear = nn.Linear(_DIM, 2)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        lengths = (ids != _PADDING).sum(dim=1, keepdim=True).clamp(min=1)
        return self.linear(self.embedding(ids).sum(dim=1) / lengths)

    def fit(self, texts: list[str], labels: np.ndarray) -> Self:
        tokenised = [self._cleaned(text) for text in texts]
        common = Counter(word for words in tokenised for word in words).most_common(_WORDS - 1)
        self.ids = {word: row for row, (word, _) in enumerate(common, _UNKNOWN + 1)}
        padded, targets = self._padded(tokenised), torch.from_numpy(labels)
        optimiser = torch.optim.AdamW(self.parameters(), lr=_RATE, fused=True)
        for _ in range(_EPOCHS):
            for rows in torch.randperm(len(texts)).split(_BATCH):
                optimiser.zero_grad()
                nn.functional.cross_entropy(self(padded[rows]), targets[rows]).backward()
                optimiser.step()
        return self

    @torch.no_grad()
    def predict(self, texts: list[str]) -> np.ndarray:
        batches = self._padded([self._cleaned(text) for text in texts]).split(_BATCH)
        return torch.cat([self(batch).argmax(dim=1) for batch in batches]).numpy()

    def _cleaned(self, text: str) -> list[str]:
        kept = " ".join([word for word in text.lower().split() if word not in self.stop_words])
        return kept.translate(_NO_PUNCTUATION).split()

    def _padded(self, tokenised: list[list[str]]) -> torch.Tensor:
        padded = np.full((len(tokenised), _TOKENS), _PADDING)
        for row, words in zip(padded, tokenised, strict=True):
            row[: len(words)] = [self.ids.get(word, _UNKNOWN) for word in words[:_TOKENS]]
        return torch.from_numpy(padded)
