"""How often words stand near each other."""

import numpy as np
from scipy.sparse import csr_array

from embedgrid.runtime.progress import progress
from embedgrid.text.tokens import Tokens

_PAIRS_PER_BLOCK = 1 << 22


def count_cooccurrences(tokens: Tokens, ids: np.ndarray, window: int) -> csr_array:
    """A symmetric matrix over the words `ids`, in which two tokens of one text that stand d apart add 1/d.

    Other words are removed first, as in GloVe's own program.
    """
    ranks = np.full(len(tokens.words), -1, np.int32)
    ranks[ids] = np.arange(len(ids))
    starts = np.unique(tokens.offsets.searchsorted(range(0, len(tokens.ids), _PAIRS_PER_BLOCK // window)))
    # Sums of like size are merged, as in a merge sort, so that no block pays for the whole matrix.
    sums = [csr_array((len(ids), len(ids)), dtype=np.float32)]
    for first, last in progress(list(zip(starts, [*starts[1:], len(tokens)], strict=True)), "Counting word pairs"):
        offsets = tokens.offsets[first : last + 1]
        words = ranks[tokens.ids[offsets[0] : offsets[-1]]]
        texts = np.repeat(np.arange(last - first, dtype=np.int32), np.diff(offsets))
        sums.append(_count_block(words[words >= 0], texts[words >= 0], len(ids), window))
        while len(sums) > 1 and sums[-2].nnz <= 2 * sums[-1].nnz:
            sums.append(sums.pop() + sums.pop())
    upper = sum(sums[1:], sums[0])
    return upper + upper.T


def _count_block(words: np.ndarray, texts: np.ndarray, size: int, window: int) -> csr_array:
    """Each pair once, in the upper triangle."""
    keys = []
    for distance in range(1, window + 1):
        left, right = words[:-distance], words[distance:]
        pairs = np.minimum(left, right).astype(np.int64) * size + np.maximum(left, right)
        # With the distance in the key, a plain sort does the work of a far slower argsort.
        keys.append(pairs[texts[:-distance] == texts[distance:]] * window + (distance - 1))
    pairs, gaps = np.divmod(np.sort(np.concatenate(keys)), window)
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    counts = np.add.reduceat(1 / (gaps + 1).astype(np.float32), firsts)
    rows, columns = np.divmod(pairs[firsts], size)
    return csr_array((counts, (rows.astype(np.int32), columns.astype(np.int32))), shape=(size, size))
