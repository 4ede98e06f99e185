"""Tell a template from copies: both are sets of similar texts, but only copies leak their label to each other."""

import re
from collections import Counter, defaultdict

import numpy as np
import polars as pl

from embedgrid.corpora.keys import exact_keys, fold_case, plain_words

_MIN_ROWS_EXPLAINED = 5
_LARGE_SET_ROWS = 20
_MIN_SHARE_OF_DATA = 0.05
_MAX_LEAD = 0.3  # How far a class's share may move from its share of the data towards the whole set.
_MIN_CODE_ROWS = 10
_CODE_AGREEMENT = 0.7
_SAMPLE_ROWS = 500
_NUMBER = re.compile(r"\d+")


def find_templates(sets: np.ndarray, texts: pl.Series, labels: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Which numbered sets of rows are templates. `order` lists the rows to look at, in an order set by content."""
    classes, class_sizes = labels.max() + 1, np.bincount(labels)
    cells, counts = np.unique(sets[order] * classes + labels[order], return_counts=True)
    sizes = np.bincount(sets[order], minlength=sets.max() + 1)
    majority = np.zeros_like(sizes)
    np.maximum.at(majority, cells // classes, counts)

    # What most of a sizeable class has in common is a form or a footer, and new texts will have it too.
    is_sizeable = (counts >= _LARGE_SET_ROWS) & (counts > _MIN_SHARE_OF_DATA * len(labels))
    is_template = np.zeros(len(sizes), bool)
    is_template[cells[is_sizeable & (counts * 2 > class_sizes[cells % classes])] // classes] = True

    members, ends = order[np.argsort(sets[order], kind="stable")], np.cumsum(sizes)
    for number in np.flatnonzero(~is_template & (sizes - majority >= _MIN_ROWS_EXPLAINED)):
        rows = members[ends[number] - sizes[number] : ends[number]]
        if _is_as_mixed_as_the_data(labels[rows], class_sizes / len(labels)):
            is_template[number] = True
        else:
            sample = rows[:: len(rows) // _SAMPLE_ROWS + 1]
            is_template[number] = _differences_carry_the_label(texts[sample].to_list(), labels[sample].tolist())
    return is_template


def template_variants(texts: list[str], letters: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For rows of templates: a key that follows the digits as well as the letters, and whether the digits are a code.

    A code, such as the 404 in "Got HTTP 404 again", is filled in many times and tells the label. Its rows are separate
    events even where their texts are equal.
    """
    numbers = [" ".join(_numbers(text)) for text in texts]
    rows = pl.DataFrame({"letters": letters, "numbers": numbers, "label": labels})
    with_numbers, agreeing = pl.len().over("numbers"), pl.len().over("numbers", "label")
    is_code = (pl.col("numbers") != "") & (agreeing >= _MIN_CODE_ROWS) & (agreeing >= _CODE_AGREEMENT * with_numbers)
    numbers_vary = pl.col("numbers").n_unique().over("letters") > 1
    return letters ^ exact_keys(numbers), rows.select(is_code & numbers_vary).to_series().to_numpy()


def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(fold_case(text))


def _is_as_mixed_as_the_data(labels: np.ndarray, class_shares: np.ndarray) -> bool:
    """Knowing that a text is in such a set says little about its label, so there is nothing to leak."""
    shares = np.bincount(labels, minlength=len(class_shares)) / len(labels)
    return len(labels) >= _LARGE_SET_ROWS and bool(np.all(shares - class_shares < _MAX_LEAD * (1 - class_shares)))


def _differences_carry_the_label(texts: list[str], labels: list[int]) -> bool:
    """Whether guessing each row's label from its most telling word halves the errors of the commonest label."""
    words = [{*plain_words(text).decode().split(), *_numbers(text)} for text in texts]
    in_all = set.intersection(*words)
    labels_by_word: dict[str, Counter[int]] = defaultdict(Counter)
    for own_words, label in zip(words, labels, strict=True):
        own_words -= in_all
        for word in own_words:
            labels_by_word[word][label] += 1

    commonest, majority = Counter(labels).most_common(1)[0]
    errors = 0
    for own_words, label in zip(words, labels, strict=True):
        guesses = [(0.0, commonest)]
        for word in own_words:
            others = labels_by_word[word] - Counter([label])  # Leave the row itself out.
            guesses += [(count / (others.total() + 1), guess) for guess, count in others.most_common(1)]
        errors += max(guesses)[1] != label
    baseline_errors = len(labels) - majority
    return baseline_errors - errors >= max(baseline_errors / 2, _MIN_ROWS_EXPLAINED)
