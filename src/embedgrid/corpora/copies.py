"""Group near-copies: texts that differ by case, digits, a greeting, a signature, a quote or a word."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from embedgrid.corpora.keys import batches, exact_keys, letter_key, plain_words, scramble
from embedgrid.corpora.similarity import SLOTS, SimilarityIndex, sketch
from embedgrid.corpora.templates import find_templates, template_variants

# How much of the smaller text must be in the larger, and of the larger in the smaller. A set of linked texts that
# turns out to be a chain or a template is tried again at the next level.
_LEVELS = ((0.7, 0.3), (0.7, 0.55), (0.8, 0.7), (0.9, 0.85))
# Where most texts have a copy, the data were multiplied, and a weaker likeness is a copy too and not a paraphrase.
_LEVEL_FOR_MULTIPLIED_DATA = (0.55, 0.3)
_MIN_MEAN_OVERLAP = 0.55
_MAX_TEXTS_UNCHECKED = 5


class Fingerprints(NamedTuple):
    """What is compared in place of the texts. Making these is most of the work."""

    letters: np.ndarray
    exact: np.ndarray
    word_counts: np.ndarray
    sketches: np.ndarray

    def head(self, rows: int) -> "Fingerprints":
        return Fingerprints(*(part[:rows] for part in self))


def copy_groups(texts: pl.Series, labels: np.ndarray | None = None, known: Fingerprints | None = None) -> np.ndarray:
    """An int64 key for each text, shared by its near-copies. A blank text is a copy of nothing.

    The keys follow from the content, not from the order of rows. With `labels`, a template whose blanks carry the
    label, such as "Job 17 failed with code 404", does not count as a set of copies.
    """
    if texts.is_empty():
        return np.empty(0, np.int64)
    labels = np.zeros(len(texts), np.int64) if labels is None else np.unique(labels, return_inverse=True)[1]
    letters, exact, word_counts, sketches = known or fingerprints(texts)

    # From here on, one text stands for all that have its letters. Shortest first, as that is usually the original.
    order = np.lexsort((labels, exact))
    distinct, first, text_of_row = np.unique(letters[order], return_index=True, return_inverse=True)
    shortest_first = np.argsort(word_counts[order[first]], kind="stable")
    examples = order[first[shortest_first]]
    text_of_row[order] = np.argsort(shortest_first)[text_of_row]
    sketches = sketches[examples]

    keys = letters.copy()
    is_open = letters != 0
    for originals, is_compact in _ever_stricter_sets(SimilarityIndex(sketches)):
        sets = originals[text_of_row]
        is_settled = is_open & is_compact[sets]
        is_settled &= ~find_templates(sets, texts, labels, order[is_settled[order]])[sets]
        keys[is_settled] = distinct[shortest_first[sets[is_settled]]]
        is_open &= ~is_settled
        if not is_open.any():
            break
    if is_open.any():
        rows = order[is_open[order]]
        variants, is_coded = template_variants(texts[rows].to_list(), letters[rows], labels[rows])
        keys[rows] = np.where(is_coded, _made_distinct(variants), variants)
    keys[letters == 0] = _made_distinct(labels[letters == 0].astype(np.uint64))
    return keys.view(np.int64)


def join_groups(groups: np.ndarray, owners: pl.Series) -> np.ndarray:
    """Merge the groups that share an owner, such as a customer. A row with no owner joins nothing."""
    owner_keys = exact_keys(f"owner {owner}" for owner in owners.drop_nulls()).view(np.int64)
    # Owners come first, so that a merged group is named after one, and keeps its key when it gains a row.
    owner_keys, owner_nodes = np.unique(owner_keys, return_inverse=True)
    group_keys, group_nodes = np.unique(groups, return_inverse=True)
    keys, group_nodes = np.concatenate([owner_keys, group_keys]), group_nodes + len(owner_keys)
    return keys[_first_linked(len(keys), group_nodes[owners.is_not_null().to_numpy()], owner_nodes)[group_nodes]]


def fingerprints(texts: pl.Series) -> Fingerprints:
    letters, exact = np.empty((2, len(texts)), np.uint64)
    word_counts, sketches = np.empty(len(texts), np.int64), np.empty((len(texts), SLOTS), np.uint32)
    start = 0
    for batch in batches(texts):
        rows, words = slice(start, start + len(batch)), [plain_words(text) for text in batch]
        letters[rows] = np.fromiter(map(letter_key, batch, words), np.uint64)
        exact[rows] = exact_keys(batch)
        sketches[rows], word_counts[rows] = sketch(words)
        start = rows.stop
    return Fingerprints(letters, exact, word_counts, sketches)


def _ever_stricter_sets(index: SimilarityIndex) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each level, the first text of each text's set, and whether the set that a text heads is no chain."""
    texts = np.arange(len(index.sketches))
    left, right = index.candidates
    of_smaller, of_larger = index.overlap(left, right)
    links = [(of_smaller >= least[0]) & (of_larger >= least[1]) for least in (_LEVEL_FOR_MULTIPLIED_DATA, *_LEVELS)]
    has_copy = np.zeros(len(texts), bool)
    has_copy[left[links[1]]] = has_copy[right[links[1]]] = True
    for is_link in links if has_copy.mean() > 0.5 else links[1:]:
        originals = _first_linked(len(texts), left[is_link], right[is_link])
        sizes = np.bincount(originals, minlength=len(texts))
        # In a chain each text resembles the next, but most do not resemble the first.
        checked = texts[sizes[originals] > _MAX_TEXTS_UNCHECKED]
        overlaps = np.bincount(originals[checked], index.overlap(checked, originals[checked])[0], len(texts))
        is_chain = (sizes > _MAX_TEXTS_UNCHECKED) & (overlaps < _MIN_MEAN_OVERLAP * sizes)
        yield originals, ~is_chain
    yield texts, np.ones(len(texts), bool)


def _first_linked(nodes: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each node, the lowest node of its connected component.

    SciPy has this too, but importing it takes ten times as long as checking and splitting a typical file.
    """
    roots = np.arange(nodes)
    while len(left):
        np.minimum.at(roots, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(roots[roots], roots):
            roots = roots[roots]
        is_apart = roots[left] != roots[right]
        left, right = roots[left[is_apart]], roots[right[is_apart]]
    return roots


def _made_distinct(keys: np.ndarray) -> np.ndarray:
    """A key of its own for each row. Rows with equal keys are interchangeable, so they are simply counted off."""
    order = np.argsort(keys, kind="stable")
    earlier_rows = np.argsort(order) - np.searchsorted(keys[order], keys)
    return scramble(scramble(keys + 1) + earlier_rows.astype(np.uint64))
