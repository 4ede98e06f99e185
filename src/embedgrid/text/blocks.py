"""Row blocks: the unit in which big inputs are shared between threads and kept within memory."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_array


def row_blocks(offsets: np.ndarray, size: int) -> list[slice]:
    """Runs of rows that each hold about `size` items. There is always one, even for no rows."""
    rows = len(offsets) - 1
    if offsets[-1] <= size:
        return [slice(0, rows)]
    targets = np.linspace(0, offsets[-1], -(-int(offsets[-1]) // size) + 1)[1:-1]
    cuts = np.unique([0, *np.searchsorted(offsets, targets), rows])
    return [slice(int(start), int(stop)) for start, stop in pairwise(cuts)]


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def sparse_rows(data: np.ndarray, columns: np.ndarray, offsets: np.ndarray, width: int) -> csr_array:
    """A CSR matrix on these very arrays. Wide offsets would make SciPy widen the column numbers too."""
    index_type = np.int32 if offsets[-1] < 2**31 else np.int64
    return csr_array((data, columns, offsets.astype(index_type, copy=False)), shape=(len(offsets) - 1, width))


def stack_rows(blocks: Iterable[csr_array]) -> csr_array:
    """Stack blocks as they arrive, growing in place: `scipy.sparse.vstack` would hold everything twice."""
    blocks = iter(blocks)
    first, second = next(blocks), next(blocks, None)
    if second is None:
        return first
    data, columns, lengths = first.data.copy(), first.indices.copy(), [np.diff(first.indptr)]
    block: csr_array | None = second
    while block is not None:
        for stacked, part in ((data, block.data), (columns, block.indices)):
            start = len(stacked)
            stacked.resize(start + len(part), refcheck=False)
            stacked[start:] = part
        lengths.append(np.diff(block.indptr))
        block = next(blocks, None)
    return sparse_rows(data, columns, offsets_of(np.concatenate(lengths)), first.shape[1])


def stack_dense(blocks: Iterator[np.ndarray], rows: int) -> np.ndarray:
    """Stack blocks as they arrive, for the same reason."""
    first = next(blocks)
    stacked, start = np.empty((rows, first.shape[1]), first.dtype), 0
    for block in chain([first], blocks):
        stacked[start : start + len(block)] = block
        start += len(block)
    return stacked


def row_sums(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The sum of each row's values, in double precision; 0 for an empty row."""
    sums = np.zeros(len(offsets) - 1)
    filled = offsets[1:] > offsets[:-1]
    sums[filled] = np.add.reduceat(values, offsets[:-1][filled], dtype=np.float64)
    return sums


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / values, with 0 for 0, which keeps an empty text's features at zero."""
    return np.divide(1, values, out=np.zeros(values.shape, np.float32), where=values > 0)
