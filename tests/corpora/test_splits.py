import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from embedgrid.corpora.copies import copy_groups, join_groups
from embedgrid.corpora.splits import assign_folds, hold_out
from embedgrid.runtime.errors import InputError


def class_counts(labels, folds):
    counts = np.zeros((folds.max() + 1, labels.max() + 1), int)
    np.add.at(counts, (folds, labels), 1)
    return counts


@pytest.mark.parametrize("stratified", [True, False])
def test_groups_stay_whole_and_no_fold_is_empty(stratified):
    random = np.random.default_rng(0)
    for seed in range(100):
        rows = random.integers(10, 200)
        labels, groups = random.integers(0, 8, rows), random.zipf(1.3, rows)
        count = random.integers(2, len(set(groups)) + 1)
        folds = assign_folds(labels, groups, count, seed, stratified)
        assert set(folds) == set(range(count))
        assert len(set(zip(groups, folds, strict=True))) == len(set(groups))


def test_single_rows_are_spread_as_evenly_as_can_be():
    labels = np.repeat(np.arange(6), [1, 2, 3, 17, 40, 500])
    counts = class_counts(labels, assign_folds(labels, np.arange(len(labels)), 5, seed=0))
    assert np.ptp(counts, axis=0).max() == 1
    assert np.ptp(counts.sum(axis=1)) == 1


def test_balance_is_as_good_as_scikit_learns():
    random = np.random.default_rng(0)
    labels, groups = random.choice(3, 3000, p=[0.8, 0.15, 0.05]), random.zipf(1.1, 3000) % 400
    theirs = np.empty(3000, int)
    for fold, (_, rows) in enumerate(StratifiedGroupKFold(5).split(labels, labels, groups)):
        theirs[rows] = fold

    def imbalance(folds):
        return (class_counts(labels, folds) / np.bincount(labels)).std(axis=0).mean()

    assert imbalance(assign_folds(labels, groups, 5, seed=0)) <= imbalance(theirs) + 0.002


def test_many_groups_of_copies_are_still_stratified():
    groups = np.repeat(np.arange(6000), 5)
    labels = (groups % 20 == 0).astype(int)
    assert np.ptp(class_counts(labels, assign_folds(labels, groups, 5, seed=0)), axis=0).max() <= 5


def test_the_seed_decides_the_shuffle():
    labels, groups = np.arange(100) % 2, np.arange(100)
    first, again, other = (assign_folds(labels, groups, 5, seed).tolist() for seed in (0, 0, 1))
    assert first == again != other


def test_more_folds_than_groups_is_refused():
    with pytest.raises(InputError, match=r"cv\.folds is 4.*only 3 distinct"):
        assign_folds(np.arange(9) % 2, np.arange(9) % 3, 4, seed=0)


def test_a_hold_out_leaves_every_class_in_training():
    labels = np.concatenate([np.zeros(90, int), np.arange(1, 11)])
    held = hold_out(labels, np.arange(100), seed=0)
    assert set(labels[~held]) == set(labels)
    assert held.sum() == 18


@pytest.mark.parametrize(
    "copies",
    [
        ["Printer is broken", "PRINTER  is broken!", "#4711 printer is-broken", "printer\u00a0is broken…"],
        ["Café", "cafe\u0301", "CAFÉ ２"],
        ["Straße", "STRASSE"],
        ["ışık İyi", "IŞIK iyi"],
        ["打印机坏了。", "打印机 坏了 #12"],
        ["यह काम है।", "यह काम है १२"],
        ["👍 #1", "👍\ufe0f #2"],
        ["12,345", "12345"],
    ],
)
def test_near_copies_share_a_group(copies):
    assert set(copy_groups(pl.Series(copies))) == {0}


def test_different_texts_do_not():
    texts = ["काम", "कम", "कमी", "好", "坏", "", "", " ", "12", "13", "👍", "👎", "❤️", "☀️", "?", "!", "a", "b"]
    assert copy_groups(pl.Series(texts)).tolist() == list(range(len(texts)))


def test_owners_chain_groups_together():
    owners = pl.Series(["ann", "bob", "bob", None, None, "ann"])
    assert join_groups(np.array([0, 0, 1, 2, 3, 4]), owners).tolist() == [0, 0, 0, 1, 2, 0]
