"""Find words that give the label away, such as a tag that was added to a text when it was labelled."""

import re
from collections import Counter, defaultdict
from itertools import chain, filterfalse
from typing import NamedTuple

_CHARACTERS_AT_EACH_END = 600
_MIN_PRECISION = 0.97
_NEARLY_ALL = 0.95
_MIN_SHARE_OF_DATA = 0.8
_LONG_TEXT_WORDS = 25
_TAG = re.compile(r"^[\[({<【#_*]|[\]}>】:|_]$")
_WORD = re.compile(r"\w+")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")

_WordsByLabel = dict[str, list[set[str]]]


class Giveaway(NamedTuple):
    rows: int
    word: str
    label: str


def find_giveaways(texts: list[str], labels: list[str]) -> list[Giveaway]:
    """At most one for each class, commonest first. The texts should hold no copies."""
    words: _WordsByLabel = defaultdict(list)
    ends: _WordsByLabel = defaultdict(list)
    tags: _WordsByLabel = defaultdict(list)
    for text, label in zip(texts, labels, strict=True):
        if len(text) > 2 * _CHARACTERS_AT_EACH_END:
            text = f"{text[:_CHARACTERS_AT_EACH_END]} {text[-_CHARACTERS_AT_EACH_END:]}"
        pieces = text.split()
        first_and_last = pieces[:1] + pieces[-1:]
        words[label].append(_with_parts(pieces))
        ends[label].append(_with_parts(first_and_last))
        tags[label].append(_with_parts(list(filter(_TAG.search, first_and_last))))

    anywhere = _sure_signs(words, min_recall=_NEARLY_ALL, min_rows=8)
    if sum(sign.rows for sign in anywhere.values()) < _MIN_SHARE_OF_DATA * len(texts):
        # Among short texts, a few classes often have an honest keyword, such as "luggage" for lost luggage.
        anywhere = {label: sign for label, sign in anywhere.items() if _are_long(words[label])}
    at_an_end = _sure_signs(ends, min_recall=_NEARLY_ALL, min_rows=15)
    tagged = _sure_signs(tags, min_recall=0.3, min_rows=8)
    return sorted((tagged | at_an_end | anywhere).values(), reverse=True)


def _with_parts(pieces: list[str]) -> set[str]:
    """The parts find the `BIL` in `BIL2041`. The whole pieces tell `[tech]` from an honest `tech`."""
    mixed = " ".join(filterfalse(str.isalpha, pieces))
    return {*pieces, *_WORD.findall(mixed), *_LETTERS_OR_DIGITS.findall(mixed)} if mixed else set(pieces)


def _are_long(rows: list[set[str]]) -> bool:
    return sum(map(len, rows)) >= _LONG_TEXT_WORDS * len(rows)


def _sure_signs(words_by_label: _WordsByLabel, min_recall: float, min_rows: int) -> dict[str, Giveaway]:
    """For each class that has one, the best word that is in enough of its rows and in next to no others."""
    everywhere = Counter(chain.from_iterable(chain.from_iterable(words_by_label.values())))
    found = {}
    for label, rows in words_by_label.items():
        least = max(min_rows, min_recall * len(rows))
        if sum(map(bool, rows)) < least:
            continue
        signs = [
            Giveaway(count, word, label)
            for word, count in Counter(chain.from_iterable(rows)).items()
            if count >= least and count >= _MIN_PRECISION * everywhere[word]
        ]
        if signs:
            found[label] = max(signs, key=lambda sign: (sign.rows, len(sign.word), sign.word))
    return found
