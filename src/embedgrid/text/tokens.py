"""Tokenised texts as flat arrays, so that nothing later needs a Python loop over tokens."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from embedgrid.runtime.folders import read_json, write_json


@dataclass(frozen=True)
class Tokens:
    """Text `i` is `words[id] for id in ids[offsets[i]:offsets[i + 1]]`.

    `words` is sorted, so a text's words are summed in the same order whatever batch it comes in.
    """

    ids: np.ndarray  # int32
    offsets: np.ndarray  # int64
    words: list[str]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def of_rows(self, rows: slice) -> "Tokens":
        offsets = self.offsets[rows.start : rows.stop + 1]
        return Tokens(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0], self.words)

    def to_lists(self) -> list[list[str]]:
        tokens = np.array(self.words, dtype=object)[self.ids]
        return [tokens[start:stop].tolist() for start, stop in zip(self.offsets[:-1], self.offsets[1:], strict=True)]

    def save(self, folder: Path) -> None:
        np.save(folder / "ids.npy", self.ids)
        np.save(folder / "offsets.npy", self.offsets)
        write_json(folder / "words.json", self.words)

    @classmethod
    def load(cls, folder: Path) -> Self:
        ids = np.load(folder / "ids.npy", mmap_mode="r")
        return cls(np.asarray(ids), np.load(folder / "offsets.npy"), read_json(folder / "words.json"))
