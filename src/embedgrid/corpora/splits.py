"""Folds and hold-outs that keep groups of rows whole and classes in proportion.

Each class's groups are lined up by a seeded hash of their keys, and the line is cut into equal parts. So the order of
rows plays no part, and a new row only shifts the groups that stand next to a cut.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from embedgrid.corpora.keys import exact_keys, scramble
from embedgrid.corpora.labels import combinations, strata_of
from embedgrid.corpora.time_splits import forward_folds
from embedgrid.runtime.errors import InputError

if TYPE_CHECKING:
    from embedgrid.corpora.corpus import Corpus

HOLD_OUT_PARTS = 5
_MIN_GROUPS_TO_SPARE_ONE = 3


def corpus_folds(corpus: Corpus, folds: int, stratified: bool, seed: int) -> np.ndarray:
    """The fold of each training row. In a timed corpus the folds go forward, and the oldest rows have -1."""
    rows = corpus.lazy_train.select("label", "time" if corpus.is_timed else "group").collect()
    if corpus.is_timed:
        return forward_folds(rows["time"].to_numpy(), combinations(rows["label"]).rank("dense").to_numpy(), folds)
    return assign_folds(strata_of(rows["label"]), rows["group"].to_numpy(), folds, seed, stratified)


def assign_folds(labels: np.ndarray, groups: np.ndarray, folds: int, seed: int, stratified: bool = True) -> np.ndarray:
    """The fold of each row: shuffled, with every group in one fold and no fold empty.

    Each seed and each number of folds has a shuffle of its own. With both the same, a subset of the rows gets nearly
    the same cuts, so inner folds that should differ from as many outer folds need another seed.
    """
    keys, group_of_row = np.unique(groups, return_inverse=True)
    if folds < 2:
        raise InputError(f"cv.folds is {folds}: set it to 2 or more.")
    if folds > len(keys):
        raise InputError(
            f"cv.folds is {folds}, but the {len(groups):,} training rows hold only {len(keys):,} distinct texts "
            "or groups: lower cv.folds or add rows."
        )
    labels = np.unique(labels, return_inverse=True)[1] if stratified else np.zeros_like(group_of_row)
    positions = _positions(keys, *_strata(labels, group_of_row), f"{folds} folds, seed {seed}")
    fold_of_group = (positions * folds).astype(np.int32)
    for empty in np.flatnonzero(np.bincount(fold_of_group, minlength=folds) == 0):
        fullest = np.flatnonzero(fold_of_group == np.bincount(fold_of_group).argmax())
        fold_of_group[fullest[positions[fullest].argmax()]] = empty
    return fold_of_group[group_of_row]


def hold_out(labels: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Mark about a fifth of the rows, stratified and in whole groups, leaving every class some rows to train on."""
    keys, group_of_row = np.unique(groups, return_inverse=True)
    _, labels, class_sizes = np.unique(labels, return_inverse=True, return_counts=True)
    strata, sizes = _strata(labels, group_of_row)
    positions = _positions(keys, strata, sizes, f"hold-out, seed {seed}")
    group, label, rows = _count_pairs(group_of_row, labels)
    positions[group[rows * 2 > class_sizes[label]]] = np.inf  # The bulk of a class stays in training.
    is_held = positions * HOLD_OUT_PARTS < 1

    # A class of a few large groups may have none in the first fifth of its line. It gives its first group then.
    first_positions = np.full(len(class_sizes), 1.0)
    np.minimum.at(first_positions, strata, positions)
    needs_one = (class_sizes >= HOLD_OUT_PARTS) & (np.bincount(label) >= _MIN_GROUPS_TO_SPARE_ONE)
    needs_one[label[is_held[group]]] = False
    is_held |= (needs_one[strata] | (not is_held.any())) & (positions == first_positions[strata])

    is_untrained = np.bincount(label[~is_held[group]], minlength=len(class_sizes)) == 0
    is_held[group[is_untrained[label]]] = False
    # Leave enough groups for as many folds, where the data allow it.
    held = np.flatnonzero(is_held)
    is_held[held[np.argsort(positions[held])[max(len(keys) - HOLD_OUT_PARTS, 1) :]]] = False
    return is_held[group_of_row]


def _count_pairs(group_of_row: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group and label that occur together, sorted by group, and their number of rows."""
    classes = labels.max() + 1
    pairs, rows = np.unique(group_of_row * classes + labels, return_counts=True)
    return pairs // classes, pairs % classes, rows


def _strata(labels: np.ndarray, group_of_row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The class in whose line each group stands (the one of which it holds the largest share), and its rows of it."""
    group, label, rows = _count_pairs(group_of_row, labels)
    # Class sizes are rounded to a power of three. Otherwise one new row would tip every tie between two classes.
    rough_sizes = 3 ** np.round(np.log(np.bincount(labels)) / np.log(3))
    largest_first = np.lexsort((-rows / rough_sizes[label], group))
    chosen = largest_first[np.diff(group, prepend=-1) != 0]
    return label[chosen], rows[chosen]


def _positions(keys: np.ndarray, strata: np.ndarray, sizes: np.ndarray, purpose: str) -> np.ndarray:
    """Where each group stands in its stratum's line, from 0 up to 1, as a share of the stratum's rows."""
    hashes = scramble(scramble(keys.astype(np.uint64)) ^ exact_keys([purpose]))
    line = np.lexsort((hashes, strata))
    starts = np.flatnonzero(np.diff(strata[line], prepend=-1))
    lengths = np.diff(starts, append=len(line))
    before = np.cumsum(sizes[line]) - sizes[line]
    before -= np.repeat(before[starts], lengths)
    totals = np.repeat(np.add.reduceat(sizes[line], starts), lengths)
    # Each stratum rounds in its own way, or the odd rows of all classes would meet in the same folds.
    offsets = np.repeat(((scramble(hashes[line[starts]]) >> 44) + 0.5) / 2**20, lengths)
    positions = np.empty(len(keys))
    positions[line] = (before + offsets * sizes[line]) / totals
    return positions
