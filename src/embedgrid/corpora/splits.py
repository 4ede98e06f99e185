"""Folds and hold-outs that keep groups of rows whole and classes in proportion."""

import numpy as np

from embedgrid.runtime.errors import InputError

HOLD_OUT_PARTS = 5
# Beyond the largest few thousand, groups are too small for their placing to unbalance a fold.
_GROUPS_PLACED_ONE_BY_ONE = 4000


def assign_folds(labels: np.ndarray, groups: np.ndarray, folds: int, seed: int, stratified: bool = True) -> np.ndarray:
    """The fold of each row: shuffled, with every group in one fold and no fold empty."""
    _, first_rows, groups, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    if folds < 2:
        raise InputError(f"cv.folds is {folds}: set it to 2 or more.")
    if folds > len(sizes):
        raise InputError(
            f"cv.folds is {folds}, but the {len(groups):,} training rows hold only {len(sizes):,} distinct texts "
            "or groups: lower cv.folds or add rows."
        )
    labels = np.unique(labels, return_inverse=True)[1] if stratified else np.zeros_like(groups)
    class_sizes = np.bincount(labels)
    counts = np.zeros((folds, len(class_sizes)), np.int64)
    fold_of_group = np.empty(len(sizes), np.int32)

    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    largest_first = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    large = largest_first[: min(np.count_nonzero(sizes > 1), max(_GROUPS_PLACED_ONE_BY_ONE, folds))]
    labels_by_group, ends = labels[np.argsort(groups, kind="stable")], np.cumsum(sizes)
    for group in large:
        classes, rows = np.unique(labels_by_group[ends[group] - sizes[group] : ends[group]], return_counts=True)
        crowding = (counts[:, classes] * rows / class_sizes[classes]).sum(axis=1)
        fold_of_group[group] = fold = np.lexsort((counts.sum(axis=1), crowding))[0]
        counts[fold, classes] += rows

    small = shuffled[~np.isin(shuffled, large)]
    small_labels = labels[first_rows[small]]
    for label in np.unique(small_labels):
        members = small[small_labels == label]
        places = _emptiest_places(counts[:, label], counts.sum(axis=1), int(sizes[members].sum()))
        fold_of_group[members] = places[np.cumsum(sizes[members]) - sizes[members]]
        np.add.at(counts[:, label], fold_of_group[members], sizes[members])
    return fold_of_group[groups]


def hold_out(labels: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Mark about a fifth of the rows, stratified and in whole groups, leaving every class some rows to train on."""
    labels = np.unique(labels, return_inverse=True)[1]
    parts = assign_folds(labels, groups, HOLD_OUT_PARTS, seed)
    candidates = []
    for part in range(HOLD_OUT_PARTS):
        held = parts == part
        untrained = np.bincount(labels[~held], minlength=labels.max() + 1) == 0
        candidates.append(held & ~np.isin(groups, groups[untrained[labels]]))
    return min(candidates, key=lambda held: (not held.any(), abs(held.sum() * HOLD_OUT_PARTS - len(held))))


def _emptiest_places(class_rows: np.ndarray, all_rows: np.ndarray, needed: int) -> np.ndarray:
    """The folds, in order, for `needed` more rows of a class: those with least of it first, then the smallest."""
    even_share = -(-(class_rows.sum() + needed) // len(class_rows))
    room = np.maximum(even_share - class_rows, 0)
    fold = np.repeat(np.arange(len(room)), room)
    level = class_rows[fold] + np.arange(len(fold)) - (np.cumsum(room) - room)[fold]
    return np.sort(fold[np.lexsort((all_rows[fold], level))[:needed]])
