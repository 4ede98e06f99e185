"""From ids to a sparse matrix of counts."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from embedgrid.runtime.threads import map_in_threads
from embedgrid.text.blocks import row_blocks, sparse_rows, stack_rows

Result = TypeVar("Result")

# Small enough for a block's sort to stay in the processor's cache.
_BLOCK_TOKENS = 200_000


def map_spans(work: Callable[[slice, np.ndarray], Result], offsets: np.ndarray) -> Iterator[Result]:
    """Call `work`, in threads, with each run of whole texts' tokens and those texts' offsets within it."""

    def on_block(rows: slice) -> Result:
        bounds = offsets[rows.start : rows.stop + 1]
        return work(slice(bounds[0], bounds[-1]), bounds - bounds[0])

    return map_in_threads(on_block, row_blocks(offsets, _BLOCK_TOKENS))


def count_columns(
    offsets: np.ndarray, width: int, columns_of: Callable[[slice, np.ndarray], Sequence[np.ndarray]]
) -> csr_array:
    """Count each text's columns. For a span, `columns_of` returns arrays with a column, or -1, for each token."""

    def count_block(span: slice, local: np.ndarray) -> csr_array:
        row_keys = np.arange(len(local), dtype=np.int64) << 32
        token_keys = row_keys[:-1].repeat(local[1:] - local[:-1])
        # OR with -1 gives -1, so tokens without a column sort to the front.
        keys = np.concatenate([token_keys | each for each in columns_of(span, local)])
        keys.sort()
        keys = keys[keys.searchsorted(0) :]
        is_edge = np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
        edges = is_edge.nonzero()[0]
        distinct = keys[edges[:-1]]
        counts = (edges[1:] - edges[:-1]).astype(np.float32)
        return sparse_rows(counts, distinct.astype(np.int32), distinct.searchsorted(row_keys), width)

    return stack_rows(map_spans(count_block, offsets))
