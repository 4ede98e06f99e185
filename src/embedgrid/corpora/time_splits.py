"""Folds and hold-outs that go forward in time. Rows with the same time always stay on one side."""

import numpy as np

from embedgrid.runtime.errors import InputError


def latest_rows(times: np.ndarray, parts: int) -> np.ndarray:
    """Mark the last of so many equal parts, as nearly as the times allow."""
    _, moment_of_row, sizes = np.unique(times, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError("Every row has the same time: choose another column with --time, or leave it out.")
    rows_before = np.cumsum(sizes)[:-1]
    return moment_of_row > np.abs(rows_before - len(times) * (parts - 1) / parts).argmin()


def forward_folds(times: np.ndarray, labels: np.ndarray, folds: int) -> np.ndarray:
    """Cut the rows into `folds` + 1 blocks of time, numbered from -1. A block is learnt from by all later ones."""
    _, moment_of_row, sizes = np.unique(times, return_inverse=True, return_counts=True)
    rows_so_far = np.cumsum(sizes)
    # Nothing can be learnt from one label, so the oldest block lasts until a second one has come.
    label_of_row = np.unique(labels, return_inverse=True)[1]
    first_seen = np.full(label_of_row.max() + 1, len(sizes))
    np.minimum.at(first_seen, label_of_row, moment_of_row)
    earliest_end = int(np.sort(first_seen)[:2].max())
    if (later := len(sizes) - 1 - earliest_end) < folds:
        raise InputError(
            f"cv.folds is {folds}, but only {later:,} different time(s) follow the oldest training rows that have two "
            "labels: lower cv.folds, choose a finer column with --time, or leave it out."
        )
    ends, done = [], 0
    for blocks_left in range(folds + 1, 1, -1):
        options = rows_so_far[earliest_end : len(sizes) - blocks_left + 1]
        ends.append(earliest_end + int(np.abs(options - done - (len(times) - done) / blocks_left).argmin()))
        earliest_end, done = ends[-1] + 1, rows_so_far[ends[-1]]
    return np.searchsorted(ends, moment_of_row).astype(np.int32) - 1
