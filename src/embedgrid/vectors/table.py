"""A table of word vectors, in memory or mapped from a folder."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import read_json, write_json
from embedgrid.vectors.index import ABSENT, build_index, find_rows
from embedgrid.vectors.subwords import Subwords

FORMAT = 1
MATRIX_FILE = "matrix.f32"
BUCKETS_FILE = "buckets.f32"
FLOAT = np.dtype("<f4")

_LAYOUT_FILE = "table.json"
_WORDS_FILE = "words.json"
_INDEX_FILE = "index.i64"
_INTEGER = np.dtype("<i8")


class WordVectors:
    """Row `i` of `matrix` is the vector of `words[i]`. Common words come first. Treat it as read-only."""

    _folder: Path | None = None
    _words_json: np.ndarray

    def __init__(self, words: Sequence[str], matrix: np.ndarray, subwords: Subwords | None = None) -> None:
        self.words = list(words)
        self.matrix = np.ascontiguousarray(matrix, dtype=FLOAT)
        self.subwords = subwords
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise InputError(f"The matrix has shape {self.matrix.shape}: give one row for each of {len(words)} words.")

    @cached_property
    def words(self) -> list[str]:
        # A stored table decodes its words only when they are asked for; look-ups do not need them.
        return json.loads(self._words_json.tobytes())

    @cached_property
    def _index(self) -> np.ndarray:
        return build_index(self.words)

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    def __len__(self) -> int:
        return len(self.matrix)

    def __repr__(self) -> str:
        return f"WordVectors({len(self):,} words, {self.dim} dimensions)"

    def __contains__(self, word: str) -> bool:
        return bool(self.holds([word])[0])

    def holds(self, words: Sequence[str]) -> np.ndarray:
        """Whether each word has a row of its own, in any case. Subwords do not count."""
        return find_rows(self._index, words) != ABSENT

    def lookup(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's vector, and whether it has one: as typed, in another case, or from subwords. Else zeros."""
        rows = find_rows(self._index, words)
        found = rows != ABSENT
        vectors = self.matrix.take(rows, axis=0, mode="clip") if len(self) else np.empty((len(rows), self.dim), FLOAT)
        vectors[~found] = 0
        if self.subwords is not None and not found.all():
            absent = (~found).nonzero()[0]
            sums, counts = self.subwords.sums([words[place] for place in absent.tolist()])
            vectors[absent] = sums / np.maximum(counts, 1)[:, None]
            found[absent] = counts > 0
        return vectors, found

    def locate(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """A matrix, and each word's row in it or -1. Unlike `lookup`, it copies nothing unless there are subwords."""
        if self.subwords is None and len(self):
            return self.matrix, find_rows(self._index, words)
        vectors, found = self.lookup(words)
        return vectors, np.where(found, np.arange(len(words)), ABSENT)

    def subset(self, words: Sequence[str], common: int) -> "WordVectors":
        """The first `common` rows and a row for each of `words` that has a vector, in memory and without subwords."""
        head = self.words[:common] if common else []
        known = set(head)
        others = [word for word in dict.fromkeys(words) if word not in known]
        vectors, found = self.lookup(others)
        kept = [word for word, is_found in zip(others, found, strict=True) if is_found]
        return WordVectors(head + kept, np.concatenate([self.matrix[: len(head)], vectors[found]]))

    def neighbours(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The other words with the highest cosine to `word`, nearest first."""
        (vector,), (found,) = self.lookup([word])
        if not found:
            raise InputError(f"There is no vector for {word!r}: try a more common word.")
        norms = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix)) * np.linalg.norm(vector)
        cosines = self.matrix @ vector / np.where(norms > 0, norms, 1)
        order = np.argsort(-cosines, kind="stable")
        nearest = order[order != find_rows(self._index, [word])[0]][:count]
        return [(self.words[row], float(cosines[row])) for row in nearest]

    def save(self, folder: Path) -> None:
        folder = Path(folder)
        if folder.resolve() == self._folder:
            return  # Writing would empty the files that are being read.
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MATRIX_FILE).write_bytes(self.matrix.data)
        if self.subwords is not None:
            (folder / BUCKETS_FILE).write_bytes(np.ascontiguousarray(self.subwords.buckets, FLOAT).data)
        finish_folder(folder, self.words, self.dim, self.subwords)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Map a saved table into memory; rows are read when they are used."""
        folder = Path(folder).resolve()
        table = cls.__new__(cls)
        try:
            layout = read_json(folder / _LAYOUT_FILE)
            if layout["format"] != FORMAT:
                raise ValueError(f"format {layout['format']!r} is not format {FORMAT}")
            table.matrix = map_array(folder / MATRIX_FILE, FLOAT, (layout["words"], layout["dim"]))
            table._index = map_array(folder / _INDEX_FILE, _INTEGER, (2, layout["hashes"]))
            table._words_json = map_array(folder / _WORDS_FILE, np.dtype(np.uint8), (layout["word_bytes"],))
            table.subwords = None
            if ngrams := layout["subwords"]:
                buckets = map_array(folder / BUCKETS_FILE, FLOAT, (ngrams["buckets"], layout["dim"]))
                table.subwords = Subwords(buckets, int(ngrams["shortest"]), int(ngrams["longest"]))
        except (OSError, ValueError, KeyError, TypeError, OverflowError) as error:
            raise InputError(f"The vectors in {folder} cannot be read ({error}): build them again.") from error
        table._folder = folder
        return table

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self._folder is not None:
            return WordVectors.load, (self._folder,)
        return WordVectors, (self.words, self.matrix, self.subwords)


def finish_folder(folder: Path, words: list[str], dim: int, subwords: Subwords | None) -> None:
    """Make a table of a folder that holds its matrix, and its buckets if it has subwords."""
    index = build_index(words).astype(_INTEGER, copy=False)
    (folder / _INDEX_FILE).write_bytes(index.data)
    word_bytes = (folder / _WORDS_FILE).write_bytes(json.dumps(words).encode("ascii"))
    ngrams = subwords and {"buckets": len(subwords.buckets), "shortest": subwords.shortest, "longest": subwords.longest}
    sizes = {"words": len(words), "dim": dim, "hashes": index.shape[1], "word_bytes": word_bytes}
    write_json(folder / _LAYOUT_FILE, {"format": FORMAT, **sizes, "subwords": ngrams})


def map_array(path: Path, dtype: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    """A file's content as a read-only array. Any other size than that of `shape` is a ValueError."""
    values = np.memmap(path, dtype, mode="r") if path.stat().st_size else np.empty(0, dtype)
    return np.asarray(values).reshape(shape)
