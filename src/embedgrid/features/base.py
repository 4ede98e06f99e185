"""What the evaluation needs from any kind of features."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self, TypeAlias, TypeVar

import numpy as np
from scipy.sparse import csr_array

from embedgrid.runtime.threads import map_in_threads
from embedgrid.storage.components import Stored
from embedgrid.text.blocks import offsets_of, row_blocks
from embedgrid.text.documents import Documents

Matrix: TypeAlias = np.ndarray | csr_array
Rows = np.ndarray | None  # None is every row.
Result = TypeVar("Result")


@dataclass(eq=False)
class Features(Stored):
    """Features come in two steps, so that a fold repeats only the cheap one.

    `index` and `encode` look at each text by itself. Every statistic belongs in `fit_transform`, which sees only the
    rows it is given, and must rebind what it learns rather than change it in place: folds work on shallow copies.
    """

    signed: ClassVar[bool] = False
    is_numeric: ClassVar[bool] = True
    libraries: ClassVar[tuple[str, ...]] = ()  # Those that it computes with, beyond NumPy, SciPy and Polars.
    uses_device: ClassVar[bool] = False
    has_own_threads: ClassVar[bool] = False

    # These belong to one run, so they are not fields and are not saved.
    device = "cpu"
    seconds_saved = 0.0  # By a cache, in the last `index`; they still count as the cost of fitting.

    def pick_device(self, wanted: str) -> str:
        return "cpu"

    def local_files(self) -> list[Path]:
        """The user's files that these features read."""
        return []

    def index(self, documents: Documents) -> Any:
        """Encode the training split, noting whatever `encode` needs to give new texts the same columns."""
        return self.encode(documents)

    def encode(self, documents: Documents) -> Any:
        raise NotImplementedError

    def fit_transform(self, encoded: Any, rows: Rows = None) -> Matrix:
        return self.transform(encoded, rows)

    def transform(self, encoded: Any, rows: Rows = None) -> Matrix:
        return encoded if rows is None else encoded[rows]

    def compacted(self) -> Self:
        """The fitted features, without the words of the training texts that they do not use."""
        return self


def map_blocks(work: Callable[[csr_array], Result], counts: csr_array, rows: Rows, size: int) -> Iterator[Result]:
    """Apply `work` to the chosen rows, about `size` entries at a time. It must not change the block it gets."""
    if rows is None and counts.nnz <= size:
        return iter([work(counts)])
    chosen = np.arange(counts.shape[0]) if rows is None else rows
    blocks = row_blocks(offsets_of(np.diff(counts.indptr)[chosen]), size)
    return map_in_threads(lambda block: work(counts[chosen[block]]), blocks)
