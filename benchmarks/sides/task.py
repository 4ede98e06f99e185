"""What a side is given: its inputs, as files that any environment can read, and a clock."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

Outputs = dict[str, Any]


@dataclass
class Task:
    folder: Path
    seconds: float = 0.0

    @contextmanager
    def timed(self, scale: float = 1) -> Iterator[None]:
        """Count this block's time. Work on a sample counts `scale` times."""
        start = perf_counter()
        yield
        self.seconds += (perf_counter() - start) * scale

    def texts(self, split: str = "train") -> list[str]:
        return self._read(split)["text"]

    def labels(self, split: str = "train") -> np.ndarray:
        return np.array(self._read(split)["label"])

    def table(self) -> tuple[list[str], np.ndarray]:
        """The training words that have a vector, most frequent first, and their vectors."""
        return self._read("table")["words"], np.load(self.folder / "table.npy")

    def word_shares(self) -> np.ndarray:
        """For each word of the table, its share of the training tokens."""
        return np.array(self._read("table")["shares"])

    def accuracy(self, predicted: Any) -> float:
        return float(np.mean(np.asarray(predicted) == self.labels("test")))

    def _read(self, name: str) -> Any:
        return json.loads((self.folder / f"{name}.json").read_bytes())
